//! An RBM as a `Learner`'s model.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn::Tensor;
use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::module::{Module, Param};
use burn::optim::{GradientsParams, ModuleOptimizer};
use burn::tensor::DType;
use burn::train::{InferenceStep, TrainOutput, TrainStep};

use super::BatchFigures;
use crate::error::{require_size, require_some};
use crate::examples::{tensor, values};
use crate::gpu::require_buffer;
use crate::model::{replace, require_weights};
use crate::{ContrastiveDivergence, Rbm, Result};

/// A count is kept as two floats, each of which holds this many bits exactly.
const DIGIT_BITS: u32 = 24;

/// An [`Rbm`] with its [`ContrastiveDivergence`], for burn's `Learner` on one device.
///
/// Its batches are tensors, as a [`LoaderRows`](super::LoaderRows) gives them. A checkpoint holds the
/// persistent chains and the place in their random numbers. Centering's means, tempering's hotter
/// chains and the regularizers' own state start afresh after one is loaded, and clones share them.
#[derive(Module, Debug)]
pub struct Trainee {
    rbm: Rbm,
    /// The chains' hidden states after the last step.
    chains: Param<Tensor<2>>,
    /// The steps so far.
    steps: Param<Tensor<1>>,
    /// `TrainStep::step` cannot change its module, and a `Learner` clones that at every step.
    #[module(skip)]
    shared: Arc<Mutex<Shared>>,
}

#[derive(Debug)]
struct Shared {
    step: ContrastiveDivergence,
    steps: u64,
    /// The module's count when it last took this state. Any other is that of a checkpoint.
    stored: Option<u64>,
}

impl Trainee {
    /// A persistent [`Sampler`](crate::Sampler) runs so many `chains`, usually one for each row of a
    /// batch. They start with every hidden unit off.
    pub fn new(rbm: Rbm, step: ContrastiveDivergence, chains: usize) -> Result<Self> {
        require_some("the number of chains", chains)?;
        let own = step.chain_count().unwrap_or(chains);
        require_size("chains, as the step is configured", own, chains)?;
        let width = rbm.dims()[0].max(rbm.dims()[1]);
        require_weights(chains, width)?;
        require_buffer("the chains", &[chains, width], &rbm.device())?;
        let options = (&rbm.device(), DType::F32);
        Ok(Self {
            chains: Param::from_tensor(Tensor::zeros([chains, rbm.dims()[1]], options)).no_grad(),
            steps: Param::from_tensor(Tensor::zeros([2], options)).no_grad(),
            shared: Arc::new(Mutex::new(Shared {
                step,
                steps: 0,
                stored: None,
            })),
            rbm,
        })
    }

    /// The model.
    pub fn rbm(&self) -> &Rbm {
        &self.rbm
    }

    /// [`rbm`](Self::rbm), without the rest.
    pub fn into_rbm(self) -> Rbm {
        self.rbm
    }

    /// The steps that it has taken, those before a checkpoint included.
    pub fn steps(&self) -> u64 {
        let digits = values(self.steps.val()).into_iter();
        digits.fold(0, |steps, digit| steps << DIGIT_BITS | digit as u64)
    }

    /// The persistent chains' hidden states, `[chains, hidden]`.
    pub fn chains(&self) -> Tensor<2> {
        self.chains.val().without_autodiff()
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn try_step(&self, batch: Tensor<2>) -> Result<(GradientsParams, BatchFigures)> {
        let (figures, mut shared) = (BatchFigures::of(&self.rbm, batch.clone())?, self.shared());
        let steps = self.steps();
        if shared.stored.replace(steps) != Some(steps) {
            shared.step.resume(self.chains(), steps);
            shared.steps = steps;
        }
        shared.steps += 1;
        Ok((shared.step.gradients(&self.rbm, batch)?, figures))
    }
}

impl TrainStep for Trainee {
    type Input = Tensor<2>;
    type Output = BatchFigures;

    fn step(&self, batch: Tensor<2>) -> TrainOutput<BatchFigures> {
        let (grads, item) = (self.try_step(batch))
            .unwrap_or_else(|error| (GradientsParams::new(), BatchFigures::refused(error)));
        TrainOutput { grads, item }
    }

    fn optimize(
        mut self,
        optimizer: &mut ModuleOptimizer,
        rates: ModuleLearningRate,
        gradients: GradientsParams,
    ) -> Self {
        let (chains, steps) = {
            let mut shared = self.shared();
            shared.stored = Some(shared.steps);
            (shared.step.chains().cloned(), shared.steps)
        };
        if let Some(chains) = chains {
            self.chains = replace(self.chains, chains);
        }
        let digits = [steps >> DIGIT_BITS, steps % (1 << DIGIT_BITS)].map(|digit| digit as f32);
        self.steps = replace(self.steps, tensor(digits.to_vec(), [2], &self.rbm.device()));
        // A `Learner` hands its model back without autodiff, and its optimizer takes none such.
        if !self.rbm.device().is_autodiff() {
            self.rbm = self.rbm.train();
        }
        optimizer.step(rates, self, gradients)
    }
}

impl InferenceStep for Trainee {
    type Input = Tensor<2>;
    type Output = BatchFigures;

    fn step(&self, batch: Tensor<2>) -> BatchFigures {
        BatchFigures::of(&self.rbm, batch).unwrap_or_else(BatchFigures::refused)
    }
}
