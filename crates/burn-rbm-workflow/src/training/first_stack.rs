//! The layers of a stack as they start.

use burn_rbm::burn::tensor::Device;
use burn_rbm::{ConvStack, Dbn, Examples, Model, Rbm, Trained, Trainer, Units, VisibleLayer};

use crate::data::Input;
use crate::error::{DataError, Place, Result, Within};
use crate::memory::require_room_to_train;
use crate::settings::{Layers, Settings};

pub(super) enum FirstStack {
    Dense(Dbn),
    Convolutional(ConvStack),
}

impl FirstStack {
    /// Layers that do not go together must not cost the training of those below. The `lowest` RBM is
    /// that of a dense stack.
    pub(super) fn new(
        given: &Layers,
        layers: &[Settings],
        lowest: &Rbm,
        train: &Input,
        device: &Device,
    ) -> Result<Self> {
        let mut convolutions = Vec::new();
        for (index, (layer, settings)) in layers[0].convolutions().iter().zip(layers).enumerate() {
            let config = match convolutions.last().map(burn_rbm::ConvRbm::output) {
                Some(below) => layer.config(below),
                None => layer
                    .config(train.picture_shape()?)
                    .with_visible_units(pixel_units(train)?),
            };
            let rbm = config
                .with_seed(settings.seed())
                .init(device)
                .within(Place::Layer(index + 1))?;
            let rows = settings.rows_a_step(train.epoch_rows());
            require_room_to_train(&[[rbm.window().widest_row(layer.filters), 1]], rows)?;
            convolutions.push(rbm);
        }
        let mut rbms = Vec::from_iter(convolutions.is_empty().then(|| lowest.clone()));
        for (index, settings) in layers.iter().enumerate().skip(convolutions.len().max(1)) {
            let pooled = convolutions
                .get(index - 1)
                .map(|below| below.output().values());
            let width = pooled.unwrap_or(layers[index - 1].hidden_count());
            require_room_to_train(&[[width, settings.hidden_count()]], 0)?;
            rbms.push(
                settings
                    .model(given.upper_units(index, width))
                    .init(device)?,
            );
        }
        if convolutions.is_empty() {
            return Ok(Self::Dense(Dbn::new(rbms)?));
        }
        let stack = ConvStack::new(convolutions, rbms)?;
        for (index, settings) in layers.iter().enumerate() {
            let trainer = settings.trainer(train.epoch_rows(), burn_rbm::OnDivergence::Fail)?;
            trainer
                .check_for_layer(&stack, index)
                .within(Place::Layer(index + 1))?;
        }
        Ok(Self::Convolutional(stack))
    }

    /// The inputs and the outputs of the layer at `index`.
    pub(super) fn dims(&self, index: usize) -> [usize; 2] {
        let model: Model = match self {
            Self::Dense(dbn) => dbn.clone().into(),
            Self::Convolutional(stack) => stack.clone().into(),
        };
        let sizes = [vec![model.dims()[0]], model.widths()].concat();
        [sizes[index], sizes[index + 1]]
    }

    /// Trains the layer at `index`, on top of the layers `below`, which for the lowest are no stack.
    pub(super) fn fit_layer(
        &self,
        trainer: Trainer<'_>,
        below: &Model,
        index: usize,
        data: &dyn Examples,
    ) -> Result<Trained<Model>> {
        Ok(match self {
            Self::Dense(first) => {
                let mut rbms = match below {
                    Model::Dbn(below) => below.layers().to_vec(),
                    _ => Vec::new(),
                };
                rbms.push(first.layers()[index].clone());
                trainer
                    .fit_layer(Dbn::new(rbms)?, index, data)?
                    .map(Into::into)
            }
            Self::Convolutional(first) => {
                let first = first.truncated(index + 1)?;
                let (mut convolutions, mut dense) =
                    (first.convolutions().to_vec(), first.dense_layers().to_vec());
                if let Model::ConvStack(below) = below {
                    convolutions[..below.convolutions().len()]
                        .clone_from_slice(below.convolutions());
                    dense[..below.dense_layers().len()].clone_from_slice(below.dense_layers());
                }
                trainer
                    .fit_conv_layer(ConvStack::new(convolutions, dense)?, index, data)?
                    .map(Into::into)
            }
        })
    }
}

fn pixel_units(train: &Input) -> Result<Units, DataError> {
    let width = train.layer().width();
    let is_all = |&units: &Units| *train.layer() == VisibleLayer::default().then(units, width);
    let found = [Units::Bernoulli, Units::Gaussian].into_iter().find(is_all);
    found.ok_or_else(|| DataError::MixedPixels {
        data: train.name().to_owned(),
    })
}
