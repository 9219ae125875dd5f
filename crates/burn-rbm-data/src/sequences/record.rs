//! The records of a FASTA file, as it has them.

use needletail::FastxReader;
use needletail::parser::FastaReader;

use crate::error::{Parsed, problem, quoted};
use crate::limits;

/// HH-suite puts these among the sequences of an A3M file.
const ANNOTATIONS: [&str; 5] = ["ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_dssp"];

#[derive(Debug)]
pub(crate) struct Record {
    /// Without its first `>`.
    pub(crate) header: String,
    /// Without white space.
    pub(crate) characters: Vec<u8>,
}

impl Record {
    /// The header's first word.
    pub(crate) fn name(&self) -> &str {
        let mut words = self.header.trim_start_matches('>').split_whitespace();
        words.next().unwrap_or_default()
    }

    /// Such as `sequence 3 ("BPT1_BOVIN")`.
    pub(crate) fn cited(&self, row: usize) -> String {
        format!("sequence {} ({})", row + 1, quoted(self.name()))
    }
}

/// Whether a trimmed line says nothing of a sequence.
pub(crate) fn is_comment(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', ';'])
}

/// The records in these `lines`, of which the first that is no comment must be a header.
pub(crate) fn records<'a>(lines: impl Iterator<Item = &'a str>) -> Parsed<Vec<Record>> {
    // The parser takes no comment, and no header at the very end.
    let lines = lines.map(str::trim).filter(|line| !is_comment(line));
    let text = String::from_iter(lines.chain([""]).flat_map(|line| [line, "\n"]));
    let mut reader = FastaReader::new(text.as_bytes());
    let mut records = Vec::new();
    while let Some(parsed) = reader.next() {
        let parsed = parsed.map_err(|error| problem!("it is not valid FASTA: {error}"))?;
        let mut characters = parsed.raw_seq().to_vec();
        characters.retain(|character| !character.is_ascii_whitespace());
        let header = String::from_utf8_lossy(parsed.id()).into_owned();
        let record = Record { header, characters };
        if !ANNOTATIONS.contains(&record.name()) {
            records.push(record);
            limits::check_text_rows(records.len())?;
        }
    }
    Ok(records)
}
