//! `rbm sample`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::burn::Tensor;
use burn_rbm::burn::tensor::Device;
use burn_rbm::{ModelFile, Samples};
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
        let file = self.model.load(device)?;
        let samples = if self.writes("png") {
            let samples = self.draw(&file, console)?;
            let means = samples.means.clone().try_into_vec_as()?;
            write_atomically(&self.out, &samples_png(&file, means)?)?;
            samples
        } else {
            self.write_rows(&file, console)?
        };
        let swap_rates =
            SwapRates::new(&samples.swap_rates).inspect(|rates| rates.warn_if_rare(console));
        let written = Written::new(&self.out, format!("{} samples", self.count));
        console.result(&Summary {
            written,
            swap_rates,
        })
    }

    fn writes(&self, extension: &str) -> bool {
        has_extension(&self.out, extension)
    }

    fn draw(&self, file: &ModelFile, console: Console) -> Result<Samples> {
        let (model, count) = (file.model(), self.count as usize);
        let mut simulator = self.chains.simulator(file, GIBBS_STEPS, console)?;
        if let Some(label) = &self.class {
            let classes = (model.classes()).ok_or_else(|| {
                wrong_call!("--class needs a model from `rbm train --classifier generative`")
            })?;
            let class = position(&class_names(file, classes), label.trim())
                .map_err(|known| wrong_call!("--class must be {known}"))?;
            simulator = simulator.with_class(class);
        }
        if !self.fix.is_empty() && model.widths().len() > 1 {
            return Err(wrong_call!(
                "--fix is for one RBM; --depth 1 takes the lowest of a stack"
            ));
        }
        let given = Tensor::<1>::from_floats(&given_row(&self.fix, file)?[..], &model.device());
        let mut simulator = simulator.with_callback(console.meter("running the chains")?);
        Ok(match self.fix.is_empty() || count == 0 {
            true => simulator.sample(model, count)?,
            false => simulator.sample_given(model, given.expand([count, model.dims()[0]]))?,
        })
    }

    /// In the columns of the training data. CSV ends with a classifier's label.
    fn write_rows(&self, file: &ModelFile, console: Console) -> Result<Samples> {
        let (layer, mut names) = (file.model().input_layer(), column_names(file));
        let mut levels = Vec::from_iter(levels(file));
        let classes = file.model().classes().filter(|_| self.writes("csv"));
        if let Some(classes) = classes {
            names.push(file.label_column().unwrap_or("label").to_owned());
            levels.push(Some(class_names(file, classes)));
        }
        let create = || {
            RowWriter::create(&self.out, self.count as usize, &names, None)?
                .with_levels(levels.clone())
        };
        // The path is tried before the chains run, and holds no half-made file while they do.
        drop(create()?);
        let samples = self.draw(file, console)?;
        let mut writer = create()?;
        let inverse = Inverse::plain(layer.variables().map(|(units, _)| units));
        let values: Vec<f32> = samples.rows.clone().try_into_vec_as()?;
        for (row, units) in values.chunks(layer.width()).enumerate() {
            let columns = layer.variables().enumerate();
            let inputs = columns.map(|(column, (_, span))| inverse.value(column, &units[span]));
            let class = classes
                .and(samples.classes.as_ref())
                .map(|all| all[row] as f32);
            writer.write(&Vec::from_iter(inputs.chain(class)))?;
        }
        writer.finish()?;
        Ok(samples)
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
