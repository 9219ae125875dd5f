//! What a part of a run must remember, to go on later as if it had never stopped.

use std::collections::BTreeMap;
use std::fmt;

use burn::Tensor;
use burn::tensor::Device;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::primitives::Primitives;
use crate::tensors::{tensor, values};
use crate::{Error, Generator, Result};

/// `f32` values, as they lie in memory.
#[derive(Clone)]
pub(crate) struct Array {
    pub(crate) dims: Vec<usize>,
    pub(crate) bytes: Vec<u8>,
}

impl Array {
    pub(crate) fn new(dims: &[usize], values: &[f32]) -> Self {
        Self {
            dims: dims.to_vec(),
            bytes: bytemuck::cast_slice(values).to_vec(),
        }
    }

    pub(crate) fn values(&self) -> Vec<f32> {
        let values = self.bytes.chunks_exact(size_of::<f32>());
        values.map(bytemuck::pod_read_unaligned).collect()
    }
}

pub(crate) type Arrays = BTreeMap<String, Array>;

/// Named counts and tensors, in which a [`Regularizer`](crate::regularizer::Regularizer) keeps its
/// state for a [`Checkpoint`](crate::Checkpoint).
#[derive(Clone, Default)]
pub struct State {
    pub(crate) values: BTreeMap<String, serde_json::Value>,
    pub(crate) arrays: Arrays,
}

impl fmt::Debug for State {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_set()
            .entries(self.values.keys().chain(self.arrays.keys()))
            .finish()
    }
}

impl State {
    /// Keeps a count.
    pub fn put_count(&mut self, name: &str, count: u64) {
        self.put(name, count);
    }

    /// The count of this name.
    pub fn count(&self, name: &str) -> Result<u64> {
        // A count that could overflow as it goes on is not from a run.
        Some(self.get(name)?)
            .filter(|&count| count < 1 << 62)
            .ok_or_else(|| unfit(name))
    }

    /// Keeps a tensor's values, in `f32`.
    pub fn put_tensor<const D: usize>(&mut self, name: &str, tensor: Tensor<D>) {
        let dims = tensor.dims();
        self.put_array(name, &dims, &values(tensor.without_autodiff()));
    }

    /// The tensor of this name, if there is one with `D` dimensions.
    pub fn tensor<const D: usize>(&self, name: &str, device: &Device) -> Option<Tensor<D>> {
        let array = self
            .arrays
            .get(name)
            .filter(|array| !array.dims.contains(&0))?;
        Some(tensor(
            array.values(),
            array.dims[..].try_into().ok()?,
            device,
        ))
    }

    /// Keeps the state of a part, whose names then cannot clash with others.
    pub fn put_part(&mut self, name: &str, fill: impl FnOnce(&mut Self)) {
        let mut part = Self::default();
        fill(&mut part);
        let named = |key| format!("{name}.{key}");
        (self.values).extend(
            part.values
                .into_iter()
                .map(|(key, value)| (named(key), value)),
        );
        (self.arrays).extend(
            part.arrays
                .into_iter()
                .map(|(key, array)| (named(key), array)),
        );
    }

    /// The part of this name, which may be empty.
    pub fn part(&self, name: &str) -> Self {
        fn within<T: Clone>(all: &BTreeMap<String, T>, prefix: &str) -> BTreeMap<String, T> {
            let own = |(key, item): (&String, &T)| {
                Some((key.strip_prefix(prefix)?.to_owned(), item.clone()))
            };
            all.iter().filter_map(own).collect()
        }
        let prefix = format!("{name}.");
        Self {
            values: within(&self.values, &prefix),
            arrays: within(&self.arrays, &prefix),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.arrays.is_empty()
    }

    /// A value that cannot be stored is missed when it is asked for.
    pub(crate) fn put(&mut self, name: &str, value: impl Serialize) {
        (self.values).extend(serde_json::to_value(value).map(|value| (name.to_owned(), value)));
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        (self
            .values
            .get(name)
            .and_then(|value| T::deserialize(value).ok()))
        .ok_or_else(|| unfit(name))
    }

    /// Keeps a generator's place in its numbers.
    pub(crate) fn put_generator(&mut self, name: &str, generator: &Generator) {
        self.put_count(name, generator.uses());
    }

    pub(crate) fn restore_generator(&self, name: &str, generator: &mut Generator) -> Result<()> {
        *generator = generator.clone().after(self.count(name)?);
        Ok(())
    }

    pub(crate) fn put_array(&mut self, name: &str, dims: &[usize], values: &[f32]) {
        self.arrays
            .insert(name.to_owned(), Array::new(dims, values));
    }

    /// An array's values, whatever its shape.
    pub(crate) fn array(&self, name: &str) -> Result<Vec<f32>> {
        self.arrays
            .get(name)
            .map(Array::values)
            .ok_or_else(|| unfit(name))
    }

    /// The tensor of this name, which must have this shape.
    pub(crate) fn shaped(
        &self,
        name: &str,
        dims: [usize; 2],
        device: &Device,
    ) -> Result<Tensor<2>> {
        (self
            .tensor(name, device)
            .filter(|tensor| tensor.dims() == dims))
        .ok_or_else(|| unfit(name))
    }

    /// Keeps a matrix in the form of any primitives.
    pub(crate) fn put_matrix<P: Primitives>(&mut self, name: &str, ops: &P, matrix: &P::Matrix) {
        self.put_tensor(name, ops.unload(matrix));
    }

    /// The matrix of this name, which must have the shape of `like`.
    pub(crate) fn matrix<P: Primitives>(
        &self,
        name: &str,
        ops: &P,
        like: &P::Matrix,
    ) -> Result<P::Matrix> {
        Ok(ops.load(self.shaped(name, ops.dims(like), ops.device())?))
    }
}

pub(crate) fn unfit(name: &str) -> Error {
    Error::CheckpointEntry {
        name: name.to_owned(),
    }
}

/// A number that is stored as text, since JSON has no NaN and serde_json may misread a last digit.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Exact(pub(crate) f64);

impl From<Exact> for String {
    fn from(Exact(number): Exact) -> Self {
        format!("{number:?}")
    }
}

impl TryFrom<String> for Exact {
    type Error = std::num::ParseFloatError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}
