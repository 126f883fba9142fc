//! A warp on any device. Where a sub-group holds a whole one, its own instructions serve.
//!
//! Elsewhere the lanes go through local memory, in *rounds* between two barriers of the work-group. Each writes its
//! value and a tag to its cell, and after the first barrier reads the cells with the same tag. That is sound wherever
//! the whole group takes part.
//!
//! It also holds for a part of the group if a barrier lets every other sub-group run to whichever barrier is its next,
//! as on lavapipe. So a program's own barrier is a round too, repeated until no warp was in one.

use rspirv::spirv::{BuiltIn, Op, Scope, StorageClass};
use serde::{Deserialize, Serialize};

use lowerdb_launch::interface::Field;

use super::expr::Expr;
use super::provided::Provided;
use super::traps::PARTED_WAVE;
use crate::writer::{Ty, Val, Writer};

/// Within a cell, behind the value. It is 0 outside a round.
const TAG_OFFSET: i64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Exchange {
    Shuffle,
    Ballot,
    Barrier,
}

/// A routine of a value, a source lane and a tag, which gives 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Warp {
    pub exchange: Exchange,
    pub lanes: u32,
    /// Whether the tag is a mask of the lanes to wait for. If not, it stands for the instruction.
    pub is_masked: bool,
    /// Whether a sub-group that is not there may yet come, with nothing to tell. That is reported.
    pub needs_all: bool,
}

/// A bit for each lane of a warp.
#[derive(Clone, Copy)]
struct Survey {
    existing: Val,
    /// In this round with the same tag, or with another.
    same: Val,
    other: Val,
    votes: Val,
}

impl Warp {
    /// Gives its name.
    pub(super) fn write(self, w: &mut Writer) -> String {
        w.routine(Ty::I64, [Ty::I32; 3], |w, operands| {
            let is_narrow = w.has_narrow_subgroups(self.lanes);
            w.choose(
                is_narrow,
                |w, is_narrow| if is_narrow { self.in_rounds(w, operands) } else { self.in_subgroup(w, operands) },
            )
        });
        format!("warp.{:?}.{}", self.exchange, self.lanes)
    }

    fn in_subgroup(self, w: &mut Writer, [value, source, _]: [Val; 3]) -> Val {
        let (subgroup, own) = (w.u32(Scope::Subgroup as u32), w.launch_value(BuiltIn::SubgroupLocalInvocationId, 0));
        let first = w.binary_with(Op::BitwiseAnd, own, (!(self.lanes - 1)).into());
        match self.exchange {
            Exchange::Shuffle => {
                let source = w.binary(Op::IAdd, first, source);
                let found = w.op(Op::GroupNonUniformShuffle, Ty::I32, [subgroup, value, source]);
                w.compute([found], |[found]| found.resized(Ty::I64))
            }
            Exchange::Ballot => {
                let vote = w.compare_with(Op::INotEqual, value, 0);
                let words = w.op(Op::GroupNonUniformBallot, Ty::I32.with_lanes(4), [subgroup, vote]);
                w.compute([words, first], |[words, first]| {
                    let half = |low| words.lane(low).resized(Ty::I64) | words.lane(low + 1).resized(Ty::I64) << 32;
                    let votes = half(0).unless(first.ge(64), half(2)) >> (first & 32).resized(Ty::I64);
                    votes & u64::MAX >> (64 - self.lanes)
                })
            }
            Exchange::Barrier => {
                w.meet(subgroup);
                w.zero(Ty::I64)
            }
        }
    }

    fn in_rounds(self, w: &mut Writer, [value, source, tag]: [Val; 3]) -> Val {
        let (own, group) = (w.launch_value(BuiltIn::LocalInvocationIndex, 0), w.u32(Scope::Workgroup as u32));
        let first = w.binary_with(Op::BitwiseAnd, own, !u64::from(self.lanes - 1));
        let (cell, nothing) = (w.cell(own, 0), w.u32(0));
        let own_tag = w.advance(cell, TAG_OFFSET, false);
        w.in_rounds(|w| {
            w.store(value, cell, Some(4), false);
            w.store(tag, own_tag, Some(4), false);
            w.count_in(Provided::RoundCounter, Op::AtomicIAdd);
            w.meet(group);
            let survey = self.survey(w, first, tag);
            let found = if self.exchange == Exchange::Shuffle { fetch(w, survey, first, source) } else { survey.votes };
            let must_wait = self.judge(w, survey, tag);
            w.meet(group);
            w.store(nothing, own_tag, Some(4), false);
            w.count_in(Provided::RoundCounter, Op::AtomicISub);
            (found, must_wait)
        })
    }

    fn survey(self, w: &mut Writer, first: Val, tag: Val) -> Survey {
        let (items, none) = (w.group_items(), w.zero(Ty::I64));
        let count = w.compute([items, first], |[items, first]| (items - first).min(u64::from(self.lanes)));
        let (open, phis) = w.open_loop(&[none; 4]);
        let item = w.binary(Op::IAdd, first, phis[0]);
        let cell = w.cell(item, 0);
        let tag_place = w.advance(cell, TAG_OFFSET, false);
        let [value, found] = [cell, tag_place].map(|place| w.load(Ty::I32, place, Some(4), false));
        let [same, other, votes] = [1, 2, 3].map(|kind| {
            w.compute([phis[kind], phis[0], found, tag, value], |[set, lane, found, tag, value]| {
                let belongs = match kind {
                    1 => found.equals(tag),
                    2 => found.differs(tag) & found.differs(0),
                    _ => found.equals(tag) & value.differs(0),
                };
                set | belongs.resized(Ty::I64) << lane
            })
        });
        let next = w.binary_with(Op::IAdd, phis[0], 1);
        let goes_on = w.compare(Op::ULessThan, next, count);
        w.close_loop(open, &[next, same, other, votes], goes_on, false);
        Survey { existing: w.compute([count], |[count]| lowest_lanes(count)), same, other, votes }
    }

    /// Gives whether a lane of the mask is in a sub-group that is still busy with another operation.
    fn judge(self, w: &mut Writer, Survey { existing, same, other, .. }: Survey, tag: Val) -> Val {
        let size = w.launch_value(BuiltIn::SubgroupMaxSize, 0);
        let is_missed = w.compute([size, existing, same, other, tag], |[size, existing, same, other, tag]| {
            let size = size.resized(Ty::I64);
            let [_, is_missed] = Expr::repeat([size.like(0), size.literal(Ty::BOOL, 0)], |[start, is_missed]| {
                let has = |set| (lowest_lanes(size) << start & set).differs(0);
                let is_due = if self.is_masked { has(tag.resized(Ty::I64)) & has(other) } else { has(existing) };
                let next = start + size;
                ([next, is_missed | is_due & !has(same)], next.lt(u64::from(self.lanes)))
            });
            is_missed
        });
        if self.needs_all {
            w.only_if(is_missed, |w| w.record_trap(PARTED_WAVE, None));
        }
        if self.is_masked { is_missed } else { w.zero(Ty::BOOL) }
    }
}

/// For a count from 1 to 64.
fn lowest_lanes(count: Expr) -> Expr {
    count.like(-1) >> (count.like(64) - count)
}

/// A lane that does not take part gives 0.
fn fetch(w: &mut Writer, survey: Survey, first: Val, source: Val) -> Val {
    let is_there = w.compute([survey.same, source], |[same, source]| (same >> source.resized(Ty::I64) & 1).differs(0));
    let item = w.compute([first, source, is_there], |[first, source, is_there]| {
        first.unless(is_there, first + source.resized(Ty::I64))
    });
    let cell = w.cell(item, 0);
    let value = w.load(Ty::I32, cell, Some(4), false);
    w.compute([value, is_there], |[value, is_there]| value.unless(!is_there, 0).resized(Ty::I64))
}

impl Writer {
    /// A driver knows it when it compiles the kernel, and keeps only one side.
    pub(super) fn has_narrow_subgroups(&mut self, lanes: u32) -> Val {
        let size = self.launch_value(BuiltIn::SubgroupMaxSize, 0);
        self.compare_with(Op::ULessThan, size, lanes.into())
    }

    /// Repeats a round while it says so, and gives its last value.
    fn in_rounds(&mut self, round: impl FnOnce(&mut Self) -> (Val, Val)) -> Val {
        // lavapipe runs code even if no lane is active, but skips a selection then. Every launch has an axis.
        let axes = self.pushed(Field::Dimensions);
        let (is_active, nothing) = (self.compare_with(Op::INotEqual, axes, 0), self.zero(Ty::I64));
        let selection = self.open_if(is_active, false);
        let (open, _) = self.open_loop(&[]);
        let (value, goes_on) = round(self);
        self.close_loop(open, &[], goes_on, false);
        let ends = self.close_if(selection);
        self.merge(ends, value, nothing)
    }

    pub(super) fn counter(&mut self, counter: Provided) -> Val {
        let address = Val { id: self.provided(counter), ty: Ty::I64 };
        self.pointing(address, StorageClass::Workgroup)
    }

    pub(super) fn count_in(&mut self, counter: Provided, op: Op) {
        let ([scope, relaxed, one], counter) =
            ([Scope::Workgroup as u32, 0, 1].map(|it| self.u32(it)), self.counter(counter));
        self.op(op, Ty::I32, [counter, scope, relaxed, one]);
    }

    /// A barrier of the work-group in a module that may have warps.
    pub(super) fn meet_between_rounds(&mut self) -> Val {
        let (group, lanes) = (self.u32(Scope::Workgroup as u32), self.setting.warp_lanes);
        if lanes > 0 {
            let is_narrow = self.has_narrow_subgroups(lanes);
            return self.choose(is_narrow, |w, is_narrow| {
                if !is_narrow {
                    return w.meet(group);
                }
                w.in_rounds(|w| {
                    w.meet(group);
                    let counter = w.counter(Provided::RoundCounter);
                    let busy = w.load(Ty::I32, counter, None, false);
                    w.meet(group);
                    (w.zero(Ty::I64), w.compare_with(Op::INotEqual, busy, 0))
                });
                Val::NOTHING
            });
        }
        self.meet(group)
    }

    pub(super) fn prepare_rounds(&mut self, own: Val, is_first: Val) {
        let (cell, counter, nothing) = (self.cell(own, 0), self.counter(Provided::RoundCounter), self.u32(0));
        let tag = self.advance(cell, TAG_OFFSET, false);
        self.store(nothing, tag, Some(4), false);
        self.only_if(is_first, |w| _ = w.store(nothing, counter, None, false));
    }
}
