//! The eight ways in which Parquet stores a value, as one type.

use std::borrow::Cow;

use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type, Int96Type,
};

use super::calendar::DAY;

/// The Julian day of 1 January 1970.
const JULIAN_EPOCH: i128 = 2_440_588;

#[derive(Clone, Debug)]
pub(super) enum Stored<'a> {
    /// Also a truth value, or the nanoseconds of an old timestamp.
    Integer(i128),
    Float(f64),
    Bytes(Cow<'a, [u8]>),
}

pub(super) trait Physical: DataType {
    fn stored(value: &Self::T) -> Stored<'_>;

    /// `None` if it is of another type, or out of range.
    fn value(stored: Stored) -> Option<Self::T>;
}

macro_rules! physical {
    ($($name:ty: $variant:ident, $stored:expr, $value:expr;)*) => {$(
        impl Physical for $name {
            fn stored(value: &Self::T) -> Stored<'_> {
                let convert: for<'a> fn(&'a Self::T) -> Stored<'a> = $stored;
                convert(value)
            }

            fn value(stored: Stored) -> Option<Self::T> {
                match stored {
                    Stored::$variant(inner) => Some(inner).and_then($value),
                    _ => None,
                }
            }
        }
    )*};
}

physical! {
    BoolType: Integer, |&own| Stored::Integer(own.into()), |inner| Some(inner != 0);
    Int32Type: Integer, |&own| Stored::Integer(own.into()), |inner| inner.try_into().ok();
    Int64Type: Integer, |&own| Stored::Integer(own.into()), |inner| inner.try_into().ok();
    Int96Type: Integer, |own| Stored::Integer(nanoseconds(own.data())), |inner| Some(words(inner).into());
    FloatType: Float, |&own| Stored::Float(own.into()), |inner| Some(inner as f32);
    DoubleType: Float, |&own| Stored::Float(own), Some;
    ByteArrayType: Bytes, |own| Stored::Bytes(own.data().into()), |inner| Some(inner.to_vec().into());
    FixedLenByteArrayType: Bytes, |own| Stored::Bytes(own.data().into()), |inner| Some(inner.to_vec().into());
}

/// An old timestamp is the nanoseconds of its day in two words, and then its Julian day.
fn nanoseconds(words: &[u32]) -> i128 {
    let [low, high, day] = [0, 1, 2].map(|word| i128::from(words[word]));
    (day - JULIAN_EPOCH) * DAY + (high << 32 | low)
}

fn words(nanoseconds: i128) -> Vec<u32> {
    let rest = nanoseconds.rem_euclid(DAY);
    let day = nanoseconds.div_euclid(DAY) + JULIAN_EPOCH;
    vec![rest as u32, (rest >> 32) as u32, day as u32]
}

/// Calls a generic function for the physical type of a column.
macro_rules! with_physical {
    ($column:expr, $function:ident($($argument:expr),*)) => {{
        use parquet::basic::Type;
        use parquet::data_type::*;
        match $column.physical_type() {
            Type::BOOLEAN => $function::<BoolType>($($argument),*),
            Type::INT32 => $function::<Int32Type>($($argument),*),
            Type::INT64 => $function::<Int64Type>($($argument),*),
            Type::INT96 => $function::<Int96Type>($($argument),*),
            Type::FLOAT => $function::<FloatType>($($argument),*),
            Type::DOUBLE => $function::<DoubleType>($($argument),*),
            Type::BYTE_ARRAY => $function::<ByteArrayType>($($argument),*),
            Type::FIXED_LEN_BYTE_ARRAY => $function::<FixedLenByteArrayType>($($argument),*),
        }
    }};
}
pub(super) use with_physical;
