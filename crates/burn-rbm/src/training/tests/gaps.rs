use burn::tensor::Device;

use crate::testing::{Exact, Plain, assert_close, default_device, parameter_values};
use crate::{RbmConfig, Sampler, Schedule, TrainerConfig, WithGaps};

on_every_backend!(steps_on_gaps_are_those_of_the_default_backend);

/// The second column mostly copies the first, and is missing mainly where that is 1. Neither zeros
/// nor the mean of its known values would do in its gaps. This gives the distribution that is
/// learned, and that of the whole rows.
fn learned(device: &Device, epochs: usize) -> [Vec<f64>; 2] {
    let noise = Plain::uniform(1, [4000, 3]);
    let whole = Plain::from_fn([4000, 2], |row, column| {
        f64::from((noise.at(row, 0) < 0.5) != (column == 1 && noise.at(row, 1) < 0.1))
    });
    let rows = Plain::from_fn(whole.dims, |row, column| {
        let is_lost = column == 1 && noise.at(row, 2) < 0.1 + 0.6 * whole.at(row, 0);
        if is_lost {
            f64::NAN
        } else {
            whole.at(row, column)
        }
    });
    let rbm = RbmConfig::new(2, 4)
        .with_weight_deviation(1.0)
        .init(device)
        .unwrap();
    let config = (TrainerConfig::new()
        .with_sampler(Sampler::Pcd)
        .with_centered(true))
    .with_batch_size(1000)
    .with_epochs(epochs)
    .with_learning_rate(4.0)
    .with_schedule(Schedule::Linear);
    let trained = config
        .init()
        .unwrap()
        .fit(rbm, &WithGaps::new(&rows.tensor(device)))
        .unwrap();
    [
        Exact::of(trained.model()).marginal(),
        Exact::histogram(&whole),
    ]
}

#[test]
fn rows_with_gaps_teach_what_whole_rows_would() {
    let differs = |shares: Vec<f64>| {
        [[1, 3], [2, 0]].map(|[odd, even]| shares[odd] / (shares[odd] + shares[even]))
    };
    let [found, expected] = learned(&default_device(), 400).map(differs);
    assert_close(&found, &expected, 0.03);
}

fn steps_on_gaps_are_those_of_the_default_backend(device: &Device) {
    assert_close(
        &learned(device, 2)[0],
        &learned(&default_device(), 2)[0],
        0.005,
    );
}

#[test]
fn an_averaged_model_is_the_mean_of_the_last_steps() {
    let device = default_device();
    let data = Plain::binary(2, [10, 6], 0.4).tensor(&device);
    let after = |epochs, averaging| {
        let trainer = TrainerConfig::new()
            .with_epochs(epochs)
            .with_averaging(averaging)
            .init();
        let rbm = RbmConfig::new(6, 3).init(&device).unwrap();
        parameter_values(trainer.unwrap().fit(rbm, &data).unwrap().model())
    };
    let last = [8, 9, 10].map(|epochs| after(epochs, 0.0));
    let mean = |index: usize| last.iter().map(|values| values[index]).sum::<f32>() / 3.0;
    assert_close(
        &after(10, 0.3),
        &Vec::from_iter((0..last[0].len()).map(mean)),
        1e-6,
    );
}
