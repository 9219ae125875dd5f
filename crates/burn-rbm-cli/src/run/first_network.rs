//! The network that fine-tuning starts from.

use anyhow::{Result, bail};
use burn_rbm::{Activation, Autoencoder, Dbn, DeepClassifier, Model, ModelFile};

use super::first_model::class_names;
use crate::console::Console;
use crate::data::{Input, Task};
use crate::settings::Tuning;

/// `file` with a classifier or an autoencoder in place of its model.
pub(crate) fn first_network(
    file: ModelFile,
    settings: &Tuning,
    train: &Input,
    console: Console,
) -> Result<ModelFile> {
    let mut model = file.model().clone();
    if let Model::ClassRbm(_) = model {
        bail!("the model is a classifying RBM; go on training it with `rbm train --init`");
    }
    if let Some(depth) = settings
        .depth
        .filter(|&depth| depth != model.widths().len())
    {
        model = model.truncated(depth)?;
    }
    let is_kept = !settings.from_scratch
        && settings.activation().is_none_or(|wanted| {
            model
                .encoder()
                .is_ok_and(|encoder| encoder.activations().iter().all(|&own| own == wanted))
        });
    if !settings.autoencoder {
        if let (Model::DeepClassifier(_), Some(names)) = (&model, file.label_names()) {
            let is_regression = settings.task == Some(Task::Regress);
            if is_kept && !is_regression && train.known_classes(names).is_ok() {
                return Ok(file);
            }
            console.note("the model's own head does not fit this run, so it gets a new one");
        }
        train.require_classes(settings.task, "`rbm finetune`", console)?;
    }
    let kept = match settings.from_scratch {
        true => 0,
        false => live_layers(&model, train, console)?,
    };
    if settings.autoencoder {
        return Ok(file.with_model(
            autoencoder(model, settings, train)?.randomized_above(kept, settings.seed),
        )?);
    }

    let mut encoder = model.encoder()?;
    if let Some(activation) = settings.activation() {
        encoder = encoder.with_activation(activation, train)?;
    }
    encoder = encoder.randomized_above(kept, settings.seed);
    let names = class_names(train, "a classifier")?;
    let classifier = DeepClassifier::new(encoder.clone(), names.len())?;
    // Without its old head, the model can take the new names.
    let mut file = (file.with_model(encoder)?.with_label_names(names)?).with_model(classifier)?;
    if let Some(name) = train.dataset().label_column() {
        file = file.with_label_column(name.to_owned());
    }
    Ok(file)
}

fn autoencoder(model: Model, settings: &Tuning, train: &Input) -> Result<Autoencoder> {
    let (autoencoder, code) = match model {
        Model::Rbm(rbm) => (Dbn::from(rbm).unroll(), Some(Activation::Identity)),
        Model::Dbn(dbn) => (dbn.unroll(), Some(Activation::Identity)),
        Model::Autoencoder(autoencoder) => (autoencoder, None),
        _ => bail!("the model has no way down to unroll; give the stack that it came from"),
    };
    let own = autoencoder.encoder().activations();
    let hidden = settings.activation().unwrap_or(own[0]);
    let code = settings
        .code_activation()
        .or(code)
        .unwrap_or(own[own.len() - 1]);
    Ok(autoencoder.with_activations(hidden, code, train)?)
}

/// Random weights are a better start than an RBM that has learned nothing.
fn live_layers(model: &Model, train: &Input, console: Console) -> Result<usize> {
    let depth = model.widths().len();
    let live = match model {
        Model::Rbm(_) | Model::Dbn(_) => model.live_depth(train)?,
        _ => depth,
    };
    if live < depth {
        console.warn(format_args!(
            "layer {} hardly responds to {}, so the network has random weights from there up",
            live + 1,
            train.name()
        ));
    }
    Ok(live)
}
