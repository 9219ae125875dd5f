//! What the tests share: a way to run on every backend, and oracles in `f64`.

mod exact;
mod gaussian;
mod groups;
mod mixture;
mod pictures;
mod plain;
mod stack;

use std::num::NonZeroUsize;
use std::thread;

use burn::tensor::Device;

pub(crate) use exact::{Exact, layer_states, mixed_layer, states};
pub(crate) use gaussian::ExactGaussian;
pub(crate) use groups::{group_sums, neighbours, tof};
pub(crate) use mixture::Mixture;
pub(crate) use pictures::{COLOUR, colour_rows, conv_stack, random_conv};
pub(crate) use plain::{Plain, assert_close, gradient_values, parameter_values};

pub(crate) use stack::{mixed_rows, mixed_stack, stack_features};

use crate::{Backend, Error, Team};

/// Makes each function a test on every backend that is compiled in.
macro_rules! on_every_backend {
    ($($test:ident),+ $(,)?) => {
        on_every_backend!(@one flex, "flex", Flex, $($test),+);
        on_every_backend!(@one ndarray, "ndarray", NdArray, $($test),+);
        on_every_backend!(@one wgpu, "wgpu", Wgpu, $($test),+);
    };
    (@one $module:ident, $feature:literal, $backend:ident, $($test:ident),+) => {
        #[cfg(feature = $feature)]
        mod $module {
            $(#[test]
            fn $test() {
                if let Some(device) = $crate::testing::device($crate::Backend::$backend) {
                    super::$test(&device);
                }
            })+
        }
    };
}

/// `None` if there is no adapter, unless `RBM_REQUIRE_WGPU` makes that a failure.
pub(crate) fn device(backend: Backend) -> Option<Device> {
    match backend.device() {
        Err(error @ Error::NoAdapter { .. }) if std::env::var_os("RBM_REQUIRE_WGPU").is_none() => {
            eprintln!("skipped: {error}");
            None
        }
        device => Some(device.unwrap()),
    }
}

/// The device of the default backend, for tests of what no backend can change.
pub(crate) fn default_device() -> Device {
    Backend::default().device().unwrap()
}

/// What the `work` gives on each of so many `ranks`.
pub(crate) fn on_ranks<T: Send>(ranks: usize, work: impl Fn(Team) -> T + Sync) -> Vec<T> {
    let places = Team::of_threads(NonZeroUsize::new(ranks).unwrap());
    thread::scope(|scope| {
        let ranks = Vec::from_iter(places.into_iter().map(|team| scope.spawn(|| work(team))));
        ranks.into_iter().map(|rank| rank.join().unwrap()).collect()
    })
}

/// So many cases of a property, the same ones in every run.
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..Default::default()
    }
}
