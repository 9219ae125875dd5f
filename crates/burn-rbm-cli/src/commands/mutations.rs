//! `rbm mutations`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_workflow::Data;

use super::model_and_data::ModelArgument;
use super::reference::ReferenceArguments;
use crate::console::Console;
use crate::failure::wrong_call;
use crate::files::{is_table, require_extension};
use crate::pictures::mutation_map;
use crate::written::Written;

#[derive(clap::Args)]
#[command(mut_arg("reference", |flag| flag.required(true)))]
pub(crate) struct Mutations {
    #[command(flatten)]
    model: ModelArgument,
    #[command(flatten)]
    reference: ReferenceArguments,
    /// A list of variants such as V29A and V29A:K30R, or a table with a column of them [default: all single mutants]
    #[arg(long, value_name = "FILE")]
    variants: Option<Data>,
    /// The file to write: .csv or .parquet, or .svg or .png for a map of all single mutants
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Mutations {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        let extensions: &[&str] = match self.variants {
            Some(_) => &["csv", "parquet"],
            None => &["csv", "parquet", "svg", "png"],
        };
        require_extension("--out", &self.out, extensions)?;
        for data in [&self.reference.reference, &self.variants] {
            self.model.prepare_output(&self.out, data.as_ref())?;
        }
        let fitted = self.model.load(backend, console)?;
        let reference = self.reference.read(&fitted)?;
        let reference = reference.ok_or_else(|| wrong_call!("name a sequence with --reference"))?;
        if !is_table(&self.out) {
            let map = fitted.mutation_map(&reference)?;
            mutation_map(&map).save(&self.out)?;
            let what = format!("a map of the mutants of {} residues", map.rows.len());
            return console.result(&Written::new(&self.out, what));
        }
        let scores = match &self.variants {
            Some(variants) => fitted.score_variants(&reference, variants)?,
            None => fitted.mutation_map(&reference)?.variants(),
        };
        scores.save(&self.out)?;
        let what = format!("the scores of {} variants", scores.names.len());
        console.result(&Written::new(&self.out, what))
    }
}
