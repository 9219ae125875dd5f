//! Labels as class numbers.

use std::collections::HashMap;

use anyhow::{Result, anyhow, bail};
use burn_rbm_data::Labels;

use super::Input;
use crate::console::Console;

impl Input {
    /// The distinct labels, sorted: by value if all are numbers.
    pub(crate) fn label_names(&self) -> Option<Vec<String>> {
        self.dataset().labels().map(Labels::distinct)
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
        let labels = self.dataset().labels().ok_or_else(|| {
            anyhow!(
                "{} has no labels; give them with --label-column, or with --labels, --valid-labels or --test-labels",
                self.name()
            )
        })?;
        let numbers: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let class = |label| numbers.get(label).copied().unwrap_or(names.len());
        let unseen = labels.iter().find(|label| !numbers.contains_key(label));
        Ok((labels.iter().map(class).collect(), unseen))
    }
}
