//! Finds the parts of `alloca`s that are only ever loaded and stored whole, at a constant offset.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use lowerdb_analysis::{Subject, TypeFacts};
use lowerdb_ir::{Access, CastOp, Dominators, Inst, Op, Type, TypeData, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Slot(u32);
entity_impl!(Slot);

#[derive(Clone, Copy, Default)]
pub(super) enum Fate {
    #[default]
    Kept,
    /// An `alloca`, an address within it, or a mark of its lifetime.
    Dropped,
    Accesses(Slot),
}

pub(super) struct Slots {
    /// The type in which each is held, and its `alloca`.
    pub all: PrimaryMap<Slot, (Type, Inst)>,
    pub fates: SecondaryMap<Inst, Fate>,
}

#[derive(Clone, Copy)]
struct Place {
    alloca: Inst,
    offset: i64,
}

struct Survey<'a> {
    subject: Subject<'a>,
    facts: &'a dyn TypeFacts,
    places: SecondaryMap<Inst, Option<Place>>,
    /// By `alloca`.
    stays: SecondaryMap<Inst, bool>,
    accesses: Vec<(Place, Type, Inst)>,
    /// Each with its `alloca`.
    others: Vec<(Inst, Inst)>,
}

impl Slots {
    /// `None` if no `alloca` can go.
    pub(super) fn of(subject: Subject, facts: &dyn TypeFacts, dominators: &Dominators) -> Option<Self> {
        let (body, (places, stays, accesses, others)) = (&subject.function.body, Default::default());
        let mut survey = Survey { subject, facts, places, stays, accesses, others };
        for &block in dominators.reverse_post_order() {
            body.block_insts(block).iter().for_each(|&inst| survey.visit(inst, block == body.entry()));
        }
        // A phi may name an address that comes later, and a block that is never reached is not rewritten.
        for &block in &body.layout {
            let unseen = if dominators.is_reachable(block) { body.phis(block) } else { body.block_insts(block) };
            unseen.iter().for_each(|&inst| survey.escape(body.operands(inst)));
        }
        survey.into_slots()
    }
}

impl Survey<'_> {
    fn place(&self, pointer: Value) -> Option<Place> {
        self.places[pointer.as_inst()?]
    }

    fn escape(&mut self, values: &[Value]) {
        for &value in values {
            self.place(value).inspect(|place| self.stays[place.alloca] = true);
        }
    }

    fn visit(&mut self, inst: Inst, is_in_entry: bool) {
        let Subject { function, environment, types, .. } = self.subject;
        let (data, operands) = (&function.body[inst], function.body.operands(inst));
        let is_plain = |access: Access| !access.volatile && access.atomic.is_none();
        let derived = match (data.op, operands) {
            (Op::Alloca { inalloca: false, .. }, []) if is_in_entry => Some(Place { alloca: inst, offset: 0 }),
            (Op::Load(access), &[pointer]) if is_plain(access) => return self.access(inst, pointer, data.ty),
            (Op::Store(access), &[value, pointer]) if is_plain(access) => {
                self.escape(&[value]);
                return self.access(inst, pointer, function.value_type(value));
            }
            (Op::Cast(CastOp::AddrSpaceCast, _), &[pointer]) => self.place(pointer),
            (Op::GetElementPtr { source, .. }, &[base, ref indices @ ..]) if types.shape(data.ty).is_none() => {
                let step = |place: Place| Some(Place { offset: self.offset(place.offset, source, indices)?, ..place });
                self.place(base).and_then(step)
            }
            (Op::Call(_), &[.., pointer])
                if environment.callee_name(function, inst).is_some_and(|name| name.starts_with("llvm.lifetime.")) =>
            {
                self.place(pointer)
            }
            _ => None,
        };
        match derived {
            Some(place) => {
                self.places[inst] = derived;
                self.others.push((inst, place.alloca));
            }
            None => self.escape(operands),
        }
    }

    fn access(&mut self, inst: Inst, pointer: Value, ty: Type) {
        self.accesses.extend(self.place(pointer).map(|place| (place, ty, inst)));
    }

    fn offset(&self, mut offset: i64, mut ty: Type, indices: &[Value]) -> Option<i64> {
        let Subject { types, function, .. } = self.subject;
        for (number, &index) in indices.iter().enumerate() {
            let index = function.pools.small_integer(index)?;
            let step = match types[ty] {
                TypeData::Struct(_) if number > 0 => {
                    let start = *self.facts.flattened(ty)?.field_offsets.get(usize::try_from(index).ok()?)?;
                    ty = types.member(ty, index as u64)?;
                    start as i64
                }
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } if number > 0 => {
                    ty = element;
                    index.checked_mul(self.facts.flattened(ty)?.size as i64)?
                }
                _ => index.checked_mul(self.facts.flattened(ty)?.size as i64)?,
            };
            offset = offset.checked_add(step)?;
        }
        Some(offset)
    }

    fn into_slots(mut self) -> Option<Slots> {
        let (types, key) = (self.subject.types, |(place, ..): &(Place, Type, Inst)| (place.alloca, place.offset));
        self.accesses.sort_by_key(key);
        let groups = || self.accesses.chunk_by(|one, other| key(one) == key(other));
        let mut last_end = None;
        for group in groups() {
            let (Place { alloca, offset }, held, _) = group[0];
            let bits = types.primitive_bits(held);
            let agrees =
                |&(_, ty, _): &(Place, Type, Inst)| ty == held || bits.is_some() && types.primitive_bits(ty) == bits;
            let end = self.facts.flattened(held).and_then(|flat| offset.checked_add(flat.size as i64));
            let overlaps = last_end.is_some_and(|(earlier, end)| earlier == alloca && offset < end);
            self.stays[alloca] |= overlaps || end.is_none() || !group.iter().all(agrees);
            last_end = end.map(|end| (alloca, end));
        }
        let mut slots = Slots { all: PrimaryMap::new(), fates: SecondaryMap::new() };
        for group in groups().filter(|group| !self.stays[group[0].0.alloca]) {
            let slot = slots.all.push((group[0].1, group[0].0.alloca));
            group.iter().for_each(|&(.., inst)| slots.fates[inst] = Fate::Accesses(slot));
        }
        self.others.retain(|&(_, alloca)| !self.stays[alloca]);
        self.others.iter().for_each(|&(inst, _)| slots.fates[inst] = Fate::Dropped);
        (!self.others.is_empty()).then_some(slots)
    }
}
