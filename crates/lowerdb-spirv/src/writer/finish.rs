//! Turns what has been written into a fragment.

use rspirv::spirv::{Capability, Op, StorageClass};

use super::{Refused, Writer};
use crate::code::{IdKind, has_op, instructions};
use crate::fragment::{Fragment, Kind};
use crate::needs::capabilities_of_item;

const MAX_VARIABLES: usize = (1 << 19) - 1;

impl Writer {
    pub(crate) fn finish(mut self) -> Fragment {
        // Code with a hole must never pass for whole.
        if let Some(site) = self.unexplained.filter(|_| self.fragment.refusals.is_empty()) {
            self.fragment.refusals.push((site, "SPIR-V cannot express an operand of this".to_owned()));
        }
        self.site = Default::default();
        self.end_frame();
        if instructions(self.head.words()).filter(|it| has_op(it, Op::Variable)).count() > MAX_VARIABLES {
            self.report(Refused(Some(format!(
                "this function has more than SPIR-V's limit of {MAX_VARIABLES} variables"
            ))));
        }
        self.fragment.code = self.head.joined(&self.body);
        // The first location is the function's own.
        self.fragment.locations.iter_mut().skip(1).for_each(|(offset, _)| *offset += self.head.len() as u32);
        self.name_declared_types();
        // An instruction that is too long has a wrong length, and nothing can be found behind it.
        if self.fragment.refusals.is_empty() {
            self.find_used_items().into_iter().for_each(|capability| self.need(capability));
        }
        self.fragment
    }

    /// Gives the capabilities that they need.
    fn find_used_items(&mut self) -> Vec<Capability> {
        let fragment = &mut self.fragment;
        let (mut is_used, mut needed) = (vec![false; fragment.item_ends.len()], Vec::new());
        let mut mark = |is_used: &mut [bool], kind| match kind {
            IdKind::Item(index) => is_used[index] = true,
            IdKind::OwnPointer(class) if class == StorageClass::Generic as u32 => {
                needed.push(Capability::GenericPointer)
            }
            _ => {}
        };
        fragment.code.for_each_id(0..fragment.code.len(), |kind| mark(&mut is_used, kind));
        if let (Kind::BuiltIn, Some(variable)) = (&fragment.kind, is_used.last_mut()) {
            *variable = true;
        }
        for index in (0..is_used.len()).rev() {
            if is_used[index] {
                fragment.items.for_each_id(fragment.item(index), |kind| mark(&mut is_used, kind));
            }
        }
        let used = (0..is_used.len()).filter(|&index| is_used[index]);
        needed.extend(used.flat_map(|index| capabilities_of_item(&fragment.items.words()[fragment.item(index)])));
        fragment.item_names.retain(|&(index, _)| is_used[index as usize]);
        fragment.is_used = is_used;
        needed
    }
}
