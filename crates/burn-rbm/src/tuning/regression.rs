//! Starting a regressor from a ridge regression, and trusting its network as far as new rows bear it out.

use std::iter::zip;
use std::ops::ControlFlow;

use burn::Tensor;
use burn::tensor::DType;

use super::run::Task;
use super::{FineTuner, holdout, trial};
use crate::batch::Weighing;
use crate::error::{require_finite, require_size};
use crate::machine::require_weights;
use crate::network::Dense;
use crate::tensors::tensor;
use crate::{
    DeepRegressor, Encoder, Examples, LinearProbeConfig, Measured, Model, Progress, Quantities,
    Result, RidgeProbe, Standardization, Stop, Trained,
};

const L2_WEIGHTS: [f64; 13] = [
    1e4, 3e3, 1e3, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01, 1e-3,
];

/// The L2 weight is chosen on so many splits, or on as many as hold so many rows together.
const MOST_SPLITS: usize = 8;
const ENOUGH_ROWS: usize = 8000;

/// What the shortcut leaves is scaled as if it were at least this share of the target's deviation.
const LEAST_RESIDUAL: f64 = 1e-4;

impl DeepRegressor {
    /// A regressor that predicts as a ridge regression on `data` does, until it is trained. The L2 weight
    /// is chosen on rows that are held out, and the fit is then to all of them.
    pub fn new(encoder: Encoder, data: Quantities<'_>) -> Result<Self> {
        let model = Model::from(encoder.clone());
        model.check(data.examples)?;
        let [width, features] = model.dims();
        let count = data.targets.len();
        require_weights(width.max(features), count)?;
        let device = model.device().without_autodiff();
        let inputs = model.standardized(data.examples);
        let weighing = Weighing::of(&inputs)?;

        let (mut columns, mut biases, mut deviations) = (Vec::new(), Vec::new(), Vec::new());
        for target in data.targets {
            let ridge = fit_ridge(&inputs, target, &model)?;
            let (weights, bias) = ridge.coefficients();
            let mean = weighing.mean(target.iter().copied());
            let spread = weighing
                .mean(target.iter().map(|value| (value - mean).powi(2)))
                .sqrt();
            let left = ridge.rmse(Measured::new(&inputs, target)?)?;
            columns.push(weights);
            biases.push(bias as f32);
            deviations.push(
                left.max(LEAST_RESIDUAL * spread)
                    .max(1e-6 * mean.abs())
                    .max(1e-18) as f32,
            );
        }
        require_finite("ridge regression's intercepts", &biases)?;
        let [weight, bias] =
            [features, 1].map(|rows| Tensor::zeros([rows, count], (&device, DType::F32)));
        let [means, deviations] =
            [biases, deviations].map(|row| tensor(row, [count], &model.device()));
        let scaling = Standardization::new(means, deviations);
        Ok(Self::from_parts(
            encoder,
            Dense { weight, bias },
            Tensor::cat(columns, 1),
            scaling,
        ))
    }
}

fn fit_ridge(inputs: &dyn Examples, target: &[f64], model: &Model) -> Result<RidgeProbe> {
    let fit = |weights: &[f64], train, validation| {
        let config = LinearProbeConfig::new()
            .with_l2_weights(weights.to_vec())
            .with_tolerance(1e-5);
        config.fit_ridge(train, validation, &model.device(), |_| {})
    };
    let splits = (ENOUGH_ROWS / target.len().max(1)).clamp(1, MOST_SPLITS) as u64;
    let mut logs = Vec::new();
    for [kept, held] in (0..splits).filter_map(|seed| holdout::split(inputs, seed)) {
        let [of_kept, of_held] = [&kept, &held].map(|part| part.among(target));
        let config = LinearProbeConfig::new().with_l2_weights(L2_WEIGHTS.to_vec());
        let [kept, held] = [
            Measured::new(&kept, &of_kept)?,
            Measured::new(&held, &of_held)?,
        ];
        logs.push(
            config
                .fit_ridge(kept, held, &model.device(), |_| {})?
                .l2()
                .ln(),
        );
    }
    let l2 = (logs.iter().sum::<f64>() / logs.len().max(1) as f64).exp();
    let all = Measured::new(inputs, target)?;
    fit(&[l2], all, all)
}

impl FineTuner<'_> {
    /// Lowers the squared error of what the shortcut leaves. Each epoch reports [`Measure::RSquared`](crate::Measure::RSquared).
    ///
    /// A network soon learns the noise of a small table. So at the end its part of each prediction is
    /// multiplied by the factor, from 0 to 1, that the validation data bears out. Without any, a
    /// [trial](Progress::Trial) on four fifths of the rows comes first, and gives the factors and the epochs.
    ///
    /// # Errors
    ///
    /// As for [`Trainer::fit`](crate::Trainer::fit).
    pub fn fit_regressor(
        mut self,
        model: DeepRegressor,
        data: Quantities<'_>,
    ) -> Result<Trained<DeepRegressor>> {
        let validation = self.validation_quantities()?;
        for data in [data].into_iter().chain(validation) {
            require_size("targets", model.targets(), data.targets.len())?;
        }
        let task = Task::Quantities { data, validation };
        let mut factors = None;
        let parts =
            holdout::split(data.examples, self.method.seed).filter(|_| validation.is_none());
        if let Some([kept, held]) = &parts {
            self.method.plan(task.measure()).require_validation(None)?;
            let [of_kept, of_held] = [kept, held].map(|part| data.of_rows(&part.rows));
            let held = Quantities::new(held, &of_held)?;
            let task = Task::Quantities {
                data: Quantities::new(kept, &of_kept)?,
                validation: Some(held),
            };
            let tried = trial::tune(&self.method, model.clone(), task, &mut self.hooks.callback)?;
            if tried.stop() == Stop::Finished {
                factors = Some(trust(tried.model(), held)?);
                self.settle_on(tried.model_epoch());
            }
            self.method.most_epochs = None;
        }
        self.tune(model, task)?.try_map(|model| {
            let factors = validation
                .map(|held| trust(&model, held))
                .transpose()?
                .or(factors);
            Ok(factors
                .into_iter()
                .fold(model, DeepRegressor::with_head_scaled))
        })
    }

    /// A callback that wants the run to end says so again after the first step.
    fn settle_on(&mut self, epochs: usize) {
        if epochs > self.method.epochs {
            self.method.epochs = epochs;
            let _: ControlFlow<()> = (self.hooks.callback)(Progress::Extended { epochs });
        }
    }
}

/// For each target, the factor of the head's part that has the least squared error on the `held` rows,
/// less its standard error.
fn trust(model: &DeepRegressor, held: Quantities<'_>) -> Result<Vec<f32>> {
    let weights = Weighing::of(held.examples)?;
    let whole = model.predict(held.examples)?;
    let linear = model.linear_part().predict(held.examples)?;
    let factor = |(target, (whole, linear)): (&Vec<f64>, (Vec<f64>, Vec<f64>))| {
        let parts = zip(&whole, &linear).map(|(whole, linear)| whole - linear);
        let residuals = zip(target, &linear).map(|(target, linear)| target - linear);
        let products = zip(parts.clone(), residuals).map(|(part, residual)| part * residual);
        let mean = weights.mean(products.clone());
        let variance = weights.mean(products.map(|product| (product - mean).powi(2)));
        let squares = weights.mean(parts.map(|part| part * part));
        let sure = mean - (variance / weights.total()).sqrt();
        (sure / squares.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0) as f32
    };
    Ok(zip(held.targets, zip(whole, linear)).map(factor).collect())
}
