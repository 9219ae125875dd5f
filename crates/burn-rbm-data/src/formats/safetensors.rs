//! safetensors, in which PyTorch users share weights: the length of a JSON header, the header, and
//! then the values of named tensors.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::array::{self, Array, Header};
use super::axes::Order;
use super::element::{ByteOrder, Element, Kind};
use super::{Format, Input};
use crate::error::{Parsed, listed, problem, quoted};

/// The format's own limit.
const MOST_HEADER_BYTES: u64 = 100_000_000;

pub(super) const FORMAT: Format = Format {
    name: "safetensors",
    has_named_arrays: true,
    recognises,
    header: None,
    dataset: |input| with_array(input, |array| array.dataset(input.options)),
    labels: |input| with_array(input, |array| array.labels(input.options)),
};

/// The header's length comes first, and may happen to be another format's magic number.
pub(super) fn recognises(input: Input) -> bool {
    match input.bytes.split_first_chunk() {
        Some((length, [b'{', ..])) => {
            (2..=MOST_HEADER_BYTES).contains(&u64::from_le_bytes(*length))
        }
        _ => false,
    }
}

fn with_array<T>(input: Input, read: impl FnOnce(Array) -> Parsed<T>) -> Parsed<T> {
    let file = SafeTensors::deserialize(input.bytes).map_err(|error| {
        problem!("the file is truncated or damaged ({error}); copy or save it again")
    })?;
    let tensor = choose(&file, input.array)?;
    let header = Header {
        shape: shape(&tensor),
        element: element(tensor.dtype())?,
        order: Order::C,
    };
    match tensor.dtype() {
        Dtype::BF16 => read(Array::new(&header, &widened(tensor.data()))?),
        _ => read(Array::new(&header, tensor.data())?),
    }
}

fn choose<'a>(file: &SafeTensors<'a>, wanted: Option<&str>) -> Parsed<TensorView<'a>> {
    let mut tensors = file.tensors();
    tensors.sort_by(|(first, _), (second, _)| first.cmp(second));
    let described = (tensors.iter())
        .map(|(name, tensor)| format!("{name} ({})", array::describe(&shape(tensor))));
    let catalogue = listed(described);
    match (wanted, tensors.len()) {
        (_, 0) => Err(problem!("it holds no tensors")),
        (None, 1) => Ok(tensors.remove(0).1),
        (None, _) => Err(problem!(
            "it holds several tensors, as a model does: {catalogue}; choose one as FILE:ARRAY"
        )),
        (Some(wanted), _) => (file.tensor(wanted)).map_err(|_| {
            problem!(
                "there is no tensor {}; it holds {catalogue}",
                quoted(wanted)
            )
        }),
    }
}

fn shape(tensor: &TensorView) -> Vec<u64> {
    tensor.shape().iter().map(|&length| length as u64).collect()
}

fn element(dtype: Dtype) -> Parsed<Element> {
    let size = dtype.bitsize() / 8;
    let of = |kind, size| Element::new(kind, size, ByteOrder::Little);
    let element = match dtype {
        Dtype::BOOL => of(Kind::Bool, size),
        Dtype::U8 | Dtype::U16 | Dtype::U32 | Dtype::U64 => of(Kind::Unsigned, size),
        Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64 => of(Kind::Signed, size),
        Dtype::F16 | Dtype::F32 | Dtype::F64 => of(Kind::Float, size),
        Dtype::BF16 => of(Kind::Float, size_of::<f32>()),
        _ => None,
    };
    element.ok_or_else(|| {
        problem!("the dtype {dtype} is not supported; save the tensor with .float()")
    })
}

/// A bfloat16 is the upper half of an `f32`.
fn widened(bytes: &[u8]) -> Vec<u8> {
    let halves = bytes.as_chunks().0.iter();
    halves.flat_map(|&[low, high]| [0, 0, low, high]).collect()
}
