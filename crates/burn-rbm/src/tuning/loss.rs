//! How much a network has left to learn.

use std::iter::zip;

use burn::Tensor;

use super::holdout;
use crate::batch::{Weighing, sample};
use crate::tensors::{total, values};
use crate::{Error, Examples, Labelled, LinearProbeConfig, Model, Output, Quantities, Result};

/// A row that is given less than this counts as if it were not, so that one cannot outweigh the rest.
const LEAST_PROBABILITY: f64 = 1e-4;

/// A network is behind if it errs on this share of the rows more.
const LEAST_LAG: f64 = 0.02;

/// Whether a linear model errs less on rows that are new to it than the network does on these
/// training rows.
pub(super) fn is_behind_a_linear_model(model: &Model, data: Labelled<'_>) -> Result<bool> {
    let error = data.error(&model.predict(data.examples)?)?;
    let inputs = model.standardized(data.examples);
    let Some([kept, held]) = holdout::split(&inputs, 0).filter(|_| error > LEAST_LAG) else {
        return Ok(false);
    };
    let linear = LinearProbeConfig::new().fit(
        Labelled::new(&kept, &kept.among(data.classes))?,
        Labelled::new(&held, &held.among(data.classes))?,
        &model.device(),
    )?;
    // The held-out rows are few, so their error may be low by chance.
    let rows = Weighing::of(&held)?.total();
    let rate = (linear.validation_error() * rows + 1.0) / (rows + 2.0);
    let noise = (rate * (1.0 - rate) / rows).sqrt();
    Ok(error > linear.validation_error() + LEAST_LAG.max(3.0 * noise))
}

/// The cross-entropy of the classes, over that of their frequencies.
pub(super) fn of_classifier(model: &Model, data: Labelled<'_>) -> Result<f64> {
    let mut counts = vec![0.0f64; model.classes().unwrap_or(1)];
    let all = Weighing::of(data.examples)?;
    let mut classes = data.classes.iter().zip(all.each());
    let mut loss = 0.0;
    for probs in model.outputs(data.examples, Output::ClassProbs)? {
        for (row, (&class, weight)) in values(probs?).chunks_exact(counts.len()).zip(&mut classes) {
            let probability = row.get(class).map_or(0.0, |&own| f64::from(own));
            loss -= weight * probability.max(LEAST_PROBABILITY).ln();
            counts
                .get_mut(class)
                .into_iter()
                .for_each(|count| *count += weight);
        }
    }
    let rows = all.total();
    let seen = counts.iter().filter(|&&count| count > 0.0);
    let of_frequencies: f64 = seen.map(|count| -count * (count / rows).ln()).sum();
    Ok(loss / of_frequencies.max(1.0))
}

/// The squared error over that of the shortcut alone, as a mean over the targets.
pub(super) fn of_regressor(model: &Model, data: Quantities<'_>) -> Result<f64> {
    let Model::DeepRegressor(model) = model else {
        return Err(Error::NotRegressor { kind: model.kind() });
    };
    let pairs = zip(model.errors(data)?, model.linear_part().errors(data)?);
    let ratios = pairs.map(|(own, linear)| (own.rmse / linear.rmse.max(f64::MIN_POSITIVE)).powi(2));
    Ok(ratios.sum::<f64>() / model.targets() as f64)
}

/// The squared error of the reconstruction, over that of the columns' means. Gaussian columns
/// count in their deviations, as they do in training.
pub(super) fn of_autoencoder(model: &Model, data: &dyn Examples) -> Result<f64> {
    let device = model.device().without_autodiff();
    let rows = sample(data, 1, 0, &device)?;
    let rebuilt = model.outputs(&rows, Output::Reconstruction)?;
    let rebuilt = Tensor::cat(rebuilt.collect::<Result<_>>()?, 0);
    let squares = |mut residuals: Tensor<2>| {
        if let Some(standardization) = model.standardization() {
            let [_, deviations] = standardization.plain_rows();
            residuals = residuals / deviations;
        }
        total(residuals.square())
    };
    let of_means = squares(rows.clone() - rows.clone().mean_dim(0));
    Ok(squares(rebuilt - rows) / of_means.max(f64::MIN_POSITIVE))
}
