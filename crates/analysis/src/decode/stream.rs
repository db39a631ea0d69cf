//! Cuts a stream into elements.

use std::io::{self, Read};

/// In bytes: enough to share among cores.
const BATCH: usize = 1 << 20;

/// Holds one batch at a time, or one element if that is larger.
pub struct Elements<R> {
    reader: R,
    size: u64,
    buffer: Vec<u8>,
    /// The bytes of `buffer` that have been read and not yet handed out.
    waiting: std::ops::Range<usize>,
}

impl<R: Read> Elements<R> {
    /// `size` is an element's, and is not zero.
    pub fn new(reader: R, size: u64) -> Self {
        Self { reader, size, buffer: vec![0; BATCH], waiting: 0..0 }
    }

    /// As many whole elements as have arrived, which is at least one; `None` at the end.
    pub fn next_batch(&mut self) -> io::Result<Option<&[u8]>> {
        self.buffer.copy_within(self.waiting.clone(), 0);
        self.waiting = 0..self.waiting.len();
        while (self.waiting.end as u64) < self.size {
            // It grows only as bytes come, since a type may be larger than any memory.
            if self.waiting.end == self.buffer.len() {
                self.buffer.try_reserve(BATCH)?;
                self.buffer.resize(self.buffer.len() + BATCH, 0);
            }
            match self.reader.read(&mut self.buffer[self.waiting.end..]) {
                Ok(0) => return Ok(None),
                Ok(count) => self.waiting.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        self.waiting.start = self.waiting.end - self.waiting.end % self.size as usize;
        Ok(Some(&self.buffer[..self.waiting.start]))
    }

    /// At the end, the bytes that make no whole element.
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.waiting.clone()]
    }
}
