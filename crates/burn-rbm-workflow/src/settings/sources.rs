//! The data of a run beside its training rows.

use burn_rbm_data::Split;

use crate::data::{Data, RowRange, Selection};
use crate::declaration::settings;
use crate::error::{Result, SettingError};

/// The share of the training rows that is held out where validation data is needed and not given.
pub const DEFAULT_HOLDOUT: f64 = 0.1;

settings! {
    /// The labels and weights of a run, and the data that it validates and tests on.
    pub struct Sources {
        /// Labels for the training data
        #[arg(long, value_name = "DATA", help_heading = "Data")]
        labels: Option<Data>,
        /// A weight for each row of the training data; a weight of 2 is the row twice
        #[arg(long, value_name = "DATA", help_heading = "Data")]
        row_weights: Option<Data>,
        /// Validation data [default: that of a named set]
        #[arg(long, value_name = "DATA", help_heading = "Data")]
        valid: Option<Data>,
        /// Labels for the validation data; a classifier refuses one that no training row has
        #[arg(long, value_name = "DATA", help_heading = "Data")]
        valid_labels: Option<Data>,
        /// Test data, which is measured once, at the end [default: that of a named set]
        #[arg(long, value_name = "DATA", help_heading = "Data")]
        test: Option<Data>,
        /// Labels for the test data; one that no training row has counts as a mistake
        #[arg(long, value_name = "DATA", help_heading = "Data")]
        test_labels: Option<Data>,
        /// Use only these training rows, counted from 0 and without END
        #[arg(long, value_name = "START..END", help_heading = "Data")]
        rows: Option<RowRange>,
        /// Validate on this random share of the training rows [default: 0.1 if early stopping needs it]
        #[arg(long, value_name = "SHARE", help_heading = "Data")]
        holdout: Option<f64>,
    }
}

impl Sources {
    /// All the data that they name.
    pub fn all(&self) -> impl Iterator<Item = &Data> {
        [
            &self.valid,
            &self.test,
            &self.labels,
            &self.row_weights,
            &self.valid_labels,
            &self.test_labels,
        ]
        .into_iter()
        .flatten()
    }

    /// Drops what `upper` makes void. `data` has the training data of these and of `upper`.
    pub(super) fn yield_to(&mut self, upper: &Self, data: [&Option<Data>; 2]) {
        // The labels or weights of one file would fit another of the same length, and be wrong.
        for (labels, pair) in [
            (&mut self.labels, data),
            (&mut self.row_weights, data),
            (&mut self.valid_labels, [&self.valid, &upper.valid]),
            (&mut self.test_labels, [&self.test, &upper.test]),
        ] {
            if let [Some(before), Some(now)] = pair
                && before.absolute() != now.absolute()
            {
                *labels = None;
            }
        }
        // Either way of getting validation data overrides the other.
        if upper.valid.is_some() || upper.holdout.is_some() {
            self.valid = None;
            self.holdout = None;
        }
        if upper.holdout.is_some() {
            self.valid_labels = None;
        }
    }

    /// Adds what a named set of training `data` brings along, and a hold-out for a setting that
    /// `needs` validation data.
    pub(super) fn complete(
        &mut self,
        data: &Data,
        needs: Option<&'static str>,
    ) -> Result<(), SettingError> {
        match (self.holdout, &self.valid) {
            (Some(share), _) if !(0.0..1.0).contains(&share) => {
                return Err(SettingError::HoldoutRange { share });
            }
            (Some(share), Some(_)) if share > 0.0 => return Err(SettingError::ValidAndHoldout),
            (None, None) => self.valid = data.companion(Split::Valid),
            _ => {}
        }
        if let Some(setting) = needs
            && self.valid.is_none()
            && *self.holdout.get_or_insert(DEFAULT_HOLDOUT) == 0.0
        {
            return Err(SettingError::NoValidation { setting });
        }
        self.test = self.test.take().or_else(|| data.companion(Split::Test));
        for (split, data, labels) in [
            (Split::Valid, &self.valid, &self.valid_labels),
            (Split::Test, &self.test, &self.test_labels),
        ] {
            if labels.is_some() && data.is_none() {
                return Err(SettingError::LabelsWithoutData { split });
            }
        }
        Ok(())
    }

    /// The training rows of `data`.
    pub(crate) fn training(&self, data: Data) -> Selection {
        Selection::new(data)
            .with_labels(self.labels.clone())
            .with_weights(self.row_weights.clone())
            .with_rows(self.rows)
    }

    pub(crate) fn validation(&self) -> Option<Selection> {
        let valid = Selection::new(self.valid.clone()?).held_out();
        Some(valid.with_labels(self.valid_labels.clone()))
    }

    pub(crate) fn testing(&self) -> Option<Selection> {
        let test = Selection::new(self.test.clone()?).held_out();
        Some(test.with_labels(self.test_labels.clone()))
    }

    /// The same, as a config file names them so that they are found from any folder.
    pub(super) fn for_config(mut self, data: &Data) -> Self {
        // What a named set brings along is left out, so that other data does not inherit it.
        if self.holdout.is_none() && self.valid == data.companion(Split::Valid) {
            self.valid = None;
        }
        if self.test == data.companion(Split::Test) {
            self.test = None;
        }
        let all = [
            &mut self.valid,
            &mut self.test,
            &mut self.labels,
            &mut self.row_weights,
            &mut self.valid_labels,
            &mut self.test_labels,
        ];
        for data in all.into_iter().flatten() {
            *data = data.absolute();
        }
        self
    }
}

/// The methods that name a run's data and its labels and weights, for settings with `data`, `sources` and `table`.
macro_rules! data_shorthands {
    () => {
        /// The defaults, for training on this `data`.
        pub fn new(data: Data) -> Self {
            Self::default().with_data(data)
        }

        /// Takes the labels from this column: a name, a position from 1, or `last`.
        pub fn with_label_column(mut self, name: &str) -> Self {
            self.table = self.table.with_label_column(name);
            self
        }

        /// Takes the labels from other data.
        pub fn with_labels(mut self, labels: Data) -> Self {
            self.sources = self.sources.with_labels(labels);
            self
        }

        /// Takes the rows' weights from this column: a name, a position from 1, or `last`.
        pub fn with_weight_column(mut self, name: &str) -> Self {
            self.table = self.table.with_weight_column(name);
            self
        }

        /// Takes the rows' weights from other data.
        pub fn with_row_weights(mut self, weights: Data) -> Self {
            self.sources = self.sources.with_row_weights(weights);
            self
        }
    };
}
pub(super) use data_shorthands;
