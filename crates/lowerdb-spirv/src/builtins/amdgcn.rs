//! AMD's intrinsics.

use rspirv::spirv::{BuiltIn, OpenclStd100Op as Cl, Scope, StorageClass};

use super::floats::classify;
use super::nvvm::is_in;
use super::work_items::add_axes;
use super::{Call, Table, extended, form};
use crate::writer::{Peers, Sign, Ty, Val, Writer};

/// They only steer the order and the timing of instructions.
const HINTS: &str = "amdgcn.s.waitcnt amdgcn.s.setprio amdgcn.s.sleep amdgcn.s.nop amdgcn.sched.barrier \
    amdgcn.sched.group.barrier amdgcn.iglp.opt";

pub(super) fn intrinsics(table: &mut Table) {
    add_axes(table, "amdgcn.workitem.id", BuiltIn::LocalInvocationId);
    add_axes(table, "amdgcn.workgroup.id", BuiltIn::WorkgroupId);
    table.add(HINTS, form!(Void: Rest), |_: &mut Writer, _: &Call| Ok(Val::NOTHING));
    table.add("amdgcn.s.barrier", form!(Void:), |w: &mut Writer, _: &Call| {
        let group = w.u32(Scope::Workgroup as u32);
        Ok(w.full_barrier(group))
    });
    table.add("amdgcn.is.shared", form!(Bool: Generic), is_in(StorageClass::Workgroup));
    table.add("amdgcn.is.private", form!(Bool: Generic), is_in(StorageClass::Function));
    for (name, op) in [("sqrt", Cl::sqrt), ("rsq", Cl::rsqrt), ("exp2", Cl::exp2), ("log", Cl::log2)] {
        table.add_joined(&["amdgcn.", name], form!(Float: Float), extended(op));
    }
    // They take whole turns.
    for (name, op) in [("amdgcn.sin", Cl::sinpi), ("amdgcn.cos", Cl::cospi)] {
        table.add(name, form!(Float: Float), move |w: &mut Writer, call: &Call| {
            Ok(w.compute(call.first(), |[x]| (x + x).call(op, &[])))
        });
    }
    table.add("amdgcn.rcp", form!(Float: Float), |w: &mut Writer, call: &Call| {
        Ok(w.compute(call.first(), |[x]| 1.0 / x))
    });
    table.add("amdgcn.class", form!(Bools: Float, Literal), classify);
    add_waves(table);
}

fn add_waves(table: &mut Table) {
    table.add("amdgcn.wavefrontsize", form!(U32:), |w: &mut Writer, _: &Call| Ok(w.u32(w.warps.lanes)));
    table.add("amdgcn.wave.barrier", form!(Void:), |w: &mut Writer, _: &Call| Ok(w.warp_barrier(Peers::Active)));
    table.add("amdgcn.ballot", form!(Count: Bool), |w: &mut Writer, call: &Call| {
        let votes = w.warp_ballot(Peers::Active, call.arguments[0]);
        Ok(w.resize(votes, call.result, Sign::Unsigned))
    });
    // The source is given in bytes.
    table.add("amdgcn.ds.bpermute", form!(U32: U32, U32), |w: &mut Writer, call: &Call| {
        let source = w.compute(call.first(), |[bytes]| bytes >> 2);
        Ok(read_lane(w, call.arguments[1], source))
    });
    table.add("amdgcn.readlane", form!(Number: Number, U32), |w: &mut Writer, call: &Call| {
        Ok(read_lane(w, call.arguments[0], call.arguments[1]))
    });
    table.add("amdgcn.readfirstlane", form!(Number: Number), |w: &mut Writer, call: &Call| {
        let always = w.int(Ty::BOOL, 1);
        let active = w.warp_ballot(Peers::Active, always);
        let first = w.compute([active], |[active]| active.call(Cl::ctz, &[]).resized(Ty::I32));
        Ok(read_lane(w, call.arguments[0], first))
    });
    // Each counts the bits of one half of a mask that are below the lane's own.
    for (name, shift) in [("amdgcn.mbcnt.lo", 0), ("amdgcn.mbcnt.hi", 32)] {
        table.add(name, form!(U32: U32, U32), move |w: &mut Writer, call: &Call| {
            let ([mask, start], lane) = (call.first(), w.warp_lane());
            Ok(w.compute([mask, start, lane], |[mask, start, lane]| {
                let below = (lane.literal(Ty::I64, 1) << lane.resized(Ty::I64)) - 1;
                start + (mask & (below >> shift).resized(Ty::I32)).call(Cl::popcount, &[])
            }))
        });
    }
}

fn read_lane(w: &mut Writer, value: Val, lane: Val) -> Val {
    let last = u64::from(w.warps.lanes - 1);
    let source = w.compute([lane], |[lane]| lane & last);
    w.warp_shuffle(Peers::Active, value, source)
}
