//! Named settings. Each is a config file whose first line describes it.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Preset {
    #[default]
    Features,
    Plain,
}

impl Preset {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::Features => include_str!("../../presets/features.toml"),
            Self::Plain => include_str!("../../presets/plain.toml"),
        }
    }

    pub(crate) fn name(self) -> String {
        self.to_possible_value()
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    }

    pub(crate) fn description(self) -> &'static str {
        self.text()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("# ")
    }
}
