//! The lanes of vectors, and the members of structs and arrays.

use lowerdb_ir::{ConstantKind, Op, Type, Value};
use rspirv::spirv::Op as Spv;
use smallvec::SmallVec;

use super::Translator;
use crate::code::{Word, words};
use crate::writer::{Outcome, Refused, Sign, Ty, refuse};

/// A lane of a shuffle that may hold anything.
const UNDEFINED: u32 = u32::MAX;

impl Translator<'_> {
    pub(super) fn member_access(&mut self, op: Op, result: Ty, operands: &[Value]) -> Outcome {
        let (whole, inserts) = (self.value(operands[0])?, matches!(op, Op::InsertElement | Op::InsertValue(_)));
        let member = inserts.then(|| self.value(operands[1])).transpose()?;
        let path: SmallVec<[u32; 4]> = match op {
            Op::ExtractValue(path) | Op::InsertValue(path) => self.body.paths[path].clone(),
            _ => {
                let index = self.value(operands[operands.len() - 1])?;
                match self.w.known(index) {
                    Some(lane) if lane < self.lanes(self.type_of(operands[0])).into() => [lane as u32][..].into(),
                    Some(_) => return Ok(self.w.undef(result)),
                    None if !whole.ty.is_vector() || !index.ty.is_number() => {
                        return self.no_such_type(self.type_of(operands[0]));
                    }
                    None => {
                        let index =
                            if index.ty.is_bool() { self.w.resize(index, Ty::I32, Sign::Unsigned) } else { index };
                        let op = if inserts { Spv::VectorInsertDynamic } else { Spv::VectorExtractDynamic };
                        return Ok(self.w.op(op, result, [whole].into_iter().chain(member).chain([index])));
                    }
                }
            }
        };
        let ty = path.iter().try_fold(whole.ty, |ty, &index| self.w.member(ty, index.into())).ok_or(Refused(None))?;
        let path = path.into_iter().map(Word::from);
        Ok(match member.map(|member| self.w.coerce(member, ty)) {
            Some(member) => self.w.op(Spv::CompositeInsert, result, words![member, whole].into_iter().chain(path)),
            None => self.w.op(Spv::CompositeExtract, ty, words![whole].into_iter().chain(path)),
        })
    }

    pub(super) fn shuffle(&mut self, ty: Type, result: Ty, operands: &[Value]) -> Outcome {
        let ([first, second], width) = (self.values(operands)?, self.lanes(self.type_of(operands[0])));
        let open = if self.w.avoids_undefined { 0 } else { UNDEFINED };
        let lane = |it| self.pools.small_integer(it).map_or(open, |lane| lane as u32);
        let mask: SmallVec<[u32; 16]> = match self.pools.constant_kind(operands[2]) {
            Some(ConstantKind::Aggregate(lanes)) => lanes.iter().map(|&it| lane(it.into())).collect(),
            Some(&ConstantKind::Splat(only)) => SmallVec::from_elem(lane(only.into()), self.lanes(ty) as usize),
            Some(ConstantKind::Zero) => SmallVec::from_elem(0, self.lanes(ty) as usize),
            Some(ConstantKind::Undef | ConstantKind::Poison) => return Ok(self.w.undef(result)),
            _ => return refuse("the mask of a `shufflevector` must be a list of lanes"),
        };
        if result.is_vector() && first.ty.is_vector() {
            let operands = words![first, second].into_iter().chain(mask.into_iter().map(Word::from));
            return Ok(self.w.op(Spv::VectorShuffle, result, operands));
        }
        let element = self.value_type(self.types.scalar(ty))?;
        self.fill(result, |this, index| {
            Ok(match mask[index] {
                UNDEFINED => this.w.undef(element),
                lane => this.w.extract(if lane < width { first } else { second }, lane % width),
            })
        })
    }

    fn lanes(&self, vector: Type) -> u32 {
        self.types.shape(vector).map_or(1, |shape| shape.lanes)
    }
}
