//! A step's whole state, as the two tensors that a burn record can hold it in.

use burn::Tensor;
use burn::module::{Module, Param, ParamId};
use burn::store::{ModuleRecord, RecordError};
use burn::tensor::{DType, Device, Int, TensorData};

use crate::Checkpoint;
use crate::state::State;

/// A record loads only into tensors of the right shape, so the length comes first, by itself.
#[derive(Module, Debug)]
pub(super) struct Snapshot {
    length: Param<Tensor<1, Int>>,
    /// The bytes of a [`Checkpoint`] file, whose length is a multiple of four.
    words: Option<Param<Tensor<1, Int>>>,
}

/// The part of a trainee's record that has a snapshot.
#[derive(Module, Debug)]
struct Holder {
    snapshot: Snapshot,
}

impl Snapshot {
    /// `None` if the state is too large for a checkpoint.
    pub(super) fn new(state: State, device: &Device) -> Option<Self> {
        let bytes = Checkpoint::new(state).encode().ok()?;
        let words = bytes
            .chunks_exact(size_of::<i32>())
            .map(bytemuck::pod_read_unaligned);
        let words = Vec::from_iter(words);
        Some(Self {
            length: parameter(vec![i32::try_from(words.len()).ok()?], device),
            words: Some(parameter(words, device)),
        })
    }

    /// A snapshot that the one in `record` can be loaded into. Release 0.1.0 wrote none.
    pub(super) fn room_for(
        record: &ModuleRecord,
        device: &Device,
    ) -> Result<Option<Self>, RecordError> {
        let snapshot = Self {
            length: parameter(vec![0], device),
            words: None,
        };
        let lenient = record.clone().allow_partial(true).allow_unused(true);
        let Holder { mut snapshot } = Holder { snapshot }.try_load_record(lenient)?;
        let length = usize::try_from(snapshot.length.val().into_scalar::<i32>()).unwrap_or(0);
        if length == 0 {
            return Ok(None);
        }
        snapshot.words = Some(parameter(vec![0; length], device));
        Ok(Some(snapshot))
    }

    pub(super) fn state(&self) -> Result<State, RecordError> {
        let words = self.words.as_ref().map(|words| words.val().into_data());
        let words = Vec::from_iter(words.iter().flat_map(TensorData::iter::<i32>));
        let checkpoint = Checkpoint::decode(bytemuck::cast_slice(&words));
        Ok(checkpoint.map_err(RecordError::Validation)?.state)
    }
}

fn parameter(values: Vec<i32>, device: &Device) -> Param<Tensor<1, Int>> {
    let length = values.len();
    let tensor = Tensor::from_data(TensorData::new(values, [length]), (device, DType::I32));
    Param::initialized(ParamId::new(), tensor)
}
