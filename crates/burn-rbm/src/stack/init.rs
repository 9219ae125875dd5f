//! Making a stack.

use std::mem::replace;

use burn::config::Config;
use burn::tensor::Device;

use super::Dbn;
use crate::{RbmConfig, Units, VisibleLayer};

/// Configures a new [`Dbn`] whose layers have one type of hidden unit. The upper visible units are
/// binary if those are, and otherwise Gaussian. For any other, give RBMs of your own to [`Dbn::new`].
#[derive(Config, Debug)]
pub struct DbnConfig {
    /// The number of inputs: the data's columns.
    visible: usize,
    /// The number of hidden units in each layer, from the lowest up.
    hidden: Vec<usize>,
    /// The kinds of the inputs. Without it they are all binary.
    visible_layer: Option<VisibleLayer>,
    /// The type of the hidden units. Without it they are binary.
    hidden_units: Option<Units>,
    /// The seed of the lowest layer's weights. Each layer above takes the next.
    #[config(default = 0)]
    seed: u64,
}

impl DbnConfig {
    /// A stack with small random weights.
    pub fn init(&self, device: &Device) -> crate::Result<Dbn> {
        let (mut below, mut units) = (self.visible, self.visible_layer.clone());
        let is_real = self.hidden_units.is_some_and(|own| own != Units::Bernoulli);
        let layers = self.hidden.iter().zip(0..).map(|(&hidden, index)| {
            let above = is_real.then(|| VisibleLayer::gaussian(hidden));
            RbmConfig::new(replace(&mut below, hidden), hidden)
                .with_visible_layer(replace(&mut units, above))
                .with_hidden_units(self.hidden_units)
                .with_seed(self.seed.wrapping_add(index))
                .init(device)
        });
        Dbn::new(layers.collect::<crate::Result<_>>()?)
    }
}
