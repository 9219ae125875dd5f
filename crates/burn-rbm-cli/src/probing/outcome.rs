//! What a probe has found.

use std::fmt;

use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Comparison {
    pub(super) features: Outcome,
    /// `None` if the inputs are too large.
    pub(super) raw: Option<Outcome>,
}

#[derive(Serialize)]
pub(crate) struct Outcome {
    pub(crate) l2: f64,
    #[serde(flatten)]
    pub(crate) errors: Errors,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
pub(crate) enum Errors {
    /// Shares of the rows, from 0 to 1.
    Classes {
        validation_error: f64,
        test_error: Option<f64>,
    },
    /// In the labels' units.
    Quantity {
        validation_rmse: f64,
        test_rmse: Option<f64>,
    },
}

impl Errors {
    /// Those on the validation data and on the test data.
    pub(crate) fn by_split(self) -> [Option<f64>; 2] {
        match self {
            Self::Classes {
                validation_error,
                test_error,
            } => [Some(validation_error), test_error],
            Self::Quantity {
                validation_rmse,
                test_rmse,
            } => [Some(validation_rmse), test_rmse],
        }
    }

    fn shown(self) -> [String; 2] {
        self.by_split().map(|error| match (error, self) {
            (None, _) => "-".to_owned(),
            (Some(share), Self::Classes { .. }) => format!("{:.2}%", 100.0 * share),
            (Some(rmse), Self::Quantity { .. }) => {
                let decimals = (3.0 - rmse.log10().floor()).clamp(0.0, 9.0) as usize;
                format!("{rmse:.decimals$}")
            }
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self.features.errors {
            Errors::Classes { .. } => "linear classifier on   test error   validation error",
            Errors::Quantity { .. } => "ridge regression on     test RMSE    validation RMSE",
        };
        writeln!(formatter, "{heading}   L2 weight")?;
        let raw = self.raw.as_ref().map(|raw| ("raw inputs", raw));
        let features = ("learned features", &self.features);
        for (name, Outcome { l2, errors }) in [features].into_iter().chain(raw) {
            let [validation, test] = errors.shown();
            writeln!(
                formatter,
                "  {name:<18} {test:>12} {validation:>18} {l2:>11}"
            )?;
        }
        Ok(())
    }
}
