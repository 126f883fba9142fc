//! Threads that end while others still meet at barriers, as CUDA and HIP allow.
//!
//! The vendors' own hardware stops counting such a thread. lavapipe instead ends the whole work-group with its first
//! sub-group. So where sub-groups are narrow, a thread that is done keeps coming to barriers until all are.

use rspirv::spirv::{BuiltIn, Op, Scope};

use super::provided::Provided;
use crate::writer::{Ty, Val, Writer};

/// No device of either vendor has fewer.
const NARROWEST_WARP: u32 = 32;

impl Writer {
    fn only_if_threads_stay(&mut self, arm: impl FnOnce(&mut Self)) {
        if self.setting.has_barriers {
            let is_narrow = self.has_narrow_subgroups(self.setting.warp_lanes.max(NARROWEST_WARP));
            self.only_if(is_narrow, arm);
        }
    }

    /// Local memory begins with any contents.
    pub(super) fn prepare_meetings(&mut self) {
        self.only_if_threads_stay(|w| {
            let (own, nothing, group) =
                (w.launch_value(BuiltIn::LocalInvocationIndex, 0), w.u32(0), w.u32(Scope::Workgroup as u32));
            let (counter, is_first) = (w.counter(Provided::DoneCounter), w.compare_with(Op::IEqual, own, 0));
            w.only_if(is_first, |w| _ = w.store(nothing, counter, None, false));
            if w.setting.warp_lanes > 0 {
                w.prepare_rounds(own, is_first);
            }
            w.meet(group);
        });
    }

    pub(super) fn stay_until_all_are_done(&mut self) -> Val {
        self.only_if_threads_stay(|w| {
            let (items, group) = (w.group_items(), w.u32(Scope::Workgroup as u32));
            w.count_in(Provided::DoneCounter, Op::AtomicIAdd);
            let (open, _) = w.open_loop(&[]);
            w.meet(group);
            let counter = w.counter(Provided::DoneCounter);
            let done = w.load(Ty::I32, counter, None, false);
            let goes_on = w.compute([done, items], |[done, items]| done.resized(items.ty()).lt(items));
            w.close_loop(open, &[], goes_on, false);
        });
        Val::NOTHING
    }
}
