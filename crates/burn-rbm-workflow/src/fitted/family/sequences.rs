//! Drawing new sequences.

use burn_rbm::family::Thermostat;

use crate::error::{Error, Result};
use crate::fitted::{Fitted, SampleSettings};
use crate::swaps::SwapRates;

impl Fitted {
    /// Draws aligned sequences from a family's model, with `-` for a gap.
    pub fn sample_sequences(&self, settings: &SampleSettings) -> Result<Vec<String>> {
        let mut sequences = Vec::new();
        self.sample_each_sequence::<Error>(settings, |sequence| {
            sequences.push(sequence);
            Ok(())
        })?;
        Ok(sequences)
    }

    /// Like [`sample_sequences`](Self::sample_sequences), but hands each to `take`. With tempering,
    /// it gives the swap rates.
    pub fn sample_each_sequence<E: From<Error>>(
        &self,
        settings: &SampleSettings,
        mut take: impl FnMut(String) -> Result<(), E>,
    ) -> Result<Option<SwapRates>, E> {
        let alphabet = self.require_alphabet("drawing sequences")?;
        let sites = self.file().model().input_layer().variables().count();
        let width = self.sample_columns().names.len();
        self.sample_in_batches(settings, |batch| {
            batch.values.chunks(width).try_for_each(|row| {
                let levels = row[..sites].iter();
                take(levels.map(|&level| alphabet.letter(level as u8)).collect())
            })
        })
    }

    /// What takes samples to their temperature, unless that is the model's own. `given` is NaN at
    /// the units that are free.
    pub(in crate::fitted) fn thermostat(
        &self,
        settings: &SampleSettings,
        given: Option<&[f32]>,
    ) -> Result<Option<Thermostat>> {
        if settings.temperature() == 1.0 {
            return Ok(None);
        }
        let rbm = self.family_rbm("‹temperature›")?;
        let mut thermostat = Thermostat::new(rbm, settings.temperature(), settings.chains.seed())?;
        if let Some(rates) = self.file().base_rates() {
            thermostat = thermostat.with_base_rates(rates)?;
        }
        if let Some(given) = given {
            let sites = rbm.visible_layer().variables();
            let is_held = sites.map(|(_, units)| !given[units.start].is_nan());
            thermostat = thermostat.with_held_sites(is_held.collect())?;
        }
        Ok(Some(thermostat))
    }
}
