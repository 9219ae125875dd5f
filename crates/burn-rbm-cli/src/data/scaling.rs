//! When a data set counts as image bytes.

use burn_rbm::Preprocessing;
use burn_rbm_data::Summary;

/// The steps for one data set, given those that were asked for or stored.
///
/// Image bytes are divided by 255 unless the steps already deal with big values. A model that was
/// trained on bytes also takes the same pictures scaled to [0, 1].
pub(super) fn steps_for(wanted: &[Preprocessing], summary: &Summary) -> Vec<Preprocessing> {
    // Most of a picture's ink is above 1. A stray value in a binary table is not, and is an error.
    let mostly_big = summary.above_one() * 2 > summary.nonzero();
    let are_bytes =
        summary.all_integers() && summary.min() >= 0.0 && (128.0..=255.0).contains(&summary.max());
    let takes_big_values = wanted.iter().any(|step| match step {
        Preprocessing::Divide { .. } => true,
        Preprocessing::Threshold { at } => *at >= 1.0,
        _ => false,
    });
    let scale = mostly_big
        && (wanted.contains(&Preprocessing::ImageBytes) || are_bytes && !takes_big_values);
    let others = wanted
        .iter()
        .copied()
        .filter(|step| *step != Preprocessing::ImageBytes);
    scale
        .then_some(Preprocessing::ImageBytes)
        .into_iter()
        .chain(others)
        .collect()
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
            (&[ImageBytes], &[0.0, 9.0, 16.5], &[ImageBytes]),
            (&[ImageBytes, half], &[0.0, 0.4, 1.0], &[half]),
        ] {
            let summary = Matrix::from_values(values.to_vec(), 1).unwrap().summary();
            assert_eq!(
                steps_for(wanted, &summary),
                expected,
                "{wanted:?} on {values:?}"
            );
        }
    }
}
