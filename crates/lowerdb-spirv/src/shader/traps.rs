//! The record that the first work-item to trap leaves for the host.

use lowerdb_launch::interface::{Field, TrapRecord};
use lowerdb_transform::Trap;
use rspirv::spirv::{BuiltIn, Op, Scope, StorageClass};

use super::provided::{Provided, Routine};
use crate::writer::{Ty, Val, Writer};

/// The cause that is no instruction's, and lets the work-item go on.
pub(super) const PARTED_WAVE: u32 = Trap::DESCRIPTIONS.len() as u32;

/// By number.
pub(crate) fn trap_causes() -> Vec<String> {
    let parted = "an operation that only a part of its wave reached, which needs a device with wider sub-groups";
    Trap::DESCRIPTIONS.into_iter().chain([parted]).map(str::to_owned).collect()
}

impl Writer {
    pub(crate) fn record_trap(&mut self, cause: u32, location: Option<Val>) {
        let location = location.map_or_else(|| self.zero(Ty::I64), |it| Val { ty: Ty::I64, ..it });
        let cause = self.u32(cause);
        self.call_routine(Routine::Trap, Ty::VOID, &[cause, location]);
    }

    pub(super) fn write_trap_record(&mut self, [cause, location]: [Val; 2]) -> Val {
        let (start, place) = (self.pushed(Field::Data), Val { id: self.provided(Provided::TrapRecord), ty: Ty::I64 });
        let address = self.binary(Op::IAdd, start, place);
        let record = self.pointing(address, StorageClass::CrossWorkgroup);
        let [scope, relaxed, one] = [Scope::Device as u32, 0, 1].map(|it| self.u32(it));
        let count = self.advance(record, TrapRecord::COUNT as i64, false);
        let earlier = self.op(Op::AtomicIAdd, Ty::I32, [count, scope, relaxed, one]);
        let is_first = self.compare_with(Op::IEqual, earlier, 0);
        self.only_if(is_first, |w| {
            let ids = [0, 1, 2]
                .map(|axis| (TrapRecord::ID + 8 * u64::from(axis), w.launch_value(BuiltIn::GlobalInvocationId, axis)));
            for (offset, value) in [(TrapRecord::CAUSE, cause), (TrapRecord::LOCATION, location)].into_iter().chain(ids)
            {
                let field = w.advance(record, offset as i64, false);
                w.store(value, field, None, false);
            }
        });
        Val::NOTHING
    }
}
