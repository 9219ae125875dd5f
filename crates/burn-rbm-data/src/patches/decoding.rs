//! The bytes of a PNG, JPEG or TIFF file, turned into upright pixels.
//!
//! Gamma and colour profiles are ignored. JPEG and TIFF have no checksum, so changed pixels may go
//! unnoticed.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{
    DynamicImage, ImageBuffer, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Luma,
    Pixel, Primitive,
};

use super::tiff::Tiff;
use crate::error::{Parsed, Problem, problem};
use crate::limits;

pub(super) type Plane = ImageBuffer<Luma<f32>, Vec<f32>>;

/// Whether a picture's colours are already multiplied by their opacity.
#[derive(Clone, Copy)]
pub(super) enum Alpha {
    Straight,
    Premultiplied,
}

pub(super) enum Decoded {
    /// Numbers on no fixed scale.
    Measured(Plane),
    /// It is upright.
    Shown(DynamicImage, Alpha),
}

pub(super) fn open(bytes: &[u8]) -> Parsed<Decoded> {
    let format = match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) if !jpeg_is_complete(bytes) => {
            return Err(problem!("the picture is damaged (it is cut short)"));
        }
        Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Tiff)) => format,
        // BigTIFF, which is decoded but not guessed.
        _ if bytes.starts_with(b"II+\0") || bytes.starts_with(b"MM\0+") => ImageFormat::Tiff,
        _ if bytes.is_empty() => return Err(problem!("the file is empty")),
        _ => return Err(problem!("it is not a PNG, JPEG or TIFF picture")),
    };
    let mut alpha = Alpha::Straight;
    if format == ImageFormat::Tiff {
        let mut tiff = Tiff::open(bytes)?;
        alpha = tiff.alpha();
        if let Some(plane) = tiff.measurements()? {
            return Ok(Decoded::Measured(plane));
        }
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut bounds = Limits::default();
    // The decoders need room of their own beside the pixels.
    bounds.max_alloc = Some(2 * limits::PICTURE_BYTES);
    reader.limits(bounds);
    let mut decoder = reader.into_decoder().map_err(undecodable)?;
    limits::check_picture(decoder.dimensions(), decoder.total_bytes())?;
    // Viewers too show a picture as it is stored if its EXIF data makes no sense.
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(undecodable)?;
    picture.apply_orientation(orientation);
    Ok(Decoded::Shown(picture, alpha))
}

pub(super) fn decode(bytes: &[u8]) -> Parsed<Plane> {
    let (picture, alpha) = match open(bytes)? {
        Decoded::Measured(plane) => return Ok(plane),
        Decoded::Shown(picture, alpha) => (picture, alpha),
    };
    Ok(match picture {
        DynamicImage::ImageLuma8(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageLumaA8(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageRgb8(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageRgba8(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageLuma16(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageLumaA16(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageRgb16(pixels) => luma(&pixels, alpha),
        DynamicImage::ImageRgba16(pixels) => luma(&pixels, alpha),
        other => luma(&other.into_rgba32f(), alpha),
    })
}

/// Rec. 601 luma. Whole weights give a grey pixel the same value in every format.
fn luma<P: Pixel<Subpixel: Into<f64>>>(
    pixels: &ImageBuffer<P, Vec<P::Subpixel>>,
    alpha: Alpha,
) -> Plane {
    let white: f64 = P::Subpixel::DEFAULT_MAX_VALUE.into();
    Plane::from_fn(pixels.width(), pixels.height(), |x, y| {
        let [red, green, blue, cover]: [f64; 4] =
            pixels.get_pixel(x, y).to_rgba().0.map(Into::into);
        let luma = (299.0 * red + 587.0 * green + 114.0 * blue) / (1000.0 * white);
        Luma([over_grey(luma, cover / white, alpha) as f32])
    })
}

/// Mid-grey lets both black and white shapes on a transparent ground show.
pub(super) fn over_grey(value: f64, opacity: f64, alpha: Alpha) -> f64 {
    let shown = match alpha {
        Alpha::Straight => opacity * value,
        Alpha::Premultiplied => value,
    };
    shown + (1.0 - opacity) * 0.5
}

/// Whether the markers lead to the end of the picture. The decoder would fill what is missing with
/// grey, and report nothing.
fn jpeg_is_complete(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match bytes {
            [] => return false,
            [0xff, 0xd9, ..] => return true,
            // A segment with a length is skipped whole, as it may hold a thumbnail with its own end.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([*high, *low]));
                bytes.get(2 + length..).unwrap_or_default()
            }
            [_, rest @ ..] => rest,
        };
    }
}

fn undecodable(error: ImageError) -> Problem {
    let cause = error.to_string();
    let cause = cause.trim();
    match error {
        ImageError::Unsupported(_) => {
            problem!("this kind of picture is not supported ({cause}); save it as PNG")
        }
        ImageError::Limits(_) => problem!("the picture is damaged or too large ({cause})"),
        _ => problem!("the picture is damaged ({cause})"),
    }
}
