//! Follows references from the module's own definitions.

use lowerdb_syntax::{ItemKind, references};

use super::file::is_symbol;
use super::{Excerpt, Linker, OWN, Part};

impl<'a> Linker<'a> {
    /// Takes every function, variable and alias that the linked text needs, with all that those name.
    pub(super) fn reach_symbols(&mut self) {
        self.append_variables();
        for item in self.files[OWN].document().items().filter(is_symbol) {
            let part = Part { file: OWN, item };
            if !self.is_shared(part) {
                self.take(part);
            } else if self.heading(part).is_definition {
                self.reach(part);
            }
        }
        loop {
            self.follow_pending(true);
            // Only now is it known which files declare a name.
            let undefined = std::mem::take(&mut self.undefined);
            if undefined.is_empty() {
                return self.check_uses();
            }
            undefined.iter().for_each(|name| self.choose_declaration(name));
        }
    }

    pub(super) fn take(&mut self, part: Part<'a>) {
        if self.taken.insert(part.id(), part).is_none() {
            self.pending.push(part);
        }
    }

    /// Named metadata describes what is there, and `takes_symbols` is false for what only that leads to.
    pub(super) fn follow_pending(&mut self, takes_symbols: bool) {
        while let Some(part) = self.pending.pop() {
            if part.file != OWN && is_symbol(&part.item) {
                self.take_comdat(part);
            }
            match self.appended.get(&part.id()) {
                Some(list) => list.excerpts().iter().for_each(|excerpt| self.follow(excerpt, takes_symbols)),
                None => self.follow(&part.whole(), takes_symbols),
            }
        }
    }

    /// A value with a type's name is taken for the type, which costs at worst a needless definition.
    pub(super) fn follow(&mut self, excerpt: &Excerpt<'a>, takes_symbols: bool) {
        let (user, text) = (excerpt.part, excerpt.text());
        let is_alias = user.item.kind == ItemKind::Global && self.heading(user).is_alias;
        for bytes in references(text, user.file != OWN && self.files[user.file].has_types) {
            let is_global = text[bytes.clone()].starts_with('@');
            let is_wanted = if is_global { takes_symbols } else { user.file != OWN };
            match is_wanted.then(|| self.find(user.file, &text[bytes])).flatten() {
                Some(found) if found.id() == user.id() => {}
                Some(found) if is_global && is_alias => self.reach_aliasee(found),
                Some(found) if is_global => self.reach(found),
                Some(found) => self.take(found),
                None => {}
            }
        }
    }

    /// An alias stands for the definition in its own file, even if another has taken that one's name.
    fn reach_aliasee(&mut self, aliasee: Part<'a>) {
        self.reach(aliasee);
        if self.heading(aliasee).is_definition && self.stand_in(aliasee).is_some_and(|it| it.id() != aliasee.id()) {
            self.aliased.insert(aliasee.id());
            self.take(aliasee);
        }
    }
}
