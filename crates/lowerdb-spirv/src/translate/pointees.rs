//! Infers what opaque pointers point to, from how one function uses them.
//!
//! Any answer is right, since a pointer is cast wherever it is used as something else. A good one spares those casts.
//! Pointers that flow into each other form a class, and the first use that shows a type decides for the class.

use cranelift_entity::{EntityRef, entity_impl};
use lowerdb_analysis::DisjointSets;
use lowerdb_ir::{CastOp, Function, Inst, Op, Type, Types, Value, ValueKind};
use rustc_hash::FxHashMap;

/// A parameter, a result, or the pointer that an `alloca` holds.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);
entity_impl!(Node);

#[derive(Default)]
pub(super) struct Pointees {
    /// By node.
    pointees: Vec<Option<Type>>,
    /// For a struct, the fields that hold a pointer to another of its kind.
    links: FxHashMap<Type, Vec<u32>>,
}

fn node(value: Value) -> Option<Node> {
    match value.kind() {
        ValueKind::Inst(inst) => Some(Node::new(3 * inst.index())),
        ValueKind::Param(param) => Some(Node::new(3 * param.index() + 1)),
        _ => None,
    }
}

fn contents(slot: Inst) -> Node {
    Node::new(3 * slot.index() + 2)
}

impl Pointees {
    pub(super) fn of(types: &Types, function: &Function) -> Self {
        let (body, is_pointer) = (&function.body, |ty| types.address_space(ty).is_some());
        let count = 3 * body.insts.len().max(body.params.len());
        let (mut classes, mut uses, mut loads) = (DisjointSets::new(count), Vec::new(), Vec::new());
        let mut join = |first: Option<Node>, second: Option<Node>| {
            if let Some((first, second)) = first.zip(second) {
                let (first, second) = (classes.find(first), classes.find(second));
                classes.merge(first, second);
            }
        };
        let slot = |pointer: Value| {
            let is_slot = |&inst: &Inst| matches!(body[inst].op, Op::Alloca { allocated, .. } if is_pointer(allocated));
            pointer.as_inst().filter(is_slot).map(contents)
        };
        for inst in body.placed_insts() {
            let (own, ty) = (node(inst.into()), body[inst].ty);
            match (body[inst].op, body.operands(inst)) {
                (Op::Load(_), &[pointer]) => {
                    uses.push((pointer, ty));
                    if is_pointer(ty) {
                        join(own, slot(pointer));
                        loads.push(inst);
                    }
                }
                (Op::Store(_), &[value, pointer]) => {
                    uses.push((pointer, function.value_type(value)));
                    join(node(value), slot(pointer).filter(|_| is_pointer(function.value_type(value))));
                }
                (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[pointer, value, ..]) => {
                    uses.push((pointer, function.value_type(value)));
                }
                (Op::Alloca { allocated, .. }, _) => uses.push((inst.into(), allocated)),
                // Optimized code steps in bytes, whatever lies there.
                (Op::GetElementPtr { source: Type::I8, .. }, &[base, ..]) => join(own, node(base)),
                (Op::GetElementPtr { source, .. }, &[base, ref indices @ ..]) => {
                    uses.push((base, source));
                    join(own, node(base).filter(|_| indices.len() <= 1));
                }
                (Op::Phi(_) | Op::Freeze | Op::Cast(CastOp::AddrSpaceCast, _), operands)
                | (Op::Select(_), [_, operands @ ..])
                    if is_pointer(ty) =>
                {
                    operands.iter().for_each(|&operand| join(own, node(operand)));
                }
                _ => {}
            }
        }

        let mut pointees = vec![None; count];
        for (pointer, ty) in uses {
            node(pointer).into_iter().for_each(|it| _ = pointees[classes.find(it).index()].get_or_insert(ty));
        }
        (0..count).for_each(|index| pointees[index] = pointees[classes.find(Node::new(index)).index()]);
        let mut found = Self { pointees, links: FxHashMap::default() };
        loads.into_iter().for_each(|load| _ = found.note_link(types, function, load));
        found
    }

    fn note_link(&mut self, types: &Types, function: &Function, load: Inst) -> Option<()> {
        let address = function.body.operands(load)[0].as_inst()?;
        let (Op::GetElementPtr { source, .. }, &[_, _, field]) =
            (function.body[address].op, function.body.operands(address))
        else {
            return None;
        };
        let field = u32::try_from(function.pools.small_integer(field)?).ok()?;
        if self.get(load.into()) == Some(source) && types.member(source, field.into()) == Some(function.body[load].ty) {
            let fields = self.links.entry(source).or_default();
            fields.extend((!fields.contains(&field)).then_some(field));
        }
        Some(())
    }

    #[inline]
    pub(super) fn get(&self, pointer: Value) -> Option<Type> {
        *self.pointees.get(node(pointer)?.index())?
    }

    /// Of the pointer that an `alloca` holds.
    pub(super) fn held_by(&self, slot: Inst) -> Option<Type> {
        self.pointees[contents(slot).index()]
    }

    pub(super) fn links(&self, ty: Type) -> Option<&[u32]> {
        self.links.get(&ty).map(Vec::as_slice)
    }
}
