//! An encoder's layers as burn's own modules.

use burn::Tensor;
use burn::nn::Linear;
use burn::nn::conv::{Conv2d, Conv2dConfig};

use super::{Dense, Encoder, Network};
use crate::error::{require, require_size};
use crate::primitives::{Portable, Primitives};
use crate::tensors::replace;
use crate::{Error, Result, Standardization, Window};

impl Encoder {
    /// New modules that, with the [`activations`](Self::activations), compute what
    /// [`forward`](Self::forward) does after any [`convolutions`](Self::convolutions). The
    /// standardization is folded into the lowest layer.
    pub fn linears(&self) -> Vec<Linear> {
        let device = self.device();
        let layers = self.folded().into_iter().skip(self.windows().len());
        layers.map(|layer| layer.into_linear(&device)).collect()
    }

    /// New modules for its convolutional layers, which take `[rows, channels, height, width]`.
    ///
    /// Each is followed by pooling in the blocks of its [window](Self::windows), and then by its
    /// activation. A sigmoid layer pools by the log-sum-exp, and any other by the maximum. The last
    /// one's outputs are flattened as they are.
    pub fn convolutions(&self) -> Vec<Conv2d> {
        let device = self.device();
        let module = |(&window, layer): (&Window, Dense)| {
            let channels = [window.input().channels, layer.dims()[1]];
            let mut module = Conv2dConfig::new(channels, [window.size(); 2]).init(&device);
            store_in(layer, &mut module);
            module
        };
        self.windows()
            .iter()
            .zip(self.folded())
            .map(module)
            .collect()
    }

    /// Gives layers of your own, from the lowest up, the values of the [`linears`](Self::linears).
    /// They keep their devices and their parameters' ids.
    ///
    /// # Errors
    ///
    /// There must be one for each layer here, of the same shape and with a bias. Otherwise none is changed.
    pub fn initialize<'a>(&self, layers: impl IntoIterator<Item = &'a mut Linear>) -> Result<()> {
        let layers = Vec::from_iter(layers);
        let values = self.folded().split_off(self.windows().len());
        require_size("layers to initialize", values.len(), layers.len())?;
        for (index, (layer, values)) in layers.iter().zip(&values).enumerate() {
            let found = layer.weight.val().dims();
            let expected = values.dims();
            if found != expected {
                return Err(Error::Layer {
                    index,
                    expected,
                    found,
                });
            }
            require_bias(index, layer.bias.is_some())?;
        }
        (values.into_iter().zip(layers)).for_each(|(values, layer)| values.store_in(layer));
        Ok(())
    }

    /// The same for the [`convolutions`](Self::convolutions). Your layers keep their stride and padding.
    pub fn initialize_convolutions<'a>(
        &self,
        layers: impl IntoIterator<Item = &'a mut Conv2d>,
    ) -> Result<()> {
        let layers = Vec::from_iter(layers);
        let values = self.folded();
        require_size(
            "convolutions to initialize",
            self.windows().len(),
            layers.len(),
        )?;
        for (index, (layer, window)) in layers.iter().zip(self.windows()).enumerate() {
            let found = layer.weight.val().dims();
            let size = window.size();
            let expected = [values[index].dims()[1], window.input().channels, size, size];
            require(
                found == expected,
                "a convolution to initialize",
                "of the shape of the encoder's",
                format_args!("{found:?} for {expected:?} in layer {}", index + 1),
            )?;
            require_bias(index, layer.bias.is_some())?;
        }
        (values.into_iter().zip(layers)).for_each(|(values, layer)| store_in(values, layer));
        Ok(())
    }

    /// All its layers, of which the lowest takes values that are not standardized.
    pub(crate) fn folded(&self) -> Vec<Dense> {
        let mut layers = self.plain_layers();
        if let Some(rows) = self.standardization().map(Standardization::plain_rows) {
            let [means, deviations] = rows.map(|row| self.under_a_unit(row));
            layers[0] = layers[0].clone().after_standardizing(means, deviations);
        }
        layers
    }

    /// Of a `row` with a figure for each input, those that one unit of the lowest layer sees. For a
    /// convolution, all of one channel must be the same.
    pub(crate) fn under_a_unit(&self, row: Tensor<2>) -> Tensor<2> {
        let Some(window) = self.windows().first() else {
            return row;
        };
        let ops = Portable::new(&row.device());
        ops.gather(&row, &window.cuts(1).patches).narrow(0, 0, 1)
    }
}

fn require_bias(index: usize, has_bias: bool) -> Result<()> {
    let which = index + 1;
    let without = format_args!("layer {which}, which has none");
    require(
        has_bias,
        "a layer to initialize",
        "one with a bias",
        without,
    )
}

fn store_in(values: Dense, layer: &mut Conv2d) {
    let filters = values.weight.transpose().reshape(layer.weight.val().dims());
    layer.weight = replace(layer.weight.clone(), filters);
    layer.bias = (layer.bias.take()).map(|bias| replace(bias, values.bias.squeeze_dim(0)));
}
