//! `rbm plot`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::{Backend, Examples, GroupLayout};
use burn_rbm_data::write_atomically;
use burn_rbm_workflow::{Data, Fitted, TableSettings};

use super::model_and_data::ModelArgument;
use crate::console::Console;

use crate::failure::wrong_call;
use crate::files::{has_extension, is_table, require_extension};
use crate::pictures::{
    RANKED_INPUTS, activations_svg, filters_png, heat_map_svg, is_of_table, logos,
};
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Plot {
    #[command(flatten)]
    model: ModelArgument,
    /// The file to write: .png for filters, .svg for a heat map or --activations, either for a family's logos, .csv or .parquet for each unit's strongest columns
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Draw so many filters, those with the largest weights first [default: 100, 24 in a heat map, 200 logos, all in a table, or the map of a model with groups]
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
        let extensions: &[&str] = match (&self.activations, self.groups) {
            (Some(_), _) => &["svg"],
            (_, Some(_)) => &["png"],
            _ => &["png", "svg", "csv", "parquet"],
        };
        require_extension("--out", &self.out, extensions)?;
        if self.count == Some(0) {
            return Err(wrong_call!("--count must be at least 1"));
        }
        self.model
            .prepare_output(&self.out, self.activations.as_ref())?;
        let fitted = self
            .model
            .load(backend, console)?
            .with_table(self.table.clone());
        let what = match &self.activations {
            Some(data) => {
                let input = fitted.read_examples(data)?;
                write_atomically(&self.out, activations_svg(&fitted, &input)?.as_bytes())?;
                format!("histograms for {} rows", input.dims()[0])
            }
            None => {
                self.write_filters(fitted.with_depth(self.model.depth.unwrap_or(1))?, console)?
            }
        };
        console.result(&Written::new(&self.out, what))
    }

    /// It says what was written.
    fn write_filters(&self, fitted: Fitted, console: Console) -> Result<String> {
        if is_table(&self.out) {
            let loadings = fitted.loadings()?;
            let count = loadings.dims()[1].min(self.count.unwrap_or(usize::MAX));
            loadings.ranking(count, RANKED_INPUTS).save(&self.out)?;
            return Ok(format!("the strongest columns of {count} units"));
        }
        if fitted.alphabet().is_some() && self.groups.is_none() {
            let (figure, count) = logos(&fitted.motifs()?, self.count);
            figure.save(&self.out)?;
            return Ok(format!("the logos of {count} units"));
        }
        if has_extension(&self.out, "svg") {
            let (svg, count) = heat_map_svg(&fitted.loadings()?, self.count)?;
            write_atomically(&self.out, svg.as_bytes())?;
            return Ok(format!("a heat map of {count} units"));
        }
        let mut model = fitted.into_file();
        if let Some(layout) = self.groups {
            model = model.with_groups(layout)?;
        }
        let (png, count) = filters_png(&model, self.count)?;
        write_atomically(&self.out, &png)?;
        if is_of_table(&model) && self.groups.is_none() {
            console.note("an --out that ends in .svg gives a heat map with the columns' names");
        }
        Ok(format!("{count} filters"))
    }
}
