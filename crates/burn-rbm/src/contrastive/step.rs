//! The step for training loops of the user's own.

use burn::Tensor;
use burn::config::Config;
use burn::optim::GradientsParams;
use burn::tensor::{DType, Device};

use super::{
    Chains, Direction, Estimator, GaussianRule, GaussianStep, Masker, Offsets, Sampler, Task,
    VarianceMode, into_params,
};
use crate::error::{require_device, require_size};
use crate::primitives::{Primitives, with_primitives};
use crate::regularizer::Regularizer;
use crate::sampling::Ensemble;
use crate::{BaseRates, Rbm};

/// Configures [`ContrastiveDivergence`].
#[derive(Config, Debug)]
pub struct ContrastiveDivergenceConfig {
    /// Where the chains start.
    #[config(default = "Sampler::Cd")]
    sampler: Sampler,
    /// The `k` of CD-k.
    #[config(default = 1)]
    gibbs_steps: usize,
    /// The number of persistent chains, at each temperature. Without it there is one for each row of
    /// the first batch.
    chains: Option<usize>,
    /// The number of temperatures, for [`Sampler::Tempering`]. The hottest has the first batch's
    /// base rates.
    #[config(default = 10)]
    temperatures: usize,
    /// Whether the Gaussian units' variance is trained.
    #[config(default = "VarianceMode::Fixed")]
    variance: VarianceMode,
    /// What the chains take for a Gaussian unit.
    #[config(default = "GaussianStep::Sample")]
    gaussian_step: GaussianStep,
    /// The share of the hidden units that each row does without. Give the model the
    /// [keep rate](Rbm::with_keep_rate) that goes with it.
    #[config(default = 0.0)]
    dropout: f64,
    /// The share of the weights that each batch does without.
    #[config(default = 0.0)]
    dropconnect: f64,
    /// Whether to center the gradient, as [`TrainerConfig`](crate::TrainerConfig) can.
    #[config(default = false)]
    centered: bool,
    /// The seed of the chains and the masks.
    #[config(default = 0)]
    seed: u64,
}

impl ContrastiveDivergenceConfig {
    /// The step, with no regularizer yet.
    pub fn init(&self) -> crate::Result<ContrastiveDivergence> {
        let masker = Masker::new(self.dropout, self.dropconnect, self.seed)?;
        let gaussians = GaussianRule::new(self.variance, self.gaussian_step)?;
        let chains = Chains::new(self.sampler, self.gibbs_steps, gaussians)?.with_sizes(
            self.chains,
            self.temperatures,
            self.dropout,
        )?;
        let estimator = Estimator::new(chains, Direction::Gradient, masker, self.seed);
        Ok(ContrastiveDivergence {
            estimator,
            centered: self.centered,
            chains: None,
            base_rates: None,
            offsets: None,
            seen: None,
        })
    }
}

/// Takes the place of `loss.backward()` in a training loop: sampling gives the likelihood's
/// gradient, autodiff gives the regularizers', and any burn optimizer takes the sum.
/// As ever with burn's optimizers, the model must be on an autodiff device.
///
/// ```
/// use burn_rbm::burn::{Tensor, optim::AdamConfig};
/// use burn_rbm::regularizer::EntropyConfig;
/// use burn_rbm::{Backend, ContrastiveDivergenceConfig, RbmConfig};
///
/// let device = Backend::default().device()?.autodiff();
/// let batch = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let mut rbm = RbmConfig::new(4, 3).init(&device)?;
/// let mut optimizer = AdamConfig::new().init();
/// let mut step = ContrastiveDivergenceConfig::new()
///     .init()?
///     .with_regularizer(EntropyConfig::new(1e-4).init()?);
/// for _ in 0..300 {
///     let gradients = step.gradients(&rbm, batch.clone())?;
///     rbm = optimizer.step(0.05, rbm, gradients);
/// }
/// assert!(rbm.evaluate(&batch)?.squared_error < 0.1);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Debug)]
pub struct ContrastiveDivergence {
    estimator: Estimator,
    centered: bool,
    chains: Option<Ensemble<Tensor<2>>>,
    base_rates: Option<BaseRates>,
    offsets: Option<Offsets<Tensor<2>>>,
    /// The size and the device of the model that the chains and the offsets belong to.
    seen: Option<([usize; 2], Device)>,
}

impl ContrastiveDivergence {
    /// Adds a penalty.
    #[must_use]
    pub fn with_regularizer(mut self, regularizer: impl Regularizer + 'static) -> Self {
        self.estimator.regularizers.push(Box::new(regularizer));
        self
    }

    /// The gradient of the batch mean of `−ln p(x)`, plus that of the penalties.
    ///
    /// The batch's values are not read back to be checked; [`Rbm::check`] does that for a data set.
    pub fn gradients(&mut self, rbm: &Rbm, batch: Tensor<2>) -> crate::Result<GradientsParams> {
        let batch = rbm
            .accept_visible(batch)?
            .without_autodiff()
            .cast(DType::F32);
        self.estimator.check(rbm)?;
        let device = batch.device();
        if let Some(([visible, hidden], before)) = &self.seen {
            require_size(
                "visible units, as in the steps before",
                *visible,
                rbm.dims()[0],
            )?;
            require_size(
                "hidden units, as in the steps before",
                *hidden,
                rbm.dims()[1],
            )?;
            require_device(before, &device)?;
        }
        if let Some(rates) = &self.base_rates {
            rates.check_layer(rbm.visible_layer())?;
        } else if self.estimator.tempers() {
            self.base_rates = Some(rbm.base_rates(&batch)?);
        }
        Ok(with_primitives!(&device, |ops| self.run(ops, rbm, batch)))
    }

    /// See [`Epoch::swap_rates`](crate::Epoch::swap_rates).
    pub fn swap_rates(&self) -> Vec<f64> {
        self.chains
            .as_ref()
            .map(Ensemble::swap_rates)
            .unwrap_or_default()
    }

    /// The persistent chains' hidden states.
    #[cfg(feature = "train")]
    pub(crate) fn chains(&self) -> Option<&Tensor<2>> {
        self.chains.as_ref().map(Ensemble::coldest)
    }

    /// The number of chains, if its config names one.
    #[cfg(feature = "train")]
    pub(crate) fn chain_count(&self) -> Option<usize> {
        self.estimator.chains.count
    }

    /// Goes on from a checkpoint that was taken after so many `steps`.
    #[cfg(feature = "train")]
    pub(crate) fn resume(&mut self, chains: Tensor<2>, steps: u64) {
        self.chains = (self.estimator.resume(steps)).map(|count| Ensemble::new(chains, count));
    }

    pub(super) fn run<P: Primitives>(
        &mut self,
        ops: P,
        rbm: &Rbm,
        batch: Tensor<2>,
    ) -> GradientsParams {
        let machine = rbm.machine(ops);
        let ops = &machine.ops;
        let mut task = Task {
            chains: (self.chains.take()).map(|chains| chains.map(|states| ops.load(states))),
            base_rates: self.base_rates.clone(),
            offsets: self.centered.then(|| match self.offsets.take() {
                Some(offsets) => offsets.map(|mean| ops.load(mean)),
                None => Offsets::new(&machine),
            }),
            labels: None,
        };
        let gradients = self
            .estimator
            .gradients(&machine, machine.load_rows(batch), &mut task);
        self.chains = (task.chains).map(|chains| chains.map(|states| ops.unload(&states)));
        self.offsets = (task.offsets).map(|offsets| offsets.map(|mean| ops.unload(&mean)));
        if self.chains.is_some() || self.offsets.is_some() {
            self.seen = Some((rbm.dims(), ops.device().clone()));
        }
        into_params(&gradients, &machine, rbm)
    }
}
