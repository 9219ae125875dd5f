//! The network that fine-tuning starts from.

use burn_rbm::{Activation, Autoencoder, Dbn, DeepClassifier, Model, ModelFile};

use super::first_model::class_names;
use crate::data::{Input, Task};
use crate::error::{ClassifierKind, ModelError, Result};
use crate::observer::{Note, Observer, Warning};
use crate::settings::TuningSettings;

/// `file` with a classifier or an autoencoder in place of its model.
pub(super) fn first_network(
    file: ModelFile,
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
    if !settings.autoencoder() {
        if let (Model::DeepClassifier(_), Some(names)) = (&model, file.label_names()) {
            let is_regression = settings.task == Some(Task::Regress);
            if is_kept && !is_regression && train.known_classes(names).is_ok() {
                return Ok(file);
            }
            observer.note(Note::NewHead);
        }
        train.require_classes(settings.task, ClassifierKind::Network, observer)?;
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
    let names = class_names(train, ClassifierKind::Network)?;
    let classifier = DeepClassifier::new(encoder.clone(), names.len())?;
    // Without its old head, the model can take the new names.
    let mut file = file
        .with_model(encoder)?
        .with_label_names(names)?
        .with_model(classifier)?;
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

/// Rectifiers for a stack whose layers are all linear, since a classifier on those would be linear too.
fn bend_for(model: &Model, own: &[Activation]) -> Option<Activation> {
    let is_stack = matches!(model, Model::Rbm(_) | Model::Dbn(_));
    let is_linear = own.iter().all(|&own| own == Activation::Identity);
    (is_stack && is_linear).then_some(Activation::Relu)
}

/// Random weights are a better start than an RBM that has learned nothing.
fn live_layers(model: &Model, train: &Input, observer: &dyn Observer) -> Result<usize> {
    let depth = model.widths().len();
    let live = match model {
        Model::Rbm(_) | Model::Dbn(_) => model.live_depth(train)?,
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
