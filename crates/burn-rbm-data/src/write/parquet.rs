//! Columns of text as Parquet, each in the type that holds it exactly.

use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{
    BoolType, ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type,
};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::{Type, TypePtr};

use crate::codes::has_twins;
use crate::spelling::is_missing;

/// What pandas calls an index that has no name.
pub(crate) const UNNAMED_INDEX: &str = "__index_level_0__";

pub(crate) type FileWriter = SerializedFileWriter<Vec<u8>>;
pub(crate) type GroupWriter<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

/// The types that we give to columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ColumnType {
    Boolean,
    Integer,
    Single,
    Double,
    Words,
}

impl ColumnType {
    /// The narrowest for these `cells`. Codes such as `007` stay words.
    pub(crate) fn of<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> Self {
        let is_integer = |cell: &str| cell.parse::<i64>().is_ok_and(|own| own.to_string() == cell);
        let is_fraction =
            |cell: &str| cell.contains(['.', 'e', 'E']) && cell.parse().is_ok_and(f64::is_finite);
        if cells.clone().all(is_integer) {
            Self::Integer
        } else if cells.clone().all(|cell| truth(cell).is_some()) {
            Self::Boolean
        } else if cells.all(|cell| is_integer(cell) || is_fraction(cell)) {
            Self::Double
        } else {
            Self::Words
        }
    }

    /// The same for labels, levels or IDs, among which `1.1` and `1.10` must stay apart.
    pub(crate) fn of_codes<'a>(codes: impl Iterator<Item = &'a str> + Clone) -> Self {
        match Self::of(codes.clone()) {
            Self::Double if has_twins(codes) => Self::Words,
            found => found,
        }
    }

    pub(crate) fn field(self, name: &str) -> Result<TypePtr> {
        let physical = match self {
            Self::Boolean => Physical::BOOLEAN,
            Self::Integer => Physical::INT64,
            Self::Single => Physical::FLOAT,
            Self::Double => Physical::DOUBLE,
            Self::Words => Physical::BYTE_ARRAY,
        };
        let field = Type::primitive_type_builder(name, physical)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type((self == Self::Words).then_some(LogicalType::String));
        field.build().map(Arc::new)
    }

    /// Writes the group's next column, which has this type.
    pub(crate) fn write<'a>(
        self,
        group: &mut GroupWriter,
        cells: impl Iterator<Item = Option<&'a str>>,
    ) -> Result<()> {
        match self {
            Self::Boolean => write::<BoolType>(group, cells.map(|cell| truth(cell?))),
            Self::Integer => write::<Int64Type>(group, cells.map(|cell| cell?.parse().ok())),
            Self::Single => write::<FloatType>(group, cells.map(|cell| cell?.parse().ok())),
            Self::Double => write::<DoubleType>(group, cells.map(|cell| cell?.parse().ok())),
            Self::Words => {
                write::<ByteArrayType>(group, cells.map(|cell| cell.map(ByteArray::from)))
            }
        }
    }
}

fn truth(cell: &str) -> Option<bool> {
    cell.to_ascii_lowercase().parse().ok()
}

/// Writes the group's next column.
pub(crate) fn write<T: DataType>(
    group: &mut GroupWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut values = Vec::new();
    let mut levels = Vec::new();
    for cell in cells {
        levels.push(i16::from(cell.is_some()));
        values.extend(cell);
    }
    let lacks_column = || ParquetError::General("there are too many columns".into());
    let mut column = group.next_column()?.ok_or_else(lacks_column)?;
    column
        .typed::<T>()
        .write_batch(&values, Some(&levels), None)?;
    column.close()
}

/// Starts a file in memory.
pub(crate) fn start(fields: Vec<TypePtr>, metadata: Option<Vec<KeyValue>>) -> Result<FileWriter> {
    let schema = Type::group_type_builder("schema")
        .with_fields(fields)
        .build()?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_key_value_metadata(metadata);
    SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build()))
}

/// The cells of a column of a text table.
#[derive(Clone, Default)]
pub(crate) struct TextColumn {
    text: String,
    ends: Vec<usize>,
}

impl TextColumn {
    pub(crate) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    fn cells(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let cells = starts
            .zip(&self.ends)
            .map(|(start, &end)| &self.text[start..end]);
        cells.map(|cell| Some(cell).filter(|cell| !is_missing(cell)))
    }
}

/// A whole file of these `columns`.
pub(crate) fn table(names: &[String], columns: &[TextColumn]) -> Result<Vec<u8>> {
    let types = columns
        .iter()
        .map(|column| ColumnType::of(column.cells().flatten()));
    let types = Vec::from_iter(types);
    let field = |(column, name): (usize, &String)| match (column, name.as_str()) {
        (0, "") => types[0].field(UNNAMED_INDEX),
        _ => types[column].field(name),
    };
    let fields = Result::from_iter(names.iter().enumerate().map(field))?;
    let mut file = start(fields, None)?;
    let mut group = file.next_row_group()?;
    for (column, own) in columns.iter().zip(types) {
        own.write(&mut group, column.cells())?;
    }
    group.close()?;
    file.into_inner()
}
