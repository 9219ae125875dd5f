//! Which columns hold labels and identifiers, and which hold values.

use crate::ReadOptions;
use crate::error::{Parsed, counted, listed, problem, quoted};

#[derive(Clone, Copy)]
pub(super) struct Roles {
    pub(super) label: Option<usize>,
    pub(super) id: Option<usize>,
    /// An unnamed index, which is never a value even when another column gives the IDs.
    pub(super) index: Option<usize>,
    columns: usize,
}

impl Roles {
    pub(super) fn find(
        options: &ReadOptions,
        names: Option<&[String]>,
        columns: usize,
    ) -> Parsed<Self> {
        let find = |flag, wanted: &Option<String>| {
            wanted
                .as_deref()
                .map(|wanted| position(wanted, names, columns).map_err(|problem| problem.at(flag)))
                .transpose()
        };
        let label = find("--label-column", &options.label_column)?;
        let id = find("--id-column", &options.id_column)?;
        if label.is_some() && label == id {
            return Err(problem!(
                "--label-column and --id-column are the same column; leave one out"
            ));
        }
        Ok(Self {
            label,
            id,
            index: None,
            columns,
        })
    }

    pub(super) fn is_value(self, column: usize) -> bool {
        ![self.label, self.id, self.index].contains(&Some(column))
    }

    /// The width of the matrix.
    pub(super) fn value_columns(self) -> Parsed<usize> {
        match (0..self.columns)
            .filter(|&column| self.is_value(column))
            .count()
        {
            0 => Err(problem!("no columns are left beside the labels and IDs")),
            count => Ok(count),
        }
    }

    /// The column to read from a file of labels.
    pub(super) fn label_or_only_column(self) -> Parsed<usize> {
        let mut values = (0..self.columns).filter(|&column| self.is_value(column));
        match (self.label, values.next(), values.next()) {
            (Some(column), ..) | (None, Some(column), None) => Ok(column),
            _ => Err(problem!(
                "it has {}, but labels are one column of classes (not one-hot); keep one, or choose it with --label-column",
                counted(self.columns, "column")
            )),
        }
    }
}

fn position(wanted: &str, names: Option<&[String]>, columns: usize) -> Parsed<usize> {
    let all = names.unwrap_or_default();
    let matching = |equal: fn(&str, &str) -> bool| -> Vec<usize> {
        (0..all.len())
            .filter(|&column| equal(&all[column], wanted.trim()))
            .collect()
    };
    let mut found = matching(|a, b| a == b);
    if found.is_empty() {
        found = matching(str::eq_ignore_ascii_case);
    }
    match (&found[..], wanted.parse::<usize>()) {
        (&[column], _) => Ok(column),
        ([_, _, ..], _) => Err(problem!(
            "several columns are called {}; give its position instead",
            quoted(wanted)
        )),
        _ if wanted == "last" => Ok(columns - 1),
        (_, Ok(position)) if (1..=columns).contains(&position) => Ok(position - 1),
        _ if names.is_some() => Err(problem!(
            "there is no column {}; the columns are {}",
            quoted(wanted),
            listed(all.iter().map(|name| quoted(name)))
        )),
        _ => Err(problem!(
            "there is no column {}, and no header; give a position from 1 to {columns}, or `last`",
            quoted(wanted)
        )),
    }
}
