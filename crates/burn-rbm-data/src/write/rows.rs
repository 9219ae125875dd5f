//! Streaming rows of results to a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::npy;
use super::parquet_rows::ParquetRows;
use crate::atomic::{self, AtomicFile, failed, invalid};
use crate::{Ids, Result, spreadsheet};

/// Writes rows to `.npy`, `.parquet` (both float32) or `.csv`, as the extension says. Nothing appears
/// or is replaced until [`finish`](Self::finish).
#[derive(Debug)]
pub struct RowWriter {
    path: PathBuf,
    file: AtomicFile,
    encoding: Encoding,
    /// An entry a column, or none at all.
    levels: Vec<Option<Vec<String>>>,
    columns: usize,
    rows: usize,
    written: usize,
}

#[derive(Debug)]
enum Encoding {
    Npy,
    Csv(Option<Ids>),
    Parquet(Box<ParquetRows>),
}

impl RowWriter {
    /// Starts a file of `rows` rows. CSV and Parquet get the names, and the IDs as their first
    /// column; NPY holds neither.
    pub fn create(
        path: &Path,
        rows: usize,
        column_names: &[String],
        ids: Option<&Ids>,
    ) -> Result<Self> {
        Self::start(path, rows, column_names, ids).map_err(failed(path))
    }

    /// Takes the values of each column that has `levels` as their indices, and writes the levels.
    /// NPY can hold only those that are numbers.
    pub fn with_levels(mut self, levels: Vec<Option<Vec<String>>>) -> Result<Self> {
        if levels.len() != self.columns {
            let (lists, columns) = (levels.len(), self.columns);
            let error = invalid(format!("there are levels for {lists} of {columns} columns"));
            return Err(failed(&self.path)(error));
        }
        let word = (levels.iter().flatten().flatten()).find(|level| level.parse::<f32>().is_err());
        if let (Encoding::Npy, Some(word)) = (&self.encoding, word) {
            let error = invalid(format!(
                "NPY cannot hold a level such as {word:?}; write .csv"
            ));
            return Err(failed(&self.path)(error));
        }
        if let Encoding::Parquet(rows) = &mut self.encoding {
            **rows = rows.with_levels(&levels).map_err(failed(&self.path))?;
        }
        let has_levels = levels.iter().any(Option::is_some);
        Ok(Self {
            levels: if has_levels { levels } else { Vec::new() },
            ..self
        })
    }

    /// Appends whole rows.
    pub fn write(&mut self, values: &[f32]) -> Result<()> {
        self.append(values).map_err(failed(&self.path))
    }

    /// Puts the file in place, if every row was written.
    pub fn finish(mut self) -> Result<()> {
        match self.encoding {
            _ if self.written != self.rows => Err(invalid(format!(
                "only {} of {} rows were written",
                self.written, self.rows
            ))),
            Encoding::Parquet(rows) => rows.finish(&mut self.file),
            _ => Ok(()),
        }
        .and_then(|()| atomic::commit(self.file))
        .map_err(failed(&self.path))
    }

    fn start(path: &Path, rows: usize, names: &[String], ids: Option<&Ids>) -> io::Result<Self> {
        let encoding = match path.extension().map(|text| text.to_ascii_lowercase()) {
            Some(extension) if extension == "npy" => Encoding::Npy,
            Some(extension) if extension == "csv" => Encoding::Csv(ids.cloned()),
            Some(extension) if extension == "parquet" => {
                Encoding::Parquet(Box::new(ParquetRows::new(names, ids, &[])?))
            }
            _ => return Err(invalid("the name must end in .npy or .csv or .parquet")),
        };
        if names.is_empty() {
            return Err(invalid("there are no columns"));
        }
        if let Some(ids) = ids.filter(|ids| ids.len() != rows) {
            return Err(invalid(format!(
                "there are {} IDs for {rows} rows",
                ids.len()
            )));
        }
        let mut file = atomic::create(path)?;
        match encoding {
            Encoding::Npy => npy::write_header(&mut file, &[rows, names.len()])?,
            Encoding::Parquet(_) => {}
            Encoding::Csv(_) => {
                let names = ids
                    .map(Ids::name)
                    .into_iter()
                    .chain(names.iter().map(String::as_str));
                let fields: Vec<_> = names.map(spreadsheet::field).collect();
                writeln!(file, "{}", fields.join(","))?;
            }
        }
        Ok(Self {
            path: path.to_owned(),
            file,
            encoding,
            levels: Vec::new(),
            columns: names.len(),
            rows,
            written: 0,
        })
    }

    fn append(&mut self, values: &[f32]) -> io::Result<()> {
        let (count, columns) = (values.len(), self.columns);
        if !count.is_multiple_of(columns) {
            return Err(invalid(format!(
                "{count} values do not fill rows of {columns} columns"
            )));
        }
        if count / columns > self.rows - self.written {
            return Err(invalid(format!(
                "more than the {} announced rows were written",
                self.rows
            )));
        }
        for (value, levels) in values.iter().zip(self.levels.iter().cycle()) {
            if let Some(levels) = levels
                && !(value.fract() == 0.0 && (0.0..levels.len() as f32).contains(value))
            {
                return Err(invalid(format!("{value} is not the index of a level")));
            }
        }
        let out = &mut self.file;
        let level = |column: usize, value: f32| {
            Some(
                self.levels
                    .get(column)?
                    .as_ref()?
                    .get(value as usize)?
                    .as_str(),
            )
        };
        match &mut self.encoding {
            Encoding::Parquet(rows) => rows.append(out, values)?,
            Encoding::Npy if self.levels.is_empty() => npy::write_values(out, values)?,
            Encoding::Npy => {
                let number = |(&value, column)| {
                    level(column, value)
                        .and_then(|level| level.parse().ok())
                        .unwrap_or(value)
                };
                let numbers = values.iter().zip((0..columns).cycle()).map(number);
                npy::write_values(out, &Vec::from_iter(numbers))?;
            }
            Encoding::Csv(ids) => {
                for (row, values) in (self.written..).zip(values.chunks(columns)) {
                    write_csv_row(
                        out,
                        ids.as_ref().and_then(|ids| ids.get(row)),
                        values,
                        level,
                    )?;
                }
            }
        }
        self.written += count / columns;
        Ok(())
    }
}

fn write_csv_row<'a>(
    out: &mut impl Write,
    id: Option<&str>,
    values: &[f32],
    level: impl Fn(usize, f32) -> Option<&'a str>,
) -> io::Result<()> {
    if let Some(id) = id {
        write!(out, "{},", spreadsheet::field(id))?;
    }
    for (column, &value) in values.iter().enumerate() {
        let separator = if column == 0 { "" } else { "," };
        // Both forms have the fewest digits that read back exactly; `{}` would spell out 1e-30.
        if let Some(level) = level(column, value) {
            write!(out, "{separator}{}", spreadsheet::field(level))?;
        } else if value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
            write!(out, "{separator}{value}")?;
        } else {
            write!(out, "{separator}{value:e}")?;
        }
    }
    writeln!(out)
}
