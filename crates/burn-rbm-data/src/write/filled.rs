//! Writing a data set with its gaps filled.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use super::RowWriter;
use crate::atomic::{failed, invalid, write_with};
use crate::dataset::KeptText;
use crate::error::Problem;
use crate::sequences::{Alignment, FastaWriter, is_fasta};
use crate::{Dataset, Result};

/// Writes `dataset` with the `fills` in its [gaps](Dataset::gaps), row after row. That of a
/// categorical column is the index of a level. A cell with an
/// [unseen level](crate::UnseenLevels::Gap) keeps it, and its fill is passed over.
///
/// A table that [was kept](crate::ReadOptions::with_text_kept) changes in nothing else, unless `path`
/// ends in `.npy`. It is written as Parquet if `path` ends in `.parquet`, and else as text. Parquet
/// keeps its types, so a column of integers gets its fills rounded. An alignment that was kept is written
/// as FASTA if `path` [says so](is_fasta). Other data is written as a [`RowWriter`] does.
pub fn write_filled(path: &Path, dataset: &Dataset, fills: &[f32]) -> Result<()> {
    let count = dataset.gaps().map_or(0, |gaps| gaps.summary().nonzero());
    if fills.len() as u64 != count || fills.iter().any(|fill| !fill.is_finite()) {
        let error = invalid(format!("each of the {count} gaps needs one finite value"));
        return Err(failed(path)(error));
    }
    if let Some(alignment) = dataset.alignment.as_ref().filter(|_| is_fasta(path)) {
        return write_sequences(path, dataset, alignment, fills);
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if let Some(KeptText { table, form, cells }) = &dataset.text
        && extension != "npy"
    {
        let refused = |problem: Problem| invalid(problem.to_string());
        return write_with(path, |out| match extension == "parquet" {
            true => out.write_all(&table.as_parquet(dataset, cells, fills).map_err(refused)?),
            false => form.write(out, &table.as_text(dataset, cells, fills).map_err(refused)?),
        });
    }
    let mut fills = fills.iter().copied();
    let mut fill = || fills.next().unwrap_or_default();
    let (matrix, columns) = (dataset.matrix(), 0..dataset.matrix().columns());
    let numbered = || columns.clone().map(|column| format!("v{column}")).collect();
    let names: Vec<String> = dataset.column_names().map_or_else(numbered, <[_]>::to_vec);
    let mut levels =
        Vec::from_iter(columns.map(|column| dataset.levels(column).map(<[_]>::to_vec)));
    let unseen_codes = add_unseen(&mut levels, dataset);
    let mut writer =
        RowWriter::create(path, matrix.rows(), &names, dataset.ids())?.with_levels(levels)?;
    let mut values = vec![0.0; matrix.columns()];
    for row in 0..matrix.rows() {
        matrix.copy_row(row, &mut values);
        if let Some(gaps) = dataset.gaps() {
            gaps.for_each_nonzero(row, |column, _| {
                values[column] = fill();
                if let Some(level) = dataset.unseen_level(row, column) {
                    values[column] = unseen_codes[&(column, level)] as f32;
                }
            });
        }
        writer.write(&values)?;
    }
    matrix.check()?;
    writer.finish()
}

/// Headers and insertions stay as they are.
fn write_sequences(
    path: &Path,
    dataset: &Dataset,
    alignment: &Alignment,
    fills: &[f32],
) -> Result<()> {
    let mut filled = HashMap::new();
    dataset.for_each_fill(fills, |row, site, fill| {
        filled.insert((row, site), alignment.alphabet.letter(fill as u8) as u8);
    });
    let mut writer = FastaWriter::create(path)?;
    for (row, record) in alignment.records.iter().enumerate() {
        let characters = alignment.changed(row, |site, own| match filled.get(&(row, site)) {
            Some(letter) if own.is_ascii_lowercase() => letter.to_ascii_lowercase(),
            Some(&letter) => letter,
            None => own,
        });
        writer.write(&record.header, &String::from_utf8_lossy(&characters))?;
    }
    writer.finish()
}

/// Adds the unseen levels to those of their columns, and gives their indices there.
fn add_unseen<'a>(
    levels: &mut [Option<Vec<String>>],
    dataset: &'a Dataset,
) -> HashMap<(usize, &'a str), usize> {
    let mut codes = HashMap::new();
    let Some(unseen) = &dataset.unseen else {
        return codes;
    };
    for row in 0..unseen.cells.rows() {
        unseen.cells.for_each_nonzero(row, |column, _| {
            if let Some((levels, level)) = levels[column].as_mut().zip(unseen.level(row, column)) {
                codes.entry((column, level)).or_insert_with(|| {
                    levels.push(level.to_owned());
                    levels.len() - 1
                });
            }
        });
    }
    codes
}
