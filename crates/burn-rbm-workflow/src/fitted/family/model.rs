//! Whether a model is that of a family.

use burn_rbm::{Model, Rbm};
use burn_rbm_data::sequences::Alphabet;

use crate::data::alphabet_of;
use crate::error::{FamilyError, ModelError, Result};
use crate::fitted::Fitted;

impl Fitted {
    /// What its sequences are made of, if it was trained on an alignment.
    pub fn alphabet(&self) -> Option<Alphabet> {
        alphabet_of(self.file())
    }

    /// The same for `work` that no other model can do.
    pub(super) fn require_alphabet(&self, work: &'static str) -> Result<Alphabet> {
        Ok(self.alphabet().ok_or(FamilyError::OtherModel { work })?)
    }

    /// Its RBM, for `work` that needs the free energy of a sequence.
    pub(super) fn family_rbm(&self, work: &'static str) -> Result<&Rbm> {
        self.require_alphabet(work)?;
        let model = self.file().model();
        match (model, model.rbm()) {
            (Model::Dbn(_), Err(cause)) => Err(ModelError::NotOneRbm { cause }.into()),
            (Model::Rbm(_) | Model::Dbn(_), Ok(rbm)) => Ok(rbm),
            _ => Err(FamilyError::OtherKind { work }.into()),
        }
    }
}
