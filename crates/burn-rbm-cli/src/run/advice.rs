//! What a user should hear about the training data's columns.

use burn_rbm::{Choice, Units};

use crate::console::Console;
use crate::data::{Input, Meaning, Types};
use crate::settings::Settings;

/// Says in one line what the columns became, unless that is just what the flags say.
pub(super) fn note_kinds(train: &Input, console: Console) {
    const MOST_NAMES: usize = 6;
    let types = train.types();
    let is_inferred = |column| types.coding(column).choice() == Choice::Inferred;
    let is_as_told = types.meaning == Meaning::States && !types.has_own_values();
    if is_as_told && !(0..types.kinds.len()).any(is_inferred) {
        return;
    }
    let words = [
        (Units::Gaussian, "Gaussian"),
        (Units::Categorical, "categorical"),
        (Units::Bernoulli, "binary"),
    ];
    let parts = words.into_iter().filter_map(|(units, word)| {
        let columns = types.columns_of(units);
        let mut part = format!("{} {word}", columns.len());
        let names = train.dataset().column_names();
        if let Some(names) = names.filter(|_| columns.len() <= MOST_NAMES) {
            let names = columns.iter().map(|&column| format!("{:?}", names[column]));
            part += &format!(" ({})", Vec::from_iter(names).join(", "));
        }
        if units == Units::Bernoulli {
            part += &binary_values(types, &columns);
        }
        (!columns.is_empty()).then_some(part)
    });
    console.note(format_args!(
        "the columns of {}: {}; --visible, --gaussian, --categorical and --bernoulli choose otherwise",
        train.name(),
        Vec::from_iter(parts).join(", ")
    ));
}

/// What these binary `columns` hold, unless it is zeros and ones.
fn binary_values(types: &Types, columns: &[usize]) -> String {
    let mut pairs = Vec::from_iter(columns.iter().map(|&column| types.coding(column).values()));
    pairs.dedup();
    match (types.meaning, &pairs[..]) {
        (Meaning::ImageBytes, _) => ", for image bytes that are divided by 255".to_owned(),
        (Meaning::Probabilities, _) => ", for values that behave as probabilities".to_owned(),
        (Meaning::Presence, _) => ", each on where its value is above 0".to_owned(),
        (Meaning::States, [] | [None]) => String::new(),
        (Meaning::States, [Some([off, on])]) => format!(", with the values {off} and {on}"),
        (Meaning::States, _) => ", each with its own two values".to_owned(),
    }
}

/// A model learns nothing from levels that do not recur.
pub(super) fn warn_of_rare_levels(train: &Input, console: Console) {
    let dataset = train.dataset();
    let most = (dataset.matrix().rows() / 2).max(20);
    let count = |column| dataset.levels(column).map_or(0, <[_]>::len);
    if let Some(column) = (0..dataset.matrix().columns()).find(|&column| count(column) > most) {
        let name = train.column_name(column);
        console.warn(format_args!(
            "column {name} has {} levels in {} rows; name IDs with --id-column, and leave measurements out of --categorical",
            count(column),
            dataset.matrix().rows()
        ));
    }
}

pub(super) fn warn_of_ids(train: &Input, console: Console) {
    let mut names = train.dataset().column_names().into_iter().flatten();
    if let Some(name) = names.find(|name| ["id", "index"].contains(&&*name.to_lowercase())) {
        console.warn(format_args!("the column {name:?} is trained on as an input; if it names the rows, pass it to --id-column"));
    }
}

pub(super) fn warn_of_unused_labels(train: &Input, settings: &Settings, console: Console) {
    if train.dataset().labels().is_some() {
        return;
    }
    let mut names = train.dataset().column_names().into_iter().flatten();
    if let Some(name) =
        names.find(|name| ["label", "class", "target"].contains(&&*name.to_lowercase()))
    {
        console.warn(format_args!("the column {name:?} is trained on as an input; if it holds labels, name it with --label-column"));
    }
    if settings.sources.valid_labels.is_some() || settings.sources.test_labels.is_some() {
        console.warn("there will be no probe, since the training data has no --labels");
    }
}
