//! What lies around a module: the wrapper, the name of its writer, and the string table.

use lowerdb_ir::{LLVM_VERSION, Quoted};

use crate::error::{Error, Result};
use crate::stream::{Records, Span, Stream, block, bytes_of};

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

/// Whether a file begins as bitcode does.
pub fn is_bitcode(file: &[u8]) -> bool {
    file.starts_with(MAGIC) || file.starts_with(WRAPPER_MAGIC)
}

pub(crate) struct Container<'a> {
    pub stream: Stream<'a>,
    pub module: Span,
    /// Before LLVM 5 there is none.
    pub strings: Option<&'a [u8]>,
    /// The major version of the writer, if it calls itself LLVM.
    pub version: Option<u32>,
}

impl<'a> Container<'a> {
    pub(crate) fn open(file: &'a [u8]) -> Result<Self> {
        let (stream, mut records) = (Stream::new(unwrapped(file)?), Records::default());
        let blocks = stream.outermost_blocks()?;
        let with_id = |id| blocks.iter().filter(move |span| span.id == id);
        let module = with_id(block::MODULE).next().ok_or_else(|| Error::damaged("it holds no module"))?.clone();
        let identification = with_id(block::IDENTIFICATION).next().ok_or_else(|| unread("LLVM 3.7 or older"))?;
        let version = identify(&stream, identification)?;
        if let count @ 2.. = with_id(block::MODULE).count() {
            return Err(Error::refused(format!("this bitcode holds {count} modules, and lowerdb reads one to a file")));
        }
        let mut strings = None;
        if let Some(span) = with_id(block::STRINGS).next() {
            let table = stream.read(span, &mut records)?.records;
            records.each(table, |_, mut record| record.slice_of(stream.bytes).map(|bytes| strings = Some(bytes)))?;
        }
        Ok(Self { stream, module, strings, version })
    }
}

/// Apple's tools and Metal's put five words first: the magic number, a version, the offset, the size and a processor.
fn unwrapped(file: &[u8]) -> Result<&[u8]> {
    if file.starts_with(MAGIC) {
        return Ok(file);
    }
    let word = |index: usize| file.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word) as usize);
    let inside = word(2).zip(word(3)).and_then(|(offset, size)| file.get(offset..)?.get(..size));
    inside.filter(|it| it.starts_with(MAGIC)).ok_or_else(|| Error::damaged("its wrapper does not enclose a module"))
}

/// A newer writer may give an old field a new meaning, so its files are refused rather than guessed at.
fn identify(stream: &Stream, span: &Span) -> Result<Option<u32>> {
    let (mut records, mut writer, mut epoch) = (Records::default(), Vec::new(), 0);
    for index in stream.read(span, &mut records)?.records {
        let mut record = records.get(index);
        match record.code {
            1 => writer = bytes_of(record.fields),
            2 => epoch = record.or_zero(),
            _ => {}
        }
    }
    let major = |rest: &[u8]| str::from_utf8(rest.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok();
    let version = writer.strip_prefix(b"LLVM").and_then(major);
    if epoch != 0 || version.is_some_and(|version| version > LLVM_VERSION) {
        return Err(unread(&Quoted(&writer[..writer.len().min(60)]).to_string()));
    }
    Ok(version)
}

fn unread(writer: &str) -> Error {
    Error::refused(format!(
        "this bitcode was written by {writer}, and lowerdb reads that of LLVM 3.8 to {LLVM_VERSION}; \
         have the front end write text"
    ))
}
