//! `rbm contacts`.

use std::path::PathBuf;

use anyhow::Result;
use burn_rbm::Backend;
use burn_rbm_workflow::MIN_SEPARATION;

use super::model_and_data::ModelArgument;
use super::reference::ReferenceArguments;
use crate::console::Console;
use crate::files::{has_extension, is_table, require_extension};
use crate::pictures::contact_map;
use crate::written::Written;

#[derive(clap::Args)]
pub(crate) struct Contacts {
    #[command(flatten)]
    model: ModelArgument,
    /// The file to write: .npy for sites × sites, .csv or .parquet for ranked pairs, or .svg or .png for a map
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Rank only pairs that are at least so many sites apart
    #[arg(long, value_name = "N", default_value_t = MIN_SEPARATION)]
    min_separation: usize,
    #[command(flatten)]
    reference: ReferenceArguments,
}

impl Contacts {
    pub(super) fn run(self, backend: Backend, console: Console) -> Result<()> {
        require_extension("--out", &self.out, &["npy", "csv", "parquet", "svg", "png"])?;
        let data = self.reference.reference.as_ref();
        self.model.prepare_output(&self.out, data)?;
        let fitted = self.model.load(backend, console)?;
        let reference = self.reference.read(&fitted)?;
        let contacts = fitted.contacts()?;
        let sites = contacts.sites();
        let what = if is_table(&self.out) {
            let ranking = contacts.ranking(self.min_separation, reference.as_ref());
            let [pairs, _] = ranking.dims();
            if pairs == 0 {
                console.warn(format_args!(
                    "no two of the {sites} sites are {} apart; lower --min-separation",
                    self.min_separation
                ));
            }
            ranking.save(&self.out)?;
            format!("{pairs} ranked pairs of sites")
        } else if has_extension(&self.out, "npy") {
            contacts.save(&self.out)?;
            format!("{sites} × {sites} scores")
        } else {
            contact_map(&contacts, self.min_separation, reference.as_ref()).save(&self.out)?;
            format!("a contact map of {sites} sites")
        };
        console.result(&Written::new(&self.out, what))
    }
}
