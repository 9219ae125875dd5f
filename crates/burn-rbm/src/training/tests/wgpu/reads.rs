//! A read from a GPU waits for all its work, so the steps of an epoch make none.

use std::ops::ControlFlow;

use crate::regularizer::{EntropyConfig, LassoConfig};
use crate::tensors::READS;
use crate::testing::{Plain, device};
use crate::{Backend, Progress, RbmConfig, Sampler, TrainerConfig, Units, VisibleLayer};

#[test]
fn steps_read_nothing_back() {
    let Some(device) = device(Backend::Wgpu) else {
        return;
    };
    let one_hot = VisibleLayer::binary(2).then(Units::Categorical, 4);
    let rows = Plain::from_fn([16, 6], |row, column| f64::from(column == 2 + row % 4));
    for (visible, hidden, sampler) in [
        (VisibleLayer::binary(6), Units::Bernoulli, Sampler::Cd),
        (VisibleLayer::gaussian(6), Units::Bernoulli, Sampler::Pcd),
        (one_hot, Units::Drelu, Sampler::Pcd),
    ] {
        let mut reads = Vec::new();
        let config = TrainerConfig::new().with_epochs(1).with_batch_size(4);
        let config = config
            .with_sampler(sampler)
            .with_momentum(0.5)
            .with_centered(true);
        let mut trainer = config.init().unwrap().with_callback(|progress| {
            if let Progress::Step { .. } = progress {
                reads.push(READS.get());
            }
            ControlFlow::Continue(())
        });
        trainer = match hidden {
            Units::Bernoulli => trainer.with_regularizer(EntropyConfig::new(1e-3).init().unwrap()),
            _ => trainer.with_regularizer(LassoConfig::new(1e-3).init().unwrap()),
        };
        let rbm = RbmConfig::for_layer(visible, 8).with_hidden_units(Some(hidden));
        trainer
            .fit(rbm.init(&device).unwrap(), &rows.tensor(&device))
            .unwrap();
        assert_eq!(reads, [reads[0]; 4], "{hidden}");
    }
}
