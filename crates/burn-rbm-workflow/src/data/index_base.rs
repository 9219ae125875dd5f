//! Which index of an svmlight file is a model's first input.

use burn_rbm::{IndexBase, ModelFile, Units};
use burn_rbm_data::{Dataset, ReadOptions};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// From 0 and from 1, as a model and as the reader name them. Neither crate knows the other.
const BASES: [(IndexBase, burn_rbm_data::IndexBase); 2] = [
    (IndexBase::Zero, burn_rbm_data::IndexBase::Zero),
    (IndexBase::One, burn_rbm_data::IndexBase::One),
];

/// The `options`, for files that count from `base`.
pub(super) fn counting_from(options: ReadOptions, base: IndexBase) -> ReadOptions {
    options.with_index_base(BASES[base as usize].1)
}

/// `None` if the model does not tell.
pub(super) fn of_model(file: &ModelFile) -> Option<IndexBase> {
    file.index_base()
        .or_else(|| has_idle_first_input(file).then_some(IndexBase::Zero))
}

/// A file that counts from 1 and is read from 0 leaves the first input empty, or with one level.
fn has_idle_first_input(file: &ModelFile) -> bool {
    let variables = file.model().input_layer().variables();
    match (variables.clone().next(), file.base_rates()) {
        (Some((Units::Categorical, levels)), _) => levels.len() == 1,
        (Some((kind, _)), Some(rates)) => {
            let means = rates.means();
            let mut alike = variables.filter(|(units, _)| *units == kind);
            alike.all(|(_, span)| means[0].abs() <= means[span.start].abs())
        }
        _ => false,
    }
}

/// Records in the model how the indices of its training data were counted, if it had any.
pub(crate) fn with_index_base(file: ModelFile, train: &Dataset) -> ModelFile {
    match train.index_base() {
        Some(base) => file.with_index_base(BASES[base as usize].0),
        None => file,
    }
}

/// A setting gives it as the first index.
fn starting_at(index: usize) -> Result<IndexBase, &'static str> {
    BASES
        .get(index)
        .map(|bases| bases.0)
        .ok_or("expected 0 or 1")
}

#[cfg(feature = "clap")]
pub(super) fn parser() -> impl clap::builder::TypedValueParser<Value = IndexBase> {
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(["0", "1"]).try_map(|index| starting_at(usize::from(index == "1")))
}

pub(super) fn serialize<S: Serializer>(
    base: &Option<IndexBase>,
    out: S,
) -> Result<S::Ok, S::Error> {
    base.map(|base| base as u8).serialize(out)
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<Option<IndexBase>, D::Error> {
    let index = u8::deserialize(source)?;
    starting_at(index.into())
        .map(Some)
        .map_err(de::Error::custom)
}
