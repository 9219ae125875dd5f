//! Greedy training, a layer at a time.

use burn::Tensor;

use super::Dbn;
use crate::error::require;
use crate::tensors::with_values;
use crate::training::TrainingData;
use crate::{Error, Examples, Result, Standardization, Stop, Trained, Trainer};

impl Dbn {
    /// Trains each layer in turn by [`Trainer::fit_layer`], with the trainer that `trainer` makes for
    /// its index from 0. A callback that breaks ends it all, and leaves the layers above as they were.
    /// For each layer's history and how it ended, call `fit_layer` yourself.
    pub fn pretrain<'a>(
        mut self,
        data: &dyn Examples,
        trainer: impl FnMut(usize) -> Result<Trainer<'a>>,
    ) -> Result<Self> {
        if self.depth() > 1 && data.has_gaps() {
            return Err(Error::Gaps);
        }
        // A wrong setting for the top layer must not cost the training of the others.
        let trainers = (0..self.depth()).map(trainer).collect::<Result<Vec<_>>>()?;
        for (index, (trainer, rbm)) in trainers.iter().zip(self.layers()).enumerate() {
            trainer.check(rbm)?;
            trainer.check_without_labels()?;
            if let Some(validation) = trainer.validation.filter(|_| index > 0) {
                self.layers()[0].check(validation)?;
            }
        }
        for (index, trainer) in trainers.into_iter().enumerate() {
            let trained = trainer.fit_layer(self, index, data)?;
            let stop = trained.stop();
            self = trained.into_model();
            if matches!(stop, Stop::Interrupted | Stop::Diverged) {
                break;
            }
        }
        Ok(self)
    }
}

impl Trainer<'_> {
    /// Trains the layer of `dbn` at `index` on what the layers below make of `data`, a batch at a
    /// time. The validation data goes the same way.
    ///
    /// A new layer, whose biases have not moved, first gets its [base rates](crate::Rbm::with_base_rates_of).
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_layer(self, dbn: Dbn, index: usize, data: &dyn Examples) -> Result<Trained<Dbn>> {
        let found = format_args!("{index} of {}", dbn.depth());
        require(
            index < dbn.depth(),
            "a layer's index",
            "below the depth",
            found,
        )?;
        let below = dbn.truncated(index).ok();
        let validation = self.validation;
        let lift = |data| below.as_ref().map(|below| below.features(data)).transpose();
        let features = lift(data)?;
        let held_out = validation.map(lift).transpose()?.flatten();
        let data = features.as_ref().map_or(data, |features| features);
        let validation = held_out.as_ref().map(|data| data as _).or(validation);

        let mut rbm = dbn.layers()[index].clone();
        if is_new(rbm.visible_bias(), rbm.standardization()) {
            rbm = rbm.with_base_rates_of(data)?;
        }
        let trained = self.run(rbm, TrainingData::Rows(data), validation)?;
        trained.try_map(|rbm| {
            let mut layers = dbn.layers().to_vec();
            layers[index] = rbm;
            Dbn::new(layers)
        })
    }
}

pub(super) fn is_new(visible_bias: Tensor<1>, scaling: Option<&Standardization>) -> bool {
    let all = |values, wanted| with_values(values, |all| all.iter().all(|&each| each == wanted));
    all(visible_bias, 0.0)
        && scaling.is_none_or(|scaling| all(scaling.means(), 0.0) && all(scaling.deviations(), 1.0))
}
