//! How well samples match data.

use std::iter::zip;

use burn::Tensor;
use burn::tensor::Device;
use serde::Serialize;

use super::spread::principal_axis;
use crate::batch::{choose_rows, fetch};
use crate::error::{require, require_size};
use crate::primitives::{Primitives, with_primitives};
use crate::random::Stream;
use crate::tensors::{tensor, values, with_values};
use crate::{Error, Examples, Generator, Result, VisibleLayer};

/// It looks at so many rows of each set, or as many as hold so many values.
const MOST_ROWS: usize = 5000;
const MOST_VALUES: usize = 1 << 24;

/// The covariances are those of at most so many columns, which are evenly spaced.
const MOST_COLUMNS: usize = 2000;

const ROWS_A_PRODUCT: usize = 256;
const POWER_STEPS: usize = 50;

/// Squared distances that differ by less than this share of a row's squared length are equal.
const ROUNDING: f32 = 1e-6;

/// Samples beside data, on up to 5,000 random rows of each. A column that holds no probabilities counts
/// in the data's deviations.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fidelity {
    /// Of the columns' means.
    pub means: Agreement,
    /// Of the covariances of the pairs of columns.
    pub covariances: Agreement,
    /// For equally many of each, the share of the rows whose nearest neighbour is from their own set,
    /// with a tie counting half (Yale et al. 2020). 0.5 is ideal. Less means that the samples are copies,
    /// and more that they can be told from the data.
    pub adversarial_accuracy: f64,
    /// That share among the data's rows alone.
    pub adversarial_accuracy_of_data: f64,
    /// That among the samples alone.
    pub adversarial_accuracy_of_samples: f64,
    /// How many of each set that is on.
    pub compared_rows: usize,
    /// Those rows of the data, and those samples, on the data's first two principal components.
    #[serde(skip)]
    pub points: [Vec<[f32; 2]>; 2],
}

/// Some statistics of samples, beside the same ones of data.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The root of their mean squared difference.
    pub rmse: f64,
    /// Pearson's, unless the data's statistics or the samples' are all alike.
    pub correlation: Option<f64>,
}

impl Fidelity {
    /// For `data` and `samples` of this `layer`'s units. The `seed` chooses the rows.
    pub fn of(
        layer: &VisibleLayer,
        [data, samples]: [&dyn Examples; 2],
        seed: u64,
        device: &Device,
    ) -> Result<Self> {
        let device = &device.clone().without_autodiff();
        let width = layer.width();
        let read = |rows: &dyn Examples| {
            require_size("columns", width, rows.dims()[1])?;
            require(
                rows.dims()[0] >= 2,
                "the rows to compare",
                "at least 2",
                rows.dims()[0],
            )?;
            if rows.has_gaps() {
                return Err(Error::Gaps);
            }
            let most = MOST_ROWS.min(MOST_VALUES / width).max(2);
            fetch(
                rows,
                &choose_rows(rows, most, Generator::stream(seed, Stream::Monitor))?,
                device,
            )
        };
        let sets = scaled(layer, [read(data)?, read(samples)?]);
        let count = sets[0].dims()[0].min(sets[1].dims()[0]);
        let equals = sets.clone().map(|rows| rows.narrow(0, 0, count));
        let [of_data, of_samples] = with_primitives!(device, |ops| {
            let [data, samples] = equals.clone().map(|rows| ops.load(rows));
            [
                own_neighbours(&ops, &data, &samples),
                own_neighbours(&ops, &samples, &data),
            ]
        });
        let axes = plane(centered(sets[0].clone()));
        let mean = sets[0].clone().mean_dim(0);
        let project = |rows: Tensor<2>| {
            values((rows - mean.clone()).matmul(axes.clone()))
                .as_chunks()
                .0
                .to_vec()
        };
        Ok(Self {
            means: Agreement::of(sets.clone().map(|rows| values(rows.mean_dim(0)))),
            covariances: Agreement::of(sets.map(covariances)),
            adversarial_accuracy: 0.5 * (of_data + of_samples),
            adversarial_accuracy_of_data: of_data,
            adversarial_accuracy_of_samples: of_samples,
            compared_rows: count,
            points: equals.map(project),
        })
    }
}

impl Agreement {
    fn of([own, other]: [Vec<f32>; 2]) -> Self {
        let mean = |term: &dyn Fn(f64, f64) -> f64| {
            let terms = zip(&own, &other).map(|(&own, &other)| term(own.into(), other.into()));
            terms.sum::<f64>() / own.len().max(1) as f64
        };
        let means = [mean(&|own, _| own), mean(&|_, other| other)];
        let variances =
            mean(&|own, _| (own - means[0]).powi(2)) * mean(&|_, other| (other - means[1]).powi(2));
        let covariance = mean(&|own, other| (own - means[0]) * (other - means[1]));
        Self {
            rmse: mean(&|own, other| (own - other).powi(2)).sqrt(),
            correlation: (variances > 1e-20).then(|| covariance / variances.sqrt()),
        }
    }
}

/// Both sets, with the first one's real columns standardized. Zeros and ones stay, so their ties are exact.
fn scaled(layer: &VisibleLayer, sets: [Tensor<2>; 2]) -> [Tensor<2>; 2] {
    let is_kept = layer.have_probabilities().map(f32::from).collect();
    let is_kept = tensor::<2>(is_kept, [1, layer.width()], &sets[0].device()).equal_elem(1.0);
    let means = sets[0].clone().mean_dim(0).mask_fill(is_kept.clone(), 0.0);
    let deviations = centered(sets[0].clone()).square().mean_dim(0).sqrt();
    let is_constant = deviations.clone().lower_equal(means.clone().abs() * 1e-6);
    let deviations = deviations.mask_fill(is_kept.bool_or(is_constant), 1.0);
    sets.map(|rows| (rows - means.clone()) / deviations.clone())
}

fn centered(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() - rows.mean_dim(0)
}

/// Those above the diagonal.
fn covariances(rows: Tensor<2>) -> Vec<f32> {
    let [count, width] = rows.dims();
    let step = width.div_ceil(MOST_COLUMNS) as isize;
    let offsets = centered(rows.slice(burn::tensor::s![.., ..;step]));
    let [_, columns] = offsets.dims();
    let all = values(offsets.clone().transpose().matmul(offsets) / count as f64);
    let rows = all.chunks(columns).enumerate();
    rows.flat_map(|(row, values)| values[row + 1..].to_vec())
        .collect()
}

/// The first two principal axes, as columns.
fn plane(offsets: Tensor<2>) -> Tensor<2> {
    let (first, _) = principal_axis(&offsets, POWER_STEPS);
    let along = offsets
        .clone()
        .matmul(first.clone())
        .matmul(first.clone().transpose());
    let (second, _) = principal_axis(&(offsets - along), POWER_STEPS);
    // With one column, what is left is rounding along the first.
    let second = second.clone()
        - first
            .clone()
            .matmul(first.clone().transpose().matmul(second));
    Tensor::cat(vec![first, second], 1)
}

/// The share of the `own` rows whose nearest neighbour is not among the `others`.
fn own_neighbours<P: Primitives>(ops: &P, own: &P::Matrix, others: &P::Matrix) -> f64 {
    let [count, _] = ops.dims(own);
    let [own_lengths, other_lengths] = [own, others].map(|rows| values(ops.row_dots(rows, rows)));
    let mut score = 0.0;
    for rows in Vec::from_iter(0..count).chunks(ROWS_A_PRODUCT) {
        let part = ops.select(own, rows);
        // Each squared distance less the row's own squared length.
        let nearest = |set: &P::Matrix, lengths: &[f32], is_own: bool| {
            with_values(ops.unload(&ops.down(&part, set)), |dots| {
                Vec::from_iter(zip(rows, dots.chunks(count)).map(|(&row, dots)| {
                    let gaps = zip(lengths, dots).map(|(length, dot)| length - 2.0 * dot);
                    let gaps = gaps
                        .enumerate()
                        .filter(|&(place, _)| !is_own || place != row);
                    gaps.map(|(_, gap)| gap).fold(f32::INFINITY, f32::min)
                }))
            })
        };
        let gaps = zip(
            nearest(own, &own_lengths, true),
            nearest(others, &other_lengths, false),
        );
        for (&row, (to_own, to_other)) in zip(rows, gaps) {
            let is_tie = (to_own - to_other).abs() <= ROUNDING * own_lengths[row];
            score += if is_tie {
                0.5
            } else {
                f64::from(to_own < to_other)
            };
        }
    }
    score / count as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Plain, assert_close, default_device};

    fn fidelity(layer: VisibleLayer, sets: [&Plain; 2]) -> Fidelity {
        let device = default_device();
        let [data, samples] = sets.map(|rows| rows.tensor(&device));
        Fidelity::of(&layer, [&data, &samples], 0, &device).unwrap()
    }

    fn plain_accuracy(own: &Plain, others: &Plain) -> f64 {
        let distance = |a: &[f64], b: &[f64]| zip(a, b).filter(|(a, b)| a != b).count();
        let score = |(index, row): (usize, &[f64])| {
            let rest = own.rows().enumerate().filter(|(other, _)| *other != index);
            let to_own = rest.map(|(_, other)| distance(row, other)).min();
            let to_other = others.rows().map(|other| distance(row, other)).min();
            0.5 * f64::from(to_own < to_other) + 0.5 * f64::from(to_own <= to_other)
        };
        own.rows().enumerate().map(score).sum::<f64>() / own.rows().count() as f64
    }

    #[test]
    fn the_accuracy_is_that_of_plain_loops_and_copies_have_none() {
        let [data, samples] =
            [(0, 0.5), (1, 0.3)].map(|(seed, density)| Plain::binary(seed, [300, 40], density));
        let found = fidelity(VisibleLayer::binary(40), [&data, &samples]);
        assert_close(
            &[
                found.adversarial_accuracy_of_data,
                found.adversarial_accuracy_of_samples,
            ],
            &[
                plain_accuracy(&data, &samples),
                plain_accuracy(&samples, &data),
            ],
            1e-9,
        );
        assert_close(&[found.means.rmse], &[0.2], 0.02);
        let copies = fidelity(VisibleLayer::binary(40), [&data, &data]);
        assert_eq!(
            (copies.adversarial_accuracy, copies.covariances.rmse),
            (0.0, 0.0)
        );
    }

    #[test]
    fn real_columns_count_in_their_deviations() {
        // Two copies of one column, and in the samples two opposites.
        let signs = |second: f64| {
            Plain::from_fn([4, 2], |row, column| {
                7.0 + [1000.0, second][column] * [1.0, -1.0][row % 2]
            })
        };
        let found = fidelity(VisibleLayer::gaussian(2), [&signs(0.5), &signs(-0.5)]);
        assert_close(
            &[found.means.rmse, found.covariances.rmse],
            &[0.0, 2.0],
            1e-5,
        );
        for [first, second] in &found.points[0] {
            assert_close(&[first.abs(), *second], &[2f64.sqrt(), 0.0], 1e-3);
        }
    }
}
