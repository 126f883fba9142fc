//! The names of a function's values and blocks, which may be used before they are defined.

use std::hash::BuildHasher;
use std::ops::Range;

use cranelift_entity::EntityRef;
use hashbrown::HashTable;
use lowerdb_ir::{ConstantKind, Name, Param, Type, Value, clear_table};
use rustc_hash::FxBuildHasher;

use super::numbers::{digits, short_number};
use super::{Failed, Parser, Result};
use crate::lex::{name_end, wide};
use crate::names::{canonical, flaw};

/// Until it is defined, a value is a parameter with a number from here on, which no text is long enough to reach.
const FIRST_PLACEHOLDER: usize = 1 << 29;

#[derive(Default)]
pub(super) struct Locals {
    /// By number, for numbers below the length of the text.
    dense: Vec<Option<Local>>,
    others: HashTable<(Identity, Local)>,
    forward: Vec<ForwardUse>,
    next_number: u32,
}

#[derive(Clone, Copy)]
struct Local {
    value: Value,
    ty: Type,
}

struct ForwardUse {
    key: Key,
    at: usize,
    definition: Option<Value>,
}

/// A local's number, or where its name is spelled.
#[derive(Clone)]
pub(super) enum Key {
    Number(u32),
    Text(Range<u32>),
}

impl Key {
    fn spelling<'a>(text: &'a str, range: &Range<u32>) -> &'a str {
        &text[wide(range)]
    }

    fn identity(&self, text: &str) -> Identity {
        let range = match self {
            Self::Number(number) => return Identity::Number(*number),
            Self::Text(range) => range,
        };
        let (name, mut bytes) = (canonical(Self::spelling(text, range)), [0; _]);
        match bytes.get_mut(..name.len()) {
            Some(start) => {
                start.copy_from_slice(name.as_bytes());
                Identity::Short { length: name.len() as u8, bytes }
            }
            None => Identity::Long { hash: FxBuildHasher.hash_one(name) as u32, spelling: range.clone() },
        }
    }

    fn display(&self, text: &str) -> String {
        match self {
            Self::Number(number) => format!("%{number}"),
            Self::Text(range) => format!("%{}", canonical(Self::spelling(text, range))),
        }
    }
}

/// A key as the table holds it. In a large function, going back to the text for each comparison would miss the
/// processor's cache.
#[derive(PartialEq)]
enum Identity {
    Number(u32),
    Short { length: u8, bytes: [u8; 14] },
    Long { hash: u32, spelling: Range<u32> },
}

impl Identity {
    fn hash(&self) -> u64 {
        match *self {
            Self::Number(number) | Self::Long { hash: number, .. } => FxBuildHasher.hash_one(number),
            // Compilers count their names up, so those that differ only at the end are kept side by side.
            Self::Short { length, bytes } => {
                let (last, stem) = bytes[..length.into()].split_last().unwrap_or((&0, &[]));
                FxBuildHasher.hash_one(stem).wrapping_add(u64::from(*last).wrapping_mul(1 | 1 << 57))
            }
        }
    }

    fn matches(&self, other: &Self, text: &str) -> bool {
        match (self, other) {
            (Self::Long { hash, spelling }, Self::Long { hash: other_hash, spelling: other }) => {
                hash == other_hash && canonical(Key::spelling(text, spelling)) == canonical(Key::spelling(text, other))
            }
            _ => self == other,
        }
    }
}

fn placeholder_index(value: Value) -> Option<usize> {
    value.as_param()?.index().checked_sub(FIRST_PLACEHOLDER)
}

impl Locals {
    pub(super) fn clear(&mut self) {
        self.dense.clear();
        clear_table(&mut self.others);
        self.forward.clear();
        self.next_number = 0;
    }

    #[inline]
    fn get(&self, text: &str, key: &Key) -> Option<Local> {
        match *key {
            Key::Number(number) if (number as usize) < text.len() => *self.dense.get(number as usize)?,
            _ => {
                let wanted = key.identity(text);
                self.others.find(wanted.hash(), |(other, _)| wanted.matches(other, text)).map(|&(_, local)| local)
            }
        }
    }

    /// Gives what the key meant before.
    #[inline(always)]
    fn replace(&mut self, text: &str, key: &Key, local: Local) -> Option<Local> {
        match *key {
            Key::Number(number) if (number as usize) < text.len() => {
                if number as usize >= self.dense.len() {
                    self.dense.resize(number as usize + 32, None);
                }
                self.dense[number as usize].replace(local)
            }
            _ => self.replace_other(text, key, local),
        }
    }

    #[inline(never)]
    fn replace_other(&mut self, text: &str, key: &Key, local: Local) -> Option<Local> {
        use hashbrown::hash_table::Entry;
        let wanted = key.identity(text);
        match self.others.entry(wanted.hash(), |(other, _)| wanted.matches(other, text), |(other, _)| other.hash()) {
            Entry::Occupied(entry) => Some(std::mem::replace(&mut entry.into_mut().1, local)),
            Entry::Vacant(entry) => {
                entry.insert((wanted, local));
                None
            }
        }
    }
}

impl Parser<'_> {
    /// The number or name at `start`, and its end.
    #[inline(always)]
    pub(super) fn key_at(&self, start: usize) -> Result<(Key, usize)> {
        match short_number(self.bytes(), start) {
            Some((end, number)) => Ok((Key::Number(number), end)),
            None => self.any_key_at(start),
        }
    }

    fn any_key_at(&self, start: usize) -> Result<(Key, usize)> {
        let end = name_end(self.bytes(), start).ok_or_else(|| self.expected("a name"))?;
        if let Some(flaw) = flaw(&self.text[start..end]) {
            return Err(self.error(flaw));
        }
        match digits(self.bytes(), start) {
            (digits_end, _) if digits_end == start => Ok((Key::Text(start as u32..end as u32), end)),
            (_, number) if number <= Name::MAX_NUMBER.into() => Ok((Key::Number(number as u32), end)),
            _ => Err(self.error(format!("this is past the limit of {} on a value's number", Name::MAX_NUMBER))),
        }
    }

    /// `%name`, if it is here.
    #[inline(always)]
    pub(super) fn eat_local_name(&mut self) -> Result<Option<Key>> {
        if self.peek() != b'%' {
            return Ok(None);
        }
        let (key, end) = self.key_at(self.at + 1)?;
        self.advance_to(end);
        Ok(Some(key))
    }

    /// An operand of a known type.
    #[inline(always)]
    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if self.peek() != b'%' {
            return self.non_local_value(ty);
        }
        let start = self.at;
        let Some((end, number)) = short_number(self.bytes(), start + 1) else { return self.any_local_value(ty) };
        self.advance_to(end);
        self.numbered_value(|| start, number, ty)
    }

    /// The `%7` at an offset.
    #[inline(always)]
    pub(super) fn numbered_value(&mut self, at: impl Fn() -> usize, number: u32, ty: Type) -> Result<Value> {
        match self.locals.dense.get(number as usize) {
            Some(&Some(local)) if local.ty == ty => Ok(local.value),
            _ => self.local_value(at(), Key::Number(number), ty),
        }
    }

    #[inline(never)]
    pub(super) fn any_local_value(&mut self, ty: Type) -> Result<Value> {
        let start = self.at;
        let (key, end) = self.key_at(start + 1)?;
        self.advance_to(end);
        self.local_value(start, key, ty)
    }

    #[inline(never)]
    fn local_value(&mut self, at: usize, key: Key, ty: Type) -> Result<Value> {
        match self.locals.get(self.text, &key) {
            Some(local) if local.ty == ty => Ok(local.value),
            Some(local) => Err(self.type_conflict(at, &key, local.ty, ty)),
            None => Ok(self.forward_use(at, key, ty)),
        }
    }

    #[inline]
    fn non_local_value(&mut self, ty: Type) -> Result<Value> {
        match ty {
            Type::LABEL => Err(self.expected("a block such as `%entry`")),
            _ if self.peek() == b',' || self.at == self.text.len() => Err(self.expected("a value")),
            _ => self.constant(ty).map(Value::from),
        }
    }

    /// Metadata as an argument, a bundle's operand or a debug record's.
    pub(super) fn metadata_value(&mut self) -> Result<Value> {
        let metadata = self.metadata_operand()?;
        Ok(self.pools.constant(Type::METADATA, ConstantKind::Metadata(metadata)).into())
    }

    fn forward_use(&mut self, at: usize, key: Key, ty: Type) -> Value {
        let value = Param::new(FIRST_PLACEHOLDER + self.locals.forward.len()).into();
        self.locals.replace(self.text, &key, Local { value, ty });
        self.locals.forward.push(ForwardUse { key, at, definition: None });
        value
    }

    #[cold]
    fn type_conflict(&self, at: usize, key: &Key, own: Type, used_as: Type) -> Failed {
        let [own, used_as] = [own, used_as].map(|ty| self.types.display(ty));
        self.error_at(at, format!("{} has type `{own}`, but is used as `{used_as}`", key.display(self.text)))
    }

    /// Gives a value its name, or without one the next number. `at` is where its definition begins.
    #[inline(always)]
    pub(super) fn define(&mut self, at: usize, key: Option<Key>, value: Value, ty: Type) -> Result<Name> {
        let next = self.locals.next_number;
        let key = key.unwrap_or(Key::Number(next));
        let name = match &key {
            &Key::Number(number) if (next..=Name::MAX_NUMBER).contains(&number) => {
                self.locals.next_number = number + 1;
                Name::numbered(number)
            }
            Key::Number(_) => return Err(self.error_at(at, format!("numbers must ascend: expected %{next} or higher"))),
            Key::Text(range) => self.body.add_name(Key::spelling(self.text, range)),
        };
        if let Some(earlier) = self.locals.replace(self.text, &key, Local { value, ty }) {
            self.fulfil(at, &key, earlier, Local { value, ty })?;
        }
        Ok(name)
    }

    /// A name that meant something before its definition must have been a forward use of the same type.
    #[inline(never)]
    fn fulfil(&mut self, at: usize, key: &Key, earlier: Local, definition: Local) -> Result<()> {
        let Some(index) = placeholder_index(earlier.value) else {
            return Err(self.error_at(at, format!("{} is defined twice", key.display(self.text))));
        };
        if earlier.ty != definition.ty {
            return Err(self.type_conflict(self.locals.forward[index].at, key, definition.ty, earlier.ty));
        }
        self.locals.forward[index].definition = Some(definition.value);
        Ok(())
    }

    /// Puts definitions in the place of the uses that came before them.
    pub(super) fn resolve_forward_uses(&mut self) -> Result<()> {
        let forward = &self.locals.forward;
        if let Some(missing) = forward.iter().find(|used| used.definition.is_none()) {
            return Err(self.error_at(missing.at, format!("{} is not defined", missing.key.display(self.text))));
        }
        if !forward.is_empty() {
            let values = self.body.operands.elements_mut().iter_mut().chain(self.pools.wrapped_values_mut());
            values.for_each(|value| {
                if let Some(index) = placeholder_index(*value) {
                    *value = forward[index].definition.unwrap_or(*value);
                }
            });
        }
        Ok(())
    }
}
