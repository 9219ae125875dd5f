//! The few settings that apply to ratings.

use burn_rbm::RatingsConfig;

use super::file::{self, state_defaults};
use super::{Settings, Widths};
use crate::declaration::Slot;
use crate::error::{Result, SettingError};

/// Any other is refused, and so is one that is added later. A run on ratings has no probe anyway.
#[rustfmt::skip]
const FOR_RATINGS: &[&str] = &[
    "ratings", "data", "out", "seed", "hidden", "epochs", "patience", "valid", "test", "rows",
    "holdout", "no_probe", "header", "encoding", "ignore_columns", "gap_value",
    "backend", "threads",
];

/// Refuses the first of the `settings` that is given and has no meaning for ratings.
pub(crate) fn refuse_for_ratings(settings: &impl Slot) -> Result<()> {
    let entries = settings.entries("");
    let mut given = entries.iter().filter(|entry| entry.is_given);
    match given.find(|entry| !FOR_RATINGS.contains(&entry.name)) {
        Some(entry) => Err(SettingError::NotForRatings {
            setting: entry.name,
        }
        .into()),
        None => Ok(()),
    }
}

impl Settings {
    /// These settings with every default for ratings stated, and the library's form of them.
    pub(crate) fn for_ratings(mut self) -> Result<(Self, RatingsConfig)> {
        refuse_for_ratings(&self)?;
        let data = self.data.clone().ok_or(SettingError::NoRatings)?;
        let needs_validation = self.patience.map(|_| "patience");
        self.sources.complete(&data, needs_validation)?;

        let defaults = RatingsConfig::new();
        let hidden = match self.hidden.as_ref().map(|widths| &widths.0[..]) {
            None => defaults.hidden,
            Some(&[hidden]) => hidden,
            Some(_) => return Err(SettingError::RatingLayers.into()),
        };
        self.ratings = Some(true);
        self.hidden = Some(Widths(vec![hidden]));
        self.epochs.get_or_insert(defaults.epochs);
        state_defaults!(self: seed, backend);

        let config = defaults
            .with_hidden(hidden)
            .with_epochs(self.epochs())
            .with_patience(self.patience)
            .with_seed(self.seed());
        config.check()?;
        Ok((self, config))
    }

    /// A config file that repeats a run with these [complete](Self::for_ratings) settings.
    pub(crate) fn to_ratings_config(&self) -> Result<String> {
        let data = self.data();
        let settings = Self {
            data: Some(data.absolute()),
            sources: self.sources.clone().for_config(&data),
            out: None,
            threads: None,
            ..self.clone()
        };
        file::text("train", &settings)
    }
}
