//! FASTA, A2M and A3M: a categorical column for each site of an alignment.

use std::sync::Arc;

use super::{Format, Input, text};
use crate::categorical::Levels;
use crate::error::{Parsed, problem};
use crate::gaps::{GapList, with_stand_ins};
use crate::matrix::MatrixBuilder;
use crate::sequences::{Alignment, Symbol, is_comment, records};
use crate::{Dataset, Ids, Orientation, ReadOptions};

pub(super) const FORMAT: Format = Format {
    name: "FASTA",
    has_named_arrays: false,
    recognises,
    header: None,
    dataset,
    labels: |_| {
        Err(problem!(
            "this is a FASTA file of sequences; give a column with a value for each"
        ))
    },
};

/// A table's first column may be called `>50`, but what follows that is not mostly letters.
fn recognises(input: Input) -> bool {
    let start = text::start(input);
    let lines = text::lines(&start).map(|(line, _)| line.trim());
    let mut lines = lines.filter(|line| !is_comment(line));
    if !lines.next().is_some_and(|line| line.starts_with('>')) {
        return false;
    }
    let (headers, others): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('>'));
    let is_letters = |line: &&&str| {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || b"-.*?~ ".contains(byte);
        let has_cells = line.contains([',', ';', '\t', '|']);
        !has_cells && 4 * line.bytes().filter(is_letter).count() > 3 * line.len()
    };
    match others.len() {
        0 => !headers.is_empty() || !start.contains([',', ';', '\t']),
        count => 2 * others.iter().filter(is_letters).count() >= count,
    }
}

fn dataset(input: Input) -> Parsed<Dataset> {
    let options = input.options;
    require_no_table_options(options)?;
    let text = text::decode(input)?;
    let records = records(text::lines(&text).map(|(line, _)| line))?;
    let alignment = Alignment::new(records, options.alphabet, options.width())?;

    let mut dataset = coded(&alignment, options)?;
    let sites = 1..=alignment.sites();
    let letters = alignment.alphabet.letters().chars();
    let levels = Some(Vec::from_iter(letters.map(String::from)));
    let names = alignment.records.iter().map(|each| each.name().to_owned());
    dataset.alphabet = Some(alignment.alphabet);
    dataset.levels = Levels::new(vec![levels; alignment.sites()]);
    dataset.column_names = Some(sites.map(|site| format!("site{site}")).collect());
    dataset.ids = Some(Ids::new("name".to_owned(), names.collect()));
    dataset.notices.extend(alignment.notice());
    dataset.alignment = options.keeps_text.then(|| Arc::new(alignment));
    Ok(dataset)
}

/// The level at each site. An ambiguous letter is a missing value.
fn coded(alignment: &Alignment, options: &ReadOptions) -> Parsed<Dataset> {
    let symbols = symbols(alignment, options);
    let rows = alignment.records.len();
    let mut matrix = MatrixBuilder::new(alignment.sites());
    let mut unknown = GapList::new(alignment.sites());
    let mut levels = vec![0; alignment.sites()];
    for row in 0..rows {
        for (site, character) in alignment.row(row).enumerate() {
            levels[site] = match symbols[usize::from(character)] {
                Symbol::Level(level) => level,
                Symbol::Ambiguous if options.gaps => {
                    unknown.push(row, site);
                    0
                }
                _ if options.alphabet.is_some() => {
                    return Err(alignment.foreign(row, site, character));
                }
                _ => return Err(Alignment::doubt(alignment.foreign(row, site, character))),
            };
        }
        matrix.push_bytes(&levels);
    }
    let mut dataset = Dataset::from(matrix.finish());
    if let Some(gaps) = unknown.finish(rows) {
        dataset.matrix = with_stand_ins(&dataset.matrix, &gaps);
        dataset.gaps = Some(gaps);
    }
    dataset.gap_value = options.gap_value.as_ref().map(|gap| gap.text.clone());
    Ok(dataset)
}

/// What each byte stands for. The gap value makes one more letter a missing value.
fn symbols(alignment: &Alignment, options: &ReadOptions) -> [Symbol; 256] {
    let symbol = |character| alignment.alphabet.symbol(character);
    let missing = match options.gap_value.as_ref().map(|gap| gap.text.as_bytes()) {
        Some(&[character]) => Some(symbol(character)).filter(|own| *own != Symbol::Foreign),
        _ => None,
    };
    std::array::from_fn(|character| match symbol(character as u8) {
        own if Some(own) == missing => Symbol::Ambiguous,
        own => own,
    })
}

fn require_no_table_options(options: &ReadOptions) -> Parsed<()> {
    if options.alphabet.is_none() && options.width().is_some() {
        return Err(problem!(
            "this is a FASTA file of sequences, but the model was not trained on one"
        ));
    }
    if options.requested_columns().next().is_some()
        || options.orientation != Orientation::RowPerExample
    {
        return Err(problem!(
            "this is a FASTA file, which has no columns to name or to transpose; labels and weights go in files of their own"
        ));
    }
    Ok(())
}
