//! The encoding of a text file, in which it can be written again.

use std::borrow::Cow;
use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::quoted;

/// How a file holds its text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub(crate) encoding: &'static Encoding,
    /// The length of the byte-order mark.
    pub(crate) mark: usize,
}

impl Form {
    pub(crate) const PLAIN: Self = Self {
        encoding: UTF_8,
        mark: 0,
    };

    pub(crate) fn of(bytes: &[u8], declared: crate::Encoding) -> Self {
        let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((declared.0, 0));
        Self { encoding, mark }
    }

    /// Writes a whole file.
    pub(crate) fn write(self, out: &mut impl Write, text: &str) -> io::Result<()> {
        let mark = if self.mark > 0 { "\u{feff}" } else { "" };
        for part in [mark, text] {
            // The library only reads UTF-16.
            let mut units = part.encode_utf16();
            if self.encoding == UTF_16LE {
                units.try_for_each(|unit| out.write_all(&unit.to_le_bytes()))?;
            } else if self.encoding == UTF_16BE {
                units.try_for_each(|unit| out.write_all(&unit.to_be_bytes()))?;
            } else {
                out.write_all(&self.encode(part)?)?;
            }
        }
        Ok(())
    }

    fn encode(self, text: &str) -> io::Result<Cow<'_, [u8]>> {
        let (bytes, _, is_lossy) = self.encoding.encode(text);
        if !is_lossy {
            return Ok(bytes);
        }
        let line = text.lines().find(|line| self.encoding.encode(line).2);
        Err(io::Error::other(format!(
            "{}, the table's encoding, cannot spell {}; save the table as UTF-8",
            self.encoding.name(),
            quoted(line.unwrap_or_default())
        )))
    }
}
