//! Finds the address space behind each generic pointer, where all that flows into it within the function agrees.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{CastOp, ConstantKind, Inst, Multimap, Op, Value};

use crate::Subject;

pub struct InferredSpaces {
    generic: u32,
    /// `None` while nothing but null and undefined pointers has reached it.
    spaces: SecondaryMap<Inst, Option<u32>>,
}

/// The operands that an operation's result points into, if it has no other source.
fn sources(op: Op, operands: &[Value]) -> Option<impl Iterator<Item = Value>> {
    let (operands, stride) = match op {
        Op::GetElementPtr { .. } | Op::Freeze | Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast, _) => {
            (&operands[..1], 1)
        }
        Op::Select(_) => (&operands[1..], 1),
        Op::Phi(_) => (operands, 2),
        _ => return None,
    };
    Some(operands.iter().copied().step_by(stride))
}

impl InferredSpaces {
    pub fn of(subject: Subject, generic: u32) -> Self {
        let (body, ty) = (&subject.function.body, subject.types.pointer(generic));
        let mut found = Self { generic, spaces: SecondaryMap::new() };
        let mut work: Vec<_> = body.placed_insts().filter(|&inst| body[inst].ty == ty).collect();
        if work.is_empty() {
            return found;
        }
        let flowing_into = |inst: Inst| sources(body[inst].op, body.operands(inst));
        let uses =
            |&user: &Inst| flowing_into(user).into_iter().flatten().filter_map(move |it| Some((it.as_inst()?, user)));
        let users = Multimap::new(body.insts.len(), &work.iter().flat_map(uses).collect::<Vec<_>>());
        let meet =
            |known: Option<u32>, other: u32| Some(known.map_or(other, |it| if it == other { it } else { generic }));
        // Each change is passed on alone, and a pointer changes twice at most.
        for &inst in &work {
            found.spaces[inst] = flowing_into(inst).map_or(Some(generic), |sources| {
                sources.filter_map(|source| found.known(subject, source)).fold(None, meet)
            });
        }
        while let Some(inst) = work.pop() {
            let Some(space) = found.spaces[inst] else { continue };
            for &user in &users[inst] {
                let met = meet(found.spaces[user], space);
                work.extend((std::mem::replace(&mut found.spaces[user], met) != met).then_some(user));
            }
        }
        found
    }

    /// The generic space if no other is certain. `None` for anything but a pointer.
    pub fn get(&self, subject: Subject, pointer: Value) -> Option<u32> {
        subject.address_space(pointer).map(|stated| self.known(subject, pointer).unwrap_or(stated))
    }

    fn known(&self, subject: Subject, mut pointer: Value) -> Option<u32> {
        while subject.address_space(pointer) == Some(self.generic) {
            pointer = match subject.function.pools.constant_kind(pointer) {
                Some(ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison) => return None,
                Some(ConstantKind::Expr(it)) if sources(it.op, &it.operands).is_some() => it.operands[0],
                _ => return pointer.as_inst().map_or(Some(self.generic), |inst| self.spaces[inst]),
            };
        }
        subject.address_space(pointer).or(Some(self.generic))
    }
}
