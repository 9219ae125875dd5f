//! How sparse activations and weights are, and which units are left.

use burn::Tensor;

use crate::tensors::with_values;

/// A unit is live if its weights' norm is above this share of the largest.
const LIVE: f64 = 0.25;

/// Hoyer's (2004) sparseness, `(√n − ‖v‖₁/‖v‖₂)/(√n − 1)`: 1 if one value alone is not zero, and 0
/// if all are of one size. That makes it 0 for zeros, and for fewer than two values.
///
/// ```
/// assert_eq!(burn_rbm::hoyer_sparseness(&[0.0, -3.0, 0.0, 0.0]), 1.0);
/// assert_eq!(burn_rbm::hoyer_sparseness(&[2.0, -2.0, 2.0, 2.0]), 0.0);
/// ```
pub fn hoyer_sparseness(values: &[f32]) -> f64 {
    let mut norms = Norms::default();
    values.iter().for_each(|&value| norms.add(value));
    norms.sparseness(values.len())
}

#[derive(Clone, Copy, Default)]
struct Norms {
    sizes: f64,
    squares: f64,
}

impl Norms {
    fn add(&mut self, value: f32) {
        self.sizes += f64::from(value.abs());
        self.squares += f64::from(value).powi(2);
    }

    fn sparseness(self, length: usize) -> f64 {
        if length < 2 || self.squares == 0.0 {
            return 0.0;
        }
        let root = (length as f64).sqrt();
        ((root - self.sizes / self.squares.sqrt()) / (root - 1.0)).clamp(0.0, 1.0)
    }
}

/// The hidden units' weights from the inputs.
pub(crate) struct Filters {
    pub(crate) live: Vec<bool>,
    /// The mean over the live ones.
    pub(super) sparseness: f64,
}

impl Filters {
    /// Of `[inputs, hidden]` weights.
    pub(crate) fn of(weights: Tensor<2>) -> Self {
        let [inputs, hidden] = weights.dims();
        let mut norms = vec![Norms::default(); hidden];
        with_values(weights, |weights| {
            for row in weights.chunks_exact(hidden) {
                (norms.iter_mut().zip(row)).for_each(|(norms, &weight)| norms.add(weight));
            }
        });
        let largest = norms.iter().map(|norms| norms.squares).fold(0.0, f64::max);
        let is_live = |norms: &Norms| norms.squares > LIVE * LIVE * largest;
        let each = norms.iter().filter(|norms| is_live(norms));
        let each = Vec::from_iter(each.map(|norms| norms.sparseness(inputs)));
        Self {
            live: norms.iter().map(is_live).collect(),
            sparseness: each.iter().fold(0.0, |sum, value| sum + value) / each.len().max(1) as f64,
        }
    }
}
