//! Earlier forms of a model, which lead up to it from one that can be sampled exactly.

use std::fmt;
use std::iter::zip;
use std::sync::Arc;

use super::{Machine, Parameters, Rbm};
use crate::primitives::Primitives;
use crate::state::{Array, Arrays};
use crate::tensors::{tensor, values};

/// A ladder has at most so many rungs and bytes, but always its first rung.
const MOST_RUNGS: usize = 8;
const MOST_BYTES: usize = 16 << 20;

const NAMES: Parameters<&str> = Parameters {
    weight: "weight",
    visible_bias: "visible_bias",
    hidden_bias: "hidden_bias",
    visible_shape: Some("visible_shape"),
    hidden_shape: Some("hidden_shape"),
};

type Rung = Arc<Parameters<Array>>;

/// Annealing along any ladder is right, and the ladder decides only how soon. Clones share the rungs.
#[derive(Clone, Default)]
pub(crate) struct Ladder(Vec<Rung>);

impl Ladder {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the `machine` as the highest rung. If that makes too many, the one goes that a straight
    /// line between its neighbours misses least.
    pub(crate) fn push<P: Primitives>(&mut self, machine: &Machine<P>) {
        let rung = machine
            .tensors()
            .map(|tensor| Array::new(&tensor.dims(), &values(tensor)));
        let bytes: usize = rung.as_ref().all().map(|array| array.bytes.len()).sum();
        let room = (MOST_BYTES / bytes).clamp(1, MOST_RUNGS);
        self.0.push(rung.into());
        if self.0.len() > room {
            let misses = self.0.array_windows().map(miss).zip(1..);
            let least = misses.min_by(|own, other| own.0.total_cmp(&other.0));
            self.0.remove(least.map_or(1, |(_, rung)| rung));
        }
    }

    /// From the lowest up, with the units of `like`.
    pub(crate) fn machines<P: Primitives>(&self, like: &Machine<P>) -> Vec<Machine<P>> {
        let ops = &like.ops;
        let load = |array: &Array| {
            let dims = [array.dims[0], array.dims[1]];
            ops.load(tensor(array.values(), dims, ops.device()))
        };
        let machine = |rung: &Rung| like.with_parameters(Parameters::as_ref(rung).map(load));
        self.0.iter().map(machine).collect()
    }

    /// Puts each parameter of each rung among the `arrays` of a file.
    pub(crate) fn save(&self, prefix: &str, arrays: &mut Arrays) {
        for (index, rung) in self.0.iter().enumerate() {
            for (name, array) in NAMES.zip(Parameters::as_ref(rung)).all() {
                arrays.insert(key(prefix, index, name), array.clone());
            }
        }
    }

    /// Takes back what was [saved](Self::save) for this model. `None` if a rung does not fit it.
    pub(crate) fn take(prefix: &str, arrays: &mut Arrays, rbm: &Rbm) -> Option<Self> {
        let mut rungs = Vec::new();
        while arrays.contains_key(&key(prefix, rungs.len(), NAMES.weight)) {
            let take = |(name, _)| arrays.remove(&key(prefix, rungs.len(), name)).ok_or(());
            rungs.push(NAMES.zip(rbm.tensors()).try_map(take).ok()?.into());
        }
        let is_finite = |array: &Array| array.values().iter().all(|value| value.is_finite());
        let are_finite = |rung: &Rung| Parameters::as_ref(rung).all().all(is_finite);
        Some(Self(rungs)).filter(|ladder| ladder.fits(rbm) && ladder.0.iter().all(are_finite))
    }

    fn fits(&self, rbm: &Rbm) -> bool {
        let dims = Vec::from_iter(rbm.tensors().all().map(|tensor| tensor.dims()));
        let fits = |rung: &Rung| {
            Parameters::as_ref(rung)
                .all()
                .map(|array| &array.dims)
                .eq(&dims)
        };
        self.0.iter().all(fits)
    }
}

fn key(prefix: &str, rung: usize, name: &str) -> String {
    format!("{prefix}ladder.{rung}.{name}")
}

/// The squared distance of the middle one from the line between the others.
fn miss(rungs: &[Rung; 3]) -> f64 {
    let all_values =
        |rung: &Rung| Vec::from_iter(Parameters::as_ref(rung).all().flat_map(Array::values));
    let [low, middle, high] = rungs.each_ref().map(all_values);
    let [mut length, mut along, mut squares] = [0.0; 3];
    for (low, (middle, high)) in zip(low, zip(middle, high)) {
        let [offset, line] = [middle - low, high - low].map(f64::from);
        length += line * line;
        along += offset * line;
        squares += offset * offset;
    }
    let share = (along / length.max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    squares - share * (2.0 * along - share * length)
}

impl fmt::Debug for Ladder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ladder({} rungs)", self.0.len())
    }
}

impl Rbm {
    /// The number of earlier models that it keeps from training with
    /// [`Sampler::Trajectory`](crate::Sampler::Trajectory). Samples and likelihoods are annealed along
    /// them. A [`ModelFile`](crate::ModelFile) holds them, and burn's records do not.
    pub fn rungs(&self) -> usize {
        self.ladder().len()
    }

    /// The same model without its [`rungs`](Self::rungs).
    #[must_use]
    pub fn without_ladder(self) -> Self {
        self.with_ladder(Ladder::default())
    }

    /// It is empty if the model has since been given other units, or a keep rate.
    pub(crate) fn ladder(&self) -> Ladder {
        match self.keep_rate == 1.0 && self.ladder.fits(self) {
            true => self.ladder.clone(),
            false => Ladder::default(),
        }
    }

    pub(crate) fn with_ladder(self, ladder: Ladder) -> Self {
        Self { ladder, ..self }
    }
}
