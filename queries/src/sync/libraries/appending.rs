//! Variables with `appending` linkage, such as `@llvm.used`. The elements from all files make one array.

use std::collections::BTreeMap;

use lowerdb_ir::TypeData;
use lowerdb_syntax::{ItemKind, nested_tokens, references, tokens};

use super::writing::Text;
use super::{Excerpt, Linker, OWN, Part};

pub(super) struct Appended<'a> {
    /// Of the first variable: what comes before its type, its element type, and what follows its initializer.
    frame: [Excerpt<'a>; 3],
    elements: Vec<Excerpt<'a>>,
}

impl<'a> Appended<'a> {
    pub(super) fn excerpts(&self) -> Vec<Excerpt<'a>> {
        self.frame.iter().chain(&self.elements).cloned().collect()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = usize> {
        self.elements.iter().map(|element| element.part.file)
    }
}

/// Cuts after the first token, or after the brackets that it opens.
fn first_and_rest<'a>(excerpt: &Excerpt<'a>) -> Option<[Excerpt<'a>; 2]> {
    let (text, mut outer) = (excerpt.text(), nested_tokens(excerpt.text()).filter(|(depth, _)| *depth == 0));
    let (_, first) = outer.next()?;
    let end = if text[first.clone()] == *"[" { outer.next()?.1.end } else { first.end };
    Some([first.start..end, end..text.len()].map(|bytes| excerpt.narrowed(bytes)))
}

impl<'a> Linker<'a> {
    /// As in LLVM, they come whether or not anything names them.
    pub(super) fn append_variables(&mut self) {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for (number, file) in self.files.iter().enumerate() {
            let parts = file.unnamed.iter().map(|&item| self.part(number, item));
            for part in parts.filter(|&part| part.item.kind == ItemKind::Global && self.is_shared(part)) {
                by_name.entry(part.item.name()).or_default().push(part);
            }
        }
        for mut variables in by_name.into_values() {
            variables.retain(|&variable| self.check(variable));
            let Some(&first) = variables.first() else { continue };
            if variables.len() > 1 || self.as_list(first).is_some() {
                let list = self.join(&variables);
                self.appended.extend(list.map(|list| (first.id(), list)));
            }
            self.reach(first);
        }
    }

    fn as_list(&self, variable: Part<'a>) -> Option<Appended<'a>> {
        let (start, end) = (self.heading(variable).type_start, variable.item.text().len());
        let [array, rest] = first_and_rest(&variable.excerpt(start..end))?;
        let ([initializer, after], inside) = (first_and_rest(&rest)?, array.members().pop()?);
        let [length, _, element] = tokens(inside.text()).take(3).collect::<Vec<_>>().try_into().ok()?;
        let is_listed = initializer.text().starts_with('[') || inside.text()[length] == *"0";
        let frame = [variable.excerpt(0..start), inside.narrowed(element.start..inside.bytes.len()), after];
        is_listed.then(|| Appended { frame, elements: initializer.members() })
    }

    fn join(&mut self, variables: &[Part<'a>]) -> Option<Appended<'a>> {
        let (first, name, mut joined) = (variables[0], variables[0].item.name(), None::<Appended>);
        for &variable in variables {
            let Some(mut list) = self.as_list(variable) else {
                self.faults.push(variable.error(format!("@{name} can be appended to only if it lists its elements")));
                continue;
            };
            let element = |part| match self.types[self.value_type(part)?] {
                TypeData::Array { element, .. } => Some(element),
                _ => None,
            };
            let traits = |part| (self.heading(part).is_constant, self.declaration(part).address_space());
            let elements = element(first).zip(element(variable)).filter(|_| traits(first) == traits(variable));
            if !elements.is_some_and(|(one, other)| self.merge_types((first.file, one), (variable.file, other))) {
                let message = format!("@{name} is `appending` in two files, but differs in more than its length");
                self.faults.push(variable.error(message).noting(first, "the other definition"));
                continue;
            }
            if variable.file != OWN && ["llvm.global_ctors", "llvm.global_dtors"].contains(&&*name) {
                list.elements.retain(|entry| self.keeps_subject(entry));
            }
            match &mut joined {
                Some(joined) => joined.elements.extend(list.elements),
                None => joined = Some(list),
            }
        }
        joined
    }

    /// A constructor may name the data that it is for, and then runs only if that is taken from its own file.
    fn keeps_subject(&mut self, entry: &Excerpt<'a>) -> bool {
        let subject = references(entry.text(), false).nth(1);
        let Some(subject) = subject.and_then(|it| self.find(entry.part.file, &entry.text()[it])) else { return true };
        self.heading(subject).is_definition && {
            self.reach(subject);
            self.stand_in(subject).is_some_and(|chosen| chosen.id() == subject.id())
        }
    }

    pub(super) fn write_appended(&self, text: &mut Text, Appended { frame, elements }: &Appended<'a>) {
        let [before, element, after] = frame;
        self.rewrite(text, before);
        text.add(&format!(" [{} x ", elements.len()));
        self.rewrite(text, element);
        text.add("] [");
        self.write_members(text, elements);
        text.add("]");
        self.rewrite(text, after);
    }
}
