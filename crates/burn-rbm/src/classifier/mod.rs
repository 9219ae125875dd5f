//! The classification RBM (Larochelle and Bengio 2008).

mod class_rbm;
mod init;
#[cfg(test)]
mod tests;
mod training;

pub use class_rbm::ClassRbm;
