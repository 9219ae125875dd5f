//! The settings that follow from the data.

use std::num::NonZeroU32;

use burn_rbm::{GaussianStep, Spread, Units, VarianceMode, VisibleLayer};
use serde::Serialize;
use toml::Value;

use super::preset::Rule;
use super::{Binarize, HiddenUnits, Penalty, Period, Ramp, Settings, Widths};
use crate::data::Input;
use crate::declaration::Named;
use crate::observer::Derived;

/// A run does at most the work of so many rows through 784 × 500 weights, or one epoch.
const FEATURE_ROWS: f64 = 3e6;
const GENERATIVE_ROWS: f64 = 16e6;
const WEIGHTS: f64 = 784.0 * 500.0;

/// A step on fewer weights than these is hardly faster.
const FEWEST_WEIGHTS: f64 = 50_000.0;

/// A handful of rows has no more to teach.
const MOST_EPOCHS: f64 = 4000.0;

/// From so many rows on, a model hardly overfits.
const MANY_ROWS: usize = 20_000;

/// Binary columns are like words if they are so many, and their mean variance is no higher.
const WIDE: usize = 2000;
const SPARSE_VARIANCE: f64 = 0.03;

/// The lasso makes a step dense, so most steps go without it.
const LASSO_PERIOD: NonZeroU32 = NonZeroU32::new(10).unwrap();

/// What the rules know of the training data.
#[derive(Clone)]
pub(crate) struct Profile {
    pub(super) layer: VisibleLayer,
    pub(super) rows: usize,
    /// What relative weights leave of their number.
    pub(super) effective_share: f64,
    /// Whether the rows are aligned sequences.
    pub(super) is_family: bool,
    /// Whether its binary units get values other than 0 and 1.
    is_grey: bool,
    /// It is known once the data is preprocessed.
    spread: Option<Spread>,
}

impl Profile {
    pub(crate) fn of(train: &Input, layer: &VisibleLayer) -> Self {
        Self {
            effective_share: train.effective_share(),
            is_family: train.alphabet().is_some(),
            is_grey: layer.has_only_probabilities() && !train.is_binary(),
            ..Self::of_shape(train.epoch_rows(), layer.clone())
        }
    }

    pub(super) fn of_shape(rows: usize, layer: VisibleLayer) -> Self {
        Self {
            layer,
            rows: rows.max(1),
            effective_share: 1.0,
            is_family: false,
            is_grey: false,
            spread: None,
        }
    }

    /// Adds what is known of the `rows` that are left to train on.
    pub(crate) fn with_spread(self, rows: usize, spread: Spread) -> Self {
        let spread = Some(spread);
        Self {
            rows,
            spread,
            ..self
        }
    }

    /// How sharply the likelihood curves at the start.
    pub(super) fn curvature(&self) -> f64 {
        self.spread.map_or(10.0, |spread| spread.principal_variance)
    }

    /// The inverse of the curvature bounds the rate, so that dense or mostly white pictures do not
    /// saturate the units. Other units do not saturate, and get only a `share` of the rate.
    fn rate(&self, share: f64) -> f64 {
        match self.layer.has_only_probabilities() {
            true => self.curvature().recip().min(0.4),
            false => share * self.curvature().recip().min(0.1),
        }
    }
}

/// The user's settings over a preset, which its rule is filling in from the data.
pub(crate) struct Draft {
    pub(crate) settings: Settings,
    pub(super) derived: Vec<Derived>,
    pub(super) rule: Option<Rule>,
}

/// Gives a setting this value, unless it has one.
macro_rules! fill {
    ($draft:ident . $setting:ident = $value:expr) => {
        if $draft.settings.$setting.is_none() {
            let value = $value;
            $draft.record(stringify!($setting), None, &value);
            $draft.settings.$setting = Some(value);
        }
    };
    ($draft:ident . $list:ident [$name:literal] = $make:path, $value:expr) => {
        if !$draft
            .settings
            .$list
            .iter()
            .any(|item| item.name() == $name)
        {
            let value = $value;
            $draft.record(stringify!($list), Some($name), &value);
            $draft.settings.$list.extend($make($name, value));
        }
    };
}
pub(super) use fill;

impl Draft {
    /// The settings that the first model and the preparation of the data need.
    pub(super) fn fill_model(&mut self, profile: &Profile) {
        match self.rule {
            Some(Rule::Generative) => self.generative_model(profile),
            Some(Rule::Factors) => self.factors_model(profile),
            Some(Rule::Family) => self.family_model(profile),
            _ => {}
        }
    }

    fn generative_model(&mut self, profile: &Profile) {
        if !self.learn_variance(profile, 0.3) && profile.is_grey {
            fill!(self.binarize = Binarize::Sample);
        }
        let hidden = profile.layer.width().saturating_mul(5).clamp(32, 500);
        fill!(self.hidden = Widths(vec![hidden]));
        // Sparse hidden units end up better, if the run is long enough to wake them.
        if profile.rows >= MANY_ROWS && !self.settings.has_real_hidden_units() {
            fill!(self.hidden_bias = -3.0);
        }
    }

    /// As many linear units as columns can give any covariance.
    fn factors_model(&mut self, profile: &Profile) {
        let width = profile.layer.width();
        fill!(self.hidden = Widths(vec![width.min(100)]));
    }

    /// The others.
    pub(super) fn fill_training(&mut self, profile: &Profile) {
        match self.rule {
            Some(Rule::Features) => self.features(profile),
            Some(Rule::Generative) => self.generative(profile),
            Some(Rule::Gaussian) => self.gaussian(profile),
            Some(Rule::Factors) => self.factors(profile),
            Some(Rule::Family) => self.family(profile),
            None => {}
        }
    }

    fn features(&mut self, profile: &Profile) {
        let Profile { rows, spread, .. } = *profile;
        let width = profile.layer.width();
        // A small batch does not pay for a pass over wide weights.
        let batch = match (rows, width) {
            (..2000, _) => 10,
            (_, ..2000) => 20,
            _ => 50,
        };
        fill!(self.batch_size = batch);
        let rate = self.rate(profile, 0.3) * (self.batch() / 20.0).min(1.0);
        fill!(self.learning_rate = rounded(rate));
        let fewest_steps = (8e6 / width as f64).clamp(2000.0, 30_000.0);
        let steps = (60.0 * rows as f64 / self.batch()).max(fewest_steps);
        self.epochs(profile, steps, FEATURE_ROWS);
        if rows < 1000
            || spread.is_some_and(|spread| spread.squared_mean > spread.variance)
            || !profile.layer.has_only_probabilities()
            || self.settings.has_real_hidden_units()
        {
            fill!(self.centered = true);
        }
        // Few units are needed all the time. Without this penalty, most die on some tables.
        if self.hidden() >= 100.0 && !self.settings.has_real_hidden_units() {
            fill!(self.regularizer["sparsity"] = Penalty::new, 1.0);
        }
        // The likelihood gains little from a rare word, so the features of a wide vocabulary drop it.
        // This penalty keeps more of each row, and curves as the rows' second moments do.
        let is_wide = width >= WIDE && profile.layer.has_only_probabilities();
        let is_sparse = |spread: &Spread| spread.variance <= SPARSE_VARIANCE * width as f64;
        if let Some(spread) = spread.filter(|spread| is_wide && is_sparse(spread)) {
            let strength = 0.15 / (spread.squared_mean + spread.principal_variance).max(5.0);
            fill!(
                self.regularizer["reconstruction"] = Penalty::new,
                rounded(strength)
            );
        }
    }

    fn generative(&mut self, profile: &Profile) {
        let rows = profile.rows as f64;
        fill!(self.batch_size = profile.rows.min(100));
        let rate = self.rate(profile, 1.0);
        fill!(self.learning_rate = rounded(rate));
        self.epochs(
            profile,
            (30.0 * rows.powf(0.8)).max(4000.0),
            GENERATIVE_ROWS,
        );
        if self.settings.has_penalty("lasso") || self.settings.has_penalty("weight-decay") {
            return;
        }
        // A prior on the weights, which is tighter the more there are for each row.
        let weights = profile.layer.width() as f64 * self.hidden();
        let precision = (weights / rows / 16.0).clamp(0.5, 8.0);
        if profile.rows >= MANY_ROWS {
            let strength = rounded(precision / rows);
            fill!(self.regularizer["weight-decay"] = Penalty::new, strength);
            return;
        }
        // The lasso switches off the units that a small data set has no use for.
        let strength = rounded(0.8 * precision / rows);
        fill!(self.regularizer["lasso"] = Penalty::new, strength);
        // Where the columns have little in common, it could hold every weight at zero from the start.
        if profile.curvature() < 5.0 {
            let epochs = rounded(0.15 * self.settings.epochs().max(1) as f64);
            fill!(self.warm_up["lasso"] = Ramp::until, epochs);
        }
        fill!(self.every["lasso"] = Period::new, LASSO_PERIOD);
    }

    fn gaussian(&mut self, profile: &Profile) {
        let epoch = profile.rows as f64 / self.batch();
        // A count has no variance to learn, and a long run learns a small table of them by heart.
        let fewest_steps = match profile.layer.has(Units::Count) {
            true => 2000.0,
            false => 10_000.0,
        };
        self.epochs(profile, (100.0 * epoch).max(fewest_steps), FEATURE_ROWS);
        // The units' noise hides any direction that varies less. Many columns outvote their noise,
        // and with a low floor would keep the chains from mixing.
        let floor = 0.025 * profile.layer.width() as f64;
        self.learn_variance(profile, rounded(floor.clamp(0.1, 0.3)));
    }

    fn factors(&mut self, profile: &Profile) {
        let rows = profile.rows as f64;
        fill!(self.batch_size = profile.rows.min(100));
        fill!(self.learning_rate = rounded(0.3 * profile.curvature().recip().min(0.1)));
        self.epochs(
            profile,
            (20.0 * rows / self.batch()).max(6000.0),
            FEATURE_ROWS,
        );
        // A low variance needs weights near their limit, which is made for linear units.
        let floor = match self.settings.hidden_units() {
            HiddenUnits::Gaussian => 0.05,
            _ => 0.3,
        };
        self.learn_variance(profile, floor);
    }

    /// A real-valued hidden unit has the variance 1, and a binary one at most a quarter of that.
    fn rate(&self, profile: &Profile, share: f64) -> f64 {
        match self.settings.has_real_hidden_units() {
            true => profile.rate(share) / 4.0,
            false => profile.rate(share),
        }
    }

    /// Down to this `floor`, if there are Gaussian units that can learn theirs. Says whether there are.
    fn learn_variance(&mut self, profile: &Profile, floor: f64) -> bool {
        let can_learn = profile.layer.has(Units::Gaussian)
            && self.settings.gaussian_step() != GaussianStep::Mean;
        if can_learn {
            fill!(self.variance = VarianceMode::Learned);
            fill!(self.min_variance = floor);
        }
        can_learn
    }

    /// Enough for so many `steps`, within the work of `most_rows`.
    pub(super) fn epochs(&mut self, profile: &Profile, steps: f64, most_rows: f64) {
        let rows = profile.rows as f64;
        let weights = (profile.layer.width() as f64 * self.hidden()).max(FEWEST_WEIGHTS);
        let wanted = steps / (rows / self.batch()).ceil();
        let affordable = most_rows / rows * WEIGHTS / weights;
        let epochs = rounded(wanted.min(affordable).min(MOST_EPOCHS)).ceil();
        fill!(self.epochs = epochs as usize);
    }

    fn batch(&self) -> f64 {
        self.settings.batch_size().max(1) as f64
    }

    fn hidden(&self) -> f64 {
        self.settings.hidden_count().max(1) as f64
    }

    pub(super) fn record(
        &mut self,
        setting: &'static str,
        item: Option<&'static str>,
        value: &impl Serialize,
    ) {
        let derived = Value::try_from(value).map(|value| Derived {
            setting,
            item,
            value,
        });
        self.derived.extend(derived);
    }
}

/// To two digits, which read better.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
