//! Judging a model's features by a linear model of some labels.

use burn_rbm_data::Split;

use super::Fitted;
use crate::data::{Input, Selection, Task};
use crate::declaration::settings;
use crate::error::{DataError, Result};
use crate::probing::{ProbeComparison, Probing};
use crate::settings::probe_config;

settings! {
    /// The settings of [`Fitted::probe`].
    pub struct ProbeSettings {
        /// What the labels are [default: classes if they are words, or whole numbers that recur]
        #[arg(long)]
        task: Option<Task>,
        /// The L2 weights to choose among [default: 100 down to 0.0001]
        #[arg(long, value_name = "X,...", value_delimiter = ',')]
        probe_l2: Option<Vec<f64>>,
        /// The seed that picks the tenth of TRAIN
        #[arg(long, value_name = "N")]
        seed: Option<u64> = 0,
    }
}

impl Fitted {
    /// Fits a linear model to the features of `train`, and one to its raw inputs, and measures both on
    /// `test`. `valid` chooses the L2 weight; without it, that of a named set or a tenth of `train` does.
    pub fn probe(
        &self,
        train: Selection,
        valid: Option<Selection>,
        test: Selection,
        settings: &ProbeSettings,
    ) -> Result<ProbeComparison> {
        let config = probe_config(settings.probe_l2.clone());
        config.check()?;
        let valid = valid.or_else(|| train.data.companion(Split::Valid).map(Selection::new));
        let train = self.read_labelled(&train, Split::Train)?;
        let valid = valid
            .map(|valid| self.read_labelled(&valid.held_out(), Split::Valid))
            .transpose()?;
        let test = self.read_labelled(&test.held_out(), Split::Test)?;
        let task = train
            .task(settings.task, self.observer())
            .unwrap_or(Task::Classify);
        let probing = Probing::new(
            task,
            &train,
            valid.as_ref(),
            Some(&test),
            settings.seed(),
            self.observer(),
        )?;
        probing.compare(self.file().model(), &config)
    }

    fn read_labelled(&self, data: &Selection, split: Split) -> Result<Input> {
        let input = self
            .reader()
            .input(data)?
            .prepare(self.file(), self.observer())?;
        if !input.has_labels() {
            let data = input.name().to_owned();
            return Err(DataError::NoLabelsIn { data, split }.into());
        }
        input.filled(self.file(), self.observer())
    }
}
