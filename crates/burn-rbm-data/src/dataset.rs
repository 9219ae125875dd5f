//! A matrix, with whatever its file said about the rows and columns.

use std::collections::{HashMap, HashSet};

use crate::error::{Parsed, Result, counted, listed, problem, quoted};
use crate::{Ids, Labels, Matrix};

/// Examples, and their labels, identifiers and column names where they have them.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The file or named set, for messages.
    pub(crate) name: String,
    pub(crate) matrix: Matrix,
    pub(crate) labels: Option<Labels>,
    pub(crate) ids: Option<Ids>,
    pub(crate) column_names: Option<Vec<String>>,
    pub(crate) image_shape: Option<[usize; 2]>,
    pub(crate) notices: Vec<String>,
}

impl From<Matrix> for Dataset {
    fn from(matrix: Matrix) -> Self {
        Self {
            name: "matrix".to_owned(),
            matrix,
            labels: None,
            ids: None,
            column_names: None,
            image_shape: None,
            notices: Vec::new(),
        }
    }
}

impl Dataset {
    /// The values, without the label and ID columns.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// The values alone.
    pub fn into_matrix(self) -> Matrix {
        self.matrix
    }

    /// A label for each row.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// An identifier for each row.
    pub fn ids(&self) -> Option<&Ids> {
        self.ids.as_ref()
    }

    /// A name for each column of the matrix, if the file had a header.
    pub fn column_names(&self) -> Option<&[String]> {
        self.column_names.as_deref()
    }

    /// Height and width, if the rows came from an N × H × W array.
    pub fn image_shape(&self) -> Option<[usize; 2]> {
        self.image_shape
    }

    /// What the reader decided that a user should hear. Each is one line that names the file.
    pub fn notices(&self) -> &[String] {
        &self.notices
    }

    /// Sets the labels, of which there must be one a row.
    pub fn with_labels(mut self, labels: Labels) -> Result<Self> {
        if labels.len() != self.matrix.rows() {
            let (rows, labels) = (
                counted(self.matrix.rows(), "row"),
                counted(labels.len(), "label"),
            );
            return Err(
                problem!("it has {rows} but is given {labels}; give one label a row")
                    .in_file(&self.name),
            );
        }
        self.labels = Some(labels);
        Ok(self)
    }

    /// The given rows, in the given order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn select(&self, rows: &[usize]) -> Dataset {
        Self {
            name: self.name.clone(),
            matrix: self.matrix.select(rows),
            labels: self.labels.as_ref().map(|labels| labels.select(rows)),
            ids: self.ids.as_ref().map(|ids| ids.select(rows)),
            column_names: self.column_names.clone(),
            image_shape: self.image_shape,
            notices: self.notices.clone(),
        }
    }

    /// Puts the columns in the order of `names`, which must be exactly the columns there are.
    /// Columns that have no names keep their order, and only their number is checked.
    pub fn with_columns(&self, names: &[String]) -> Result<Dataset> {
        let mut dataset = self.clone();
        match self.column_names() {
            Some(own) if own != names => {
                let order = positions(own, names).map_err(|problem| problem.in_file(&self.name))?;
                dataset.matrix = self.matrix.select_columns(&order);
            }
            None if names.len() != self.matrix.columns() => {
                let columns = counted(self.matrix.columns(), "column");
                return Err(
                    problem!("it has {columns}, not the expected {}", names.len())
                        .in_file(&self.name),
                );
            }
            _ => {}
        }
        dataset.column_names = Some(names.to_vec());
        Ok(dataset)
    }
}

/// Where each of `wanted` is in `own`.
fn positions(own: &[String], wanted: &[String]) -> Parsed<Vec<usize>> {
    for names in [own, wanted] {
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return Err(problem!(
                "columns cannot be matched by name, because two are called {}; rename one",
                quoted(name)
            ));
        }
    }
    let mut unused: HashMap<&String, usize> = own.iter().zip(0..).collect();
    let (mut order, mut missing) = (Vec::new(), Vec::new());
    for name in wanted {
        match unused.remove(name) {
            Some(position) => order.push(position),
            None => missing.push(quoted(name)),
        }
    }
    let mut faults = Vec::new();
    if !missing.is_empty() {
        faults.push(format!("missing {}", listed(missing)));
    }
    if !unused.is_empty() {
        let extra = own.iter().filter(|name| unused.contains_key(name));
        faults.push(format!(
            "extra {} (remove them, or pass --label-column or --id-column)",
            listed(extra.map(|name| quoted(name)))
        ));
    }
    if faults.is_empty() {
        Ok(order)
    } else {
        Err(problem!(
            "its columns are not the expected ones: {}",
            faults.join("; ")
        ))
    }
}
