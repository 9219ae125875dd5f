//! A layer: blocks of units, with their biases and their laws.

use std::iter::{repeat_n, zip};
use std::sync::Arc;

use burn::Tensor;
use burn_rbm_kernels::Noise;

use super::law::{SharedLaw, Stretch};
use super::registry::laws;
use super::{Density, Law, Scaling, Standardization, Statistics, Units, VisibleLayer};
use crate::Side;
use crate::primitives::{Known, Primitives};
use crate::tensors::{tensor, values};

/// Either side of a machine, in the form that the primitives `P` work on.
///
/// `inputs` are what the other side sends, without the bias. States are [encoded](Self::encode).
/// A layer of binary units alone has fused primitives.
#[derive(Clone)]
pub(crate) struct Layer<P: Primitives> {
    ops: P,
    layout: Arc<VisibleLayer>,
    laws: Arc<[SharedLaw<P>]>,
    is_binary: bool,
    pub(crate) bias: P::Matrix,
    /// A row for each parameter that one of its unit types has of its own. After a change, call
    /// [`refresh_laws`](Self::refresh_laws).
    pub(crate) shape: Option<P::Matrix>,
}

/// What a layer makes of the other one's states.
pub(crate) struct Response<M> {
    pub(crate) inputs: M,
    pub(crate) means: M,
    pub(crate) states: M,
}

impl<P: Primitives> Layer<P> {
    /// A visible layer.
    pub(crate) fn new(
        ops: P,
        layout: VisibleLayer,
        bias: Tensor<2>,
        shape: Option<Tensor<2>>,
        standardization: Option<&Standardization>,
    ) -> Self {
        Self::on(Side::Visible, ops, layout, bias, shape, standardization)
    }

    pub(crate) fn hidden(
        ops: P,
        layout: VisibleLayer,
        bias: Tensor<2>,
        shape: Option<Tensor<2>>,
    ) -> Self {
        Self::on(Side::Hidden, ops, layout, bias, shape, None)
    }

    fn on(
        side: Side,
        ops: P,
        layout: VisibleLayer,
        bias: Tensor<2>,
        shape: Option<Tensor<2>>,
        standardization: Option<&Standardization>,
    ) -> Self {
        Self {
            laws: laws(&ops, side, &layout, &bias, shape.as_ref(), standardization).into(),
            is_binary: layout.types() == [Units::Bernoulli],
            layout: Arc::new(layout),
            bias: ops.load(bias),
            shape: shape.map(|shape| ops.load(shape)),
            ops,
        }
    }

    pub(crate) fn layout(&self) -> &VisibleLayer {
        &self.layout
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.is_binary
    }

    pub(crate) fn with_bias(&self, bias: P::Matrix) -> Self {
        Self {
            bias,
            ..self.clone()
        }
    }

    pub(crate) fn means(&self, inputs: P::Matrix) -> P::Matrix {
        self.merged(inputs, |law, inputs| {
            law.means(&self.ops, inputs, &self.bias)
        })
    }

    pub(crate) fn draw(&self, inputs: P::Matrix, noise: Noise) -> P::Matrix {
        self.merged(inputs, |law, inputs| {
            law.draw(&self.ops, inputs, &self.bias, noise)
        })
    }

    /// `Σ Γ(inputs + bias)` for each row.
    pub(crate) fn log_partition(&self, inputs: &P::Matrix) -> Tensor<1> {
        let terms = self
            .laws
            .iter()
            .map(|law| law.log_partition(&self.ops, inputs, &self.bias));
        terms.reduce(Tensor::add).expect("a layer has units")
    }

    /// `Σ U(states)` for each row, unless it is zero.
    pub(crate) fn potential(&self, states: &P::Matrix) -> Option<Tensor<1>> {
        let terms = self
            .laws
            .iter()
            .filter_map(|law| law.potential(&self.ops, states));
        terms.reduce(Tensor::add)
    }

    /// For each row, the terms of the energy that have this layer's states alone.
    pub(crate) fn energy(&self, states: &P::Matrix) -> Tensor<1> {
        let linear = -self.ops.row_dots(states, &self.bias);
        self.potential(states).into_iter().fold(linear, Tensor::add)
    }

    /// The constant that it adds to the energy as a visible layer.
    pub(crate) fn offset(&self) -> Option<Tensor<1>> {
        self.laws
            .iter()
            .find_map(|law| law.offset(&self.ops, &self.bias))
    }

    /// `−ln p(states | inputs)` for each row.
    pub(crate) fn cross_entropy(&self, states: &P::Matrix, inputs: &P::Matrix) -> Tensor<1> {
        self.log_partition(inputs) - self.ops.row_dots(states, inputs) + self.energy(states)
    }

    /// For each row, the squared distance from its means to the `states`, in the data's own units.
    pub(crate) fn squared_error(&self, states: &P::Matrix, inputs: P::Matrix) -> Tensor<1> {
        let mut residuals = self.ops.add_scaled(self.means(inputs), states, -1.0);
        if let Some(scaling) = self.scaling() {
            residuals = scaling.decode_difference(&self.ops, &residuals);
        }
        self.ops.row_dots(&residuals, &residuals)
    }

    /// Draws the units whose values are probabilities, and leaves the others as they are.
    pub(crate) fn binarize(&self, rows: P::Matrix, noise: Noise) -> P::Matrix {
        self.laws
            .iter()
            .fold(rows, |rows, law| law.binarize(&self.ops, rows, noise))
    }

    /// Each unit's distribution in the data's own units, row after row.
    pub(crate) fn densities(&self, inputs: P::Matrix) -> Vec<Density> {
        let means = values(self.ops.unload(&self.decode(self.means(inputs))));
        let variances = match self.scaling() {
            Some(scaling) => values(scaling.data_variances()),
            None => vec![1.0; self.layout.width()],
        };
        let units = zip(self.layout.units(), variances).cycle();
        zip(means, units)
            .map(|(mean, (units, variance))| units.variable().density(mean, variance))
            .collect()
    }

    fn merged(
        &self,
        inputs: P::Matrix,
        part: impl Fn(&dyn Law<P>, P::Matrix) -> P::Matrix,
    ) -> P::Matrix {
        let copies = repeat_n(inputs, self.laws.len());
        zip(self.laws.iter(), copies)
            .map(|(law, inputs)| part(law.as_ref(), inputs))
            .reduce(|sum, part| self.ops.add_scaled(part, &sum, 1.0))
            .expect("a layer has units")
    }
}

/// Compositions with the weights or a temperature, which some layers of one type do in one go.
impl<P: Primitives> Layer<P> {
    /// The means for `rows · weight`. What is `known` of similar rows may spare work.
    pub(crate) fn means_up(
        &self,
        rows: &P::Matrix,
        weight: &P::Matrix,
        known: Option<Known<'_, P::Matrix>>,
    ) -> P::Matrix {
        match self.is_binary {
            true => self.ops.up_logistic(rows, weight, &self.bias, known),
            false => self.means(self.ops.up(rows, weight)),
        }
    }

    /// To `rows · weight`.
    pub(crate) fn respond(
        &self,
        rows: &P::Matrix,
        weight: &P::Matrix,
        known: Option<Known<'_, P::Matrix>>,
        noise: Noise,
    ) -> Response<P::Matrix> {
        if self.is_binary {
            let [inputs, means, states] =
                self.ops.up_and_draw(rows, weight, &self.bias, known, noise);
            return Response {
                inputs,
                means,
                states,
            };
        }
        let inputs = self.ops.up(rows, weight);
        Response {
            means: self.means(inputs.clone()),
            states: self.draw(inputs.clone(), noise),
            inputs,
        }
    }

    /// A draw for `rows · weightᵀ`.
    pub(crate) fn draw_down(
        &self,
        rows: &P::Matrix,
        weight: &P::Matrix,
        noise: Noise,
    ) -> P::Matrix {
        match &self.laws[..] {
            [law] => law.draw_down(&self.ops, rows, weight, &self.bias, noise),
            _ => self.draw(self.ops.down(rows, weight), noise),
        }
    }

    /// A draw for `scale · inputs`.
    pub(crate) fn draw_scaled(&self, inputs: P::Matrix, scale: f32, noise: Noise) -> P::Matrix {
        match &self.laws[..] {
            _ if scale == 1.0 => self.draw(inputs, noise),
            [law] => law.draw_scaled(&self.ops, inputs, scale, &self.bias, noise),
            _ => self.draw(self.ops.scale(inputs, scale), noise),
        }
    }

    /// For each row, `Σ Γ(to·a) − Γ(from·a)`, where `a = inputs + bias`, plus `to − from` times the
    /// dot product of the `other` layer's states with one row.
    pub(crate) fn rises(
        &self,
        other: [&P::Matrix; 2],
        inputs: &P::Matrix,
        [from, to]: [f32; 2],
    ) -> Tensor<1> {
        if self.is_binary {
            return self.ops.rises(other, [inputs, &self.bias], [from, to]);
        }
        let at = |beta| {
            self.tempered(beta)
                .log_partition(&self.ops.scale(inputs.clone(), beta))
        };
        self.ops.row_dots(other[0], other[1]) * (to - from) + (at(to) - at(from))
    }

    /// The layer with `beta` times its bias.
    pub(crate) fn tempered(&self, beta: f32) -> Self {
        match beta {
            1.0 => self.clone(),
            _ => self.with_bias(self.ops.scale(self.bias.clone(), beta)),
        }
    }
}

/// What only some unit types have.
impl<P: Primitives> Layer<P> {
    pub(crate) fn scaling(&self) -> Option<&Scaling<P::Matrix>> {
        self.laws.iter().find_map(|law| law.scaling())
    }

    /// Rows of data as the formulas take them.
    pub(crate) fn encode(&self, rows: P::Matrix) -> P::Matrix {
        match self.scaling() {
            Some(scaling) => scaling.encode(&self.ops, rows),
            None => rows,
        }
    }

    /// The inverse of [`encode`](Self::encode).
    pub(crate) fn decode(&self, states: P::Matrix) -> P::Matrix {
        match self.scaling() {
            Some(scaling) => scaling.decode(&self.ops, states),
            None => states,
        }
    }

    /// The weighted sum of `−∂F/∂shape` over the `phases`, if it has a shape.
    pub(crate) fn shape_gradient(
        &self,
        side: Side,
        phases: &[Statistics<'_, P::Matrix>],
    ) -> Option<P::Matrix> {
        let gradient = |law: &SharedLaw<P>| law.shape_gradient(&self.ops, side, &self.bias, phases);
        self.laws.iter().find_map(gradient)
    }

    /// For the units whose potential grows at least as `γx²/2`: `1/√γ`, with 0 for the others.
    pub(crate) fn tail_deviations(&self) -> Option<Tensor<2>> {
        let deviations = |law: &SharedLaw<P>| law.tail_deviations(&self.ops);
        self.laws.iter().find_map(deviations)
    }

    /// For a hidden layer whose scale is free.
    pub(crate) fn stretch(&self, inputs: &P::Matrix) -> Option<Stretch> {
        let stretch = |law: &SharedLaw<P>| law.stretch(&self.ops, inputs, &self.bias);
        self.laws.iter().find_map(stretch)
    }

    /// Makes the laws those of the [`shape`](Self::shape) as it is now.
    pub(crate) fn refresh_laws(&mut self) {
        if let Some(shape) = &self.shape {
            let shape = self.ops.unload(shape);
            self.laws = self.changed_laws(|law| law.with_shape(&self.ops, &shape));
        }
    }

    /// The same units, such that without any input they have the base rates with these values.
    pub(super) fn matching(&self, biases: &[f32], deviations: &[f32]) -> Self {
        let mut biases = biases.to_vec();
        let laws = self.changed_laws(|law| law.match_rates(&self.ops, &mut biases, deviations));
        let dims = [1, biases.len()];
        Self {
            laws,
            ..self.with_bias(self.ops.load(tensor(biases, dims, self.ops.device())))
        }
    }

    /// The factors of `x²/2` in the potential, if annealing is to change them.
    pub(crate) fn curvatures(&self) -> Option<&Tensor<2>> {
        self.laws.iter().find_map(|law| law.curvatures())
    }

    pub(crate) fn with_curvatures(self, curvatures: &Tensor<2>) -> Self {
        Self {
            laws: self.changed_laws(|law| law.with_curvatures(&self.ops, curvatures)),
            ..self
        }
    }

    fn changed_laws(
        &self,
        mut change: impl FnMut(&dyn Law<P>) -> Option<SharedLaw<P>>,
    ) -> Arc<[SharedLaw<P>]> {
        let changed = |law: &SharedLaw<P>| change(law.as_ref()).unwrap_or_else(|| law.clone());
        self.laws.iter().map(changed).collect()
    }
}
