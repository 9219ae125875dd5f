//! Growing a small model a unit at a time, for as long as its units part clusters.

use std::iter::zip;

use burn::Tensor;
use burn::config::Config;

use super::exact_fit::ExactFit;
use super::split::Split;
use crate::batch::{MeanFilled, choose_rows, fetch};
use crate::error::require;
use crate::machine::{Machine, Parameters};
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::tensors::{tensor, values};
use crate::trajectory::MOST_FOOT_UNITS;
use crate::{Examples, Generator, Rbm, Units, VarianceMode};

/// It looks at so many rows, or as many as hold so many values.
const MOST_ROWS: usize = 2000;
const MOST_VALUES: usize = 1 << 21;

/// Fewer rows than these on one side of a unit are outliers, and no cluster.
const FEWEST_ROWS: f32 = 10.0;

/// A unit that flips more rarely than this parts the data, and the search goes on.
const SLOW: f32 = 5e-3;
/// It gives up after so many units in a row that do not.
const PATIENCE: usize = 2;

/// Added to the variance of what a column has left, so that a near constant gets no large weight.
const LEAST_SPREAD: f32 = 0.02;

/// Configures the search for clusters that Gibbs chains cannot cross between.
///
/// Train the model that it gives with [`Sampler::Trajectory`](crate::Sampler::Trajectory), since no
/// other sampler keeps the clusters' shares.
///
/// ```
/// use burn_rbm::{Backend, ClusterStartConfig, LikelihoodConfig, RbmConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let kinds = Tensor::<2>::from_floats([[1.], [1.], [1.], [0.]], &device);
/// let data = kinds.repeat_dim(0, 25).repeat_dim(1, 30);
/// let rbm = RbmConfig::new(30, 8).init(&device)?.with_base_rates_of(&data)?;
/// let rbm = ClusterStartConfig::new().find(&rbm, &data)?.expect("it has two clusters");
///
/// let entropy = -0.75 * 0.75f64.ln() - 0.25 * 0.25f64.ln();
/// assert!(LikelihoodConfig::new().init()?.measure(rbm, &data)?.log_likelihood > -entropy - 0.5);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Config, Debug)]
pub struct ClusterStartConfig {
    /// The data has clusters if a chain changes sides in fewer than about this share of its steps.
    #[config(default = 1e-4)]
    crossing_rate: f64,
    /// Whether the Gaussian units take the variance that their columns have within the clusters.
    #[config(default = "VarianceMode::Learned")]
    variance: VarianceMode,
    /// That variance is no lower than this, nor than the spacing of a column's values allows.
    #[config(default = 1e-3)]
    min_variance: f64,
    /// The seed of the rows that it looks at, and of its first guesses.
    #[config(default = 0)]
    pub(super) seed: u64,
}

impl ClusterStartConfig {
    /// A new `rbm`, which has its [base rates](Rbm::with_base_rates_of), with up to 12 of its hidden
    /// units fitted to the clusters of `data`. `None` if there are none, or if those units are not binary.
    pub fn find(&self, rbm: &Rbm, data: &dyn Examples) -> crate::Result<Option<Rbm>> {
        let lowest = self.min_variance;
        require(
            (1e-6..=1e6).contains(&lowest),
            "the minimum variance",
            "from 1e-6 to 1e6",
            lowest,
        )?;
        let rates = rbm.base_rates(data)?;
        if rbm.hidden_units() != Units::Bernoulli {
            return Ok(None);
        }
        let device = rbm.device().without_autodiff();
        let [width, hidden] = rbm.dims();
        let mut generator = Generator::stream(self.seed, Stream::Clusters);
        let chosen = choose_rows(
            data,
            MOST_ROWS.min(MOST_VALUES / width).max(1),
            generator.clone(),
        )?;
        let chosen = without_gaps_in_numbers(rbm, data, chosen)?;
        if chosen.len() < 2 * FEWEST_ROWS as usize {
            return Ok(None);
        }
        let means = &rates.means();
        let rows = fetch(&MeanFilled { data, means }, &chosen, &device)?;
        let floors = self.floors(rbm, &rows);
        let most = hidden
            .min(MOST_FOOT_UNITS)
            .min((MOST_VALUES / width).max(2).ilog2() as usize);
        let found = with_primitives!(&device, |ops| {
            let rows = &ops.load(rows);
            let fit = ExactFit {
                rows,
                floors: floors.as_ref(),
            };
            let small = self.grow(&ops, rbm, &fit, most, &mut generator);
            small.map(|small| embedded(&small, rbm))
        });
        // Processors round differently, and the ranks of a team must start alike.
        let found = found.map(|tensors| Vec::from_iter(tensors.all().map(values)));
        Ok(data.team().first(found)?.map(|found| {
            let mut found = found.into_iter();
            let next =
                |like: Tensor<2>| tensor(found.next().unwrap_or_default(), like.dims(), &device);
            rbm.clone().with_tensors(rbm.tensors().map(next))
        }))
    }

    /// The model up to its last slow unit, if any unit is slow enough.
    fn grow<P: Primitives>(
        &self,
        ops: &P,
        rbm: &Rbm,
        fit: &ExactFit<'_, P>,
        most: usize,
        generator: &mut Generator,
    ) -> Option<Machine<P>> {
        let [rows, width] = ops.dims(fit.rows);
        // A unit must gain more than it could by fitting noise.
        let least_gain = (width + 1) as f64 / rows as f64;
        let mut tensors = rbm.plain_tensors();
        tensors.weight = tensors.weight.narrow(1, 0, 1).zeros_like();
        tensors.hidden_bias = tensors.hidden_bias.narrow(1, 0, 1).zeros_like();
        let mut machine = rbm.clone().with_tensors(tensors).machine(ops.clone());
        let (mut loss, _) = fit.loss_and_gradient(&machine);
        let mut best = None;
        let mut last_slow = 0;
        for units in 1..=most {
            let Some(tensors) = with_unit(&machine, units - 1, fit.rows, generator) else {
                break;
            };
            let before = loss;
            (machine, loss) = fit.minimize(&rbm.clone().with_tensors(tensors).machine(ops.clone()));
            let rates = crossing_rates(&machine, fit.rows);
            if loss.is_nan() || before - loss < least_gain {
                break;
            }
            if rates[units - 1] < SLOW {
                last_slow = units;
                let is_parted = rates
                    .iter()
                    .any(|&rate| f64::from(rate) < self.crossing_rate);
                best = is_parted.then(|| machine.clone()).or(best);
            } else if units == last_slow + PATIENCE {
                break;
            }
        }
        best
    }

    /// The lowest `ln σ²` of each unit. Values a step apart are no clusters, however often they recur.
    fn floors(&self, rbm: &Rbm, rows: &Tensor<2>) -> Option<Tensor<2>> {
        let standardization = rbm
            .standardization()
            .filter(|_| self.variance == VarianceMode::Learned)?;
        let [count, width] = rows.dims();
        let mut columns = values(rows.clone().transpose());
        let floor = |(column, deviation): (&mut [f32], f32)| {
            column.sort_by(f32::total_cmp);
            let steps = column.array_windows().map(|[low, high]| high - low);
            let mut steps = Vec::from_iter(steps.filter(|&step| step > 0.0));
            steps.sort_by(f32::total_cmp);
            let step = steps
                .get(steps.len() / 2)
                .map_or(f32::INFINITY, |step| step / deviation);
            (step * step / 4.0)
                .max(self.min_variance as f32)
                .min(1.0)
                .ln()
        };
        let floors = zip(
            columns.chunks_exact_mut(count),
            values(standardization.deviations()),
        )
        .map(floor);
        Some(tensor(floors.collect(), [1, width], &rows.device()))
    }
}

/// The mean in place of many numbers would look like a cluster of its own.
fn without_gaps_in_numbers(
    rbm: &Rbm,
    data: &dyn Examples,
    chosen: Vec<usize>,
) -> crate::Result<Vec<usize>> {
    if !data.has_gaps() {
        return Ok(chosen);
    }
    let layer = rbm.visible_layer();
    let rows = values(fetch(data, &chosen, &rbm.device().without_autodiff())?);
    let is_whole = |row: &[f32]| {
        zip(row, layer.have_probabilities()).all(|(value, may_lack)| may_lack || !value.is_nan())
    };
    let pairs = zip(chosen, rows.chunks_exact(layer.width()));
    Ok(pairs
        .filter(|(_, row)| is_whole(row))
        .map(|(number, _)| number)
        .collect())
}

/// The parameters of the first units of the `machine`, and of one more that parts what they leave of the `rows`.
fn with_unit<P: Primitives>(
    machine: &Machine<P>,
    kept: usize,
    rows: &P::Matrix,
    generator: &mut Generator,
) -> Option<Parameters<Tensor<2>>> {
    let ops = &machine.ops;
    let [count, width] = ops.dims(rows);
    let states = machine.visible.encode(rows.clone());
    let means = machine.visible_means(&machine.hidden_means(&states));
    let states = ops.unload(&states);
    let residuals = states.clone() - ops.unload(&means);
    let variances = residuals.clone().square().mean_dim(0) + LEAST_SPREAD;
    let is_probability = machine
        .visible
        .layout()
        .have_probabilities()
        .map(f32::from)
        .collect();
    let is_probability: Tensor<2> = tensor(is_probability, [1, width], ops.device());
    // Probabilities have one scale already, which is like a deviation of a half.
    let scales = variances
        .clone()
        .sqrt()
        .mask_fill(is_probability.equal_elem(1.0), 0.5);
    let split = Split::best(&values(residuals / scales.clone()), width, generator)?;

    let weights = tensor::<2>(split.difference, [1, width], ops.device()) * scales / variances;
    let inputs = values((states * weights.clone()).sum_dim(1));
    let of_part = |is_inside: bool| {
        if is_inside {
            split.share
        } else {
            1.0 - split.share
        }
    };
    let halves =
        zip(inputs, split.is_inside).map(|(input, is_inside)| 0.5 * input / of_part(is_inside));
    let bias = tensor::<2>(
        vec![-halves.sum::<f32>() / count as f32],
        [1, 1],
        ops.device(),
    );

    let beside = |old: Tensor<2>, new: Tensor<2>| match kept {
        0 => new,
        _ => Tensor::cat(vec![old, new], 1),
    };
    let old = machine.tensors();
    Some(Parameters {
        weight: beside(old.weight, weights.clone().transpose()),
        visible_bias: old.visible_bias - weights * split.share,
        hidden_bias: beside(old.hidden_bias, bias),
        ..old
    })
}

/// For each hidden unit, the share of its variance that the rows leave open. A Gibbs chain changes its
/// side about so often. It is 1 for a unit that parts off only outliers.
fn crossing_rates<P: Primitives>(machine: &Machine<P>, rows: &P::Matrix) -> Vec<f32> {
    let [count, _] = machine.ops.dims(rows);
    let probs = machine.unload(&machine.hidden_means(&machine.visible.encode(rows.clone())));
    let open = values((probs.clone() - probs.clone().square()).mean_dim(0));
    let rate = |(open, mean): (f32, f32)| match mean.min(1.0 - mean) * count as f32 >= FEWEST_ROWS {
        true => open / (mean * (1.0 - mean)),
        false => 1.0,
    };
    zip(open, values(probs.mean_dim(0))).map(rate).collect()
}

/// Those of `rbm`, with the `small` model as its first hidden units.
fn embedded<P: Primitives>(small: &Machine<P>, rbm: &Rbm) -> Parameters<Tensor<2>> {
    let [width, units] = small.dims();
    let [old, new] = [rbm.plain_tensors(), small.tensors()];
    // The other units get the inputs that they had, although a lower variance makes the states larger.
    let mut others = old.weight;
    if let (Some(_), Some(old), Some(new)) =
        (rbm.log_variance(), old.visible_shape, &new.visible_shape)
    {
        others = others * (new.clone() - old).exp().transpose();
    }
    let others = others.slice_assign([0..width, 0..units], new.weight.zeros_like());
    let sent = burn::tensor::activation::sigmoid(old.hidden_bias.clone())
        .matmul(others.clone().transpose());
    Parameters {
        weight: others.slice_assign([0..width, 0..units], new.weight),
        visible_bias: new.visible_bias - sent,
        hidden_bias: old
            .hidden_bias
            .slice_assign([0..1, 0..units], new.hidden_bias),
        ..new
    }
}
