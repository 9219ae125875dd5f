//! Bytes to text and back: in the encoding of a byte-order mark, or else in the caller's.

use std::borrow::Cow;

use super::Input;
use crate::error::{Parsed, Problem, problem};
use crate::form::Form;

/// Bounds the memory that the cells of one row can take.
const MAX_LINE_BYTES: usize = 32 << 20;

/// Whether the file has too few control characters to be binary.
pub(super) fn is_text(input: Input) -> bool {
    let start = start(input);
    let is_control = |byte: &u8| matches!(byte, 1..=8 | 14..=25 | 28..=31);
    let controls = start.bytes().filter(is_control).count();
    controls <= 1 + start.len() / 100
}

pub(super) fn decode(input: Input<'_>) -> Parsed<Cow<'_, str>> {
    let form = Form::of(input.bytes, input.options.encoding);
    let mut bytes = &input.bytes[form.mark..];
    if form.encoding.is_ascii_compatible() {
        // DOS programs end text with Ctrl-Z.
        bytes = bytes.strip_suffix(b"\x1a").unwrap_or(bytes);
    }
    let Some(text) = (form.encoding).decode_without_bom_handling_and_without_replacement(bytes)
    else {
        let fault = problem!(
            "line {} is not {} text",
            faulty_line(form, bytes),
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

/// The line of the first bytes that are not in the encoding.
fn faulty_line(form: Form, bytes: &[u8]) -> usize {
    let mut decoder = form.encoding.new_decoder_without_bom_handling();
    let room = decoder.max_utf8_buffer_length_without_replacement(bytes.len());
    let mut sound = String::with_capacity(room.unwrap_or_default());
    let _ = decoder.decode_to_string_without_replacement(bytes, &mut sound, true);
    line_after(&sound)
}
