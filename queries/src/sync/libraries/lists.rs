//! Named metadata, such as `!llvm.dbg.cu`. The lists of one name from all files make one.

use lowerdb_syntax::{ItemKind, references};

use super::flags::MergedFlag;
use super::writing::Text;
use super::{Excerpt, Linker, OWN, Part};

pub(super) struct List<'a> {
    /// The first of its name.
    first: Part<'a>,
    members: Vec<Excerpt<'a>>,
    /// The module flags that no file has as they now are.
    flags: Vec<MergedFlag<'a>>,
}

impl<'a> Linker<'a> {
    pub(super) fn merge_lists(&mut self) {
        let libraries = self.used_libraries();
        if libraries.is_empty() {
            return;
        }
        for file in [OWN].into_iter().chain(libraries) {
            for &item in &self.files[file].unnamed {
                match self.part(file, item) {
                    part if part.item.kind == ItemKind::ModuleAsm && file != OWN => self.take(part),
                    part if part.item.kind == ItemKind::NamedMetadata && self.check(part) => self.add_list(part),
                    _ => {}
                }
            }
        }
        if let Some((name, mut list)) = self.lists.remove_entry("llvm.module.flags") {
            (list.members, list.flags) = self.merge_flags(list.members);
            self.lists.insert(name, list);
        }
        let of_list = |list: &List<'a>| {
            list.members.iter().cloned().chain(list.flags.iter().flat_map(MergedFlag::excerpts)).collect::<Vec<_>>()
        };
        let excerpts: Vec<_> = self.lists.values().flat_map(of_list).collect();
        excerpts.iter().for_each(|excerpt| self.follow(excerpt, false));
        self.follow_pending(false);
    }

    fn add_list(&mut self, part: Part<'a>) {
        let mut members = part.whole().members();
        members.retain(|member| !self.is_about_another(member));
        let empty = List { first: part, members: Vec::new(), flags: Vec::new() };
        self.lists.entry(part.item.name()).or_insert(empty).members.extend(members);
    }

    /// Whether an entry, such as one of `!nvvm.annotations`, names a symbol that is left out or defined elsewhere.
    fn is_about_another(&self, member: &Excerpt<'a>) -> bool {
        let Some(node) = self.find(member.part.file, member.text()) else { return false };
        let text = node.item.text();
        let symbols = references(text, false).map(|bytes| &text[bytes]).filter(|it| it.starts_with('@'));
        symbols.filter_map(|reference| self.find(node.file, reference)).any(|symbol| {
            self.stand_in(symbol).is_none_or(|it| it.id() != symbol.id() && self.heading(symbol).is_definition)
        })
    }

    /// `next_node` is the first number that no node has.
    pub(super) fn write_lists(&self, text: &mut Text, next_node: u64) {
        for List { first, members, flags } in self.lists.values() {
            text.copy(&first.excerpt(first.name_bytes()));
            text.add(" = !{");
            self.write_members(text, members);
            for (place, number) in (members.len()..).zip(next_node..).take(flags.len()) {
                text.add(&format!("{}!{number}", if place == 0 { "" } else { ", " }));
            }
            text.add("}\n");
            flags.iter().zip(next_node..).for_each(|(flag, number)| self.write_flag(text, flag, number));
        }
    }
}
