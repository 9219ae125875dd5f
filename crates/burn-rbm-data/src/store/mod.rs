//! Finding the files of named sets, and downloading those that are missing.

mod download;
mod folders;
mod proxy;

pub(crate) use download::RemoteFile;
pub use folders::Store;
