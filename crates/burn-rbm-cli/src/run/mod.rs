//! A training run in a folder.

mod conduct;
mod distributed;
mod folder;
mod history;
mod ratings;
mod summary;

pub(crate) use conduct::{Resume, finish, require_out, train_in};
pub(crate) use distributed::{as_a_rank, train_together};
pub(crate) use folder::Folder;
pub(crate) use ratings::finish_ratings;
