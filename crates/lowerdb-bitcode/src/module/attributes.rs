//! Attribute groups, and the lists that give a function or a call one for each place.

use lowerdb_ir::{
    Align, Attribute, AttributeSet, Flag, MemoryAccess, MemoryLocation, TypeAttribute, Types, UnwindTable,
};
use rustc_hash::FxHashMap;

use super::types::TypeTable;
use crate::error::{Error, Result, entry, no_such};
use crate::stream::{Record, signed};

/// The result's place is 0, and those of the parameters follow.
const FUNCTION_PLACE: u64 = u32::MAX as u64;

#[derive(Default)]
pub(crate) struct AttributeTable {
    pub groups: Vec<Group>,
    by_id: FxHashMap<u64, usize>,
    lists: Vec<AttributeList>,
    /// The groups of whole functions, by the numbers under which they are printed.
    pub numbered: Vec<usize>,
}

pub(crate) struct Group {
    pub set: AttributeSet,
    /// An attribute whose type the pointer gave, before LLVM 13.
    pub untyped: Option<TypeAttribute>,
    place: u64,
    number: Option<u32>,
}

#[derive(Default)]
pub(crate) struct AttributeList {
    /// The number of the whole function's group.
    pub function: Option<u32>,
    /// The other places with their groups, in ascending order.
    places: Vec<(u64, usize)>,
}

impl AttributeList {
    #[inline]
    pub(crate) fn group(&self, place: usize) -> Option<usize> {
        self.places.binary_search_by_key(&(place as u64), |it| it.0).ok().map(|index| self.places[index].1)
    }
}

impl AttributeTable {
    /// Lists count from 1, and 0 is the empty one.
    #[inline]
    pub(crate) fn list(&self, field: u64) -> Result<&AttributeList> {
        const EMPTY: &AttributeList = &AttributeList { function: None, places: Vec::new() };
        field.checked_sub(1).map_or(Ok(EMPTY), |index| entry(&self.lists, index, "attribute list"))
    }

    pub(super) fn add_list(&mut self, record: Record) -> Result<()> {
        if record.code != 2 {
            return Err(record.unknown("attribute list"));
        }
        let mut list = AttributeList::default();
        for id in record.fields {
            let index = *self.by_id.get(id).ok_or_else(|| no_such("attribute group", *id))?;
            list.function = list.function.or(self.groups[index].number);
            list.places.push((self.groups[index].place, index));
        }
        list.places.sort_unstable();
        if list.places.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::damaged("an attribute list has two groups for one place"));
        }
        self.lists.push(list);
        Ok(())
    }

    pub(super) fn add_group(&mut self, types: &Types, table: &TypeTable, mut record: Record) -> Result<()> {
        let [id, place] = record.array()?;
        let mut group = Group { set: AttributeSet::default(), untyped: None, place, number: None };
        while !record.is_empty() {
            group.add(types, table, &mut record)?;
        }
        if place == FUNCTION_PLACE && !group.set.is_empty() {
            group.number = Some(self.numbered.len() as u32);
            self.numbered.push(self.groups.len());
        }
        self.by_id.insert(id, self.groups.len());
        self.groups.push(group);
        Ok(())
    }
}

impl Group {
    fn add(&mut self, types: &Types, table: &TypeTable, record: &mut Record) -> Result<()> {
        let form = record.next()?;
        if let 3 | 4 = form {
            let key = record.terminated_bytes()?;
            self.add_string(&key, &if form == 4 { record.terminated_bytes()? } else { Vec::new() });
            return Ok(());
        }
        let kind = record.next()?;
        let unknown = || Error::damaged(format!("LLVM 22 has no attribute {kind} of form {form}"));
        match (form, type_attribute(kind)) {
            (0 | 5, Some(kind)) => self.untyped = Some(kind),
            (6, Some(kind)) => self.set.push(Attribute::Type(kind, table.get(record.next()?)?)),
            (0, None) => self.set.set(flag(kind).ok_or_else(unknown)?),
            (1, None) => self.set.push(valued(kind, record.next()?).ok_or_else(unknown)?),
            (7, None) if kind == 92 => {
                let bits = record.integer_width()?;
                let [low, high] = record.bounds(bits)?;
                self.set.push(Attribute::Range { ty: types.int(bits), low, high });
            }
            (8, None) if kind == 94 => {
                let [count, _bits] = record.array()?;
                let ranges = record.take(count.saturating_mul(2))?.chunks(2).map(|it| (signed(it[0]), signed(it[1])));
                self.set.push(Attribute::Initializes(ranges.collect()));
            }
            _ => return Err(unknown()),
        }
        Ok(())
    }

    /// LLVM 10 and 11 replaced these.
    fn add_string(&mut self, key: &[u8], value: &[u8]) {
        let (key, value): (&[u8], &[u8]) = match (key, value) {
            (b"no-frame-pointer-elim", b"true") => (b"frame-pointer", b"all"),
            (b"no-frame-pointer-elim", _) => (b"frame-pointer", b"none"),
            (b"no-frame-pointer-elim-non-leaf", _) if self.set.string("frame-pointer") == Some(b"all") => return,
            (b"no-frame-pointer-elim-non-leaf", _) => (b"frame-pointer", b"non-leaf"),
            (b"null-pointer-is-valid", b"true") => return self.set.set(Flag::NullPointerIsValid),
            (b"null-pointer-is-valid", _) => return,
            other => other,
        };
        self.set.push(Attribute::String { key: key.into(), value: value.into() });
    }
}

fn type_attribute(kind: u64) -> Option<TypeAttribute> {
    Some(match kind {
        3 => TypeAttribute::ByVal,
        29 => TypeAttribute::SRet,
        38 => TypeAttribute::InAlloca,
        65 => TypeAttribute::Preallocated,
        69 => TypeAttribute::ByRef,
        77 => TypeAttribute::ElementType,
        _ => return None,
    })
}

fn valued(kind: u64, value: u64) -> Option<Attribute> {
    let (high, low) = ((value >> 32) as u32, value as u32);
    Some(match kind {
        1 => Attribute::Align(Align::new(value)?),
        25 => Attribute::AlignStack(Align::new(value)?),
        33 => Attribute::UwTable(*UnwindTable::ALL.get(low.checked_sub(1)? as usize)?),
        41 => Attribute::Dereferenceable(value),
        42 => Attribute::DereferenceableOrNull(value),
        51 => Attribute::AllocSize { size: high, count: (low != u32::MAX).then_some(low) },
        74 => Attribute::VScaleRange { min: high, max: Some(low) },
        82 => Attribute::AllocKind(value.try_into().ok()?),
        86 => memory_effects(value),
        87 => Attribute::NoFpClass(value.try_into().ok()?),
        102 => {
            let (other, result) = (value as u16 >> 4 & 15, value as u16 & 15);
            Attribute::Captures { other, result: (result != other).then_some(result) }
        }
        _ => return None,
    })
}

/// Two bits for each location. The highest byte counts revisions: `errno` was part of the rest before LLVM 21.
fn memory_effects(value: u64) -> Attribute {
    let value = if value >> 56 == 0 { value & 0x3f | (value & 0x30) << 2 } else { value };
    let access = |position: u32| MemoryAccess::ALL[(value >> (2 * position) & 3) as usize];
    let positions: [u32; MemoryLocation::ALL.len()] = [0, 1, 2, 4, 5];
    let locations = positions.map(|position| Some(access(position)).filter(|&it| it != access(3)));
    let shows_default = access(3) != MemoryAccess::None || locations.iter().all(Option::is_none);
    Attribute::Memory { default: shows_default.then_some(access(3)), locations }
}

#[rustfmt::skip]
fn flag(kind: u64) -> Option<Flag> {
    use Flag::*;
    Some(match kind {
        2 => AlwaysInline, 4 => InlineHint, 5 => InReg, 6 => MinSize, 7 => Naked, 8 => Nest, 9 => NoAlias,
        10 => NoBuiltin, 11 => NoCapture, 12 => NoDuplicate, 13 => NoImplicitFloat, 14 => NoInline, 15 => NonLazyBind,
        16 => NoRedZone, 17 => NoReturn, 18 => NoUnwind, 19 => OptSize, 20 => ReadNone, 21 => ReadOnly, 22 => Returned,
        23 => ReturnsTwice, 24 => SignExt, 26 => Ssp, 27 => SspReq, 28 => SspStrong, 30 => SanitizeAddress,
        31 => SanitizeThread, 32 => SanitizeMemory, 33 => UwTable, 34 => ZeroExt, 35 => Builtin, 36 => Cold,
        37 => OptNone, 39 => NonNull, 40 => JumpTable, 43 => Convergent, 44 => SafeStack, 45 => ArgMemOnly,
        46 => SwiftSelf, 47 => SwiftError, 48 => NoRecurse, 49 => InaccessibleMemOnly,
        50 => InaccessibleMemOrArgMemOnly, 52 => WriteOnly, 53 => Speculatable, 54 => StrictFp, 55 => SanitizeHwAddress,
        56 => NoCfCheck, 57 => OptForFuzzing, 58 => ShadowCallStack, 59 => SpeculativeLoadHardening, 60 => ImmArg,
        61 => WillReturn, 62 => NoFree, 63 => NoSync, 64 => SanitizeMemTag, 66 => NoMerge, 67 => NullPointerIsValid,
        68 => NoUndef, 70 => MustProgress, 71 => NoCallback, 72 => Hot, 73 => NoProfile, 75 => SwiftAsync,
        76 => NoSanitizeCoverage, 78 => DisableSanitizerInstrumentation, 79 => NoSanitizeBounds, 80 => AllocAlign,
        81 => AllocPtr, 83 => PresplitCoroutine, 84 => FnRetThunkExtern, 85 => SkipProfile, 88 => OptDebug,
        89 => Writable, 90 => CoroOnlyDestroyWhenComplete, 91 => DeadOnUnwind, 93 => SanitizeNumericalStability,
        95 => HybridPatchable, 96 => SanitizeRealtime, 97 => SanitizeRealtimeBlocking, 98 => CoroElideSafe, 99 => NoExt,
        100 => NoDivergenceSource, 101 => SanitizeType, 103 => DeadOnReturn, 104 => SanitizeAllocToken,
        105 => NoCreateUndefOrPoison,
        _ => return None,
    })
}
