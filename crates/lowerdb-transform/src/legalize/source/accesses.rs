//! Loads and stores, plain and masked. No target has a masked access, so one becomes a branch for each lane.

use lowerdb_analysis::common_alignment;
use lowerdb_ir::{Access, Align, CastOp, Flags, Function, Inst, Op, Type, Types, Value};

use super::{Legalizer, Outcome};
use crate::legalize::emit::{Pick, Place, Regs, Sign};
use crate::legalize::intrinsics::{Addresses, MaskedAccess};
use crate::legalize::refusals::{self, Reason};
use crate::writer::ACCESS_KINDS;

/// Besides those of any access, the attachments that the pieces of a load or of a store keep.
const OWN_KINDS: [&[u8]; 3] = [b"amdgpu.noclobber", b"invariant.load", b"DIAssignID"];

/// The type that an instruction accesses atomically.
#[inline]
pub(in crate::legalize) fn atomic_type(function: &Function, inst: Inst) -> Option<Type> {
    let operand = |index: usize| function.value_type(function.body.operands(inst)[index]);
    match function.body[inst].op {
        Op::Load(Access { atomic: Some(_), .. }) => Some(function.body[inst].ty),
        Op::Store(Access { atomic: Some(_), .. }) => Some(operand(0)),
        Op::AtomicRmw(..) | Op::CmpXchg { .. } => Some(operand(1)),
        _ => None,
    }
}

/// Whether an instruction takes a vector of `i1` as packed bits, which no target does even where the vector is legal.
#[inline]
pub(in crate::legalize) fn packs_masks(types: &Types, function: &Function, inst: Inst) -> bool {
    let is_mask = |ty| matches!(types.split_vector(ty), (Type::I1, Some(_)));
    matches!(function.body[inst].op, Op::Load(_) | Op::Store(_) | Op::Cast(CastOp::Bitcast, _))
        && (is_mask(function.body[inst].ty) || is_mask(function.value_type(function.body.operands(inst)[0])))
}

/// The arguments of a masked access.
struct MaskedCall {
    pointer: Value,
    align: u64,
    mask: Value,
    /// What is stored, or what the lanes that are not loaded hold.
    data: Value,
}

impl Legalizer<'_> {
    /// What an access that states no alignment has.
    fn usual_align(&self, ty: Type) -> u64 {
        let align = |ty| self.emit.facts.flattened(ty).map_or(1, |flat| flat.align);
        // Without a data layout, a vector may be aligned as little as its lanes.
        if self.emit.stride(ty).is_some() { align(ty) } else { align(ty).min(align(self.types.scalar(ty))) }
    }

    fn place(&mut self, inst: Inst, pointer: Value, align: u64) -> Place {
        let attachments =
            self.emit.writer.attachments_named(inst, |name| ACCESS_KINDS.contains(&name) || OWN_KINDS.contains(&name));
        Place { pointer, align, is_volatile: false, is_in_bounds: true, attachments }
    }

    pub(super) fn access(&mut self, inst: Inst, access: Access) -> Result<Outcome, Reason> {
        let (stored, pointer) = match *self.body.operands(inst) {
            [value, pointer] => (Some(value), pointer),
            ref operands => (None, operands[0]),
        };
        let ty = stored.map_or(self.body[inst].ty, |value| self.type_of(value));
        if ty == Type::I8 {
            return Ok(Outcome::Boundary);
        }
        refusals::check_byte_order(self.subject, self.body[inst].op.keyword(), ty)?;
        let (pointer, align) = (self.whole(pointer), access.align.map_or_else(|| self.usual_align(ty), Align::bytes));
        let place = Place { is_volatile: access.volatile, ..self.place(inst, pointer, align) };
        Ok(self.access_all(ty, stored, place))
    }

    /// A store if there is a value, else a load.
    fn access_all(&mut self, ty: Type, stored: Option<Value>, place: Place) -> Outcome {
        Outcome::Replaced(match stored.map(|value| self.span(value)) {
            Some(span) => {
                self.emit.store(ty, &self.values[span], place);
                self.values.add(&[])
            }
            None => self.values.gather(|regs| self.emit.load(ty, place, regs)),
        })
    }

    /// Up to LLVM 21 an argument gave the alignment, and since then an attribute does.
    fn masked_call(&self, inst: Inst, MaskedAccess { stores, addresses }: MaskedAccess) -> Option<MaskedCall> {
        let (pools, site) = (&self.subject.function.pools, &self.body.calls[self.body[inst].op.call()?]);
        let (pointer, align, mask, data) = match (stores, self.body.arguments(inst)) {
            (false, &[pointer, mask, data]) | (true, &[data, pointer, mask]) => {
                let attributes = self.body.argument_attributes[site.argument_attributes][usize::from(stores)];
                (pointer, pools[attributes].align(), mask, data)
            }
            (false, &[pointer, align, mask, data]) | (true, &[data, pointer, align, mask]) => {
                (pointer, Align::new(pools.small_integer(align)? as u64), mask, data)
            }
            _ => return None,
        };
        let (ty, (address, address_shape)) = (self.type_of(data), self.types.split_vector(self.type_of(pointer)));
        let shape = Some(self.types.shape(ty)?);
        let is_well_formed = self.body[inst].ty == if stores { Type::VOID } else { ty }
            && self.type_of(mask) == self.types.shaped(Type::I1, shape)
            && self.types.address_space(address).is_some()
            && address_shape == shape.filter(|_| addresses == Addresses::Scattered);
        is_well_formed.then(|| MaskedCall { pointer, align: align.map_or(1, Align::bytes), mask, data })
    }

    /// `None` if the call does not have the intrinsic's form.
    pub(super) fn masked(&mut self, inst: Inst, family: &str, access: MaskedAccess) -> Result<Option<Outcome>, Reason> {
        let Some(call) = self.masked_call(inst, access) else { return Ok(None) };
        let (ty, element) = (self.type_of(call.data), self.types.scalar(self.type_of(call.data)));
        refusals::check_byte_order(self.subject, family, ty)?;
        if access.addresses == Addresses::Contiguous && !self.emit.width(element).is_multiple_of(8) {
            return Err(refusals::unsupported(self.types, family, ty, "its lanes share their bytes"));
        }
        let (pointers, mask) = (self.scalars(call.pointer), self.scalars(call.mask));
        let mut base = self.place(inst, pointers[0].value, call.align);
        if access.addresses == Addresses::Contiguous && mask.iter().all(|&it| self.emit.constant(it) == Some(1)) {
            return Ok(Some(self.access_all(ty, access.stores.then_some(call.data), base)));
        }

        base.is_in_bounds = false;
        let (data, mut picks) = (self.scalars(call.data), Vec::new());
        for ((own, &is_enabled), lane) in data.chunks(data.len() / mask.len()).zip(&mask).zip(0..) {
            let otherwise = if access.stores { &[] } else { own };
            let loaded = self.emit.only_if(is_enabled, otherwise, |emit| {
                let place = match access.addresses {
                    Addresses::Contiguous => emit.lane_place(base, element, lane),
                    Addresses::Scattered => Place { pointer: pointers[lane as usize].value, ..base },
                    Addresses::Packed => base,
                };
                let mut regs = Vec::new();
                if access.stores {
                    emit.store(element, own, place)
                } else {
                    emit.load(element, place, &mut regs)
                }
                Regs::from_vec(regs)
            });
            picks.extend(loaded.into_iter().map(Pick::from));
            if access.addresses == Addresses::Packed {
                let (step, op) = (
                    self.emit.resize(is_enabled, 32, Sign::Unsigned),
                    Op::GetElementPtr { source: element, flags: Flags::empty() },
                );
                base.pointer = self.emit.push(op, pointers[0].ty, &[base.pointer, step.value]).value;
                base.align = self.emit.stride(element).map_or(1, |size| common_alignment(base.align, size));
            }
        }
        Ok(Some(Outcome::Replaced(if access.stores { self.values.add(&[]) } else { self.built(ty, &picks) })))
    }
}
