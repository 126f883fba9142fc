//! What a module defines, as a tree.

use std::borrow::Cow;
use std::ops::Range;

use lowerdb_syntax::{Class, ItemKind, NameKind, Occasion, lexemes};

use super::View;
use super::names::spelling;
use crate::sync::SourceItem;

pub struct Entry<'a> {
    pub kind: NameKind,
    /// As it is spelled, without its sigil.
    pub name: Cow<'a, str>,
    pub name_bytes: Range<usize>,
    /// All of an item or a block.
    pub bytes: Range<usize>,
    /// A function's parameters and blocks, and a block's values.
    pub children: Vec<Entry<'a>>,
}

impl<'a> View<'a> {
    /// The items that have a name, in the order of the text.
    pub fn outline(&self, with_locals: bool) -> impl Iterator<Item = Entry<'a>> {
        self.items().filter(|item| !item.spelling().is_empty()).filter_map(move |item| {
            let has_locals = with_locals && item.kind == ItemKind::Definition;
            Some(Entry {
                kind: NameKind::of_item(item.kind)?,
                name: item.spelling().into(),
                name_bytes: item.name_bytes(),
                bytes: item.bytes(),
                children: if has_locals { self.locals(item) } else { Vec::new() },
            })
        })
    }

    fn locals(&self, function: SourceItem<'a>) -> Vec<Entry<'a>> {
        let mut entries = Vec::<Entry>::new();
        for mention in
            self.mentions(function).into_iter().filter(|it| it.kind.is_local() && it.occasion == Occasion::Definition)
        {
            let (kind, name, bytes) = (mention.kind, spelling(function, &mention), function.place(mention.bytes));
            let entry = Entry { kind, name, name_bytes: bytes.clone(), bytes, children: Vec::new() };
            match entries.last_mut().filter(|last| last.kind == NameKind::Block && kind == NameKind::Value) {
                Some(block) => block.children.push(entry),
                None => entries.push(entry),
            }
        }
        let mut end = function.bytes().end - usize::from(function.text().ends_with('}'));
        for block in entries.iter_mut().rev().filter(|entry| entry.kind == NameKind::Block) {
            let start = block.bytes.start;
            let text = self.text(start..end.max(start));
            let last = lexemes(&text, self.document().strings).filter(|it| it.class != Class::Comment).last();
            let ends =
                block.children.iter().map(|value| value.bytes.end).chain(last.map(|last| start + last.bytes.end));
            (block.bytes.end, end) = (ends.fold(block.bytes.end, usize::max), start);
        }
        entries
    }
}
