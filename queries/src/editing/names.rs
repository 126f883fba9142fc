//! From a name to its definitions and its uses.

use std::borrow::Cow;
use std::ops::Range;

use lowerdb_syntax::{Form, ItemKind, Mention, NameKind, Occasion};
use memchr::memmem::Finder;

use super::View;
use crate::sync::SourceItem;

/// A name, at one of its places.
#[derive(Clone)]
pub struct Name<'a> {
    pub kind: NameKind,
    /// As LLVM would print it, without its sigil.
    pub text: String,
    /// As it is written here.
    pub spelling: String,
    pub bytes: Range<usize>,
    /// The function of a local.
    pub(super) owner: Option<SourceItem<'a>>,
}

pub struct Occurrence {
    pub bytes: Range<usize>,
    pub is_definition: bool,
}

impl<'a> View<'a> {
    /// The name that an offset is in or at the end of.
    pub fn name_at(&self, offset: usize) -> Option<Name<'a>> {
        let item = self.item_at(offset)?;
        let touches = |it: &Mention| {
            !it.bytes.is_empty() && (it.bytes.start..=it.bytes.end).contains(&(offset - item.bytes().start))
        };
        let mention = self.mentions(item).into_iter().rfind(touches)?;
        let spelling = spelling(item, &mention).into_owned();
        let Mention { kind, name, bytes, owner, .. } = mention;
        let owner = match owner {
            Some(function) => Some(self.state.source.index.global(&function)?),
            None => kind.is_local().then_some(item),
        };
        Some(Name { kind, text: name.into_owned(), spelling, bytes: item.place(bytes), owner })
    }

    /// A valid module has one, but for attribute groups and named metadata.
    pub fn definitions(&self, name: &Name<'a>) -> Vec<Range<usize>> {
        let Some(owner) = name.owner else {
            return self.defining_items(name.kind, &name.text).into_iter().map(SourceItem::name_bytes).collect();
        };
        let defines = |it: &Mention| it.occasion == Occasion::Definition && name.is_meant_by(owner, it);
        self.mentions(owner).into_iter().filter(defines).map(|it| owner.place(it.bytes)).collect()
    }

    /// Where this module has the body of a function, by its [`Name::text`].
    pub fn body_of(&self, function: &str) -> Option<Range<usize>> {
        let item = self.state.source.index.global(function);
        item.filter(|item| item.kind == ItemKind::Definition).map(SourceItem::name_bytes)
    }

    /// Those in the items that touch `within`, in the order of the text.
    pub fn occurrences(&self, name: &Name<'a>, within: Range<usize>) -> Vec<Occurrence> {
        let in_code = self.mentions_of(name, within).filter(|(_, mention)| mention.occasion != Occasion::Remark);
        let occurrence = |(item, mention): (SourceItem, Mention)| Occurrence {
            is_definition: mention.occasion == Occasion::Definition,
            bytes: item.place(mention.bytes),
        };
        in_code.map(occurrence).collect()
    }

    /// For a kind that is not local.
    pub(super) fn defining_items(&self, kind: NameKind, name: &str) -> Vec<SourceItem<'a>> {
        let index = &self.state.source.index;
        match kind {
            NameKind::Function | NameKind::Variable => index.global(name).into_iter().collect(),
            NameKind::Metadata if let Ok(number) = name.parse() => index.node(number).into_iter().collect(),
            _ => {
                self.items().filter(|item| NameKind::of_item(item.kind) == Some(kind) && item.name() == name).collect()
            }
        }
    }

    pub(super) fn mentions_of(
        &self,
        name: &Name<'a>,
        within: Range<usize>,
    ) -> impl Iterator<Item = (SourceItem<'a>, Mention<'a>)> {
        let signs: Vec<_> = name.signs().iter().map(|sign| Finder::new(sign).into_owned()).collect();
        let searched = name.owner.filter(|_| signs.is_empty()).map_or(within, SourceItem::bytes);
        let may_mention = move |item: &SourceItem| {
            name.is_local_of(*item) || signs.iter().any(|sign| sign.find(item.text().as_bytes()).is_some())
        };
        self.items_in(searched).filter(may_mention).flat_map(move |item| {
            self.mentions(item).into_iter().filter(move |it| name.is_meant_by(item, it)).map(move |it| (item, it))
        })
    }
}

impl Name<'_> {
    fn is_local_of(&self, item: SourceItem) -> bool {
        self.owner.is_some_and(|owner| owner.id == item.id)
    }

    /// Texts of which an item holds one if it mentions this name, unless that is a local of its own.
    fn signs(&self) -> Vec<String> {
        let sigil = self.kind.sigil();
        let other_spelling = if self.text.starts_with(|first: char| first.is_ascii_digit()) { '0' } else { '"' };
        match self.kind {
            NameKind::Param | NameKind::Value => Vec::new(),
            NameKind::Block => vec!["blockaddress".into(), "uselistorder_bb".into()],
            NameKind::Comdat => vec!["comdat".into()],
            _ => vec![format!("{sigil}{}", self.text), format!("{sigil}{other_spelling}")],
        }
    }

    fn is_meant_by(&self, item: SourceItem, mention: &Mention) -> bool {
        let is_in_scope = || match (&mention.owner, self.owner) {
            (Some(function), Some(owner)) => owner.name() == *function,
            _ => self.owner.is_none() || self.is_local_of(item),
        };
        let may_be_type = mention.is_guess && self.kind == NameKind::Type;
        mention.name == self.text && (may_be_type || mention.kind.shares_names_with(self.kind) && is_in_scope())
    }
}

pub(super) fn is_implied(mention: &Mention) -> bool {
    matches!(mention.form, Form::Implied(_))
}

/// As the item spells it, without its sigil.
pub(super) fn spelling<'a>(item: SourceItem<'a>, mention: &Mention<'a>) -> Cow<'a, str> {
    match mention.form {
        Form::WithSigil => item.text()[mention.bytes.clone()][1..].into(),
        Form::Label => item.text()[mention.bytes.clone()].into(),
        Form::Implied(_) => mention.name.clone(),
    }
}
