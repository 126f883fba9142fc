//! Program-scope variables for Vulkan: their bytes, which the host puts in a buffer, and the addresses among those.

use lowerdb_ir::{
    BinaryOp, CastOp, Constant, ConstantKind, Declaration, Op, SymbolSlot, Type, TypeData, Value, Variable,
};
use lowerdb_launch::Piece;
use lowerdb_launch::interface::Field;
use rspirv::spirv::{BuiltIn, Op as Spv, StorageClass};

use super::Translator;
use crate::builtins;
use crate::fragment::{Data, Kind, Referent};
use crate::writer::{Outcome, Ty, Val, refuse};

/// A longer stretch of zeros is left out.
const MAX_GAP: u64 = 32;
const MAX_BYTES: u64 = u32::MAX as u64;

impl Translator<'_> {
    /// To a function, the variable's own id is its offset in the buffer, or its whole address in local memory.
    pub(super) fn data_address(&mut self, slot: SymbolSlot, address_space: u32, ty: Type) -> Outcome {
        if self.machine.holds_built_ins(address_space) {
            let (ty, callee) = (self.variable_type(ty)?, self.w.reference(Referent::Symbol(slot), true));
            if !ty.is_number() {
                return refuse("a built-in variable must be a number or a vector");
            }
            let (value, copy) = (self.w.op(Spv::FunctionCall, ty, [callee]), self.w.variable(ty, None));
            self.w.store(value, copy, None, false);
            return Ok(copy);
        }
        let class = self.machine.variable_class(address_space)?;
        let place = Val { id: self.w.reference(Referent::Symbol(slot), false), ty: Ty::I64 };
        let address = if class == StorageClass::Workgroup {
            place
        } else {
            let start = self.w.pushed(Field::Data);
            self.w.binary(Spv::IAdd, start, place)
        };
        Ok(self.w.pointing(address, class))
    }

    /// A user does not know which built-in it is, so it becomes a function that gives the value.
    pub(super) fn built_in_function(&mut self, built_in: BuiltIn, ty: Ty) {
        self.w.fragment.kind = Kind::Function;
        self.w.routine(ty, [], |w, []| {
            if builtins::has_axes(built_in) {
                w.by_lanes(ty, |w, axis| w.launch_value(built_in, axis))
            } else {
                w.launch_value(built_in, 0)
            }
        });
    }

    pub(super) fn data(&mut self, variable: &Variable, initializer: Option<Constant>) -> Outcome<Data> {
        let flat = self.flat(variable.value_type)?;
        if flat.size > MAX_BYTES {
            return refuse("a variable for Vulkan must be smaller than 4 GiB");
        }
        let align = variable.global.align.map_or(flat.align, |align| align.bytes());
        let mut data = Data { size: flat.size, align, ..Data::default() };
        initializer.map_or(Ok(()), |constant| self.lay_down(constant, 0, &mut data))?;
        Ok(data)
    }

    fn lay_down(&mut self, constant: Constant, offset: u64, data: &mut Data) -> Outcome<()> {
        let (ty, kind) = (self.pools.constants[constant].ty, &self.pools.constants[constant].kind);
        let is_of_pointers = self.types.address_space(self.types.scalar(ty)).is_some();
        let bytes = match kind {
            ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Zero | ConstantKind::Null => return Ok(()),
            ConstantKind::Bytes(bytes) => bytes.to_vec(),
            ConstantKind::Aggregate(members) if is_of_pointers || self.types.shape(ty).is_none() => {
                let whole = self.flat(ty)?;
                for (index, &member) in members.iter().enumerate() {
                    let stride = self.flat(self.pools.constants[member].ty)?.size;
                    self.lay_down(
                        member,
                        offset + whole.field_offsets.get(index).copied().unwrap_or(index as u64 * stride),
                        data,
                    )?;
                }
                return Ok(());
            }
            ConstantKind::Global(_) | ConstantKind::Expr(_) if self.is_narrow(ty) || self.w.is_shader() => {
                return refuse("an initializer can hold addresses only of global and constant memory");
            }
            ConstantKind::Global(_) | ConstantKind::Expr(_) => {
                let (symbol, addend) = self.evaluate(constant.into())?;
                data.addresses
                    .extend(symbol.map(|slot| (offset, self.w.reference_index(Referent::Symbol(slot), false))));
                addend.to_le_bytes()[..self.types.int_bits(ty).unwrap_or(64).div_ceil(8) as usize].to_vec()
            }
            _ => self.constant_bytes(constant, ty)?,
        };
        match data.pieces.last_mut() {
            Some(last) if offset - last.offset <= last.bytes.len() as u64 + MAX_GAP => {
                last.bytes.resize((offset - last.offset) as usize, 0);
                last.bytes.extend(bytes);
            }
            _ => data.pieces.push(Piece { offset, bytes }),
        }
        Ok(())
    }

    /// A constant as a number of up to 64 bits, or as so many bytes from a variable.
    fn evaluate(&mut self, value: Value) -> Outcome<(Option<SymbolSlot>, u64)> {
        let unsupported =
            || refuse("for Vulkan, an address in an initializer must be a variable's plus a constant, in 64 bits");
        let ty = self.type_of(value);
        let bits @ ..=64 = self.types.int_bits(ty).or(self.types.address_space(ty).map(|_| 64)).unwrap_or(u32::MAX)
        else {
            return unsupported();
        };
        let (symbol, number) = match self.pools.constant_kind(value) {
            Some(ConstantKind::Int(integer)) => (None, integer.low_bits(bits) as u64),
            Some(ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison) => (None, 0),
            Some(&ConstantKind::Global(slot)) => match (self.symbol)(slot) {
                &Declaration::Variable { address_space, .. }
                    if let StorageClass::CrossWorkgroup | StorageClass::UniformConstant =
                        self.machine.variable_class(address_space)? =>
                {
                    (Some(slot), 0)
                }
                Declaration::Variable { .. } => {
                    return refuse("an initializer can hold addresses only of global and constant memory");
                }
                _ => return self.value(value).map(|_| (None, 0)),
            },
            Some(ConstantKind::Expr(it)) => match (it.op, self.evaluate(it.operands[0])?) {
                (Op::Cast(CastOp::SExt, _), _) => return unsupported(),
                (Op::Cast(..), same) => same,
                (Op::GetElementPtr { source, .. }, (symbol, start)) => {
                    (symbol, self.stepped(start, source, &it.operands[1..])?)
                }
                (Op::Binary(op, _), (symbol, left)) => match (op, symbol, self.evaluate(it.operands[1])?) {
                    (BinaryOp::Add, None, (symbol, right)) | (BinaryOp::Add, symbol, (None, right)) => {
                        (symbol, left.wrapping_add(right))
                    }
                    (BinaryOp::Sub, _, (None, right)) => (symbol, left.wrapping_sub(right)),
                    (BinaryOp::Sub, _, (same, right)) if same == symbol => (None, left.wrapping_sub(right)),
                    (BinaryOp::Xor, None, (None, right)) => (None, left ^ right),
                    _ => return unsupported(),
                },
                _ => return unsupported(),
            },
            _ => return unsupported(),
        };
        if symbol.is_some() && bits < 64 { unsupported() } else { Ok((symbol, number & u64::MAX >> (64 - bits))) }
    }

    fn stepped(&mut self, mut offset: u64, mut ty: Type, indices: &[Value]) -> Outcome<u64> {
        for (number, &index) in indices.iter().enumerate() {
            let Some(index) = self.pools.small_integer(index) else {
                return refuse("an index in an initializer must be a plain number");
            };
            let field = self.flat(ty)?.field_offsets.get(index as usize).copied().filter(|_| number > 0);
            ty = match self.types[ty] {
                _ if number == 0 => ty,
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } => element,
                _ => self.types.member(ty, index as u64).unwrap_or(ty),
            };
            offset = offset.wrapping_add(field.unwrap_or((index as u64).wrapping_mul(self.flat(ty)?.size)));
        }
        Ok(offset)
    }
}
