//! A model that does not suit the work.

/// The model is of the wrong kind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant")]
pub enum ModelError {
    #[error(
        "the model is no classifier; train one with ‹classifier› or ‹finetune()›, or judge this one's features with ‹probe()›"
    )]
    NoClassifier,
    #[error("{cause}; ‹depth = 1› takes the lowest")]
    NotOneRbm { cause: burn_rbm::Error },
    #[error("the model is a classifying RBM; go on training it by ‹train()› with ‹init›")]
    ClassifyingRbm,
    #[error("the model has no way down to unroll; give the stack that it came from")]
    NoDecoder,
    #[error("the model predicts no quantity; ‹finetune()› makes a regressor of a stack")]
    NoRegressor,
    #[error("the model's filters are pictures, and no columns' effects; draw them as a PNG")]
    NoLoadings,
    #[error("a convolutional model cannot be unrolled into an autoencoder")]
    ConvolutionalAutoencoder,
    #[error("the model is no classifier, regressor or autoencoder")]
    NoNetwork,
    #[error(
        "the features of {units} hidden units are not those of plain layers; export the network that ‹finetune()› makes of the stack, or its lowest RBM with ‹depth = 1›"
    )]
    HiddenUnitsToExport { units: burn_rbm::Units },
    #[error("these figures are of a run that trains one RBM")]
    NoRbmRun,
}
