//! A model of ratings that takes raw lists.

mod recommender;
mod results;

pub use recommender::Recommender;
pub use results::{PredictedRatings, RatingErrors, Recommendations, Unknowns, UserFeatures};
