//! Making a classifier.

use burn::Tensor;
use burn::tensor::Device;

use super::ClassRbm;
use crate::error::require;
use crate::gpu::require_buffer;
use crate::machine::require_weights;
use crate::random::Stream;
use crate::tensors::tensor;
use crate::{Generator, Rbm, RbmConfig, Result, Units};

impl RbmConfig {
    /// A classifier for discriminative or hybrid training, whose inputs are the configured units.
    ///
    /// `ln p(y | x)` is flat where the weights are small, so these are larger than an RBM's: the
    /// inputs' have a deviation of at least `2/√inputs`, and the labels' of 1. The hidden biases
    /// are lower by `½·ln(hidden)`, so that few units are on. For generative training, start with
    /// [`ClassRbm::from_rbm`] on a new RBM instead.
    pub fn init_classifier(&self, classes: usize, device: &Device) -> Result<ClassRbm> {
        let deviation = self
            .weight_deviation
            .max(2.0 / (self.visible.max(1) as f64).sqrt());
        let rbm = self.clone().with_weight_deviation(deviation).init(device)?;
        let [_, hidden] = rbm.dims();
        let mut tensors = rbm.tensors();
        tensors.hidden_bias = tensors.hidden_bias - 0.5 * (hidden as f64).ln();
        let label_weights =
            || Generator::stream(self.seed, Stream::LabelWeights).normals([classes, hidden], 1.0);
        joined(&rbm.with_tensors(tensors), classes, label_weights)
    }
}

impl ClassRbm {
    /// A classifier that starts from an RBM, with zeros for the label group's parameters.
    pub fn from_rbm(rbm: &Rbm, classes: usize) -> Result<Self> {
        joined(rbm, classes, || vec![0.0; classes * rbm.dims()[1]])
    }
}

fn joined(rbm: &Rbm, classes: usize, label_weights: impl FnOnce() -> Vec<f32>) -> Result<ClassRbm> {
    rbm.require_binary_hidden("a classifier")?;
    let [inputs, hidden] = rbm.dims();
    require(classes >= 2, "the number of classes", "at least 2", classes)?;
    require_weights(inputs.saturating_add(classes), hidden)?;
    let device = rbm.device();
    let dtype = rbm.weight().dtype();
    require_buffer("the weights", &[inputs + classes, hidden], &device)?;
    let label_weights = tensor(label_weights(), [classes, hidden], &device).cast(dtype);
    let padded = |values, fill: f32| {
        Tensor::cat(
            vec![values, Tensor::full([classes], fill, (&device, dtype))],
            0,
        )
    };
    let joint = Rbm::from_parameters(
        Tensor::cat(vec![rbm.weight(), label_weights], 0),
        padded(rbm.visible_bias(), 0.0),
        rbm.hidden_bias(),
    )?;
    let layer = rbm
        .visible_layer()
        .clone()
        .then(Units::Categorical, classes);
    let mut joint = (joint.with_visible_layer(layer)?).with_keep_rate(rbm.keep_rate())?;
    if let Some((logs, standardization)) = rbm.log_variance().zip(rbm.standardization()) {
        joint = (joint.with_log_variance(padded(logs, 0.0))?).with_standardization(
            padded(standardization.means(), 0.0),
            padded(standardization.deviations(), 1.0),
        )?;
    }
    ClassRbm::from_joint(joint)
}
