//! The names and numbers that items have in the linked text.
//!
//! A function's name is in keys, so whether it is changed depends on what the files hold and not on what is reached.

use lowerdb_syntax::{ItemKind, references};
use rustc_hash::FxHashSet;

use super::resolution::is_number;
use super::{Linker, OWN, Part};

impl<'a> Linker<'a> {
    /// Gives the first number that no metadata node has.
    pub(super) fn choose_names(&mut self) -> u64 {
        let ([mut next_node, mut next_group], mut given) = (self.first_free_numbers(), FxHashSet::default());
        let count = |sigil: char, next: &mut u64| format!("{sigil}{}", std::mem::replace(next, *next + 1));
        for &part in self.taken.values() {
            let name = match part.item.kind {
                ItemKind::MetadataNode => count('!', &mut next_node),
                ItemKind::AttributeGroup => count('#', &mut next_group),
                _ if self.must_yield(part) => self.fresh_name(part, &mut given),
                _ => continue,
            };
            self.new_names.insert(part.id(), name);
        }
        next_node
    }

    /// Past those that the module names without defining them, which must stay undefined.
    fn first_free_numbers(&self) -> [u64; 2] {
        let mut free = [0, 0];
        for text in self.files[OWN].document().items().map(|item| item.text()) {
            for reference in references(text, false).map(|bytes| &text[bytes]).filter(|it| !it.starts_with('@')) {
                let free = &mut free[usize::from(reference.starts_with('#'))];
                *free = reference[1..].parse::<u32>().map_or(*free, |number| (u64::from(number) + 1).max(*free));
            }
        }
        free
    }

    fn must_yield(&self, part: Part<'a>) -> bool {
        let ((sigil, _), name) = (part.item.sigil_and_spelling(), part.item.name());
        let is_taken_before = || (OWN..part.file).any(|file| self.find(file, &format!("{sigil}{name}")).is_some());
        match sigil {
            "@" if self.aliased.contains(&part.id()) => true,
            "@" if part.file == OWN => self.symbols.contains_key(&name) && self.is_local(part),
            "@" => self.is_local(part) && (is_number(&name) || is_taken_before() || self.namesakes(&name).count() > 0),
            "%" => self.first_same(part).id() == part.id() && (is_number(&name) || is_taken_before()),
            _ => false,
        }
    }

    /// The old name with the file's number, as often as it takes.
    fn fresh_name(&self, part: Part<'a>, given: &mut FxHashSet<String>) -> String {
        let ((sigil, _), name) = (part.item.sigil_and_spelling(), part.item.name());
        let (stem, quote) = name.strip_suffix('"').map_or((&*name, ""), |stem| (stem, "\""));
        let mut stem = format!("{sigil}{}{stem}", if is_number(stem) { "anon." } else { "" });
        loop {
            stem += &format!(".{}", part.file);
            let fresh = format!("{stem}{quote}");
            if self.files.iter().all(|file| file.find(&fresh).is_none()) && given.insert(fresh.clone()) {
                return fresh;
            }
        }
    }
}
