//! What the general decoder leaves out of TIFF: premultiplied colour, and grey beyond 16 bits.

use std::io::Cursor;

use image::DynamicImage;
use image::metadata::Orientation;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{ExtraSamples, SampleFormat, Tag};
use tiff::{ColorType, TiffError};

use super::decoding::{Alpha, Plane};
use crate::error::{Parsed, Problem, problem};
use crate::limits;

pub(super) struct Tiff<'a>(Decoder<Cursor<&'a [u8]>>);

impl<'a> Tiff<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Parsed<Self> {
        let mut bounds = Limits::default();
        bounds.decoding_buffer_size = limits::PICTURE_BYTES as usize;
        bounds.intermediate_buffer_size = limits::PICTURE_BYTES as usize;
        let decoder = Decoder::new(Cursor::new(bytes)).map_err(undecodable)?;
        Ok(Self(decoder.with_limits(bounds)))
    }

    pub(super) fn alpha(&mut self) -> Alpha {
        match self.tag(Tag::ExtraSamples) == Some(ExtraSamples::AssociatedAlpha.to_u16()) {
            true => Alpha::Premultiplied,
            false => Alpha::Straight,
        }
    }

    /// The upright picture, if it is grey and of floats, or of signed or long integers.
    pub(super) fn measurements(mut self) -> Parsed<Option<Plane>> {
        let Ok(ColorType::Gray(bits)) = self.0.colortype() else {
            return Ok(None);
        };
        let format = self.tag(Tag::SampleFormat);
        if bits <= 16 && format.is_none_or(|format| format == SampleFormat::Uint.to_u16()) {
            return Ok(None);
        }
        let (width, height) = self.0.dimensions().map_err(undecodable)?;
        let pixels = u64::from(width) * u64::from(height);
        limits::check_picture((width, height), pixels.saturating_mul(u64::from(bits / 8)))?;
        let values = relative(self.0.read_image().map_err(undecodable)?);
        // Four bytes are one float, so this picture can be turned in its place.
        let bytes = values
            .iter()
            .flat_map(|value| value.to_ne_bytes())
            .collect();
        let packed = image::RgbaImage::from_raw(width, height, bytes);
        let mut picture = DynamicImage::from(
            packed.ok_or_else(|| problem!("the picture is damaged (it lacks pixels)"))?,
        );
        let orientation = self
            .tag(Tag::Orientation)
            .and_then(|code| Orientation::from_exif(code.try_into().ok()?));
        picture.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
        let picture = picture.into_rgba8();
        Ok(Some(Plane::from_fn(
            picture.width(),
            picture.height(),
            |x, y| [f32::from_ne_bytes(picture.get_pixel(x, y).0)].into(),
        )))
    }

    /// The tag's first value.
    fn tag(&mut self, tag: Tag) -> Option<u16> {
        self.0.find_tag_unsigned_vec(tag).ok()??.first().copied()
    }
}

/// The samples less the first, so that small differences between large ones survive rounding.
fn relative(samples: DecodingResult) -> Vec<f32> {
    fn from<T: Copy>(samples: &[T], wide: fn(T) -> f64) -> Vec<f32> {
        let first = samples.first().copied().map_or(0.0, wide);
        samples
            .iter()
            .map(|&sample| (wide(sample) - first) as f32)
            .collect()
    }
    match samples {
        DecodingResult::U8(samples) => from(&samples, f64::from),
        DecodingResult::U16(samples) => from(&samples, f64::from),
        DecodingResult::U32(samples) => from(&samples, f64::from),
        DecodingResult::U64(samples) => from(&samples, |sample| sample as f64),
        DecodingResult::I8(samples) => from(&samples, f64::from),
        DecodingResult::I16(samples) => from(&samples, f64::from),
        DecodingResult::I32(samples) => from(&samples, f64::from),
        DecodingResult::I64(samples) => from(&samples, |sample| sample as f64),
        DecodingResult::F16(samples) => from(&samples, f64::from),
        DecodingResult::F32(samples) => from(&samples, f64::from),
        DecodingResult::F64(samples) => from(&samples, f64::from),
    }
}

fn undecodable(error: TiffError) -> Problem {
    match error {
        TiffError::UnsupportedError(_) => {
            problem!("this kind of picture is not supported ({error}); save it as PNG")
        }
        TiffError::LimitsExceeded => problem!("the picture is damaged or too large ({error})"),
        _ => problem!("the picture is damaged ({error})"),
    }
}
