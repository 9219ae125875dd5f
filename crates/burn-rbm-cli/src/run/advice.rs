//! What a user should hear about the training data's columns.

use burn_rbm::Units;

use crate::console::Console;
use crate::data::Input;
use crate::settings::Settings;

/// Says what the columns became, unless they are all binary or all as `--visible` says.
pub(super) fn note_kinds(train: &Input, settings: &Settings, console: Console) {
    const MOST_NAMES: usize = 6;
    let kinds = Vec::from_iter(train.layer().variables().map(|(units, _)| units));
    let expected = settings.typing().rest.unwrap_or(Units::Bernoulli);
    if kinds.iter().all(|&units| units == expected) {
        return;
    }
    let words = [
        (Units::Gaussian, "Gaussian"),
        (Units::Categorical, "categorical"),
        (Units::Bernoulli, "binary"),
    ];
    let parts = words.into_iter().filter_map(|(units, word)| {
        let columns = Vec::from_iter((0..kinds.len()).filter(|&column| kinds[column] == units));
        let names = train
            .dataset()
            .column_names()
            .filter(|_| columns.len() <= MOST_NAMES);
        let names = names.map(|names| {
            let names =
                Vec::from_iter(columns.iter().map(|&column| format!("{:?}", names[column])));
            format!(" ({})", names.join(", "))
        });
        (!columns.is_empty())
            .then(|| format!("{} {word}{}", columns.len(), names.unwrap_or_default()))
    });
    console.note(format_args!(
        "the columns of {}: {}; --visible, --gaussian, --categorical and --bernoulli choose otherwise",
        train.name(),
        Vec::from_iter(parts).join(", ")
    ));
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
