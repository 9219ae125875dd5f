//! A [`UnitType`]'s formulas, laid over its columns of a layer.

use std::iter::zip;
use std::sync::Arc;

use burn::Tensor;
use burn::tensor::{Device, Int, TensorData};
use burn_rbm_kernels::Noise;

use super::law::{SharedLaw, Stretch};
use super::rectified::Scalable;
use super::variable::{Place, Variable, require_taken};
use super::{CustomUnits, Law, Statistics, UnitType, Values};
use crate::primitives::Primitives;
use crate::tensors::{tensor, values};
use crate::{Generator, Result, Side, Units};

/// The bias for a mean is bracketed by so many doublings, and then found by so many halvings.
const DOUBLINGS: usize = 24;
const HALVINGS: usize = 24;

/// A mean is moved by this share towards that at no input, so that a constant column's bias is finite.
const SHRINKAGE: f32 = 1e-3;

/// The built-in types use a key and its first children.
const FIRST_FREE_CHILD: u64 = 2;

#[derive(Clone)]
pub(super) struct Custom {
    formulas: &'static dyn UnitType,
    /// The same formulas, if they are those of a rectified unit.
    scalable: Option<&'static dyn Scalable>,
    /// Its units' places in the layer.
    columns: Vec<usize>,
    /// `None` if it fills the layer.
    gathering: Option<Gathering>,
    /// Each parameter of its own, `[1, units]`.
    shape: Vec<Tensor<2>>,
}

#[derive(Clone)]
struct Gathering {
    columns: Tensor<1, Int>,
    /// For each unit of the layer, its place among the type's own, or after them.
    sources: Tensor<1, Int>,
}

impl Custom {
    /// `shape` is the layer's, if this is the type that has one.
    pub(super) fn new(
        units: CustomUnits,
        mask: &[bool],
        shape: Option<&Tensor<2>>,
        device: &Device,
    ) -> Self {
        let columns = Vec::from_iter((0..mask.len()).filter(|&unit| mask[unit]));
        let indices = |places: Vec<i64>| {
            let count = places.len();
            Tensor::from_data(TensorData::new(places, [count]), device)
        };
        let source = |unit| columns.binary_search(&unit).unwrap_or(columns.len()) as i64;
        let gathering = (columns.len() < mask.len()).then(|| Gathering {
            columns: indices(columns.iter().map(|&unit| unit as i64).collect()),
            sources: indices((0..mask.len()).map(source).collect()),
        });
        let mut law = Self {
            formulas: units.0,
            scalable: None,
            columns,
            gathering,
            shape: Vec::new(),
        };
        if let Some(shape) = shape {
            law.shape = law.gather(shape.clone()).split(1, 0);
        }
        law
    }

    pub(super) fn scalable(
        formulas: &'static dyn Scalable,
        mask: &[bool],
        shape: Option<&Tensor<2>>,
        device: &Device,
    ) -> Self {
        Self {
            scalable: Some(formulas),
            ..Self::new(CustomUnits(formulas), mask, shape, device)
        }
    }

    pub(super) fn shape(&self) -> &[Tensor<2>] {
        &self.shape
    }

    pub(super) fn reshaped(&self, shape: &Tensor<2>) -> Self {
        Self {
            shape: self.gather(shape.clone()).split(1, 0),
            ..self.clone()
        }
    }

    /// That of a draw with the layer's `noise`.
    pub(super) fn generator(&self, noise: Noise) -> Generator {
        Generator::rooted(noise.child(FIRST_FREE_CHILD + self.columns[0] as u64))
    }

    fn gather(&self, layer: Tensor<2>) -> Tensor<2> {
        match &self.gathering {
            Some(gathering) => layer.select(1, gathering.columns.clone()),
            None => layer,
        }
    }

    fn scatter(&self, own: Tensor<2>) -> Tensor<2> {
        let Some(gathering) = &self.gathering else {
            return own;
        };
        let zeros = own.clone().narrow(1, 0, 1).zeros_like();
        Tensor::cat(vec![own, zeros], 1).select(1, gathering.sources.clone())
    }

    fn inputs<P: Primitives>(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<2> {
        self.gather(ops.unload(inputs) + ops.unload(bias))
    }

    /// The inputs at which the units have these `means`. A mean never falls as its input rises.
    fn inputs_for(&self, means: Tensor<2>) -> Tensor<2> {
        let mut inputs = means.zeros_like();
        let centres = self.formulas.mean(inputs.clone(), &self.shape);
        let targets = means * (1.0 - SHRINKAGE) + centres * SHRINKAGE;
        let excess = |inputs| self.formulas.mean(inputs, &self.shape) - targets.clone();
        let mut steps = inputs.ones_like();
        for _ in 0..DOUBLINGS {
            let is_above = excess(steps.clone()).lower_elem(0.0);
            let is_below = excess(-steps.clone()).greater_elem(0.0);
            steps = steps
                .clone()
                .mask_where(is_above.bool_or(is_below), steps * 2.0);
        }
        for _ in 0..HALVINGS {
            steps = steps / 2.0;
            let is_low = excess(inputs.clone()).lower_elem(0.0);
            inputs = (inputs.clone() - steps.clone()).mask_where(is_low, inputs + steps.clone());
        }
        inputs
    }
}

impl<P: Primitives> Law<P> for Custom {
    fn means(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix) -> P::Matrix {
        let inputs = self.inputs(ops, &inputs, bias);
        ops.load(self.scatter(self.formulas.mean(inputs, &self.shape)))
    }

    fn draw(&self, ops: &P, inputs: P::Matrix, bias: &P::Matrix, noise: Noise) -> P::Matrix {
        let inputs = self.inputs(ops, &inputs, bias);
        let dtype = inputs.dtype();
        let mut generator = self.generator(noise);
        let states = self.formulas.draw(inputs, &self.shape, &mut generator);
        ops.load(self.scatter(states.cast(dtype)))
    }

    fn log_partition(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Tensor<1> {
        let inputs = self.inputs(ops, inputs, bias);
        row_sums(self.formulas.log_partition(inputs, &self.shape))
    }

    fn potential(&self, ops: &P, states: &P::Matrix) -> Option<Tensor<1>> {
        let states = self.gather(ops.unload(states));
        Some(row_sums(self.formulas.potential(states, &self.shape)))
    }

    /// `−F` has `−U` of the visible units, and `Γ` of the hidden ones.
    fn shape_gradient(
        &self,
        ops: &P,
        side: Side,
        bias: &P::Matrix,
        phases: &[Statistics<'_, P::Matrix>],
    ) -> Option<P::Matrix> {
        if self.shape.is_empty() {
            return None;
        }
        if let (Some(formulas), Side::Hidden) = (self.scalable, side) {
            let terms = phases.iter().filter_map(|phase| {
                let inputs = self.inputs(ops, &phase.inputs, bias);
                let sums = formulas.side_sums(inputs, &self.shape)?;
                Some(formulas.reshaping(sums, &self.shape)? * phase.weight)
            });
            return terms.reduce(Tensor::add).map(|sum| ops.load(sum));
        }
        let leaves = self
            .shape
            .iter()
            .map(|row| row.clone().autodiff().require_grad());
        let leaves = Vec::from_iter(leaves);
        let term = |phase: &Statistics<'_, P::Matrix>| {
            let terms = match side {
                Side::Visible => {
                    let states = self.gather(ops.unload(phase.states));
                    -self.formulas.potential(states.autodiff(), &leaves)
                }
                Side::Hidden => {
                    let inputs = self.inputs(ops, &phase.inputs, bias);
                    self.formulas.log_partition(inputs.autodiff(), &leaves)
                }
            };
            terms.sum() * phase.weight
        };
        let sum = phases.iter().map(term).reduce(Tensor::add);
        let gradients = sum.filter(Tensor::is_tracked)?.backward();
        let rows = zip(&leaves, &self.shape)
            .map(|(leaf, row)| leaf.grad(&gradients).unwrap_or_else(|| row.zeros_like()));
        Some(ops.load(self.scatter(Tensor::cat(rows.collect(), 0))))
    }

    fn with_shape(&self, _ops: &P, shape: &Tensor<2>) -> Option<SharedLaw<P>> {
        if self.shape.is_empty() {
            return None;
        }
        Some(Arc::new(self.reshaped(shape)))
    }

    fn tail_deviations(&self, _ops: &P) -> Option<Tensor<2>> {
        let curvatures = self.scalable?.tail_curvatures(&self.shape);
        Some(self.scatter(curvatures.sqrt().recip()))
    }

    fn stretch(&self, ops: &P, inputs: &P::Matrix, bias: &P::Matrix) -> Option<Stretch> {
        let formulas = self.scalable?;
        let variances = formulas.variances(self.inputs(ops, inputs, bias), &self.shape);
        Some(Stretch {
            variances: variances.mean_dim(0),
            shape: formulas.stretching(&self.shape),
        })
    }

    fn match_rates(
        &self,
        ops: &P,
        biases: &mut [f32],
        _deviations: &[f32],
    ) -> Option<SharedLaw<P>> {
        let means = tensor(biases.to_vec(), [1, biases.len()], ops.device());
        for (&unit, bias) in zip(&self.columns, values(self.inputs_for(self.gather(means)))) {
            biases[unit] = bias;
        }
        None
    }
}

fn row_sums(terms: Tensor<2>) -> Tensor<1> {
    terms.sum_dim(1).squeeze_dim(1)
}

impl Variable for CustomUnits {
    fn is_bounded(&self) -> bool {
        let range = self.0.range();
        f32::MIN < *range.start() && *range.end() < f32::MAX
    }

    fn arity(&self, _size: usize) -> Option<usize> {
        self.0.states().map(|states| states.len())
    }

    fn set_state(&self, index: usize, units: &mut [f32]) {
        let range = self.0.range();
        let state = self
            .0
            .states()
            .and_then(|states| states.get(index).copied());
        units[0] = state.unwrap_or(range.start().max(0.0).min(*range.end()));
    }

    fn check(&self, values: &[f32], wanted: Values, place: Place<'_>) -> Result<()> {
        let range = self.0.range();
        let states = self.0.states().filter(|_| wanted == Values::States);
        let takes = |value| match &states {
            Some(states) => states.contains(&value),
            None => range.contains(&value) && f32::is_finite(value),
        };
        require_taken(values, takes, Units::Custom(*self), place)
    }
}
