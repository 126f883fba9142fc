//! The warps of CUDA and the waves of HIP, whose width is the program's and not the device's.
//!
//! For OpenCL a kernel requires sub-groups of that width. For Vulkan a [routine](crate::shader::Warp) makes do with
//! what the device has.

use rspirv::spirv::{BuiltIn, Capability, MemorySemantics, Op, Scope};

use super::{LOCAL_AND_GLOBAL, Sign, Ty, Val, Writer};
use crate::shader::provided::Routine;
use crate::shader::{Exchange, Warp};

#[derive(Clone, Copy, Default)]
pub(crate) struct Warps {
    pub lanes: u32,
    /// It tells this function's calls from those of others.
    pub salt: u32,
}

/// The lanes that take part in an operation.
#[derive(Clone, Copy)]
pub(crate) enum Peers {
    /// Those in a mask of 32 bits, unless they have ended.
    Masked(Val),
    /// All that are at this instruction in a warp that runs in lockstep.
    Active,
    /// Any that happen to be here.
    Incidental,
}

impl Writer {
    /// In 32 bits.
    pub(crate) fn warp_lane(&mut self) -> Val {
        if self.is_vulkan() {
            let (index, last) = (self.launch_value(BuiltIn::LocalInvocationIndex, 0), u64::from(self.warps.lanes - 1));
            return self.compute([index], |[index]| index.resized(Ty::I32) & last);
        }
        let (_, variable) = (self.subgroup(), self.built_in(BuiltIn::SubgroupLocalInvocationId, Ty::I32));
        self.load(Ty::I32, variable, Some(4), false)
    }

    /// The number that another lane gives.
    pub(crate) fn warp_shuffle(&mut self, peers: Peers, value: Val, source: Val) -> Val {
        self.by_lanes(value.ty, |w, lane| {
            w.compute([value], |[value]| {
                let bits = value.lane(lane).bits();
                let word = |shift: u64| {
                    let own = (bits >> shift).resized(Ty::I32);
                    own.write(|w| w.shuffle_word(peers, own.val, source)).resized(bits.ty())
                };
                if bits.ty() == Ty::I64 { word(0) | word(32) << 32 } else { word(0) }.cast(value.ty())
            })
        })
    }

    fn shuffle_word(&mut self, peers: Peers, value: Val, source: Val) -> Val {
        if self.is_vulkan() {
            let found = self.exchange_in_warp(Exchange::Shuffle, peers, value, source);
            return self.resize(found, Ty::I32, Sign::Unsigned);
        }
        let subgroup = self.subgroup();
        self.op(Op::GroupNonUniformShuffle, Ty::I32, [subgroup, value, source])
    }

    /// In 64 bits.
    pub(crate) fn warp_ballot(&mut self, peers: Peers, vote: Val) -> Val {
        let votes = if self.is_vulkan() {
            let vote = self.resize(vote, Ty::I32, Sign::Unsigned);
            self.exchange_in_warp(Exchange::Ballot, peers, vote, vote)
        } else {
            let subgroup = self.subgroup();
            let words = self.op(Op::GroupNonUniformBallot, Ty::I32.with_lanes(4), [subgroup, vote]);
            self.compute([words], |[it]| it.lane(0).resized(Ty::I64) | it.lane(1).resized(Ty::I64) << 32)
        };
        let Peers::Masked(mask) = peers else { return votes };
        self.compute([votes, mask], |[votes, mask]| votes & mask.resized(Ty::I64))
    }

    pub(crate) fn warp_barrier(&mut self, peers: Peers) -> Val {
        if self.is_vulkan() {
            let nothing = self.u32(0);
            self.exchange_in_warp(Exchange::Barrier, peers, nothing, nothing);
            return Val::NOTHING;
        }
        let subgroup = self.subgroup();
        self.full_barrier(subgroup)
    }

    /// For all memory.
    pub(crate) fn full_barrier(&mut self, group: Val) -> Val {
        let semantics = self.u32((MemorySemantics::SEQUENTIALLY_CONSISTENT | LOCAL_AND_GLOBAL).bits());
        self.effect(Op::ControlBarrier, [group, group, semantics])
    }

    fn subgroup(&mut self) -> Val {
        self.fragment.warp_lanes = self.warps.lanes;
        self.need(Capability::SubgroupDispatch);
        self.u32(Scope::Subgroup as u32)
    }

    fn exchange_in_warp(&mut self, exchange: Exchange, peers: Peers, value: Val, source: Val) -> Val {
        self.fragment.warp_lanes = self.warps.lanes;
        let place = self.warps.salt.wrapping_add(2 * self.site.0.unwrap_or(0)) | 1;
        let (tag, is_masked) = if let Peers::Masked(mask) = peers { (mask, true) } else { (self.u32(place), false) };
        let warp = Warp { exchange, lanes: self.warps.lanes, is_masked, needs_all: matches!(peers, Peers::Active) };
        self.call_routine(Routine::Warp(warp), Ty::I64, &[value, source, tag])
    }
}
