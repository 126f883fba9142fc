//! NVIDIA's intrinsics on a warp.

use rspirv::spirv::{BuiltIn, Op};

use crate::builtins::{Call, Table, form, launch_id};
use crate::shader::expr::Expr;
use crate::writer::{Outcome, Peers, Ty, Val, Writer};

const LANES: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Shuffle {
    Index,
    Up,
    Down,
    Butterfly,
}

type Formula = for<'a> fn(Expr<'a>) -> Expr<'a>;

/// From a lane's own bit.
const MASKS: [(&str, Formula); 5] = [
    ("eq", |own| own),
    ("lt", |own| own - 1),
    ("le", |own| own | (own - 1)),
    ("ge", |own| !(own - 1)),
    ("gt", |own| !(own | (own - 1))),
];

pub(super) fn intrinsics(table: &mut Table) {
    let register = "nvvm.read.ptx.sreg.";
    table.add_joined(&[register, "warpsize"], form!(U32:), |w: &mut Writer, _: &Call| Ok(w.int(Ty::I32, LANES)));
    table.add_joined(&[register, "laneid"], form!(U32:), |w: &mut Writer, _: &Call| Ok(w.warp_lane()));
    table.add_joined(&[register, "warpid"], form!(U32:), |w: &mut Writer, _: &Call| {
        let index = launch_id(w, BuiltIn::LocalInvocationIndex, 0, Ty::I32);
        Ok(w.binary_with(Op::UDiv, index, LANES))
    });
    for (name, mask) in MASKS {
        table.add_joined(&[register, "lanemask.", name], form!(U32:), move |w: &mut Writer, _: &Call| {
            let lane = w.warp_lane();
            Ok(w.compute([lane], |[lane]| mask(lane.like(1) << lane)))
        });
    }
    table.add("nvvm.activemask", form!(U32:), |w: &mut Writer, _: &Call| {
        let always = w.int(Ty::BOOL, 1);
        Ok(ballot(w, Peers::Incidental, always))
    });
    table.add("nvvm.bar.warp.sync", form!(Void: U32), |w: &mut Writer, call: &Call| {
        Ok(w.warp_barrier(split(call, 0).0))
    });
    for (name, kind) in
        [("idx", Shuffle::Index), ("up", Shuffle::Up), ("down", Shuffle::Down), ("bfly", Shuffle::Butterfly)]
    {
        let action = move |w: &mut Writer, call: &Call| shuffle(w, call, kind);
        table.add_joined(&["nvvm.shfl.sync.", name], form!(Number: U32, Number, U32, U32), action);
        table.add_joined(&["nvvm.shfl.", name], form!(Number: Number, U32, U32), action);
    }
    for name in ["ballot", "any", "all", "uni"] {
        let action = move |w: &mut Writer, call: &Call| Ok(vote(w, call, name));
        let forms = if name == "ballot" {
            [form!(U32: U32, Bool), form!(U32: Bool)]
        } else {
            [form!(Bool: U32, Bool), form!(Bool: Bool)]
        };
        table.add_joined(&["nvvm.vote.", name, ".sync"], forms[0], action);
        table.add_joined(&["nvvm.vote.", name], forms[1], action);
    }
}

/// Takes off the mask before the last arguments, which the older forms lack.
fn split<'a>(call: &Call<'a>, count: usize) -> (Peers, &'a [Val]) {
    let (mask, rest) = call.arguments.split_at(call.arguments.len() - count);
    (mask.first().map_or(Peers::Active, |&mask| Peers::Masked(mask)), rest)
}

fn ballot(w: &mut Writer, peers: Peers, vote: Val) -> Val {
    let votes = w.warp_ballot(peers, vote);
    w.compute([votes], |[votes]| votes.resized(Ty::I32))
}

fn vote(w: &mut Writer, call: &Call, name: &str) -> Val {
    let (peers, own) = split(call, 1);
    let nobody = |w: &mut Writer, says: bool| {
        let vote = if says { own[0] } else { w.op(Op::LogicalNot, Ty::BOOL, [own[0]]) };
        let votes = ballot(w, peers, vote);
        w.compare_with(Op::IEqual, votes, 0)
    };
    match name {
        "ballot" => ballot(w, peers, own[0]),
        "all" => nobody(w, false),
        "any" => {
            let none = nobody(w, true);
            w.op(Op::LogicalNot, Ty::BOOL, [none])
        }
        _ => {
            let [all, none] = [false, true].map(|says| nobody(w, says));
            w.binary(Op::LogicalOr, all, none)
        }
    }
}

/// The last argument holds a limit for the source in its low byte, and in the next the bits that name a segment. A lane
/// whose source is past the limit gets its own value.
fn shuffle(w: &mut Writer, call: &Call, kind: Shuffle) -> Outcome {
    let ((peers, arguments), lane) = (split(call, 3), w.warp_lane());
    let source = w.compute([lane, arguments[1], arguments[2]], |[lane, by, packed]| {
        let (by, segment) = (by & (LANES - 1), packed >> 8 & (LANES - 1));
        let limit = lane & segment | packed & (LANES - 1) & !segment;
        let source = match kind {
            Shuffle::Index => lane & segment | by & !segment,
            Shuffle::Up => lane - by,
            Shuffle::Down => lane + by,
            Shuffle::Butterfly => lane ^ by,
        };
        source.unless(if kind == Shuffle::Up { source.lt(limit) } else { source.gt(limit) }, lane)
    });
    Ok(w.warp_shuffle(peers, arguments[0], source))
}
