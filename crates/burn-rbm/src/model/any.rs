//! A model of whichever kind.

use burn::Tensor;
use burn::tensor::Device;

use crate::error::require_depth;
use crate::layer::Values;
use crate::network::Network;
use crate::primitives::Product;
use crate::{
    Autoencoder, BaseRates, ClassRbm, ConvStack, Dbn, DeepClassifier, DeepRegressor, Encoder,
    Error, Examples, ModelKind, Rbm, Result, Standardization, VisibleLayer, Window,
};

/// A model of any kind that a [`ModelFile`](crate::ModelFile) can hold. Its methods take rows of
/// inputs, without a label, and refuse what the kind cannot do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model {
    /// A model of the inputs.
    Rbm(Rbm),
    /// A model of the inputs and a class.
    ClassRbm(ClassRbm),
    /// A stack of RBMs.
    Dbn(Dbn),
    /// Feed-forward layers.
    Encoder(Encoder),
    /// Feed-forward layers, and a softmax layer on them.
    DeepClassifier(DeepClassifier),
    /// Feed-forward layers, and their mirror image.
    Autoencoder(Autoencoder),
    /// Feed-forward layers that predict quantities.
    DeepRegressor(DeepRegressor),
    /// A stack whose lowest RBMs are convolutional.
    ConvStack(ConvStack),
}

/// What takes a model's inputs.
pub(crate) enum Body<'a> {
    /// The lowest first.
    Rbms(&'a [Rbm]),
    Convolutional(&'a ConvStack),
    Network(&'a dyn Network),
}

impl Model {
    /// The numbers of units, `[inputs, features]`.
    pub fn dims(&self) -> [usize; 2] {
        let widths = self.widths();
        [self.input_layer().width(), widths[widths.len() - 1]]
    }

    /// The number of units in each hidden layer, from the lowest up to the features.
    pub fn widths(&self) -> Vec<usize> {
        match self.body() {
            Body::Rbms(layers) => layers.iter().map(|layer| layer.dims()[1]).collect(),
            Body::Convolutional(stack) => stack.widths(),
            Body::Network(network) => network.encoder().widths(),
        }
    }

    /// The number of classes, if it is a classifier.
    pub fn classes(&self) -> Option<usize> {
        match self {
            Self::ClassRbm(model) => Some(model.classes()),
            Self::DeepClassifier(model) => Some(model.classes()),
            _ => None,
        }
    }

    /// The number of quantities that it predicts, if it is a regressor.
    pub fn targets(&self) -> Option<usize> {
        match self {
            Self::DeepRegressor(model) => Some(model.targets()),
            _ => None,
        }
    }

    /// Those of its convolutional layers, which are the lowest.
    pub fn windows(&self) -> Vec<Window> {
        match self.body() {
            Body::Rbms(_) => Vec::new(),
            Body::Convolutional(stack) => stack
                .convolutions()
                .iter()
                .map(|rbm| rbm.window())
                .collect(),
            Body::Network(network) => network.encoder().windows().to_vec(),
        }
    }

    /// The kinds of the input units.
    pub fn input_layer(&self) -> &VisibleLayer {
        match (self, self.body()) {
            (Self::ClassRbm(model), _) => model.input_layer(),
            (_, Body::Rbms(layers)) => layers[0].visible_layer(),
            (_, Body::Convolutional(stack)) => stack.convolutions()[0].visible_layer(),
            (_, Body::Network(network)) => network.encoder().input_layer(),
        }
    }

    /// How the Gaussian input units see their columns, if there are any.
    pub fn standardization(&self) -> Option<&Standardization> {
        match self.body() {
            Body::Rbms(layers) => layers[0].standardization(),
            Body::Convolutional(stack) => stack.convolutions()[0].standardization(),
            Body::Network(network) => network.encoder().standardization(),
        }
    }

    /// The RBM itself, unless the model is a stack or a network. For a [`ClassRbm`] that is the
    /// [joint](ClassRbm::joint) one.
    pub fn rbm(&self) -> Result<&Rbm> {
        match self.body() {
            Body::Rbms([rbm]) => Ok(rbm),
            _ => Err(Error::NotOneRbm { kind: self.kind() }),
        }
    }

    /// Whether any of its RBMs has [rungs](Rbm::rungs).
    pub fn has_ladder(&self) -> bool {
        self.rbms()
            .is_ok_and(|rbms| rbms.iter().any(|rbm| rbm.rungs() > 0))
    }

    /// From the lowest up.
    pub(crate) fn rbms(&self) -> Result<&[Rbm]> {
        match self.body() {
            Body::Rbms(layers) => Ok(layers),
            Body::Convolutional(_) => Err(Error::Convolutional {
                what: "drawing rows",
            }),
            Body::Network(_) => Err(Error::NoDistribution { kind: self.kind() }),
        }
    }

    /// The way to the features as plain layers. A [`ClassRbm`] has none.
    pub fn encoder(&self) -> Result<Encoder> {
        match (self, self.body()) {
            (Self::ClassRbm(_), _) => Err(Error::NoEncoder { kind: self.kind() }),
            (_, Body::Rbms(layers)) => {
                layers[0].require_built_in("an encoder")?;
                Ok(Dbn::new(layers.to_vec())?.encoder())
            }
            (_, Body::Convolutional(stack)) => Ok(stack.encoder()),
            (_, Body::Network(network)) => Ok(network.encoder().clone()),
        }
    }

    /// The lowest `depth` hidden layers: of a stack a lower stack or an [`Rbm`], and of a network
    /// an [`Encoder`].
    pub fn truncated(&self, depth: usize) -> Result<Self> {
        require_depth(depth, self.widths().len())?;
        Ok(match (self, self.body()) {
            (Self::Dbn(dbn), _) if depth == 1 => dbn.layers()[0].clone().into(),
            (Self::Dbn(dbn), _) => dbn.truncated(depth)?.into(),
            (Self::ConvStack(stack), _) => stack.truncated(depth)?.into(),
            (_, Body::Network(network)) => network.encoder().truncated(depth)?.into(),
            _ => self.clone(),
        })
    }

    /// `[inputs, features]`: the product of the hidden layers' weights. A column shows what its
    /// feature responds to, exactly for one layer and roughly for more.
    ///
    /// Of a convolutional model it is the lowest layer's filters, `[channels · size · size, filters]`.
    pub fn filters(&self) -> Tensor<2> {
        let weights: Vec<_> = match self.body() {
            Body::Rbms(layers) => layers.iter().map(Rbm::weight).collect(),
            Body::Convolutional(stack) => vec![stack.convolutions()[0].tensors().weight],
            Body::Network(network) => {
                let layers = network.encoder().layers().iter();
                layers.map(|layer| layer.weight.val()).collect()
            }
        };
        if !self.windows().is_empty() {
            return weights[0].clone();
        }
        let lowest = weights[0].clone().narrow(0, 0, self.input_layer().width());
        weights.into_iter().skip(1).fold(lowest, Product::product)
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        match self.body() {
            Body::Rbms(layers) => layers[0].device(),
            Body::Convolutional(stack) => stack.device(),
            Body::Network(network) => network.encoder().device(),
        }
    }

    /// See [`Rbm::check`].
    pub fn check(&self, data: &dyn Examples) -> Result<()> {
        self.input_layer()
            .check(data, Values::Means, &self.device())
    }

    /// See [`Rbm::base_rates`].
    pub fn base_rates(&self, data: &dyn Examples) -> Result<BaseRates> {
        BaseRates::fit(self.input_layer(), data, &self.device())
    }

    pub(crate) fn body(&self) -> Body<'_> {
        match self {
            Self::Rbm(rbm) => Body::Rbms(std::slice::from_ref(rbm)),
            Self::ClassRbm(model) => Body::Rbms(std::slice::from_ref(model.joint())),
            Self::Dbn(dbn) => Body::Rbms(dbn.layers()),
            Self::Encoder(network) => Body::Network(network),
            Self::DeepClassifier(network) => Body::Network(network),
            Self::Autoencoder(network) => Body::Network(network),
            Self::DeepRegressor(network) => Body::Network(network),
            Self::ConvStack(stack) => Body::Convolutional(stack),
        }
    }
}

macro_rules! kinds {
    ($($kind:ident),+) => {
        impl Model {
            /// Its variant, without the model.
            pub fn kind(&self) -> ModelKind {
                match self {
                    $(Self::$kind(_) => ModelKind::$kind),+
                }
            }
        }

        $(impl From<$kind> for Model {
            fn from(model: $kind) -> Self {
                Self::$kind(model)
            }
        })+
    };
}
kinds!(
    Rbm,
    ClassRbm,
    Dbn,
    Encoder,
    DeepClassifier,
    Autoencoder,
    DeepRegressor,
    ConvStack
);
