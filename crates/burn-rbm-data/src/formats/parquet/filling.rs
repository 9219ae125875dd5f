//! A Parquet file written again with its gaps filled, as Parquet or as text.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use bytes::Bytes;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::RowGroupMetaData;

use super::damage::{damaged, guarded};
use super::kind::Kind;
use super::physical::{Physical, with_physical};
use super::source::Source;
use crate::dataset::{KeptText, Refill};
use crate::error::{Parsed, problem, quoted};
use crate::form::Form;
use crate::formats::table;
use crate::formats::typed::{self, Column, Frame};
use crate::roles::Roles;
use crate::write::parquet::{self as output, ColumnType, GroupWriter};
use crate::{Dataset, spreadsheet};

/// Where Arrow repeats the types of the columns.
const ARROW_SCHEMA: &str = "ARROW:schema";

#[derive(Debug)]
struct ParquetFile(Bytes);

/// A column, with the fills of its gaps.
struct Filled {
    cells: Column,
    /// A row and its new cell, by rising rows.
    fills: Vec<(usize, String)>,
}

pub(super) fn kept(source: &Source, roles: &Roles) -> KeptText {
    KeptText {
        table: Arc::new(ParquetFile(source.bytes.clone())),
        form: Form::PLAIN,
        cells: roles.values().collect(),
    }
}

impl Refill for ParquetFile {
    fn as_text(&self, dataset: &Dataset, cells: &[usize], fills: &[f32]) -> Parsed<String> {
        let source = Source::open(self.0.clone())?;
        if let Some(field) = source.fields.iter().find(|field| field.leaf.is_none()) {
            let name = quoted(&field.name);
            return Err(problem!(
                "text cannot hold the nested column {name}; write .parquet"
            ));
        }
        text(&source, filled_columns(&source, dataset, cells, fills)?)
    }

    fn as_parquet(&self, dataset: &Dataset, cells: &[usize], fills: &[f32]) -> Parsed<Vec<u8>> {
        let source = Source::open(self.0.clone())?;
        let filled = filled_columns(&source, dataset, cells, fills)?.into_iter();
        let by_leaf = filled.filter_map(|(field, own)| Some((source.fields[field].leaf?, own)));
        guarded(|| parquet(&source, &by_leaf.collect()))
    }
}

/// The fields that have gaps.
fn filled_columns(
    source: &Source,
    dataset: &Dataset,
    cells: &[usize],
    fills: &[f32],
) -> Parsed<HashMap<usize, Filled>> {
    let mut by_column = vec![Vec::new(); cells.len()];
    dataset.for_each_fill(fills, |row, column, fill| {
        by_column[column].push((row, fill))
    });
    let mut filled = HashMap::new();
    for (column, fills) in by_column
        .iter()
        .enumerate()
        .filter(|(_, fills)| !fills.is_empty())
    {
        let own = source.columns(&[cells[column]])?.remove(0);
        let words = words(&own, dataset, column);
        let spelled = |&(row, fill): &(usize, f32)| {
            let word = words
                .get(fill as usize)
                .filter(|_| fill >= 0.0 && fill.fract() == 0.0);
            (row, word.cloned().unwrap_or_else(|| fill.to_string()))
        };
        let fills = fills.iter().map(spelled).collect();
        filled.insert(cells[column], Filled { cells: own, fills });
    }
    Ok(filled)
}

/// How the file spells the values 0, 1, … of a `column` of the matrix, if they are levels or answers.
fn words(own: &Column, dataset: &Dataset, column: usize) -> Vec<String> {
    let Some(levels) = dataset.levels(column) else {
        let answers = match own.form {
            typed::Form::Boolean => table::answers_like("True"),
            _ => own
                .distinct()
                .iter()
                .find_map(|word| table::answers_like(word)),
        };
        return answers.into_iter().flatten().collect();
    };
    // The level `7` may be `007` in the file.
    let mut words = levels.to_vec();
    let is_known = |&row: &usize| {
        dataset
            .gaps()
            .is_none_or(|gaps| gaps.get(row, column) == 0.0)
    };
    for row in (0..own.len()).filter(is_known) {
        own.text(row)
            .as_ref()
            .clone_into(&mut words[dataset.matrix().get(row, column) as usize]);
    }
    words
}

impl Filled {
    fn fill(&self, row: usize) -> Option<&str> {
        let found = self.fills.binary_search_by_key(&row, |fill| fill.0);
        found.ok().map(|index| self.fills[index].1.as_str())
    }

    fn text(&self, row: usize) -> Cow<'_, str> {
        self.fill(row)
            .map_or_else(|| self.cells.text(row), Cow::from)
    }

    /// Another type for the column, if its own has no value for some fill.
    fn new_type(&self, kind: Kind) -> Option<ColumnType> {
        let fits = |(_, fill): &(usize, String)| kind.store(fill).is_some();
        if self.fills.iter().all(fits) {
            return None;
        }
        let texts = Vec::from_iter((0..self.cells.len()).map(|row| self.text(row)));
        Some(ColumnType::of(
            texts
                .iter()
                .map(Cow::as_ref)
                .filter(|text| !text.is_empty()),
        ))
    }
}

/// The whole table with commas, and with the `filled` fields in place of the file's.
fn text(source: &Source, mut filled: HashMap<usize, Filled>) -> Parsed<String> {
    let others =
        Vec::from_iter((0..source.fields.len()).filter(|field| !filled.contains_key(field)));
    for (cells, field) in source.columns(&others)?.into_iter().zip(others) {
        filled.insert(
            field,
            Filled {
                cells,
                fills: Vec::new(),
            },
        );
    }
    let columns = Vec::from_iter((0..source.fields.len()).map(|field| &filled[&field]));
    let mut text = String::new();
    spreadsheet::push_line(&mut text, source.names());
    for row in 0..source.rows {
        spreadsheet::push_line(&mut text, columns.iter().map(|column| column.text(row)));
    }
    Ok(text)
}

/// The file with the `filled` columns in place of its own. The others are copied as they are.
fn parquet(source: &Source, filled: &HashMap<usize, Filled>) -> Parsed<Vec<u8>> {
    let described = source.metadata().file_metadata();
    let schema = described.schema_descr();
    let mut fields = schema.root_schema().get_fields().to_vec();
    let mut metadata = described.key_value_metadata().cloned();
    let new_types = filled
        .iter()
        .filter_map(|(&leaf, own)| Some((leaf, own.new_type(Kind::of(&schema.column(leaf)))?)));
    let new_types = HashMap::<_, _>::from_iter(new_types);
    for (&leaf, own) in &new_types {
        let field = &mut fields[schema.get_column_root_idx(leaf)];
        *field = own.field(field.name()).map_err(damaged)?;
        metadata
            .iter_mut()
            .for_each(|all| all.retain(|entry| entry.key != ARROW_SCHEMA));
    }

    let mut file = output::start(fields, metadata).map_err(damaged)?;
    let mut first = 0;
    for (index, group) in source.metadata().row_groups().iter().enumerate() {
        let rows = first..first + group.num_rows() as usize;
        let mut out = file.next_row_group().map_err(damaged)?;
        for leaf in 0..schema.num_columns() {
            match (filled.get(&leaf), new_types.get(&leaf)) {
                (Some(own), Some(new)) => {
                    let texts = Vec::from_iter(rows.clone().map(|row| own.text(row)));
                    let cells = texts
                        .iter()
                        .map(|text| (!text.is_empty()).then_some(&**text));
                    new.write(&mut out, cells).map_err(damaged)?;
                }
                (Some(own), None) => with_physical!(
                    schema.column(leaf),
                    patch(source, [index, leaf], first, own, &mut out)
                )?,
                (None, _) => copy(source, group, leaf, &mut out)?,
            }
        }
        out.close().map_err(damaged)?;
        first = rows.end;
    }
    file.into_inner().map_err(damaged)
}

/// Writes a column of the group that starts at row `first`, with its own values but for the fills.
fn patch<T: Physical>(
    source: &Source,
    [group, leaf]: [usize; 2],
    first: usize,
    column: &Filled,
    out: &mut GroupWriter,
) -> Parsed<()> {
    let kind = Kind::of(&source.descriptor(leaf));
    let mut cells = Vec::new();
    source.for_each_cell::<T>(group, leaf, |cell| {
        let stored = |fill: &str| {
            let value = kind.store(fill).and_then(T::value);
            value.ok_or_else(|| {
                problem!(
                    "{} does not fit the type of its column; write .csv",
                    quoted(fill)
                )
            })
        };
        let fill = column.fill(first + cells.len()).map(stored).transpose()?;
        cells.push(fill.or_else(|| cell.cloned()));
        Ok(())
    })?;
    output::write::<T>(out, cells.into_iter()).map_err(damaged)
}

fn copy(
    source: &Source,
    group: &RowGroupMetaData,
    leaf: usize,
    out: &mut GroupWriter,
) -> Parsed<()> {
    let chunk = ColumnCloseResult {
        bytes_written: group.column(leaf).compressed_size() as u64,
        rows_written: group.num_rows() as u64,
        metadata: group.column(leaf).clone(),
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    out.append_column(&source.bytes, chunk).map_err(damaged)
}
