//! What a user should hear about the training data's columns.

use std::ops::Range;

use burn_rbm::{BaseRates, Choice, Units};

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
            values: match units {
                Units::Bernoulli => binary_values(types, &columns),
                ORDINAL => scales(types, &columns),
                _ => None,
            },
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

/// Those of these ordinal `columns`.
fn scales(types: &Types, columns: &[usize]) -> Option<BinaryValues> {
    let ends = columns
        .iter()
        .filter_map(|&column| types.coding(column).values());
    let mut ends = Vec::from_iter(ends);
    ends.dedup();
    match ends[..] {
        [] => None,
        [[lowest, highest]] => Some(BinaryValues::Scale { lowest, highest }),
        _ => Some(BinaryValues::OwnScales),
    }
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

/// A Gibbs step moves a row by its units' noise, so a chain takes about as many steps to cross the data
/// as the columns' variance is times that noise's.
pub(super) fn warn_of_wide_whole_numbers(
    train: &Input,
    rates: &BaseRates,
    observer: &dyn Observer,
) {
    const HIGHEST_RATIO: f32 = 25.0;
    let means = rates.means();
    let ratio = |(units, span): (Units, Range<usize>)| {
        let mean = means[span.start];
        let noise = match units {
            Units::Count => mean,
            Units::Ordinal(highest) => mean * (1.0 - mean / f32::from(highest)),
            _ => return None,
        };
        Some(rates.deviations()[span.start].powi(2) / noise)
    };
    let mut ratios = Vec::from_iter(train.layer().variables().filter_map(ratio));
    ratios.sort_by(f32::total_cmp);
    if let Some(&ratio) = ratios
        .get(ratios.len() / 2)
        .filter(|&&ratio| ratio > HIGHEST_RATIO)
    {
        observer.warn(Warning::WideWholeNumbers { ratio });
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
