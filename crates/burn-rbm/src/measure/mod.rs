//! Figures that say how well a model fits data.

mod evaluation;
mod reconstruction;

pub use evaluation::Evaluation;
pub use reconstruction::Measure;

/// The sum of a tensor's values, in `f64`.
fn total<const D: usize>(tensor: burn::Tensor<D>) -> f64 {
    crate::examples::values(tensor)
        .into_iter()
        .map(f64::from)
        .sum()
}
