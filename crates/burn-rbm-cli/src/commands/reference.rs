//! The arguments that name the reference of a family.

use anyhow::Result;
use burn_rbm_workflow::{Data, Fitted, Reference};

#[derive(clap::Args)]
pub(super) struct ReferenceArguments {
    /// A FASTA or A2M file whose first sequence has the model's sites, and numbers the residues
    #[arg(long, value_name = "FASTA")]
    pub(super) reference: Option<Data>,
    /// The number of the reference's first residue [default: 24 if its name ends in /24-286, and else 1]
    #[arg(long, value_name = "N", requires = "reference")]
    first_residue: Option<u32>,
}

impl ReferenceArguments {
    pub(super) fn read(&self, fitted: &Fitted) -> Result<Option<Reference>> {
        let Some(data) = &self.reference else {
            return Ok(None);
        };
        let reference = fitted.reference(data)?;
        Ok(Some(match self.first_residue {
            Some(number) => reference.with_first_residue(number),
            None => reference,
        }))
    }
}
