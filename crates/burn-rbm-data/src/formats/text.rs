//! Bytes to text and back: in the encoding of a byte-order mark, or else in the caller's.

use std::borrow::Cow;
use std::io::{self, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Input;
use crate::error::{Parsed, Problem, problem, quoted};

/// Bounds the memory that the cells of one row can take.
const MAX_LINE_BYTES: usize = 32 << 20;

/// How a file holds its text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Form {
    encoding: &'static Encoding,
    /// The length of the byte-order mark.
    mark: usize,
}

impl Form {
    pub(super) const PLAIN: Self = Self {
        encoding: UTF_8,
        mark: 0,
    };

    pub(super) fn of(input: Input) -> Self {
        let (encoding, mark) =
            Encoding::for_bom(input.bytes).unwrap_or((input.options.encoding.0, 0));
        Self { encoding, mark }
    }

    /// Writes a whole file.
    pub(super) fn write(self, out: &mut impl Write, text: &str) -> io::Result<()> {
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

    /// The line of the first bytes that are not in the encoding.
    fn faulty_line(self, bytes: &[u8]) -> usize {
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
        let mut sound = String::with_capacity(room.unwrap_or_default());
        let _ = decoder.decode_to_string_without_replacement(bytes, &mut sound, true);
        line_after(&sound)
    }
}

/// Whether the file has too few control characters to be binary.
pub(super) fn is_text(input: Input) -> bool {
    let start = start(input);
    let is_control = |byte: &u8| matches!(byte, 1..=8 | 14..=25 | 28..=31);
    let controls = start.bytes().filter(is_control).count();
    controls <= 1 + start.len() / 100
}

pub(super) fn decode(input: Input<'_>) -> Parsed<Cow<'_, str>> {
    let form = Form::of(input);
    let mut bytes = &input.bytes[form.mark..];
    if form.encoding.is_ascii_compatible() {
        // DOS programs end text with Ctrl-Z.
        bytes = bytes.strip_suffix(b"\x1a").unwrap_or(bytes);
    }
    let Some(text) = (form.encoding).decode_without_bom_handling_and_without_replacement(bytes)
    else {
        let fault = problem!(
            "line {} is not {} text",
            form.faulty_line(bytes),
            form.encoding.name()
        );
        return Err(match form.mark {
            0 => fault.of_encoding(),
            _ => problem!("{fault}, though the file's byte-order mark says so; save it again"),
        });
    };
    if let Some(offset) = text.find('\0') {
        return Err(nul_byte(&text[..offset]));
    }
    let mut blocks = text.as_bytes().chunks_exact(MAX_LINE_BYTES);
    if blocks.any(|block| !block.iter().any(|byte| matches!(byte, b'\n' | b'\r'))) {
        return Err(problem!(
            "a line is longer than the limit of {} MiB; put each example on its own line",
            MAX_LINE_BYTES >> 20
        ));
    }
    Ok(text)
}

fn nul_byte(before: &str) -> Problem {
    match line_after(before) {
        1 => problem!("line 1 holds a NUL byte, so the file is binary, damaged, or UTF-16 without a byte-order mark").of_encoding(),
        line => problem!("line {line} holds a NUL byte; remove it, or copy the file again"),
    }
}

/// The first lines or so, by which to tell one text format from another.
pub(super) fn start(input: Input<'_>) -> Cow<'_, str> {
    const START_BYTES: usize = 1 << 16;
    let start = &input.bytes[..input.bytes.len().min(START_BYTES)];
    input.options.encoding.0.decode(start).0
}

/// Each line and its number from 1, whatever ends it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().flat_map(|line| line.split('\r')).zip(1..)
}

/// The number from 1 of the line that goes on after this text.
pub(super) fn line_after(before: &str) -> usize {
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}
