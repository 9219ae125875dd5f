//! Means and standard deviations, summed in double precision.

/// The mean and the standard deviation.
pub(super) fn moments(values: &[f32]) -> (f64, f64) {
    let count = values.len() as f64;
    let values = values.iter().copied().map(f64::from);
    let mean = values.clone().sum::<f64>() / count;
    let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
    (mean, (squares / count).sqrt())
}

/// Removes the mean, and divides by what `divisor` makes of the standard deviation.
pub(super) fn normalize(values: &mut [f32], divisor: impl FnOnce(f64) -> f64) {
    let (mean, deviation) = moments(values);
    let divisor = divisor(deviation);
    for value in values {
        *value = ((f64::from(*value) - mean) / divisor) as f32;
    }
}
