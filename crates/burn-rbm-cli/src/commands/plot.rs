//! `rbm plot`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Backend, Examples, GroupLayout};
use burn_rbm_data::write_atomically;
use burn_rbm_workflow::{Data, TableSettings};

use super::model_and_data::ModelArgument;
use crate::console::Console;

use crate::failure::wrong_call;
use crate::files::require_extension;
use crate::pictures::{activations_svg, filters_png};
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Plot {
    #[command(flatten)]
    model: ModelArgument,
    /// The picture to write: .png for filters, .svg for --activations
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Draw so many filters, those with the largest weights first [default: 100, or the map of a model with groups]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// Lay the filters out in these groups [default: as in training]
    #[arg(long, value_name = "LAYOUT", conflicts_with = "count")]
    groups: Option<GroupLayout>,
    /// Draw histograms of the hidden probabilities on this data instead
    #[arg(long, value_name = "DATA", conflicts_with_all = ["count", "groups"])]
    activations: Option<Data>,
    #[command(flatten)]
    table: TableSettings,
}

impl Plot {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        let extension = self.activations.as_ref().map_or("png", |_| "svg");
        require_extension("--out", &self.out, &[extension])?;
        if self.count == Some(0) {
            return Err(wrong_call!("--count must be at least 1"));
        }
        self.model
            .prepare_output(&self.out, self.activations.as_ref())?;
        let fitted = self.model.load(backend, console)?.with_table(self.table);
        let (bytes, what) = match &self.activations {
            Some(data) => {
                let input = fitted.read_examples(data)?;
                let what = format!("histograms for {} rows", input.dims()[0]);
                (activations_svg(&fitted, &input)?.into_bytes(), what)
            }
            None => {
                let mut model = fitted
                    .with_depth(self.model.depth.unwrap_or(1))?
                    .into_file();
                if let Some(layout) = self.groups {
                    model = model.with_groups(layout)?;
                }
                let (png, count) = filters_png(&model, self.count)?;
                (png, format!("{count} filters"))
            }
        };
        write_atomically(&self.out, &bytes)?;
        console.result(&Written::new(&self.out, what))
    }
}
