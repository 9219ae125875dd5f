//! Annealing along the models that training has passed through (Béreux, Decelle, Furtlehner, Rosset
//! and Seoane, arXiv 2405.15376).
//!
//! Heating a model of clustered data melts it all at once, and so tells nothing of the clusters' shares.
//! Its earlier forms have the same clusters with nearly the same shares, and differ from it gently.

mod climb;
mod crossing;
mod foot;
mod jumps;
mod pace;
mod population;
mod reservoir;
#[cfg(test)]
mod tests;

pub(crate) use climb::Climb;
pub(crate) use foot::{MOST_FOOT_UNITS, binary_states};
pub(crate) use population::Population;
pub(crate) use reservoir::Reservoir;
