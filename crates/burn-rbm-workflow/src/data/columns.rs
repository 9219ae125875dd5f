//! A model's input variables, as the columns of a file.

use burn_rbm::{Choice, ModelFile, Units, VisibleLayer};
use burn_rbm_data::{Dataset, KnownColumn, UnseenLevels};

/// The layer for columns of these `kinds`. A column with levels is a group whatever its kind.
pub(super) fn layer_of(dataset: &Dataset, kinds: impl IntoIterator<Item = Units>) -> VisibleLayer {
    let columns = (0..dataset.matrix().columns()).zip(kinds);
    columns.fold(
        VisibleLayer::default(),
        |layer, (column, units)| match dataset.levels(column) {
            Some(levels) => layer.then(Units::Categorical, levels.len()),
            None => layer.then(units, 1),
        },
    )
}

/// Each variable's levels. Those that the file does not name are numbered from 0.
pub(crate) fn levels(file: &ModelFile) -> impl Iterator<Item = Option<Vec<String>>> {
    let mut stored = file.levels().into_iter().flatten().cloned();
    file.model()
        .input_layer()
        .variables()
        .map(move |(units, span)| {
            let numbered = || (0..span.len()).map(|level| level.to_string()).collect();
            (units == Units::Categorical).then(|| stored.next().unwrap_or_else(numbered))
        })
}

/// What a reader must know to code a file for this model: nothing, if it has neither names nor categories.
pub(super) fn known_columns(file: &ModelFile) -> Vec<KnownColumn> {
    if file.column_names().is_none() && levels(file).all(|levels| levels.is_none()) {
        return Vec::new();
    }
    let name = |column: usize| file.column_names().map(|names| names[column].clone());
    let unseen = |column: usize| match file.coding(column).choice() {
        Choice::Inferred => UnseenLevels::Gap,
        _ => UnseenLevels::Refuse,
    };
    let known = |(column, levels)| {
        KnownColumn::new(name(column), levels).with_unseen_levels(unseen(column))
    };
    levels(file).enumerate().map(known).collect()
}

/// A column as messages cite it: its name in quotes, or else its position from 1.
pub(super) fn cited_name(dataset: &Dataset, column: usize) -> String {
    match dataset.column_names() {
        Some(names) => format!("{:?}", names[column]),
        None => (column + 1).to_string(),
    }
}

/// A name for each input variable.
pub(crate) fn column_names(file: &ModelFile) -> Vec<String> {
    let columns = 0..file.model().input_layer().variables().count();
    let numbered = || columns.map(|column| format!("v{column}")).collect();
    file.column_names().map_or_else(numbered, <[_]>::to_vec)
}

/// A name for each input unit: `column`, or `column=level`.
pub(crate) fn unit_names(file: &ModelFile) -> Vec<String> {
    let units = |(name, levels): (String, Option<Vec<String>>)| match levels {
        Some(levels) => levels
            .iter()
            .map(|level| format!("{name}={level}"))
            .collect(),
        None => vec![name],
    };
    column_names(file)
        .into_iter()
        .zip(levels(file))
        .flat_map(units)
        .collect()
}

/// A classifier's labels. Those that the file does not name are numbered from 0.
pub(crate) fn class_names(file: &ModelFile, classes: usize) -> Vec<String> {
    let numbered = || (0..classes).map(|class| class.to_string()).collect();
    file.label_names().map_or_else(numbered, <[_]>::to_vec)
}
