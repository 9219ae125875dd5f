//! Data that is in no file.

use std::sync::Arc;

use burn_rbm_data::{
    Dataset, Header, Held, Labels, Listing, RatingList, ReadOptions, csv_field, read_bytes,
    read_label_bytes, read_rating_bytes, read_weight_bytes,
};
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use crate::error::{DataError, Result};

/// The contents that a file would have, or values that are held elsewhere. Its copies share them.
#[derive(Clone, PartialEq, derive_more::Debug)]
#[debug("{name} ({contents:?})")]
pub struct Memory {
    pub(super) name: String,
    contents: Arc<Contents>,
    /// Whether its first row is known to hold the columns' names.
    has_header: bool,
}

#[derive(PartialEq, derive_more::Debug)]
enum Contents {
    #[debug("{} bytes", _0.len())]
    File(Vec<u8>),
    #[debug("{_0:?}")]
    Held(Held),
}

impl Memory {
    pub(super) fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self::of(name, Contents::File(bytes))
    }

    pub(super) fn held(name: &str, values: Held) -> Self {
        Self::of(name, Contents::Held(values))
    }

    fn of(name: &str, contents: Contents) -> Self {
        Self {
            name: name.to_owned(),
            contents: Arc::new(contents),
            has_header: false,
        }
    }

    pub(super) fn table<Row: IntoIterator<Item: ToString>>(
        names: impl IntoIterator<Item: ToString>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let mut text = line(names);
        text.extend(rows.into_iter().map(line));
        Self {
            has_header: true,
            ..Self::new("the table", text.into_bytes())
        }
    }

    pub(super) fn array<T: AutoSerialize>(values: &[T], shape: &[usize]) -> Result<Self> {
        let misshapen = || DataError::ArrayShape {
            shape: shape.to_vec(),
            values: values.len(),
        };
        let size = shape
            .iter()
            .try_fold(1_usize, |size, &length| size.checked_mul(length));
        if size != Some(values.len()) {
            return Err(misshapen().into());
        }
        let bytes = npy(values, shape).map_err(|_| misshapen())?;
        Ok(Self::new("the array", bytes))
    }

    pub(super) fn dataset(&self, options: &ReadOptions) -> burn_rbm_data::Result<Dataset> {
        match &*self.contents {
            Contents::File(bytes) => read_bytes(&self.name, bytes, &self.described(options)),
            Contents::Held(values) => values.read(&self.name, options),
        }
    }

    pub(super) fn labels(&self, options: &ReadOptions) -> burn_rbm_data::Result<Labels> {
        match &*self.contents {
            Contents::File(bytes) => read_label_bytes(&self.name, bytes, &self.described(options)),
            Contents::Held(values) => values.read_labels(&self.name, options),
        }
    }

    pub(super) fn weights(&self, options: &ReadOptions) -> burn_rbm_data::Result<Vec<f32>> {
        match &*self.contents {
            Contents::File(bytes) => read_weight_bytes(&self.name, bytes, &self.described(options)),
            Contents::Held(values) => values.read_weights(&self.name, options),
        }
    }

    pub(super) fn ratings(
        &self,
        listing: Listing,
        options: &ReadOptions,
    ) -> burn_rbm_data::Result<RatingList> {
        match &*self.contents {
            Contents::File(bytes) => {
                read_rating_bytes(&self.name, bytes, listing, &self.described(options))
            }
            Contents::Held(values) => values.read_ratings(&self.name, listing, options),
        }
    }

    fn described(&self, options: &ReadOptions) -> ReadOptions {
        match self.has_header {
            true => options.clone().with_header(Header::Present),
            false => options.clone(),
        }
    }
}

/// All but a plain word or number is quoted, so that nothing in it is taken for a delimiter.
fn line(cells: impl IntoIterator<Item: ToString>) -> String {
    let is_plain = |cell: &str| {
        !cell.is_empty()
            && cell
                .chars()
                .all(|mark| mark.is_alphanumeric() || ".-_".contains(mark))
    };
    let field = |cell: String| match csv_field(&cell) {
        field if field.starts_with('"') || is_plain(&cell) => field.into_owned(),
        field => format!("\"{field}\""),
    };
    let fields = cells.into_iter().map(|cell| field(cell.to_string()));
    Vec::from_iter(fields).join(",") + "\n"
}

fn npy<T: AutoSerialize>(values: &[T], shape: &[usize]) -> std::io::Result<Vec<u8>> {
    let shape = Vec::from_iter(shape.iter().map(|&length| length as u64));
    let mut bytes = Vec::with_capacity(size_of_val(values));
    let options = WriteOptions::<T>::new().default_dtype().shape(&shape);
    let mut writer = options.writer(&mut bytes).begin_nd()?;
    values.iter().try_for_each(|value| writer.push(value))?;
    writer.finish()?;
    Ok(bytes)
}
