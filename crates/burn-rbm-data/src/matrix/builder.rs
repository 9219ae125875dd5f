//! Collects values one at a time, widening to floats only if one needs it.

use super::Matrix;

#[derive(Default)]
pub(crate) struct MatrixBuilder {
    bytes: Vec<u8>,
    /// Empty for as long as every value has been a byte.
    floats: Vec<f32>,
}

impl MatrixBuilder {
    #[inline]
    pub(crate) fn push(&mut self, value: f32) {
        if !self.floats.is_empty() {
            self.floats.push(value);
        } else if is_byte(value) {
            self.bytes.push(value as u8);
        } else {
            self.floats = std::mem::take(&mut self.bytes)
                .into_iter()
                .map(f32::from)
                .collect();
            self.floats.push(value);
        }
    }

    pub(crate) fn finish(self, rows: usize, columns: usize) -> Matrix {
        if self.floats.is_empty() {
            Matrix::from_bytes(self.bytes, rows, columns)
        } else {
            Matrix::from_floats(self.floats, rows, columns)
        }
    }
}

#[inline]
pub(super) fn is_byte(value: f32) -> bool {
    f32::from(value as u8) == value
}

#[inline]
pub(crate) fn as_byte(value: f64) -> Option<u8> {
    (f64::from(value as u8) == value).then_some(value as u8)
}
