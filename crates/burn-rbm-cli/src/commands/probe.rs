//! `rbm probe`.

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_workflow::{Data, ProbeSettings, RowRange, Selection, TableSettings};

use super::model_and_data::ModelArgument;
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Probe {
    #[command(flatten)]
    model: ModelArgument,
    /// The data to fit the linear model to
    train: Data,
    /// The data to measure it on
    test: Data,
    /// The data that chooses the L2 weight [default: that of a named set, else a tenth of TRAIN]
    #[arg(long, value_name = "DATA")]
    valid: Option<Data>,
    /// Labels for TRAIN
    #[arg(long, value_name = "DATA")]
    labels: Option<Data>,
    /// A weight for each row of TRAIN; a weight of 2 is the row twice
    #[arg(long, value_name = "DATA")]
    row_weights: Option<Data>,
    /// Labels for --valid
    #[arg(long, value_name = "DATA", requires = "valid")]
    valid_labels: Option<Data>,
    /// Labels for TEST
    #[arg(long, value_name = "DATA")]
    test_labels: Option<Data>,

    /// Use only these rows of TRAIN, counted from 0 and without END
    #[arg(long, value_name = "START..END")]
    rows: Option<RowRange>,
    #[command(flatten)]
    settings: ProbeSettings,
    #[command(flatten)]
    table: TableSettings,
}

impl Probe {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        let fitted = self.model.load(backend, console)?.with_table(self.table);
        let train = Selection::new(self.train)
            .with_labels(self.labels)
            .with_weights(self.row_weights)
            .with_rows(self.rows);
        let valid = self
            .valid
            .map(|valid| Selection::new(valid).with_labels(self.valid_labels));
        let test = Selection::new(self.test).with_labels(self.test_labels);
        console.result(&fitted.probe(train, valid, test, &self.settings)?)
    }
}
