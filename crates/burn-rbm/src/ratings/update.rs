//! One step of training: variational expectation–maximization over all the known ratings.
//!
//! Both phases of the likelihood's gradient have closed forms for Gaussian units, so the step goes
//! straight to where they balance, without chains or a learning rate.

use super::Ratings;
use super::axes::principal_axes;
use super::estimates::{Estimate, Prior, fitted_prior};
use super::parameters::{Parameters, Scale, narrowed, share};
use super::symmetric::{Symmetric, add_scaled, dot};
use crate::random::Stream;
use crate::state::State;
use crate::{Generator, Result};

// A new model's shares of the ratings' variance. They are generous to the weights, which would
// otherwise be shrunk away before they had found anything.
const FIRST_NOISE: f32 = 0.4;
const FIRST_WEIGHTS: f32 = 0.5;
const FIRST_BIASES: f32 = 0.2;
const FIRST_RATED_BIASES: f32 = 0.1;

/// The first hidden unit starts as the user's offset, which raises all ratings alike.
const FIRST_OFFSET: f32 = 0.45;

/// Ratings that can be fitted exactly would drive the noise to zero.
const LEAST_NOISE: f64 = 1e-4;

/// Whether a step learns the variances of the noise and of the priors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variances {
    Held,
    Learned,
}

/// The parameters, and their priors.
pub(super) struct Learner {
    pub(super) parameters: Parameters,
    /// For the weights to each hidden unit, and last for the visible bias.
    weight_priors: Vec<Prior>,
    rated_priors: Vec<Prior>,
}

/// What the users' hidden units are under some parameters.
pub(super) struct Statistics {
    /// Their means, a row for each user.
    pub(super) features: Vec<f32>,
    /// How far those are from what the choice of items alone suggests.
    surprises: Vec<Vec<f64>>,
    /// `Σ ⟨hhᵀ⟩` and `Σ x⟨h⟩` over each item's raters, where `h` ends in a 1 for the bias.
    squares: Vec<Symmetric>,
    products: Vec<Vec<f64>>,
}

impl Learner {
    pub(super) fn new(ratings: &Ratings, hidden: usize, seed: u64) -> Self {
        let units = ratings.dims()[1] + 1;
        let spread = FIRST_WEIGHTS / hidden as f32;
        let mut generator = Generator::stream(seed, Stream::Weights);
        let mut weight = generator.normals([units, hidden], f64::from(spread).sqrt());
        for row in weight.chunks_exact_mut(hidden) {
            row[0] += FIRST_OFFSET;
        }
        let mut weight_priors = vec![Prior::around_zero(spread); hidden];
        weight_priors[0].intercept = FIRST_OFFSET;
        weight_priors.push(Prior::around_zero(FIRST_BIASES));
        Self {
            parameters: Parameters {
                hidden,
                weight,
                visible_bias: vec![0.0; units],
                rated_bias: vec![0.0; units * hidden],
                weight_variance: vec![0.0; units * hidden],
                variance: FIRST_NOISE,
                scale: Scale::of(ratings),
            },
            weight_priors,
            rated_priors: vec![Prior::around_zero(FIRST_RATED_BIASES); hidden],
        }
    }

    pub(super) fn statistics(&self, ratings: &Ratings) -> Statistics {
        let Parameters { hidden, scale, .. } = self.parameters;
        let units = self.parameters.items() + 1;
        let mut statistics = Statistics {
            features: Vec::new(),
            surprises: Vec::new(),
            squares: vec![Symmetric::zeros(hidden + 1); units],
            products: vec![vec![0.0; hidden + 1]; units],
        };
        for rated in ratings.rows() {
            let posterior = self.parameters.posterior(rated);
            let mut mean = posterior.mean;
            statistics.features.extend(narrowed(&mean));
            let mut surprise = mean.clone();
            add_scaled(&mut surprise, -1.0, &posterior.prior_mean);
            statistics.surprises.push(surprise);

            mean.push(1.0);
            let mut square = Symmetric::zeros(hidden + 1);
            square.add(&posterior.precision.inverse());
            square.add_outer(&mean);
            for &(item, rating) in rated {
                let item = item as usize;
                let value = scale.standardized(rating);
                statistics.squares[item].add(&square);
                add_scaled(&mut statistics.products[item], value, &mean);
            }
        }
        statistics
    }

    /// `raters` has the users of each visible unit, and the `statistics` are of the present parameters.
    pub(super) fn step(
        &mut self,
        ratings: &Ratings,
        raters: &[Vec<u32>],
        statistics: Statistics,
        variances: Variances,
    ) {
        let hidden = self.parameters.hidden;
        let mut weights = self.weights(raters, &statistics);
        if variances == Variances::Learned {
            self.parameters.variance = noise(&weights, &statistics, ratings.count());
        }
        let mut rated_biases = self.rated_biases(ratings, raters, statistics.surprises);

        // On these axes the hidden units are not coupled. They also gather what has been found in
        // few units, so that the priors can silence the rest.
        let mut gram = Symmetric::zeros(hidden);
        for estimate in &weights {
            gram.add_outer(&estimate.means[..hidden]);
        }
        let axes = principal_axes(&gram, hidden);
        for estimate in weights.iter_mut().chain(&mut rated_biases) {
            estimate.rotate(&axes);
        }

        refit(&mut self.weight_priors, &weights, variances);
        refit(&mut self.rated_priors, &rated_biases, variances);
        self.keep(&weights, &rated_biases);
    }

    /// Each item's weights and bias: a ridge regression of its ratings on its raters' hidden units.
    fn weights(&self, raters: &[Vec<u32>], statistics: &Statistics) -> Vec<Estimate> {
        let noise = f64::from(self.parameters.variance);
        let estimate = |(item, raters): (usize, &Vec<u32>)| {
            let mut square = statistics.squares[item].clone();
            let mut product = statistics.products[item].clone();
            let mut variances = Vec::new();
            for (index, prior) in self.weight_priors.iter().enumerate() {
                let strength = noise * prior.precision();
                square.add_to_diagonal(index, strength);
                product[index] += strength * prior.mean(raters.len());
                variances.push(noise / square.get(index, index));
            }
            Estimate {
                raters: raters.len(),
                means: square.cholesky().solve(product),
                variances,
            }
        };
        raters.iter().enumerate().map(estimate).collect()
    }

    /// What having rated each item adds to the hidden bias. Each takes up what those before it
    /// have left of its raters' `surprises`.
    fn rated_biases(
        &self,
        ratings: &Ratings,
        raters: &[Vec<u32>],
        mut surprises: Vec<Vec<f64>>,
    ) -> Vec<Estimate> {
        let parameters = &self.parameters;
        let estimate = |(item, raters): (usize, &Vec<u32>)| {
            let users = raters.iter().map(|&user| user as usize);
            let users = users.map(|user| (user, share(ratings.row(user).len())));
            let mut evidence = 0.0;
            let mut changes = vec![0.0; parameters.hidden];
            for (user, share) in users.clone() {
                evidence += share * share;
                add_scaled(&mut changes, share, &surprises[user]);
            }
            let mut means = Vec::new();
            let mut variances = Vec::new();
            let before = parameters.row(&parameters.rated_bias, item);
            for ((change, prior), &old) in changes.iter_mut().zip(&self.rated_priors).zip(before) {
                let variance = 1.0 / (evidence + prior.precision());
                let pull = prior.precision() * (prior.mean(raters.len()) - f64::from(old));
                *change = variance * (*change + pull);
                means.push(f64::from(old) + *change);
                variances.push(variance);
            }
            for (user, share) in users {
                add_scaled(&mut surprises[user], -share, &changes);
            }
            Estimate {
                raters: raters.len(),
                means,
                variances,
            }
        };
        raters.iter().enumerate().map(estimate).collect()
    }

    fn keep(&mut self, weights: &[Estimate], rated_biases: &[Estimate]) {
        let hidden = self.parameters.hidden;
        let matrix = |estimates: &[Estimate], part: fn(&Estimate) -> &[f64]| {
            let rows = estimates.iter().map(|estimate| &part(estimate)[..hidden]);
            rows.flat_map(narrowed).collect()
        };
        let biases = weights.iter().map(|estimate| estimate.means[hidden] as f32);
        self.parameters.weight = matrix(weights, |estimate| &estimate.means);
        self.parameters.weight_variance = matrix(weights, |estimate| &estimate.variances);
        self.parameters.rated_bias = matrix(rated_biases, |estimate| &estimate.means);
        self.parameters.visible_bias = biases.collect();
    }

    pub(super) fn save(&self, state: &mut State) {
        self.parameters.save(state);
        let priors = self.weight_priors.iter().chain(&self.rated_priors);
        let values =
            priors.flat_map(|prior| [prior.intercept, prior.slope, prior.variance, prior.floor]);
        let values = Vec::from_iter(values);
        state.put_array("priors", &[values.len() / 4, 4], &values);
    }

    pub(super) fn restore(state: &State, items: usize, hidden: usize) -> Result<Self> {
        let values = Parameters::array(state, "priors", &[2 * hidden + 1, 4])?;
        let mut priors = values.chunks_exact(4).map(|values| Prior {
            intercept: values[0],
            slope: values[1],
            variance: values[2],
            floor: values[3],
        });
        Ok(Self {
            parameters: Parameters::restore(state, items, hidden)?,
            weight_priors: priors.by_ref().take(hidden + 1).collect(),
            rated_priors: priors.collect(),
        })
    }
}

/// The expected squared error of so many standardized `ratings`, whose own mean square is 1.
fn noise(weights: &[Estimate], statistics: &Statistics, ratings: usize) -> f32 {
    let mut change = 0.0;
    for (item, estimate) in weights.iter().enumerate() {
        let square = &statistics.squares[item];
        change += square.quadratic(&estimate.means);
        change -= 2.0 * dot(&estimate.means, &statistics.products[item]);
        for (index, variance) in estimate.variances.iter().enumerate() {
            change += variance * square.get(index, index);
        }
    }
    (1.0 + change / ratings as f64).max(LEAST_NOISE) as f32
}

fn refit(priors: &mut [Prior], estimates: &[Estimate], variances: Variances) {
    for (index, prior) in priors.iter_mut().enumerate() {
        let held = prior.variance;
        *prior = fitted_prior(estimates, index);
        if variances == Variances::Held {
            prior.variance = held;
        }
    }
}
