//! Telling a wrong call from other failures.

use std::process::ExitCode;

use burn_rbm_workflow::Error;

/// The command line or the config file is at fault, and not the data or the machine.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongCall(pub(crate) String);

/// An error that ends in exit code 2.
macro_rules! wrong_call {
    ($($message:tt)*) => { anyhow::Error::new($crate::failure::WrongCall(format!($($message)*))) };
}
pub(crate) use wrong_call;

pub(crate) fn exit_code(error: anyhow::Error) -> ExitCode {
    let is_wrong_call = match error.downcast::<burn_rbm::Error>() {
        Ok(error) => Error::from(error).is_wrong_call(),
        Err(error) => {
            error.is::<WrongCall>() || error.downcast_ref().is_some_and(Error::is_wrong_call)
        }
    };
    ExitCode::from(if is_wrong_call { 2 } else { 1 })
}
