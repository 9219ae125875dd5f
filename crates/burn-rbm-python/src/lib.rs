//! The native module of the Python package `burn_rbm`.
