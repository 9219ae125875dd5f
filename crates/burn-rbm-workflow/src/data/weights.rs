//! The weights of a data set's rows.

use burn_rbm::{Examples, Generator, RowWeights};

use super::Input;
use crate::observer::{Note, Observer};

impl Input {
    /// The number of rows in an epoch, which is what the defaults go by.
    pub(crate) fn epoch_rows(&self) -> usize {
        self.weights()
            .map_or(self.dims()[0], RowWeights::epoch_rows)
    }

    /// Leaves out the rows of weight 0, so that they have no say in the columns' types either.
    pub(super) fn without_weightless_rows(self) -> Self {
        let Some(weights) = self.weights() else {
            return self;
        };
        let present = Vec::from_iter(weights.present_rows());
        if present.len() == self.dims()[0] {
            return self;
        }
        let mut input = self.select(&present);
        input.pixels = self.pixels;
        input.file_rows = Some(present.iter().map(|row| self.first_row + row).collect());
        input
    }

    /// For a new model's data that has lost its weightless rows, and is not yet typed.
    pub(super) fn without_unused_levels(self) -> Self {
        let name = self.name().to_owned();
        let mut input = Self::new(name, self.dataset.without_unused_levels(), self.first_row);
        input.pixels = self.pixels;
        input.file_rows = self.file_rows;
        input
    }

    /// Says how the weights are read, since counts and other weights stand for unlike amounts of data.
    pub(super) fn note_weights(&self, observer: &dyn Observer) {
        let Some(weights) = self.weights() else {
            return;
        };
        let data = self.name().to_owned();
        let [rows, _] = self.dims();
        let total = weights.total();
        observer.note(match weights.are_counts() {
            true => Note::Counts { data, rows, total },
            false => Note::RelativeWeights { data },
        });
    }

    /// For counts: what is kept, and a `share` of the rows that they stand for.
    pub(super) fn split_counts(&self, share: f64, seed: u64) -> Option<[Self; 2]> {
        let generator = &mut Generator::new(seed);
        let parts = self.weights()?.split_counts(share, generator)?;
        Some(parts.map(|counts| {
            let mut part = self.clone();
            part.weights = Some(counts);
            part.without_weightless_rows()
        }))
    }
}
