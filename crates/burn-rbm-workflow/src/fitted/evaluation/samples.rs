//! Samples beside data.

use burn_rbm::{Binarized, Examples, Fidelity, Preprocessing, SimulatorConfig};

use crate::data::{Input, Selection};
use crate::error::Result;
use crate::fitted::Fitted;
use crate::observer::Work;

/// Of the samples that a run looks at. Wide models get fewer steps, for the work of 784 × 500 weights.
const OWN_SAMPLES: usize = 500;
const OWN_STEPS: f64 = 1000.0;
const FEWEST_STEPS: f64 = 50.0;
const WEIGHTS: f64 = 784.0 * 500.0;

impl Fitted {
    /// A few new samples, beside the rows that it was trained on.
    pub(crate) fn own_fidelity(&self, train: &Input, seed: u64) -> Result<Fidelity> {
        let file = self.file();
        let [visible, hidden] = file.model().dims();
        let steps =
            (OWN_STEPS * WEIGHTS / (visible * hidden) as f64).clamp(FEWEST_STEPS, OWN_STEPS);
        let config = SimulatorConfig::new()
            .with_gibbs_steps(steps as usize)
            .with_seed(seed);
        let mut simulator = config
            .init()?
            .with_callback(self.observer().meter(Work::Sampling));
        if let Some(rates) = file.base_rates() {
            simulator = simulator.with_base_rates(rates.clone());
        }
        self.compare(
            train,
            &simulator.sample(file.model(), OWN_SAMPLES)?.rows,
            seed,
        )
    }

    /// A model of draws from grey values is compared with such a draw.
    pub(super) fn compare(
        &self,
        data: &Input,
        samples: &dyn Examples,
        seed: u64,
    ) -> Result<Fidelity> {
        let model = self.file().model();
        let layer = model.input_layer();
        let data: &dyn Examples = match data.steps().contains(&Preprocessing::Sample) {
            true => &Binarized::new(data, layer, seed)?,
            false => data,
        };
        Ok(Fidelity::of(layer, [data, samples], seed, &model.device())?)
    }

    /// The zeros and ones that `sample` writes are states already, and are neither scaled nor cut again.
    pub(super) fn read_samples(&self, samples: Selection) -> Result<Input> {
        let input = self.reader().input(&samples)?;
        let mut file = self.file().clone();
        if input.has_only_bits_for(&file) {
            file = file.with_preprocessing(Vec::new())?;
        }
        input
            .prepare(&file, self.observer())?
            .filled(&file, self.observer())
    }
}
