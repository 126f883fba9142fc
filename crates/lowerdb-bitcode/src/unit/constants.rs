//! Constants, and the encodings that their expressions share with instructions.

use lowerdb_ir::{
    BinaryOp, BlockAddress, CastOp, Constant, ConstantExpr, ConstantKind, Flags, FloatKind, FloatPredicate, InlineAsm,
    IntPredicate, Integer, MAX_NESTING, Op, SymbolSlot, Type, TypeData, Value,
};

use super::Unit;
use crate::error::{Error, Result, entry, no_such};
use crate::module::ConstantEntry;
use crate::stream::{Record, bytes_of, signed, wide_integer};

#[derive(Clone, Copy)]
pub(crate) struct BuiltConstant {
    constant: Constant,
    depth: u32,
}

/// Each flag stands for the bit of its place.
fn flags(field: u64, by_bit: &[Flags]) -> Flags {
    by_bit.iter().enumerate().filter(|(bit, _)| field >> bit & 1 == 1).map(|(_, &flag)| flag).collect()
}

#[inline]
pub(crate) fn fast_math(field: u64) -> Flags {
    use Flags as F;
    if field == 0 {
        return Flags::empty();
    }
    flags(field, &[F::FAST, F::NNAN, F::NINF, F::NSZ, F::ARCP, F::CONTRACT, F::AFN, F::REASSOC])
}

/// The lowest bits of a field, for an operation that takes the `allowed` flags.
#[inline]
fn operation_flags(field: u64, allowed: Flags) -> Flags {
    match field {
        0 => Flags::empty(),
        _ if allowed == Flags::FAST => fast_math(field),
        _ if allowed.contains(Flags::NSW) => flags(field, &[Flags::NUW, Flags::NSW]),
        _ => flags(field, &[allowed]),
    }
}

/// An operator, and any flags after it.
#[inline]
pub(crate) fn binary_op(operator: u64, field: u64, is_float: bool) -> Result<Op> {
    use BinaryOp::*;
    let op = match (is_float, *entry(&BinaryOp::ALL[..=Xor as usize], operator, "operator")?) {
        (false, op) => op,
        (true, Add) => FAdd,
        (true, Sub) => FSub,
        (true, Mul) => FMul,
        (true, SDiv) => FDiv,
        (true, SRem) => FRem,
        _ => return Err(no_such("floating-point operator", operator)),
    };
    Ok(Op::Binary(op, operation_flags(field, op.allowed_flags())))
}

#[inline]
pub(crate) fn cast_op(operator: u64, field: u64) -> Result<Op> {
    use CastOp::*;
    const CASTS: &[CastOp] = &[
        Trunc,
        ZExt,
        SExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        FpTrunc,
        FpExt,
        PtrToInt,
        IntToPtr,
        Bitcast,
        AddrSpaceCast,
        PtrToAddr,
    ];
    entry(CASTS, operator, "cast").map(|&op| Op::Cast(op, operation_flags(field, op.allowed_flags())))
}

#[inline]
pub(crate) fn comparison(predicate: u64, field: u64) -> Result<Op> {
    Ok(match predicate.checked_sub(32) {
        Some(index) => Op::ICmp(*entry(IntPredicate::ALL, index, "predicate")?, flags(field, &[Flags::SAMESIGN])),
        None => Op::FCmp(*entry(FloatPredicate::ALL, predicate, "predicate")?, fast_math(field)),
    })
}

impl Unit<'_> {
    /// `inbounds` implies `nusw`, which is then not written.
    pub(crate) fn address_op(&self, field: u64, source: u64) -> Result<Op> {
        let flags = flags(if field & 1 == 1 { field & !2 } else { field }, &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW]);
        Ok(Op::GetElementPtr { source: self.module.type_table.get(source)?, flags })
    }

    #[inline]
    pub(crate) fn constant(&mut self, id: u64) -> Result<Constant> {
        self.nested_constant(id, 0).map(|built| built.constant)
    }

    /// `level` counts the constants around it.
    fn nested_constant(&mut self, id: u64, level: u32) -> Result<BuiltConstant> {
        let key = u32::try_from(id).map_err(|_| no_such("constant", id))?;
        let known = self.built.constants.get(&key).copied();
        if level + known.map_or(0, |known| known.depth) > MAX_NESTING {
            return Err(Error::refused(format!("a constant nests deeper than the limit of {MAX_NESTING} levels")));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let (module, listing) = (self.module, self.listing);
        let mut building = Building { unit: self, level, depth: 0 };
        let constant = if let Some(symbol) = module.symbols.get(key as usize) {
            building.intern(module.types.pointer(symbol.address_space), ConstantKind::Global(SymbolSlot::from_u32(key)))
        } else {
            let (found, records) = match id.checked_sub(listing.first_constant) {
                Some(own) if !listing.constants.is_empty() => (entry(&listing.constants, own, ""), &listing.records),
                _ => (entry(&module.constants, id - module.symbols.len() as u64, ""), &module.records),
            };
            let ConstantEntry { ty, record } = *found.map_err(|_| no_such("constant", id))?;
            let record = records.get(record);
            building.constant(ty, record).map_err(|error| error.at(record.offset))?
        };
        let built = BuiltConstant { constant, depth: building.depth };
        self.built.constants.insert(key, built);
        Ok(built)
    }
}

/// One constant, and the depth of its members so far.
struct Building<'u, 'a> {
    unit: &'u mut Unit<'a>,
    level: u32,
    depth: u32,
}

impl Building<'_, '_> {
    fn intern(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        self.unit.built.pools.constant(ty, kind)
    }

    fn member(&mut self, id: u64) -> Result<Constant> {
        let member = self.unit.nested_constant(id, self.level + 1)?;
        self.depth = self.depth.max(member.depth + 1);
        Ok(member.constant)
    }

    fn members(&mut self, ids: &[u64]) -> Result<Box<[Constant]>> {
        ids.iter().map(|&id| self.member(id)).collect()
    }

    /// After its type.
    fn symbol(&self, record: &mut Record) -> Result<SymbolSlot> {
        let [_, id] = record.array()?;
        entry(&self.unit.module.symbols, id, "global").map(|_| SymbolSlot::from_u32(id as u32))
    }

    fn constant(&mut self, ty: Type, mut record: Record) -> Result<Constant> {
        let (module, types) = (self.unit.module, &self.unit.module.types);
        let kind = match record.code {
            2 => return Ok(self.unit.built.pools.zero(types, ty)),
            3 => ConstantKind::Undef,
            26 => ConstantKind::Poison,
            4..=6 => match types.split_vector(ty) {
                (lane, Some(_)) => ConstantKind::Splat(self.number(lane, record)?),
                _ => return self.number(ty, record),
            },
            7 => ConstantKind::Aggregate(self.members(record.fields)?),
            8 => ConstantKind::Bytes(bytes_of(record.fields).into()),
            9 => ConstantKind::Bytes(record.fields.iter().map(|&field| field as u8).chain([0]).collect()),
            21 => {
                let function = self.symbol(&mut record)?;
                let block = module.label(&module.symbols[function.as_u32() as usize], record.next()?)?.into();
                ConstantKind::BlockAddress(Box::new(BlockAddress { function, block }))
            }
            22 => self.elements(ty, record.fields)?,
            23 | 28 | 30 => {
                // Since LLVM 14 the function's type comes first.
                record.take((record.code == 30).into())?;
                let (bits, text, constraints) = (record.next()?, record.counted_bytes()?, record.counted_bytes()?);
                let [side_effect, align_stack, intel_dialect, unwind] = [0, 1, 2, 3].map(|bit| bits >> bit & 1 == 1);
                let (text, constraints) = (text.into(), constraints.into());
                let asm = InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
                ConstantKind::InlineAsm(Box::new(asm))
            }
            27 => ConstantKind::DsoLocalEquivalent(self.symbol(&mut record)?),
            29 => ConstantKind::NoCfi(self.symbol(&mut record)?),
            33 | 34 => ConstantKind::PtrAuth(self.members(record.fields)?),
            _ => return self.expression(ty, record),
        };
        Ok(self.intern(ty, kind))
    }

    fn number(&mut self, ty: Type, mut record: Record) -> Result<Constant> {
        let kind = match (record.code, &self.unit.module.types[ty]) {
            (4, &TypeData::Int(bits)) => ConstantKind::Int(Integer::from(signed(record.next()?)).wrapped(bits)),
            (5, &TypeData::Int(bits)) => ConstantKind::Int(wide_integer(record.fields)?.wrapped(bits)),
            (6, TypeData::Float(FloatKind::X86Fp80)) => {
                let [high, low] = record.array()?;
                ConstantKind::Float([high >> 48, high << 16 | low & 0xffff])
            }
            (6, TypeData::Float(FloatKind::Fp128 | FloatKind::PpcFp128)) => ConstantKind::Float(record.array()?),
            (6, &TypeData::Float(kind)) => float(kind, record.next()?),
            _ => return Err(Error::damaged("a number is not of its type")),
        };
        Ok(self.intern(ty, kind))
    }

    /// An array or a vector of plain numbers.
    fn elements(&mut self, ty: Type, fields: &[u64]) -> Result<ConstantKind> {
        let (types, misfit) = (&self.unit.module.types, || Error::damaged("a list of numbers is not of its type"));
        let (TypeData::Array { element, .. } | TypeData::Vector { element, .. }) = types[ty] else {
            return Err(misfit());
        };
        let number = |&field: &u64| {
            let kind = match types[element] {
                TypeData::Int(bits @ ..=64) => ConstantKind::Int(Integer::from(field as i64).wrapped(bits)),
                TypeData::Float(kind) if kind.bits() <= 64 => float(kind, field),
                _ => return Err(misfit()),
            };
            Ok(self.intern(element, kind))
        };
        let is_splat = types.shape(ty).is_some_and(|shape| shape.lanes as usize == fields.len())
            && fields.iter().all(|&field| field == fields[0]);
        let members = fields.iter().take(if is_splat { 1 } else { usize::MAX }).map(number);
        Ok(match members.collect::<Result<Box<[_]>>>()? {
            members if is_splat && members.len() == 1 => ConstantKind::Splat(members[0]),
            members => ConstantKind::Aggregate(members),
        })
    }

    /// Some operands come after their types, which the operands say too.
    fn expression(&mut self, ty: Type, record: Record) -> Result<Constant> {
        let (types, mut in_range) = (&self.unit.module.types, None);
        let (op, ids) = match (record.code, record.fields) {
            (10, &[operator, left, right, ref flags @ ..]) => {
                let is_float = types.float_kind(types.scalar(ty)).is_some();
                (binary_op(operator, flags.first().copied().unwrap_or(0), is_float)?, vec![left, right])
            }
            (11, &[operator, _, value]) => (cast_op(operator, 0)?, vec![value]),
            (12 | 20 | 24 | 31 | 32, _) => {
                let mut record = record;
                let source = record.next()?;
                let flags = match record.code {
                    12 | 20 => (record.code == 20).into(),
                    // The other bits pick an index for the `inrange` of LLVM 18, which LLVM drops too.
                    24 => record.next()? & 1,
                    _ => record.next()?,
                };
                if record.code == 31 {
                    in_range = Some(record.integer_width().and_then(|bits| record.bounds(bits))?);
                }
                (self.unit.address_op(flags, source)?, record.fields.iter().skip(1).step_by(2).copied().collect())
            }
            (13, ids) => (Op::Select(Flags::empty()), ids.into()),
            (14, &[_, vector, _, index]) => (Op::ExtractElement, vec![vector, index]),
            (15, &[vector, element, _, index]) => (Op::InsertElement, vec![vector, element, index]),
            (16, ids) | (19, [_, ids @ ..]) => (Op::ShuffleVector, ids.into()),
            (17, &[_, left, right, predicate]) => (comparison(predicate, 0)?, vec![left, right]),
            (25, &[0, value]) => (Op::FNeg(Flags::empty()), vec![value]),
            _ => return Err(record.unknown("constant")),
        };
        let members = self.members(&ids)?;
        let (operands, typing): (Box<[Value]>, _) = (members.iter().map(|&it| it.into()).collect(), self.unit.typing());
        let operand_types: Vec<_> = operands.iter().map(|&operand| typing.of(operand)).collect();
        if typing.result(op, &operands, &operand_types, ty).map_err(Error::damaged)? != ty {
            return Err(Error::damaged("a constant expression is not of its type"));
        }
        // A cast between typed pointers.
        if matches!(op, Op::Cast(CastOp::Bitcast, _)) && operand_types[0] == ty {
            return Ok(members[0]);
        }
        Ok(self.intern(ty, ConstantKind::Expr(Box::new(ConstantExpr { op, operands, in_range }))))
    }
}

fn float(kind: FloatKind, bits: u64) -> ConstantKind {
    ConstantKind::Float([0, bits & u64::MAX >> (64 - kind.bits())])
}
