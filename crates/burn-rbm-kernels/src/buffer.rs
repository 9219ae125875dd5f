//! Aligned storage that is recycled between steps.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

use crate::line::Line;

/// A thread keeps at most this many spare buffers, and this many lines (64 MB) in them.
const SPARES: usize = 24;
const SPARE_LINES: usize = 1 << 18;

thread_local! {
    static SPARE: RefCell<Vec<Vec<Line>>> = const { RefCell::new(Vec::new()) };
}

/// A step makes a dozen temporaries. Zeroing each on the calling thread would cost as much as
/// some of the kernels, and would pull its cache lines away from the thread that fills them.
#[derive(Debug)]
pub(crate) struct Buffer(Vec<Line>);

impl Buffer {
    /// Lines that hold arbitrary values, which the caller overwrites.
    pub(crate) fn stale(length: usize) -> Self {
        let reused = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            let position = spare.iter().rposition(|lines| lines.len() == length)?;
            Some(spare.remove(position))
        });
        Self((reused.ok().flatten()).unwrap_or_else(|| vec![Line::ZERO; length]))
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        let mut copy = Self::stale(self.len());
        copy.copy_from_slice(self);
        copy
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.len() > SPARE_LINES / 4 {
            return;
        }
        // This fails only while the thread ends, when freeing the buffer is right.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            spare.push(std::mem::take(&mut self.0));
            while spare.len() > SPARES || spare.iter().map(Vec::len).sum::<usize>() > SPARE_LINES {
                spare.remove(0);
            }
        });
    }
}

impl Deref for Buffer {
    type Target = [Line];

    fn deref(&self) -> &[Line] {
        &self.0
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [Line] {
        &mut self.0
    }
}
