//! gzip as its own program reads it: members one after another, and any zeros that pad them.

use std::io::{self, BufRead, Read};

use flate2::bufread::GzDecoder;

pub(super) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\x1f\x8b")
}

/// It holds the member that is being read, or nothing after the last.
pub(super) struct Gunzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gunzip<R> {
    pub(super) fn new(file: R) -> Self {
        Self(Some(GzDecoder::new(file)))
    }
}

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let rest = self.0.take().filter(|_| has_more);
            self.0 = rest.map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Whether anything follows them.
fn skip_zeros(file: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = file.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => file.consume(zeros),
        }
    }
}
