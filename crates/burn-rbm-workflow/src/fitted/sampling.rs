//! Drawing new rows, in the columns of the training data.

use std::cell::RefCell;

use burn_rbm::burn::Tensor;
use burn_rbm::family::Thermostat;
use burn_rbm::{Samples, Simulator};

use super::fixed::{given_row, position};
use super::{ChainSettings, Columns, Fitted, Fixed, Values};
use crate::data::Inverse;
use crate::declaration::settings;
use crate::error::{Error, Result, SettingError};
use crate::observer::{Meter, Work};
use crate::swaps::SwapRates;

const GIBBS_STEPS: usize = 2000;

/// At another temperature, a chain sweeps over the sites once for so many of its Gibbs steps.
const STEPS_A_SWEEP: usize = 10;

settings! {
    /// The settings of [`Fitted::sample`].
    pub struct SampleSettings {
        /// The number of rows; each has a chain of its own
        #[arg(long, value_name = "N")]
        count: Option<u32> = 100,
        /// Hold a column at a value, or sites from there on at letters; it may be repeated, and COLUMN is a name or a position from 1
        #[arg(long, value_name = "COLUMN=VALUE")]
        fix: Option<Vec<Fixed>>,
        /// Hold the class, in a model from `rbm train --classifier generative`
        #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
        class: Option<String>,
        /// The temperature of a family's sequences; below 1 they are likelier and more alike
        #[arg(long, value_name = "T")]
        temperature: Option<f64> = 1.0,
        /// The chains.
        #[command(flatten)]
        #[serde(flatten)]
        chains: ChainSettings,
    }
}

/// A batch of new rows.
#[non_exhaustive]
pub struct Drawn {
    /// Row after row, in the [`sample_columns`](Fitted::sample_columns).
    pub values: Vec<f32>,
    /// The means of the input units that the last draw was from. They make smoother pictures.
    pub means: Tensor<2>,
}

impl Fitted {
    /// Draws new rows from an RBM or a stack.
    pub fn sample(&self, settings: &SampleSettings) -> Result<Values> {
        let mut values = Vec::new();
        self.sample_in_batches::<Error>(settings, |batch| {
            values.extend(batch.values);
            Ok(())
        })?;
        Ok(Values {
            columns: self.sample_columns(),
            values,
        })
    }

    /// The [`input_columns`](Self::input_columns), followed by a classifier's label.
    pub fn sample_columns(&self) -> Columns {
        let mut columns = self.input_columns();
        if let Ok(labels) = self.class_names() {
            columns.names.push(self.label_column().to_owned());
            columns.levels.push(Some(labels));
        }
        columns
    }

    /// Like [`sample`](Self::sample), but hands each batch to `take`. With tempering, it gives the
    /// swap rates.
    pub fn sample_in_batches<E: From<Error>>(
        &self,
        settings: &SampleSettings,
        mut take: impl FnMut(Drawn) -> Result<(), E>,
    ) -> Result<Option<SwapRates>, E> {
        let simulator = self.class_simulator(settings)?;
        let given = self.given(settings)?;
        let mut thermostat = self.thermostat(settings, given.as_deref())?;
        let given = given.map(|row| Tensor::from_floats(&row[..], &self.file().model().device()));
        let stages = 1 + usize::from(thermostat.is_some());
        let progress = Stages::new(self.observer().meter(Work::Sampling), stages);
        let mut simulator = simulator.with_callback(|share| progress.report(0, share));
        let count = settings.count() as usize;
        let mut done = 0;
        let inverse = Inverse::of_model(self.file());
        let mut swap_rates = None;
        for batch in simulator
            .sample_in_batches(self.file().model(), count, given)
            .map_err(Error::from)?
        {
            let batch = batch.map_err(Error::from)?;
            swap_rates = SwapRates::new(&batch.swap_rates);
            let [rows, _] = batch.rows.dims();
            let mut drawn = self.decoded(batch, &inverse)?;
            if let Some(thermostat) = &mut thermostat {
                let whole = |share| (done as f64 + share * rows as f64) / count as f64;
                let report = |share| progress.report(1, whole(share));
                temper(&mut drawn.values, thermostat, &settings.chains, report)?;
            }
            done += rows;
            take(drawn)?;
        }
        // The meter ends before the warning.
        drop(simulator);
        drop(progress);
        Ok(swap_rates.inspect(|rates| rates.warn_if_rare(self.observer())))
    }

    fn class_simulator<'a>(&self, settings: &SampleSettings) -> Result<Simulator<'a>> {
        let simulator = self.simulator(&settings.chains, GIBBS_STEPS)?;
        let Some(class) = settings.class.clone() else {
            return Ok(simulator);
        };
        let known = self
            .class_names()
            .map_err(|_| SettingError::ClassWithoutClassifier)?;
        let position =
            position(&known, class.trim()).ok_or(SettingError::UnknownClass { class, known })?;
        Ok(simulator.with_class(position))
    }

    /// The row of the fixed values, with NaN where it is free.
    fn given(&self, settings: &SampleSettings) -> Result<Option<Vec<f32>>> {
        let Some(fixed) = settings.fix.as_ref().filter(|fixed| !fixed.is_empty()) else {
            return Ok(None);
        };
        let model = self.file().model();
        if model.widths().len() > 1 {
            return Err(SettingError::FixInStack.into());
        }
        Ok(Some(given_row(fixed, self.file())?))
    }

    fn decoded(&self, batch: Samples, inverse: &Inverse) -> Result<Drawn> {
        let layer = self.file().model().input_layer();
        let units: Vec<f32> = batch.rows.try_into_vec_as()?;
        let mut values = Vec::new();
        for (row, units) in units.chunks(layer.width()).enumerate() {
            values.extend(inverse.row(layer, units));
            values.extend(batch.classes.as_ref().map(|classes| classes[row] as f32));
        }
        Ok(Drawn {
            values,
            means: batch.means,
        })
    }
}

/// Takes rows of `levels` to the thermostat's temperature.
fn temper(
    levels: &mut [f32],
    thermostat: &mut Thermostat,
    chains: &ChainSettings,
    progress: impl FnMut(f64),
) -> Result<()> {
    let sweeps = chains
        .gibbs_steps
        .unwrap_or(GIBBS_STEPS)
        .div_ceil(STEPS_A_SWEEP);
    let mut letters = Vec::from_iter(levels.iter().map(|&level| level as u8));
    thermostat.apply(&mut letters, sweeps, progress)?;
    for (level, letter) in levels.iter_mut().zip(letters) {
        *level = letter.into();
    }
    Ok(())
}

/// One meter for stages of work that take turns, with the share of each that is done.
struct Stages(RefCell<(Meter, Vec<f64>)>);

impl Stages {
    fn new(meter: Meter, count: usize) -> Self {
        Self(RefCell::new((meter, vec![0.0; count])))
    }

    fn report(&self, stage: usize, share: f64) {
        let (meter, shares) = &mut *self.0.borrow_mut();
        shares[stage] = share;
        meter(shares.iter().sum::<f64>() / shares.len() as f64);
    }
}
