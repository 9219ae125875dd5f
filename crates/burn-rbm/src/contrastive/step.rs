//! The step for training loops of the user's own.

use std::mem;

use burn::Tensor;
use burn::optim::GradientsParams;
use burn::tensor::{DType, Device};

use super::{Direction, Estimator, Memory, Sampler, densified, with_estimator_settings};
use crate::error::{require_device, require_size};
use crate::primitives::{Primitives, with_primitives};
use crate::regularizer::Regularizer;
use crate::{Error, Rbm};

with_estimator_settings! {
    /// Configures [`ContrastiveDivergence`]. Tempering's hot end has the first batch's base rates.
    pub struct ContrastiveDivergenceConfig {}
}

impl ContrastiveDivergenceConfig {
    /// The step, with no regularizer yet.
    pub fn init(&self) -> crate::Result<ContrastiveDivergence> {
        if self.sampler == Sampler::Trajectory {
            return Err(Error::TrajectoryWithOptimizer);
        }
        Ok(ContrastiveDivergence {
            estimator: self.estimator(Direction::Gradient)?,
            memory: Memory::default(),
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
    pub(super) estimator: Estimator,
    pub(super) memory: Memory<Tensor<2>>,
    /// The size and the device of the model that the memory belongs to.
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
        let device = batch.device();
        self.estimator.check(rbm)?;
        self.require_same(rbm, &device)?;
        if let Some(rates) = &self.estimator.base_rates {
            rates.check_layer(rbm.visible_layer())?;
        } else if self.estimator.tempers() {
            self.estimator.base_rates = Some(rbm.base_rates(&batch)?);
        }
        with_primitives!(&device, |ops| self.run(ops, rbm, batch))
    }

    /// See [`Epoch::swap_rates`](crate::Epoch::swap_rates).
    pub fn swap_rates(&self) -> Vec<f64> {
        self.memory.swap_rates()
    }

    /// Refuses a model that the memory of the steps before does not fit.
    fn require_same(&self, rbm: &Rbm, device: &Device) -> crate::Result<()> {
        let Some((dims, before)) = &self.seen else {
            return Ok(());
        };
        let [visible, hidden] = rbm.dims();
        require_size("visible units, as in the steps before", dims[0], visible)?;
        require_size("hidden units, as in the steps before", dims[1], hidden)?;
        require_device(before, device)
    }

    pub(super) fn run<P: Primitives>(
        &mut self,
        ops: P,
        rbm: &Rbm,
        batch: Tensor<2>,
    ) -> crate::Result<GradientsParams> {
        let machine = rbm.machine(ops.clone());
        let batch = machine.load_rows(batch);
        let mut memory = mem::take(&mut self.memory).map(|tensor| ops.load(tensor));
        let gradients = self
            .estimator
            .gradients(&machine, batch, None, &mut memory)?;
        self.memory = memory.map(|matrix| ops.unload(&matrix));
        if !self.memory.is_empty() {
            self.seen = Some((rbm.dims(), ops.device().clone()));
        }
        Ok(rbm.register(densified(&gradients, &machine)))
    }
}
