//! Choosing the types of a model's units.

use burn::Tensor;
use burn::module::Param;

use super::Rbm;
use crate::error::{require, require_finite, require_size};
use crate::tensors::values;
use crate::{Error, Result, Side, Standardization, Units, VisibleLayer};

/// Keeping two unbounded layers [confined](Rbm::confined) costs the cube of the narrower one's width.
const MOST_CONFINED: usize = 2000;

impl Rbm {
    /// The types of the visible units.
    pub fn visible_layer(&self) -> &VisibleLayer {
        &self.layer
    }

    /// The type of the hidden units.
    pub fn hidden_units(&self) -> Units {
        self.hidden_units
    }

    /// The parameters that the units on this `side` have of their own, `[parameters, units]`. They are 0
    /// for the units of other types.
    ///
    /// A Gaussian hidden unit or a `relu` one has `ln γ`, where its potential is `γx²/2`. A `drelu` unit
    /// has `ln γ₊`, `ln γ₋` and `δ`, for `γ₊x₊²/2 + γ₋x₋²/2 − δ·|x|`. Gaussian visible units have their
    /// [`log_variance`](Self::log_variance) instead.
    pub fn shape(&self, side: Side) -> Option<Tensor<2>> {
        match side {
            Side::Visible => self.visible_shape.as_ref().map(Param::val),
            Side::Hidden => self.hidden_shape.as_ref().map(Param::val),
        }
    }

    /// Sets the [`shape`](Self::shape) of the units on this `side`.
    pub fn with_shape(self, side: Side, shape: Tensor<2>) -> Result<Self> {
        let [parameters, units] = self.shape(side).map_or([0, 0], |own| own.dims());
        require_size("parameters in the shape", parameters, shape.dims()[0])?;
        require_size("units in the shape", units, shape.dims()[1])?;
        require_finite("shape", &values(shape.clone()))?;
        let mut tensors = self.tensors();
        match side {
            Side::Visible => tensors.visible_shape = Some(shape),
            Side::Hidden => tensors.hidden_shape = Some(shape),
        }
        Ok(self.with_tensors(tensors))
    }

    /// The same weights and biases, with visible units of other types. Gaussian units of a new layer
    /// have the variance 1, and take their values as they are.
    pub fn with_visible_layer(mut self, layer: VisibleLayer) -> Result<Self> {
        layer.check_width(self.dims()[0])?;
        if layer == self.layer {
            return Ok(self);
        }
        require_pairing(&layer, self.hidden_units, self.dims())?;
        let each = |value| self.beside_weight(vec![value; layer.width()]);
        let is_gaussian = layer.has(Units::Gaussian);
        let log_variance = is_gaussian.then(|| Param::from_tensor(each(0.0).detach()));
        let standardization = is_gaussian.then(|| Standardization::new(each(0.0), each(1.0)));
        self.visible_shape = self.initial_shape(&layer).filter(|_| !is_gaussian);
        Ok(Self {
            log_variance,
            standardization,
            layer,
            ..self
        })
    }

    /// The same weights and biases, with hidden units of another type.
    ///
    /// # Errors
    ///
    /// Unbounded units on both sides at once can leave the model no distribution. Gaussian and rectified
    /// ones may be paired, and training keeps them [confined](Self::confined). Others are refused.
    pub fn with_hidden_units(mut self, units: Units) -> Result<Self> {
        if units == self.hidden_units {
            return Ok(self);
        }
        require_pairing(&self.layer, units, self.dims())?;
        self.hidden_units = units;
        let layer = self.hidden_layer();
        layer.check_width(layer.width())?;
        self.hidden_shape = self.initial_shape(&layer);
        Ok(self)
    }

    pub(crate) fn hidden_layer(&self) -> VisibleLayer {
        VisibleLayer::default().then(self.hidden_units, self.dims()[1])
    }

    /// Refuses hidden units that are not binary, for `work` that is written for those alone.
    pub(crate) fn require_binary_hidden(&self, work: &'static str) -> Result<()> {
        match self.hidden_units {
            Units::Bernoulli => Ok(()),
            units => Err(units.refused_by(work, Side::Hidden)),
        }
    }

    /// Refuses units of a user's own type on either side.
    pub(crate) fn require_built_in(&self, work: &'static str) -> Result<()> {
        self.layer.require_built_in(work, Side::Visible)?;
        self.hidden_layer().require_built_in(work, Side::Hidden)
    }

    fn initial_shape(&self, layer: &VisibleLayer) -> Option<Param<Tensor<2>>> {
        let shape = layer.initial_shape(&self.weight())?;
        Some(Param::from_tensor(shape.detach()))
    }
}

/// Refuses unbounded units on both sides, unless small weights are sure to give them a distribution.
fn require_pairing(visible: &VisibleLayer, hidden: Units, dims: [usize; 2]) -> Result<()> {
    let mut unbounded = visible.types();
    unbounded.retain(|units| !units.variable().is_bounded());
    if hidden.variable().is_bounded() || unbounded.is_empty() {
        return Ok(());
    }
    let is_quadratic = |units: &Units| units.variable().has_quadratic_tails();
    let fits = |units: &Units| is_quadratic(units) && is_quadratic(&hidden);
    if let Some(units) = unbounded.into_iter().find(|units| !fits(units)) {
        return Err(Error::Pairing {
            visible: units.to_string(),
            hidden: hidden.to_string(),
        });
    }
    let narrower = dims[0].min(dims[1]);
    require(
        narrower <= MOST_CONFINED,
        "the narrower of two real-valued layers",
        "at most 2,000 units wide",
        narrower,
    )
}
