//! Dropout and DropConnect: the parts of the model that a step does without.

use burn_rbm_kernels::Thinning;

use crate::error::require;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::{Generator, Result};

#[derive(Debug)]
pub(crate) struct Masker {
    dropout: f64,
    dropconnect: f64,
    pub(super) generator: Generator,
}

/// One step's masks.
pub(super) struct Masks {
    /// For any matrix with a row an example and a column a hidden unit.
    pub(super) hidden: Option<Thinning>,
    pub(super) weights: Option<WeightMask>,
}

/// DropConnect trains weights `U` and then uses their mean `W = keep·U`. The model holds `W`
/// throughout, so it is an ordinary RBM after any step.
#[derive(Clone, Copy)]
pub(super) struct WeightMask(Thinning);

impl WeightMask {
    /// From `W` to the masked `U`.
    pub(super) fn for_weights(self) -> Thinning {
        Thinning {
            scale: self.0.keep.recip(),
            ..self.0
        }
    }

    /// From the gradient at the masked `U` to the step of `W`.
    pub(super) fn for_gradient(self) -> Thinning {
        Thinning {
            scale: self.0.keep,
            ..self.0
        }
    }
}

impl Masker {
    pub(crate) fn new(dropout: f64, dropconnect: f64, seed: u64) -> Result<Self> {
        for (name, rate) in [
            ("the dropout rate", dropout),
            ("the DropConnect rate", dropconnect),
        ] {
            require((0.0..1.0).contains(&rate), name, "from 0 to below 1", rate)?;
        }
        Ok(Self {
            dropout,
            dropconnect,
            generator: Generator::stream(seed, Stream::Dropout),
        })
    }

    pub(super) fn draw(&mut self) -> Masks {
        let mut mask = |rate: f64| {
            (rate > 0.0).then(|| Thinning {
                keep: (1.0 - rate) as f32,
                scale: 1.0,
                fill: 0.0,
                noise: self.generator.noise(),
            })
        };
        Masks {
            hidden: mask(self.dropout),
            weights: mask(self.dropconnect).map(WeightMask),
        }
    }
}

pub(super) fn masked<P: Primitives>(
    ops: &P,
    matrix: P::Matrix,
    mask: Option<Thinning>,
) -> P::Matrix {
    match mask {
        Some(mask) => ops.thin(&matrix, mask),
        None => matrix,
    }
}
