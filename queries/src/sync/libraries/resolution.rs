//! Which of the items that share a name stands for it.

use std::cmp::Reverse;

use lowerdb_ir::{Declaration, Flag, Linkage, Type, intrinsic_family, is_intrinsic_name};

use super::{Linker, OWN, Part};

pub(super) struct Symbol<'a> {
    /// `None` until it is known that no file defines the name.
    pub chosen: Option<Part<'a>>,
    /// The item of this name in the module, and in each library that refers to it.
    pub users: Vec<Part<'a>>,
}

/// A definition gives way to a stronger one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    AvailableExternally,
    LinkOnce,
    Weak,
    /// With its size.
    Common(u64),
    Strong,
}

pub(super) fn is_number(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

impl<'a> Linker<'a> {
    /// Whether no other file can name it.
    pub(super) fn is_local(&self, part: Part<'a>) -> bool {
        is_number(&part.item.name()) || self.heading(part).linkage().is_local()
    }

    /// The items by which the files know one name.
    pub(super) fn namesakes(&self, name: &str) -> impl Iterator<Item = Part<'a>> {
        let in_file = move |file: usize| Some(Part { file, item: self.files[file].index.global(name)? });
        (0..self.files.len()).filter_map(in_file).filter(|&part| !self.is_local(part))
    }

    /// Whether it has a name that a library has too. Most of the module's own symbols are ruled out unread.
    pub(super) fn is_shared(&self, part: Part<'a>) -> bool {
        let name = part.item.name();
        self.files[OWN + 1..].iter().any(|library| library.index.global(&name).is_some())
            && self.files[part.file].index.global(&name).is_some_and(|first| first.id == part.item.id)
            && !self.is_local(part)
    }

    /// What a reference to an item leads to in the linked text.
    pub(super) fn stand_in(&self, part: Part<'a>) -> Option<Part<'a>> {
        match self.symbols.get(&part.item.name()).filter(|_| !self.is_local(part)) {
            Some(symbol) if symbol.users.iter().any(|user| user.file == part.file) && self.is_variant(part) => {
                Some(part)
            }
            Some(symbol) => symbol.chosen,
            None => (part.file == OWN || self.taken.contains_key(&part.id())).then_some(part),
        }
    }

    /// Whether it is an intrinsic that has been given a name of its own.
    fn is_variant(&self, part: Part<'a>) -> bool {
        is_intrinsic_name(&part.item.name()) && self.new_names.contains_key(&part.id())
    }

    /// Takes what a reference to an item leads to.
    pub(super) fn reach(&mut self, part: Part<'a>) {
        if !self.is_shared(part) {
            return self.take(part);
        }
        let name = part.item.name();
        if !self.symbols.contains_key(&name) {
            let chosen = self.choose_definition(&name);
            match chosen {
                Some(definition) => self.take(definition),
                None => self.undefined.push(name.clone()),
            }
            let users = self.namesakes(&name).filter(|part| part.file == OWN).collect();
            self.symbols.insert(name.clone(), Symbol { chosen, users });
        }
        let users = &mut self.symbols.get_mut(&name).expect("it has just been added").users;
        if let Err(place) = users.binary_search_by_key(&part.file, |user| user.file) {
            users.insert(place, part);
        }
    }

    pub(super) fn declaration(&self, part: Part<'a>) -> &'a Declaration {
        let index = &self.files[part.file].index;
        let symbol = index.symbols.find(&part.item.name());
        symbol.map_or(&Declaration::Unknown, |symbol| index.declaration(self.types, symbol))
    }

    pub(super) fn value_type(&self, part: Part<'a>) -> Option<Type> {
        match *self.declaration(part) {
            Declaration::Function(ref function) => Some(function.signature),
            Declaration::Variable { value_type, .. } => Some(value_type),
            _ => None,
        }
    }

    /// Of a variable, in bytes.
    pub(super) fn size(&self, part: Part<'a>) -> Option<u64> {
        Some((self.measure)(&self.files[part.file].index.module.data_layout, self.value_type(part)?)?.size)
    }

    fn strength(&self, part: Part<'a>) -> Strength {
        match self.heading(part).linkage() {
            Linkage::AvailableExternally => Strength::AvailableExternally,
            Linkage::LinkOnce | Linkage::LinkOnceOdr => Strength::LinkOnce,
            Linkage::Weak | Linkage::WeakOdr => Strength::Weak,
            Linkage::Common => Strength::Common(self.size(part).unwrap_or(0)),
            _ => Strength::Strong,
        }
    }

    /// The strongest, and of those the first.
    fn choose_definition(&mut self, name: &str) -> Option<Part<'a>> {
        let mut definitions: Vec<_> = self.namesakes(name).filter(|&part| self.heading(part).is_definition).collect();
        definitions.retain(|&part| !self.is_discarded(part));
        let is_appending = |part: Part<'a>| self.heading(part).linkage() == Linkage::Appending;
        let chosen = *definitions.iter().min_by_key(|&&part| (!is_appending(part), Reverse(self.strength(part))))?;
        let clashes = |&other: &Part<'a>| match is_appending(chosen) {
            true => !is_appending(other),
            false => other.id() != chosen.id() && self.strength(other) == Strength::Strong,
        };
        let why = if is_appending(chosen) { "only one is `appending`" } else { "neither definition is weak" };
        let twice = |other: Part<'a>| {
            other.error(format!("@{name} is defined in two files, and {why}")).noting(chosen, "the other definition")
        };
        let faults: Vec<_> = definitions.iter().copied().filter(clashes).map(twice).collect();
        self.faults.extend(faults);
        Some(chosen)
    }

    fn agree(&self, one: Part<'a>, other: Part<'a>) -> bool {
        let [first, second] = [one, other].map(|part| self.declaration(part));
        let convention = |declaration: &Declaration| declaration.as_function().map(|function| function.convention);
        (first.address_space(), convention(first)) == (second.address_space(), convention(second))
            && self.value_type(one).zip(self.value_type(other)).is_some_and(|(one, other)| self.are_alike(one, other))
    }

    /// The one that promises least. Among equals it is a library's, so that the keys of that library's functions do not
    /// depend on whether the module declares the name too.
    pub(super) fn choose_declaration(&mut self, name: &str) {
        let users = self.symbols[name].users.clone();
        let promises = |&part: &Part<'a>| {
            let heading = self.heading(part);
            let is_odd = !self.agree(users[0], part) && part.file != users[0].file;
            let is_weak = heading.linkage() == Linkage::ExternWeak;
            let is_convergent = self.declaration(part).as_function().is_some_and(|it| it.has(Flag::Convergent));
            (heading.is_definition, is_odd, is_weak, heading.is_constant, !is_convergent, part.file == OWN)
        };
        let chosen = users.iter().copied().min_by_key(promises).expect("some file refers to it");
        self.symbols.get_mut(name).expect("it is reached").chosen = Some(chosen);
        self.take(chosen);
        if is_intrinsic_name(name) {
            users.into_iter().filter(|user| user.file != chosen.file).for_each(|user| self.keep_variant(user, chosen));
        }
    }

    /// An intrinsic may have had another signature in the LLVM that wrote a file. LLVM upgrades it by the start of its
    /// name, and mends the types at the end, so more of those tell the two apart.
    fn keep_variant(&mut self, user: Part<'a>, chosen: Part<'a>) {
        let (name, signatures) = (user.item.name(), self.value_type(user).zip(self.value_type(chosen)));
        if signatures.is_none_or(|(one, other)| self.are_alike(one, other)) {
            return;
        }
        match name.rfind('.').filter(|_| intrinsic_family(&name) != name.strip_prefix("llvm.")) {
            Some(last) => {
                self.new_names.insert(user.id(), format!("@{name}{}", name[last..].repeat(user.file)));
                self.take(user);
            }
            None => {
                let message = format!("two files declare the intrinsic @{name} with different types");
                self.faults.push(user.error(message).noting(chosen, "the other declaration"));
            }
        }
    }

    /// A call with another type than its callee's gets a warning in the linked text. This is the rest.
    pub(super) fn check_uses(&mut self) {
        let mut faults = Vec::new();
        for (name, Symbol { chosen, users }) in &self.symbols {
            let convention = |part| Some(self.declaration(part).as_function()?.convention);
            for (user, chosen) in
                users.iter().filter_map(|&user| Some((user, chosen.filter(|it| it.file != user.file)?)))
            {
                if let Some((used, actual)) = convention(user).zip(convention(chosen)).filter(|(a, b)| a != b) {
                    let message =
                        format!("@{name} has the calling convention `{used}` here, and `{actual}` once linked");
                    faults.push(user.error(message).into_warning().noting(chosen, "it is linked with this"));
                }
            }
        }
        self.faults.extend(faults);
    }
}
