//! A list of numbers, left as it is in its file.

use super::element::Element;

#[derive(Clone, Copy)]
pub(super) struct Numbers<'a> {
    pub(super) element: Element,
    pub(super) data: &'a [u8],
}

impl<'a> Numbers<'a> {
    pub(super) fn len(&self) -> usize {
        self.data.len() / self.element.size()
    }

    /// The bytes of a number, which must exist.
    #[inline]
    pub(super) fn get(&self, index: usize) -> &'a [u8] {
        &self.data[index * self.element.size()..][..self.element.size()]
    }

    /// A length, a position or a character, if there is one at `index`.
    #[inline]
    pub(super) fn natural(&self, index: usize) -> Option<usize> {
        (index < self.len()).then(|| self.element.natural(self.get(index)))?
    }

    /// A value, if there is one at `index`.
    #[inline]
    pub(super) fn wide(&self, index: usize) -> Option<f64> {
        (index < self.len()).then(|| self.element.wide(self.get(index)))?
    }

    /// Takes the numbers as the starts of runs and the end of the last, and calls `visit` with
    /// each run and each index in it. `None` if they do not rise from 0, or `visit` gives `None`.
    pub(super) fn for_each_in_runs(
        &self,
        mut visit: impl FnMut(usize, usize) -> Option<()>,
    ) -> Option<()> {
        let mut start = self.natural(0).filter(|&start| start == 0)?;
        let last = self.natural(self.len() - 1)?;
        for run in 0..self.len() - 1 {
            let end = (self.natural(run + 1)).filter(|end| (start..=last).contains(end))?;
            (start..end).try_for_each(|index| visit(run, index))?;
            start = end;
        }
        Some(())
    }
}
