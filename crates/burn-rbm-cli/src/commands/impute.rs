//! `rbm impute`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{Examples, Fill};
use burn_rbm_data::{Dataset, RowWriter, write_filled};
use serde::Serialize;

use super::chain_flags::ChainFlags;
use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::data::{Inverse, Origin, Reader, TableFlags};
use crate::files::has_extension;
use crate::files::require_extension;

const GIBBS_STEPS: usize = 400;

#[derive(clap::Args)]
pub(crate) struct Impute {
    #[command(flatten)]
    model: ModelArgument,
    /// The data; an empty cell, NA or NaN is a gap
    data: Origin,
    /// The file to write; a table stays as it is but for its gaps, unless this ends in .npy
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Draw each row's gaps, in place of giving each its likeliest value or its mean
    #[arg(long)]
    sample: bool,
    #[command(flatten)]
    chains: ChainFlags,
    #[command(flatten)]
    table: TableFlags,
}

#[derive(Serialize)]
struct Summary {
    out: String,
    rows: usize,
    filled: usize,
}

impl Impute {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["csv", "tsv", "txt", "npy"])?;
        self.model.prepare_output(&self.out, Some(&self.data))?;
        let file = self.model.load(device)?;
        let simulator = self.chains.simulator(&file, GIBBS_STEPS, console)?;
        let reader = Reader::new(&self.table, console)
            .for_model(&file)
            .with_text_kept();
        let input = reader
            .input(&self.data, None, None)?
            .prepare(&file, console)?;
        let (model, dataset) = (file.model(), input.dataset());
        input.warn_of_shift(model, console)?;
        if !dataset.has_text() {
            require_extension("--out", &self.out, &["csv", "npy"])?;
        }
        let keeps_text = dataset.has_text() && !has_extension(&self.out, "npy");
        if !keeps_text {
            try_levels(&self.out, dataset)?;
        }
        if !keeps_text && dataset.labels().is_some() {
            console.warn(format_args!(
                "{} gets the inputs alone, without the labels",
                self.out.display()
            ));
        }

        // Grey values are real ones, whose mode would be black or white.
        let fill = match (self.sample, input.is_binary()) {
            (true, _) => Fill::Draw,
            (false, true) => Fill::Mode,
            (false, false) => Fill::Mean,
        };
        let (inverse, mut fills) = (Inverse::of(&input), Vec::new());
        let mut simulator = simulator.with_callback(console.meter("filling the gaps")?);
        input.infer(&mut simulator, model, fill, |_, column, units| {
            fills.push(inverse.value(column, units))
        })?;
        drop(simulator);
        write_filled(&self.out, dataset, &fills)?;
        console.result(&Summary {
            out: self.out.display().to_string(),
            rows: input.dims()[0],
            filled: fills.len() - dataset.unseen_count() as usize,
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

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { out, rows, filled } = self;
        write!(
            formatter,
            "wrote {rows} rows to {out}; gaps filled: {filled}"
        )
    }
}
