//! The words with which a function, a variable or an alias says how it is linked, and where they stand.
//!
//! They are told from the tokens alone, so that they can be replaced in the text of an item that is never parsed.

use std::borrow::Cow;
use std::ops::Range;

use lowerdb_ir::{AliasKind, DllStorage, Linkage, Preemption, UnnamedAddr, Visibility};

use crate::{ItemKind, canonical, tokens};

/// A word's meaning, and its bytes.
type Word<T> = Option<(T, Range<usize>)>;

#[derive(Debug, Default)]
pub struct Heading<'a> {
    pub is_definition: bool,
    pub is_alias: bool,
    pub is_constant: bool,
    pub linkage: Word<Linkage>,
    pub preemption: Word<Preemption>,
    pub visibility: Word<Visibility>,
    pub unnamed_addr: Word<UnnamedAddr>,
    /// The bytes from the linkage to the DLL storage class, beginning at the end of the token before them.
    pub prefix: Range<usize>,
    /// The canonical name. The bytes begin at the end of the token before it, and before any comma.
    pub comdat: Word<Cow<'a, str>>,
    /// The bytes are the number's.
    pub align: Word<u64>,
    /// The end of `global` or `constant`, which a variable's type follows.
    pub type_start: usize,
}

/// Each token with the number of brackets that are open around it.
pub fn nested_tokens(text: &str) -> impl Iterator<Item = (usize, Range<usize>)> {
    tokens(text).scan(0usize, |depth, token| {
        let first = text.as_bytes()[token.start];
        let around = depth.saturating_sub(b")]}>".contains(&first).into());
        *depth = around + usize::from(b"([{<".contains(&first));
        Some((around, token))
    })
}

/// The bytes of each member of the first list in a text, between its brackets and commas.
pub fn list_members(text: &str) -> Vec<Range<usize>> {
    let (mut members, mut open) = (Vec::new(), None::<Range<usize>>);
    for (depth, token) in nested_tokens(text) {
        if depth == 0 && text[token.clone()].starts_with([')', ']', '}', '>']) {
            break;
        } else if depth == 1 && text[token.clone()] == *"," {
            members.extend(open.take());
        } else if depth > 0 {
            open.get_or_insert(token.clone()).end = token.end;
        }
    }
    members.extend(open);
    members
}

impl<'a> Heading<'a> {
    /// `name` is where the item names itself, with the sigil.
    pub fn of(text: &'a str, kind: ItemKind, name: Range<usize>) -> Self {
        let (mut heading, is_function) = (Self::default(), kind != ItemKind::Global);
        let before = tokens(text).nth(usize::from(!is_function)).map_or(text.len(), |token| token.end);
        heading.prefix = before..before;
        for token in tokens(&text[before..]).map(|it| before + it.start..before + it.end) {
            // A declaration has its attachments before these words.
            if text[token.clone()].starts_with('!') {
                heading.prefix = token.end..token.end;
            } else if !heading.take_prefix(&text[token.clone()], token) {
                break;
            }
        }
        heading.take_rest(text, is_function, name);
        let suits_declaration = heading.linkage.as_ref().is_some_and(|(linkage, _)| linkage.suits_declaration());
        heading.is_definition =
            if is_function { kind == ItemKind::Definition } else { heading.is_alias || !suits_declaration };
        heading
    }

    pub fn linkage(&self) -> Linkage {
        self.linkage.as_ref().map_or(Linkage::External, |(linkage, _)| *linkage)
    }

    fn take_prefix(&mut self, word: &str, bytes: Range<usize>) -> bool {
        let end = bytes.end;
        match word {
            _ if let Some(it) = Linkage::from_keyword(word) => self.linkage = Some((it, bytes)),
            _ if let Some(it) = Preemption::from_keyword(word) => self.preemption = Some((it, bytes)),
            _ if let Some(it) = Visibility::from_keyword(word) => self.visibility = Some((it, bytes)),
            _ if DllStorage::from_keyword(word).is_some() => {}
            _ => return false,
        }
        self.prefix.end = end;
        true
    }

    fn take_rest(&mut self, text: &'a str, is_function: bool, name: Range<usize>) {
        let shifted = |token: Range<usize>| name.end + token.start..name.end + token.end;
        let mut end = name.end;
        for (depth, token) in nested_tokens(&text[name.end..]) {
            let token = shifted(token);
            let (word, mut ahead) = (&text[token.clone()], tokens(&text[token.end..]));
            let mut next = || ahead.next().map(|it| token.end + it.start..token.end + it.end);
            match word {
                _ if depth > 0 => {}
                "," => continue,
                "{" if is_function => return,
                "global" | "constant" => (self.is_constant, self.type_start) = (word == "constant", token.end),
                "align" => self.align = next().and_then(|it| Some((text[it.clone()].parse().ok()?, it))),
                "comdat" => {
                    let explicit = next().filter(|it| text[it.clone()] == *"(").and_then(|_| next().zip(next()));
                    let (named, last) = explicit.unwrap_or((name.clone(), token.clone()));
                    self.comdat = text.get(named.start + 1..named.end).map(|it| (canonical(it), end..last.end));
                }
                _ if let Some(it) = UnnamedAddr::from_keyword(word) => self.unnamed_addr = Some((it, token.clone())),
                _ => self.is_alias |= AliasKind::from_keyword(word).is_some(),
            }
            end = token.end;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heading(text: &str) -> Heading<'_> {
        let item = crate::split(text, 0..text.len(), crate::Strings::SpanLines).items.remove(0);
        Heading::of(text, item.kind, crate::wide(&item.name))
    }

    #[test]
    fn reads_a_function_up_to_its_body() {
        let text = "define weak_odr hidden { i8 } @f(ptr align 4 byval({ i8 }) %p) unnamed_addr comdat { align 8 }";
        let found = heading(text);
        assert_eq!((found.linkage(), &text[found.prefix]), (Linkage::WeakOdr, " weak_odr hidden"));
        let (name, bytes) = found.comdat.unwrap();
        assert_eq!((&*name, &text[bytes], found.align), ("f", " comdat", None));
        assert_eq!(heading("declare !dbg !0 extern_weak void @f()").linkage(), Linkage::ExternWeak);
    }

    #[test]
    fn reads_a_variable_past_its_initializer() {
        let text = "@g = constant { i8, i8 } { i8 1, i8 2 }, comdat($\"c\"), align 2";
        let found = heading(text);
        let (name, bytes) = found.comdat.unwrap();
        assert_eq!((&*name, &text[bytes], found.align.unwrap().0), ("c", ", comdat($\"c\")", 2));
        assert!(found.is_constant && found.is_definition);
        assert!(!heading("@g = external global i8").is_definition);
        assert!(heading("@a = external alias i8, ptr @g").is_definition);
    }

    #[test]
    fn cuts_a_list_at_its_own_commas() {
        let text = "!0 = !{i32 1, !\"a, b\", <2 x i8> <i8 1, i8 2>}, { i8 }";
        let members: Vec<_> = list_members(text).into_iter().map(|it| &text[it]).collect();
        assert_eq!(members, ["i32 1", "!\"a, b\"", "<2 x i8> <i8 1, i8 2>"]);
        assert!(list_members("!a = !{}").is_empty());
    }
}
