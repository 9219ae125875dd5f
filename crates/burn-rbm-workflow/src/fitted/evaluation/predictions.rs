//! How a classifier does on each class, and a regressor on each target.

use burn_rbm::{ClassFigures, Confusion, Examples, Labelled, Quantities, RegressionError};
use serde::Serialize;

use crate::data::Input;
use crate::error::Result;
use crate::fitted::Fitted;
use crate::observer::Silent;

/// A classifier's precision and recall for each class.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassTable {
    /// What messages call the rows that it is of.
    pub data: String,
    /// 1 less the mean recall of the classes that have rows.
    pub balanced_error: f64,
    /// In the classifier's order.
    pub by_class: Vec<ClassRow>,
    /// Its classes are in the same order.
    #[serde(skip)]
    pub confusion: Confusion,
}

/// One class of a [`ClassTable`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassRow {
    /// Its name.
    pub label: String,
    /// How the classifier does on it.
    #[serde(flatten)]
    pub figures: ClassFigures,
}

/// How far a regressor misses one target.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetError {
    /// Its name.
    pub target: String,
    /// On the rows that have every target.
    #[serde(flatten)]
    pub error: RegressionError,
}

impl Fitted {
    /// That of a classifier on `data`, which has the rows of `input`. Rows without a label do not count.
    pub(crate) fn class_table(
        &self,
        input: &Input,
        data: &dyn Examples,
    ) -> Result<Option<ClassTable>> {
        let Some(names) = self.class_names().ok().filter(|_| input.has_labels()) else {
            return Ok(None);
        };
        let all = self.file().model().predict(data)?;
        let predictions = Vec::from_iter(input.labelled_rows().into_iter().map(|row| all[row]));
        let input = input.clone().labelled_part(&Silent);
        let classes = input.classes(&names, &Silent)?;
        let confusion = Confusion::new(Labelled::new(&input, &classes)?, &predictions)?;
        let figures = confusion.by_class(names.len());
        let recalls = Vec::from_iter(figures.iter().filter_map(|class| class.recall));
        let row = |(label, figures)| ClassRow { label, figures };
        Ok(Some(ClassTable {
            data: input.name().to_owned(),
            balanced_error: 1.0 - recalls.iter().sum::<f64>() / recalls.len().max(1) as f64,
            by_class: names.into_iter().zip(figures).map(row).collect(),
            confusion,
        }))
    }

    /// How far a regressor misses each target of data that is [read](Self::read) already. It is empty
    /// for another model, and for data without the targets.
    pub fn target_errors(&self, input: &Input) -> Result<Vec<TargetError>> {
        let names = self.target_names().unwrap_or_default();
        if !input.has_labels() || names.len() != input.target_count() {
            return Ok(Vec::new());
        }
        let input = input.clone().labelled_part(&Silent);
        let predictions = self.file().model().predict_quantities(&input)?;
        let errors = Quantities::new(&input, &input.targets()?)?.errors(&predictions)?;
        let pair = |(target, error)| TargetError { target, error };
        Ok(names.into_iter().zip(errors).map(pair).collect())
    }
}
