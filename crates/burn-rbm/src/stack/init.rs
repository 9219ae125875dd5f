//! Making a stack.

use burn::config::Config;
use burn::tensor::Device;

use super::Dbn;
use crate::{RbmConfig, VisibleLayer};

/// Configures a new [`Dbn`] whose upper layers have binary visible units. For any other, make each
/// RBM yourself and give them to [`Dbn::new`].
#[derive(Config, Debug)]
pub struct DbnConfig {
    /// The number of inputs: the data's columns.
    visible: usize,
    /// The number of hidden units in each layer, from the lowest up.
    hidden: Vec<usize>,
    /// The kinds of the inputs. Without it they are all binary.
    visible_layer: Option<VisibleLayer>,
    /// The seed of the lowest layer's weights. Each layer above takes the next.
    #[config(default = 0)]
    seed: u64,
}

impl DbnConfig {
    /// A stack with small random weights.
    pub fn init(&self, device: &Device) -> crate::Result<Dbn> {
        let (mut below, mut units) = (self.visible, self.visible_layer.clone());
        let layers = self.hidden.iter().zip(0..).map(|(&hidden, index)| {
            RbmConfig::new(std::mem::replace(&mut below, hidden), hidden)
                .with_visible_layer(units.take())
                .with_seed(self.seed.wrapping_add(index))
                .init(device)
        });
        Dbn::new(layers.collect::<crate::Result<_>>()?)
    }
}
