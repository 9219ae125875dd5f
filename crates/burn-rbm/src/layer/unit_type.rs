//! The trait by which a unit type is written in tensor operations, here or in another crate.

use std::fmt::{self, Debug};
use std::ops::RangeInclusive;

use burn::Tensor;
use serde::{Serialize, Serializer};

use crate::Generator;

/// A type of unit, for either layer of an [`Rbm`](crate::Rbm).
///
/// A unit takes the value `x` in proportion to `exp(−U(x) + a·x)`, where its input `a` is its bias plus
/// what the other layer sends. Conditionals, free energies, training, annealing and exact likelihoods
/// all follow from the four formulas here.
///
/// Each works on every value of a tensor, `[rows, units]`. A type may have parameters of its own, its
/// *shape*, which come as a tensor `[1, units]` each. Autodiff gives their gradient, and training may
/// move them to any real number, so hold a positive one as its logarithm.
///
/// Only one type in a layer may have a shape, and Gaussian visible units count as having one. Only
/// one of the two layers may have units of an unbounded [`range`](Self::range). Those need a lower
/// learning rate than binary ones, and in a run that diverges their inputs may be any number, or NaN.
///
/// Two types are the same if they print the same with `{:?}`.
///
/// ```
/// use burn_rbm::burn::{Tensor, tensor::activation::{sigmoid, softplus}};
/// use burn_rbm::{Backend, Generator, RbmConfig, UnitType, Units};
///
/// /// −1 or 1.
/// #[derive(Debug)]
/// struct Spin;
///
/// impl UnitType for Spin {
///     fn potential(&self, values: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
///         values.zeros_like()
///     }
///
///     fn log_partition(&self, inputs: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
///         softplus(inputs.clone() * 2.0, 1.0) - inputs
///     }
///
///     fn mean(&self, inputs: Tensor<2>, _: &[Tensor<2>]) -> Tensor<2> {
///         inputs.tanh()
///     }
///
///     fn draw(&self, inputs: Tensor<2>, _: &[Tensor<2>], generator: &mut Generator) -> Tensor<2> {
///         let uniforms = generator.uniform_like(&inputs);
///         uniforms.lower(sigmoid(inputs * 2.0)).float() * 2.0 - 1.0
///     }
///
///     fn states(&self) -> Option<Vec<f32>> {
///         Some(vec![-1.0, 1.0])
///     }
/// }
///
/// let config = RbmConfig::new(4, 3).with_hidden_units(Some(Units::custom(&Spin)));
/// let rbm = config.init(&Backend::default().device()?)?;
/// # Ok::<(), burn_rbm::Error>(())
/// ```
pub trait UnitType: Debug + Sync {
    /// `U(x)`.
    fn potential(&self, values: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2>;

    /// `Γ(a) = ln Σₓ exp(−U(x) + a·x)`, with an integral for a real number.
    fn log_partition(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2>;

    /// `Γ′(a)`.
    fn mean(&self, inputs: Tensor<2>, shape: &[Tensor<2>]) -> Tensor<2>;

    /// A value for each input, with the random numbers of `generator`.
    fn draw(&self, inputs: Tensor<2>, shape: &[Tensor<2>], generator: &mut Generator) -> Tensor<2>;

    /// The value that each parameter of the shape starts with. By default there are none.
    fn initial_shape(&self) -> Vec<f32> {
        Vec::new()
    }

    /// All the values of a unit, if they are finite in number. An exact likelihood can then sum over
    /// them, and a likelihood refuses data that has any other.
    fn states(&self) -> Option<Vec<f32>> {
        None
    }

    /// The values that data may have. By default they lie between the states, or are any finite number.
    fn range(&self) -> RangeInclusive<f32> {
        let states = self.states().unwrap_or(vec![f32::MIN, f32::MAX]);
        let lowest = states.iter().copied().fold(f32::MAX, f32::min);
        let highest = states.iter().copied().fold(f32::MIN, f32::max);
        lowest..=highest
    }
}

/// A [`UnitType`] as one of the [`Units`](crate::Units).
#[derive(Clone, Copy)]
pub struct CustomUnits(pub(super) &'static dyn UnitType);

impl Debug for CustomUnits {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl PartialEq for CustomUnits {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0) || format!("{self:?}") == format!("{other:?}")
    }
}

impl Eq for CustomUnits {}

impl Serialize for CustomUnits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{self:?}"))
    }
}
