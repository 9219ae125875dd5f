//! Shuffling data that is read in blocks of consecutive rows.
//!
//! An epoch takes the blocks in a random order, a window of many at a time, and each window's rows
//! in a random order. Only one window is in memory.
//!
//! Each rank of a team reads the blocks in its share of the data, and gives the others their rows.

use std::iter::repeat_n;
use std::num::NonZeroUsize;
use std::ops::Range;

use burn::tensor::Device;

use crate::batch::{Rows, fetch};
use crate::primitives::{gather_rows, host_cpu};
use crate::tensors::{tensor, with_values};
use crate::{Examples, Generator, Result, Team};

/// In data that is sorted by class, a window then has each class's share to within about 3 points.
const WINDOW_BLOCKS: usize = 256;

/// 128 MiB. Only a window of one row may be larger.
const WINDOW_VALUES: usize = 1 << 25;

/// One epoch's batches, each with the numbers of its rows.
pub(super) struct BlockShuffle<'d> {
    data: &'d dyn Examples,
    team: Team,
    device: Device,
    batch_size: usize,
    block_rows: usize,
    /// The blocks of each window that is yet to be read.
    windows: Vec<Vec<usize>>,
    generator: Generator,
    /// For data with weights, how often each row comes in this epoch.
    copies: Option<Vec<usize>>,
    /// The rows that a resumed run has already had, and that are yet to be passed over.
    skipped: usize,
    window: Window,
}

#[derive(Default)]
struct Window {
    rows: Vec<usize>,
    /// The positions in `rows` that this rank has read, and their values.
    own: Range<usize>,
    values: Vec<f32>,
    /// The positions in `rows` that are yet to be handed out, from the end.
    order: Vec<usize>,
}

impl<'d> BlockShuffle<'d> {
    pub(super) fn new(
        data: &'d dyn Examples,
        block_rows: NonZeroUsize,
        batch_size: usize,
        mut generator: Generator,
        device: &Device,
    ) -> Self {
        let [rows, columns] = data.dims();
        let window_rows = (WINDOW_VALUES / columns.max(1)).max(1);
        let window_blocks = WINDOW_BLOCKS.min(window_rows);
        let block_rows = block_rows.get().min(window_rows / window_blocks);
        let weights = data.weights();
        let copies = weights.map(|weights| weights.copies(weights.epoch_rows(), &generator));
        let blocks = generator.permutation(rows.div_ceil(block_rows));
        // Dealt out evenly, since a last window of a few blocks might hold a single class.
        let count = blocks.len().div_ceil(window_blocks);
        let deal = |first| blocks[first..].iter().copied().step_by(count).collect();
        Self {
            data,
            team: data.team(),
            device: device.clone(),
            batch_size,
            block_rows,
            windows: (0..count).map(deal).collect(),
            generator,
            copies,
            skipped: 0,
            window: Window::default(),
        }
    }

    /// Leaves out the first `batches`, without reading the windows that they fill.
    pub(super) fn after(self, batches: usize) -> Self {
        Self {
            skipped: batches.saturating_mul(self.batch_size),
            ..self
        }
    }

    fn blocks(&self) -> usize {
        self.data.dims()[0].div_ceil(self.block_rows)
    }

    fn rows_of(&self, block: usize) -> Range<usize> {
        let first = block * self.block_rows;
        first..self.data.dims()[0].min(first + self.block_rows)
    }

    /// The positions in a window's `rows`, each as often as its row comes, in a random order.
    fn shuffled(&mut self, rows: &[usize]) -> Vec<usize> {
        let Some(copies) = &self.copies else {
            return self.generator.permutation(rows.len());
        };
        let repeat = |(position, &row): (usize, &usize)| repeat_n(position, copies[row]);
        let positions = Vec::from_iter(rows.iter().enumerate().flat_map(repeat));
        let order = self.generator.permutation(positions.len());
        order.into_iter().map(|place| positions[place]).collect()
    }

    fn read_window(&mut self, mut blocks: Vec<usize>) -> Result<()> {
        blocks.sort_unstable();
        let rows = Vec::from_iter(blocks.iter().flat_map(|&block| self.rows_of(block)));
        let mut order = self.shuffled(&rows);
        let skipped = self.skipped.min(order.len());
        self.skipped -= skipped;
        order.truncate(order.len() - skipped);
        if order.is_empty() {
            return Ok(());
        }
        let share = self.team.share(self.blocks());
        let start_of = |block: usize| rows.partition_point(|&row| row < block * self.block_rows);
        self.window.own = start_of(share.start)..start_of(share.end);
        self.window.values.clear();
        for block in blocks.into_iter().filter(|block| share.contains(block)) {
            let rows = Vec::from_iter(self.rows_of(block));
            let block = fetch(self.data, &rows, &self.device)?;
            with_values(block, |values| self.window.values.extend(values));
        }
        self.window.rows = rows;
        self.window.order = order;
        Ok(())
    }

    fn next_batch(&mut self) -> Result<Option<(Vec<usize>, Rows)>> {
        let [_, columns] = self.data.dims();
        let mut rows = Vec::new();
        let mut values = Vec::new();
        while rows.len() < self.batch_size {
            if let Some(position) = self.window.order.pop() {
                rows.push(self.window.rows[position]);
                if self.window.own.contains(&position) {
                    let start = (position - self.window.own.start) * columns;
                    values.extend(&self.window.values[start..][..columns]);
                }
            } else if let Some(blocks) = self.windows.pop() {
                self.read_window(blocks)?;
            } else {
                break;
            }
        }
        if rows.is_empty() {
            return Ok(None);
        }
        let batch = match self.team.is_alone() {
            true => Rows::Dense(tensor(values, [rows.len(), columns], &self.device)),
            false => self.gathered(&rows, &values)?,
        };
        Ok(Some((rows, batch)))
    }

    /// The batch of these `rows`, from the `values` of those that each rank has read.
    fn gathered(&self, rows: &[usize], values: &[f32]) -> Result<Rows> {
        let [_, columns] = self.data.dims();
        let dims = [values.len() / columns, columns];
        let own = (!values.is_empty()).then(|| host_cpu().load(values, dims));
        let by_rank = gather_rows(&self.team, own.as_ref(), columns, &self.device)?;

        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by_key(|&index| {
            self.team
                .owner(rows[index] / self.block_rows, self.blocks())
        });
        let mut places = vec![0; rows.len()];
        for (place, index) in order.into_iter().enumerate() {
            places[index] = place;
        }
        let batch = by_rank.select(&places)?;
        Ok(match self.data.has_gaps() {
            true => Rows::Dense(batch.into_tensor(&self.device)),
            false => batch,
        })
    }
}

impl Iterator for BlockShuffle<'_> {
    type Item = Result<(Vec<usize>, Rows)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_batch().transpose()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use burn::Tensor;

    use super::*;
    use crate::tensors::values;
    use crate::testing::default_device;
    use crate::training::Feed;
    use crate::{RowWeights, Weighted};

    /// Two windows and one block more, and that one short.
    const ROWS: usize = 2 * WINDOW_BLOCKS * BLOCK_ROWS + 3;
    const BLOCK_ROWS: usize = 8;
    const BATCH_SIZE: usize = 50;

    /// Each row holds its number. It notes what it is asked for.
    #[derive(Default)]
    struct Numbers(RefCell<Vec<Vec<usize>>>);

    impl Examples for Numbers {
        fn dims(&self) -> [usize; 2] {
            [ROWS, 2]
        }

        fn batch(&self, rows: &[usize], device: &Device) -> Result<Tensor<2>> {
            self.0.borrow_mut().push(rows.to_vec());
            Ok(tensor(values_of(rows), [rows.len(), 2], device))
        }

        fn block_rows(&self) -> Option<NonZeroUsize> {
            NonZeroUsize::new(BLOCK_ROWS)
        }
    }

    fn values_of(rows: &[usize]) -> Vec<f32> {
        let pairs = rows.iter().map(|&row| [row as f32, -(row as f32)]);
        pairs.flatten().collect()
    }

    /// The rows of each batch, whose values are checked against them.
    fn epoch(data: &dyn Examples, index: usize, done: usize) -> Vec<Vec<usize>> {
        let feed = Feed::new(data, &default_device(), 7).unwrap();
        let batches = feed.epoch(index, BATCH_SIZE, done).map(|batch| {
            let batch = batch.unwrap();
            let rows = batch.numbers.unwrap();
            assert_eq!(
                values(batch.rows.into_tensor(&default_device())),
                values_of(&rows)
            );
            rows
        });
        batches.collect()
    }

    #[test]
    fn an_epoch_reads_each_block_once_and_hands_out_each_row_once() {
        let data = Numbers::default();
        let batches = epoch(&data, 0, 0);
        let all = Vec::from_iter(0..ROWS);
        let mut reads = data.0.take();
        reads.sort();
        assert_eq!(reads, Vec::from_iter(all.chunks(BLOCK_ROWS)));
        let sizes = batches.iter().map(Vec::len);
        assert!(sizes.eq(all.chunks(BATCH_SIZE).map(<[_]>::len)));
        let mut rows = batches.concat();
        rows.sort_unstable();
        assert_eq!(rows, all);
        assert_ne!(epoch(&data, 1, 0), batches);
    }

    #[test]
    fn an_epoch_hands_out_each_row_as_often_as_it_is_counted() {
        let rows = Numbers::default();
        let counts = RowWeights::new((0..ROWS).map(|row| (row % 4) as f64)).unwrap();
        let data = Weighted::new(&rows, &counts).unwrap();
        let whole = epoch(&data, 0, 0);
        let mut found = vec![0.0; ROWS];
        whole.iter().flatten().for_each(|&row| found[row] += 1.0);
        assert_eq!(found, counts.values());
        assert_eq!(epoch(&data, 0, 70), whole[70..]);
    }

    #[test]
    fn every_batch_of_sorted_data_has_both_classes() {
        for rows in epoch(&Numbers::default(), 0, 0) {
            let first_class = rows.iter().filter(|&&row| row < ROWS / 2).count();
            assert!((10..=40).contains(&first_class), "{rows:?}");
        }
    }

    #[test]
    fn a_resumed_epoch_is_the_rest_of_the_whole_one() {
        let data = Numbers::default();
        let whole = epoch(&data, 2, 0);
        for done in [1, 27, 28, whole.len()] {
            assert_eq!(epoch(&data, 2, done), whole[done..]);
        }
        data.0.take();
        epoch(&data, 2, whole.len() - 1);
        assert!(data.0.take().len() <= WINDOW_BLOCKS);
    }
}
