//! The proxy that the environment names for an address.

use std::collections::HashMap;
use std::env;

use ureq::Proxy;
use ureq::http::Uri;

use crate::error::{Parsed, problem};

/// The proxy variables that are set, by their names in upper case.
#[derive(Clone, Default)]
pub(super) struct Proxies(HashMap<&'static str, String>);

impl Proxies {
    pub(super) fn from_env() -> Self {
        Self::from_variables(|name| env::var(name).ok())
    }

    /// As in curl, a name in lower case wins.
    pub(super) fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let names = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"].into_iter();
        let values =
            names.filter_map(|name| Some((name, set(&name.to_lowercase()).or_else(|| set(name))?)));
        Self(values.collect())
    }

    /// The variable of the address's own scheme wins over the others.
    pub(super) fn for_url(&self, url: &str) -> Parsed<Option<Proxy>> {
        let url: Uri = url.parse().map_err(|error| problem!("{error}"))?;
        if self.is_exempt(url.host().unwrap_or_default()) {
            return Ok(None);
        }
        let names = match url.scheme_str() {
            Some("https") => ["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"],
            _ => ["HTTP_PROXY", "ALL_PROXY", "HTTPS_PROXY"],
        };
        let found = names
            .into_iter()
            .find_map(|name| self.0.get_key_value(name));
        // The value may hold a password, so it is not shown.
        let parse = |(name, address): (_, &String)| {
            Proxy::new(address.trim()).map_err(|_| problem!("{name} is not the address of a proxy"))
        };
        found.map(parse).transpose()
    }

    fn is_exempt(&self, host: &str) -> bool {
        let list = self
            .0
            .get("NO_PROXY")
            .map_or("", String::as_str)
            .to_lowercase();
        list.split(',').map(str::trim).any(|entry| {
            let domain = entry.trim_start_matches(['*', '.']);
            entry == "*" || host == domain || host.ends_with(&format!(".{domain}"))
        })
    }
}
