//! The settings that the libraries' messages name, spelled as the program's flags.

use burn_rbm_data::Hint;
use burn_rbm_workflow::{mention, spell};

pub(crate) fn flagged(message: impl ToString) -> String {
    spell(message, |mention| mention.as_argument())
}

pub(crate) fn flag(hint: &Hint) -> String {
    flagged(mention(hint))
}

/// An error and its causes on one line.
pub(crate) fn with_flags(error: &anyhow::Error) -> String {
    let causes = error.chain().map(|cause| match cause.downcast_ref() {
        Some(cause) => burn_rbm_data::Error::spelled(cause, &flag),
        None => cause.to_string(),
    });
    Vec::from_iter(causes).join(": ")
}
