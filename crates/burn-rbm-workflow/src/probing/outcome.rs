//! What a probe has found.

use std::fmt;

use serde::Serialize;

/// A linear model of the features, beside one of the inputs. It displays as a table.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProbeComparison {
    /// On the features.
    pub features: ProbeOutcome,
    /// On the raw inputs. `None` if the inputs are too large.
    pub raw: Option<ProbeOutcome>,
}

/// One linear model.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProbeOutcome {
    /// The L2 weight that validated best.
    pub l2: f64,
    /// How far it misses the labels.
    #[serde(flatten)]
    pub errors: ProbeErrors,
}

/// How far a linear model misses the labels.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each field is named for its data")]
pub enum ProbeErrors {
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

impl ProbeErrors {
    /// Those on the validation data and on the test data.
    pub fn by_split(self) -> [Option<f64>; 2] {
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

impl fmt::Display for ProbeComparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self.features.errors {
            ProbeErrors::Classes { .. } => "linear classifier on   test error   validation error",
            ProbeErrors::Quantity { .. } => "ridge regression on     test RMSE    validation RMSE",
        };
        writeln!(formatter, "{heading}   L2 weight")?;
        let raw = self.raw.as_ref().map(|raw| ("raw inputs", raw));
        let features = ("learned features", &self.features);
        for (name, ProbeOutcome { l2, errors }) in [features].into_iter().chain(raw) {
            let [validation, test] = errors.shown();
            writeln!(
                formatter,
                "  {name:<18} {test:>12} {validation:>18} {l2:>11}"
            )?;
        }
        Ok(())
    }
}
