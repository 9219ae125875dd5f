//! A run of training on ratings.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use burn::config::Config;
use burn::tensor::Device;

use super::parameters::Parameters;
use super::update::{Learner, Statistics, Variances};
use super::{Pair, Ratings, RatingsRbm, rating_error};
use crate::error::{require, require_finite, require_some};
use crate::state::{Exact, State, unfit};
use crate::{Checkpoint, Epoch, Error, Progress, Result, Stop};

/// A step takes the cube of the hidden units for each user.
const MOST_HIDDEN: usize = 256;

/// How to train a [`RatingsRbm`]. The noise and the strength of every prior are learned, so there
/// is no learning rate or penalty to choose.
///
/// ```
/// use burn_rbm::{Backend, Pair, Rating, Ratings, RatingsConfig};
///
/// // Even users like the even items, and odd users the odd ones. A third of the ratings are unknown.
/// let pairs = (0..30).flat_map(|user| (0..12).map(move |item| (user, item)));
/// let known = pairs.filter(|(user, item)| (user + item) % 3 > 0).map(|(user, item)| {
///     let value = if user % 2 == item % 2 { 5.0 } else { 1.0 };
///     Rating { user, item, value }
/// });
/// let ratings = Ratings::new([30, 12], known)?;
///
/// let mut session = RatingsConfig::new().with_hidden(4).init(ratings.clone(), Vec::new())?;
/// session.fit(|_, _| std::ops::ControlFlow::Continue(()));
/// let rbm = session.model(&Backend::default().device()?);
///
/// let unknown = Pair { user: Some(0), item: Some(6) };
/// assert!(rbm.predict(rbm.features(&ratings)?, &[unknown])?[0] > 4.5);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Config, Debug)]
pub struct RatingsConfig {
    /// The hidden units, from 1 to 256. Those that the data does not need fall silent.
    #[config(default = 16)]
    pub hidden: usize,
    /// Passes over the ratings. Each is one step.
    #[config(default = 50)]
    pub epochs: usize,
    /// Stop after so many epochs without a lower validation error, and keep the best model.
    pub patience: Option<usize>,
    /// The seed of the first weights. Nothing else is random.
    #[config(default = 0)]
    pub seed: u64,
}

impl RatingsConfig {
    /// The first epochs keep the priors loose, so that weak tastes can grow. They overfit, and it
    /// takes about as many again to undo that.
    pub const WARM_UP: usize = 8;

    /// Refuses a setting that is out of its range.
    pub fn check(&self) -> Result<()> {
        let fits = (1..=MOST_HIDDEN).contains(&self.hidden);
        require(
            fits,
            "the number of hidden units for ratings",
            "from 1 to 256",
            self.hidden,
        )?;
        require_some("the number of epochs", self.epochs)?;
        require_some("the patience", self.patience.unwrap_or(1))
    }

    /// Starts a run. The `validation` pairs, each with its true rating, may be none.
    pub fn init(&self, ratings: Ratings, validation: Vec<(Pair, f32)>) -> Result<RatingsSession> {
        self.check()?;
        if ratings.count() == 0 {
            return Err(Error::Empty);
        }
        if self.patience.is_some() && validation.is_empty() {
            return Err(Error::NoValidation);
        }
        for &(pair, rating) in &validation {
            pair.check(ratings.dims())?;
            require_finite("ratings", &[rating])?;
        }
        let learner = Learner::new(&ratings, self.hidden, self.seed);
        let deviation = learner.parameters.scale.deviation;
        require(
            deviation.is_normal(),
            "the ratings' deviation",
            "above 0",
            deviation,
        )?;
        let mut raters = ratings.raters();
        // Nobody has rated the unit for unknown items, so it follows the priors.
        raters.push(Vec::new());
        Ok(RatingsSession {
            config: self.clone(),
            ratings,
            raters,
            validation,
            learner,
            statistics: None,
            best: None,
            history: Vec::new(),
        })
    }
}

/// A run that [`RatingsConfig`] has started. A step costs `hidden²` for each known rating and
/// `hidden³` for each user and item, on one thread of the host.
pub struct RatingsSession {
    config: RatingsConfig,
    ratings: Ratings,
    raters: Vec<Vec<u32>>,
    validation: Vec<(Pair, f32)>,
    learner: Learner,
    /// Those of the learner's parameters, which measuring an epoch leaves for the next one.
    statistics: Option<Statistics>,
    /// With a patience, the parameters of the best epoch.
    best: Option<Parameters>,
    history: Vec<Epoch>,
}

impl RatingsSession {
    /// Trains to the end of the run, or until the `callback` breaks. It is called between epochs.
    pub fn fit(
        &mut self,
        mut callback: impl FnMut(&Self, Progress<'_>) -> ControlFlow<()>,
    ) -> Stop {
        let mut flow = ControlFlow::Continue(());
        loop {
            if self.has_stalled() {
                return Stop::Early;
            }
            if self.history.len() >= self.config.epochs {
                return Stop::Finished;
            }
            if flow.is_break() {
                return Stop::Interrupted;
            }
            self.step();
            let step = Progress::Step {
                done: self.history.len() as u64,
                total: self.config.epochs as u64,
            };
            let epoch = Progress::Epoch(&self.history[self.history.len() - 1]);
            let first = callback(self, step);
            flow = callback(self, epoch);
            if first.is_break() {
                flow = first;
            }
        }
    }

    /// The best model if there is a patience, and otherwise the last.
    pub fn model(&self, device: &Device) -> RatingsRbm {
        let parameters = self.best.as_ref().unwrap_or(&self.learner.parameters);
        RatingsRbm::new(parameters.clone(), device)
    }

    /// The epoch that the [`model`](Self::model) is from.
    pub fn model_epoch(&self) -> usize {
        if self.config.patience.is_none() {
            return self.history.len();
        }
        let error = |epoch: &Epoch| epoch.validation.unwrap_or_default();
        let best = (self.history.iter()).min_by(|a, b| error(a).total_cmp(&error(b)));
        best.map_or(0, |epoch| epoch.number)
    }

    /// Every epoch's root mean squared errors, on all the training and validation ratings.
    pub fn history(&self) -> &[Epoch] {
        &self.history
    }

    /// The training ratings.
    pub fn ratings(&self) -> &Ratings {
        &self.ratings
    }

    fn step(&mut self) {
        let started = Instant::now();
        let variances = match self.history.len() < RatingsConfig::WARM_UP {
            true => Variances::Held,
            false => Variances::Learned,
        };
        let statistics = self.statistics.take();
        let statistics = statistics.unwrap_or_else(|| self.learner.statistics(&self.ratings));
        (self.learner).step(&self.ratings, &self.raters, statistics, variances);

        let statistics = self.learner.statistics(&self.ratings);
        let (train, validation) = self.errors(&statistics.features);
        self.statistics = Some(statistics);
        let before = self.history.last().map(|epoch| epoch.elapsed);
        self.record(
            before.unwrap_or_default() + started.elapsed(),
            train,
            validation,
        );
        if self.config.patience.is_some() && self.model_epoch() == self.history.len() {
            self.best = Some(self.learner.parameters.clone());
        }
    }

    fn errors(&self, features: &[f32]) -> (f64, Option<f64>) {
        let predict = |pair| self.learner.parameters.predict(features, pair);
        let train = self.ratings.iter().map(|rating| {
            let pair = Pair {
                user: Some(rating.user),
                item: Some(rating.item),
            };
            (predict(pair), rating.value)
        });
        let validation = (self.validation.iter()).map(|&(pair, rating)| (predict(pair), rating));
        let validation = (!self.validation.is_empty()).then(|| rating_error(validation));
        (rating_error(train), validation)
    }

    fn record(&mut self, elapsed: Duration, train: f64, validation: Option<f64>) {
        let number = self.history.len() + 1;
        self.history.push(Epoch {
            number,
            steps: number as u64,
            elapsed,
            // Each step goes the whole way.
            learning_rate: 1.0,
            train,
            validation,
            penalties: Vec::new(),
            evaluation: None,
            topography: None,
            swap_rates: Vec::new(),
        });
    }

    fn has_stalled(&self) -> bool {
        let since = self.model_epoch().max(RatingsConfig::WARM_UP);
        let waited = self.history.len().saturating_sub(since);
        self.config
            .patience
            .is_some_and(|patience| waited >= patience)
    }

    /// What must be the same in a run that goes on from this one.
    fn identity(&self) -> [(&'static str, String); 5] {
        let [users, items] = self.ratings.dims();
        let ratings = format!("{} in {users} × {items}", self.ratings.count());
        [
            ("hidden", self.config.hidden.to_string()),
            ("patience", format!("{:?}", self.config.patience)),
            ("seed", self.config.seed.to_string()),
            ("ratings", ratings),
            ("validation", self.validation.len().to_string()),
        ]
    }

    /// All that the run needs to [go on](Self::resuming) as if it had never stopped.
    pub fn checkpoint(&self) -> Checkpoint {
        let mut state = State::default();
        for (name, value) in self.identity() {
            state.put(name, value);
        }
        state.put_count("clock.steps", self.history.len() as u64);
        let history = (self.history.iter()).map(|epoch| {
            (
                epoch.elapsed,
                Exact(epoch.train),
                epoch.validation.map(Exact),
            )
        });
        state.put("history", Vec::from_iter(history));
        state.put_part("last", |part| self.learner.save(part));
        if let Some(best) = &self.best {
            state.put_part("best", |part| best.save(part));
        }
        Checkpoint::new(state)
    }

    /// Goes on from a checkpoint of a run on the same ratings. Only the epochs may differ.
    pub fn resuming(mut self, checkpoint: &Checkpoint) -> Result<Self> {
        let state = &checkpoint.state;
        for (name, value) in self.identity() {
            let was: String = state.get(name)?;
            if was != value {
                return Err(Error::other_run(name, was, value));
            }
        }
        let history: Vec<(Duration, Exact, Option<Exact>)> = state.get("history")?;
        if history.len() > self.config.epochs {
            return Err(Error::CheckpointBeyondEnd {
                reached: history.len() as u64,
                epochs: self.config.epochs,
            });
        }
        self.history.clear();
        for (elapsed, Exact(train), validation) in history {
            // A time that could overflow as it goes on is not from a run.
            if elapsed > Duration::MAX / 2 {
                return Err(unfit("history"));
            }
            self.record(elapsed, train, validation.map(|Exact(error)| error));
        }
        let items = self.ratings.dims()[1];
        let hidden = self.config.hidden;
        let has_best = self.config.patience.is_some() && !self.history.is_empty();
        let best = has_best.then(|| Parameters::restore(&state.part("best"), items, hidden));
        self.best = best.transpose()?;
        self.learner = Learner::restore(&state.part("last"), items, hidden)?;
        self.statistics = None;
        Ok(self)
    }
}
