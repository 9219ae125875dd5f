//! The list of a model's parameters.

use crate::primitives::Primitives;
use crate::{Result, State};

/// Something for each of the model's parameters: its value, its gradient, its velocity.
#[derive(Clone, Debug)]
pub(crate) struct Parameters<T> {
    pub(crate) weight: T,
    pub(crate) visible_bias: T,
    pub(crate) hidden_bias: T,
    /// With Gaussian units. Of a gradient or a velocity, only if the variance is learned.
    pub(crate) log_variance: Option<T>,
}

/// Their paths in the module.
const NAMES: Parameters<&str> = Parameters {
    weight: "weight",
    visible_bias: "visible_bias",
    hidden_bias: "hidden_bias",
    log_variance: Some("log_variance"),
};

impl<T> Parameters<T> {
    pub(crate) fn named(self) -> Parameters<(&'static str, T)> {
        NAMES.zip(self)
    }

    pub(crate) fn try_map<U>(
        self,
        mut change: impl FnMut(T) -> Result<U>,
    ) -> Result<Parameters<U>> {
        Ok(Parameters {
            weight: change(self.weight)?,
            visible_bias: change(self.visible_bias)?,
            hidden_bias: change(self.hidden_bias)?,
            log_variance: self.log_variance.map(change).transpose()?,
        })
    }

    pub(crate) fn from_fn(make: impl Fn() -> T) -> Self {
        Self {
            weight: make(),
            visible_bias: make(),
            hidden_bias: make(),
            log_variance: None,
        }
    }

    pub(crate) fn map<U>(self, mut change: impl FnMut(T) -> U) -> Parameters<U> {
        Parameters {
            weight: change(self.weight),
            visible_bias: change(self.visible_bias),
            hidden_bias: change(self.hidden_bias),
            log_variance: self.log_variance.map(change),
        }
    }

    pub(crate) fn zip<U>(self, other: Parameters<U>) -> Parameters<(T, U)> {
        Parameters {
            weight: (self.weight, other.weight),
            visible_bias: (self.visible_bias, other.visible_bias),
            hidden_bias: (self.hidden_bias, other.hidden_bias),
            log_variance: self.log_variance.zip(other.log_variance),
        }
    }

    pub(crate) fn as_ref(&self) -> Parameters<&T> {
        Parameters {
            weight: &self.weight,
            visible_bias: &self.visible_bias,
            hidden_bias: &self.hidden_bias,
            log_variance: self.log_variance.as_ref(),
        }
    }

    pub(crate) fn as_mut(&mut self) -> Parameters<&mut T> {
        Parameters {
            weight: &mut self.weight,
            visible_bias: &mut self.visible_bias,
            hidden_bias: &mut self.hidden_bias,
            log_variance: self.log_variance.as_mut(),
        }
    }

    pub(crate) fn all(self) -> impl Iterator<Item = T> {
        ([self.weight, self.visible_bias, self.hidden_bias].into_iter()).chain(self.log_variance)
    }
}

impl<M> Parameters<M> {
    pub(crate) fn save<P: Primitives<Matrix = M>>(&self, ops: &P, state: &mut State) {
        (self.as_ref().named().all())
            .for_each(|(name, matrix)| state.put_matrix(name, ops, matrix));
    }

    /// Saved matrices of the same shapes as these.
    pub(crate) fn restored<P: Primitives<Matrix = M>>(
        &self,
        ops: &P,
        state: &State,
    ) -> Result<Self> {
        (self.as_ref().named()).try_map(|(name, like)| state.matrix(name, ops, like))
    }
}
