//! Telling a wrong call from other failures.

use std::process::ExitCode;

/// The command line or the config file is at fault, and not the data or the machine.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct WrongCall(pub(crate) String);

/// An error that ends in exit code 2.
macro_rules! wrong_call {
    ($($message:tt)*) => { anyhow::Error::new($crate::failure::WrongCall(format!($($message)*))) };
}
pub(crate) use wrong_call;

pub(crate) fn exit_code(error: &anyhow::Error) -> ExitCode {
    let is_setting = matches!(
        error.downcast_ref(),
        Some(
            burn_rbm::Error::Setting { .. }
                | burn_rbm::Error::Groups(_)
                | burn_rbm::Error::Resume(_)
        )
    );
    ExitCode::from(if is_setting || error.is::<WrongCall>() {
        2
    } else {
        1
    })
}
