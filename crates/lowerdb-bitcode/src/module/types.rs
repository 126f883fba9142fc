//! The table of types. Typed pointers become `ptr`.

use std::ops::Range;

use lowerdb_ir::{
    FloatKind, MAX_ADDRESS_SPACE, MAX_TYPE_DEPTH, Shape, Signature, StructType, TargetType, Type, TypeData, Types,
};
use lowerdb_syntax::spelling_of;

use crate::error::{Error, Result, entry, no_such};
use crate::stream::{Record, Records, bytes_of};

/// Each use of a type spells all of it, except the fields of a named struct.
const MAX_SPELLED_BYTES: usize = 16 << 20;

const COUNT: u32 = 1;
const OPAQUE_STRUCT: u32 = 6;
const TYPED_POINTER: u32 = 8;
const ARRAY: u32 = 11;
const VECTOR: u32 = 12;
const STRUCT: u32 = 18;
const NAME: u32 = 19;
const NAMED_STRUCT: u32 = 20;
const FUNCTION: u32 = 21;
const TARGET: u32 = 26;

#[derive(Default)]
pub(crate) struct TypeTable {
    entries: Vec<Entry>,
}

struct Entry {
    ty: Type,
    record: usize,
    /// The record before it that names it.
    name: Option<usize>,
    spelled_bytes: usize,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Open,
    Done,
}

/// The types that must be known before this one. What a pointer points to is not among them.
fn members<'a>(mut record: Record<'a>) -> Result<&'a [u64]> {
    match record.code {
        ARRAY | VECTOR => record.next().and_then(|_| record.take(1)),
        STRUCT | NAMED_STRUCT | FUNCTION => record.next().map(|_| record.fields),
        TARGET => record.next().and_then(|count| record.take(count)),
        _ => Ok(&[]),
    }
}

pub(crate) fn address_space(field: u64) -> Result<u32> {
    u32::try_from(field).ok().filter(|&it| it <= MAX_ADDRESS_SPACE).ok_or_else(|| no_such("address space", field))
}

impl TypeTable {
    pub(super) fn read(types: &Types, records: &Records, indices: Range<usize>) -> Result<Self> {
        let (mut table, mut name) = (Self::default(), None);
        for record in indices {
            match records.get(record).code {
                COUNT => {}
                NAME => name = Some(record),
                _ => {
                    let (name, progress) = (name.take(), Progress::Waiting);
                    table.entries.push(Entry { ty: Type::VOID, record, name, spelled_bytes: 0, progress });
                }
            }
        }
        // With typed pointers, a type may mention a struct that comes later.
        let (mut stack, mut unnamed): (Vec<u64>, _) = ((0..table.entries.len() as u64).rev().collect(), 0);
        while let Some(&id) = stack.last() {
            let Entry { record, progress, .. } = *entry(&table.entries, id, "type")?;
            let record = records.get(record);
            if progress == Progress::Waiting {
                table.entries[id as usize].progress = Progress::Open;
                let is_new = |&&id: &&u64| !entry(&table.entries, id, "").is_ok_and(|it| it.progress != progress);
                stack.extend(members(record)?.iter().filter(is_new));
            } else if stack.pop().is_some() && progress == Progress::Open {
                table.define(types, records, id as usize, &mut unnamed).map_err(|error| error.at(record.offset))?;
            }
        }
        Ok(table)
    }

    fn define(&mut self, types: &Types, records: &Records, id: usize, unnamed: &mut u32) -> Result<()> {
        let mut record = records.get(self.entries[id].record);
        let name = self.entries[id].name.map(|name| bytes_of(records.get(name).fields)).unwrap_or_default();
        let own_bytes = 3 * name.len() + 12 * record.fields.len() + 24;
        let (mut spelled_bytes, mut parts) = (own_bytes, Vec::new());
        for member in members(record)?.iter().map(|&member| &self.entries[member as usize]) {
            if member.progress != Progress::Done {
                return Err(Error::damaged("a type contains itself"));
            }
            spelled_bytes = spelled_bytes.saturating_add(member.spelled_bytes);
            parts.push(member.ty);
        }
        let mut struct_name = || {
            *unnamed += u32::from(name.is_empty());
            Some(if name.is_empty() { (*unnamed - 1).to_string() } else { spelling_of(&name).into_owned() }.into())
        };
        let data = match record.code {
            2 => TypeData::Void,
            3 => TypeData::Float(FloatKind::Float),
            4 => TypeData::Float(FloatKind::Double),
            5 => TypeData::Label,
            7 => TypeData::Int(record.integer_width()?),
            10 => TypeData::Float(FloatKind::Half),
            13 => TypeData::Float(FloatKind::X86Fp80),
            14 => TypeData::Float(FloatKind::Fp128),
            15 => TypeData::Float(FloatKind::PpcFp128),
            16 => TypeData::Metadata,
            // `x86_mmx`, until LLVM 20.
            17 => TypeData::Vector { element: Type::I64, shape: Shape::fixed(1) },
            22 => TypeData::Token,
            23 => TypeData::Float(FloatKind::BFloat),
            24 => TypeData::X86Amx,
            25 => TypeData::Pointer { address_space: address_space(record.next()?)? },
            TYPED_POINTER => TypeData::Pointer { address_space: address_space(record.array::<2>()?[1])? },
            ARRAY => TypeData::Array { length: record.next()?, element: parts[0] },
            VECTOR => {
                let lanes = record.narrow("a vector's length")?;
                let scalable = record.fields.get(1).is_some_and(|&it| it != 0);
                TypeData::Vector { element: parts[0], shape: Shape { lanes, scalable } }
            }
            OPAQUE_STRUCT => TypeData::Struct(StructType { name: struct_name(), fields: None, packed: false }),
            STRUCT | NAMED_STRUCT => {
                let name = (record.code == NAMED_STRUCT).then(struct_name).flatten();
                TypeData::Struct(StructType { name, fields: Some(parts.into()), packed: record.next()? != 0 })
            }
            FUNCTION if let Some((&result, params)) = parts.split_first() => {
                TypeData::Function(Signature { result, params: params.into(), variadic: record.next()? != 0 })
            }
            TARGET => {
                record.take(parts.len() as u64 + 1)?;
                let integers = (0..record.fields.len()).map(|_| record.narrow("a target type's parameter"));
                let integers = integers.collect::<Result<_>>()?;
                TypeData::Target(TargetType { name: name.as_slice().into(), types: parts.into(), integers })
            }
            _ => return Err(record.unknown("type")),
        };
        if spelled_bytes - own_bytes > MAX_SPELLED_BYTES {
            return Err(Error::refused(format!("a type is longer than the limit of {} MiB", MAX_SPELLED_BYTES >> 20)));
        }
        let ty = types.intern(data);
        if types.depth(ty) > MAX_TYPE_DEPTH {
            return Err(Error::refused(format!("a type nests deeper than the limit of {MAX_TYPE_DEPTH} levels")));
        }
        let spelled_bytes = if is_named(types, ty) { 3 * name.len() + 12 } else { spelled_bytes };
        self.entries[id] = Entry { ty, spelled_bytes, progress: Progress::Done, ..self.entries[id] };
        Ok(())
    }

    #[inline]
    pub(crate) fn get(&self, id: u64) -> Result<Type> {
        entry(&self.entries, id, "type").map(|entry| entry.ty)
    }

    pub(crate) fn named_structs(&self, types: &Types) -> impl Iterator<Item = Type> {
        self.entries.iter().map(|entry| entry.ty).filter(|&ty| is_named(types, ty))
    }

    /// What a typed pointer among a function type's parameters points to.
    pub(crate) fn pointee(&self, records: &Records, signature: u64, param: usize) -> Option<Type> {
        let record = |id| entry(&self.entries, id, "").ok().map(|entry| records.get(entry.record));
        let pointer = record(*record(signature)?.fields.get(2 + param)?).filter(|it| it.code == TYPED_POINTER)?;
        self.get(pointer.fields[0]).ok()
    }
}

fn is_named(types: &Types, ty: Type) -> bool {
    matches!(types[ty], TypeData::Struct(StructType { name: Some(_), .. }))
}
