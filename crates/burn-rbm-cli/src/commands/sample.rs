//! `rbm sample`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_data::sequences::{FastaWriter, is_fasta};
use burn_rbm_data::{RowWriter, write_atomically};
use burn_rbm_workflow::{Fitted, SampleSettings, SwapRates};
use serde::Serialize;

use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::{has_extension, is_table, require_extension};
use crate::pictures::samples_png;
use crate::written::Written;

/// A picture is made in memory, where rows go to their file a batch at a time.
const MOST_PIXELS: usize = 1 << 28;

#[derive(clap::Args)]
pub(crate) struct Sample {
    #[command(flatten)]
    model: ModelArgument,
    /// The file to write: .npy, .csv or .parquet for rows, .fasta for sequences, or .png for a grid of the inputs' means
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    settings: SampleSettings,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    written: Written,
    #[serde(skip_serializing_if = "Option::is_none")]
    swap_rates: Option<SwapRates>,
}

impl Sample {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        if !is_fasta(&self.out) {
            require_extension(
                "--out",
                &self.out,
                &["npy", "csv", "png", "parquet", "fasta"],
            )?;
        }
        self.model.prepare_output(&self.out, None)?;
        let fitted = self.model.load(backend, console)?;
        let swap_rates = match has_extension(&self.out, "png") {
            true => self.write_picture(&fitted)?,
            false if is_fasta(&self.out) => self.write_sequences(&fitted)?,
            false => self.write_rows(&fitted)?,
        };
        let written = Written::new(&self.out, format!("{} samples", self.settings.count()));
        console.result(&Summary {
            written,
            swap_rates,
        })
    }

    fn write_picture(&self, fitted: &Fitted) -> Result<Option<SwapRates>> {
        // A tile has a margin, which counts where the rows are short.
        let most = MOST_PIXELS / fitted.file().model().dims()[0].max(64);
        if self.settings.count() as usize > most {
            return Err(wrong_call!(
                "a picture of this model's samples fits in memory up to a --count of {most}; .npy and .csv take any"
            ));
        }
        let mut means = Vec::new();
        let swap_rates = fitted.sample_in_batches(&self.settings, |batch| {
            means.extend(batch.means.try_into_vec_as::<f32>()?);
            anyhow::Ok(())
        })?;
        write_atomically(&self.out, &samples_png(fitted.file(), means)?)?;
        Ok(swap_rates)
    }

    fn write_sequences(&self, fitted: &Fitted) -> Result<Option<SwapRates>> {
        let mut writer = FastaWriter::create(&self.out)?;
        let mut number = 0;
        let swap_rates = fitted.sample_each_sequence(&self.settings, |sequence| {
            number += 1;
            anyhow::Ok(writer.write(&format!("sample{number}"), &sequence)?)
        })?;
        writer.finish()?;
        Ok(swap_rates)
    }

    /// Only a table ends with a classifier's label.
    fn write_rows(&self, fitted: &Fitted) -> Result<Option<SwapRates>> {
        let drawn = fitted.sample_columns();
        let width = drawn.names.len();
        let columns = match is_table(&self.out) {
            true => drawn,
            false => fitted.input_columns(),
        };
        let count = self.settings.count() as usize;
        let mut writer = RowWriter::create(&self.out, count, &columns.names, None)?
            .with_levels(columns.levels)?;
        let swap_rates = fitted.sample_in_batches(&self.settings, |batch| {
            for row in batch.values.chunks(width) {
                writer.write(&row[..columns.names.len()])?;
            }
            anyhow::Ok(())
        })?;
        writer.finish()?;
        Ok(swap_rates)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.swap_rates
            .iter()
            .try_for_each(|rates| writeln!(formatter, "{rates}"))?;
        write!(formatter, "{}", self.written)
    }
}
