//! What the stored values of a column mean.

use std::borrow::Cow;

use half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::ColumnDescriptor;

use super::calendar::{self, DAY};
use super::physical::Stored;
use crate::error::{Parsed, problem};
use crate::formats::typed::{Form, Value};

/// Beyond this, not every integer is a float.
const LARGEST_EXACT: u128 = 1 << f64::MANTISSA_DIGITS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Boolean,
    Integer {
        bits: u32,
        is_signed: bool,
    },
    Half,
    Single,
    Double,
    /// `bytes` is how long a value is, if it is stored as bytes.
    Decimal {
        scale: usize,
        digits: u32,
        bytes: Option<usize>,
    },
    /// Ticks of so many nanoseconds since 1970.
    Moment {
        tick: i128,
    },
    /// The same since midnight.
    Clock {
        tick: i128,
    },
    Words,
    /// Bytes of a fixed length, such as a UUID.
    Binary,
    /// Nothing but nulls, whose type the writer could not tell.
    Unknown,
}

impl Kind {
    pub(super) fn of(column: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let physical = column.physical_type();
        let integer = |bits, is_signed| Self::Integer { bits, is_signed };
        match (column.logical_type_ref(), column.converted_type(), physical) {
            (Some(LogicalType::Unknown), ..) => Self::Unknown,
            (Some(LogicalType::Float16), ..) => Self::Half,
            (Some(LogicalType::Timestamp(own)), ..) => Self::Moment {
                tick: tick(&own.unit),
            },
            (Some(LogicalType::Time(own)), ..) => Self::Clock {
                tick: tick(&own.unit),
            },
            (_, Old::DECIMAL, _) => Self::Decimal {
                scale: column.type_scale().clamp(0, 100) as usize,
                digits: column.type_precision().unsigned_abs(),
                bytes: match physical {
                    Type::BYTE_ARRAY => Some(size_of::<i128>()),
                    Type::FIXED_LEN_BYTE_ARRAY => {
                        Some(column.type_length().unsigned_abs() as usize)
                    }
                    _ => None,
                },
            },
            (_, Old::DATE, _) => Self::Moment { tick: DAY },
            (_, Old::TIMESTAMP_MILLIS, _) => Self::Moment {
                tick: tick(&TimeUnit::MILLIS),
            },
            (_, Old::TIMESTAMP_MICROS, _) => Self::Moment {
                tick: tick(&TimeUnit::MICROS),
            },
            (_, Old::TIME_MILLIS, _) => Self::Clock {
                tick: tick(&TimeUnit::MILLIS),
            },
            (_, Old::TIME_MICROS, _) => Self::Clock {
                tick: tick(&TimeUnit::MICROS),
            },
            (_, Old::INT_8, _) => integer(8, true),
            (_, Old::INT_16, _) => integer(16, true),
            (_, Old::UINT_8, _) => integer(8, false),
            (_, Old::UINT_16, _) => integer(16, false),
            (_, Old::UINT_32, _) => integer(32, false),
            (_, Old::UINT_64, _) => integer(64, false),
            (.., Type::BOOLEAN) => Self::Boolean,
            (.., Type::INT32) => integer(32, true),
            (.., Type::INT64) => integer(64, true),
            (.., Type::INT96) => Self::Moment { tick: 1 },
            (.., Type::FLOAT) => Self::Single,
            (.., Type::DOUBLE) => Self::Double,
            (.., Type::BYTE_ARRAY) => Self::Words,
            (.., Type::FIXED_LEN_BYTE_ARRAY) => Self::Binary,
        }
    }

    /// A date is a word too, so that it does not pass for a measurement.
    pub(super) fn form(self) -> Form {
        match self {
            Self::Boolean => Form::Boolean,
            Self::Half | Self::Single => Form::Single,
            Self::Moment { .. } | Self::Clock { .. } | Self::Words | Self::Binary => Form::Words,
            _ => Form::Number,
        }
    }

    pub(super) fn read(self, stored: Stored<'_>) -> Parsed<Value<'_>> {
        let text = |text: String| Value::Text(text.into());
        Ok(match (self, stored) {
            (_, Stored::Float(number)) => Value::Number(number),
            (Self::Decimal { scale, .. }, Stored::Integer(own)) => text(decimal(own, scale)),
            (Self::Decimal { scale, .. }, Stored::Bytes(own)) => {
                text(decimal(big_endian(&own)?, scale))
            }
            (Self::Moment { tick }, Stored::Integer(own)) => text(calendar::moment(own * tick)),
            (Self::Clock { tick }, Stored::Integer(own)) => text(calendar::clock(own * tick)),
            (
                Self::Integer {
                    bits,
                    is_signed: false,
                },
                Stored::Integer(own),
            ) => whole(own.rem_euclid(1 << bits)),
            (_, Stored::Integer(own)) => whole(own),
            (Self::Half, Stored::Bytes(own)) if own.len() == 2 => {
                Value::Number(f16::from_le_bytes([own[0], own[1]]).into())
            }
            (_, Stored::Bytes(Cow::Borrowed(own))) if let Ok(word) = str::from_utf8(own) => {
                Value::Text(word.into())
            }
            (_, Stored::Bytes(own)) => text(own.iter().map(|byte| format!("{byte:02x}")).collect()),
        })
    }

    /// The nearest value to a cell that is spelled as `text`, if the type has one.
    pub(super) fn store(self, text: &str) -> Option<Stored<'_>> {
        let number = || text.parse::<f64>().ok();
        Some(match self {
            Self::Boolean => {
                Stored::Integer((crate::formats::table::plain_value(text)? >= 0.5).into())
            }
            Self::Integer { bits, is_signed } => {
                let own = text
                    .parse()
                    .ok()
                    .or_else(|| Some(number()?.round() as i128))?;
                let lowest = if is_signed { -1 << (bits - 1) } else { 0 };
                let own = own.clamp(lowest, lowest + (1 << bits) - 1);
                // The highest bit of an unsigned value is stored as a sign.
                let wraps = bits >= 32 && own >= 1 << (bits - 1);
                Stored::Integer(if wraps { own - (1 << bits) } else { own })
            }
            Self::Half => Stored::Bytes(f16::from_f64(number()?).to_le_bytes().to_vec().into()),
            Self::Single | Self::Double => Stored::Float(number()?),
            Self::Decimal {
                scale,
                digits,
                bytes,
            } => {
                let largest = 10_i128.checked_pow(digits).unwrap_or(i128::MAX) - 1;
                let own = (number()? * 10_f64.powi(scale as i32)).round() as i128;
                let own = own.clamp(-largest, largest);
                bytes.map_or(Stored::Integer(own), |length| {
                    let byte = |place: usize| (own >> (8 * place).min(127)) as u8;
                    Stored::Bytes((0..length).rev().map(byte).collect())
                })
            }
            Self::Moment { tick } => Stored::Integer(calendar::parse_moment(text)? / tick),
            Self::Clock { tick } => Stored::Integer(calendar::parse_clock(text)? / tick),
            Self::Words => Stored::Bytes(text.as_bytes().into()),
            Self::Binary | Self::Unknown => return None,
        })
    }
}

fn tick(unit: &TimeUnit) -> i128 {
    match unit {
        TimeUnit::MILLIS => 1_000_000,
        TimeUnit::MICROS => 1000,
        TimeUnit::NANOS => 1,
    }
}

fn whole(number: i128) -> Value<'static> {
    match number.unsigned_abs() <= LARGEST_EXACT {
        true => Value::Number(number as i64 as f64),
        false => Value::Text(number.to_string().into()),
    }
}

fn decimal(unscaled: i128, scale: usize) -> String {
    let sign = if unscaled < 0 { "-" } else { "" };
    let digits = format!("{:0>1$}", unscaled.unsigned_abs(), scale + 1);
    match digits.split_at(digits.len() - scale) {
        (whole, "") => format!("{sign}{whole}"),
        (whole, fraction) => format!("{sign}{whole}.{fraction}"),
    }
}

fn big_endian(bytes: &[u8]) -> Parsed<i128> {
    let sign = -i128::from(bytes.first().is_some_and(|&byte| byte >= 0x80));
    let append = |number: i128, &byte: &u8| Some(number.checked_mul(256)? | i128::from(byte));
    (bytes.iter().try_fold(sign, append))
        .ok_or_else(|| problem!("a decimal has over 38 digits; save the column as floats"))
}
