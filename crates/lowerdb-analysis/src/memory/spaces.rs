//! Finds the address space behind each generic pointer, where all that flows into it within the function agrees.

use cranelift_entity::SecondaryMap;
use lowerdb_ir::{CastOp, ConstantKind, Inst, Multimap, Op, TypeAttribute, Value, ValueKind};
use lowerdb_target::{GenericPointers, gives_launch_parameters};

use crate::{Subject, is_kernel};

pub struct InferredSpaces {
    rules: GenericPointers,
    is_kernel: bool,
    /// `None` while nothing but null and undefined pointers has reached it.
    spaces: SecondaryMap<Inst, Option<u32>>,
}

/// The operands that an operation's result points into, if it has no other source.
pub(super) fn sources(op: Op, operands: &[Value]) -> Option<impl Iterator<Item = Value>> {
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
    pub fn of(subject: Subject, rules: GenericPointers) -> Self {
        let (body, generic) = (&subject.function.body, rules.spaces[0]);
        let is_kernel = is_kernel(subject.environment, subject.function);
        let mut found = Self { rules, is_kernel, spaces: SecondaryMap::new() };
        let mut work: Vec<_> = body.placed_insts().filter(|&inst| found.is_generic(subject, inst.into())).collect();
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
            found.spaces[inst] = match flowing_into(inst) {
                Some(sources) => sources.filter_map(|source| found.known(subject, source)).fold(None, meet),
                None => Some(if is_on_stack(subject, inst) { rules.stack } else { generic }),
            };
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

    fn is_generic(&self, subject: Subject, pointer: Value) -> bool {
        subject.address_space(pointer).is_some_and(|space| self.rules.spaces.contains(&space))
    }

    fn known(&self, subject: Subject, mut pointer: Value) -> Option<u32> {
        let (GenericPointers { spaces, stack, global }, function) = (self.rules, subject.function);
        while self.is_generic(subject, pointer) {
            pointer = match (pointer.kind(), function.pools.constant_kind(pointer)) {
                (_, Some(ConstantKind::Null | ConstantKind::Undef | ConstantKind::Poison)) => return None,
                (_, Some(ConstantKind::Expr(it))) if sources(it.op, &it.operands).is_some() => it.operands[0],
                (_, Some(ConstantKind::Global(_))) => return Some(global),
                (ValueKind::Inst(inst), _) => return self.spaces[inst],
                (ValueKind::Param(param), _) => {
                    return Some(match function.pools[function.body.params[param].attributes].pointee() {
                        Some((TypeAttribute::ByVal, _)) => stack,
                        _ if self.is_kernel => global,
                        _ => spaces[0],
                    });
                }
                _ => return Some(spaces[0]),
            };
        }
        subject.address_space(pointer).or(Some(spaces[0]))
    }
}

fn is_on_stack(Subject { environment, function, .. }: Subject, inst: Inst) -> bool {
    matches!(function.body[inst].op, Op::Alloca { .. })
        || environment.callee_name(function, inst).is_some_and(gives_launch_parameters)
}
