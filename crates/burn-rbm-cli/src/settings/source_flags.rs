//! The flags that name a run's data beside DATA, for `train`, `pretrain` and `finetune` alike.

use serde::{Deserialize, Serialize};
use toml::Table;

use crate::data::{Origin, RowRange};

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct SourceFlags {
    /// Labels for the training data
    #[arg(long, value_name = "DATA", help_heading = "Data")]
    labels: Option<Origin>,
    /// Validation data [default: that of a named set]
    #[arg(long, value_name = "DATA", help_heading = "Data")]
    valid: Option<Origin>,
    /// Labels for the validation data
    #[arg(long, value_name = "DATA", help_heading = "Data")]
    valid_labels: Option<Origin>,
    /// Test data, which is measured once, at the end [default: that of a named set]
    #[arg(long, value_name = "DATA", help_heading = "Data")]
    test: Option<Origin>,
    /// Labels for the test data
    #[arg(long, value_name = "DATA", help_heading = "Data")]
    test_labels: Option<Origin>,
    /// Use only these training rows, counted from 0 and without END
    #[arg(long, value_name = "START..END", help_heading = "Data")]
    rows: Option<RowRange>,
    /// Validate on this random share of the training rows [default: 0.1 if early stopping needs it]
    #[arg(long, value_name = "SHARE", help_heading = "Data")]
    holdout: Option<f64>,
}

impl SourceFlags {
    /// Removes from the `earlier` layers of settings what these and their `data` make void.
    pub(super) fn displace(&self, data: Option<&Origin>, earlier: &mut Table) {
        // The labels of one file would fit another of the same length, and be wrong.
        for (key, labels, now) in [
            ("data", "labels", data),
            ("valid", "valid-labels", self.valid.as_ref()),
            ("test", "test-labels", self.test.as_ref()),
        ] {
            let before = earlier
                .get(key)
                .and_then(|text| text.as_str()?.parse::<Origin>().ok());
            if before
                .zip(now)
                .is_some_and(|(before, now)| before.absolute() != now.absolute())
            {
                earlier.remove(labels);
            }
        }
        // Either way of getting validation data overrides the other.
        if self.valid.is_some() || self.holdout.is_some() {
            earlier.retain(|key, _| !["valid", "holdout"].contains(&key));
        }
        if self.holdout.is_some() {
            earlier.remove("valid-labels");
        }
    }
}
