//! The settings that follow from the data.

use burn_rbm::{Examples, Spread, Units, VisibleLayer};
use toml::{Table, Value};

use super::derived::Derived;
use crate::data::Input;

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

/// What the rules know of the training data.
#[derive(Clone)]
pub(crate) struct Profile {
    pub(super) layer: VisibleLayer,
    rows: usize,
    /// Whether its binary units get values other than 0 and 1.
    is_grey: bool,
    /// It is known once the data is preprocessed.
    spread: Option<Spread>,
}

impl Profile {
    pub(crate) fn of(train: &Input, layer: &VisibleLayer) -> Self {
        Self {
            is_grey: !layer.has(Units::Gaussian) && !train.is_binary(),
            ..Self::of_shape(train.dims()[0], layer.clone())
        }
    }

    pub(super) fn of_shape(rows: usize, layer: VisibleLayer) -> Self {
        Self {
            layer,
            rows: rows.max(1),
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
    fn curvature(&self) -> f64 {
        self.spread.map_or(10.0, |spread| spread.principal_variance)
    }

    /// Gaussian units do not saturate, and get only a `share` of the rate.
    fn rate(&self, share: f64) -> f64 {
        match self.layer.has(Units::Gaussian) {
            true => share * self.curvature().recip().min(0.1),
            false => self.curvature().recip().min(0.4),
        }
    }
}

/// How a preset finds the settings that it leaves out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rule {
    Features,
    Generative,
    Gaussian,
}

/// Settings that are being filled in.
struct Filler<'a> {
    table: &'a mut Table,
    profile: &'a Profile,
    derived: Vec<Derived>,
}

impl Rule {
    /// Fills in the settings that `table` lacks, and gives them.
    pub(super) fn apply(self, table: &mut Table, profile: &Profile) -> Vec<Derived> {
        let mut filler = Filler {
            table,
            profile,
            derived: Vec::new(),
        };
        match self {
            Self::Features => filler.features(),
            Self::Generative => filler.generative(),
            Self::Gaussian => filler.gaussian(),
        }
        filler.derived
    }
}

impl Filler<'_> {
    fn features(&mut self) {
        let Profile { rows, spread, .. } = *self.profile;
        let width = self.profile.layer.width();
        // A small batch does not pay for a pass over wide weights.
        let batch = match (rows, width) {
            (..2000, _) => 10,
            (_, ..2000) => 20,
            _ => 50,
        };
        let batch = self.count("batch-size", batch);
        self.set(
            "learning-rate",
            rounded(self.profile.rate(0.3) * (batch / 20.0).min(1.0)),
        );
        let fewest_steps = (8e6 / width as f64).clamp(2000.0, 30_000.0);
        self.epochs((60.0 * rows as f64 / batch).max(fewest_steps), FEATURE_ROWS);
        if rows < 1000
            || spread.is_some_and(|spread| spread.squared_mean > spread.variance)
            || self.profile.layer.has(Units::Gaussian)
        {
            self.set("centered", true);
        }
        // Few units are needed all the time.
        if self.count("hidden", 500) >= 100.0 {
            self.assign("regularizer", "sparsity", 1.0);
        }
    }

    fn generative(&mut self) {
        let Profile { rows, is_grey, .. } = *self.profile;
        let width = self.profile.layer.width();
        if !self.learn_variance(0.3) && is_grey {
            self.set("binarize", "sample");
        }
        let hidden = self.count("hidden", width.saturating_mul(5).clamp(32, 500));
        let is_long = rows >= MANY_ROWS;
        // Sparse hidden units end up better, if the run is long enough to wake them.
        if is_long {
            self.set("hidden-bias", -3.0);
        }
        self.count("batch-size", rows.min(100));
        self.set("learning-rate", rounded(self.profile.rate(1.0)));
        self.epochs(
            (30.0 * (rows as f64).powf(0.8)).max(4000.0),
            GENERATIVE_ROWS,
        );
        if self.lists("regularizer", "lasso") || self.lists("regularizer", "weight-decay") {
            return;
        }
        // A prior on the weights, which is tighter the more there are for each row.
        let precision = (width as f64 * hidden / rows as f64 / 16.0).clamp(0.5, 8.0);
        if is_long {
            return self.assign(
                "regularizer",
                "weight-decay",
                rounded(precision / rows as f64),
            );
        }
        self.assign(
            "regularizer",
            "lasso",
            rounded(0.8 * precision / rows as f64),
        );
        // Where the columns have little in common, it could hold every weight at zero from the start.
        if self.profile.curvature() < 5.0 {
            let epochs = self.count("epochs", 1);
            self.assign("warm-up", "lasso", rounded(0.15 * epochs));
        }
        self.assign("every", "lasso", 10.0);
    }

    fn gaussian(&mut self) {
        let epoch = self.profile.rows as f64 / self.count("batch-size", 16);
        self.epochs((100.0 * epoch).max(10_000.0), FEATURE_ROWS);
        // The units' noise hides any direction that varies less. Many columns outvote their noise,
        // and with a low floor would keep the chains from mixing.
        let floor = 0.025 * self.profile.layer.width() as f64;
        self.learn_variance(rounded(floor.clamp(0.1, 0.3)));
    }

    /// Down to this `floor`, if there are Gaussian units that can learn theirs. Says whether there are.
    fn learn_variance(&mut self, floor: f64) -> bool {
        let can_learn = self.profile.layer.has(Units::Gaussian)
            && self.table.get("gaussian-step") != Some(&"mean".into());
        if can_learn {
            self.set("variance", "learned");
            self.set("min-variance", floor);
        }
        can_learn
    }

    /// Enough for so many `steps`, within the work of `most_rows`.
    fn epochs(&mut self, steps: f64, most_rows: f64) {
        let (rows, width) = (self.profile.rows as f64, self.profile.layer.width() as f64);
        let weights = (width * self.count("hidden", 1)).max(FEWEST_WEIGHTS);
        let epochs = steps / (rows / self.count("batch-size", 1)).ceil();
        self.count(
            "epochs",
            rounded(
                epochs
                    .min(most_rows / rows * WEIGHTS / weights)
                    .min(MOST_EPOCHS),
            )
            .ceil() as usize,
        );
    }

    fn set(&mut self, key: &'static str, value: impl Into<Value>) -> &Value {
        self.table.entry(key).or_insert_with(|| {
            let value = value.into();
            self.derived.push(Derived::Setting {
                key,
                value: value.clone(),
            });
            value
        })
    }

    /// Sets a count, and gives the one that holds.
    fn count(&mut self, key: &'static str, count: usize) -> f64 {
        self.set(key, count as i64).as_integer().unwrap_or(1).max(1) as f64
    }

    /// Whether the list of `NAME=VALUE` under `key` has this name.
    fn lists(&self, key: &str, name: &str) -> bool {
        let list = self.table.get(key).and_then(Value::as_array);
        (list.into_iter().flatten())
            .filter_map(|item| item.as_str()?.split_once('='))
            .any(|(listed, _)| listed == name)
    }

    /// Adds to such a list, unless it has the name.
    fn assign(&mut self, key: &'static str, name: &'static str, value: f64) {
        if self.lists(key, name) {
            return;
        }
        let list = self.table.entry(key).or_insert(Value::Array(Vec::new()));
        if let Value::Array(list) = list {
            list.push(format!("{name}={value}").into());
            self.derived.push(Derived::Assignment { key, name, value });
        }
    }
}

/// To two digits, which read better.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}
