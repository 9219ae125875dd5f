//! Labels as class numbers.

use anyhow::{Result, anyhow, bail};

use super::Input;
use crate::console::Console;

impl Input {
    /// Whether any row has a label.
    pub(crate) fn has_labels(&self) -> bool {
        (self.dataset().labels()).is_some_and(|labels| labels.iter().any(|label| !label.is_empty()))
    }

    /// The rows that have a label, if some have one and others do not.
    pub(crate) fn labelled_part(&self, console: Console) -> Option<Self> {
        let labels = self.dataset().labels().filter(|_| self.has_labels())?;
        let rows = Vec::from_iter((0..labels.len()).filter(|&row| labels.get(row) != Some("")));
        (rows.len() < labels.len()).then(|| {
            let (name, kept, all) = (self.name(), rows.len(), labels.len());
            console.note(format_args!(
                "classifying the {kept} of {all} rows in {name} that have a label"
            ));
            self.select(&rows)
        })
    }

    /// The share of the rows with a label whose `predicted` position in `names` is not that label's.
    pub(crate) fn class_error(
        &self,
        names: &[String],
        predicted: &[usize],
        console: Console,
    ) -> Result<Option<f64>> {
        let Some(labels) = self.dataset().labels().filter(|_| self.has_labels()) else {
            return Ok(None);
        };
        let pairs = self
            .classes(names, console)?
            .into_iter()
            .zip(predicted)
            .zip(labels.iter());
        let wrong = pairs.filter(|(_, label)| !label.is_empty());
        let wrong =
            Vec::from_iter(wrong.map(|((class, &predicted), _)| f64::from(class != predicted)));
        Ok(Some(wrong.iter().sum::<f64>() / wrong.len() as f64))
    }

    /// The distinct labels as they are given, sorted: by value if all are numbers.
    pub(crate) fn label_names(&self) -> Option<Vec<String>> {
        let labels = self.dataset().labels().filter(|_| self.has_labels())?;
        let names = labels.distinct();
        Some(
            names
                .iter()
                .map(|name| labels.as_given(name).to_owned())
                .collect(),
        )
    }

    /// Each row's position in `names`, to count errors with. Other labels get a number beyond them.
    pub(crate) fn classes(&self, names: &[String], console: Console) -> Result<Vec<usize>> {
        let (classes, unseen) = self.number(names)?;
        if let Some(unseen) = unseen {
            console.warn(format_args!(
                "{} has labels that no training row has, such as {unseen:?}; they count as errors",
                self.name()
            ));
        }
        Ok(classes)
    }

    /// Each row's position in `names`, to train or validate a classifier with.
    pub(crate) fn known_classes(&self, names: &[String]) -> Result<Vec<usize>> {
        match self.number(names)? {
            (classes, None) => Ok(classes),
            (_, Some(unseen)) => bail!(
                "{} has the label {unseen:?}, which is not one of the classifier's {} classes",
                self.name(),
                names.len()
            ),
        }
    }

    fn number(&self, names: &[String]) -> Result<(Vec<usize>, Option<&str>)> {
        let labels = self.dataset().labels().filter(|_| self.has_labels()).ok_or_else(|| {
            anyhow!(
                "{} has no labels; give them with --label-column, or with --labels, --valid-labels or --test-labels",
                self.name()
            )
        })?;
        let positions = labels.positions(names);
        let mut rows = labels.iter().zip(&positions);
        let unseen = rows.find(|(label, position)| position.is_none() && !label.is_empty());
        let classes = positions
            .iter()
            .map(|position| position.unwrap_or(names.len()));
        Ok((
            classes.collect(),
            unseen.map(|(label, _)| labels.as_given(label)),
        ))
    }
}
