//! Recognizes the instructions that read an id or a size.

use lowerdb_ir::{Inst, Op, Value};
use lowerdb_target::{Dimension, IdRead, id_load};

use super::LaunchBounds;
use crate::{IntRange, Subject};

/// What an instruction with an integer result reads, if it is a call of a built-in or a load of a launch's parameters.
pub fn id_read(subject: Subject, inst: Inst) -> Option<IdRead> {
    let Subject { types, rules, environment, function } = subject;
    let (body, callee_name) = (&function.body, |inst| environment.callee_name(function, inst));
    let bits = types.int_bits(body[inst].ty).filter(|bits| (16..=64).contains(bits))?;
    match body[inst].op {
        // A narrower result is not the built-in's, whatever the name.
        Op::Call(_) if bits >= 32 => rules.id_read(callee_name(inst)?),
        Op::Load(_) => {
            let (base, offset) = constant_offset(subject, body.operands(inst)[0])?;
            id_load(callee_name(base)?, offset, bits, environment.module.amdhsa_code_object_version)
        }
        _ => None,
    }
}

/// The instruction that a pointer is at a constant number of bytes from, through a few steps over bytes or integers.
fn constant_offset(subject: Subject, mut pointer: Value) -> Option<(Inst, i64)> {
    let (Subject { types, function, .. }, mut offset) = (subject, 0i64);
    for _ in 0..4 {
        let inst = pointer.as_inst()?;
        let (Op::GetElementPtr { source, .. }, &[base, index]) = (function.body[inst].op, function.body.operands(inst))
        else {
            return Some((inst, offset));
        };
        let stride = types.int_bits(source).filter(|bits| [8, 16, 32].contains(bits))? / 8;
        offset = offset.checked_add(function.pools.small_integer(index)?.checked_mul(stride.into())?)?;
        pointer = base;
    }
    None
}

impl LaunchBounds {
    /// The values that a read can give, where `argument` is the range of its dimension argument if it has one.
    pub fn range(&self, read: IdRead, argument: Option<IntRange>, bits: u32) -> IntRange {
        let full = IntRange::full(bits);
        let (least, most) = argument.map_or((0, u128::MAX), IntRange::unsigned_bounds);
        let dimensions = match read.dimension {
            Dimension::Fixed(dimension) => dimension..=dimension,
            Dimension::Argument if most >= 3 => return full,
            Dimension::Argument | Dimension::AnyArgument => least.min(3) as usize..=most.min(3) as usize,
        };
        let each = dimensions.map(|dimension| self.of(read.quantity, dimension));
        let (min, max) = each.fold((u64::MAX, 0), |(min, max), bounds| (min.min(bounds.0), max.max(bounds.1)));
        // The register or type holds the true value, so that lies below its limit too.
        let limit = full.unsigned_bounds().1;
        if u128::from(min) > limit { full } else { IntRange::new(bits, min.into(), limit.min(max.into())) }
    }
}
