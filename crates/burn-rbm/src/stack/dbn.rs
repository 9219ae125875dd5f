//! The module that users hold.

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use crate::error::{require_depth, require_device, require_some};
use crate::model::{Compute, Machine};
use crate::primitives::Primitives;
use crate::{Error, Examples, Features, Model, Output, Rbm, Result, Units};

/// A deep belief net (Hinton, Osindero and Teh 2006): RBMs of which each models the hidden
/// probabilities of the one below.
///
/// On an autodiff device, [`hidden_probs`](Self::hidden_probs) and
/// [`reconstruct`](Self::reconstruct) are differentiable.
///
/// ```
/// use burn_rbm::{Backend, DbnConfig, TrainerConfig, burn::Tensor};
///
/// let device = Backend::default().device()?;
/// let data = Tensor::<2>::from_floats([[1., 1., 0., 0.], [0., 0., 1., 1.]], &device);
/// let dbn = DbnConfig::new(4, vec![6, 3]).init(&device)?;
/// let dbn = dbn.pretrain(&data, |_| TrainerConfig::new().with_epochs(500).init())?;
/// assert_eq!(dbn.hidden_probs(data.clone())?.dims(), [2, 3]);
/// assert_eq!(dbn.truncated(1)?.hidden_probs(data)?.dims(), [2, 6]);
/// # Ok::<(), burn_rbm::Error>(())
/// ```
#[derive(Module, Debug)]
pub struct Dbn {
    layers: Vec<Rbm>,
}

impl Dbn {
    /// Stacks these RBMs, the lowest first. The visible units of an upper one are binary or Gaussian.
    pub fn new(layers: Vec<Rbm>) -> Result<Self> {
        require_some("the number of layers", layers.len())?;
        for (index, [below, layer]) in (1..).zip(layers.array_windows()) {
            let found = layer.dims();
            let expected = [below.dims()[1], found[1]];
            if found != expected {
                return Err(Error::Layer {
                    index,
                    expected,
                    found,
                });
            }
            if layer.visible_layer().has(Units::Categorical) {
                return Err(Error::Mismatch(
                    "only the lowest layer of a stack can have categorical units",
                ));
            }
            require_device(&layer.device(), &below.device())?;
        }
        Ok(Self { layers })
    }

    /// The RBMs, from the lowest up.
    pub fn layers(&self) -> &[Rbm] {
        &self.layers
    }

    /// [`layers`](Self::layers), to keep.
    pub fn into_layers(self) -> Vec<Rbm> {
        self.layers
    }

    /// The number of layers.
    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    /// The device that holds the parameters.
    pub fn device(&self) -> Device {
        self.layers[0].device()
    }

    /// The lowest `depth` layers, which share their parameters with these.
    pub fn truncated(&self, depth: usize) -> Result<Self> {
        require_depth(depth, self.depth())?;
        let layers = self.layers[..depth].to_vec();
        Ok(Self { layers })
    }

    /// The top layer's probabilities, with each layer taking those of the one below.
    pub fn hidden_probs(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        (self.layers.iter()).try_fold(inputs, |inputs, layer| layer.hidden_probs(inputs))
    }

    /// [`hidden_probs`](Self::hidden_probs) as a data set, which is never held in memory whole.
    pub fn features<'a>(&self, data: &'a dyn Examples) -> Result<Features<'a>> {
        Model::from(self.clone()).features(data)
    }

    /// The inputs' means, by way of the top layer. Nothing is drawn.
    pub fn reconstruct(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let top = self.hidden_probs(inputs)?;
        (self.layers.iter().rev()).try_fold(top, |probs, layer| layer.visible_means(probs))
    }

    /// Converts the parameters once, and keeps the rows in that form from layer to layer.
    pub(crate) fn compute<P: Primitives + 'static>(&self, ops: P, output: Output) -> Compute {
        let machines = Vec::from_iter(self.layers.iter().map(|layer| layer.machine(ops.clone())));
        Box::new(move |inputs| Ok(pass(&machines, inputs, output)))
    }
}

fn pass<P: Primitives>(machines: &[Machine<P>], inputs: Tensor<2>, output: Output) -> Tensor<2> {
    let ops = &machines[0].ops;
    let top = machines.iter().fold(ops.load(inputs), |rows, machine| {
        machine.hidden_probs(&machine.layer.encode(ops, rows))
    });
    ops.unload(&match output {
        Output::Reconstruction => machines.iter().rev().fold(top, |probs, machine| {
            machine.layer.decode(ops, machine.reconstruction(&probs))
        }),
        _ => top,
    })
}

impl From<Rbm> for Dbn {
    fn from(rbm: Rbm) -> Self {
        Self { layers: vec![rbm] }
    }
}
