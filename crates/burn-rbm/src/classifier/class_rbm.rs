//! The module that users hold.

use burn::Tensor;
use burn::module::Module;

use crate::batch::Joint;
use crate::error::{require, require_some};
use crate::labels::Head;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Primitives, with_primitives};
use crate::{Labelled, Rbm, Result, VisibleLayer};

/// An RBM over inputs `x` and a class `y`, which is a one-hot group after the inputs.
///
/// `p(y | x)` is exact. On an autodiff device the methods that take a tensor are differentiable.
///
/// ```
/// use burn_rbm::{Backend, Labelled, Objective, RbmConfig, TrainerConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let inputs = Tensor::<2>::from_floats([[1., 1., 0.], [0., 1., 1.]], &device);
/// let data = Labelled::new(&inputs, &[0, 1])?;
/// let model = RbmConfig::new(3, 8).init_classifier(2, &device)?;
/// let trainer = TrainerConfig::new().with_epochs(100).init()?;
/// let model = trainer.fit_classifier(model, data, Objective::Discriminative)?.into_model();
/// assert_eq!(model.predict(&inputs)?, [0, 1]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct ClassRbm {
    joint: Rbm,
    #[module(skip)]
    inputs: VisibleLayer,
}

/// Evaluates `$body` with the model's two parts and its `$inputs` in the fastest form that keeps
/// their graph and their precision.
macro_rules! run {
    ($model:expr, |$machine:ident, $head:ident, $inputs:ident| $body:expr) => {{
        let model: &ClassRbm = $model;
        let $inputs = model
            .joint
            .accept($inputs, "columns", model.inputs.width())?;
        let tuned = model.joint.tuned_for(&[&$inputs]);
        let device = model.joint.device();
        Ok(with_primitives!(tuned, or & device, |ops| {
            let ($machine, $head) = model.split(ops, model.joint.tensors());
            let $inputs = $machine.load_rows($inputs);
            $body
        }))
    }};
}

impl ClassRbm {
    /// Takes the last visible units of `joint`, which must be a categorical group, as the class.
    pub fn from_joint(joint: Rbm) -> Result<Self> {
        joint.require_binary_hidden("a classifier")?;
        joint.require_built_in("a classifier")?;
        let split = joint.visible_layer().split_last_group();
        let (inputs, classes) = split.unwrap_or_default();
        require(
            classes >= 2,
            "the size of the last categorical group",
            "at least 2",
            classes,
        )?;
        require_some("the number of input units", inputs.width())?;
        Ok(Self { joint, inputs })
    }

    /// The RBM whose visible units are the inputs and then the label group.
    pub fn joint(&self) -> &Rbm {
        &self.joint
    }

    /// [`joint`](Self::joint), without the rest.
    pub fn into_joint(self) -> Rbm {
        self.joint
    }

    /// The kinds of the input units.
    pub fn input_layer(&self) -> &VisibleLayer {
        &self.inputs
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.joint.dims()[0] - self.inputs.width()
    }

    /// See [`Rbm::with_base_rates_of`].
    pub fn with_base_rates_of(self, data: Labelled<'_>) -> Result<Self> {
        let rows = self.joint_rows(data)?;
        Ok(Self {
            joint: self.joint.with_base_rates_of(&rows)?,
            ..self
        })
    }

    /// `p(y | x)`, `[rows, classes]`.
    pub fn class_probs(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        Ok(self.class_log_probs(inputs)?.exp())
    }

    /// `ln p(y | x)`, `[rows, classes]`. After dropout it is the normalized mean over the masks.
    pub fn class_log_probs(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        run!(self, |machine, head, inputs| {
            head.log_probs(&machine, &inputs)
        })
    }

    /// `p(h = 1 | x)`, with the class summed out: the features of each row.
    pub fn hidden_probs(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        run!(self, |machine, head, inputs| {
            machine.ops.unload(&head.infer(&machine, &inputs).1)
        })
    }

    /// The inputs' means given the [hidden probabilities](Self::hidden_probs).
    pub fn reconstruct(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        run!(self, |machine, head, inputs| {
            let (_, hidden) = head.infer(&machine, &inputs);
            machine.unload_rows(machine.reconstruction(&hidden))
        })
    }

    /// `−ln Σᵧ Σₕ exp(−E(x, y, h))` for each row. A lower value means a likelier row.
    pub fn free_energy(&self, inputs: Tensor<2>) -> Result<Tensor<1>> {
        run!(self, |machine, head, inputs| head
            .infer(&machine, &inputs)
            .0)
    }

    pub(crate) fn joint_rows<'a>(&self, data: Labelled<'a>) -> Result<Joint<'a>> {
        Joint::new(data, self.inputs.width(), self.classes())
    }

    /// The values that a row becomes, once it is paired with each class.
    pub(crate) fn widest_row(&self) -> usize {
        self.classes().saturating_mul(self.joint.dims()[1])
    }

    /// The same kind of model with other parameters.
    pub(crate) fn with_joint(&self, joint: Rbm) -> Self {
        Self {
            joint,
            inputs: self.inputs.clone(),
        }
    }

    /// The joint model's `tensors` as a machine over the inputs, and the label group's part.
    pub(crate) fn split<P: Primitives>(
        &self,
        ops: P,
        tensors: Parameters<Tensor<2>>,
    ) -> (Machine<P>, Head<P::Matrix>) {
        let inputs = self.inputs.width();
        let classes = self.classes();
        let head = Head {
            weight: ops.load(tensors.weight.clone().narrow(0, inputs, classes)),
            bias: ops.load(tensors.visible_bias.clone().narrow(1, inputs, classes)),
        };
        let tensors = Parameters {
            weight: tensors.weight.narrow(0, 0, inputs),
            visible_bias: tensors.visible_bias.narrow(1, 0, inputs),
            visible_shape: tensors.visible_shape.map(|logs| logs.narrow(1, 0, inputs)),
            ..tensors
        };
        (self.joint.machine_with(ops, &self.inputs, tensors), head)
    }
}
