//! Comdats: of the groups with one name only one counts, and its members come together.

use lowerdb_ir::{ComdatKind, Item};
use lowerdb_syntax::tokens;

use super::{Linker, OWN, Part};

impl<'a> Linker<'a> {
    /// Whether it is in a comdat for which another file's has been chosen.
    pub(super) fn is_discarded(&mut self, member: Part<'a>) -> bool {
        let Some((name, _)) = self.heading(member).comdat.clone() else { return false };
        if !self.comdats.contains_key(&name) {
            let chosen = self.choose_comdat(&name);
            self.comdats.insert(name.clone(), chosen);
        }
        self.comdats[&name].is_some_and(|file| file != member.file)
    }

    /// For a member that is taken from a library.
    pub(super) fn take_comdat(&mut self, member: Part<'a>) {
        let Some((name, _)) = self.heading(member).comdat.clone() else { return };
        let Some(comdat) = self.comdat(member.file, &name) else { return };
        if !self.is_discarded(member) && self.taken.insert(comdat.id(), comdat).is_none() {
            self.files[member.file].members(&name).iter().for_each(|&it| self.reach(self.part(member.file, it)));
        }
    }

    /// Whether the linked text defines a comdat of this one's name before it.
    pub(super) fn is_repeated(&self, comdat: Part<'a>) -> bool {
        let mut earlier = (OWN..comdat.file).filter_map(|file| self.comdat(file, &comdat.item.name()));
        earlier.any(|it| it.file == OWN || self.taken.contains_key(&it.id()))
    }

    fn comdat(&self, file: usize, name: &str) -> Option<Part<'a>> {
        self.find(file, &format!("${name}"))
    }

    fn kind(&self, comdat: Part<'a>) -> ComdatKind {
        let kind = |item: &Item, _: &_| if let Item::Comdat { kind, .. } = *item { Some(kind) } else { None };
        self.files[comdat.file].index.parse(self.types, comdat.item, kind).ok().flatten().unwrap_or(ComdatKind::Any)
    }

    fn choose_comdat(&mut self, name: &str) -> Option<usize> {
        let mut groups: Vec<_> = (0..self.files.len()).filter_map(|file| self.comdat(file, name)).collect();
        if groups.len() > 1 {
            groups.retain(|group| !self.files[group.file].members(name).is_empty());
        }
        let (&first, others) = groups.split_first()?;
        let (mut chosen, mut kind) = (first, self.kind(first));
        for &other in others {
            match self.prefers(name, &mut kind, chosen, other) {
                Ok(true) => chosen = other,
                Ok(false) => {}
                Err(why) => {
                    let message = format!("the comdat ${name} is in two files, and {why}");
                    self.faults.push(other.error(message).noting(chosen, "the other comdat"));
                }
            }
        }
        (kind != ComdatKind::NoDeduplicate).then_some(chosen.file)
    }

    /// Whether a later group takes the place of an earlier one. `kind` is that of all earlier ones.
    fn prefers(&self, name: &str, kind: &mut ComdatKind, earlier: Part<'a>, later: Part<'a>) -> Result<bool, String> {
        use ComdatKind::{Any, ExactMatch, Largest, NoDeduplicate, SameSize};
        *kind = match (*kind, self.kind(later)) {
            (Any, Largest) | (Largest, Any) => Largest,
            (one, other) if one == other => one,
            (one, other) => return Err(format!("it is `{other}` here and `{one}` there")),
        };
        let key = |group: Part<'a>| {
            let variable = self.find(group.file, &format!("@{name}")).and_then(|it| Some((self.size(it)?, it)));
            variable.ok_or_else(|| format!("`{kind}` needs a variable @{name} in each"))
        };
        let content = |variable: Part<'a>| {
            let text = &variable.item.text()[self.heading(variable).type_start..];
            let end = lowerdb_syntax::nested_tokens(text).find(|(depth, it)| *depth == 0 && text[it.clone()] == *",");
            tokens(&text[..end.map_or(text.len(), |(_, comma)| comma.start)]).map(|token| &text[token])
        };
        match kind {
            Any | NoDeduplicate => Ok(false),
            Largest => Ok(key(later)?.0 > key(earlier)?.0),
            SameSize if key(later)?.0 == key(earlier)?.0 => Ok(false),
            ExactMatch if content(key(later)?.1).eq(content(key(earlier)?.1)) => Ok(false),
            SameSize | ExactMatch => Err(format!("its variables differ, which `{kind}` forbids")),
        }
    }
}
