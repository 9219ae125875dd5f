//! The data of a run.

use anyhow::Result;
use burn_rbm_data::Split;
use serde::{Deserialize, Serialize};

use crate::data::{Origin, RowRange, TableFlags};
use crate::failure::wrong_call;

pub(crate) const DEFAULT_HOLDOUT: f64 = 0.1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Sources {
    #[serde(default = "sample")]
    pub(crate) data: Origin,
    pub(crate) valid: Option<Origin>,
    pub(crate) test: Option<Origin>,
    pub(crate) labels: Option<Origin>,
    pub(crate) valid_labels: Option<Origin>,
    pub(crate) test_labels: Option<Origin>,
    #[serde(flatten)]
    pub(crate) table: TableFlags,
    pub(crate) rows: Option<RowRange>,
    pub(crate) holdout: Option<f64>,
}

fn sample() -> Origin {
    Origin::Sample(Split::Train)
}

impl Sources {
    /// Adds what a named set brings along, and a hold-out for a flag that `needs` validation data.
    pub(super) fn complete(&mut self, needs: Option<&str>) -> Result<()> {
        match (self.holdout, &self.valid) {
            (Some(share), _) if !(0.0..1.0).contains(&share) => {
                return Err(wrong_call!(
                    "--holdout must be from 0 to below 1, not {share}"
                ));
            }
            (Some(share), Some(_)) if share > 0.0 => {
                return Err(wrong_call!("give --valid or --holdout, not both"));
            }
            (None, None) => self.valid = self.data.companion(Split::Valid),
            _ => {}
        }
        if let Some(flag) = needs
            && self.valid.is_none()
            && *self.holdout.get_or_insert(DEFAULT_HOLDOUT) == 0.0
        {
            return Err(wrong_call!("{flag} needs --valid, or a --holdout above 0"));
        }
        self.test = (self.test.take()).or_else(|| self.data.companion(Split::Test));
        for (name, data, labels) in [
            ("valid", &self.valid, &self.valid_labels),
            ("test", &self.test, &self.test_labels),
        ] {
            if labels.is_some() && data.is_none() {
                return Err(wrong_call!("--{name}-labels needs --{name}"));
            }
        }
        Ok(())
    }

    pub(crate) fn origins(&self) -> impl Iterator<Item = &Origin> {
        let others = [
            &self.valid,
            &self.test,
            &self.labels,
            &self.valid_labels,
            &self.test_labels,
        ];
        [&self.data].into_iter().chain(others.into_iter().flatten())
    }

    /// The same, as a config file names them so that they are found from any folder.
    pub(super) fn for_config(&self) -> Self {
        let mut copy = Self {
            data: self.data.absolute(),
            ..self.clone()
        };
        // What a named set brings along is left out, so that other DATA does not inherit it.
        if self.holdout.is_none() {
            copy.valid
                .take_if(|valid| Some(&*valid) == self.data.companion(Split::Valid).as_ref());
        }
        copy.test
            .take_if(|test| Some(&*test) == self.data.companion(Split::Test).as_ref());
        for origin in [
            &mut copy.valid,
            &mut copy.test,
            &mut copy.labels,
            &mut copy.valid_labels,
            &mut copy.test_labels,
        ] {
            *origin = origin.as_ref().map(Origin::absolute);
        }
        copy
    }
}
