//! `rbm probe`.

use anyhow::{Result, bail};
use burn_rbm::LinearProbeConfig;
use burn_rbm::burn::tensor::Device;
use burn_rbm_data::Split;

use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::data::{Origin, Reader, RowRange, TableFlags, Task};
use crate::probing::Probing;

#[derive(clap::Args)]
pub(crate) struct Probe {
    #[command(flatten)]
    model: ModelArgument,
    /// The data to fit the linear model to
    train: Origin,
    /// The data to measure it on
    test: Origin,
    /// The data that chooses the L2 weight [default: that of a named set, else a tenth of TRAIN]
    #[arg(long, value_name = "DATA")]
    valid: Option<Origin>,
    /// Labels for TRAIN
    #[arg(long, value_name = "DATA")]
    labels: Option<Origin>,
    /// Labels for --valid
    #[arg(long, value_name = "DATA", requires = "valid")]
    valid_labels: Option<Origin>,
    /// Labels for TEST
    #[arg(long, value_name = "DATA")]
    test_labels: Option<Origin>,
    /// What the labels are [default: classes if they are words, or whole numbers that recur]
    #[arg(long)]
    task: Option<Task>,
    /// Use only these rows of TRAIN, counted from 0 and without END
    #[arg(long, value_name = "START..END")]
    rows: Option<RowRange>,
    /// The L2 weights to choose among [default: 100 down to 0.0001]
    #[arg(long, value_name = "X,...", value_delimiter = ',')]
    probe_l2: Option<Vec<f64>>,
    /// The seed that picks the tenth of TRAIN
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    table: TableFlags,
}

impl Probe {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        let config = (self.probe_l2.into_iter())
            .fold(LinearProbeConfig::new(), LinearProbeConfig::with_l2_weights);
        config.check()?;
        let model = self.model.load(device)?;
        let reader = Reader::new(&self.table, console).for_model(&model);
        let read = |origin: &Origin, labels: &Option<Origin>, flag: &str, rows| {
            let input = reader
                .input(origin, labels.as_ref(), rows)?
                .prepare(&model, console)?;
            if !input.has_labels() {
                bail!("{origin} has no labels; give them with {flag} or --label-column");
            }
            input.filled(&model, console)
        };
        let train = read(&self.train, &self.labels, "--labels", self.rows)?;
        let valid = self.valid.or_else(|| self.train.companion(Split::Valid));
        let valid = valid
            .map(|valid| read(&valid, &self.valid_labels, "--valid-labels", None))
            .transpose()?;
        let test = read(&self.test, &self.test_labels, "--test-labels", None)?;
        let task = train.task(self.task, console).unwrap_or(Task::Classify);
        let probing = Probing::new(
            task,
            &train,
            valid.as_ref(),
            Some(&test),
            self.seed,
            console,
        )?;
        console.result(&probing.compare(model.model(), &config)?)
    }
}
