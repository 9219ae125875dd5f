//! The figures by which to choose among runs.

use burn_rbm::{Binarized, Evaluation, Examples, InputMode};

use super::run::{Kind, Run};
use crate::data::{Input, Task};
use crate::error::{LikelihoodUse, ModelError, Result};
use crate::fitted::LikelihoodSettings;
use crate::settings::Settings;

/// An RBM's figures on the data that it was not trained on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeldOutFigures {
    /// Whether the run was to stop when a measure stalled.
    pub stops_early: bool,
    /// The L2 weight of the probe, if there is one.
    pub probe_l2: Option<f64>,
    /// On the validation data.
    pub valid: Option<SplitFigures>,
    /// On the test data.
    pub test: Option<SplitFigures>,
}

/// Its figures on one data set. Likelihoods are in nats a row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SplitFigures {
    /// Of its reconstructions and its hidden units.
    pub evaluation: Evaluation,
    /// The classifier's or the probe's, as a share of the rows.
    pub class_error: Option<f64>,
    /// The probe's, where the labels are a quantity.
    pub rmse: Option<f64>,
    /// Exact, or by annealing forwards.
    pub log_likelihood: Option<f64>,
    /// By annealing backwards.
    pub reverse_log_likelihood: Option<f64>,
}

#[derive(Clone, Copy)]
struct LogZ {
    forward: f64,
    /// How far below the forward likelihood the reverse one is.
    reverse_gap: Option<f64>,
}

impl Run {
    /// Measures one RBM on the run's validation and test data, and its `likelihood` if that is asked for.
    pub fn held_out_figures(&self, likelihood: &LikelihoodSettings) -> Result<HeldOutFigures> {
        let Kind::Rbm {
            resolved, probe, ..
        } = &self.kind
        else {
            return Err(ModelError::NoRbmRun.into());
        };
        let settings = &resolved.settings;
        let fit = |task| {
            self.probing(task, settings.seed())?
                .on_features(self.model(), &settings.probe())
        };
        let outcome = probe.map(fit).transpose()?;
        let errors = match (self.class_errors()?, &outcome) {
            (Some(errors), _) => [errors.validation_error, errors.test_error],
            (None, Some(outcome)) => outcome.errors.by_split(),
            (None, None) => [None; 2],
        };
        let is_regression = *probe == Some(Task::Regress);

        let mut log_z = None;
        let mut measure = |input: &Input, error: Option<f64>| -> Result<SplitFigures> {
            let forward = likelihood
                .likelihood()
                .then(|| self.log_likelihood(input, settings, likelihood, &mut log_z))
                .transpose()?;
            let gap = log_z.and_then(|log_z| log_z.reverse_gap);
            Ok(SplitFigures {
                evaluation: self.model().evaluate(input)?,
                class_error: error.filter(|_| !is_regression),
                rmse: error.filter(|_| is_regression),
                log_likelihood: forward,
                reverse_log_likelihood: forward.zip(gap).map(|(forward, gap)| forward - gap),
            })
        };
        let valid = self
            .data
            .valid
            .as_ref()
            .map(|valid| measure(valid, errors[0]))
            .transpose()?;
        let test = self
            .data
            .test
            .as_ref()
            .map(|test| measure(test, errors[1]))
            .transpose()?;
        Ok(HeldOutFigures {
            stops_early: settings.stops_early(),
            probe_l2: outcome.map(|outcome| outcome.l2),
            valid,
            test,
        })
    }

    /// Finds `log_z` unless it is known. So the reverse chains start at validation rows, and the test
    /// data has no say.
    fn log_likelihood(
        &self,
        input: &Input,
        settings: &Settings,
        likelihood: &LikelihoodSettings,
        log_z: &mut Option<LogZ>,
    ) -> Result<f64> {
        let model = self.model();
        let input = &input.clone().with_open_gaps();
        let drawn = Binarized::new(input, model.input_layer(), settings.seed())?;
        let data: &dyn Examples = match settings.inputs() {
            InputMode::Sampled => &drawn,
            _ => {
                input.require_binary(LikelihoodUse::Measuring)?;
                input
            }
        };
        let mut estimator =
            likelihood.estimator(settings.seed(), self.fitted.file().base_rates())?;
        if let Some(known) = log_z {
            return Ok(estimator.measure_with_log_z(model.clone(), data, known.forward)?);
        }
        let found = estimator.measure(model.clone(), data)?;
        let reverse = found.annealing.map(|run| run.reverse_log_likelihood);
        *log_z = Some(LogZ {
            forward: found.log_z,
            reverse_gap: reverse.map(|reverse| found.log_likelihood - reverse),
        });
        Ok(found.log_likelihood)
    }
}
