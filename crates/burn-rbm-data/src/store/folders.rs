//! Where the files of named sets are kept.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, fs};

use super::download::{Downloader, RemoteFile};
use crate::error::{Error, Result};
use crate::write_atomically;

type Callback = Arc<dyn Fn(&str) + Send + Sync>;

/// Finds the files of named sets: in a data folder, else in a cache, else by downloading them
/// into the cache.
#[derive(Clone)]
pub struct Store {
    data: Option<PathBuf>,
    cache: Option<PathBuf>,
    /// `None` when offline.
    downloader: Option<Downloader>,
    on_download: Option<Callback>,
}

impl Store {
    /// Uses `RBM_DATA_DIR` and the user's cache. `RBM_OFFLINE=1` forbids downloads.
    pub fn from_env() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let offline = variable("RBM_OFFLINE").is_some_and(|value| value != "0");
        Self {
            data: variable("RBM_DATA_DIR").map(PathBuf::from),
            cache: dirs::cache_dir().map(|cache| cache.join("burn-rbm")),
            downloader: (!offline).then(Downloader::default),
            on_download: None,
        }
    }

    /// Looks in `folder` alone, and never downloads.
    pub fn offline(folder: impl Into<PathBuf>) -> Self {
        Self {
            data: Some(folder.into()),
            cache: None,
            downloader: None,
            on_download: None,
        }
    }

    /// Calls `callback` with the address as each download starts.
    pub fn on_download(mut self, callback: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_download = Some(Arc::new(callback));
        self
    }

    pub(crate) fn fetch(&self, file: &RemoteFile) -> Result<PathBuf> {
        self.find(file).map_or_else(|| self.download(file), Ok)
    }

    fn folders(&self, file: &RemoteFile) -> impl Iterator<Item = PathBuf> {
        self.data
            .iter()
            .chain(&self.cache)
            .map(|root| root.join(file.folder))
    }

    fn find(&self, file: &RemoteFile) -> Option<PathBuf> {
        // Some browsers unpack what they download, and MNIST's archives name their contents with a
        // dot. Some programs unpack each into a folder of its own.
        let unpacked = file.name.trim_end_matches(".gz");
        let dotted = unpacked.replace("-idx", ".idx");
        let names = [
            file.name.to_owned(),
            unpacked.to_owned(),
            dotted.clone(),
            format!("{dotted}.gz"),
            format!("{unpacked}/{unpacked}"),
            format!("{unpacked}/{dotted}"),
        ];
        self.folders(file)
            .flat_map(|folder| names.each_ref().map(|name| folder.join(name)))
            .find(|path| path.is_file())
    }

    fn download(&self, file: &RemoteFile) -> Result<PathBuf> {
        let unavailable = |reason: &str| Error::Unavailable {
            file: file.name.to_owned(),
            reason: reason.to_owned(),
            url: file.urls().next().unwrap_or_default(),
            folder: self
                .folders(file)
                .next()
                .unwrap_or_else(|| Path::new("$RBM_DATA_DIR").join(file.folder)),
        };
        let downloader = self
            .downloader
            .as_ref()
            .ok_or_else(|| unavailable("downloads are off (RBM_OFFLINE)"))?;
        let cache = self
            .cache
            .as_ref()
            .ok_or_else(|| unavailable("there is no cache folder to download to"))?;
        let folder = cache.join(file.folder);
        fs::create_dir_all(&folder).map_err(|cause| Error::Write {
            path: folder.clone(),
            cause,
        })?;

        let announce = |url: &str| self.on_download.iter().for_each(|callback| callback(url));
        let bytes = downloader.fetch(file, announce).map_err(|problems| {
            let mut causes = Vec::from_iter(problems.iter().map(ToString::to_string));
            causes.dedup();
            unavailable(&format!("no mirror gave it ({})", causes.join("; ")))
        })?;
        let path = folder.join(file.name);
        write_atomically(&path, &bytes).map(|()| path)
    }
}

impl Default for Store {
    fn default() -> Self {
        Self::from_env()
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store")
            .field("data", &self.data)
            .field("cache", &self.cache)
            .field("offline", &self.downloader.is_none())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
