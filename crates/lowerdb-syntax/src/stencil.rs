//! A function's text, less what may change without changing the function.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::ops::Range;

use fearless_simd::{Simd, mask8x64};
use hashbrown::HashTable;
use lowerdb_ir::{Digest, MeaningfulKind};
use rustc_hash::FxBuildHasher;

use crate::lex::{byte_at, comment_end, is_name_byte, is_space, name_end, run_end, skip_trivia, string_end, wide};
use crate::names::canonical;
use crate::search::{Window, any_of, find, within};

/// A function's text without comments and blank lines, with `!N`, `#N` and `@x` as slots. Texts with equal stencils
/// have equal tokens apart from those, and so parse alike. Only the digest is kept; any such text stands for it.
#[derive(Clone, Debug)]
pub struct Stencil {
    pub digest: Digest,
    /// The slot of each `@x` after the function's own name, in order.
    pub symbol_uses: Box<[u32]>,
    /// The metadata slots that are attached with a kind that has meaning.
    pub meaningful_metadata: Box<[u32]>,
    pub mentions_comdat: bool,
}

/// What one text puts in its stencil's slots. Ranges are names within that text, without their sigils.
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    pub symbols: Box<[Range<u32>]>,
    /// A number past 32 bits is `u32::MAX`, which nothing can define.
    pub groups: Box<[u32]>,
    pub metadata: Box<[u32]>,
    /// Every `%name` that may be a type's, seldom twice. Numbered ones are left out.
    pub local_names: Box<[Range<u32>]>,
    /// The function's slot and the label of each `blockaddress`.
    pub block_addresses: Box<[(u32, Range<u32>)]>,
}

/// Encloses a slot's number. No UTF-8 text holds this byte.
const SLOT_MARK: u8 = 0xff;

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Stencil {
    pub fn of(text: &str) -> (Self, Bindings) {
        SCRATCH.with_borrow_mut(|scratch| {
            scratch.scan(text);
            let stencil = Self {
                digest: Digest::of_bytes(&scratch.masked),
                symbol_uses: take(&mut scratch.symbol_uses),
                meaningful_metadata: take(&mut scratch.meaningful_metadata),
                mentions_comdat: std::mem::take(&mut scratch.mentions_comdat),
            };
            let bindings = Bindings {
                symbols: scratch.symbols.take(),
                groups: take(&mut scratch.groups),
                metadata: take(&mut scratch.metadata),
                local_names: scratch.local_names.take(),
                block_addresses: take(&mut scratch.block_addresses),
            };
            (stencil, bindings)
        })
    }
}

/// The elements in an allocation of their own size; the vector keeps its memory.
fn take<T>(vector: &mut Vec<T>) -> Box<[T]> {
    vector.drain(..).collect()
}

#[derive(Default)]
struct Scratch {
    masked: Vec<u8>,
    symbols: NameSet,
    symbol_uses: Vec<u32>,
    groups: Vec<u32>,
    metadata: Vec<u32>,
    meaningful_metadata: Vec<u32>,
    local_names: NameSet,
    block_addresses: Vec<(u32, Range<u32>)>,
    mentions_comdat: bool,
}

#[inline(always)]
fn needs_attention<S: Simd>(Window { bytes, next }: Window<S>) -> mask8x64<S> {
    let digit_follows = within(next, b'0', b'9');
    any_of(bytes, *b"\";/@")
        | any_of(bytes, *b"!#") & digit_follows
        | any_of(bytes, *b"%") & !digit_follows
        | within(bytes, 0, b' ') & any_of(next, *b"\n")
        // The rarest pair of letters in `comdat`.
        | any_of(bytes, *b"m") & any_of(next, *b"d")
}

impl Scratch {
    fn scan(&mut self, source: &str) {
        let text = source.as_bytes();
        self.masked.clear();
        let (mut copied, mut at, mut past_own_name) = (0, 0, false);
        while let Some(found) = find!(text, at, |window| needs_attention(window)) {
            at = found + 1;
            match text[found] {
                b'"' => at = string_end(text, found).unwrap_or(text.len()),
                b'%' => {
                    if let Some(end) = name_end(text, at) {
                        if !is_certainly_a_value(text, found, end) {
                            self.local_names.forget_when_large();
                            self.local_names.insert(source, at..end);
                        }
                        at = end;
                    }
                }
                b'm' => self.mentions_comdat |= text[found.saturating_sub(2)..].starts_with(b"comdat"),
                b'@' if !past_own_name => past_own_name = true,
                _ => {
                    self.masked.extend_from_slice(&text[copied..found]);
                    (copied, at) = match self.mask(source, found) {
                        Some(end) => (end, end),
                        None if text[found..].starts_with(b"/*") => (found, text.len()),
                        None => (found, at),
                    };
                }
            }
        }
        self.masked.extend_from_slice(&text[copied..]);
    }

    /// Writes what stands for the text at `at` and gives its end, or `None` if that text stands for itself.
    fn mask(&mut self, source: &str, at: usize) -> Option<usize> {
        let text = source.as_bytes();
        match text[at] {
            b'@' => {
                let end = name_end(text, at + 1)?;
                let slot = self.symbols.insert(source, at + 1..end);
                if self.follows_blockaddress() {
                    self.block_addresses.extend(label_after(text, end).map(|label| (slot, label)));
                }
                self.symbol_uses.push(slot);
                let [a, b, c, d] = slot.to_le_bytes();
                self.masked.extend_from_slice(&[SLOT_MARK, a, b, c, d, SLOT_MARK]);
                Some(end)
            }
            sigil @ (b'!' | b'#') => {
                let end = run_end(text, at + 1, |byte| byte.is_ascii_digit());
                if sigil == b'!' && self.follows_meaningful_kind() {
                    self.meaningful_metadata.push(self.metadata.len() as u32);
                }
                let numbers = if sigil == b'!' { &mut self.metadata } else { &mut self.groups };
                numbers.push(source[at + 1..end].parse().unwrap_or(u32::MAX));
                self.masked.extend_from_slice(&[sigil, b'0']);
                Some(end)
            }
            byte => {
                let end = if is_space(byte) { at + 1 } else { comment_end(text, at)? };
                self.masked.truncate(trim_end(&self.masked).len());
                if !is_space(byte_at(text, end)) {
                    self.masked.push(b' ');
                }
                Some(end)
            }
        }
    }

    fn follows_blockaddress(&self) -> bool {
        let before = trim_end(&self.masked).strip_suffix(b"(");
        before.is_some_and(|before| trim_end(before).ends_with(b"blockaddress"))
    }

    fn follows_meaningful_kind(&self) -> bool {
        let before = trim_end(&self.masked);
        let ends_with = |kind: &MeaningfulKind| before.strip_suffix(kind.keyword().as_bytes());
        // A kind that is spelled with escapes may be any of them.
        let escaped = || before.iter().rev().find(|&&byte| !is_name_byte(byte)) == Some(&b'\\');
        MeaningfulKind::ALL.iter().filter_map(ends_with).any(|rest| rest.ends_with(b"!")) || escaped()
    }
}

fn trim_end(mut text: &[u8]) -> &[u8] {
    // LLVM pads a label to column 50 before its comment.
    while let Some(shorter) = text.strip_suffix(&[b' '; 8]) {
        text = shorter;
    }
    &text[..text.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)]
}

/// Rules out most local names without hashing them: one that is being defined, follows a common type, or stands
/// in a phi.
fn is_certainly_a_value(text: &[u8], sigil: usize, end: usize) -> bool {
    let follows = |word: &[u8]| text[..sigil].ends_with(word);
    text[end..].starts_with(b" = ")
        || follows(b" ptr ")
        || follows(b" i32 ")
        || follows(b" i64 ")
        || follows(b" label ")
        || follows(b"[ ") && text[end..].starts_with(b",")
        || follows(b", ") && text[end..].starts_with(b" ]")
}

/// The label in `, %label`.
fn label_after(text: &[u8], at: usize) -> Option<Range<u32>> {
    let comma = Some(skip_trivia(text, at)).filter(|&at| byte_at(text, at) == b',')?;
    let sigil = Some(skip_trivia(text, comma + 1)).filter(|&at| byte_at(text, at) == b'%')?;
    Some(sigil as u32 + 1..name_end(text, sigil + 1)? as u32)
}

/// Distinct names within one text, numbered by first appearance.
#[derive(Default)]
struct NameSet {
    names: Vec<Range<u32>>,
    index: HashTable<u32>,
}

impl NameSet {
    fn insert(&mut self, text: &str, name: Range<usize>) -> u32 {
        let Self { names, index } = self;
        let stored = |&number: &u32| canonical(&text[wide(&names[number as usize])]);
        let (wanted, next) = (canonical(&text[name.clone()]), names.len() as u32);
        let hash = |name: &str| FxBuildHasher.hash_one(name);
        let entry = index.entry(hash(&wanted), |number| stored(number) == wanted, |number| hash(&stored(number)));
        let number = *entry.or_insert(next).get();
        if number == next {
            names.push(name.start as u32..name.end as u32);
        }
        number
    }

    /// Lets a name be listed again, rather than let the index outgrow the processor's cache.
    fn forget_when_large(&mut self) {
        if self.index.len() >= 2048 {
            self.index.clear();
        }
    }

    fn take(&mut self) -> Box<[Range<u32>]> {
        lowerdb_ir::clear_table(&mut self.index);
        take(&mut self.names)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str =
        "define void @f() #0 {\n  %v = load %T, ptr @a, !range !1, !dbg !2\n  call void @b(ptr @a) #3\n}";

    fn digest(text: &str) -> Digest {
        Stencil::of(text).0.digest
    }

    #[test]
    fn ignores_comments_blank_lines_and_bindings() {
        for (from, to) in [
            ("\n", "\r\n"),
            ("\n", "   ; } \"@no !9\n\n  \n; more\n"),
            ("load ", "load /* @no */ "),
            ("!2", "!200"),
            ("#3", "#0"),
            ("@a", "@\"a longer name\""),
        ] {
            assert_eq!(digest(&PLAIN.replace(from, to)), digest(PLAIN), "{to:?}");
        }
    }

    #[test]
    fn keeps_everything_else() {
        for (from, to) in
            [("@f", "@g"), ("(ptr @a", "(ptr @c"), ("%T", "%U"), ("!range", "!note"), ("load ", "lo/**/ad ")]
        {
            assert_ne!(digest(&PLAIN.replace(from, to)), digest(PLAIN), "{to:?}");
        }
        assert_ne!(digest("define @f \"a ; !1 \n\n\""), digest("define @f \"a ; !2 \n\n\""));
    }

    #[test]
    fn binds_each_slot() {
        let (stencil, bindings) = Stencil::of(PLAIN);
        let spell = |names: &[Range<u32>]| names.iter().map(|it| &PLAIN[wide(it)]).collect::<Vec<_>>();
        assert_eq!((spell(&bindings.symbols), &*stencil.symbol_uses), (vec!["a", "b"], &[0, 1, 0][..]));
        assert_eq!((&*bindings.groups, &*bindings.metadata), (&[0, 3][..], &[1, 2][..]));
        assert_eq!((&*stencil.meaningful_metadata, spell(&bindings.local_names)), (&[0][..], vec!["T"]));
    }
}
