//! `rbm presets`.

use std::fmt;

use anyhow::Result;
use burn_rbm_workflow::Preset;
use serde::Serialize;

use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Presets {
    /// The preset to print
    #[arg(hide_possible_values = true)]
    name: Option<Preset>,
}

// Without the name, `--config` would lay these settings over the default preset's.
#[derive(Serialize, derive_more::Display)]
#[display("{text}preset = {name:?}")]
struct Entry {
    name: &'static str,
    description: &'static str,
    settings: toml::Table,
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct List(Vec<Entry>);

impl Presets {
    pub(super) fn run(self, console: Console) -> Result<()> {
        let entry = |&preset: &Preset| -> Result<Entry> {
            let text = preset.text();
            Ok(Entry {
                name: preset.name(),
                description: preset.description(),
                settings: text.parse()?,
                text,
            })
        };
        match self.name {
            Some(preset) => console.result(&entry(&preset)?),
            None => console.result(&List(Preset::ALL.iter().map(entry).collect::<Result<_>>()?)),
        }
    }
}

impl fmt::Display for List {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|entry| writeln!(formatter, "{:<20} {}", entry.name, entry.description))
    }
}
