//! A first model that already has the data's clusters.
//!
//! From small weights, training may never part far clusters of real values, since one wide Gaussian is
//! a saddle of the likelihood. On other data it parts them with every hidden unit at once, and their
//! shares then swing at each step. So a few units are fitted to the clusters first, by the exact likelihood.

mod exact_fit;
mod split;
mod start;
#[cfg(test)]
mod tests;
mod ties;

pub use start::ClusterStartConfig;
