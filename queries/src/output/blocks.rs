//! Joins small pieces of text into large writes.

use std::borrow::Cow;
use std::sync::mpsc;
use std::{io, mem, thread};

/// Every write but the last has just this size. Linux fills a file in aligned blocks in two thirds of the time, and
/// gives larger ones huge pages, for which a virtual machine may wait ten times as long.
const BLOCK_BYTES: usize = 256 << 10;
/// So many may wait to be written.
const QUEUED_BLOCKS: usize = 4;

pub(super) struct Blocks<'a> {
    block: Vec<u8>,
    send: &'a mut dyn FnMut(Cow<'static, [u8]>) -> io::Result<()>,
}

/// Writes what `join` pushes, which another thread runs if it `is_joined_apart`.
pub(super) fn write(
    mut writer: impl io::Write,
    is_joined_apart: bool,
    join: impl Fn(&mut Blocks) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let join = |send: &mut dyn FnMut(Cow<'static, [u8]>) -> io::Result<()>| {
        let mut blocks = Blocks { block: Vec::new(), send };
        join(&mut blocks).and_then(|()| (blocks.send)(blocks.block.into()))
    };
    thread::scope(|scope| {
        let (sender, blocks) = mpsc::sync_channel(QUEUED_BLOCKS);
        // It ends early only if writing has failed.
        let apart = move || join(&mut |block| sender.send(block).map_err(io::Error::other));
        match is_joined_apart.then(|| thread::Builder::new().spawn_scoped(scope, apart)) {
            Some(Ok(_)) => blocks.into_iter().try_for_each(|block| writer.write_all(&block)),
            _ => join(&mut |block| writer.write_all(&block)),
        }
    })
}

impl Blocks<'_> {
    #[inline]
    pub(super) fn push(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some((head, tail)) = bytes.split_at_checked(BLOCK_BYTES - self.block.len()) {
            self.block.extend_from_slice(head);
            (self.send)(mem::replace(&mut self.block, Vec::with_capacity(BLOCK_BYTES)).into())?;
            bytes = tail;
        }
        self.block.extend_from_slice(bytes);
        Ok(())
    }

    /// The same, but its whole blocks are not copied.
    pub(super) fn push_lasting(&mut self, bytes: &'static [u8]) -> io::Result<()> {
        let (head, rest) = bytes.split_at(bytes.len().min((BLOCK_BYTES - self.block.len()) % BLOCK_BYTES));
        let (whole, tail) = rest.split_at(rest.len() - rest.len() % BLOCK_BYTES);
        self.push(head)?;
        whole.chunks(BLOCK_BYTES).try_for_each(|block| (self.send)(block.into()))?;
        self.push(tail)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_any_size_arrive_in_order_and_a_failed_write_ends_the_work() {
        let text: &[u8] = (0..12 * BLOCK_BYTES).map(|it| (it % 251) as u8).collect::<Vec<_>>().leak();
        let sizes = [0, BLOCK_BYTES, 7, BLOCK_BYTES - 7, 3, 2 * BLOCK_BYTES + 5, 1, 8 * BLOCK_BYTES - 9];
        for (is_joined_apart, lasting) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
            let join = |blocks: &mut Blocks| {
                let mut rest = text;
                sizes.into_iter().enumerate().try_for_each(|(index, size)| match rest.split_off(..size).unwrap() {
                    piece if index % 2 == lasting => blocks.push_lasting(piece),
                    piece => blocks.push(piece),
                })
            };
            let mut written = Vec::new();
            write(&mut written, is_joined_apart, join).unwrap();
            assert!(written == text);
            assert_eq!(write(&mut [0; 9][..], is_joined_apart, join).unwrap_err().kind(), io::ErrorKind::WriteZero);
        }
    }
}
