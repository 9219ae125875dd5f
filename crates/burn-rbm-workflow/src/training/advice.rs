//! What a user should hear about the training data's columns.

use burn_rbm::{Choice, Units};

use crate::data::{Input, Meaning, ORDINAL, Types};
use crate::observer::{BinaryValues, Kind, Note, Observer, Warning};
use crate::settings::Settings;

/// Says what the columns became, unless that is just what the settings say.
pub(super) fn note_kinds(train: &Input, observer: &dyn Observer) {
    let types = train.types();
    let is_inferred = |column| types.coding(column).choice() == Choice::Inferred;
    let is_as_told = types.meaning == Meaning::States && !types.has_own_values();
    if is_as_told && !(0..types.kinds.len()).any(is_inferred) {
        return;
    }
    let kind = |units| {
        let columns = types.columns_of(units);
        let chosen = |names: &[String]| {
            columns
                .iter()
                .map(|&column| names[column].clone())
                .collect()
        };
        Kind {
            units,
            count: columns.len(),
            names: train.dataset().column_names().map(chosen),
            values: binary_values(types, &columns).filter(|_| units == Units::Bernoulli),
        }
    };
    let kinds = [
        Units::Gaussian,
        ORDINAL,
        Units::Count,
        Units::Categorical,
        Units::Bernoulli,
    ];
    let kinds = kinds.map(kind);
    observer.note(Note::Columns {
        data: train.name().to_owned(),
        kinds: kinds.into_iter().filter(|kind| kind.count > 0).collect(),
    });
}

/// What these binary `columns` hold, unless it is zeros and ones.
fn binary_values(types: &Types, columns: &[usize]) -> Option<BinaryValues> {
    let mut pairs = Vec::from_iter(columns.iter().map(|&column| types.coding(column).values()));
    pairs.dedup();
    match (types.meaning, &pairs[..]) {
        (Meaning::ImageBytes, _) => Some(BinaryValues::ImageBytes),
        (Meaning::Probabilities, _) => Some(BinaryValues::Probabilities),
        (Meaning::Presence, _) => Some(BinaryValues::Presence),
        (Meaning::States, [] | [None]) => None,
        (Meaning::States, &[Some([off, on])]) => Some(BinaryValues::Pair { off, on }),
        (Meaning::States, _) => Some(BinaryValues::OwnPairs),
    }
}

/// A model learns nothing from levels that do not recur.
pub(super) fn warn_of_rare_levels(train: &Input, observer: &dyn Observer) {
    let dataset = train.dataset();
    let most = (dataset.matrix().rows() / 2).max(20);
    let count = |column| dataset.levels(column).map_or(0, <[_]>::len);
    if let Some(column) = (0..dataset.matrix().columns()).find(|&column| count(column) > most) {
        observer.warn(Warning::RareLevels {
            column: train.column_name(column),
            levels: count(column),
            rows: dataset.matrix().rows(),
        });
    }
}

pub(super) fn warn_of_ids(train: &Input, observer: &dyn Observer) {
    if let Some(column) = column_named(train, &["id", "index"]) {
        observer.warn(Warning::IdsAsInput { column });
    }
}

pub(super) fn warn_of_unused_labels(train: &Input, settings: &Settings, observer: &dyn Observer) {
    if train.dataset().labels().is_some() {
        return;
    }
    if let Some(column) = column_named(train, &["label", "class", "target"]) {
        observer.warn(Warning::LabelsAsInput { column });
    }
    if settings.sources.valid_labels.is_some() || settings.sources.test_labels.is_some() {
        observer.warn(Warning::NoLabelsToProbe);
    }
}

/// The first column whose name is one of these `words`, in any case.
fn column_named(train: &Input, words: &[&str]) -> Option<String> {
    let mut names = train.dataset().column_names()?.iter();
    names
        .find(|name| words.contains(&&*name.to_lowercase()))
        .cloned()
}
