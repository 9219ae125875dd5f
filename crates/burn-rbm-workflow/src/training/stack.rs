//! Training a stack a layer at a time.

use std::sync::Arc;

use burn_rbm::{Checkpoint, Examples, Model, Stop, Trained};

use super::checkpoints::{CONFIG, Checkpoints};
use super::classes::validating;
use super::first_stack::FirstStack;
use super::journal::Journal;
use super::rbm::watched_trainer;
use super::run::{Kind, Run, Stage};
use super::setup::{Setup, read_training_data};
use crate::data::Input;
use crate::error::Result;
use crate::fitted::Fitted;
use crate::memory::require_room_to_train;
use crate::observer::{Observer, Subject};
use crate::settings::{Layers, Settings, StackSettings};

const OPERATION: &str = "pretrain";
/// For each layer, `1` if its inputs are to say whether it is centered.
const OPEN_CENTERING: &str = "open centering";
/// The steps of the layers below. If one of those trains on, this layer starts again.
const STEPS_BELOW: &str = "steps below";

pub(super) struct StackTraining {
    given: Layers,
    layers: Vec<Settings>,
    first: FirstStack,
    /// For each layer, whether its inputs are to say if it is centered.
    open_centering: Vec<bool>,
    setup: Setup,
    journal: Journal,
    observer: Arc<dyn Observer>,
}

impl StackTraining {
    pub(super) fn new(
        mut stack: StackSettings,
        checkpoints: Checkpoints,
        observer: Arc<dyn Observer>,
    ) -> Result<Self> {
        let past = checkpoints
            .past_config(OPERATION)?
            .map(StackSettings::from_toml)
            .transpose()?;
        if let Some(past) = &past {
            stack = stack.resuming(past.clone())?;
        }
        let given = stack.into_layers()?;

        // A wrong setting is refused before the data is read.
        let preview = given.resolve(None)?;
        let config = given.to_config(&preview)?;
        if let Some(past) = past {
            let past = past.into_layers()?;
            checkpoints.require_same_settings(&past.to_config(&past.resolve(None)?)?, &config)?;
        }
        let device = preview[0].backend().device()?;

        let sharing = checkpoints.sharing(None);
        let train = read_training_data(&preview[0], None, &checkpoints, &sharing, &observer)?;
        let layers = given.resolve(Some(&train))?;
        require_room(&layers, &train)?;
        let mut setup = Setup::new(&layers[0], train, None, &device, &observer)?;
        let first = FirstStack::new(
            &given,
            &layers,
            setup.file.model().rbm()?,
            &setup.data.train,
            &device,
        )?;
        if let FirstStack::Convolutional(_) = first {
            setup.data = setup
                .data
                .try_map(|input| input.with_means(&setup.file, &*observer))?;
        }

        let open_centering: Vec<bool> = match checkpoints.past_note(OPEN_CENTERING) {
            Some(note) => note.chars().map(|digit| digit == '1').collect(),
            None => given.open_centering().collect(),
        };
        let digits = open_centering
            .iter()
            .map(|&is_open| if is_open { '1' } else { '0' });
        let rates = Vec::from_iter(given.0.iter().map(|layer| layer.learning_rate));
        let mut journal = Journal::new(checkpoints, OPERATION, &setup.data, None, &rates)?;
        journal.note(CONFIG, given.to_config(&layers)?);
        journal.note(OPEN_CENTERING, digits.collect());
        Ok(Self {
            given,
            layers,
            first,
            open_centering,
            setup,
            journal,
            observer,
        })
    }

    pub(super) fn fit(mut self) -> Result<Run> {
        let mut stages = Vec::new();
        for index in 0..self.layers.len() {
            self.choose_centering(index)?;
            let trained = self.fit_layer(index, &stages)?;
            let settings = &mut self.layers[index];
            settings.learning_rate = Some(trained.learning_rate());
            stages.push(Stage::new(&trained, settings.measure(), Some(index + 1)));
            let goes_on = matches!(trained.stop(), Stop::Finished | Stop::Early);
            self.setup = self.setup.trained(trained.into_model())?;
            if !goes_on {
                break;
            }
        }
        Ok(Run {
            fitted: Fitted::observed(self.setup.file, self.layers[0].backend(), self.observer),
            data: self.setup.data,
            classes: None,
            stages,
            config: self.given.to_config(&self.layers)?,
            kind: Kind::Stack,
        })
    }

    /// Centers a layer whose inputs' mean outweighs their variance, if the user has left that open.
    /// Such a layer learns little otherwise, while centering makes the features of MNIST worse.
    fn choose_centering(&mut self, index: usize) -> Result<()> {
        if self.open_centering.get(index) != Some(&true) || self.layers[index].centered() {
            return Ok(());
        }
        let spread = match index {
            0 => self.setup.spread()?,
            _ => self.setup.file.model().spreads(&self.setup.data.train)?[index - 1],
        };
        self.layers[index].centered = Some(spread.squared_mean > spread.variance);
        Ok(())
    }

    /// Trains the layer at `index`, on top of those that were trained in the stages `below`.
    fn fit_layer(&mut self, index: usize, below: &[Stage]) -> Result<Trained<Model>> {
        let steps = below
            .iter()
            .flat_map(|stage| stage.history.last())
            .map(|epoch| epoch.steps);
        let steps = format!("{:?}", Vec::from_iter(steps));
        let past = self
            .past_layer(index)?
            .filter(|past| past.note(STEPS_BELOW) == Some(&steps));
        self.journal.note(STEPS_BELOW, steps);

        let settings = &self.layers[index];
        let data = &self.setup.data;
        settings.warn_of_doubts(&*self.observer);
        let [visible, hidden] = self.first.dims(index);
        let subject = Subject::Layer {
            number: index + 1,
            depth: self.layers.len(),
            visible,
            hidden,
        };
        let trainer = watched_trainer(
            settings,
            subject,
            &data.train,
            &self.journal,
            past,
            &*self.observer,
        )?;

        let trainer = validating(trainer, data, None)?;
        self.first
            .fit_layer(trainer, self.setup.file.model(), index, &data.train)
    }

    /// In a resumed run, the checkpoint of the layer at `index`, if it has one.
    fn past_layer(&self, index: usize) -> Result<Option<Checkpoint>> {
        let Checkpoints {
            folder: Some(folder),
            past: Some(_),
        } = &self.journal.checkpoints
        else {
            return Ok(None);
        };
        let path = Checkpoints::path(folder, index);
        Ok(path.exists().then(|| Checkpoint::load(&path)).transpose()?)
    }
}

/// All the weights are held at once, and each layer takes its steps by itself.
fn require_room(layers: &[Settings], train: &Input) -> Result<()> {
    let [_, width] = train.dims();
    let rows = train.epoch_rows();
    let widths = [width]
        .into_iter()
        .chain(layers.iter().map(Settings::hidden_count));
    let sizes = Vec::from_iter(Vec::from_iter(widths).array_windows().copied());
    require_room_to_train(&sizes, 0)?;
    for (&size, layer) in sizes.iter().zip(layers) {
        require_room_to_train(&[size], layer.rows_a_step(rows))?;
    }
    Ok(())
}
