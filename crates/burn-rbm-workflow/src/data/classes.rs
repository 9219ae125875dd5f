//! Labels as class numbers.

use burn_rbm::{Examples, Generator, Labelled, RowWeights};
use burn_rbm_data::Labels;

use super::Input;
use crate::error::{DataError, Result};
use crate::observer::{Note, Observer, Warning};

impl Input {
    /// Whether any row has a label.
    pub fn has_labels(&self) -> bool {
        self.labels().is_some()
    }

    /// Its labels, unless all are empty.
    pub(super) fn labels(&self) -> Option<&Labels> {
        self.dataset()
            .labels()
            .filter(|labels| labels.iter().any(|label| !label.is_empty()))
    }

    /// The places of the rows that have a label, and every further one.
    pub(crate) fn labelled_rows(&self) -> Vec<usize> {
        let further = self
            .dataset()
            .further_labels()
            .iter()
            .map(|(_, labels)| labels);
        let all = Vec::from_iter(self.labels().into_iter().chain(further));
        let is_labelled = |&row: &usize| all.iter().all(|labels| labels.get(row) != Some(""));
        (0..self.dims()[0]).filter(is_labelled).collect()
    }

    /// The rows that have a label, or all if none has.
    pub(crate) fn labelled_part(self, observer: &dyn Observer) -> Self {
        let labelled = self.has_labels().then(|| self.labelled_rows());
        let [rows, _] = self.dims();
        let Some(labelled) = labelled.filter(|labelled| labelled.len() < rows) else {
            return self;
        };
        observer.note(Note::LabelledRows {
            data: self.name().to_owned(),
            labelled: labelled.len(),
            rows,
        });
        self.select(&labelled)
    }

    /// [`hold_out`](Self::hold_out), with the same share of each class in both parts.
    pub(crate) fn hold_out_by_class(&self, share: f64, seed: u64) -> Result<[Self; 2]> {
        // Such rows are split as their counts or their relatives ask.
        if self.relatives.is_some() || self.weights().is_some_and(RowWeights::are_counts) {
            return self.hold_out(share, seed);
        }
        let classes = self.known_classes(&self.label_names().unwrap_or_default())?;
        match Labelled::new(self, &classes)?.stratified(share, &mut Generator::new(seed)) {
            [_, held] if held.is_empty() => self.hold_out(share, seed),
            parts => Ok(parts.map(|rows| self.select(&rows))),
        }
    }

    /// With weights that make each of its `classes` count equally.
    pub(crate) fn balanced(mut self, classes: &[usize]) -> Result<Self> {
        self.weights = Some(Labelled::new(&self, classes)?.balancing_weights()?);
        Ok(self)
    }

    /// The share of the rows with a label whose `predicted` position in `names` is not that label's.
    pub(crate) fn class_error(
        &self,
        names: &[String],
        predicted: &[usize],
        observer: &dyn Observer,
    ) -> Result<Option<f64>> {
        let Some(labels) = self.labels() else {
            return Ok(None);
        };
        let pairs = self
            .classes(names, observer)?
            .into_iter()
            .zip(predicted)
            .zip(labels.iter());
        let mut wrong = 0.0;
        let mut total = 0.0;
        for (row, ((class, &predicted), label)) in pairs.enumerate() {
            if !label.is_empty() {
                let weight = self.weights().map_or(1.0, |weights| weights.values()[row]);
                wrong += weight * f64::from(class != predicted);
                total += weight;
            }
        }
        Ok((total > 0.0).then(|| wrong / total))
    }

    /// The distinct labels as they are given, sorted: by value if all are numbers.
    pub(crate) fn label_names(&self) -> Option<Vec<String>> {
        let labels = self.labels()?;
        let names = labels.distinct();
        Some(
            names
                .iter()
                .map(|name| labels.as_given(name).to_owned())
                .collect(),
        )
    }

    /// Each row's position in `names`, to count errors with. Other labels get a number beyond them.
    pub(crate) fn classes(&self, names: &[String], observer: &dyn Observer) -> Result<Vec<usize>> {
        let (classes, unseen) = self.number(names)?;
        if let Some(unseen) = unseen {
            observer.warn(Warning::UnseenLabels {
                data: self.name().to_owned(),
                example: unseen.to_owned(),
            });
        }
        Ok(classes)
    }

    /// Each row's position in `names`, to train or validate a classifier with.
    pub(crate) fn known_classes(&self, names: &[String]) -> Result<Vec<usize>> {
        match self.number(names)? {
            (classes, None) => Ok(classes),
            (_, Some(unseen)) => Err(DataError::UnknownLabel {
                data: self.name().to_owned(),
                label: unseen.to_owned(),
                classes: names.len(),
            }
            .into()),
        }
    }

    fn number(&self, names: &[String]) -> Result<(Vec<usize>, Option<&str>)> {
        let labels = self.labels().ok_or_else(|| DataError::NoLabels {
            data: self.name().to_owned(),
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
