//! When a data set counts as image bytes.

use burn_rbm::Preprocessing;
use burn_rbm_data::Summary;

/// With fewer columns than 8 × 8 pixels, small integers are more likely ages or heights.
const SMALLEST_PICTURE: usize = 64;

/// The steps for one data set, given those that were asked for or stored.
///
/// Image bytes are divided by 255 unless the steps already deal with big values. A model that was
/// trained on bytes also takes the same pictures scaled to [0, 1].
pub(super) fn steps_for(
    wanted: &[Preprocessing],
    summary: &Summary,
    columns: usize,
) -> Vec<Preprocessing> {
    // Most of a picture's ink is above 1. A stray value in a binary table is not, and is an error.
    let mostly_big = summary.above_one() * 2 > summary.nonzero();
    let lowest_white = if columns < SMALLEST_PICTURE {
        255.0
    } else {
        128.0
    };
    let are_bytes = summary.all_integers()
        && summary.min() >= 0.0
        && (lowest_white..=255.0).contains(&summary.max());
    let trained_on_bytes = wanted.contains(&Preprocessing::ImageBytes);
    let scaling = if !mostly_big || takes_big_values(wanted) && !trained_on_bytes {
        None
    } else if are_bytes || trained_on_bytes {
        Some(Preprocessing::ImageBytes)
    } else {
        // A model that thresholds these values as they are must do so for byte-sized ones too.
        let thresholds = |step: &_| matches!(step, Preprocessing::Threshold { .. });
        (wanted.iter().any(thresholds)).then_some(Preprocessing::Divide { by: 1.0 })
    };
    let others = wanted
        .iter()
        .filter(|step| **step != Preprocessing::ImageBytes);
    scaling.into_iter().chain(others.copied()).collect()
}

/// Whether the steps are meant for values that are not yet between 0 and 1.
pub(crate) fn takes_big_values(steps: &[Preprocessing]) -> bool {
    steps.iter().any(|step| match step {
        Preprocessing::Divide { .. } => true,
        Preprocessing::Threshold { at } => *at >= 1.0,
        _ => false,
    })
}

/// The least and the greatest value after the steps, which keep the order of the values.
pub(super) fn ends(steps: &[Preprocessing], summary: &Summary) -> [f32; 2] {
    let mut ends = [summary.min(), summary.max()];
    steps.iter().for_each(|step| step.apply(&mut ends));
    ends
}

/// Why the steps look wrong for these values, if they do.
pub(super) fn misfit(steps: &[Preprocessing], summary: &Summary) -> Option<String> {
    let (min, max) = (summary.min(), summary.max());
    let ends = ends(steps, summary);
    let shrinks = |step: &_| matches!(step, Preprocessing::Divide { by } if *by > 1.0);
    if min == max {
        None
    } else if ends[0] == ends[1] {
        Some(format!(
            "its values run from {min} to {max}, and the threshold makes them all {}",
            ends[0]
        ))
    } else if max <= 1.0 && steps.iter().any(shrinks) {
        Some(format!(
            "its values are at most {max} already, and --divide-by makes them at most {}",
            ends[1]
        ))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use Preprocessing::{Divide, ImageBytes, Threshold};
    use burn_rbm_data::Matrix;

    use super::*;

    #[test]
    fn only_image_bytes_are_scaled() {
        let (bytes, half, high) = (
            &[0.0, 30.0, 255.0][..],
            Threshold { at: 0.5 },
            Threshold { at: 127.0 },
        );
        for (wanted, values, expected) in [
            (&[][..], bytes, &[ImageBytes][..]),
            (&[half], bytes, &[ImageBytes, half]),
            (&[high], bytes, &[high]),
            (&[Divide { by: 300.0 }], bytes, &[Divide { by: 300.0 }]),
            (&[], &[1.0, 1.0, 200.0], &[]),
            (&[], &[0.0, 9.0, 16.0], &[]),
            (&[], &[0.0, 30.0, 256.0], &[]),
            (&[], &[34.0, 180.0, 75.0], &[]),
            (&[half], &[0.0, 30.0, 256.0], &[Divide { by: 1.0 }, half]),
            (&[ImageBytes], &[0.0, 9.0, 16.5], &[ImageBytes]),
            (&[ImageBytes, half], &[0.0, 0.4, 1.0], &[half]),
        ] {
            let summary = Matrix::from_values(values.to_vec(), 1).unwrap().summary();
            assert_eq!(
                steps_for(wanted, &summary, 1),
                expected,
                "{wanted:?} on {values:?}"
            );
        }
    }
}
