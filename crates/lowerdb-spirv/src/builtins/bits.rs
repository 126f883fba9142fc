//! Counting, moving and reversing bits, and dot products of bytes.

use rspirv::spirv::{Capability, Op, OpenclStd100Op as Cl, PackedVectorFormat};

use super::{Action, Call, Table, core, form};
use crate::code::{Word, words};
use crate::writer::{Outcome, Sign, Ty, Val, Writer, refuse};

const FIELDS: [(&str, &str, super::Form, Op); 3] = [
    ("bitfield_insert", "BitFieldInsert", form!(Int: Int, Int, Count, Count), Op::BitFieldInsert),
    ("bitfield_extract_signed", "BitFieldSExtract", form!(Int: Int, Count, Count), Op::BitFieldSExtract),
    ("bitfield_extract_unsigned", "BitFieldUExtract", form!(Int: Int, Count, Count), Op::BitFieldUExtract),
];

pub(super) fn opencl(table: &mut Table) {
    use Sign::{Signed, Unsigned};
    FIELDS.into_iter().for_each(|(name, _, form, op)| table.add(name, form, core(op)));
    table.add("bit_reverse", form!(Int: Int), reverse(1));
    let by_name = |w: &mut Writer, call: &Call| {
        dot(w, call, [call.sign(), call.name.element(1).map_or(Signed, |element| element.sign)])
    };
    table.add("dot", form!(U32: Int, Int), by_name);
    table.add("dot_acc_sat", form!(U32: Int, Int, U32), by_name);
    for (name, signs) in [
        ("ss_int", [Signed; 2]),
        ("su_int", [Signed, Unsigned]),
        ("us_int", [Unsigned, Signed]),
        ("uu_uint", [Unsigned; 2]),
    ] {
        let action = move |w: &mut Writer, call: &Call| dot(w, call, signs);
        table.add_joined(&["dot_4x8packed_", name], form!(U32: Word, Word), action);
        table.add_joined(&["dot_acc_sat_4x8packed_", name], form!(U32: Word, Word, U32), action);
    }
}

pub(super) fn spirv(table: &mut Table) {
    FIELDS.into_iter().for_each(|(_, name, form, op)| table.add(name, form, core(op)));
    table.add("BitReverse", form!(Int: Int), reverse(1));
    table.add("BitCount", form!(Int: Int), core(Op::BitCount));
}

pub(super) fn llvm(table: &mut Table) {
    table.add("ctpop", form!(Int: Int), core(Op::BitCount));
    for (name, op) in [("ctlz", Cl::clz), ("cttz", Cl::ctz)] {
        table.add(name, form!(Int: Int, Bool), move |w: &mut Writer, call: &Call| {
            Ok(w.extended(op, call.generic, call.first::<1>()))
        });
    }
    table.add("bitreverse", form!(Int: Int), reverse(1));
    table.add("bswap", form!(Int: Int), reverse(8));
    table.add("fshl", form!(Int: Int, Int, Int), |w: &mut Writer, call: &Call| Ok(funnel(w, call.first(), true)));
    table.add("fshr", form!(Int: Int, Int, Int), |w: &mut Writer, call: &Call| Ok(funnel(w, call.first(), false)));
}

/// Reverses the order of runs of so many bits, by swapping ever larger neighbours. `OpBitReverse` needs an extension.
fn reverse(run: u32) -> impl Action {
    move |w: &mut Writer, call: &Call| {
        let widths = (run.ilog2()..call.generic.bits().ilog2()).map(|power| 1u64 << power);
        Ok(widths.fold(call.arguments[0], |value, width| {
            let low_halves = u64::MAX / ((1 << width) + 1);
            let (low, lowered) =
                (w.binary_with(Op::BitwiseAnd, value, low_halves), w.binary_with(Op::ShiftRightLogical, value, width));
            let (raised, high) =
                (w.binary_with(Op::ShiftLeftLogical, low, width), w.binary_with(Op::BitwiseAnd, lowered, low_halves));
            w.binary(Op::BitwiseOr, raised, high)
        }))
    }
}

/// The half that leaves is shifted in two steps, so that neither is by the whole width.
fn funnel(w: &mut Writer, [high, low, amount]: [Val; 3], is_left: bool) -> Val {
    if is_left && high.id == low.id {
        return w.extended(Cl::rotate, high.ty, [high, amount]);
    }
    let (mut halves, last) =
        ([(high, Op::ShiftLeftLogical), (low, Op::ShiftRightLogical)], u64::from(high.ty.bits() - 1));
    halves.rotate_left((!is_left).into());
    let [(staying, towards), (leaving, away)] = halves;
    let amount = w.binary_with(Op::BitwiseAnd, amount, last);
    let (rest, first_step) = (w.binary_with(Op::BitwiseXor, amount, last), w.binary_with(away, leaving, 1));
    let (kept, gained) = (w.binary(towards, staying, amount), w.binary(away, first_step, rest));
    w.binary(Op::BitwiseOr, kept, gained)
}

fn dot(w: &mut Writer, call: &Call, signs: [Sign; 2]) -> Outcome {
    let is_packed = call.generic == Ty::I32;
    if !is_packed && call.generic != Ty::I8.with_lanes(4) {
        return refuse("a dot product of integers takes four bytes");
    }
    w.need(if is_packed { Capability::DotProductInput4x8BitPacked } else { Capability::DotProductInput4x8Bit });
    let ([first, second], sum) = (call.first(), call.arguments.get(2).copied());
    let (ops, operands) = match signs {
        [Sign::Signed, Sign::Signed] => ([Op::SDot, Op::SDotAccSat], words![first, second]),
        [Sign::Unsigned, Sign::Unsigned] => ([Op::UDot, Op::UDotAccSat], words![first, second]),
        [Sign::Signed, Sign::Unsigned] => ([Op::SUDot, Op::SUDotAccSat], words![first, second]),
        [Sign::Unsigned, Sign::Signed] => ([Op::SUDot, Op::SUDotAccSat], words![second, first]),
    };
    let format = is_packed.then_some(Word::Literal(PackedVectorFormat::PackedVectorFormat4x8Bit as u32));
    call.write(w, ops[usize::from(sum.is_some())], operands.into_iter().chain(sum.map(Word::from)).chain(format))
}
