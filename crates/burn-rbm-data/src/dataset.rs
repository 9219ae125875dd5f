//! A matrix, with whatever its file said about the rows and columns.

use std::fmt::Debug;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crate::categorical::{Levels, Unseen};
use crate::columns::positions;
use crate::error::{Parsed, Result, counted, problem};
use crate::form::Form;
use crate::roles::Roles;
use crate::sequences::{Alignment, Alphabet, Sequence};
use crate::weights::WeightList;
use crate::{Ids, IndexBase, Labels, Matrix, Message, ReadOptions, weights};

/// How the pixels of an image follow one another in a row of the matrix.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelOrder {
    /// The top row of the image comes first.
    #[default]
    ByRow,
    /// The left column of the image comes first.
    ByColumn,
}

/// Examples, and their labels, weights, identifiers and column names where they have them.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The file or named set, for messages.
    pub(crate) name: String,
    pub(crate) matrix: Matrix,
    pub(crate) gaps: Option<Matrix>,
    pub(crate) gap_value: Option<String>,
    /// Those of the gaps that hold a level which the model has not seen.
    pub(crate) unseen: Option<Unseen>,
    /// The rows that have not one filled cell in their file, rising.
    pub(crate) empty_rows: Vec<usize>,
    /// The table that it was read from, if that was kept and the rows are still its own.
    pub(crate) text: Option<KeptText>,
    /// The same for sequences.
    pub(crate) alignment: Option<Arc<Alignment>>,
    pub(crate) alphabet: Option<Alphabet>,
    /// Which of the file's columns the matrix holds.
    pub(crate) roles: Roles,
    pub(crate) labels: Option<Labels>,
    pub(crate) label_column: Option<String>,
    pub(crate) further_labels: Vec<(String, Labels)>,
    pub(crate) weights: Option<Vec<f32>>,
    pub(crate) weight_column: Option<String>,
    pub(crate) ids: Option<Ids>,
    pub(crate) column_names: Option<Vec<String>>,
    pub(crate) levels: Levels,
    pub(crate) image_shape: Option<[usize; 2]>,
    pub(crate) colour_shape: Option<[usize; 3]>,
    pub(crate) pixel_order: PixelOrder,
    pub(crate) index_base: Option<IndexBase>,
    pub(crate) notices: Vec<Message>,
}

/// A table as its file has it.
#[derive(Debug, Clone)]
pub(crate) struct KeptText {
    pub(crate) table: Arc<dyn Refill>,
    pub(crate) form: Form,
    /// For each column of the matrix, its cell's position in a row.
    pub(crate) cells: Vec<usize>,
}

/// A table that can be written again with its gaps filled. `cells` are those of [`KeptText`].
pub(crate) trait Refill: Debug + Send + Sync + RefUnwindSafe {
    fn as_text(&self, dataset: &Dataset, cells: &[usize], fills: &[f32]) -> Parsed<String>;

    fn as_parquet(&self, dataset: &Dataset, cells: &[usize], fills: &[f32]) -> Parsed<Vec<u8>>;
}

impl From<Matrix> for Dataset {
    fn from(matrix: Matrix) -> Self {
        Self {
            name: "matrix".to_owned(),
            roles: Roles::only_values(matrix.columns()),
            matrix,
            gaps: None,
            gap_value: None,
            unseen: None,
            empty_rows: Vec::new(),
            text: None,
            alignment: None,
            alphabet: None,
            labels: None,
            label_column: None,
            further_labels: Vec::new(),
            weights: None,
            weight_column: None,
            ids: None,
            column_names: None,
            levels: Levels::default(),
            image_shape: None,
            colour_shape: None,
            pixel_order: PixelOrder::default(),
            index_base: None,
            notices: Vec::new(),
        }
    }
}

impl Dataset {
    /// The values, without the label, weight and ID columns.
    pub fn matrix(&self) -> &Matrix {
        &self.matrix
    }

    /// Ones where a value is missing, if [any](crate::ReadOptions::with_gaps) is. There the
    /// [matrix](Self::matrix) repeats another value of the column, or 0 if it has none.
    pub fn gaps(&self) -> Option<&Matrix> {
        self.gaps.as_ref()
    }

    /// The value that [was taken](crate::ReadOptions::with_gap_value) as a gap.
    pub fn gap_value(&self) -> Option<&str> {
        self.gap_value.as_deref()
    }

    /// How many of the [gaps](Self::gaps) hold a level that the model
    /// [has not seen](crate::UnseenLevels::Gap).
    pub fn unseen_count(&self) -> u64 {
        self.unseen.as_ref().map_or(0, Unseen::count)
    }

    /// Whether it is a table that [was kept](crate::ReadOptions::with_text_kept).
    pub fn has_text(&self) -> bool {
        self.text.is_some()
    }

    /// The values alone.
    pub fn into_matrix(self) -> Matrix {
        self.matrix
    }

    /// A label for each row.
    pub fn labels(&self) -> Option<&Labels> {
        self.labels.as_ref()
    }

    /// The name in the header of the column that the labels came from.
    pub fn label_column(&self) -> Option<&str> {
        self.label_column.as_deref()
    }

    /// How much each row counts: a weight of 2 is the row twice. Each is finite and not negative.
    /// Some are positive, unless a [selection](Self::select) has left those out.
    pub fn weights(&self) -> Option<&[f32]> {
        self.weights.as_deref()
    }

    /// The name in the header of the column that was taken out as weights.
    pub fn weight_column(&self) -> Option<&str> {
        self.weight_column.as_deref()
    }

    /// An identifier for each row.
    pub fn ids(&self) -> Option<&Ids> {
        self.ids.as_ref()
    }

    /// A name for each column of the matrix, if the file had a header.
    pub fn column_names(&self) -> Option<&[String]> {
        self.column_names.as_deref()
    }

    /// The column of the matrix with this name, at this position in the file from 1, or `last`.
    pub fn find_column(&self, wanted: &str) -> Result<usize> {
        (self.roles.in_matrix(wanted, self.column_names()))
            .map_err(|problem| problem.in_file(&self.name))
    }

    /// The levels of a categorical column of the matrix, which holds their indices from 0.
    ///
    /// They are spelled as [`Labels`] are, and sorted: by value if all are numbers. Those of a
    /// [`KnownColumn`](crate::KnownColumn) are as given.
    pub fn levels(&self, column: usize) -> Option<&[String]> {
        self.levels.get(column)
    }

    /// What its rows are made of, if they are [aligned sequences](crate::sequences).
    pub fn alphabet(&self) -> Option<Alphabet> {
        self.alphabet
    }

    /// A row with its insertions, if it is of an alignment that [was kept](ReadOptions::with_text_kept).
    pub fn sequence(&self, row: usize) -> Option<Sequence> {
        self.alignment.as_ref()?.sequence(row)
    }

    /// Height and width, if the rows are known to be images.
    pub fn image_shape(&self) -> Option<[usize; 2]> {
        self.image_shape
    }

    /// The three axes of an example, slowest first, if it is an image with several channels.
    pub fn colour_shape(&self) -> Option<[usize; 3]> {
        self.colour_shape
    }

    /// Says that each row is an image with these axes, slowest first.
    pub fn with_example_shape(mut self, axes: &[usize]) -> Result<Self> {
        let values = axes
            .iter()
            .fold(1, |all: usize, &axis| all.saturating_mul(axis));
        if values != self.matrix.columns() {
            let columns = counted(self.matrix.columns(), "column");
            return Err(problem!(
                "it has {columns}, and a picture of that shape has {values} values"
            )
            .in_file(&self.name));
        }
        self.set_example_shape(axes);
        Ok(self)
    }

    pub(crate) fn set_example_shape(&mut self, axes: &[usize]) {
        (self.image_shape, self.colour_shape) = match *axes {
            [height, width] | [1, height, width] | [height, width, 1] => {
                (Some([height, width]), None)
            }
            [first, middle, last] => (None, Some([first, middle, last])),
            _ => (None, None),
        };
    }

    /// How the rows are laid out, if they are images.
    pub fn pixel_order(&self) -> PixelOrder {
        self.pixel_order
    }

    /// Where the indices were taken to start, if it is from an svmlight file.
    pub fn index_base(&self) -> Option<IndexBase> {
        self.index_base
    }

    /// What the reader decided that a user should hear. Each is one line that names the file.
    pub fn notices(&self) -> &[Message] {
        &self.notices
    }

    /// Sets the labels, of which there must be one a row.
    pub fn with_labels(mut self, labels: Labels) -> Result<Self> {
        self.check_one_a_row(labels.len(), "label")?;
        self.labels = Some(labels);
        self.label_column = None;
        Ok(self)
    }

    /// Adds one more named set of labels beside its own, for data with several targets.
    pub fn with_further_labels(mut self, name: String, labels: Labels) -> Result<Self> {
        self.check_one_a_row(labels.len(), "label")?;
        self.further_labels.push((name, labels));
        Ok(self)
    }

    /// Those that were [added](Self::with_further_labels), with their names.
    pub fn further_labels(&self) -> &[(String, Labels)] {
        &self.further_labels
    }

    /// Sets the [weights](Self::weights), of which there must be one a row. Negative, non-finite
    /// and all-zero ones are refused.
    pub fn with_weights(mut self, weights: Vec<f32>) -> Result<Self> {
        self.check_one_a_row(weights.len(), "weight")?;
        weights::check(&weights).map_err(|problem| problem.in_file(&self.name))?;
        self.weights = Some(weights);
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
            gaps: (self.gaps.as_ref().map(|gaps| gaps.select(rows)))
                .filter(|gaps| gaps.summary().nonzero() > 0),
            gap_value: self.gap_value.clone(),
            unseen: self.unseen_in(rows),
            empty_rows: self.empty_rows_in(rows),
            text: None,
            alignment: None,
            alphabet: self.alphabet,
            roles: self.roles.clone(),
            labels: self.labels.as_ref().map(|labels| labels.select(rows)),
            label_column: self.label_column.clone(),
            further_labels: (self.further_labels.iter())
                .map(|(name, labels)| (name.clone(), labels.select(rows)))
                .collect(),
            weights: self.weights_of(rows),
            weight_column: self.weight_column.clone(),
            ids: self.ids.as_ref().map(|ids| ids.select(rows)),
            column_names: self.column_names.clone(),
            levels: self.levels.clone(),
            image_shape: self.image_shape,
            colour_shape: self.colour_shape,
            pixel_order: self.pixel_order,
            index_base: self.index_base,
            notices: self.notices.clone(),
        }
    }

    /// Like [`select`](Self::select), for more rows than could be listed.
    pub fn select_ranges(&self, ranges: &[Range<usize>]) -> Dataset {
        if self.matrix.block_rows().is_none() || self.labels.is_some() || self.weights.is_some() {
            return self.select(&Vec::from_iter(ranges.iter().cloned().flatten()));
        }
        // A file that stays on the disk says nothing else of its rows.
        let gaps = self.gaps.as_ref().map(|gaps| gaps.select_ranges(ranges));
        Self {
            matrix: self.matrix.select_ranges(ranges),
            gaps: gaps.filter(|gaps| gaps.summary().nonzero() > 0),
            ..self.clone()
        }
    }

    /// The rows of a table that have not one filled cell, not even a label or an ID. With
    /// [gaps allowed](crate::ReadOptions::with_gaps) they are rows of gaps, so that results line up
    /// with the file.
    pub fn empty_rows(&self) -> &[usize] {
        &self.empty_rows
    }

    /// Drops the [empty rows](Self::empty_rows), from which there is nothing to learn.
    pub fn without_empty_rows(self) -> Dataset {
        if self.empty_rows.is_empty() {
            return self;
        }
        let rows = (0..self.matrix.rows()).filter(|&row| !self.is_empty_row(row));
        self.select(&Vec::from_iter(rows))
    }

    /// Drops the levels that no row has, as after a [`select`](Self::select), and codes the matrix
    /// by those that remain. They keep their order. An [alphabet](Self::alphabet) stays whole.
    pub fn without_unused_levels(&self) -> Dataset {
        if self.alphabet.is_some() {
            return self.clone();
        }
        let (levels, matrix) = self.levels.used_in(&self.matrix);
        Self {
            levels,
            matrix,
            ..self.clone()
        }
    }

    /// Puts the columns in the order of `names`, which must be exactly the columns there are.
    /// Columns that have no names keep their order, and only their number is checked.
    pub fn with_columns(&self, names: &[String]) -> Result<Dataset> {
        let mut dataset = self.clone();
        match self.column_names() {
            Some(own) if own != names => {
                let order = positions(own, names).map_err(|problem| problem.in_file(&self.name))?;
                dataset.reorder(&order);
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

    /// Like [`select`](Self::select), without a second copy of the matrix.
    pub(crate) fn into_rows(self, rows: Range<usize>) -> Dataset {
        let list = Vec::from_iter(rows.clone());
        Self {
            unseen: self.unseen_in(&list),
            empty_rows: self.empty_rows_in(&list),
            weights: self.weights_of(&list),
            gaps: self.gaps.map(|gaps| gaps.select(&list)),
            text: None,
            alignment: None,
            matrix: self.matrix.into_rows(rows),
            labels: self.labels.map(|labels| labels.select(&list)),
            ids: self.ids.map(|ids| ids.select(&list)),
            ..self
        }
    }

    /// Visits the row, the column and the fill of each gap, but for those that keep an unseen level.
    pub fn for_each_fill(&self, fills: &[f32], mut visit: impl FnMut(usize, usize, f32)) {
        let Some(gaps) = self.gaps() else { return };
        let mut fills = fills.iter();
        for row in 0..gaps.rows() {
            gaps.for_each_nonzero(row, |column, _| match fills.next() {
                Some(&fill) if self.unseen_level(row, column).is_none() => visit(row, column, fill),
                _ => {}
            });
        }
    }

    /// The level that a value of a categorical column stands for.
    pub(crate) fn level(&self, column: usize, value: f32) -> Option<&String> {
        self.levels(column)?.get(value as usize)
    }

    pub(crate) fn unseen_level(&self, row: usize, column: usize) -> Option<&str> {
        self.unseen.as_ref()?.level(row, column)
    }

    /// Takes the weights that its file had in a column of this `name`.
    pub(crate) fn set_weights(
        &mut self,
        list: WeightList,
        name: Option<String>,
        options: &ReadOptions,
    ) -> Parsed<()> {
        self.weight_column = name.filter(|name| !name.is_empty());
        self.weights = match list.finish() {
            Err(_) if options.drops_faulty_weights => None,
            weights => Some(weights?),
        };
        Ok(())
    }

    fn check_one_a_row(&self, count: usize, noun: &str) -> Result<()> {
        if count == self.matrix.rows() {
            return Ok(());
        }
        let rows = counted(self.matrix.rows(), "row");
        let given = counted(count, noun);
        Err(
            problem!("it has {rows} but is given {given}; give one {noun} a row")
                .in_file(&self.name),
        )
    }

    fn weights_of(&self, rows: &[usize]) -> Option<Vec<f32>> {
        let weights = self.weights.as_ref()?;
        Some(rows.iter().map(|&row| weights[row]).collect())
    }

    fn is_empty_row(&self, row: usize) -> bool {
        self.empty_rows.binary_search(&row).is_ok()
    }

    fn empty_rows_in(&self, rows: &[usize]) -> Vec<usize> {
        (0..rows.len())
            .filter(|&index| self.is_empty_row(rows[index]))
            .collect()
    }

    fn unseen_in(&self, rows: &[usize]) -> Option<Unseen> {
        Some(self.unseen.as_ref()?.moved(|cells| cells.select(rows)))
    }

    pub(crate) fn reorder(&mut self, columns: &[usize]) {
        self.matrix = self.matrix.select_columns(columns);
        self.gaps = self.gaps.take().map(|gaps| gaps.select_columns(columns));
        self.unseen =
            (self.unseen.take()).map(|unseen| unseen.moved(|cells| cells.select_columns(columns)));
        if let Some(text) = &mut self.text {
            text.cells = columns.iter().map(|&column| text.cells[column]).collect();
        }
        self.alignment = None;
        self.roles = Roles::only_values(columns.len());
        self.levels = self.levels.select(columns);
        if let Some(names) = &mut self.column_names {
            *names = columns
                .iter()
                .map(|&column| names[column].clone())
                .collect();
        }
    }
}
