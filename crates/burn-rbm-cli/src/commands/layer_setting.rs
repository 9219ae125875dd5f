//! The argument of `--layer`.

use std::str::FromStr;

use burn_rbm_workflow::Settings;
use clap::{Args, FromArgMatches};

/// `N:KEY=VALUE`.
#[derive(Clone, Debug)]
pub(crate) struct LayerSetting {
    pub(super) number: usize,
    pub(super) flags: Box<Settings>,
}

impl FromStr for LayerSetting {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("{text:?} is not N:KEY=VALUE, such as 2:sampler=pcd");
        let (number, setting) = text.split_once(':').ok_or_else(malformed)?;
        let number = number.trim().parse().map_err(|_| malformed())?;
        let command = clap::Command::new("")
            .no_binary_name(true)
            .disable_help_flag(true);
        let flags = Settings::augment_args(command)
            .try_get_matches_from([format!("--{}", setting.trim_start_matches('-'))])
            .and_then(|matches| Settings::from_arg_matches(&matches));
        let flags = Box::new(flags.map_err(|error| {
            let message = error.to_string();
            let lines = message
                .lines()
                .take_while(|line| !line.is_empty())
                .map(str::trim);
            Vec::from_iter(lines).join(" ").replacen("error: ", "", 1)
        })?);
        Ok(Self { number, flags })
    }
}
