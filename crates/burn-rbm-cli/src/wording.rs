//! Words that several commands print.

use burn_rbm::Measure;
use burn_rbm_workflow::Fitted;

/// A measure's name for people.
pub(crate) fn measure_title(measure: Measure) -> &'static str {
    match measure {
        Measure::SquaredError => "squared reconstruction error (a row)",
        Measure::LogLikelihood => "log-likelihood (nats a row)",
        Measure::ClassLogLikelihood => "ln p(y | x) (nats a row)",
        Measure::ClassError => "classification error (share of the rows)",
        Measure::RSquared => "R² (the share of the variance that is explained)",
        _ => "reconstruction cross-entropy (nats a row)",
    }
}

/// `training 1.2, validation 1.3, test 1.4`, or those of them that there are.
pub(crate) fn by_split(figures: [Option<f64>; 3], show: impl Fn(f64) -> String) -> String {
    let parts = ["training", "validation", "test"].into_iter().zip(figures);
    let parts = parts.filter_map(|(name, figure)| Some(format!("{name} {}", show(figure?))));
    Vec::from_iter(parts).join(", ")
}

/// `784-500-500`.
pub(crate) fn shape<'a>(sizes: impl IntoIterator<Item = &'a usize>) -> String {
    Vec::from_iter(sizes.into_iter().map(usize::to_string)).join("-")
}

/// What one of the model's features is.
pub(crate) fn feature_name(fitted: &Fitted) -> &'static str {
    match fitted.gives_probabilities() {
        true => "probability",
        false => "activation",
    }
}
