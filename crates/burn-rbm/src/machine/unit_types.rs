//! Choosing the types of a model's units.

use burn::Tensor;
use burn::module::Param;

use super::Rbm;
use crate::{Result, Side, Standardization, Units, VisibleLayer};

impl Rbm {
    /// The types of the visible units.
    pub fn visible_layer(&self) -> &VisibleLayer {
        &self.layer
    }

    /// The type of the hidden units.
    pub fn hidden_units(&self) -> Units {
        self.hidden_units
    }

    /// The parameters that a [`UnitType`](crate::UnitType) on this `side` has of its own,
    /// `[parameters, units]`. They are 0 for the units of other types.
    pub fn shape(&self, side: Side) -> Option<Tensor<2>> {
        match side {
            Side::Visible => self.visible_shape.as_ref().map(Param::val),
            Side::Hidden => self.hidden_shape.as_ref().map(Param::val),
        }
    }

    /// The same weights and biases, with visible units of other types. Gaussian units of a new layer
    /// have the variance 1, and take their values as they are.
    pub fn with_visible_layer(mut self, layer: VisibleLayer) -> Result<Self> {
        layer.check_width(self.dims()[0])?;
        if layer == self.layer {
            return Ok(self);
        }
        require_bounded(&layer, self.hidden_units)?;
        let each = |value| self.beside_weight(vec![value; layer.width()]);
        let is_gaussian = layer.has(Units::Gaussian);
        let log_variance = is_gaussian.then(|| Param::from_tensor(each(0.0).detach()));
        let standardization = is_gaussian.then(|| Standardization::new(each(0.0), each(1.0)));
        self.visible_shape = self
            .initial_shape(&layer, Side::Visible)
            .filter(|_| !is_gaussian);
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
    /// Unbounded units, such as Gaussian ones, are refused on both sides at once, since the weights
    /// can then leave the model no distribution.
    pub fn with_hidden_units(mut self, units: Units) -> Result<Self> {
        if units == self.hidden_units {
            return Ok(self);
        }
        require_bounded(&self.layer, units)?;
        self.hidden_units = units;
        let layer = self.hidden_layer();
        layer.check_width(layer.width())?;
        self.hidden_shape = self.initial_shape(&layer, Side::Hidden);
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

    fn initial_shape(&self, layer: &VisibleLayer, side: Side) -> Option<Param<Tensor<2>>> {
        let shape = layer.initial_shape(side, &self.weight())?;
        Some(Param::from_tensor(shape.detach()))
    }
}

fn require_bounded(visible: &VisibleLayer, hidden: Units) -> Result<()> {
    if !hidden.variable().is_bounded() && !visible.is_bounded() {
        return Err(hidden.refused_by("a model with unbounded visible units", Side::Hidden));
    }
    Ok(())
}
