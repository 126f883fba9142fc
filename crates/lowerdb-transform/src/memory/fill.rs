//! The values that a `memset` stores: its byte, repeated to the width of each type.

use lowerdb_ir::{BinaryOp, CastOp, ConstantKind, Flags, Op, Type, Types, Value};
use smallvec::SmallVec;

use super::plan::Step;
use crate::writer::Writer;

pub(super) struct Fills<'a> {
    types: &'a Types,
    byte: Value,
    made: SmallVec<[(Type, Value); 4]>,
}

fn repeated(byte: u8, bits: u32) -> u128 {
    u128::from_ne_bytes([byte; 16]) >> (128 - bits)
}

impl<'a> Fills<'a> {
    pub(super) fn new(types: &'a Types, byte: Value) -> Self {
        Self { types, byte, made: SmallVec::new() }
    }

    /// Makes every value that the steps store, so that none is computed in a loop.
    pub(super) fn prepare(&mut self, writer: &mut Writer, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Access { ty, .. } => _ = self.of(writer, *ty),
                Step::Loop(inner) => self.prepare(writer, &inner.body),
            }
        }
    }

    pub(super) fn of(&mut self, writer: &mut Writer, ty: Type) -> Value {
        if let Some(&(_, value)) = self.made.iter().find(|made| made.0 == ty) {
            return value;
        }
        let value = match writer.builder().function.pools.integer(self.byte).map(|byte| byte.low_bits(8) as u8) {
            Some(0) => writer.builder().function.pools.zero(self.types, ty).into(),
            Some(byte) => self.constant(writer, ty, byte),
            None => self.computed(writer, ty),
        };
        self.made.push((ty, value));
        value
    }

    fn bits(&self, ty: Type) -> u32 {
        self.types.primitive_bits(ty).expect("only zero is stored as anything but numbers") as u32
    }

    fn constant(&mut self, writer: &mut Writer, ty: Type, byte: u8) -> Value {
        let kind = match self.types.split_vector(ty) {
            (lane, Some(_)) => ConstantKind::Splat(self.of(writer, lane).as_constant().expect("the byte is one")),
            _ if self.types.float_kind(ty).is_some() => ConstantKind::Float([0, repeated(byte, self.bits(ty)) as u64]),
            _ => return writer.builder().int(self.bits(ty), repeated(byte, self.bits(ty)) as i128),
        };
        writer.builder().function.pools.constant(ty, kind).into()
    }

    fn computed(&mut self, writer: &mut Writer, ty: Type) -> Value {
        match self.types.split_vector(ty) {
            (lane, shape @ Some(_)) => {
                let (lane, first) = (self.of(writer, lane), writer.int(32, 0));
                let pools = &mut writer.builder().function.pools;
                let poison = pools.poison(ty).into();
                let mask = pools.zero(self.types, self.types.shaped(Type::I32, shape)).into();
                let single = writer.push(Op::InsertElement, ty, &[poison, lane, first]);
                writer.push(Op::ShuffleVector, ty, &[single, poison, mask])
            }
            _ if self.types.float_kind(ty).is_some() => {
                let bits = self.of(writer, self.types.int(self.bits(ty)));
                writer.cast(CastOp::Bitcast, bits, ty)
            }
            _ if ty == Type::I8 => self.byte,
            _ => {
                let (wide, ones) = (writer.cast(CastOp::ZExt, self.byte, ty), self.constant(writer, ty, 1));
                writer.binary(BinaryOp::Mul, Flags::NUW, wide, ones)
            }
        }
    }
}
