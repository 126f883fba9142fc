//! Reads a module's text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use lowerdb::MAX_SOURCE_BYTES;

use crate::is_standard;

const BITCODE_MAGIC: [&[u8]; 2] = [b"BC\xc0\xde", b"\xde\xc0\x17\x0b"];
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

/// The error is a message about the file.
pub(crate) fn read(path: &Path) -> Result<(Cow<'static, str>, Guard), String> {
    let _span = tracing::info_span!("read").entered();
    let (bytes, guard) = read_bytes(path).map_err(|error| format!("cannot read this file: {error}"))?;
    let text = match bytes {
        Cow::Borrowed(bytes) => {
            simdutf8::compat::from_utf8(bytes).map(Cow::from).map_err(|error| not_text(bytes, error.valid_up_to()))
        }
        Cow::Owned(bytes) => String::from_utf8(bytes)
            .map(Cow::from)
            .map_err(|error| not_text(error.as_bytes(), error.utf8_error().valid_up_to())),
    };
    Ok((text?, guard))
}

fn not_text(bytes: &[u8], valid: usize) -> String {
    if BITCODE_MAGIC.iter().any(|magic| bytes.starts_with(magic)) {
        return "this is LLVM bitcode, and this version reads only text; convert it with `llvm-dis`".into();
    }
    let line = 1 + bytes[..valid].iter().filter(|&&byte| byte == b'\n').count();
    format!("line {line} is not UTF-8 text; save the file as UTF-8")
}

fn read_bytes(path: &Path) -> io::Result<(Cow<'static, [u8]>, Guard)> {
    if is_standard(path) {
        return copy(io::stdin(), 0);
    }
    let file = File::open(path)?;
    let before @ (length, _) = stamp(&file)?;
    if length > MAX_SOURCE_BYTES as u64 {
        return Err(too_large());
    }
    // SAFETY: the mapping is private, read-only and never unmapped. Another program that writes the file in place
    // would break its immutability, which no process can prevent; `Guard` then discards the result.
    #[allow(unsafe_code)]
    match (length >= MAPPED_BYTES).then(|| unsafe { memmap2::MmapOptions::new().map_copy_read_only(&file) }) {
        Some(Ok(map)) => Ok((Cow::Borrowed(Box::leak(Box::new(map))), Guard(Some((file, before))))),
        // Not every file system can map.
        _ => copy(file, length as usize),
    }
}

fn copy(reader: impl Read, expected: usize) -> io::Result<(Cow<'static, [u8]>, Guard)> {
    let mut bytes = Vec::with_capacity(expected);
    if reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_SOURCE_BYTES {
        return Err(too_large());
    }
    Ok((bytes.into(), Guard::default()))
}

fn too_large() -> io::Error {
    io::Error::other("it is larger than the limit of 1 GiB")
}
