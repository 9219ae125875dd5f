//! Rows of results as Parquet, a group of rows at a time.

use std::io::{self, Write};
use std::mem;

use parquet::data_type::FloatType;
use parquet::errors::Result;

use super::parquet::{self as columns, ColumnType, FileWriter};
use crate::Ids;

/// A group of rows is held until it is written: 64 MiB.
const GROUP_VALUES: usize = 1 << 24;

#[derive(Debug)]
pub(super) struct ParquetRows {
    file: FileWriter,
    names: Vec<String>,
    ids: Option<(Ids, ColumnType)>,
    /// For each column, its levels and their type, if it has any.
    levels: Vec<Option<(Vec<String>, ColumnType)>>,
    /// The rows that are not yet written.
    values: Vec<f32>,
    written: usize,
}

impl ParquetRows {
    pub(super) fn new(
        names: &[String],
        ids: Option<&Ids>,
        levels: &[Option<Vec<String>>],
    ) -> Result<Self> {
        let ids = ids.map(|ids| (ids.clone(), ColumnType::of_codes(ids.iter())));
        let typed = |column: usize| {
            let levels = levels.get(column)?.clone()?;
            let own = ColumnType::of_codes(levels.iter().map(String::as_str));
            Some((levels, own))
        };
        let levels = Vec::from_iter((0..names.len()).map(typed));
        let types = levels
            .iter()
            .map(|own| own.as_ref().map_or(ColumnType::Single, |own| own.1));
        let first = ids.iter().map(|(ids, own)| own.field(ids.name()));
        let fields = first.chain(types.zip(names).map(|(own, name)| own.field(name)));
        Ok(Self {
            file: columns::start(Result::from_iter(fields)?, None)?,
            names: names.to_vec(),
            ids,
            levels,
            values: Vec::new(),
            written: 0,
        })
    }

    /// The same file with `levels`, whose types its start must tell.
    pub(super) fn with_levels(&self, levels: &[Option<Vec<String>>]) -> io::Result<Self> {
        if self.written + self.values.len() > 0 {
            return Err(io::Error::other("the levels must come before the rows"));
        }
        let ids = self.ids.as_ref().map(|(ids, _)| ids);
        Ok(Self::new(&self.names, ids, levels)?)
    }

    pub(super) fn append(&mut self, out: &mut impl Write, values: &[f32]) -> io::Result<()> {
        self.values.extend_from_slice(values);
        if self.values.len() >= GROUP_VALUES {
            self.write_group()?;
            out.write_all(&mem::take(self.file.inner_mut()))?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self, out: &mut impl Write) -> io::Result<()> {
        if !self.values.is_empty() {
            self.write_group()?;
        }
        out.write_all(&self.file.into_inner()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let rows = self.values.chunks_exact(self.names.len());
        let mut group = self.file.next_row_group()?;
        if let Some((ids, own)) = &self.ids {
            let numbers = self.written..self.written + rows.len();
            own.write(&mut group, numbers.map(|row| ids.get(row)))?;
        }
        for (column, levels) in self.levels.iter().enumerate() {
            let values = rows.clone().map(|row| row[column]);
            match levels {
                Some((levels, own)) => {
                    let level = |index: f32| levels.get(index as usize).map(String::as_str);
                    own.write(&mut group, values.map(level))?;
                }
                None => columns::write::<FloatType>(&mut group, values.map(Some))?,
            }
        }
        group.close()?;
        self.written += rows.len();
        self.values.clear();
        Ok(())
    }
}

/// A whole file, whose `rows` each have some IDs and then some numbers.
pub(crate) fn id_rows_as_parquet<const IDS: usize>(
    names: &[impl AsRef<str>],
    rows: &[([&str; IDS], impl AsRef<[f32]>)],
) -> Result<Vec<u8>> {
    let ids = |column: usize| rows.iter().map(move |(ids, _)| ids[column]);
    let types = Vec::from_iter((0..names.len()).map(|column| match column < IDS {
        true => ColumnType::of_codes(ids(column)),
        false => ColumnType::Single,
    }));
    let fields = types
        .iter()
        .zip(names)
        .map(|(own, name)| own.field(name.as_ref()));
    let mut file = columns::start(Result::from_iter(fields)?, None)?;
    let mut group = file.next_row_group()?;
    for (column, own) in types.iter().enumerate().take(IDS) {
        own.write(&mut group, ids(column).map(Some))?;
    }
    for column in 0..names.len() - IDS {
        let values = rows
            .iter()
            .map(|(_, numbers)| Some(numbers.as_ref()[column]));
        columns::write::<FloatType>(&mut group, values)?;
    }
    group.close()?;
    file.into_inner()
}
