//! Resolves `%name = type ...`, in any order and without recursion along a chain of names.
//!
//! A struct's handle stands for its fields, so it can be interned only after theirs. Each definition is first parsed
//! with an opaque stand-in for every name, and the stand-ins are then replaced from the leaves up.

use lowerdb_ir::{DataLayout, MAX_TYPE_DEPTH, StructType, Type, TypeData, Types};
use lowerdb_syntax::{ItemKind, Resolved, Scope, parse_type_definition};
use rustc_hash::FxHashMap;

use super::index::of_kind;
use super::segment::SourceItem;
use crate::diagnostic::Notice;

/// How many types a name for something other than a struct may stand for, since each use prints them all.
const MAX_ALIAS_SIZE: u32 = 4096;

#[derive(Default)]
pub(super) struct NamedTypes {
    numbers: FxHashMap<Box<str>, usize>,
    /// `None` for a definition that has an error or depends on one.
    resolved: Vec<Option<Type>>,
    /// Whether a name such as `%0` is a type's, which then cannot be told from a value's by its look.
    pub has_numbered: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Open,
    Done,
}

impl NamedTypes {
    pub(super) fn get(&self, name: &str) -> Option<Option<Type>> {
        self.numbers.get(name).map(|&number| self.resolved[number])
    }

    /// Those without errors, in the order of the text.
    pub(super) fn all(&self) -> impl Iterator<Item = Type> {
        self.resolved.iter().copied().flatten()
    }

    pub(super) fn resolve(
        all: &[SourceItem],
        data_layout: &DataLayout,
        types: &Types,
        notices: &mut Vec<Notice>,
    ) -> Self {
        let (mut table, mut items) = (Self::default(), Vec::new());
        for item in of_kind(all, ItemKind::Type) {
            let name = item.name();
            table.has_numbered |= name.starts_with(|first: char| first.is_ascii_digit());
            if *table.numbers.entry(name.into()).or_insert(items.len()) == items.len() {
                items.push(item);
            } else {
                notices.push(item.redefinition());
            }
        }
        for item in &items {
            let parsed = parse_type_definition(item.text(), types, &mut StandIns { data_layout, types, table: &table });
            table.resolved.push(parsed.map_err(|error| notices.extend(item.syntax_notice(error))).ok());
        }
        table.replace_stand_ins(types, &items, notices);
        table
    }

    /// The definition that a stand-in is for.
    fn stands_for(&self, types: &Types, ty: Type) -> Option<usize> {
        match &types[ty] {
            TypeData::Struct(StructType { name: Some(name), fields: None, .. }) => self.numbers.get(name).copied(),
            _ => None,
        }
    }

    fn mentioned(&self, types: &Types, number: usize) -> Vec<usize> {
        // An opaque struct is its own stand-in.
        let mut pending: Vec<_> =
            self.resolved[number].filter(|&ty| self.stands_for(types, ty) != Some(number)).into_iter().collect();
        let mut mentioned = Vec::new();
        while let Some(ty) = pending.pop() {
            mentioned.extend(self.stands_for(types, ty));
            pending.extend(types[ty].children());
        }
        mentioned
    }

    fn replace_stand_ins(&mut self, types: &Types, items: &[SourceItem], notices: &mut Vec<Notice>) {
        let mut progress = vec![Progress::Waiting; items.len()];
        let mut stack: Vec<usize> = (0..items.len()).rev().collect();
        while let Some(&number) = stack.last() {
            if progress[number] == Progress::Waiting {
                progress[number] = Progress::Open;
                stack.extend(
                    self.mentioned(types, number).into_iter().filter(|&other| progress[other] == Progress::Waiting),
                );
                continue;
            }
            stack.pop();
            if progress[number] == Progress::Open {
                let is_cyclic = self.mentioned(types, number).iter().any(|&other| progress[other] == Progress::Open);
                let outcome =
                    if is_cyclic { Err("this type contains itself".to_owned()) } else { self.finish(types, number) };
                let report = |message| notices.push(Notice::error(items[number].name_bytes(), message));
                self.resolved[number] = outcome.map_err(report).ok().flatten();
                progress[number] = Progress::Done;
            }
        }
    }

    fn finish(&self, types: &Types, number: usize) -> Result<Option<Type>, String> {
        match self.resolved[number].and_then(|ty| self.substitute(types, ty)) {
            Some(ty) if types.depth(ty) > MAX_TYPE_DEPTH => {
                Err(format!("this type nests deeper than the limit of {MAX_TYPE_DEPTH} levels"))
            }
            Some(ty) if types.spelled_size(ty) > MAX_ALIAS_SIZE => {
                Err(format!("this name stands for more than the limit of {MAX_ALIAS_SIZE} types; make it a struct"))
            }
            ty => Ok(ty),
        }
    }

    /// The parser's limit on nesting bounds this recursion.
    fn substitute(&self, types: &Types, ty: Type) -> Option<Type> {
        if let Some(number) = self.stands_for(types, ty) {
            return self.resolved[number];
        }
        let mut is_whole = true;
        let data = types[ty].map_children(|child| {
            let replaced = self.substitute(types, child);
            is_whole &= replaced.is_some();
            replaced.unwrap_or(child)
        });
        is_whole.then(|| types.intern(data))
    }
}

struct StandIns<'a> {
    data_layout: &'a DataLayout,
    types: &'a Types,
    table: &'a NamedTypes,
}

impl Scope for StandIns<'_> {
    fn data_layout(&self) -> &DataLayout {
        self.data_layout
    }

    fn named_type(&mut self, name: &str) -> Resolved<Type> {
        let Some(&number) = self.table.numbers.get(name) else { return Resolved::Undefined };
        // An earlier name for a scalar may be a vector's element, which no struct can stand in for.
        let scalar = self.table.resolved.get(number).copied().flatten().filter(|&ty| self.types.depth(ty) == 1);
        let stand_in = || TypeData::Struct(StructType { name: Some(name.into()), fields: None, packed: false });
        Resolved::Found(scalar.unwrap_or_else(|| self.types.intern(stand_in())))
    }
}
