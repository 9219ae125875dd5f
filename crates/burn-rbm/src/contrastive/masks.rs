//! Dropout and DropConnect: the parts of the model that a step does without.

use std::borrow::Cow;

use burn_rbm_kernels::Thinning;

use crate::error::require;
use crate::machine::Machine;
use crate::primitives::Primitives;
use crate::random::Stream;
use crate::{Generator, Rbm, Result};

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

impl Masks {
    /// The machine with the weights that DropConnect has left.
    pub(super) fn thinned<'a, P: Primitives>(
        &self,
        machine: &'a Machine<P>,
    ) -> Cow<'a, Machine<P>> {
        let mut thinned = Cow::Borrowed(machine);
        if let Some(mask) = self.weights {
            thinned.to_mut().weight = machine.ops.thin(&machine.weight, mask.for_weights());
        }
        thinned
    }
}

/// DropConnect trains weights `U` and then uses their mean `W = keep·U`. The model holds `W`
/// throughout, so it is an ordinary RBM after any step.
#[derive(Clone, Copy)]
pub(super) struct WeightMask(Thinning);

impl WeightMask {
    /// From `W` to the masked `U`.
    fn for_weights(self) -> Thinning {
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

    pub(super) fn check(&self, rbm: &Rbm) -> Result<()> {
        match self.dropout > 0.0 {
            true => rbm.require_binary_hidden("dropout"),
            false => Ok(()),
        }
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
