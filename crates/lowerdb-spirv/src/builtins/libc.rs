//! The functions of C that LLVM and rustc call without being asked to, and expect every target to have.

use rspirv::spirv::Op;

use super::{Call, Table, form};
use crate::writer::{Outcome, Ty, Writer};

pub(super) fn functions(table: &mut Table) {
    table.add("memcmp bcmp", form!(U32: Generic, Generic, Size), compare);
}

/// Gives the difference of the first bytes that have one.
fn compare(w: &mut Writer, call: &Call) -> Outcome {
    let ([left, right, length], start, equal) = (call.first(), w.zero(w.size), w.u32(0));
    let has_bytes = w.compare_with(Op::INotEqual, length, 0);
    let selection = w.open_if(has_bytes, false);
    let (open, phis) = w.open_loop(&[start]);
    let bytes = [left, right].map(|pointer| {
        let place = w.step(pointer, phis[0], true);
        w.load(Ty::I8, place, Some(1), false)
    });
    let difference = w.compute(bytes, |[left, right]| left.resized(Ty::I32) - right.resized(Ty::I32));
    let next = w.binary_with(Op::IAdd, phis[0], 1);
    let goes_on =
        w.compute([difference, next, length], |[difference, next, length]| difference.equals(0) & next.below(length));
    w.close_loop(open, &[next], goes_on, false);
    let ends = w.close_if(selection);
    Ok(w.merge(ends, difference, equal))
}
