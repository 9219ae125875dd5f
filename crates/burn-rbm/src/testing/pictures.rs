//! A small convolutional stack with large weights, and pictures for it.

use burn::tensor::Device;

use super::{Exact, Plain};
use crate::{ChannelOrder, ConvRbm, ConvRbmConfig, ConvStack, PictureShape, Units};

/// Neither side is a multiple of the blocks.
pub(crate) const COLOUR: PictureShape = PictureShape {
    channels: 2,
    height: 8,
    width: 9,
    order: ChannelOrder::Last,
};

/// With random parameters of about this `size`.
pub(crate) fn random_conv(config: ConvRbmConfig, size: f64, device: &Device) -> ConvRbm {
    let rbm = config.init(device).unwrap();
    let mut seeds = 1..;
    let random = |like: burn::Tensor<2>| {
        Plain::signed(seeds.next().unwrap(), like.dims(), size).tensor(device)
    };
    let tensors = rbm.plain_tensors().map(random);
    rbm.with_tensors(tensors)
}

/// Real values whose channels differ in their mean.
pub(crate) fn colour_rows(seed: u64, count: usize) -> Plain {
    let uniform = Plain::uniform(seed, [count, COLOUR.values()]);
    Plain::from_fn(uniform.dims, |row, column| {
        f64::from((20.0 * (column % 2) as f64 + 5.0 * uniform.at(row, column)) as f32)
    })
}

/// For [`colour_rows`]: 3 filters of 3 × 3 in blocks, 4 of 2 × 2 in none, and 5 dense units.
pub(crate) fn conv_stack(device: &Device) -> ConvStack {
    let config = ConvRbmConfig::new(COLOUR, 3, 3).with_visible_units(Units::Gaussian);
    let lower = random_conv(config, 0.5, device);
    let lower = lower
        .with_base_rates_of(&colour_rows(0, 10).tensor(device))
        .unwrap();
    let upper = random_conv(
        ConvRbmConfig::new(lower.output(), 4, 2).with_pool(Some(1)),
        1.0,
        device,
    );
    let dense = Exact::random(3, [upper.output().values(), 5], 1.0).rbm(device);
    ConvStack::new(vec![lower, upper], vec![dense]).unwrap()
}
