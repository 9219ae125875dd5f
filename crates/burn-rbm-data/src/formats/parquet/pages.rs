//! The pages of a column, checked before the library takes room on their word.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};

use crate::error::Parsed;
use crate::limits;

/// Counts the bytes that come of a file, whatever sizes it claims.
#[derive(Clone)]
pub(super) struct Budget {
    spent: Arc<AtomicU64>,
    file_bytes: usize,
}

impl Budget {
    pub(super) fn new(file_bytes: usize) -> Self {
        let spent = Arc::default();
        Self { spent, file_bytes }
    }

    pub(super) fn spend(&self, bytes: usize) -> Parsed<()> {
        let before = self.spent.fetch_add(bytes as u64, Ordering::Relaxed);
        limits::check_decoded_bytes(before + bytes as u64, self.file_bytes)
    }
}

pub(super) struct Pages {
    pub(super) inner: Box<dyn PageReader>,
    pub(super) budget: Budget,
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(page) = self.inner.get_next_page()? else {
            return Ok(None);
        };
        let bytes = page.buffer().len();
        // Only truth values take less than a byte, and there are two of them.
        if page.is_dictionary_page() && page.num_values() as usize > bytes.max(2) {
            return Err(ParquetError::General(
                "a dictionary is shorter than it claims".into(),
            ));
        }
        let spent = self.budget.spend(bytes);
        spent.map_err(|problem| ParquetError::General(problem.to_string()))?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.inner.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.inner.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
