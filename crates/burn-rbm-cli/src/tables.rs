//! The tables of a classifier's classes and of a regressor's targets.

use std::fmt;

use burn_rbm::RegressionError;
use burn_rbm_workflow::{ClassRow, ClassTable};

use crate::pictures::shown;

/// Of more classes, those with the lowest recall are printed. The JSON has them all.
const MOST_CLASSES: usize = 20;

pub(crate) fn classes(out: &mut fmt::Formatter<'_>, table: &ClassTable) -> fmt::Result {
    let mut rows = Vec::from_iter(&table.by_class);
    let mut which = "each class".to_owned();
    if rows.len() > MOST_CLASSES {
        let recall = |row: &ClassRow| row.figures.recall.unwrap_or(f64::INFINITY);
        rows.sort_by(|own, other| recall(own).total_cmp(&recall(other)));
        rows.truncate(MOST_CLASSES);
        which = format!("the {MOST_CLASSES} classes with the lowest recall");
    }
    let error = 100.0 * table.balanced_error;
    writeln!(
        out,
        "\n{which} of {}; with all classes counting equally, the error is {error:.2}%",
        table.data
    )?;
    let names = Vec::from_iter(rows.iter().map(|row| shown(&row.label)));
    let width = names
        .iter()
        .map(|name| name.chars().count())
        .fold("class".len(), usize::max);
    writeln!(
        out,
        "  {:<width$} {:>9} {:>10} {:>8}",
        "class", "rows", "precision", "recall"
    )?;
    for (name, ClassRow { figures, .. }) in names.iter().zip(rows) {
        let [precision, recall] = [figures.precision, figures.recall]
            .map(|share| share.map_or("-".to_owned(), |share| format!("{:.1}%", 100.0 * share)));
        writeln!(
            out,
            "  {name:<width$} {:>9.0} {precision:>10} {recall:>8}",
            figures.rows
        )?;
    }
    writeln!(out)
}

/// `RMSE 0.5123, R² 0.990`.
pub(crate) fn regression_error(
    RegressionError {
        rmse, r_squared, ..
    }: RegressionError,
) -> String {
    let decimals = (3.0 - rmse.log10().floor()).clamp(0.0, 9.0) as usize;
    format!("RMSE {rmse:.decimals$}, R² {r_squared:.3}")
}
