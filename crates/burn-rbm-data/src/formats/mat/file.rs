//! The variables of a file, listed without inflating their values.

use std::borrow::Cow;
use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::parts::{COMPRESSED, MATRIX, Part, Parts, TAG_BYTES, damaged};
use super::variable::Variable;
use super::version;
use crate::error::Parsed;
use crate::formats::compression;
use crate::formats::element::ByteOrder;

/// Room for a class, the most dimensions and the longest name.
const START_BYTES: u64 = 4096;

pub(super) struct Entry<'a> {
    pub(super) variable: Variable,
    part: Part<'a>,
    /// The size of the matrix with its tag, once inflated.
    claimed: u64,
}

/// All of a variable.
pub(super) struct Loaded<'a> {
    bytes: Cow<'a, [u8]>,
    start: usize,
    order: ByteOrder,
}

pub(super) fn entries(bytes: &[u8]) -> Parsed<Vec<Entry<'_>>> {
    let (order, body) = version::open(bytes)?;
    let (mut parts, mut entries) = (Parts::new(body, order), Vec::new());
    while !parts.is_empty() {
        let entry = Entry::new(parts.next()?)?;
        // MATLAB keeps the contents of objects in a last variable without a name.
        if !entry.variable.name.is_empty() {
            entries.push(entry);
        }
    }
    Ok(entries)
}

impl<'a> Entry<'a> {
    fn new(part: Part<'a>) -> Parsed<Self> {
        let mut start = Vec::new();
        let (code, length, mut parts) = if part.code == COMPRESSED {
            // A fault further on only matters if this variable is loaded.
            let mut decoder = ZlibDecoder::new(part.data).take(START_BYTES);
            let outcome = decoder.read_to_end(&mut start);
            if start.len() < TAG_BYTES && outcome.is_err() {
                return Err(damaged("a variable cannot be decompressed"));
            }
            let (code, length, _) = Parts::new(&start, part.order).tag()?;
            (code, length, Parts::new(&start[TAG_BYTES..], part.order))
        } else {
            (part.code, part.data.len(), part.inside())
        };
        if code != MATRIX {
            return Err(damaged("it holds something other than variables"));
        }
        Ok(Self {
            variable: Variable::read(&mut parts)?,
            part,
            claimed: length as u64 + TAG_BYTES as u64,
        })
    }

    /// `file_bytes` is the size of the file, which bounds what it may inflate to.
    pub(super) fn load(&self, file_bytes: usize) -> Parsed<Loaded<'a>> {
        let (bytes, start) = if self.part.code == COMPRESSED {
            // Past any padding, so that the stream reaches its end and verifies its checksum.
            let most = self.claimed + TAG_BYTES as u64;
            let decoder = ZlibDecoder::new(self.part.data).take(most);
            let bytes = compression::inflate(decoder, self.claimed, file_bytes)?;
            if bytes.len() as u64 == most {
                return Err(damaged("a variable is longer than it claims"));
            }
            (bytes.into(), TAG_BYTES)
        } else {
            (self.part.data.into(), 0)
        };
        Ok(Loaded {
            bytes,
            start,
            order: self.part.order,
        })
    }
}

impl Loaded<'_> {
    /// The parts that follow the name.
    pub(super) fn values(&self) -> Parsed<Parts<'_>> {
        let mut parts = Parts::new(self.bytes.get(self.start..).unwrap_or_default(), self.order);
        Variable::read(&mut parts)?;
        Ok(parts)
    }
}

impl AsRef<Variable> for Entry<'_> {
    fn as_ref(&self) -> &Variable {
        &self.variable
    }
}
