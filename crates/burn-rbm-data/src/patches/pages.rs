//! The pictures within a file: one, or each page of a TIFF.

use std::fmt;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::error::Result;
use crate::{file, limits};

#[derive(Clone, Copy)]
pub(super) struct Page<'a> {
    path: &'a Path,
    /// `None` if the file has no other pages.
    place: Option<Place>,
}

#[derive(Clone, Copy)]
struct Place {
    /// From 1.
    number: usize,
    /// Where the page's tags are in the file.
    offset: u64,
}

/// A file that cannot be opened counts as one page, and reading that names the fault.
pub(super) fn of(path: &Path) -> Vec<Page<'_>> {
    let page = |place| Page { path, place };
    match places(path) {
        Some(places) => places.into_iter().map(Some).map(page).collect(),
        None => vec![page(None)],
    }
}

/// `None` unless it is a TIFF with several pages.
fn places(path: &Path) -> Option<Vec<Place>> {
    const PREVIEW_OR_MASK: u32 = 0b101;
    // A pipe could not be read a second time.
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut decoder = Decoder::new(BufReader::new(file))
        .ok()
        .filter(Decoder::more_images)?;
    let mut places = Vec::new();
    let mut is_sound = true;
    for number in 1.. {
        let offset = decoder.ifd_pointer()?.0;
        let kind = decoder.get_tag_u32(Tag::NewSubfileType).unwrap_or_default();
        if kind & PREVIEW_OR_MASK == 0 || !is_sound {
            places.push(Place { number, offset });
        }
        if !decoder.more_images() {
            break;
        }
        is_sound = decoder.next_image().is_ok();
        if decoder.ifd_pointer()?.0 == offset {
            // The next page's tags are lost. No page starts at 0, so reading it names the fault.
            places.push(Place {
                number: number + 1,
                offset: 0,
            });
            break;
        }
    }
    Some(places).filter(|places| !places.is_empty())
}

/// Holds one file at a time, so that it is read once for all its pages.
#[derive(Default)]
pub(super) struct PageReader<'a> {
    path: Option<&'a Path>,
    bytes: Vec<u8>,
}

impl<'a> PageReader<'a> {
    /// A file whose first picture is this page.
    pub(super) fn read(&mut self, page: Page<'a>) -> Result<&[u8]> {
        if self.path != Some(page.path) {
            *self = Self::default();
            self.bytes = file::load(page.path, limits::PICTURE_BYTES)?;
            self.path = Some(page.path);
        }
        if let Some(place) = page.place {
            point_at(&mut self.bytes, place.offset);
        }
        Ok(&self.bytes)
    }
}

/// The decoder reads only the page that a TIFF's header points at.
fn point_at(file: &mut [u8], offset: u64) {
    let (field, pointer) = match file {
        [b'I', b'I', b'*', ..] => (4..8, (offset as u32).to_le_bytes().to_vec()),
        [b'M', b'M', 0, b'*', ..] => (4..8, (offset as u32).to_be_bytes().to_vec()),
        [b'I', ..] => (8..16, offset.to_le_bytes().to_vec()),
        _ => (8..16, offset.to_be_bytes().to_vec()),
    };
    if let Some(field) = file.get_mut(field) {
        field.copy_from_slice(&pointer);
    }
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Some(place) => write!(f, "{}, page {}", self.path.display(), place.number),
            None => write!(f, "{}", self.path.display()),
        }
    }
}
