//! The module that users hold.

use burn::Tensor;
use burn::module::{Module, Param};
use burn::tensor::Device;

use super::parameters::{Parameters, Scale};
use super::{Pair, Ratings};
use crate::error::{require_size, require_some};
use crate::tensors::{tensor, values};
use crate::{Error, Result};

/// An RBM with a Gaussian visible unit for each item, and Gaussian hidden units for a user's tastes.
///
/// With the standardized ratings `x`, and the set `R` of the items that the user has rated,
///
/// ```text
/// E(x, h) = Σᵢ (xᵢ − bᵢ − Wᵢ·h)²/2σ² + Σⱼ (hⱼ − cⱼ)²/2 + Σⱼ uⱼhⱼ²/2σ²
/// c = Σ_R Dᵢ / √|R|        u = Σ_R Uᵢ
/// ```
///
/// The columns of `W` are orthogonal, so no two hidden units are coupled. As in the conditional RBM
/// of Salakhutdinov, Mnih and Hinton (2007), `D` lets the choice of items speak before their ratings
/// do. `U` is the variance that training leaves in each weight, so a seldom rated item counts for less.
///
/// That paper drops the unrated items' units. Here they are summed out exactly, which also costs
/// only the known ratings, and makes the machine a factor analysis of them. The last visible unit
/// stands for any item that training did not see.
///
/// Make one with [`RatingsConfig`](super::RatingsConfig). The parameters live on any device, and
/// the sparse work is done on the host, so all backends give the same results.
#[derive(Module, Debug)]
pub struct RatingsRbm {
    weight: Param<Tensor<2>>,
    visible_bias: Param<Tensor<1>>,
    rated_bias: Param<Tensor<2>>,
    weight_variance: Param<Tensor<2>>,
    variance: Param<Tensor<1>>,
    /// The training ratings' mean, deviation, lowest and highest.
    scale: Param<Tensor<1>>,
}

/// An item that a user has not rated.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recommendation {
    /// Counted from 0.
    pub item: usize,
    /// The rating that the user is expected to give it.
    pub rating: f32,
}

impl RatingsRbm {
    /// `W`, `[items + 1, hidden]`. The hidden units come in the order of their weights' norms.
    pub fn weight(&self) -> Tensor<2> {
        self.weight.val()
    }

    /// `b`, `[items + 1]`.
    pub fn visible_bias(&self) -> Tensor<1> {
        self.visible_bias.val()
    }

    /// `[items, hidden]`.
    pub fn dims(&self) -> [usize; 2] {
        let [units, hidden] = self.weight().dims();
        [units - 1, hidden]
    }

    /// The lowest and the highest training rating. Predictions stay between them.
    pub fn range(&self) -> [f32; 2] {
        let scale = Scale::from_values(&values(self.scale.val()));
        [scale.lowest, scale.highest]
    }

    /// The means of each user's hidden units, `[users, hidden]`. The users need not be those of
    /// training, and one without ratings gets zeros.
    pub fn features(&self, ratings: &Ratings) -> Result<Tensor<2>> {
        let parameters = self.parameters_for(ratings)?;
        let features = ratings.rows().flat_map(|rated| parameters.features(rated));
        let dims = [ratings.dims()[0], parameters.hidden];
        Ok(tensor(features.collect(), dims, &self.weight().device()))
    }

    /// The expected rating of each pair, whose user is a row of `features`.
    pub fn predict(&self, features: Tensor<2>, pairs: &[Pair]) -> Result<Vec<f32>> {
        let parameters = self.parameters();
        let [users, hidden] = features.dims();
        require_size("features", parameters.hidden, hidden)?;
        let features = values(features);
        let predict = |&pair: &Pair| {
            pair.check([users, parameters.items()])?;
            Ok(parameters.predict(&features, pair))
        };
        pairs.iter().map(predict).collect()
    }

    /// For each user, the `top` unrated items with the highest expected ratings, best first.
    pub fn recommend(&self, ratings: &Ratings, top: usize) -> Result<Vec<Vec<Recommendation>>> {
        require_some("the number of items to recommend", top)?;
        let parameters = self.parameters_for(ratings)?;
        let lists = ratings.rows().map(|rated| best(&parameters, rated, top));
        Ok(lists.collect())
    }

    fn parameters_for(&self, ratings: &Ratings) -> Result<Parameters> {
        let [users, items] = ratings.dims();
        require_size("items", self.dims()[0], items)?;
        match users {
            0 => Err(Error::Empty),
            _ => Ok(self.parameters()),
        }
    }

    pub(crate) fn parameters(&self) -> Parameters {
        Parameters {
            hidden: self.dims()[1],
            weight: values(self.weight.val()),
            visible_bias: values(self.visible_bias.val()),
            rated_bias: values(self.rated_bias.val()),
            weight_variance: values(self.weight_variance.val()),
            variance: values(self.variance.val())[0],
            scale: Scale::from_values(&values(self.scale.val())),
        }
    }

    pub(crate) fn new(parameters: Parameters, device: &Device) -> Self {
        let dims = [parameters.visible_bias.len(), parameters.hidden];
        let matrix = |values| Param::from_tensor(tensor(values, dims, device));
        let vector =
            |values: &[f32]| Param::from_tensor(tensor(values.to_vec(), [values.len()], device));
        Self {
            weight: matrix(parameters.weight),
            visible_bias: vector(&parameters.visible_bias),
            rated_bias: matrix(parameters.rated_bias),
            weight_variance: matrix(parameters.weight_variance),
            variance: vector(&[parameters.variance]),
            scale: vector(&parameters.scale.values()),
        }
    }
}

fn best(parameters: &Parameters, rated: &[(u32, f32)], top: usize) -> Vec<Recommendation> {
    let features = parameters.features(rated);
    let mut rated = rated.iter().map(|&(item, _)| item as usize).peekable();
    let unrated = (0..parameters.items()).filter(|item| rated.next_if_eq(item).is_none());
    // The means are not yet cut to the range, which would make ties of the best.
    let scored = unrated.map(|item| (parameters.visible_mean(&features, item), item));
    let mut scored = Vec::from_iter(scored);
    let order = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    if top < scored.len() {
        scored.select_nth_unstable_by(top, order);
        scored.truncate(top);
    }
    scored.sort_unstable_by(order);
    let recommendation = |&(mean, item): &(f64, usize)| Recommendation {
        item,
        rating: parameters.scale.rating(mean),
    };
    scored.iter().map(recommendation).collect()
}
