//! The changes that an item's text needs to mean the same in the linked text.

use std::cell::LazyCell;
use std::ops::Range;

use lowerdb_ir::{Linkage, Preemption, UnnamedAddr, Visibility, is_intrinsic_name};
use lowerdb_syntax::{Heading, ItemKind, NameKind, Strings, canonical, mentions, nested_tokens, references};
use rustc_hash::FxHashSet;

use super::file::is_symbol;
use super::writing::Text;
use super::{Excerpt, Linker, OWN, Part};
use crate::sync::checks::missing_group;
use crate::sync::scope::ModuleScope;

/// Bytes of an item, and what takes their place.
pub(super) type Edit = (Range<usize>, String);

/// The tokens of a metadata node between which the values of its members stand.
fn borders(text: &str) -> Vec<Range<usize>> {
    let is_border = |depth, token: &str| depth == 0 || depth == 1 && [",", ":"].contains(&token);
    nested_tokens(text).filter(|(depth, token)| is_border(*depth, &text[token.clone()])).map(|it| it.1).collect()
}

/// Metadata has `null` in place of a value that names a symbol which is left out.
fn nulled(borders: &[Range<usize>], name: Range<usize>) -> Edit {
    let (before, after) = borders.split_at(borders.partition_point(|border| border.start < name.start));
    (before.last().map_or(name.start, |it| it.end)..after.first().map_or(name.end, |it| it.start), " null".into())
}

impl<'a> Linker<'a> {
    /// In the order of the text. One that begins within another is void.
    pub(super) fn edits(&self, text: &mut Text, excerpt: &Excerpt<'a>) -> Vec<Edit> {
        let (part, mut edits, mut missing) = (excerpt.part, Vec::new(), FxHashSet::default());
        let members = LazyCell::new(|| borders(part.item.text()));
        let has_new_types = self.files[part.file].has_types && (part.file != OWN || text.renames_own_types);
        for reference in references(excerpt.text(), has_new_types).map(|bytes| excerpt.narrowed(bytes)) {
            let spelling = reference.text();
            if part.file == OWN && spelling.starts_with(['!', '#']) {
                continue;
            }
            match self.find(part.file, spelling) {
                Some(found) => match self.target(&reference, found) {
                    Some(target) => edits.extend(self.reference_edit(&reference, found, target)),
                    None => edits.push(nulled(&members, reference.bytes)),
                },
                None if spelling.starts_with('%') || is_intrinsic_name(&canonical(&spelling[1..])) => {}
                // Another file may have the name or the number, so the linked text would not show this.
                None => {
                    let fault = match spelling.starts_with('#') {
                        true => {
                            edits.push((reference.bytes.clone(), String::new()));
                            reference.error(missing_group(&spelling[1..])).into_warning()
                        }
                        false => reference.error(format!("{spelling} is not defined")),
                    };
                    text.faults.extend(missing.insert(spelling).then(|| fault.within(part.item)));
                }
            }
        }
        self.spare_values(part, &mut edits);
        if is_symbol(&part.item) && excerpt.bytes == part.whole().bytes {
            self.edit_heading(part, &mut edits);
        }
        edits.sort_by_key(|(bytes, _)| bytes.start);
        edits
    }

    /// What a reference to `found` leads to in the linked text.
    fn target(&self, reference: &Excerpt<'a>, found: Part<'a>) -> Option<Part<'a>> {
        let user = reference.part;
        let is_alias = || user.item.kind == ItemKind::Global && self.heading(user).is_alias;
        match found.item.kind {
            ItemKind::Type => Some(self.first_same(found)),
            _ if !is_symbol(&found.item) || reference.bytes == user.name_bytes() => Some(found),
            _ if self.aliased.contains(&found.id()) && is_alias() => Some(found),
            _ => self.stand_in(found),
        }
    }

    fn reference_edit(&self, reference: &Excerpt<'a>, found: Part<'a>, target: Part<'a>) -> Option<Edit> {
        let bytes = reference.bytes.clone();
        let new_name = self.new_names.get(&target.id()).cloned();
        if target.id() == found.id() {
            return Some((bytes, new_name?));
        }
        let name = new_name.unwrap_or_else(|| target.item.text()[target.name_bytes()].to_owned());
        let space = |part: Part<'a>| is_symbol(&part.item).then(|| self.declaration(part).address_space()).flatten();
        let spelled = match space(target).zip(space(found)) {
            Some((from, to)) if from != to => {
                let [from, to] = [from, to].map(|space| self.types.display(self.types.pointer(space)));
                format!("addrspacecast ({from} {name} to {to})")
            }
            _ => name,
        };
        (spelled != reference.text()).then_some((bytes, spelled))
    }

    /// Drops the edits of values and blocks that merely have the name of a type.
    fn spare_values(&self, part: Part<'a>, edits: &mut Vec<Edit>) {
        let text = part.item.text();
        let is_local = |(bytes, _): &Edit| text[bytes.clone()].starts_with('%');
        if edits.iter().any(is_local) {
            let mut scope = ModuleScope::shallow(&self.files[part.file].index);
            let mut found = mentions(text, part.item.kind, false, Strings::SpanLines, self.types, &mut scope);
            found.retain(|mention| mention.kind == NameKind::Type);
            edits.retain(|edit| {
                !is_local(edit) || found.binary_search_by_key(&edit.0.start, |it| it.bytes.start).is_ok()
            });
        }
    }

    fn edit_heading(&self, part: Part<'a>, edits: &mut Vec<Edit>) {
        let (is_renamed, symbol) = (self.new_names.contains_key(&part.id()), self.symbols.get(&part.item.name()));
        if part.file == OWN && !is_renamed && symbol.is_none() {
            return;
        }
        let (heading, is_aliased) = (self.heading(part), self.aliased.contains(&part.id()));
        if let Some((name, bytes)) = &heading.comdat {
            let is_discarded = self.comdats.get(name).is_some_and(|chosen| chosen.is_some_and(|it| it != part.file));
            let comma = if part.item.kind == ItemKind::Global { "," } else { "" };
            if is_discarded || is_aliased {
                edits.push((bytes.clone(), String::new()));
            } else if is_renamed {
                edits.push((bytes.clone(), format!("{comma} comdat(${name})")));
            }
        }
        if is_aliased {
            edits.push((heading.prefix.clone(), format!(" {}", Linkage::Internal)));
        } else if let Some(symbol) = symbol.filter(|_| !self.is_local(part)) {
            let users: Vec<_> = symbol.users.iter().map(|&user| self.heading(user)).collect();
            let users: Vec<_> = users.iter().map(|user| &**user).collect();
            edits.extend(least_visibility(&heading, &users));
            edits.extend(significant_address(&heading, &users, part.file != OWN && heading.is_definition));
            edits.extend(self.common_alignment(part, &heading));
        }
    }

    /// The greatest among the `common` variables of its name.
    fn common_alignment(&self, part: Part<'a>, heading: &Heading) -> Option<Edit> {
        let common = |heading: &Heading| (heading.linkage() == Linkage::Common).then(|| heading.align.clone());
        let (own, name) = (common(heading)?, part.item.name());
        let greatest = self.namesakes(&name).filter_map(|it| Some(common(&self.heading(it))??.0)).max()?;
        let end = part.item.text().len();
        Some(own.map_or((end..end, format!(", align {greatest}")), |(_, bytes)| (bytes, greatest.to_string())))
    }
}

fn least_visibility(heading: &Heading, users: &[&Heading]) -> Option<Edit> {
    let is = |heading: &Heading, wanted| heading.visibility.as_ref().is_some_and(|(it, _)| *it == wanted);
    let is_asked = |&wanted: &Visibility| is(heading, wanted) || users.iter().any(|user| is(user, wanted));
    let least =
        [Visibility::Hidden, Visibility::Protected].into_iter().find(is_asked).filter(|&it| !is(heading, it))?;
    let linkage = heading.linkage.as_ref().map(|(linkage, _)| linkage.keyword());
    let local = heading.preemption.as_ref().filter(|(it, _)| *it == Preemption::Local).map(|(it, _)| it.keyword());
    let words = [linkage, local, Some(least.keyword())].into_iter().flatten();
    Some((heading.prefix.clone(), words.flat_map(|word| [" ", word]).collect()))
}

/// An address stays without meaning only if all files say so. What a library says only of itself is always dropped from
/// its definitions, so that their keys do not depend on who declares them.
fn significant_address(heading: &Heading, users: &[&Heading], drops_local: bool) -> Option<Edit> {
    let (own, bytes) = heading.unnamed_addr.clone()?;
    let said = |user: &&Heading| user.unnamed_addr.as_ref().map(|(it, _)| *it);
    let least = users.iter().try_fold(own, |least, user| Some(least.max(said(user)?)));
    match least.filter(|&least| least == UnnamedAddr::Global || !drops_local) {
        Some(least) => (least != own).then(|| (bytes, least.keyword().to_owned())),
        None => Some((bytes, String::new())),
    }
}
