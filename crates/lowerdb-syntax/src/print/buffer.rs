//! The text that is being printed. Its bytes are all initialized, so a line can be written with no check of its own.

use std::cell::Cell;
use std::fmt;

use lowerdb_ir::Snippet;

/// No line that is written through [`Line`] is as long.
const LINE_BYTES: usize = 1024;
/// A larger buffer is not kept for the next function.
const MAX_SPARE_BYTES: usize = 1 << 20;

thread_local! {
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Buffer {
    bytes: Vec<u8>,
    len: usize,
}

impl Buffer {
    pub(super) fn new() -> Self {
        Self { bytes: SPARE.take(), len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn as_bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub(super) fn remove(&mut self, at: usize) {
        self.bytes.copy_within(at + 1..self.len, at);
        self.len -= 1;
    }

    #[inline(always)]
    fn room(&mut self, bytes: usize) -> &mut [u8] {
        if self.len + bytes > self.bytes.len() {
            self.grow(bytes);
        }
        &mut self.bytes[self.len..][..bytes]
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.bytes.resize((self.len + more).next_multiple_of(16 * LINE_BYTES), 0);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len()).copy_from_slice(bytes);
        self.len += bytes.len();
    }

    #[inline(always)]
    pub(super) fn push_snippet(&mut self, snippet: &Snippet) {
        self.room(Snippet::SIZE).copy_from_slice(snippet.padded());
        self.len += snippet.len();
    }

    /// Keeps the line only if `write` gives `Some` and none of its snippets was empty, and gives whether it did.
    #[inline(always)]
    pub(super) fn push_line(&mut self, write: impl FnOnce(&mut Line) -> Option<()>) -> bool {
        let bytes = self.room(LINE_BYTES + Snippet::SIZE).first_chunk_mut().expect("there is so much room");
        let mut line = Line { bytes, len: 0, is_whole: true };
        let is_kept = write(&mut line).is_some() && line.is_whole && line.len < LINE_BYTES;
        self.len += if is_kept { line.len } else { 0 };
        is_kept
    }
}

impl fmt::Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if self.bytes.len() <= MAX_SPARE_BYTES {
            SPARE.set(std::mem::take(&mut self.bytes));
        }
    }
}

/// One that grows too long writes over itself, and is not kept.
pub(super) struct Line<'a> {
    bytes: &'a mut [u8; LINE_BYTES + Snippet::SIZE],
    len: usize,
    is_whole: bool,
}

impl Line<'_> {
    /// No longer than a snippet.
    #[inline(always)]
    pub(super) fn put(&mut self, text: &str) -> &mut Self {
        self.bytes[self.len % LINE_BYTES..][..text.len()].copy_from_slice(text.as_bytes());
        self.len += text.len();
        self
    }

    #[inline(always)]
    pub(super) fn add(&mut self, snippet: &Snippet) -> &mut Self {
        self.bytes[self.len % LINE_BYTES..][..Snippet::SIZE].copy_from_slice(snippet.padded());
        self.len += snippet.len();
        self.is_whole &= !snippet.is_empty();
        self
    }
}
