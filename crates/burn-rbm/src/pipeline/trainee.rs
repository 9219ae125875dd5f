//! An RBM as a `Learner`'s model.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn::Tensor;
use burn::lr_scheduler::module_lr_scheduler::ModuleLearningRate;
use burn::module::{
    Content, Devices, Module, ModuleDisplay, ModuleDisplayDefault, ModuleMapper, ModuleVisitor,
    Param, ParamId,
};
use burn::optim::{GradientsParams, ModuleOptimizer};
use burn::store::{ModuleRecord, RecordError};
use burn::tensor::{DType, Device};
use burn::train::{InferenceStep, TrainOutput, TrainStep};

use super::BatchFigures;
use super::snapshot::Snapshot;
use crate::error::{require_size, require_some};
use crate::gpu::require_buffer;
use crate::machine::require_weights;
use crate::state::State;
use crate::tensors::{replace, tensor, values};
use crate::{ContrastiveDivergence, Rbm, Result};

/// A count is kept as two floats, each of which holds this many bits exactly.
const DIGIT_BITS: u32 = 24;

/// An [`Rbm`] with its [`ContrastiveDivergence`], for burn's `Learner` on one device.
///
/// Its batches are tensors, as a [`LoaderRows`](super::LoaderRows) gives them. Its record, and so a
/// `Learner`'s checkpoint, holds the chains at every temperature, the place in their random numbers,
/// centering's means and the regularizers' state. Clones share those, so the record of a clone that
/// has been left behind has only the model, the coldest chains and the step count.
#[derive(Clone, Debug)]
pub struct Trainee {
    recorded: Recorded,
    /// That of the record that was loaded, until a step has taken it up.
    loaded: Option<Arc<State>>,
    /// It is new whenever a record is loaded.
    lineage: ParamId,
    /// `TrainStep::step` cannot change its module, and a `Learner` clones that at every step.
    shared: Arc<Mutex<Shared>>,
}

/// The fields' names are the paths in a `Learner`'s checkpoints, and so must stay.
#[derive(Module, Debug)]
struct Recorded {
    rbm: Rbm,
    /// The chains' hidden states after the last step.
    chains: Param<Tensor<2>>,
    /// The steps so far.
    steps: Param<Tensor<1>>,
    /// It is there only on the way to or from a record.
    snapshot: Option<Snapshot>,
}

#[derive(Debug)]
struct Shared {
    step: ContrastiveDivergence,
    steps: u64,
    /// The lineage and the count of the module whose state this is.
    owner: Option<(ParamId, u64)>,
}

impl Trainee {
    /// A persistent [`Sampler`](crate::Sampler) runs so many `chains`, usually one for each row of a
    /// batch. They start with every hidden unit off.
    pub fn new(rbm: Rbm, step: ContrastiveDivergence, chains: usize) -> Result<Self> {
        require_some("the number of chains", chains)?;
        let own = step.chain_count().unwrap_or(chains);
        require_size("chains, as the step is configured", own, chains)?;
        let [visible, hidden] = rbm.dims();
        require_weights(chains, visible.max(hidden))?;
        require_buffer("the chains", &[chains, visible.max(hidden)], &rbm.device())?;
        let options = (&rbm.device(), DType::F32);
        Ok(Self {
            recorded: Recorded {
                chains: Param::from_tensor(Tensor::zeros([chains, hidden], options)).no_grad(),
                steps: Param::from_tensor(Tensor::zeros([2], options)).no_grad(),
                snapshot: None,
                rbm,
            },
            loaded: None,
            lineage: ParamId::new(),
            shared: Arc::new(Mutex::new(Shared {
                step,
                steps: 0,
                owner: None,
            })),
        })
    }

    /// The model.
    pub fn rbm(&self) -> &Rbm {
        &self.recorded.rbm
    }

    /// [`rbm`](Self::rbm), without the rest.
    pub fn into_rbm(self) -> Rbm {
        self.recorded.rbm
    }

    /// The steps that it has taken, those before a checkpoint included.
    pub fn steps(&self) -> u64 {
        let digits = values(self.recorded.steps.val()).into_iter();
        digits.fold(0, |steps, digit| steps << DIGIT_BITS | digit as u64)
    }

    /// The persistent chains' hidden states, `[chains, hidden]`.
    pub fn chains(&self) -> Tensor<2> {
        self.recorded.chains.val().without_autodiff()
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn owns(&self, shared: &Shared) -> bool {
        shared.owner == Some((self.lineage, self.steps()))
    }

    fn try_step(&self, batch: Tensor<2>) -> Result<(GradientsParams, BatchFigures)> {
        let figures = BatchFigures::of(self.rbm(), batch.clone())?;
        let steps = self.steps();
        let mut shared = self.shared();
        if !self.owns(&shared) {
            shared.step.start_from(self.chains(), steps);
            if let Some(state) = &self.loaded {
                shared.step.restore(self.rbm(), state)?;
            }
            shared.owner = Some((self.lineage, steps));
            shared.steps = steps;
        }
        shared.steps += 1;
        Ok((shared.step.gradients(self.rbm(), batch)?, figures))
    }

    /// The step's state at this module's time, if that is known.
    fn state(&self) -> Option<State> {
        if let Some(state) = &self.loaded {
            return Some(State::clone(state));
        }
        let shared = self.shared();
        self.owns(&shared)
            .then(|| shared.step.state(self.rbm()).ok())?
    }

    fn changed(self, change: impl FnOnce(Recorded) -> Recorded) -> Self {
        Self {
            recorded: change(self.recorded),
            ..self
        }
    }
}

impl TrainStep for Trainee {
    type Input = Tensor<2>;
    type Output = BatchFigures;

    fn step(&self, batch: Tensor<2>) -> TrainOutput<BatchFigures> {
        let refused = |error| (GradientsParams::new(), BatchFigures::refused(error));
        let (grads, item) = self.try_step(batch).unwrap_or_else(refused);
        TrainOutput { grads, item }
    }

    fn optimize(
        mut self,
        optimizer: &mut ModuleOptimizer,
        rates: ModuleLearningRate,
        gradients: GradientsParams,
    ) -> Self {
        let mut shared = self.shared();
        // Its step was refused before it began.
        if !self.owns(&shared) {
            drop(shared);
            return self;
        }
        let steps = shared.steps;
        let chains = shared.step.chains().cloned();
        shared.owner = Some((self.lineage, steps));
        drop(shared);

        self.loaded = None;
        self.changed(|mut recorded| {
            if let Some(chains) = chains {
                recorded.chains = replace(recorded.chains, chains);
            }
            let device = recorded.rbm.device();
            let digits = [steps >> DIGIT_BITS, steps % (1 << DIGIT_BITS)].map(|digit| digit as f32);
            recorded.steps = replace(recorded.steps, tensor(digits.to_vec(), [2], &device));
            // A `Learner` hands its model back without autodiff, and its optimizer takes none such.
            if !device.is_autodiff() {
                recorded.rbm = recorded.rbm.train();
            }
            let mut recorded = optimizer.step(rates, recorded, gradients);
            recorded.rbm = recorded.rbm.confined();
            recorded
        })
    }
}

impl InferenceStep for Trainee {
    type Input = Tensor<2>;
    type Output = BatchFigures;

    fn step(&self, batch: Tensor<2>) -> BatchFigures {
        BatchFigures::of(self.rbm(), batch).unwrap_or_else(BatchFigures::refused)
    }
}

/// As burn derives it, but for the record. The snapshot's size is not known until it is read.
impl Module for Trainee {
    fn into_record(self) -> ModuleRecord {
        let device = self.rbm().device().without_autodiff();
        let snapshot = self.state().and_then(|state| Snapshot::new(state, &device));
        Recorded {
            snapshot,
            ..self.recorded
        }
        .into_record()
    }

    fn try_load_record(mut self, record: ModuleRecord) -> Result<Self, RecordError> {
        let device = self.rbm().device().without_autodiff();
        self.recorded.snapshot = Snapshot::room_for(&record, &device)?;
        self.recorded = self.recorded.try_load_record(record)?;
        let state = self
            .recorded
            .snapshot
            .take()
            .map(|snapshot| snapshot.state());
        self.loaded = state.transpose()?.map(Arc::new);
        self.lineage = ParamId::new();
        Ok(self)
    }

    fn collect_devices(&self, devices: Devices) -> Devices {
        self.recorded.collect_devices(devices)
    }

    fn fork(self, device: &Device) -> Self {
        self.changed(|recorded| recorded.fork(device))
    }

    fn to_device(self, device: &Device) -> Self {
        self.changed(|recorded| recorded.to_device(device))
    }

    fn train(self) -> Self {
        self.changed(Recorded::train)
    }

    fn valid(&self) -> Self {
        self.clone().changed(|recorded| recorded.valid())
    }

    fn materialize(self) -> Self {
        self.changed(Recorded::materialize)
    }

    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        self.recorded.visit(visitor);
    }

    fn map<M: ModuleMapper>(self, mapper: &mut M) -> Self {
        self.changed(|recorded| recorded.map(mapper))
    }
}

impl ModuleDisplayDefault for Trainee {
    fn content(&self, content: Content) -> Option<Content> {
        content.add("rbm", self.rbm()).optional()
    }

    fn num_params(&self) -> usize {
        Module::num_params(self.rbm())
    }
}

impl ModuleDisplay for Trainee {}

impl fmt::Display for Trainee {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.format(Default::default()))
    }
}
