//! Gibbs chains, at the model's own temperature or on the way to it.

mod bridge;
mod clamp;
mod donors;
mod ensemble;
mod rungs;

pub(crate) use bridge::Bridge;
pub(crate) use clamp::Clamp;
pub(crate) use donors::Donors;
pub(crate) use ensemble::Ensemble;
pub(crate) use rungs::require_temperatures;
