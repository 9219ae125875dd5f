//! `rbm impute`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_data::sequences::is_fasta;
use burn_rbm_data::{Dataset, RowWriter};
use burn_rbm_workflow::{Data, ImputeSettings, TableSettings};
use serde::Serialize;

use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::{has_extension, require_extension};

#[derive(clap::Args)]
pub(crate) struct Impute {
    #[command(flatten)]
    model: ModelArgument,
    /// The data; an empty cell, NA, NaN, an ambiguous letter or the --gap-value is a gap
    data: Data,
    /// The file to write, such as .csv, .parquet or .fasta; a table stays as it is but for its gaps, unless this ends in .npy
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    settings: ImputeSettings,
    #[command(flatten)]
    table: TableSettings,
}

#[derive(Serialize, derive_more::Display)]
#[display("wrote {rows} rows to {out}; gaps filled: {filled}")]
struct Summary {
    out: String,
    rows: usize,
    filled: usize,
}

impl Impute {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        let writes_sequences = is_fasta(&self.out);
        if !writes_sequences {
            let extensions = ["csv", "tsv", "txt", "npy", "parquet", "fasta"];
            require_extension("--out", &self.out, &extensions)?;
        }
        self.model.prepare_output(&self.out, Some(&self.data))?;
        let fitted = self.model.load(backend, console)?.with_table(self.table);
        let imputer = fitted.imputer(&self.data, &self.settings)?;
        let dataset = imputer.dataset();
        if writes_sequences && dataset.alphabet().is_none() {
            return Err(wrong_call!(
                "only an alignment is written as FASTA, and {} is not one",
                self.data
            ));
        }
        if !dataset.has_text() && !writes_sequences {
            require_extension("--out", &self.out, &["csv", "npy", "parquet"])?;
        }
        let keeps_text = writes_sequences || dataset.has_text() && !has_extension(&self.out, "npy");
        if !keeps_text {
            try_levels(&self.out, dataset)?;
        }
        if !keeps_text && dataset.labels().is_some() {
            console.warn(format_args!(
                "{} gets the inputs alone, without the labels",
                self.out.display()
            ));
        }

        let imputation = imputer.fill()?;
        imputation.save(&self.out)?;
        console.result(&Summary {
            out: self.out.display().to_string(),
            rows: imputation.rows(),
            filled: imputation.filled(),
        })
    }
}

/// Refuses a format that cannot hold the data's levels, before the gaps are filled.
fn try_levels(out: &Path, dataset: &Dataset) -> Result<()> {
    let columns = dataset.matrix().columns();
    let levels = (0..columns).map(|column| dataset.levels(column).map(<[_]>::to_vec));
    RowWriter::create(out, 0, &vec![String::new(); columns], None)?
        .with_levels(levels.collect())?;
    Ok(())
}
