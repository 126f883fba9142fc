//! The relational functions.

use rspirv::spirv::Op;

use super::{Call, Table, core, form};
use crate::writer::{Outcome, Ty, Val, Writer};

const TESTS: [(&str, &str, Op); 5] = [
    ("isfinite", "IsFinite", Op::IsFinite),
    ("isinf", "IsInf", Op::IsInf),
    ("isnan", "IsNan", Op::IsNan),
    ("isnormal", "IsNormal", Op::IsNormal),
    ("signbit", "SignBitSet", Op::SignBitSet),
];

const COMPARISONS: [(&str, &str, Op); 9] = [
    ("isequal", "FOrdEqual", Op::FOrdEqual),
    ("isnotequal", "FUnordNotEqual", Op::FUnordNotEqual),
    ("isgreater", "FOrdGreaterThan", Op::FOrdGreaterThan),
    ("isgreaterequal", "FOrdGreaterThanEqual", Op::FOrdGreaterThanEqual),
    ("isless", "FOrdLessThan", Op::FOrdLessThan),
    ("islessequal", "FOrdLessThanEqual", Op::FOrdLessThanEqual),
    ("islessgreater", "LessOrGreater FOrdNotEqual", Op::FOrdNotEqual),
    ("isordered", "Ordered", Op::Ordered),
    ("isunordered", "Unordered", Op::Unordered),
];

const REDUCTIONS: [(&str, &str, Op); 2] = [("any", "Any", Op::Any), ("all", "All", Op::All)];

pub(super) fn opencl(table: &mut Table) {
    TESTS.into_iter().for_each(|(name, _, op)| table.add(name, form!(Mask: Float), core(op)));
    COMPARISONS.into_iter().for_each(|(name, _, op)| table.add(name, form!(Mask: Float, Float), core(op)));
    for (name, _, op) in REDUCTIONS {
        table.add(name, form!(Condition: Int), move |w: &mut Writer, call: &Call| {
            let highest_bits = w.compare_with(Op::SLessThan, call.arguments[0], 0);
            reduce(w, op, highest_bits)
        });
    }
}

/// C has no vector of booleans, so there one is a vector of bytes.
pub(super) fn spirv(table: &mut Table) {
    for (_, name, op) in TESTS {
        table.add(name, form!(Bools: Float), core(op));
        table.add(name, form!(Mask: Float), core(op));
    }
    for (_, name, op) in COMPARISONS {
        table.add(name, form!(Bools: Float, Float), core(op));
        table.add(name, form!(Mask: Float, Float), core(op));
    }
    for (_, name, op) in REDUCTIONS {
        table.add(name, form!(Bool: Logical), move |w: &mut Writer, call: &Call| reduce(w, op, call.arguments[0]));
        table.add(name, form!(Bool: Int), move |w: &mut Writer, call: &Call| {
            let lanes = w.compare_with(Op::INotEqual, call.arguments[0], 0);
            reduce(w, op, lanes)
        });
    }
}

fn reduce(w: &mut Writer, op: Op, lanes: Val) -> Outcome {
    Ok(if lanes.ty.is_vector() { w.op(op, Ty::BOOL, [lanes]) } else { lanes })
}
