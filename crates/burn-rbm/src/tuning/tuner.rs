//! Fine-tuning, as users put it together.

use burn::config::Config;
use serde::{Deserialize, Serialize};

use super::run::{Run, Task};
use crate::batch::OneHot;
use crate::error::{require, require_strength};
use crate::network::Network;
use crate::primitives::with_primitives;
use crate::training::{Feed, Plan, run_epochs};
use crate::{
    Autoencoder, DeepClassifier, EarlyStopping, Examples, Labelled, Measure, Model, OnDivergence,
    Schedule, Trained, Trainer, Weighted, Window,
};

/// How much each class counts in a classifier's loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ClassWeight {
    /// As much as its rows do.
    None,
    /// As much as every other class: the rows of a rare one are drawn more often. The figures of each
    /// epoch count the classes equally too.
    Balanced,
}

/// Configures a [`FineTuner`]: backpropagation, and SGD with momentum.
#[derive(Config, Debug)]
pub struct FineTunerConfig {
    /// Passes over the data.
    #[config(default = 30)]
    pub(super) epochs: usize,
    /// With this limit the run goes on until it has converged. Its epochs double for as long as that
    /// may lower the validation loss. Without validation data a [trial](crate::Progress::Trial) decides.
    pub(super) most_epochs: Option<usize>,
    /// Rows a step.
    #[config(default = 100)]
    pub(super) batch_size: usize,
    /// The learning rate at the first step. Without it, [one is chosen](Self::learning_rate_for).
    pub(super) learning_rate: Option<f64>,
    /// What to do if the run diverges. Without it a run retries unless its rate was set.
    on_divergence: Option<OnDivergence>,
    /// How the learning rate changes over the run.
    #[config(default = "Schedule::Linear")]
    schedule: Schedule,
    /// SGD's momentum, from 0 to below 1.
    #[config(default = 0.9)]
    momentum: f64,
    /// The number of layers, from the lowest up, that stay as they are.
    #[config(default = 0)]
    pub(super) frozen: usize,
    /// The share of each hidden layer that a row does without. An autoencoder's code is spared.
    #[config(default = 0.0)]
    pub(super) dropout: f64,
    /// The share of the inputs that a row does without.
    #[config(default = 0.0)]
    pub(super) input_dropout: f64,
    /// A convolutional network sees each batch moved at random, by up to so many pixels each way.
    pub(super) shift: Option<usize>,
    /// `λ` of the penalty `λ·½‖W‖²` on every layer.
    #[config(default = 0.0)]
    pub(super) weight_decay: f64,
    /// After each step, a unit's weights are shrunk to this norm if they exceed it.
    max_norm: Option<f64>,
    /// How much each class counts. Without it, as much as its rows do.
    class_weight: Option<ClassWeight>,
    /// When to give up on improving the error on validation data.
    early_stopping: Option<EarlyStopping>,
    /// The seed of the shuffling and the dropout.
    #[config(default = 0)]
    pub(super) seed: u64,
}

impl FineTunerConfig {
    /// Checks the settings and makes the fine-tuner.
    pub fn init<'a>(&self) -> crate::Result<FineTuner<'a>> {
        self.plan(Measure::ClassError).check()?;
        for (name, rate) in [
            ("the dropout rate", self.dropout),
            ("the inputs' dropout rate", self.input_dropout),
        ] {
            require((0.0..1.0).contains(&rate), name, "from 0 to below 1", rate)?;
        }
        require_strength("the weight decay", self.weight_decay)?;
        Ok(Trainer::new(self.clone()))
    }

    pub(super) fn plan(&self, measure: Measure) -> Plan {
        let unless_told = match self.learning_rate {
            None => OnDivergence::Retry,
            Some(_) => OnDivergence::Fail,
        };
        Plan {
            epochs: self.epochs,
            most_epochs: self.most_epochs,
            on_divergence: self.on_divergence.unwrap_or(unless_told),
            batch_size: self.batch_size,
            learning_rate: self.learning_rate.unwrap_or(1.0),
            schedule: self.schedule,
            momentum: self.momentum,
            max_norm: self.max_norm,
            early_stopping: self.early_stopping,
            measure,
        }
    }
}

/// Trains a [`DeepClassifier`], a [`DeepRegressor`](crate::DeepRegressor) or an [`Autoencoder`]. Make one with [`FineTunerConfig::init`].
///
/// It works in `f32` on the model's device, and needs no autodiff there. On the CPU, one seed gives
/// the same weights to the bit, whatever the number of threads.
///
/// ```
/// use burn_rbm::{Backend, DbnConfig, DeepClassifier, FineTunerConfig, Labelled, TrainerConfig};
///
/// let device = Backend::default().device()?;
/// let inputs = burn_rbm::burn::Tensor::<2>::from_floats([[1., 1., 0.], [0., 1., 1.]], &device);
/// let dbn = DbnConfig::new(3, vec![8]).init(&device)?;
/// let dbn = dbn.pretrain(&inputs, |_| TrainerConfig::new().with_epochs(1000).init())?;
///
/// let model = DeepClassifier::new(dbn.encoder(), 2)?;
/// let tuner = FineTunerConfig::new().with_epochs(200).init()?;
/// let model = tuner.fit_classifier(model, Labelled::new(&inputs, &[0, 1])?)?.into_model();
/// assert_eq!(model.predict(&inputs)?, [0, 1]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
pub type FineTuner<'a> = Trainer<'a, FineTunerConfig>;

impl FineTuner<'_> {
    /// Lowers the cross-entropy of the classes. Each epoch reports [`Measure::ClassError`].
    ///
    /// # Errors
    ///
    /// As for [`Trainer::fit`](crate::Trainer::fit).
    pub fn fit_classifier(
        self,
        model: DeepClassifier,
        data: Labelled<'_>,
    ) -> crate::Result<Trained<DeepClassifier>> {
        let validation = self.labelled_validation()?;
        if self.method.class_weight != Some(ClassWeight::Balanced) {
            return self.tune(model, Task::Classes { data, validation });
        }
        let weights = data.balancing_weights()?;
        let examples = &Weighted::new(data.examples, &weights)?;
        let data = Labelled { examples, ..data };
        let Some(held) = validation else {
            return self.tune(model, Task::Classes { data, validation });
        };
        let weights = held.balancing_weights()?;
        let examples = &Weighted::new(held.examples, &weights)?;
        let validation = Some(Labelled { examples, ..held });
        self.tune(model, Task::Classes { data, validation })
    }

    /// Lowers the cross-entropy between the rows and their reconstructions, which for Gaussian
    /// inputs is half the standardized squared error. Each epoch reports [`Measure::SquaredError`].
    ///
    /// # Errors
    ///
    /// As for [`Trainer::fit`](crate::Trainer::fit).
    pub fn fit_autoencoder(
        self,
        model: Autoencoder,
        data: &dyn Examples,
    ) -> crate::Result<Trained<Autoencoder>> {
        let validation = self.validation;
        self.tune(model, Task::Inputs { data, validation })
    }

    pub(super) fn tune<N: Network + Clone + Into<Model>>(
        self,
        network: N,
        task: Task<'_>,
    ) -> crate::Result<Trained<N>> {
        let config = self.method;
        let model: Model = network.clone().into();
        let device = model.device().without_autodiff();
        let inputs = task.inputs();
        let depth = network.encoder().depth();
        let found = format_args!("{} of {depth}", config.frozen);
        require(
            config.frozen <= depth,
            "the frozen layers",
            "among the encoder's",
            found,
        )?;
        let shift = config.shift.unwrap_or(0);
        let side = |window: &Window| window.input().height.min(window.input().width);
        let fits = shift < model.windows().first().map_or(1, side);
        require(
            fits,
            "the shift",
            "less than the side of a convolutional network's pictures",
            shift,
        )?;
        let labels = match (task, model.classes()) {
            (Task::Classes { data, .. }, Some(count)) => Some(OneHot::new(data.classes, count)?),
            _ => None,
        };

        let mut plan = config.plan(task.measure());
        plan.check_batch(inputs, model.widest_row(), &device)?;
        for data in [inputs].into_iter().chain(self.validation) {
            model.check(data)?;
        }
        plan.require_validation(self.validation)?;
        plan.learning_rate = config.learning_rate_for(&model, inputs)?;
        plan.check()?;

        let feed = Feed::new(inputs, &device, config.seed)?;
        let feed = labels.into_iter().try_fold(feed, Feed::with_labels)?;
        with_primitives!(&device, |ops| {
            let run = Run::new(config, plan, ops, network.clone(), task)?;
            run_epochs(run, feed, network, plan, self.hooks)
        })
    }
}
