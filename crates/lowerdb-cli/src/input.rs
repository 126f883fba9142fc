//! Reads a module's file.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use lowerdb::MAX_SOURCE_BYTES;

use crate::is_standard;

/// From here on a file is mapped. Copying it to fresh pages was a tenth of a run on a 50 MB module.
const MAPPED_BYTES: u64 = 4 << 20;

/// Tells whether a mapped file is still what it was. It has nothing to tell of text that was copied.
#[derive(Default)]
pub(crate) struct Guard(Option<(File, Stamp)>);

type Stamp = (u64, SystemTime);

fn stamp(file: &File) -> io::Result<Stamp> {
    file.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?)))
}

impl Guard {
    /// To be asked after the last use of the text, and before any result is kept.
    pub(crate) fn check(&self) -> io::Result<()> {
        match &self.0 {
            Some((file, before)) if stamp(file)? != *before => {
                Err(io::Error::other("the input changed while it was read"))
            }
            _ => Ok(()),
        }
    }
}

/// The bytes are never freed. The error is a message about the file.
pub(crate) fn read_for_good(path: &Path) -> Result<(&'static [u8], Guard), String> {
    let _span = tracing::info_span!("read").entered();
    map_or_copy(path).map_err(unreadable)
}

pub(crate) fn leak(text: Cow<'static, str>) -> &'static str {
    match text {
        Cow::Borrowed(text) => text,
        Cow::Owned(text) => text.leak(),
    }
}

/// Using one buffer again spares the page faults of a new one.
pub(crate) fn read_into<'a>(path: &Path, buffer: &'a mut Vec<u8>) -> Result<&'a [u8], String> {
    let _span = tracing::info_span!("read").entered();
    let copied = match is_standard(path) {
        true => copy(io::stdin(), 0, buffer),
        false => open(path).and_then(|(file, (length, _))| copy(file, length as usize, buffer)),
    };
    copied.map(|()| &buffer[..]).map_err(unreadable)
}

pub(crate) fn unreadable(error: io::Error) -> String {
    format!("cannot read this file: {error}")
}

fn open(path: &Path) -> io::Result<(File, Stamp)> {
    let file = File::open(path)?;
    let stamp = stamp(&file)?;
    if stamp.0 > MAX_SOURCE_BYTES as u64 { Err(too_large()) } else { Ok((file, stamp)) }
}

fn map_or_copy(path: &Path) -> io::Result<(&'static [u8], Guard)> {
    let copied = |reader: &mut dyn Read, expected| {
        let mut bytes = Vec::new();
        copy(reader, expected, &mut bytes).map(|()| (&*bytes.leak(), Guard::default()))
    };
    if is_standard(path) {
        return copied(&mut io::stdin(), 0);
    }
    let (mut file, before @ (length, _)) = open(path)?;
    // SAFETY: the mapping is private, read-only and never unmapped. Another program that writes the file in place
    // would break its immutability, which no process can prevent; `Guard` then discards the result.
    #[allow(unsafe_code)]
    match (length >= MAPPED_BYTES).then(|| unsafe { memmap2::MmapOptions::new().map_copy_read_only(&file) }) {
        Some(Ok(map)) => Ok((Box::leak(Box::new(map)), Guard(Some((file, before))))),
        // Not every file system can map.
        _ => copied(&mut file, length as usize),
    }
}

fn copy(reader: impl Read, expected: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
    buffer.clear();
    if buffer.capacity() <= expected {
        // With room for the file to grow, which costs nothing until it does.
        *buffer = Vec::with_capacity(expected + expected / 8);
    }
    if reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(buffer)? > MAX_SOURCE_BYTES {
        Err(too_large())
    } else {
        Ok(())
    }
}

fn too_large() -> io::Error {
    io::Error::other("it is larger than the limit of 1 GiB")
}
