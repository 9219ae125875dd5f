//! Choosing the hidden units of a table of measurements by a trial.
//!
//! Binary units find clusters and curves, but saturate. Gaussian ones find only straight lines, but
//! follow them closely and however far. No figure of the table tells which it needs, and so both
//! are asked for cells that they have not seen.

use std::iter::zip;
use std::ops::ControlFlow;

use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::TensorData;
use burn_rbm::{
    Error, Examples, Fill, Generator, Model, OnDivergence, Progress, Rbm, SimulatorConfig, Units,
    WithGaps,
};

use super::setup::Setup;
use crate::data::Input;
use crate::error::Result;
use crate::observer::{Observer, Work};
use crate::settings::{HiddenUnits, Profile, Resolved, Role, Settings, StopOn};

/// Fewer rows cannot tell the two apart.
const FEWEST_ROWS: usize = 50;
/// The trial sees at most so many rows, and is not made for more units.
const MOST_ROWS: usize = 2000;
const MOST_UNITS: usize = 300;

const HIDDEN_SHARE: f32 = 0.12;
const GIBBS_STEPS: usize = 200;

/// Of the steps of a whole run, and at most so many.
const STEP_SHARE: f64 = 0.4;
const MOST_STEPS: f64 = 4000.0;

/// Binary units give better samples, so Gaussian ones must cut the squared error by this share.
const MARGIN: f64 = 0.02;

/// The run with Gaussian hidden units, if the `given` settings leave that open and those do better.
pub(super) fn with_best_hidden_units(
    given: &Settings,
    profile: &Profile,
    binary: Resolved,
    setup: Setup,
    observer: &dyn Observer,
) -> Result<(Resolved, Setup)> {
    let train = &setup.data.train;
    let [_, width] = train.dims();
    let rows = train.epoch_rows();
    let is_suited =
        rows >= FEWEST_ROWS && width <= MOST_UNITS && train.layer().has(Units::Gaussian);
    if !is_suited || !given.leaves_hidden_units_open() || train.layer().has(Units::Count) {
        return Ok((binary, setup));
    }
    let gaussian = given
        .clone()
        .with_hidden_units(HiddenUnits::Gaussian)
        .draft(None, profile, Role::Alone)?
        .resolve(profile)?
        .with_derived_hidden_units();
    let model = setup.file.model();
    let first_model = gaussian
        .settings
        .model(train.layer().clone())
        .init(&model.device())?
        .with_base_rates(&model.base_rates(train)?)?;

    let quiz = Quiz::new(train, model, binary.settings.seed())?;
    let mut meter = observer.meter(Work::HiddenUnitsTrial);
    let of_binary = quiz.error(&binary.settings, model.rbm()?, rows, |done| {
        meter(done / 2.0)
    })?;
    let of_gaussian = quiz.error(&gaussian.settings, &first_model, rows, |done| {
        meter((1.0 + done) / 2.0)
    })?;
    let [of_binary, of_gaussian] = train.team().first([of_binary, of_gaussian])?;
    if of_gaussian >= (1.0 - MARGIN) * of_binary || of_gaussian.is_nan() {
        return Ok((binary, setup));
    }
    let file = setup.file.with_model(first_model)?;
    Ok((gaussian, Setup { file, ..setup }))
}

/// Some training rows with further gaps, and what those held.
struct Quiz {
    rows: Tensor<2>,
    /// With NaN where it is not known.
    answers: Vec<f32>,
    /// What each unit's errors are measured in.
    deviations: Vec<f32>,
}

impl Quiz {
    fn new(train: &Input, model: &Model, seed: u64) -> Result<Self> {
        let device = model.device().without_autodiff();
        let mut generator = Generator::new(seed);
        let mut chosen = match train.weights() {
            Some(weights) => weights.draw(train.epoch_rows().min(MOST_ROWS), &mut generator),
            None => generator.permutation(train.dims()[0]),
        };
        chosen.truncate(MOST_ROWS);
        chosen.sort_unstable();
        let whole = train.batch(&chosen, &device)?;
        let dims = whole.dims();
        let uniforms: Vec<f32> = generator.uniform_like(&whole).try_into_vec_as()?;
        let answers: Vec<f32> = whole.try_into_vec_as()?;

        let mut asked = answers.clone();
        for (row, uniforms) in zip(asked.chunks_mut(dims[1]), uniforms.chunks(dims[1])) {
            for (_, span) in train.layer().variables() {
                if uniforms[span.start] < HIDDEN_SHARE {
                    row[span].fill(f32::NAN);
                }
            }
        }
        let deviations = match model.standardization() {
            Some(standardization) => standardization.deviations().try_into_vec_as()?,
            None => vec![1.0; dims[1]],
        };
        Ok(Self {
            rows: Tensor::from_data(TensorData::new(asked, dims), &device),
            answers,
            deviations,
        })
    }

    /// The sum of the squared errors after a short run, where a whole one has so many `rows`.
    fn error(
        &self,
        settings: &Settings,
        first_model: &Rbm,
        rows: usize,
        mut meter: impl FnMut(f64),
    ) -> Result<f64> {
        let [own_rows, _] = self.rows.dims();
        let steps_an_epoch = |rows: usize| rows.div_ceil(settings.batch_size()) as f64;
        let steps = (STEP_SHARE * settings.epochs() as f64 * steps_an_epoch(rows)).min(MOST_STEPS);
        let epochs = (steps / steps_an_epoch(own_rows)).ceil() as usize;
        let mut short = settings.clone().with_stop_on(StopOn::None);
        short.warm_up.clear();
        let show = |progress: Progress<'_>| {
            if let Progress::Step { done, total, .. } = progress {
                meter(done as f64 / total as f64);
            }
            ControlFlow::Continue(())
        };
        let trainer = short
            .with_epochs(epochs)
            .trainer(own_rows, OnDivergence::Retry)?;
        let data = WithGaps::new(&self.rows);
        let model = match trainer.with_callback(show).fit(first_model.clone(), &data) {
            Err(Error::Diverged { .. }) => return Ok(f64::INFINITY),
            trained => Model::from(trained?.into_model()),
        };

        let config = SimulatorConfig::new().with_gibbs_steps(GIBBS_STEPS);
        let mut simulator = config.init()?.with_base_rates(model.base_rates(&data)?);
        let mut filled = Vec::new();
        for batch in simulator.impute(&model, &data, Fill::Mean)? {
            filled.extend::<Vec<f32>>(batch?.try_into_vec_as()?);
        }
        let cells = zip(zip(filled, &self.answers), self.deviations.iter().cycle());
        let errors = cells.map(|((found, answer), deviation)| (found - answer) / deviation);
        let known = zip(errors, &self.answers).filter(|(_, answer)| !answer.is_nan());
        Ok(known.map(|(error, _)| f64::from(error).powi(2)).sum())
    }
}
