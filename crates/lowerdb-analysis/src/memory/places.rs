//! What a pointer points to: its object, its offset in that, its alignment and the type of the memory there.

use lowerdb_ir::{
    Align, CastOp, ConstantKind, Declaration, Flag, Inst, Op, Type, TypeAttribute, TypeData, Value, ValueKind,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Contents, FlatType, PartKind, common_alignment, known_divisor};
use crate::{Subject, TypeFacts};

/// An offset with more variable indices is taken as unknown.
const MAX_TERMS: usize = 4;

#[derive(Clone)]
pub struct Place<'a> {
    /// The pointer that this one is made from, by offsets and casts.
    root: Value,
    origin: Origin,
    /// This pointer is `base`, plus `offset`, plus each term's index times its stride.
    pub base: Value,
    pub offset: i64,
    pub terms: SmallVec<[(Value, u64); 1]>,
    /// The address space before any cast to another.
    pub first_space: u32,
    pub align: u64,
    pub pointee: Option<Pointee<'a>>,
}

/// Memory seen as an endless row of one type. It is a guess that picks the types of accesses, and proves nothing.
#[derive(Clone, Copy)]
pub struct Pointee<'a> {
    /// It has a size, and more than bytes.
    pub element: &'a FlatType,
    /// Within the element.
    pub offset: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Unknown,
    Argument,
    /// An `alloca`, or an argument that is `byval` or `noalias`.
    Own,
    Variable,
    /// A variable without a size. All of them begin where dynamic shared memory does.
    OpenVariable,
    ConstantVariable,
    Resource,
}

impl Place<'_> {
    pub fn is_in_resource(&self) -> bool {
        self.origin == Origin::Resource
    }

    /// Whether writing here certainly changes nothing that is read from `source`.
    pub fn is_apart_from(&self, source: &Self) -> bool {
        use Origin::{Argument, ConstantVariable, OpenVariable, Own, Resource, Unknown, Variable};
        match (self.origin, source.origin) {
            (_, ConstantVariable) => true,
            (Unknown, _) | (_, Unknown) => false,
            (Own, _) | (_, Own) => self.root != source.root,
            (Argument, _) | (_, Argument) | (OpenVariable, OpenVariable) | (Resource, Resource) => false,
            (Variable | OpenVariable | ConstantVariable | Resource, _) => self.root != source.root,
        }
    }
}

impl<'a> Pointee<'a> {
    fn at(flat: &'a FlatType, offset: i128) -> Option<Self> {
        let is_telling = flat.size > 0 && flat.contents > Contents::Bytes;
        is_telling.then(|| Self { element: flat, offset: offset.rem_euclid(flat.size.into()) as u64 })
    }

    /// The row inside the element that the pointer lies in.
    pub fn inner(self) -> Option<Self> {
        let part = self.element.parts_from(self.offset).first()?;
        let PartKind::Row(element) = &part.kind else { return None };
        Self::at(element, (self.offset - part.offset).into())
    }

    /// After an unknown number of steps. Those that fit no row are taken to lead from one number of a row to another.
    fn stepped(self, stride: u64) -> Option<Self> {
        let mut rows = std::iter::successors(Some(self), |row| row.inner());
        rows.find(|row| stride.is_multiple_of(row.element.size) || row.element.leaf_count == 1)
    }
}

/// Finds the places of one function's pointers as they are asked for, each step once.
pub struct Places<'a> {
    subject: Subject<'a>,
    facts: &'a dyn TypeFacts,
    /// Those that are made from another pointer; `None` while that one is being followed.
    derived: FxHashMap<Value, Option<Place<'a>>>,
}

impl<'a> Places<'a> {
    pub fn new(subject: Subject<'a>, facts: &'a dyn TypeFacts) -> Self {
        Self { subject, facts, derived: FxHashMap::default() }
    }

    pub fn of(&mut self, mut pointer: Value) -> Place<'a> {
        let mut steps = SmallVec::<[_; 4]>::new();
        let mut place = loop {
            let Some((op, operands)) = self.derivation(pointer) else { break self.root(pointer) };
            match self.derived.get(&pointer) {
                Some(Some(known)) => break known.clone(),
                // Unreachable code may make a pointer from itself.
                Some(None) => break self.root(pointer),
                None => _ = self.derived.insert(pointer, None),
            }
            steps.push((pointer, op, &operands[1..]));
            pointer = operands[0];
        };
        for (pointer, op, indices) in steps.into_iter().rev() {
            if let Op::GetElementPtr { source, .. } = op {
                self.advance(&mut place, pointer, source, indices);
            }
            self.derived.insert(pointer, Some(place.clone()));
        }
        place
    }

    /// The operation that makes a pointer from its first operand.
    fn derivation(&self, pointer: Value) -> Option<(Op, &'a [Value])> {
        let function = self.subject.function;
        let (op, operands) = match (pointer.kind(), function.pools.constant_kind(pointer)) {
            (ValueKind::Inst(inst), _) => (function.body[inst].op, function.body.operands(inst)),
            (_, Some(ConstantKind::Expr(expression))) => (expression.op, &*expression.operands),
            _ => return None,
        };
        let derives = matches!(op, Op::GetElementPtr { .. } | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast, _));
        (derives && self.subject.address_space(operands[0]).is_some()).then_some((op, operands))
    }

    fn row_of(&self, ty: Type, offset: i128) -> Option<Pointee<'a>> {
        // Most offsets count bytes, which are not worth a query.
        (ty != Type::I8).then(|| Pointee::at(self.facts.flattened(ty)?.element(), offset))?
    }

    fn root(&self, pointer: Value) -> Place<'a> {
        let Subject { function, environment, .. } = self.subject;
        let (body, pools) = (&function.body, &function.pools);
        let (origin, align, pointee) = match (pointer.kind(), pools.constant_kind(pointer)) {
            (ValueKind::Param(param), _) => {
                let attributes = &pools[body.params[param].attributes];
                let stated = attributes.pointee();
                let is_own = attributes.has(Flag::NoAlias) || matches!(stated, Some((TypeAttribute::ByVal, _)));
                let origin = if is_own { Origin::Own } else { Origin::Argument };
                (origin, attributes.align(), stated.and_then(|(_, ty)| self.row_of(ty, 0)))
            }
            (ValueKind::Inst(inst), _) => match body[inst].op {
                Op::Alloca { allocated, align, .. } => (Origin::Own, align, self.row_of(allocated, 0)),
                Op::Call(call) => {
                    let (handle, align) = (self.resource(inst), pools[body.calls[call].result_attributes].align());
                    let pointee = handle.and_then(|(handle, index)| self.in_resource(handle, index));
                    (if handle.is_some() { Origin::Resource } else { Origin::Unknown }, align, pointee)
                }
                _ => (Origin::Unknown, None, None),
            },
            (_, Some(&ConstantKind::Global(slot)))
                if let Declaration::Variable { value_type, constant, .. } = *environment.symbol(slot) =>
            {
                let origin = match self.facts.flattened(value_type) {
                    _ if constant => Origin::ConstantVariable,
                    Some(flat) if flat.size > 0 => Origin::Variable,
                    _ => Origin::OpenVariable,
                };
                (origin, None, self.elements_of(value_type))
            }
            _ => (Origin::Unknown, None, None),
        };
        let (first_space, align) = (self.subject.address_space(pointer).unwrap_or(0), align.map_or(1, Align::bytes));
        Place { root: pointer, origin, base: pointer, offset: 0, terms: SmallVec::new(), first_space, align, pointee }
    }

    /// The start of a row of the type's elements. An array of none stands for one of unknown length.
    fn elements_of(&self, ty: Type) -> Option<Pointee<'a>> {
        self.row_of(self.subject.types.innermost_element(ty), 0)
    }

    /// The handle's type and the index, for a call that gives a pointer into a resource.
    fn resource(&self, call: Inst) -> Option<(Type, Value)> {
        let Subject { function, environment, .. } = self.subject;
        let name = environment.callee_name(function, call)?;
        let family = name.strip_prefix("llvm.dx.").or_else(|| name.strip_prefix("llvm.spv."))?;
        let &[handle, index] = function.body.arguments(call) else { return None };
        family.starts_with("resource.getpointer").then(|| (function.value_type(handle), index))
    }

    fn in_resource(&self, handle: Type, index: Value) -> Option<Pointee<'a>> {
        let types = self.subject.types;
        let TypeData::Target(target) = &types[handle] else { return None };
        let (&contained, constant) = (target.types.first()?, self.subject.function.pools.small_integer(index));
        match (&*target.name, &types[contained]) {
            (b"dx.CBuffer", _) => self.row_of(contained, constant?.into()),
            (b"spirv.VulkanBuffer", TypeData::Struct(_)) => self.row_of(types.member(contained, constant? as u64)?, 0),
            _ => self.elements_of(contained),
        }
    }

    /// Follows a `getelementptr`.
    fn advance(&self, place: &mut Place<'a>, pointer: Value, source: Type, indices: &[Value]) {
        let (old_pointee, layout) = (place.pointee.take(), &self.subject.environment.module.data_layout);
        let walked = self.walk(place, old_pointee, source, indices);
        let index_bits = layout.pointer(self.subject.address_space(pointer).unwrap_or(0)).index_bits;
        // Larger offsets may have wrapped, and then no longer tell which of two pointers comes first.
        let is_small = place.offset.unsigned_abs() < 1 << (index_bits.clamp(2, 32) - 2);
        if walked.is_none() || !(layout.is_known() || source == Type::I8) {
            place.align = 1;
        } else if is_small && place.terms.len() <= MAX_TERMS {
            return;
        }
        (place.base, place.offset) = (pointer, 0);
        place.terms.clear();
    }

    /// Adds each index to the place. `None` if a type on the way has no size, or is a vector with packed lanes.
    fn walk(&self, place: &mut Place<'a>, old: Option<Pointee<'a>>, source: Type, indices: &[Value]) -> Option<()> {
        let Subject { types, function, .. } = self.subject;
        let flat = |ty| self.facts.flattened(ty);
        // The memory as the base shows it, and as the indices do.
        let (mut ty, mut by_base, mut by_indices) = (source, old, self.elements_of(source));
        for (position, &index) in indices.iter().enumerate() {
            let step = match types[ty] {
                TypeData::Struct(_) if position > 0 => {
                    let field = function.pools.small_integer(index)? as u64;
                    let offset = *flat(ty)?.field_offsets.get(field as usize)?;
                    ty = types.member(ty, field)?;
                    offset as i64
                }
                ref data => {
                    ty = match *data {
                        _ if position == 0 => ty,
                        TypeData::Vector { element, .. }
                            if flat(element)?.size * 8 != types.primitive_bits(element)? =>
                        {
                            return None;
                        }
                        _ => data.children().next()?,
                    };
                    let stride = if ty == Type::I8 { 1 } else { flat(ty)?.size };
                    let Some(constant) = function.pools.small_integer(index) else {
                        let period = stride.saturating_mul(known_divisor(function, index));
                        place.align = common_alignment(place.align, period);
                        place.terms.push((index, stride));
                        let element = self.elements_of(ty);
                        by_base = by_base.filter(|_| element.is_none()).and_then(|row| row.stepped(period));
                        by_indices = element;
                        continue;
                    };
                    constant.wrapping_mul(stride as i64)
                }
            };
            (place.offset, place.align) = (place.offset.wrapping_add(step), common_alignment(place.align, step as u64));
            let moved = |row: Pointee<'a>| Pointee::at(row.element, i128::from(row.offset) + i128::from(step));
            (by_base, by_indices) = (by_base.and_then(moved), by_indices.and_then(moved));
        }
        place.pointee = by_base.or(by_indices);
        Some(())
    }
}
