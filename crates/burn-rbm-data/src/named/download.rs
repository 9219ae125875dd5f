//! Fetching a published file and verifying it.

use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::{Agent, Proxy};

use crate::error::{Parsed, problem};

/// Far more than any file of a named set.
const MAX_BYTES: u64 = 256 << 20;

pub(super) struct RemoteFile<'a> {
    /// The set's folder within the data folder or the cache.
    pub(super) folder: &'a str,
    pub(super) name: &'a str,
    pub(super) sha256: &'a str,
    /// Addresses of folders that hold the file, each ending in a slash.
    pub(super) mirrors: &'a [&'a str],
}

impl RemoteFile<'_> {
    pub(super) fn urls(&self) -> impl Iterator<Item = String> {
        self.mirrors
            .iter()
            .map(|mirror| format!("{mirror}{}", self.name))
    }
}

#[derive(Clone)]
pub(super) struct Downloader {
    /// How long a server may stay silent. A slow line is allowed far longer in all.
    pub(super) patience: Duration,
    pub(super) proxy: Option<Proxy>,
}

impl Default for Downloader {
    fn default() -> Self {
        Self {
            patience: Duration::from_secs(20),
            proxy: Proxy::try_from_env(),
        }
    }
}

impl Downloader {
    /// The file stays in memory until it is verified, so a failure leaves nothing on disk.
    pub(super) fn get(&self, url: &str, sha256: &str) -> Parsed<Vec<u8>> {
        let patience = Some(self.patience);
        let agent: Agent = Agent::config_builder()
            .proxy(self.proxy.clone())
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience)
            .timeout_global(Some(Duration::from_secs(30 * 60)))
            .build()
            .into();
        let bytes = agent
            .get(url)
            .call()
            .and_then(|response| {
                response
                    .into_body()
                    .with_config()
                    .limit(MAX_BYTES)
                    .read_to_vec()
            })
            .map_err(|error| problem!("{error}"))?;
        if format!("{:x}", Sha256::digest(&bytes)) != sha256 {
            return Err(problem!("wrong sha256 checksum"));
        }
        Ok(bytes)
    }
}
