//! An RBM for ratings, of which each user has given few.

mod axes;
mod baseline;
mod estimates;
mod list;
mod parameters;
mod rbm;
mod session;
mod symmetric;
#[cfg(test)]
mod tests;
mod update;

pub use baseline::RatingBiases;
pub use list::{Pair, Rating, Ratings, rating_error};
pub(crate) use parameters::Parameters as RatingParameters;
pub use rbm::{RatingsRbm, Recommendation};
pub use session::{RatingsConfig, RatingsSession};
