//! Which named structs of different files are one type.
//!
//! Two are, if they have the same fields and either the same name or the same place in the type of a shared symbol. A
//! call then has its callee's type, whatever each front end called the struct.

use lowerdb_ir::{Attribute, Declaration, StructType, Type, TypeData};
use lowerdb_syntax::ItemKind;
use rustc_hash::FxHashSet;

use super::resolution::is_number;
use super::{Linker, OWN, Part};

/// A type, with the file whose names are in it.
type FileType = (usize, Type);

impl<'a> Linker<'a> {
    pub(super) fn merge_structs(&mut self) {
        let pairs = self.symbols.values().flat_map(|it| it.users.iter().filter_map(|&user| Some((user, it.chosen?))));
        for (user, chosen) in pairs.filter(|(user, chosen)| user.file != chosen.file).collect::<Vec<_>>() {
            for (one, other) in self.interface(user).into_iter().zip(self.interface(chosen)) {
                _ = self.merge_types((user.file, one), (chosen.file, other));
            }
        }
        let mut done = FxHashSet::default();
        loop {
            let mut new: Vec<_> = self.taken.values().copied().filter(|it| it.item.kind == ItemKind::Type).collect();
            new.retain(|part| !done.contains(&part.id()));
            new.iter().for_each(|&part| self.merge_with_namesake(part));
            done.extend(new.iter().map(|part| part.id()));
            // What stands for a struct may be one that nothing has named in its own library.
            let firsts: Vec<_> = self.same_structs.values().map(|&part| self.first_same(part)).collect();
            firsts.into_iter().filter(|first| first.file != OWN).for_each(|first| self.take(first));
            if self.pending.is_empty() {
                return;
            }
            self.follow_pending(false);
        }
    }

    /// The first of the structs that are the same as this one.
    pub(super) fn first_same(&self, mut part: Part<'a>) -> Part<'a> {
        while let Some(&earlier) = self.same_structs.get(&part.id()) {
            part = earlier;
        }
        part
    }

    /// A symbol's type, and those in the attributes of its parameters.
    fn interface(&self, part: Part<'a>) -> Vec<Type> {
        let params = Declaration::as_function(self.declaration(part)).into_iter().flat_map(|it| &it.param_attributes);
        let pointees = params.flat_map(|set| set.valued()).filter_map(|attribute| match *attribute {
            Attribute::Type(_, ty) => Some(ty),
            _ => None,
        });
        self.value_type(part).into_iter().chain(pointees).collect()
    }

    fn merge_with_namesake(&mut self, part: Part<'a>) {
        let name = part.item.name();
        let own_struct = |file: usize| {
            let ty = self.files[file].index.named_type(&name).filter(|_| !is_number(&name))?;
            (self.struct_part((file, ty))?.item.name() == name).then_some((file, ty))
        };
        let is_settled = self.first_same(part).file < part.file;
        let Some(later) = own_struct(part.file).filter(|_| !is_settled) else { return };
        let earlier: Vec<_> = (OWN..part.file).filter_map(own_struct).collect();
        match earlier.first().and_then(|&first| self.struct_part(first)) {
            Some(first) if self.is_opaque(later.1) => self.unite(first, part),
            _ => _ = earlier.into_iter().any(|earlier| self.merge_types(earlier, later)),
        }
    }

    fn is_opaque(&self, ty: Type) -> bool {
        matches!(self.types[ty], TypeData::Struct(StructType { fields: None, .. }))
    }

    fn struct_part(&self, (file, ty): FileType) -> Option<Part<'a>> {
        let TypeData::Struct(StructType { name: Some(name), .. }) = &self.types[ty] else { return None };
        self.find(file, &format!("%{name}"))
    }

    /// Whether two types differ at most in the names of their structs.
    pub(super) fn are_alike(&self, one: Type, other: Type) -> bool {
        one == other || self.matching_parts(one, other).is_some()
    }

    /// Gives whether they are alike, and then makes them the same.
    pub(super) fn merge_types(&mut self, one: FileType, other: FileType) -> bool {
        let Some(pairs) = self.matching_parts(one.1, other.1) else { return false };
        for (first, second) in pairs {
            let structs = self.struct_part((one.0, first)).zip(self.struct_part((other.0, second)));
            if let Some((first, second)) = structs.filter(|_| !self.is_opaque(first)) {
                self.unite(first, second);
            }
        }
        true
    }

    /// The types that have the same place in two that are alike.
    fn matching_parts(&self, one: Type, other: Type) -> Option<FxHashSet<(Type, Type)>> {
        let outline = |ty: Type| match self.types[ty].map_children(|_| Type::VOID) {
            TypeData::Struct(data) => {
                TypeData::Struct(StructType { name: data.name.as_ref().map(|_| "".into()), ..data })
            }
            data => data,
        };
        let (mut pairs, mut pending) = (FxHashSet::default(), vec![(one, other)]);
        while let Some((one, other)) = pending.pop() {
            if pairs.insert((one, other)) {
                (outline(one) == outline(other)).then_some(())?;
                pending.extend(self.types[one].children().zip(self.types[other].children()));
            }
        }
        Some(pairs)
    }

    fn unite(&mut self, one: Part<'a>, other: Part<'a>) {
        let mut firsts = [one, other].map(|part| self.first_same(part));
        firsts.sort_by_key(|part| part.id());
        if firsts[0].id() != firsts[1].id() {
            self.same_structs.insert(firsts[1].id(), firsts[0]);
        }
    }
}
