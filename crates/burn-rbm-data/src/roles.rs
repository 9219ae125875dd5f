//! Which columns hold labels, identifiers and weights, and which hold values.

use crate::columns::folded;
use crate::error::{Parsed, counted, listed, problem, quoted};
use crate::options::Listing;
use crate::{Hint, Message, ReadOptions};

#[derive(Clone, Debug)]
pub(crate) struct Roles {
    pub(crate) label: Option<usize>,
    pub(crate) id: Option<usize>,
    pub(crate) weight: Option<usize>,
    /// The other columns that are no values, rising.
    ignored: Vec<usize>,
    pub(crate) columns: usize,
}

impl Roles {
    pub(crate) fn find(
        options: &ReadOptions,
        names: Option<&[String]>,
        columns: usize,
    ) -> Parsed<Self> {
        let find = |option, wanted: &Option<String>| {
            wanted
                .as_deref()
                .map(|wanted| {
                    position(wanted, names, columns).map_err(|problem| problem.about(option))
                })
                .transpose()
        };
        let label = find(Hint::LabelColumn, &options.label_column)?;
        let id = find(Hint::IdColumn, &options.id_column)?;
        let weight = find(Hint::WeightColumn, &options.weight_column)?;
        let given = [
            (Hint::LabelColumn, label),
            (Hint::IdColumn, id),
            (Hint::WeightColumn, weight),
        ];
        check_apart(&given)?;
        let optional = |wanted: &Option<String>| {
            let wanted = wanted.as_ref()?;
            let found = named(wanted, names?).into_iter().next();
            // A column that the model takes keeps its role, whatever the case of its name.
            let is_known = |&column: &usize| {
                let name = names.map(|names| &names[column]);
                name != Some(wanted)
                    && options
                        .known_columns
                        .iter()
                        .any(|known| known.name.as_ref() == name)
            };
            let is_free = |&column: &usize| given.iter().all(|role| role.1 != Some(column));
            found.filter(|column| is_free(column) && !is_known(column))
        };
        let mut roles = Self {
            label: label.or_else(|| optional(&options.optional_label_column)),
            id,
            weight,
            ..Self::only_values(columns)
        };
        let ignored = options
            .ignored_columns
            .iter()
            .map(|wanted| position(wanted, names, columns));
        roles.ignore(
            ignored
                .collect::<Parsed<Vec<_>>>()
                .map_err(|problem| problem.about(Hint::IGNORED_COLUMNS))?,
        );
        let optional_ones = options.optional_ignored_columns.iter();
        roles.ignore(optional_ones.filter_map(|wanted| optional(&Some(wanted.clone()))));
        // Ignoring the column is the way to do without a model's weights.
        let is_free = |&column: &usize| roles.is_value(column);
        roles.weight = weight.or(optional(&options.optional_weight_column).filter(is_free));
        Ok(roles)
    }

    /// Labels, IDs and weights keep their roles.
    pub(crate) fn ignore(&mut self, columns: impl IntoIterator<Item = usize>) {
        let columns = Vec::from_iter(columns.into_iter().filter(|&column| self.is_value(column)));
        self.ignored.extend(columns);
        self.ignored.sort_unstable();
        self.ignored.dedup();
    }

    pub(crate) fn only_values(columns: usize) -> Self {
        Self {
            label: None,
            id: None,
            weight: None,
            ignored: Vec::new(),
            columns,
        }
    }

    /// The columns that go into the matrix.
    pub(crate) fn values(&self) -> impl Iterator<Item = usize> {
        (0..self.columns).filter(move |&column| self.is_value(column))
    }

    /// How many of the columns before this one go into the matrix.
    pub(crate) fn values_before(&self, column: usize) -> usize {
        let others = [self.label, self.id, self.weight].into_iter().flatten();
        column
            - others.filter(|&other| other < column).count()
            - self.ignored.partition_point(|&other| other < column)
    }

    #[inline]
    pub(crate) fn is_value(&self, column: usize) -> bool {
        ![self.label, self.id, self.weight].contains(&Some(column))
            && self.ignored.binary_search(&column).is_err()
    }

    /// The column of the matrix that a user means. `names` are those of the matrix's columns.
    pub(crate) fn in_matrix(&self, wanted: &str, names: Option<&[String]>) -> Parsed<usize> {
        let in_file = names.map(|names| {
            let name = |column| match self.is_value(column) {
                true => names[self.values_before(column)].clone(),
                false => "(labels, IDs, weights or ignored)".to_owned(),
            };
            Vec::from_iter((0..self.columns).map(name))
        });
        Ok(self.values_before(self.chosen(wanted, in_file.as_deref())?))
    }

    /// The column of the file that a user means, which must hold values.
    pub(crate) fn chosen(&self, wanted: &str, names: Option<&[String]>) -> Parsed<usize> {
        let column = position(wanted, names, self.columns)?;
        if self.weight == Some(column) {
            let column = quoted(wanted);
            return Err(problem!("column {column} holds the weights; leave it out"));
        }
        if !self.is_value(column) {
            return Err(problem!(
                "column {} holds the labels or IDs, or is ignored; leave it out",
                quoted(wanted)
            ));
        }
        Ok(column)
    }

    /// The width of the matrix.
    pub(crate) fn value_columns(&self) -> Parsed<usize> {
        match self.values_before(self.columns) {
            0 if self.weight.is_some() => Err(problem!("no columns are left beside the weights")),
            0 => Err(problem!("no columns are left beside the labels and IDs")),
            count => Ok(count),
        }
    }

    /// The column to read from a file of labels or weights.
    pub(crate) fn label_or_only_column(&self, listing: Listing) -> Parsed<usize> {
        let mut values = self.values();
        match (self.label, values.next(), values.next()) {
            (Some(column), ..) | (None, Some(column), None) => Ok(column),
            _ if listing == Listing::Weights => Err(problem!(
                "it has {}, but weights are one column of numbers (with decimal points)",
                counted(self.columns, "column")
            )
            .advise("keep one")),
            _ => Err(problem!(
                "it has {}, but labels are one column of classes (not one-hot)",
                counted(self.columns, "column")
            )
            .advise("keep one")
            .remedy("choose it with", [Hint::LabelColumn], "")),
        }
    }
}

/// Such as `column 2 ("age")`.
pub(crate) fn column_place(column: usize, name: Option<&String>) -> String {
    let name = name.map(|name| format!(" ({})", quoted(name)));
    format!("column {}{}", column + 1, name.unwrap_or_default())
}

/// No column may be given two roles.
fn check_apart(roles: &[(Hint, Option<usize>)]) -> Parsed<()> {
    for (index, (first, column)) in roles.iter().enumerate() {
        let mut later = roles[index + 1..].iter();
        if let Some((second, _)) = later.find(|role| column.is_some() && role.1 == *column) {
            let options = Message::from(first.clone())
                .then(" and ")
                .then(second.clone());
            return Err(options.then(" are the same column; leave one out"));
        }
    }
    Ok(())
}

/// The columns of this name; failing that, those whose names differ from it only in their spelling.
fn named(wanted: &str, names: &[String]) -> Vec<usize> {
    let matching = |is_equal: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..names.len()).filter(|&column| is_equal(&names[column])))
    };
    let (exact, wanted) = (matching(&|name| name == wanted), folded(wanted));
    match exact.is_empty() {
        true => matching(&|name| folded(name) == wanted),
        false => exact,
    }
}

pub(crate) fn position(wanted: &str, names: Option<&[String]>, columns: usize) -> Parsed<usize> {
    let all = names.unwrap_or_default();
    let found = named(wanted.trim(), all);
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
