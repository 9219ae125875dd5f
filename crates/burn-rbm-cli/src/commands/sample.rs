//! `rbm sample`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{ModelFile, Samples, Simulator};
use burn_rbm_data::{RowWriter, write_atomically};
use serde::Serialize;

use super::chain_flags::ChainFlags;
use super::fixed::{Fixed, given_row, position};
use super::model_and_data::ModelArgument;
use crate::console::Console;
use crate::data::{Inverse, class_names, column_names, levels};
use crate::failure::wrong_call;
use crate::files::{Written, has_extension, require_extension};
use crate::pictures::samples_png;
use crate::swaps::SwapRates;

const GIBBS_STEPS: usize = 2000;

/// A picture is made in memory, where rows go to their file a batch at a time.
const MOST_PIXELS: usize = 1 << 28;

#[derive(clap::Args)]
pub(crate) struct Sample {
    #[command(flatten)]
    model: ModelArgument,
    /// The file to write: .npy or .csv for rows, or .png for a grid of the inputs' means
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The number of rows; each has a chain of its own
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u32,
    /// Hold a column at a value; it may be repeated, and COLUMN is a name or a position from 1
    #[arg(long, value_name = "COLUMN=VALUE")]
    fix: Vec<Fixed>,
    /// Hold the class, in a model from `rbm train --classifier generative`
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    class: Option<String>,
    #[command(flatten)]
    chains: ChainFlags,
}

#[derive(Serialize)]
struct Summary {
    #[serde(flatten)]
    written: Written,
    #[serde(skip_serializing_if = "Option::is_none")]
    swap_rates: Option<SwapRates>,
}

impl Sample {
    pub(super) fn run(self, device: &Device, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv", "png"])?;
        self.model.prepare_output(&self.out, None)?;
        let file = self.model.load(device)?;
        let swap_rates = match self.writes("png") {
            true => self.write_picture(&file, console)?,
            false => self.write_rows(&file, console)?,
        };
        let swap_rates = SwapRates::new(&swap_rates).inspect(|rates| rates.warn_if_rare(console));
        let written = Written::new(&self.out, format!("{} samples", self.count));
        console.result(&Summary {
            written,
            swap_rates,
        })
    }

    fn writes(&self, extension: &str) -> bool {
        has_extension(&self.out, extension)
    }

    fn simulator(&self, file: &ModelFile, console: Console) -> Result<Simulator<'static>> {
        let simulator = self.chains.simulator(file, GIBBS_STEPS, console)?;
        let Some(label) = &self.class else {
            return Ok(simulator);
        };
        let classes = (file.model().classes()).ok_or_else(|| {
            wrong_call!("--class needs a model from `rbm train --classifier generative`")
        })?;
        let class = position(&class_names(file, classes), label.trim())
            .map_err(|known| wrong_call!("--class must be {known}"))?;
        Ok(simulator.with_class(class))
    }

    /// The row of `--fix`, with NaN where it is free.
    fn given(&self, file: &ModelFile) -> Result<Option<Tensor<1>>> {
        if self.fix.is_empty() {
            return Ok(None);
        }
        if file.model().widths().len() > 1 {
            return Err(wrong_call!(
                "--fix is for one RBM; --depth 1 takes the lowest of a stack"
            ));
        }
        let row = given_row(&self.fix, file)?;
        Ok(Some(Tensor::from_floats(&row[..], &file.model().device())))
    }

    /// Hands each batch to `take`, and gives the swap rates.
    fn draw(
        &self,
        file: &ModelFile,
        console: Console,
        mut take: impl FnMut(Samples) -> Result<()>,
    ) -> Result<Vec<f64>> {
        let simulator = self.simulator(file, console)?;
        let given = self.given(file)?;
        let mut simulator = simulator.with_callback(console.meter("running the chains")?);
        let mut swap_rates = Vec::new();
        for batch in simulator.sample_in_batches(file.model(), self.count as usize, given)? {
            let batch = batch?;
            swap_rates.clone_from(&batch.swap_rates);
            take(batch)?;
        }
        Ok(swap_rates)
    }

    fn write_picture(&self, file: &ModelFile, console: Console) -> Result<Vec<f64>> {
        // A tile has a margin, which counts where the rows are short.
        let most = MOST_PIXELS / file.model().dims()[0].max(64);
        if self.count as usize > most {
            return Err(wrong_call!(
                "a picture of this model's samples fits in memory up to a --count of {most}; .npy and .csv take any"
            ));
        }
        let mut means = Vec::new();
        let swap_rates = self.draw(file, console, |batch| {
            means.extend(batch.means.try_into_vec_as::<f32>()?);
            Ok(())
        })?;
        write_atomically(&self.out, &samples_png(file, means)?)?;
        Ok(swap_rates)
    }

    /// In the columns of the training data. CSV ends with a classifier's label.
    fn write_rows(&self, file: &ModelFile, console: Console) -> Result<Vec<f64>> {
        let (layer, mut names) = (file.model().input_layer(), column_names(file));
        let mut levels = Vec::from_iter(levels(file));
        let classes = file.model().classes().filter(|_| self.writes("csv"));
        if let Some(classes) = classes {
            names.push(file.label_column().unwrap_or("label").to_owned());
            levels.push(Some(class_names(file, classes)));
        }
        let mut writer =
            RowWriter::create(&self.out, self.count as usize, &names, None)?.with_levels(levels)?;
        let inverse = Inverse::of_model(file);
        let swap_rates = self.draw(file, console, |batch| {
            let values: Vec<f32> = batch.rows.try_into_vec_as()?;
            for (row, units) in values.chunks(layer.width()).enumerate() {
                let columns = layer.variables().enumerate();
                let inputs = columns.map(|(column, (_, span))| inverse.value(column, &units[span]));
                let class = classes
                    .and(batch.classes.as_ref())
                    .map(|all| all[row] as f32);
                writer.write(&Vec::from_iter(inputs.chain(class)))?;
            }
            Ok(())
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
