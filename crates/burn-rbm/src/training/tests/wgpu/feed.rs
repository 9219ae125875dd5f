//! Data that stays on a GPU.

use std::cell::Cell;

use burn::Tensor;
use burn::tensor::Device;

use crate::testing::{Plain, device, parameter_values};
use crate::training::feed::{Limits, Source};
use crate::{Backend, Examples, RbmConfig, Result, TrainerConfig};

/// Counts the rows that it is asked for, and does not say that they are fixed.
struct Counted(Tensor<2>, Cell<usize>);

impl Examples for Counted {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.1.set(self.1.get() + rows.len());
        self.0.batch(rows, device)
    }
}

struct Fixed<'a>(&'a Counted);

impl Examples for Fixed<'_> {
    fn dims(&self) -> [usize; 2] {
        self.0.dims()
    }

    fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
        self.0.batch(rows, device)
    }

    fn is_fixed(&self) -> bool {
        true
    }
}

#[test]
fn batches_follow_the_order_and_fixed_data_that_fits_is_read_once() {
    let Some(device) = device(Backend::Wgpu) else {
        return;
    };
    // More rows than are uploaded at a time, in 17 strips of two columns and one of one.
    let plain = Plain::uniform(0, [4100, 35]);
    let data = Counted(plain.tensor(&device), Cell::new(0));
    let order: Vec<_> = (0..23).map(|index| 4099 - index * 997 % 4100).collect();
    let limits = |total| Limits {
        total,
        buffer: 2 * 4100,
        window: 11 * 35,
    };
    let cases: [(&dyn Examples, _, _); _] = [
        (&Fixed(&data), limits(4100 * 35), 4100),
        (&Fixed(&data), limits(4100 * 35 - 1), 3 * 23),
        (&data, limits(4100 * 35), 3 * 23),
    ];
    for (examples, limits, rows_read) in cases {
        let feed = Source::new(examples, &device, limits).unwrap();
        // Two batches to a window, a batch above a window, and a batch above the data.
        for size in [5, 12, usize::MAX] {
            let found: Vec<_> = (feed.batches(order.clone(), size))
                .map(|batch| Plain::from_tensor(batch.unwrap().1.into_tensor(&device)).values)
                .collect();
            let expected = order.chunks(size).map(|rows| plain.select(rows).values);
            assert_eq!(found, expected.collect::<Vec<_>>());
        }
        assert_eq!(data.1.take(), rows_read);
    }
}

/// Rows of 256 bytes make the batches views, which no step may write to.
#[test]
fn a_run_is_the_same_whether_its_data_is_resident_or_not() {
    let Some(device) = device(Backend::Wgpu) else {
        return;
    };
    let data = Counted(Plain::uniform(0, [12, 64]).tensor(&device), Cell::new(0));
    let fit = |data: &dyn Examples| {
        let config = TrainerConfig::new().with_epochs(2).with_batch_size(4);
        let rbm = RbmConfig::new(64, 4).init(&device).unwrap();
        parameter_values(config.init().unwrap().fit(rbm, data).unwrap().model())
    };
    assert_eq!(fit(&Fixed(&data)), fit(&data));
}
