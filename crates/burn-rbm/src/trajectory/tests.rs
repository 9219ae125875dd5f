//! Ladders, against enumeration and against the mixture that made the data.

use std::sync::LazyLock;

use burn::Tensor;
use burn::tensor::Device;

use super::Climb;
use crate::likelihood::{exact_log_z, log_mean_exp, mean};
use crate::machine::{Ladder, Machine};
use crate::primitives::{Primitives, Tuned, with_primitives};
use crate::tensors::tensor;
use crate::testing::{Mixture, Plain, assert_close, default_device};
use crate::{
    ClusterStartConfig, Fill, Generator, LikelihoodConfig, LikelihoodMethod, Measure, Model,
    ModelFile, Rbm, RbmConfig, Sampler, Schedule, SimulatorConfig, Trained, TrainerConfig, Units,
    VisibleLayer, WithGaps,
};

on_every_backend!(a_foot_has_its_exact_log_z);

/// The bytes of a model of the mixture, and its last epoch's figure.
static TRAINED: LazyLock<(Vec<u8>, f64)> = LazyLock::new(|| {
    let data = Mixture::far_apart().rows(1, 400).tensor(&default_device());
    let rbm = RbmConfig::new(Mixture::WIDTH, 14)
        .init(&default_device())
        .unwrap();
    let rbm = rbm.with_base_rates_of(&data).unwrap();
    let rbm = ClusterStartConfig::new()
        .find(&rbm, &data)
        .unwrap()
        .unwrap();
    let trained = train(rbm, &data, 150);
    let figure = trained.history().last().unwrap().train;
    (
        ModelFile::new(trained.into_model()).to_bytes().unwrap(),
        figure,
    )
});

fn train(rbm: Rbm, data: &Tensor<2>, epochs: usize) -> Trained {
    let config = TrainerConfig::new()
        .with_sampler(Sampler::Trajectory)
        .with_batch_size(100)
        .with_epochs(epochs)
        .with_centered(true)
        .with_schedule(Schedule::Linear)
        .with_measure(Measure::LogLikelihood);
    config.init().unwrap().fit(rbm, data).unwrap()
}

fn trained() -> Model {
    ModelFile::from_bytes(&TRAINED.0, &default_device())
        .unwrap()
        .into_model()
}

fn exact<P: Primitives>(machine: &Machine<P>) -> f64 {
    exact_log_z(machine, &mut |_| {})
}

fn a_foot_has_its_exact_log_z(device: &Device) {
    let layer = VisibleLayer::gaussian(2)
        .then(Units::Categorical, 3)
        .then(Units::Bernoulli, 2);
    let config = RbmConfig::for_layer(layer, 14)
        .with_weight_deviation(0.3)
        .with_hidden_bias(-0.4);
    let rbm = config.with_variance(0.7).init(device).unwrap();
    with_primitives!(device, |ops| {
        let foot = rbm.machine(ops).foot();
        assert_close(
            &[foot.draw_foot(4, &mut Generator::new(0)).log_z()],
            &[exact(&foot)],
            1e-3,
        );
    });
}

#[test]
fn both_ways_find_the_exact_log_z_with_every_type_of_unit() {
    let device = default_device();
    let ops = Tuned::new(&device).unwrap();
    let whole_numbers = VisibleLayer::default()
        .then(Units::Ordinal(3), 2)
        .then(Units::Count, 2);
    for (layer, hidden) in [
        (
            VisibleLayer::gaussian(3).then(Units::Categorical, 3),
            Units::Bernoulli,
        ),
        (whole_numbers, Units::Bernoulli),
        (VisibleLayer::binary(5), Units::Drelu),
        (VisibleLayer::gaussian(3), Units::Gaussian),
    ] {
        let machine = |seed, deviation: f64| {
            let config = RbmConfig::for_layer(layer.clone(), 3).with_hidden_units(Some(hidden));
            let config = config
                .with_seed(seed)
                .with_weight_deviation(deviation)
                .with_variance(1.0 - deviation);
            config.init(&device).unwrap().machine(ops.clone())
        };
        let mut ladder = Ladder::default();
        ladder.push(&machine(0, 0.1));
        ladder.push(&machine(1, 0.2));
        let top = machine(2, 0.25);
        let generator = &mut Generator::new(0);
        let climb = Climb::new(&ladder, &top, generator);
        let samples = climb.samples([300, 150], generator, &mut |_| {});
        let start = top
            .visible
            .encode(samples.draw(&ops, 300, generator.noise()));
        let [forward, reverse] = climb.both_ways(&start, 300, generator, &mut |_| {});
        let found = [
            samples.log_z(),
            log_mean_exp(&forward).value,
            mean(&reverse).value,
        ];
        assert_close(&found, &[exact(&top); 3], 0.1);
    }
}

#[test]
fn a_long_ladder_keeps_its_ends_and_its_corners() {
    let device = default_device();
    let ops = Tuned::new(&device).unwrap();
    let like = RbmConfig::new(2, 1)
        .init(&device)
        .unwrap()
        .machine(ops.clone());
    let mut ladder = Ladder::default();
    for step in 0..=40u8 {
        let mut machine = like.clone();
        let weights = [step.min(17), step.saturating_sub(17)].map(f32::from);
        machine.weight = ops.load(tensor(weights.to_vec(), [2, 1], &device));
        ladder.push(&machine);
    }
    let kept = Vec::from_iter(
        ladder
            .machines(&like)
            .iter()
            .map(|rung| rung.weight.to_rows()),
    );
    assert_eq!(
        (kept.len(), &kept[0][..], &kept[7][..]),
        (8, &[0.0; 2][..], &[17.0, 23.0][..])
    );
    assert!(kept.contains(&vec![17.0, 0.0]));
}

#[test]
fn training_tracks_the_likelihood_and_annealing_finds_it() {
    let mixture = Mixture::far_apart();
    let rows = mixture.rows(1, 400);
    let data = rows.tensor(&default_device());
    let measure =
        |config: LikelihoodConfig| config.init().unwrap().measure(trained(), &data).unwrap();
    let exact = measure(LikelihoodConfig::new()).log_likelihood;
    assert!(exact > mixture.log_likelihood(&rows) - 0.1, "{exact}");

    let annealed = measure(
        LikelihoodConfig::new()
            .with_method(LikelihoodMethod::Annealing)
            .with_temperatures(1500),
    );
    let annealing = annealed.annealing.unwrap();
    assert!(annealing.rungs > 0);
    assert_close(
        &[
            TRAINED.1,
            annealed.log_likelihood,
            annealing.reverse_log_likelihood,
        ],
        &[exact; 3],
        0.1,
    );
}

#[test]
fn samples_and_filled_gaps_have_the_clusters_shares() {
    let mixture = Mixture::far_apart();
    let model = trained();
    let mut simulator = SimulatorConfig::new().with_gibbs_steps(200).init().unwrap();
    let samples = simulator.sample(&model, 2000).unwrap().rows;
    assert_close(
        &mixture.shares(&Plain::from_tensor(samples)),
        &Mixture::SHARES,
        0.03,
    );

    let unknown = Plain::from_fn([1500, Mixture::WIDTH], |_, _| f64::NAN).tensor(&default_device());
    let gaps = WithGaps::new(&unknown);
    let filled = simulator.impute(&model, &gaps, Fill::Draw).unwrap();
    let filled = Tensor::cat(filled.map(Result::unwrap).collect(), 0);
    assert_close(
        &mixture.shares(&Plain::from_tensor(filled)),
        &Mixture::SHARES,
        0.05,
    );
}

#[test]
fn without_its_ladder_annealing_is_lengthened_and_then_gives_an_interval() {
    let data = Mixture::far_apart().rows(1, 400).tensor(&default_device());
    let rbm = trained().rbm().unwrap().clone().without_ladder();
    let exact = LikelihoodConfig::new()
        .init()
        .unwrap()
        .measure(rbm.clone(), &data)
        .unwrap();
    let config = LikelihoodConfig::new()
        .with_method(LikelihoodMethod::Annealing)
        .with_temperatures(1);
    let measure = |most| {
        config
            .clone()
            .with_most_temperatures(most)
            .init()
            .unwrap()
            .measure(rbm.clone(), &data)
            .unwrap()
    };

    let short = measure(Some(5));
    let [lowest, highest] = short.interval().unwrap();
    assert!(short.directions_disagree() && (lowest..highest).contains(&exact.log_likelihood));
    assert_eq!(short.annealing.unwrap().temperatures, 4);
    assert_eq!(measure(None).annealing.unwrap().temperatures, 1);
}

/// The smallest cluster gets no unit of its own in so short a run.
#[test]
fn from_small_weights_it_learns_the_share_of_the_largest_cluster() {
    let mixture = Mixture::far_apart();
    let data = mixture.rows(1, 400).tensor(&default_device());
    let rbm = RbmConfig::new(Mixture::WIDTH, 10)
        .init(&default_device())
        .unwrap();
    let model = train(rbm.with_base_rates_of(&data).unwrap(), &data, 500).into_model();
    let mut simulator = SimulatorConfig::new().with_gibbs_steps(600).init().unwrap();
    let samples = simulator.sample(&model.into(), 2000).unwrap().rows;
    assert_close(
        &mixture.shares(&Plain::from_tensor(samples))[..1],
        &Mixture::SHARES[..1],
        0.04,
    );
}
