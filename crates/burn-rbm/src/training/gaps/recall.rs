//! The last draws of a stream's rows, which are known by their values.

use std::collections::BTreeMap;
use std::mem;

use burn_rbm_kernels::Noise;

use crate::Result;
use crate::batch::PartialRow;
use crate::state::State;
use crate::state::unfit;

/// A checkpoint holds a digest as two floats, each of which holds this many bits exactly.
const DIGIT_BITS: u32 = 24;

/// By a row's digest. Equal rows have a draw each.
type Draws = BTreeMap<u64, Vec<Box<[f32]>>>;

/// A draw that a whole epoch has not asked for is forgotten, so rows that never recur do not pile up.
pub(super) struct Recall {
    steps_an_epoch: u64,
    last_epoch: Draws,
    this_epoch: Draws,
}

impl Recall {
    pub(super) fn new(steps_an_epoch: u64) -> Self {
        Self {
            steps_an_epoch,
            last_epoch: Draws::new(),
            this_epoch: Draws::new(),
        }
    }

    /// For the batch that follows so many `steps`.
    pub(super) fn advance_to(&mut self, steps: u64) {
        if steps.is_multiple_of(self.steps_an_epoch) {
            self.last_epoch = mem::take(&mut self.this_epoch);
        }
    }

    pub(super) fn take(&mut self, row: PartialRow<'_>) -> Option<Box<[f32]>> {
        self.last_epoch.get_mut(&digest(row))?.pop()
    }

    pub(super) fn keep(&mut self, row: PartialRow<'_>, draw: Box<[f32]>) {
        self.this_epoch.entry(digest(row)).or_default().push(draw);
    }

    pub(super) fn save(&self, state: &mut State) {
        state.put_part("last_epoch", |state| save(&self.last_epoch, state));
        state.put_part("this_epoch", |state| save(&self.this_epoch, state));
    }

    pub(super) fn restore(&mut self, state: &State) -> Result<()> {
        self.last_epoch = restored(&state.part("last_epoch"))?;
        self.this_epoch = restored(&state.part("this_epoch"))?;
        Ok(())
    }
}

fn digest(row: PartialRow<'_>) -> u64 {
    let bits = row.cells().map(|cell| cell.map_or(u32::MAX, f32::to_bits));
    let hash = bits.map(u64::from).fold(Noise::new(0), Noise::child);
    hash.bits() % (1 << (2 * DIGIT_BITS))
}

/// Keeps the draws end to end, and for each its digest and its length.
fn save(draws: &Draws, state: &mut State) {
    let mut index = Vec::new();
    let mut values = Vec::new();
    for (digest, draws) in draws {
        for draw in draws {
            let digits = [digest >> DIGIT_BITS, digest % (1 << DIGIT_BITS)];
            index.extend(digits.map(|digit| digit as f32));
            index.push(draw.len() as f32);
            values.extend_from_slice(draw);
        }
    }
    if !index.is_empty() {
        state.put_array("index", &[index.len() / 3, 3], &index);
        state.put_array("draws", &[values.len()], &values);
    }
}

fn restored(state: &State) -> Result<Draws> {
    let mut draws = Draws::new();
    if state.is_empty() {
        return Ok(draws);
    }
    let values = state.array("draws")?;
    let mut rest = &values[..];
    for &[high, low, length] in state.array("index")?.as_chunks().0 {
        let draw = rest
            .split_off(..length as usize)
            .ok_or_else(|| unfit("draws"))?;
        let digest = (high as u64) << DIGIT_BITS | low as u64;
        draws.entry(digest).or_default().push(draw.into());
    }
    Ok(draws)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::PartialRows;

    #[test]
    fn equal_rows_get_their_own_draws_back_for_one_epoch() {
        let rows = PartialRows::of_cells([Some(1.0), None, None, Some(1.0)].into_iter(), 2);
        let [row, other] = [0, 1].map(|index| rows.rows().nth(index).unwrap());
        let mut recall = Recall::new(2);
        recall.keep(row, [0.25].into());
        recall.keep(row, [0.5].into());
        recall.keep(other, [0.75].into());
        recall.advance_to(2);
        assert_eq!(recall.take(row), Some([0.5].into()));
        recall.advance_to(3);
        assert_eq!(recall.take(row), Some([0.25].into()));
        assert_eq!(recall.take(row), None);
        recall.advance_to(4);
        assert_eq!(recall.take(other), None);
    }
}
