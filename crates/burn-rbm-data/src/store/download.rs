//! Fetching a published file and verifying it.

use std::io::ErrorKind;
use std::thread;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::proxy::Proxies;
use crate::error::{Problem, problem};

/// Far more than any file of a named set.
const MAX_BYTES: u64 = 256 << 20;

/// How often a mirror is tried whose failures may pass.
const ROUNDS: u32 = 3;

pub(crate) struct RemoteFile<'a> {
    /// The set's folder within the data folder or the cache.
    pub(crate) folder: &'a str,
    pub(crate) name: &'a str,
    pub(crate) sha256: &'a str,
    /// Addresses of folders that hold the file, each ending in a slash.
    pub(crate) mirrors: &'a [&'a str],
}

impl RemoteFile<'_> {
    pub(super) fn urls(&self) -> impl Iterator<Item = String> {
        self.mirrors
            .iter()
            .map(|mirror| format!("{mirror}{}", self.name))
    }
}

/// Why a download failed.
enum Failure {
    /// The line or the server may be better in a moment.
    Passing(Problem),
    Lasting(Problem),
}

#[derive(Clone)]
pub(super) struct Downloader {
    /// How long a server may stay silent. A slow line is allowed far longer in all.
    pub(super) patience: Duration,
    /// How long to wait before the mirrors are tried again.
    pub(super) pause: Duration,
    pub(super) proxies: Proxies,
}

impl Default for Downloader {
    fn default() -> Self {
        Self {
            patience: Duration::from_secs(20),
            pause: Duration::from_secs(2),
            proxies: Proxies::from_env(),
        }
    }
}

impl Downloader {
    /// The file from the first mirror that gives it, or else each mirror's last failure.
    /// `announce` is told each address as it is tried.
    pub(super) fn fetch(
        &self,
        file: &RemoteFile,
        announce: impl Fn(&str),
    ) -> Result<Vec<u8>, Vec<Problem>> {
        let mut urls = Vec::from_iter(file.urls());
        let mut problems = Vec::new();
        for round in 1..=ROUNDS {
            for url in std::mem::take(&mut urls) {
                announce(&url);
                match self.get(&url, file.sha256) {
                    Ok(bytes) => return Ok(bytes),
                    Err(Failure::Passing(_)) if round < ROUNDS => urls.push(url),
                    Err(Failure::Passing(problem) | Failure::Lasting(problem)) => {
                        problems.push(problem)
                    }
                }
            }
            if !urls.is_empty() {
                thread::sleep(self.pause * round);
            }
        }
        Err(problems)
    }

    /// The file stays in memory until it is verified, so a failure leaves nothing on disk.
    fn get(&self, url: &str, sha256: &str) -> Result<Vec<u8>, Failure> {
        let patience = Some(self.patience);
        let agent: Agent = Agent::config_builder()
            .proxy(self.proxies.for_url(url).map_err(Failure::Lasting)?)
            .tls_config(TlsConfig::builder().root_certs(roots()).build())
            .timeout_resolve(patience)
            .timeout_connect(patience)
            .timeout_per_read(patience)
            .timeout_global(Some(Duration::from_secs(30 * 60)))
            .build()
            .into();
        let body = agent.get(url).call()?.into_body();
        let bytes = body.into_with_config().limit(MAX_BYTES).read_to_vec()?;
        if format!("{:x}", Sha256::digest(&bytes)) != sha256 {
            return Err(Failure::Lasting(problem!("wrong sha256 checksum")));
        }
        Ok(bytes)
    }
}

/// The system's authorities, or those of `SSL_CERT_FILE`, which a proxy that inspects TLS is among.
/// Mozilla's are added, since a small container has none.
fn roots() -> RootCerts {
    let system = rustls_native_certs::load_native_certs().certs;
    let all = system
        .iter()
        .chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    all.map(|root| Certificate::from_der(root).to_owned())
        .into()
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::{ConnectionFailed, Io, Protocol, StatusCode, Timeout};
        let problem = problem!("{error}");
        match error {
            // That is how a certificate is refused.
            Io(cause) if cause.kind() == ErrorKind::InvalidData => Self::Lasting(problem),
            Io(_) | Timeout(_) | ConnectionFailed | Protocol(_) | StatusCode(408 | 429 | 500..) => {
                Self::Passing(problem)
            }
            _ => Self::Lasting(problem),
        }
    }
}
