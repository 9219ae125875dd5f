//! An open Parquet file, whose columns are decoded as they are asked for.

use bytes::Bytes;
use parquet::basic::Repetition;
use parquet::column::reader::ColumnReaderImpl;
use parquet::file::metadata::ParquetMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::ColumnDescPtr;

use super::damage::{damaged, guarded};
use super::kind::Kind;
use super::pages::{Budget, Pages};
use super::pandas::{self, Notes};
use super::physical::{Physical, with_physical};
use crate::error::{Parsed, Problem, problem};
use crate::formats::typed::{self, Column, Frame, Value};
use crate::roles::column_place;
use crate::{Hint, limits};

const MAGIC: &[u8] = b"PAR1";

/// So many rows of a column are decoded at a time.
const BATCH: usize = 1024;

/// Text may start with these letters too, but does not go on with a control character.
pub(super) fn is_one(bytes: &[u8]) -> bool {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    bytes.starts_with(MAGIC) && bytes.get(MAGIC.len()).is_some_and(is_binary)
}

pub(super) struct Source {
    pub(super) bytes: Bytes,
    reader: SerializedFileReader<Bytes>,
    pub(super) rows: usize,
    /// pandas' index comes first, as it does in CSV.
    pub(super) fields: Vec<Field>,
    /// For the pages as they are stored, and for the cells that they hold.
    budgets: [Budget; 2],
}

pub(super) struct Field {
    /// Empty for an index that has none.
    pub(super) name: String,
    /// Its place among the file's stored columns, unless it is nested.
    pub(super) leaf: Option<usize>,
    pub(super) is_index: bool,
    pub(super) is_categorical: bool,
}

impl Source {
    pub(super) fn open(bytes: Bytes) -> Parsed<Self> {
        let reader = guarded(|| SerializedFileReader::new(bytes.clone()).map_err(damaged))?;
        let mut groups = reader.metadata().row_groups().iter();
        let rows = groups.try_fold(0_usize, |rows, group| {
            rows.checked_add(group.num_rows().try_into().ok()?)
        });
        let rows = rows.ok_or_else(|| damaged("its number of rows is impossible"))?;
        limits::check_text_rows(rows)?;
        let fields = fields(reader.metadata());
        if rows == 0 || fields.is_empty() {
            return Err(problem!("there are no rows of data"));
        }
        Ok(Self {
            budgets: [(); 2].map(|()| Budget::new(bytes.len())),
            bytes,
            reader,
            rows,
            fields,
        })
    }

    pub(super) fn metadata(&self) -> &ParquetMetaData {
        self.reader.metadata()
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.fields.iter().map(|field| field.name.clone()).collect()
    }

    pub(super) fn descriptor(&self, leaf: usize) -> ColumnDescPtr {
        self.metadata().file_metadata().schema_descr().column(leaf)
    }

    /// Calls `visit` with each cell of a column that is not nested, in one group of rows.
    pub(super) fn for_each_cell<T: Physical>(
        &self,
        group: usize,
        leaf: usize,
        mut visit: impl FnMut(Option<&T::T>) -> Parsed<()>,
    ) -> Parsed<()> {
        let group = self.reader.get_row_group(group).map_err(damaged)?;
        let pages = Pages {
            inner: group.get_column_page_reader(leaf).map_err(damaged)?,
            budget: self.budgets[0].clone(),
        };
        let mut reader = ColumnReaderImpl::<T>::new(self.descriptor(leaf), Box::new(pages));
        let mut left = group.metadata().num_rows() as usize;
        let mut levels = Vec::new();
        let mut values = Vec::new();
        while left > 0 {
            let read = reader.read_records(left.min(BATCH), Some(&mut levels), None, &mut values);
            // A file that is over the limit need not be damaged.
            self.budgets[0].spend(0)?;
            let (rows, ..) = read.map_err(damaged)?;
            if rows == 0 {
                return Err(damaged("the column ends too soon"));
            }
            // A column that cannot have nulls has no levels.
            levels.resize(rows, 1);
            let mut present = values.iter();
            for level in levels.drain(..) {
                visit((level == 1).then(|| present.next()).flatten())?;
            }
            values.clear();
            left -= rows;
        }
        Ok(())
    }
}

impl Frame for Source {
    fn rows(&self) -> usize {
        self.rows
    }

    fn fields(&self) -> Vec<typed::Field<'_>> {
        let described = self.fields.iter().map(|field| typed::Field {
            name: Some(&field.name),
            is_index: field.is_index,
            is_categorical: field.is_categorical,
        });
        described.collect()
    }

    fn columns(&self, wanted: &[usize]) -> Parsed<Vec<Column>> {
        // Nulls and repeated values take no room in the file.
        self.budgets[1].spend((self.rows * size_of::<f32>()).saturating_mul(wanted.len()))?;
        let column = |&index: &usize| {
            let field = &self.fields[index];
            let column = field.leaf.ok_or_else(nested).and_then(|leaf| {
                guarded(|| with_physical!(self.descriptor(leaf), decode(self, leaf)))
            });
            column.map_err(|problem| problem.at(column_place(index, Some(&field.name))))
        };
        wanted.iter().map(column).collect()
    }
}

fn decode<T: Physical>(source: &Source, leaf: usize) -> Parsed<Column> {
    let kind = Kind::of(&source.descriptor(leaf));
    let mut column = Column::new(kind.form());
    for group in 0..source.metadata().num_row_groups() {
        source.for_each_cell::<T>(group, leaf, |cell| {
            let value = cell.map(|cell| kind.read(T::stored(cell))).transpose()?;
            if let Some(Value::Text(text)) = &value {
                source.budgets[1].spend(text.len())?;
            }
            column.push(value);
            Ok(())
        })?;
    }
    Ok(column)
}

fn fields(metadata: &ParquetMetaData) -> Vec<Field> {
    let schema = metadata.file_metadata().schema_descr();
    let notes = Notes::among(metadata.file_metadata().key_value_metadata());
    let mut leaves = Vec::from_iter(0..schema.num_columns());
    leaves.dedup_by_key(|leaf| schema.get_column_root_idx(*leaf));
    let field = |leaf: usize| {
        let root = schema.get_column_root(leaf);
        let is_flat =
            root.is_primitive() && root.get_basic_info().repetition() != Repetition::REPEATED;
        Field {
            name: match root.name() {
                name if pandas::is_made_up(name) => String::new(),
                name => name.trim().to_owned(),
            },
            leaf: is_flat.then_some(leaf),
            is_index: notes.is_index(root.name()),
            is_categorical: notes.is_categorical(root.name()),
        }
    };
    let mut fields = Vec::from_iter(leaves.into_iter().map(field));
    fields.sort_by_key(|field| !field.is_index);
    fields
}

fn nested() -> Problem {
    problem!("it is nested, and holds lists, maps or records")
        .advise("give each of their values a column of its own")
        .pass([Hint::IGNORED_COLUMNS], "")
}
