//! The native module of the Python package `burn_rbm`: a thin face of the workflow crate.
//!
//! `python/burn_rbm/_native.pyi` says what each function takes and gives.

mod arrays;
mod classic;
mod data;
mod errors;
mod family;
mod model;
mod ratings;
mod relay;
mod runner;
mod settings;
mod spelling;
mod training;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::classic::{Classic, Rows};
    #[pymodule_export]
    use crate::data::{Buffer, Column, Data, answers_like};
    #[pymodule_export]
    use crate::family::Family;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::ratings::Ratings;
    #[pymodule_export]
    use crate::runner::Runner;
    #[pymodule_export]
    use crate::training::{
        check_tuning, finalize_mpi, finetune, pretrain, train, train_distributed,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
