//! Tensors that no buffer of the adapter can hold.

use crate::gpu::largest_buffer;
use crate::testing::{Plain, device};
use crate::{
    Backend, Error, LikelihoodConfig, LikelihoodMethod, RbmConfig, Sampler, TrainerConfig,
};

const WIDTH: usize = 1 << 14;

#[test]
fn what_exceeds_the_largest_buffer_is_refused_with_its_size() {
    let Some(device) = device(Backend::Wgpu) else {
        return;
    };
    let count = largest_buffer(&device) / WIDTH + 1;
    // With larger buffers, the limits that hold on every device come first.
    if count * WIDTH > 1 << 27 {
        return;
    }
    let rbm = || RbmConfig::new(2, WIDTH).init(&device).unwrap();
    let data = Plain::binary(0, [count, 2], 0.5).tensor(&device);
    let few = Plain::binary(0, [2, 2], 0.5).tensor(&device);
    let batches = TrainerConfig::new().with_batch_size(count);
    let chains = TrainerConfig::new()
        .with_sampler(Sampler::Pcd)
        .with_chains(Some(count));
    let annealing = LikelihoodConfig::new()
        .with_method(LikelihoodMethod::Annealing)
        .with_chains(count);
    for refusal in [
        RbmConfig::new(count, WIDTH).init(&device).err(),
        batches.init().unwrap().fit(rbm(), &data).err(),
        chains.init().unwrap().fit(rbm(), &few).err(),
        annealing.init().unwrap().measure(rbm(), &few).err(),
    ] {
        assert!(
            matches!(refusal, Some(Error::BufferTooLarge { bytes, .. }) if bytes == 4 * count * WIDTH),
            "{refusal:?}"
        );
    }
}
