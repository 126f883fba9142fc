//! The launch information within a module.
//!
//! It lies in `OpSourceExtension` strings, which ask nothing of a driver and hold nothing of the user's. A checksum of
//! all other words follows them, so that a module which is not as it was built never reaches a driver.

use std::fmt;

use serde::Deserialize;
use xxhash_rust::xxh3::Xxh3;

use crate::{FORMAT_VERSION, LaunchInfo};

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;
const OP_SOURCE_EXTENSION: u32 = 4;
const PART: &str = "lowerdb.launch:";
const CHECKSUM: &str = "lowerdb.checksum:";
/// With its prefix, a part is within the length of a string that every tool must take.
const PART_BYTES: usize = 65_000;

/// Why some words have no launch information.
#[derive(Debug, PartialEq, Eq)]
pub enum Unreadable {
    NotSpirv,
    Foreign,
    Changed,
    Newer(u32),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotSpirv => f.write_str("this is not a SPIR-V module; `lowerdb build --target vulkan` makes one"),
            Self::Foreign => {
                f.write_str("this module has no launch information, so `lowerdb build --target vulkan` did not make it")
            }
            Self::Changed => f.write_str("this module has been changed or cut since lowerdb built it"),
            Self::Newer(version) => {
                write!(f, "its launch information has version {version}, and this lowerdb reads {FORMAT_VERSION}")
            }
        }
    }
}

impl std::error::Error for Unreadable {}

/// Joins a module with its information. `before` must end where a source extension may stand.
pub fn embed(info: &LaunchInfo, before: Vec<u32>, after: &[u32]) -> Vec<u32> {
    embed_json(&serde_json::to_string(info).expect("strings and numbers always serialize"), before, after)
}

/// The same for any text, so that a fuzzer's gets past the checksum.
pub fn embed_json(json: &str, mut before: Vec<u32>, after: &[u32]) -> Vec<u32> {
    let mut rest = json;
    while !rest.is_empty() {
        let part;
        (part, rest) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
        add_string(&mut before, &format!("{PART}{part}"));
    }
    let checksum = checksum(&before, after);
    add_string(&mut before, &checksum);
    before.extend_from_slice(after);
    before
}

pub fn read(words: &[u32]) -> Result<LaunchInfo, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }

    if words.len() < HEADER_WORDS || words[0] != MAGIC {
        return Err(Unreadable::NotSpirv);
    }
    let (mut at, mut json) = (HEADER_WORDS, Vec::new());
    while let Some(instruction @ [head, operands @ ..]) =
        words.get(at).and_then(|it| words[at..].get(..*it as usize >> 16))
    {
        let text = if head & 0xffff == OP_SOURCE_EXTENSION { string(operands) } else { Vec::new() };
        json.extend(text.strip_prefix(PART.as_bytes()).unwrap_or_default());
        if text.starts_with(CHECKSUM.as_bytes()) {
            let Versioned { version } = serde_json::from_slice(&json).map_err(|_| Unreadable::Changed)?;
            return match version {
                _ if text != checksum(&words[..at], &words[at + instruction.len()..]).as_bytes() => {
                    Err(Unreadable::Changed)
                }
                FORMAT_VERSION => {
                    serde_json::from_slice(&json).ok().filter(LaunchInfo::is_sound).ok_or(Unreadable::Changed)
                }
                _ => Err(Unreadable::Newer(version)),
            };
        }
        at += instruction.len();
    }
    Err(if json.is_empty() && at == words.len() { Unreadable::Foreign } else { Unreadable::Changed })
}

fn checksum(before: &[u32], after: &[u32]) -> String {
    let mut hasher = Xxh3::new();
    for block in before.chunks(1 << 10).chain(after.chunks(1 << 10)) {
        hasher.update(bytemuck::cast_slice(&block.iter().map(|word| word.to_le()).collect::<Vec<_>>()));
    }
    format!("{CHECKSUM}{:016x}", hasher.digest())
}

fn add_string(words: &mut Vec<u32>, text: &str) {
    let bytes = [text.as_bytes(), &[0; 4]].concat();
    let (operands, _) = bytes.as_chunks();
    words.push((operands.len() as u32 + 1) << 16 | OP_SOURCE_EXTENSION);
    words.extend(operands.iter().map(|&word| u32::from_le_bytes(word)));
}

fn string(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect()
}
