//! The list of a model's parameters.

/// Something for each of the model's parameters: its value, its gradient, its name.
#[derive(Clone, Debug)]
pub(crate) struct Parameters<T> {
    pub(crate) weight: T,
    pub(crate) visible_bias: T,
    pub(crate) hidden_bias: T,
    /// If the layer has a shape. A gradient has it only if it is learned.
    pub(crate) visible_shape: Option<T>,
    pub(crate) hidden_shape: Option<T>,
}

impl<T> Parameters<T> {
    /// Without shapes.
    pub(crate) fn from_fn(make: impl Fn() -> T) -> Self {
        Self {
            weight: make(),
            visible_bias: make(),
            hidden_bias: make(),
            visible_shape: None,
            hidden_shape: None,
        }
    }

    pub(crate) fn map<U>(self, mut change: impl FnMut(T) -> U) -> Parameters<U> {
        Parameters {
            weight: change(self.weight),
            visible_bias: change(self.visible_bias),
            hidden_bias: change(self.hidden_bias),
            visible_shape: self.visible_shape.map(&mut change),
            hidden_shape: self.hidden_shape.map(change),
        }
    }

    pub(crate) fn try_map<U, E>(
        self,
        mut change: impl FnMut(T) -> Result<U, E>,
    ) -> Result<Parameters<U>, E> {
        Ok(Parameters {
            weight: change(self.weight)?,
            visible_bias: change(self.visible_bias)?,
            hidden_bias: change(self.hidden_bias)?,
            visible_shape: self.visible_shape.map(&mut change).transpose()?,
            hidden_shape: self.hidden_shape.map(change).transpose()?,
        })
    }

    /// It has the shapes that both have.
    pub(crate) fn zip<U>(self, other: Parameters<U>) -> Parameters<(T, U)> {
        Parameters {
            weight: (self.weight, other.weight),
            visible_bias: (self.visible_bias, other.visible_bias),
            hidden_bias: (self.hidden_bias, other.hidden_bias),
            visible_shape: self.visible_shape.zip(other.visible_shape),
            hidden_shape: self.hidden_shape.zip(other.hidden_shape),
        }
    }

    /// It has the shapes that either has.
    pub(crate) fn merge(self, other: Self, join: impl Fn(T, T) -> T) -> Self {
        let either = |own: Option<T>, other| own.into_iter().chain(other).reduce(&join);
        Self {
            weight: join(self.weight, other.weight),
            visible_bias: join(self.visible_bias, other.visible_bias),
            hidden_bias: join(self.hidden_bias, other.hidden_bias),
            visible_shape: either(self.visible_shape, other.visible_shape),
            hidden_shape: either(self.hidden_shape, other.hidden_shape),
        }
    }

    pub(crate) fn as_ref(&self) -> Parameters<&T> {
        Parameters {
            weight: &self.weight,
            visible_bias: &self.visible_bias,
            hidden_bias: &self.hidden_bias,
            visible_shape: self.visible_shape.as_ref(),
            hidden_shape: self.hidden_shape.as_ref(),
        }
    }

    pub(crate) fn as_mut(&mut self) -> Parameters<&mut T> {
        Parameters {
            weight: &mut self.weight,
            visible_bias: &mut self.visible_bias,
            hidden_bias: &mut self.hidden_bias,
            visible_shape: self.visible_shape.as_mut(),
            hidden_shape: self.hidden_shape.as_mut(),
        }
    }

    pub(crate) fn all(self) -> impl Iterator<Item = T> {
        let always = [self.weight, self.visible_bias, self.hidden_bias];
        always
            .into_iter()
            .chain(self.visible_shape)
            .chain(self.hidden_shape)
    }
}
