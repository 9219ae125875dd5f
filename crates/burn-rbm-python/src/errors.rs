//! Our errors as Python's exceptions.

use std::io;

use burn_rbm_workflow::Error;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

use crate::spelling::Spelling;

/// An `OSError` if a file could not be read or written, and else a `ValueError`.
pub(crate) fn exception(error: impl Into<Error>, spelling: &Spelling) -> PyErr {
    let error = error.into();
    let message = spelling.spell(&error);
    match io_cause(error.root()) {
        Some(cause) => io::Error::new(cause.kind(), message).into(),
        None => PyValueError::new_err(message),
    }
}

/// The same, for work that has no settings.
pub(crate) fn plain(error: impl Into<Error>) -> PyErr {
    exception(error, &Spelling::default())
}

fn io_cause(error: &Error) -> Option<&io::Error> {
    use burn_rbm::Error as Library;
    use burn_rbm_data::Error as File;
    match error {
        Error::Read { cause, .. }
        | Error::Library(Library::Read { cause, .. } | Library::Write { cause, .. })
        | Error::File(File::Read { cause, .. } | File::Write { cause, .. }) => Some(cause),
        _ => None,
    }
}
