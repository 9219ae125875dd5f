//! The module that users hold.

use burn::Tensor;
use burn::module::Module;
use burn::tensor::Device;

use super::conversion::activation_of;
use crate::error::{require_depth, require_device, require_some};
use crate::machine::{Compute, Machine};
use crate::primitives::{Primitives, with_primitives};
use crate::{Error, Examples, Features, Rbm, Result, Side, Units};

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
    /// Stacks these RBMs, the lowest first. Their hidden units are binary, Gaussian or rectified. The
    /// visible units of an upper one are Gaussian, or binary if the hidden ones below are.
    pub fn new(layers: Vec<Rbm>) -> Result<Self> {
        require_some("the number of layers", layers.len())?;
        for layer in &layers {
            let units = layer.hidden_units();
            if activation_of(units).is_none() {
                return Err(units.refused_by("a stack", Side::Hidden));
            }
            layer.require_built_in("a stack")?;
        }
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
                return Err(Error::CategoricalAbove { index });
            }
            let hidden = below.hidden_units();
            let fits = |&units: &Units| {
                units == Units::Gaussian || [units, hidden] == [Units::Bernoulli; 2]
            };
            let mut types = layer.visible_layer().types().into_iter();
            if let Some(units) = types.find(|units| !fits(units)) {
                return Err(Error::UnitsAbove {
                    index,
                    visible: units.to_string(),
                    hidden: hidden.to_string(),
                });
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
        self.layers[0].check(data)?;
        let [_, width] = self.layers[self.depth() - 1].dims();
        let device = self.device().without_autodiff();
        let compute = with_primitives!(&device, |ops| self.way_up(ops));
        Ok(Features::new(data, compute, width, device))
    }

    /// The inputs' means, by way of the top layer. Nothing is drawn.
    pub fn reconstruct(&self, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let top = self.hidden_probs(inputs)?;
        self.layers
            .iter()
            .rev()
            .try_fold(top, |probs, layer| layer.visible_means(probs))
    }

    /// [`hidden_probs`](Self::hidden_probs), with the parameters converted once.
    pub(crate) fn way_up<P: Primitives>(&self, ops: P) -> Compute {
        let machines = self.machines(&ops);
        Box::new(move |inputs| ops.unload(&up(&machines, ops.load_batch(inputs))))
    }

    /// The same for [`reconstruct`](Self::reconstruct).
    pub(crate) fn round_trip<P: Primitives>(&self, ops: P) -> Compute {
        let machines = self.machines(&ops);
        Box::new(move |inputs| ops.unload(&down(&machines, up(&machines, ops.load_batch(inputs)))))
    }

    fn machines<P: Primitives>(&self, ops: &P) -> Vec<Machine<P>> {
        self.layers
            .iter()
            .map(|layer| layer.machine(ops.clone()))
            .collect()
    }
}

fn up<P: Primitives>(machines: &[Machine<P>], inputs: P::Matrix) -> P::Matrix {
    machines.iter().fold(inputs, |rows, machine| {
        machine.hidden_means(&machine.visible.encode(rows))
    })
}

fn down<P: Primitives>(machines: &[Machine<P>], top: P::Matrix) -> P::Matrix {
    machines.iter().rev().fold(top, |probs, machine| {
        machine.visible.decode(machine.reconstruction(&probs))
    })
}
