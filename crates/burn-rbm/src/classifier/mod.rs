//! The classification RBM (Larochelle and Bengio 2008).

mod class_rbm;
mod discrimination;
mod head;
mod init;
mod objective;
#[cfg(test)]
mod tests;

pub use class_rbm::ClassRbm;
pub(crate) use class_rbm::likeliest;
pub(crate) use discrimination::LabelGroup;
pub(crate) use head::Head;
pub use objective::Objective;
