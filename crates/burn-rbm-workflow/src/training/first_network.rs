//! The network that fine-tuning starts from.

use burn_rbm::{
    Activation, Autoencoder, Dbn, DeepClassifier, DeepRegressor, Examples, Model, ModelFile,
    Quantities,
};

use super::first_model::class_names;
use crate::data::{Input, Task};
use crate::error::{ClassifierKind, ModelError, Result, SettingError};
use crate::memory::require_room_to_probe;
use crate::observer::{Note, Observer, Warning};
use crate::settings::TuningSettings;

/// What a network learns to give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    Classes,
    Quantities,
    Inputs,
}

impl Goal {
    /// A network that goes on training keeps its kind, if the labels allow it.
    pub(super) fn of(
        file: &ModelFile,
        settings: &TuningSettings,
        train: &Input,
        observer: &dyn Observer,
    ) -> Result<Self> {
        if settings.autoencoder() {
            return Ok(Self::Inputs);
        }
        let own = match (file.model(), file.label_names()) {
            (Model::DeepClassifier(_), Some(names)) if train.known_classes(names).is_ok() => {
                Some(Task::Classify)
            }
            (Model::DeepRegressor(_), _)
                if train.dataset().label_column() == file.label_column()
                    && train.targets().is_ok() =>
            {
                Some(Task::Regress)
            }
            _ => None,
        };
        match train.task(settings.task.or(own), observer) {
            Some(Task::Regress) => Ok(Self::Quantities),
            _ if train.target_count() > 1 => Err(SettingError::SeveralClassColumns.into()),
            _ => Ok(Self::Classes),
        }
    }
}

/// `file` with a network for this `goal` in place of its model.
pub(super) fn first_network(
    file: ModelFile,
    goal: Goal,
    settings: &TuningSettings,
    train: &Input,
    observer: &dyn Observer,
) -> Result<ModelFile> {
    let mut model = file.model().clone();
    if let Model::ClassRbm(_) = model {
        return Err(ModelError::ClassifyingRbm.into());
    }
    if let Some(depth) = settings
        .depth
        .filter(|&depth| depth != model.widths().len())
    {
        model = model.truncated(depth)?;
    }
    let is_kept = !settings.from_scratch()
        && settings.activation.is_none_or(|wanted| {
            model
                .encoder()
                .is_ok_and(|encoder| encoder.activations().iter().all(|&own| own == wanted))
        });
    let names = file.label_names().unwrap_or_default();
    match (&model, goal) {
        (Model::DeepClassifier(_), Goal::Classes)
            if is_kept && train.known_classes(names).is_ok() =>
        {
            return Ok(file);
        }
        (Model::DeepClassifier(_) | Model::DeepRegressor(_), Goal::Classes | Goal::Quantities) => {
            observer.note(Note::NewHead)
        }
        (_, Goal::Inputs) if !model.windows().is_empty() => {
            return Err(ModelError::ConvolutionalAutoencoder.into());
        }
        _ => {}
    }
    let kept = match settings.from_scratch() {
        true => 0,
        false => live_layers(&model, train, observer)?,
    };
    if settings.autoencoder() {
        return Ok(file.with_model(
            autoencoder(model, settings, train)?.randomized_above(kept, settings.seed()),
        )?);
    }

    let mut encoder = model.encoder()?;
    if let Some(activation) = settings
        .activation
        .or(bend_for(&model, encoder.activations()))
    {
        encoder = encoder.with_activation(activation, train)?;
    }
    encoder = encoder.randomized_above(kept, settings.seed());
    let (names, network): (_, Model) = match goal {
        Goal::Quantities => {
            require_room_to_probe(train.dims()[0], train.dims()[1])?;
            let regressor =
                DeepRegressor::new(encoder.clone(), Quantities::new(train, &train.targets()?)?)?;
            (target_names(train, settings), regressor.into())
        }
        _ => {
            let names = class_names(train, ClassifierKind::Network)?;
            let classifier = DeepClassifier::new(encoder.clone(), names.len())?;
            (names, classifier.into())
        }
    };
    // Without its old head, the model can take the new names.
    let mut file = file
        .with_model(encoder)?
        .with_label_names(names)?
        .with_model(network)?;
    if let Some(name) = train.dataset().label_column() {
        file = file.with_label_column(name.to_owned());
    }
    Ok(file)
}

fn autoencoder(model: Model, settings: &TuningSettings, train: &Input) -> Result<Autoencoder> {
    let (autoencoder, code) = match model {
        Model::Rbm(rbm) => (Dbn::new(vec![rbm])?.unroll(), Some(Activation::Identity)),
        Model::Dbn(dbn) => (dbn.unroll(), Some(Activation::Identity)),
        Model::Autoencoder(autoencoder) => (autoencoder, None),
        _ => return Err(ModelError::NoDecoder.into()),
    };
    let own = autoencoder.encoder().activations();
    let hidden = settings.activation.unwrap_or(own[0]);
    let code = code.filter(|_| own[own.len() - 1] == Activation::Sigmoid);
    let code = settings
        .code_activation
        .or(code)
        .unwrap_or(own[own.len() - 1]);
    Ok(autoencoder.with_activations(hidden, code, train)?)
}

fn target_names(train: &Input, settings: &TuningSettings) -> Vec<String> {
    let dataset = train.dataset();
    let asked = settings
        .table
        .targets
        .iter()
        .flatten()
        .next()
        .filter(|_| train.target_count() > 1);
    let first = dataset
        .label_column()
        .or(asked.map(String::as_str))
        .unwrap_or("target");
    let further = dataset
        .further_labels()
        .iter()
        .map(|(name, _)| name.clone());
    [first.to_owned()].into_iter().chain(further).collect()
}

/// Rectifiers for a stack whose layers are all linear, since a network on those would be linear too. In
/// convolutions they do better than sigmoids.
fn bend_for(model: &Model, own: &[Activation]) -> Option<Activation> {
    let linear = own
        .iter()
        .filter(|&&own| own == Activation::Identity)
        .count();
    let bends = match model {
        Model::Rbm(_) | Model::Dbn(_) => linear == own.len(),
        Model::ConvStack(_) => linear == 0,
        _ => false,
    };
    bends.then_some(Activation::Relu)
}

/// Random weights are a better start than an RBM that has learned nothing.
fn live_layers(model: &Model, train: &Input, observer: &dyn Observer) -> Result<usize> {
    let depth = model.widths().len();
    let live = match model {
        Model::Rbm(_) | Model::Dbn(_) | Model::ConvStack(_) => model.live_depth(train)?,
        _ => depth,
    };
    if live < depth {
        observer.warn(Warning::RandomLayers {
            layer: live + 1,
            data: train.name().to_owned(),
        });
    }
    Ok(live)
}
