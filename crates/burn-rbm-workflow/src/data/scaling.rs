//! Pictures come as bytes or as fractions, and a model of one takes the other.

use burn_rbm::Preprocessing;
use burn_rbm_data::{Dataset, Summary};
use serde::{Deserialize, Serialize};

use super::census::Shades;
use crate::error::{DataError, Result};
use crate::observer::Misfit;

/// With fewer columns than 8 × 8 pixels, small integers are more likely ages or heights.
const SMALLEST_PICTURE: usize = 64;

/// Pixels that are not black use the whole range. Counts that reach as high are mostly small.
const LEAST_INK: f64 = 0.125;

/// The value of white in a file that holds only zeros and ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Pixels {
    /// 1 is white.
    Fractions,
    /// 255 is white, so the pictures are nearly black.
    Bytes,
}

fn lowest_white(columns: usize) -> f32 {
    match columns < SMALLEST_PICTURE {
        true => 255.0,
        false => 128.0,
    }
}

/// For `columns` of whole numbers from 0 to `max`.
pub(super) fn are_image_bytes(dataset: &Dataset, columns: &[usize], max: f32) -> bool {
    (lowest_white(columns.len())..=255.0).contains(&max)
        && Shades::of(dataset, columns, 255.0).ink >= LEAST_INK
}

/// The columns of a data set that a model's binary units take as they are.
pub(super) struct Values<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) columns: &'a [usize],
    pub(super) summary: Summary,
}

impl Values<'_> {
    /// The `stored` steps, with or without a division by 255 where the values leave no doubt that
    /// they are the same pictures on the other scale.
    pub(super) fn steps(
        &self,
        stored: &[Preprocessing],
        pixels: Option<Pixels>,
    ) -> Result<Vec<Preprocessing>> {
        let summary = &self.summary;
        let is_whole = summary.all_integers() && summary.min() >= 0.0;
        let divides = if !stored.contains(&Preprocessing::ImageBytes) {
            !takes_big_values(stored)
                && is_whole
                && are_image_bytes(self.dataset, self.columns, summary.max())
        } else if !summary.all_integers() {
            // Resizing leaves fractions among bytes, and overshoots 1 among fractions.
            summary.max() >= 2.0
        } else if summary.max() != 1.0 {
            true
        } else {
            match pixels {
                Some(pixels) => pixels == Pixels::Bytes,
                None if stored.iter().any(is_threshold) => false,
                None => return Err(DataError::UnknownWhite.into()),
            }
        };
        Ok(with_scaling(
            divides.then_some(Preprocessing::ImageBytes),
            stored,
        ))
    }

    /// What the `stored` steps mean in a model without codings, whose file does not say that its
    /// scale is settled. They go by whether most values that are not zero are above 1.
    pub(super) fn unsettled_steps(&self, stored: &[Preprocessing]) -> Vec<Preprocessing> {
        let summary = &self.summary;
        let mostly_big = summary.above_one() * 2 > summary.nonzero();
        let whites = lowest_white(self.dataset.matrix().columns())..=255.0;
        let are_bytes =
            summary.all_integers() && summary.min() >= 0.0 && whites.contains(&summary.max());
        let trained_on_bytes = stored.contains(&Preprocessing::ImageBytes);
        let scaling = if !mostly_big || takes_big_values(stored) && !trained_on_bytes {
            None
        } else if are_bytes || trained_on_bytes {
            Some(Preprocessing::ImageBytes)
        } else {
            stored
                .iter()
                .any(is_threshold)
                .then_some(Preprocessing::Divide { by: 1.0 })
        };
        with_scaling(scaling, stored)
    }

    /// The least and the greatest value after the steps, which keep the order of the values.
    pub(super) fn ends(&self, steps: &[Preprocessing]) -> [f32; 2] {
        let mut ends = [self.summary.min(), self.summary.max()];
        steps.iter().for_each(|step| step.apply(&mut ends));
        ends
    }

    /// Why the steps look wrong for these values, if they do.
    pub(super) fn misfit(&self, steps: &[Preprocessing]) -> Option<Misfit> {
        let min = self.summary.min();
        let max = self.summary.max();
        let ends = self.ends(steps);
        let shrinks = |step: &_| matches!(step, Preprocessing::Divide { by } if *by > 1.0);
        if min == max {
            None
        } else if ends[0] == ends[1] {
            Some(Misfit::OneSided {
                min,
                max,
                unit: ends[0],
            })
        } else if max <= 1.0 && steps.iter().any(shrinks) {
            Some(Misfit::DividedAgain {
                max,
                scaled: ends[1],
            })
        } else {
            None
        }
    }
}

fn with_scaling(scaling: Option<Preprocessing>, stored: &[Preprocessing]) -> Vec<Preprocessing> {
    let others = stored.iter().copied();
    let others = others.filter(|step| *step != Preprocessing::ImageBytes);
    scaling.into_iter().chain(others).collect()
}

pub(super) fn is_threshold(step: &Preprocessing) -> bool {
    matches!(step, Preprocessing::Threshold { .. })
}

/// Whether the steps are meant for values that are not yet between 0 and 1.
pub(crate) fn takes_big_values(steps: &[Preprocessing]) -> bool {
    steps.iter().any(|step| match step {
        Preprocessing::Divide { .. } => true,
        Preprocessing::Threshold { at } => *at >= 1.0,
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use Preprocessing::{Divide, ImageBytes, Threshold};
    use burn_rbm_data::Matrix;

    use super::*;

    const BYTES: &[f32] = &[0.0, 30.0, 255.0];
    const HALF: Preprocessing = Threshold { at: 0.5 };
    const HIGH: Preprocessing = Threshold { at: 127.0 };

    fn with_values<T>(values: &[f32], work: impl Fn(Values<'_>) -> T) -> T {
        let dataset = Dataset::from(Matrix::from_values(values.to_vec(), 1).unwrap());
        work(Values {
            dataset: &dataset,
            columns: &[0],
            summary: dataset.matrix().summary(),
        })
    }

    #[test]
    fn the_scale_changes_only_where_the_values_leave_no_doubt() {
        for (stored, values, expected) in [
            (&[][..], BYTES, Some(&[ImageBytes][..])),
            (&[], &[2.0; 40], Some(&[])),
            (&[HIGH], BYTES, Some(&[HIGH])),
            (&[ImageBytes], &[1.0, 1.0, 2.0], Some(&[ImageBytes])),
            (&[ImageBytes], &[0.0, 9.0, 16.5], Some(&[ImageBytes])),
            (&[ImageBytes], &[0.0, 0.4, 1.0], Some(&[])),
            (&[ImageBytes], &[0.0, 1.0], None),
            (&[ImageBytes, HALF], &[0.0, 1.0], Some(&[HALF])),
        ] {
            let found = with_values(values, |values| values.steps(stored, None).ok());
            assert_eq!(found.as_deref(), expected, "{stored:?} on {values:?}");
        }
    }

    #[test]
    fn the_steps_of_a_model_without_codings_keep_their_meaning() {
        for (stored, values, expected) in [
            (&[][..], BYTES, &[ImageBytes][..]),
            (&[HALF], BYTES, &[ImageBytes, HALF]),
            (&[HIGH], BYTES, &[HIGH]),
            (&[Divide { by: 300.0 }], BYTES, &[Divide { by: 300.0 }]),
            (&[], &[1.0, 1.0, 200.0], &[]),
            (&[], &[0.0, 9.0, 16.0], &[]),
            (&[], &[0.0, 30.0, 256.0], &[]),
            (&[], &[34.0, 180.0, 75.0], &[]),
            (&[HALF], &[0.0, 30.0, 256.0], &[Divide { by: 1.0 }, HALF]),
            (&[ImageBytes], &[0.0, 9.0, 16.5], &[ImageBytes]),
            (&[ImageBytes, HALF], &[0.0, 0.4, 1.0], &[HALF]),
        ] {
            let found = with_values(values, |values| values.unsettled_steps(stored));
            assert_eq!(found, expected, "{stored:?} on {values:?}");
        }
    }
}
