//! Splitting, widening and scalarizing: finding a lane among a vector's registers, and making registers of lanes.
//!
//! A padding lane holds anything, so nothing that can trap, touch memory or reach another lane is ever given one.

use lowerdb_analysis::Register;
use lowerdb_ir::{BinaryOp, CastOp, ConstantKind, Flags, Op, Shape, Type, Value};
use lowerdb_target::LaneCounts;
use smallvec::SmallVec;

use super::{Emitter, Known, Reg, Sign};

/// Through so many inserts and shuffles a lane or a member is traced.
pub(super) const MAX_STEPS: usize = 64;
/// A vector whose lanes come from more registers is built lane by lane.
const MAX_SOURCES: usize = 8;

/// A lane of a vector register, or a scalar register. A lane of several words takes a pick for each.
#[derive(Clone, Copy, Debug)]
pub(in crate::legalize) struct Pick {
    pub reg: Reg,
    pub lane: Option<u32>,
}

impl From<Reg> for Pick {
    fn from(reg: Reg) -> Self {
        Self { reg, lane: None }
    }
}

/// Some lanes that are computed together.
#[derive(Clone, Copy)]
pub(in crate::legalize) struct Group {
    pub first_lane: u32,
    pub lanes: u32,
    /// Of their register, with any padding; `None` for one lane.
    pub shape: Option<Shape>,
}

/// Covers a vector from the front with the longest registers, as type actions do.
pub(in crate::legalize) fn groups(
    lanes: u32,
    counts: LaneCounts,
    may_pad: bool,
) -> impl Iterator<Item = Group> + Clone {
    let mut first_lane = 0;
    std::iter::from_fn(move || {
        let rest = lanes.checked_sub(first_lane).filter(|&rest| rest > 0)?;
        let width = counts.snug_around(rest).filter(|_| may_pad).or_else(|| counts.longest_within(rest));
        let group = Group { first_lane, lanes: width.unwrap_or(1).min(rest), shape: width.map(Shape::fixed) };
        first_lane += group.lanes;
        Some(group)
    })
}

impl Emitter<'_> {
    pub(in crate::legalize) fn picks_in(&self, registers: &[Register], regs: &[Reg]) -> Vec<Pick> {
        let mut picks = Vec::with_capacity(regs.len());
        for (register, &reg) in registers.iter().zip(regs) {
            match self.types.shape(reg.ty) {
                Some(_) => picks.extend((0..register.lanes).map(|lane| Pick { reg, lane: Some(lane) })),
                None => picks.push(reg.into()),
            }
        }
        picks
    }

    /// Of a vector or a scalar.
    pub(in crate::legalize) fn picks(&self, ty: Type, regs: &[Reg]) -> Vec<Pick> {
        self.picks_in(self.registers(ty), regs)
    }

    pub(in crate::legalize) fn build(&mut self, registers: &[Register], mut picks: &[Pick], regs: &mut Vec<Reg>) {
        for register in registers {
            let own;
            (own, picks) = picks.split_at(register.lanes as usize);
            regs.push(self.register_of(register.ty, own));
        }
    }

    pub(in crate::legalize) fn register_of(&mut self, ty: Type, picks: &[Pick]) -> Reg {
        if self.types.shape(ty).is_some() { self.vector(ty, picks) } else { self.scalar(picks[0]) }
    }

    /// Whether it is a legal vector of lanes that are not, which therefore pass through a word.
    pub(in crate::legalize) fn is_byte_vector(&self, ty: Type) -> bool {
        matches!(self.types.split_vector(ty), (lane, Some(_)) if !self.is_legal(lane))
    }

    /// A lane or a member of a constant that is not an expression.
    pub(in crate::legalize) fn constant_part(&mut self, constant: Value, index: u32, ty: Type) -> Option<Value> {
        let pools = &mut self.writer.function.pools;
        let part = match pools.constant_kind(constant)? {
            ConstantKind::Aggregate(parts) => *parts.get(index as usize)?,
            ConstantKind::Splat(lane) => *lane,
            ConstantKind::Bytes(bytes) => {
                let byte = i64::from(*bytes.get(index as usize)? as i8);
                pools.constant(ty, ConstantKind::Int(byte.into()))
            }
            ConstantKind::Zero => pools.zero(self.types, ty),
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => pools.constant(ty, kind.clone()),
            _ => return None,
        };
        Some(part.into())
    }

    /// The lane that a shuffle's mask picks, if any.
    pub(in crate::legalize) fn mask_lane(&mut self, mask: Value, lane: u32) -> Option<u32> {
        let index = self.constant_part(mask, lane, Type::I32)?;
        self.writer.function.pools.small_integer(index).map(|index| index as u32)
    }

    /// The same lane where it was before it was inserted or shuffled.
    fn traced(&mut self, mut pick: Pick) -> Pick {
        // What is known of a byte says nothing of the register that it is promoted to.
        let known =
            if pick.lane.is_some() && self.is_byte_vector(pick.reg.ty) { Known::NOTHING } else { pick.reg.known };
        for _ in 0..MAX_STEPS {
            let Pick { reg, lane: Some(lane) } = pick else { break };
            let (element, scalar) = (self.types.scalar(reg.ty), |emit: &Self, value| Pick::from(emit.reg(value)));
            let within = |emit: &Self, value, lane| {
                let reg = Reg { known: known.copied(), ..Reg::new(value, emit.writer.type_of(value)) };
                emit.is_legal(reg.ty).then_some(Pick { reg, lane: Some(lane) })
            };
            let earlier = match self.definition(reg.value) {
                Some((Op::InsertElement, &[vector, inserted, index])) => match self.constant(self.reg(index)) {
                    Some(index) if index == lane.into() => Some(scalar(self, inserted)),
                    index => index.and_then(|_| within(self, vector, lane)),
                },
                Some((Op::ShuffleVector, &[first, second, mask])) => {
                    let count = self.lanes_of(self.writer.type_of(first));
                    match self.mask_lane(mask, lane) {
                        Some(from) => within(self, if from < count { first } else { second }, from % count),
                        None => Some(self.poison(element).into()),
                    }
                }
                Some(_) => self.packed.get(&reg.value).and_then(|lanes| Some((*lanes.get(lane as usize)?).into())),
                None => self.constant_part(reg.value, lane, element).map(|part| scalar(self, part)),
            };
            let Some(earlier) = earlier else { break };
            pick = earlier;
        }
        if pick.lane.is_none() && pick.reg.ty == Type::I8 && pick.reg.value.as_constant().is_some() {
            pick.reg = self.resize(pick.reg, self.width(self.scalar_register(Type::I8)), Sign::Signed);
        } else if pick.lane.is_none() && pick.reg.value.as_constant().is_none() && known != Known::NOTHING {
            pick.reg.known = known.copied();
        }
        pick
    }

    /// In the register that its element has by itself.
    #[inline]
    pub(in crate::legalize) fn scalar(&mut self, pick: Pick) -> Reg {
        if pick.lane.is_none() { pick.reg } else { self.extracted(pick) }
    }

    fn extracted(&mut self, pick: Pick) -> Reg {
        let is_byte = self.is_byte_vector(pick.reg.ty);
        let Pick { reg, lane } = self.traced(pick);
        let Some(lane) = lane else { return reg };
        if !is_byte {
            let index = self.index(lane);
            return Reg {
                known: reg.known.copied(),
                ..self.pure(Op::ExtractElement, self.types.scalar(reg.ty), &[reg.value, index])
            };
        }
        // One poison lane would spoil the whole word, unless they all came from one.
        let is_word = |it: &[Value]| self.writer.type_of(it[0]) == Type::I32;
        let was_word =
            matches!(self.definition(reg.value), Some((Op::Cast(CastOp::Bitcast, _), from)) if is_word(from));
        let whole = if was_word { reg } else { self.freeze(reg) };
        let word = self.bitcast(whole, Type::I32);
        let lowered = self.binary_with(BinaryOp::LShr, word, 8 * u64::from(lane));
        self.resize(lowered, self.width(self.scalar_register(Type::I8)), Sign::Unsigned)
    }

    pub(in crate::legalize) fn is_poison(&self, pick: &Pick) -> bool {
        self.constant_kind(pick.reg.value) == Some(&ConstantKind::Poison)
    }

    /// The register of that type that has each of the lanes in its place.
    fn in_place(&self, ty: Type, picks: &[Pick]) -> Option<Reg> {
        let mut real = picks.iter().zip(0..).filter(|(pick, _)| !self.is_poison(pick));
        let first = real.clone().next()?.0.reg;
        let known = real.clone().fold(first.known, |known, (pick, _)| known.either(pick.reg.known));
        let is_whole = real.all(|(pick, lane)| pick.reg.value == first.value && pick.lane == Some(lane));
        (first.ty == ty && is_whole).then_some(Reg { known, ..first })
    }

    /// A legal vector whose first lanes are these.
    pub(in crate::legalize) fn vector(&mut self, ty: Type, picks: &[Pick]) -> Reg {
        if let Some(reg) = self.in_place(ty, picks) {
            return reg;
        }
        let element = self.types.scalar(ty);
        let mut traced: SmallVec<[_; 8]> = picks.iter().map(|&pick| self.traced(pick)).collect();
        if self.is_byte_vector(ty) {
            let is_shuffle = traced.iter().all(|pick| pick.reg.ty == ty || self.is_poison(pick));
            return if is_shuffle { self.shuffled(ty, &traced) } else { self.packed_bytes(ty, picks) };
        }
        // One shuffle is better than inserting many scalars again.
        let is_inserted = |pick: &&Pick| pick.lane.is_none() && pick.reg.value.as_constant().is_none();
        if traced.iter().filter(is_inserted).count() > picks.iter().filter(is_inserted).count() + 2 {
            traced = picks.into();
        }
        for pick in traced.iter_mut().filter(|pick| self.types.scalar(pick.reg.ty) != element) {
            *pick = self.scalar(*pick).into();
        }
        self.shuffled(ty, &traced)
    }

    fn packed_bytes(&mut self, ty: Type, picks: &[Pick]) -> Reg {
        let fields = self.fields(Type::I8, picks);
        let word = self.read_bits(&fields, 0, 8 * picks.len() as u32, 32, true);
        if let Some(bits) = self.constant(word) {
            let lanes: SmallVec<[_; 4]> = (0..4).map(|lane| self.number(Type::I8, bits >> (8 * lane))).collect();
            return self.constant_vector(ty, &lanes);
        }
        if !matches!(self.definition(word.value), Some((Op::Binary(BinaryOp::Or, _), _))) {
            return self.bitcast(word, ty);
        }
        // No other value may share it: one with the same word need not have the same poison lanes.
        let reg = self.push(Op::Cast(CastOp::Bitcast, Flags::empty()), ty, &[word.value]);
        let lanes = picks.iter().map(|&pick| self.scalar(pick)).collect();
        self.packed.insert(reg.value, lanes);
        reg
    }

    /// A constant of these first lanes, and poison in the others.
    pub(in crate::legalize) fn constant_vector(&mut self, ty: Type, lanes: &[Reg]) -> Reg {
        let known = self.known_of(lanes.iter().copied());
        let constants = lanes.iter().map(|lane| lane.value.as_constant().expect("only constants are given"));
        let poison = self.writer.function.pools.poison(self.types.scalar(ty));
        let kind = match self.constant_kind(lanes[0].value) {
            _ if lanes.iter().any(|lane| lane.value != lanes[0].value) => ConstantKind::Aggregate(
                constants.chain(std::iter::repeat(poison)).take(self.lanes_of(ty) as usize).collect(),
            ),
            Some(kind @ (ConstantKind::Poison | ConstantKind::Undef)) => kind.clone(),
            _ if self.constant(lanes[0]) == Some(0) => ConstantKind::Zero,
            _ => ConstantKind::Splat(constants.clone().next().unwrap_or(poison)),
        };
        Reg { known, ..self.intern(ty, kind) }
    }

    fn known_of(&self, lanes: impl Iterator<Item = Reg>) -> Known {
        let real = lanes.filter(|&lane| !self.is_poison(&lane.into()));
        real.map(|lane| lane.known.copied()).reduce(Known::either).unwrap_or(Known::NOTHING)
    }

    /// A vector, legal or not, whose first lanes are these. They have its element.
    pub(super) fn shuffled(&mut self, ty: Type, picks: &[Pick]) -> Reg {
        if let Some(reg) = self.in_place(ty, picks) {
            return reg;
        }
        let (element, known) = (self.types.scalar(ty), self.known_of(picks.iter().map(|pick| pick.reg)));
        let is_constant = |pick: &Pick| pick.lane.is_none() && pick.reg.value.as_constant().is_some();
        let mut result = if picks.iter().any(|pick| is_constant(pick) && !self.is_poison(pick)) {
            let poison = self.poison(element);
            let lanes: Vec<_> =
                picks.iter().map(|it| if is_constant(it) && !self.is_poison(it) { it.reg } else { poison }).collect();
            Some(self.constant_vector(ty, &lanes))
        } else {
            None
        };
        let mut sources = SmallVec::<[Reg; MAX_SOURCES]>::new();
        for pick in picks.iter().filter(|pick| pick.lane.is_some() && !self.is_poison(pick)) {
            if sources.len() < MAX_SOURCES && sources.iter().all(|source| source.value != pick.reg.value) {
                sources.push(pick.reg);
            }
        }
        result = self.blended(ty, picks, result, &sources);

        let mut result = result.unwrap_or_else(|| self.poison(ty));
        let is_left = |emit: &Self, pick: &Pick| {
            !is_constant(pick) && !emit.is_poison(pick) && sources.iter().all(|source| source.value != pick.reg.value)
        };
        let is_splat =
            picks.len() > 2 && picks.iter().all(|it| it.lane.is_none() && it.reg.value == picks[0].reg.value);
        for (pick, lane) in picks.iter().zip(0..).take(if is_splat { 1 } else { usize::MAX }) {
            if is_left(self, pick) {
                let scalar = match pick.lane.map(|from| self.index(from)) {
                    Some(from) => self.pure(Op::ExtractElement, element, &[pick.reg.value, from]),
                    None => pick.reg,
                };
                let index = self.index(lane);
                result = self.push(Op::InsertElement, ty, &[result.value, scalar.value, index]);
                if is_splat {
                    result = self.shuffle(ty, result, None, |_| Some(0));
                }
            }
        }
        Reg { known, ..result }
    }

    /// Brings the lanes that come from `sources` into a vector that may hold others already.
    fn blended(&mut self, ty: Type, picks: &[Pick], mut result: Option<Reg>, mut sources: &[Reg]) -> Option<Reg> {
        let lane_in = |source: Reg, lane: u32| picks.get(lane as usize).filter(|it| it.reg.value == source.value)?.lane;
        if let (None, &[first, second, ref rest @ ..]) = (result, sources)
            && first.ty == second.ty
        {
            let count = self.lanes_of(first.ty);
            let mask = |lane| lane_in(first, lane).or_else(|| Some(count + lane_in(second, lane)?));
            (result, sources) = (Some(self.shuffle(ty, first, Some(second), mask)), rest);
        }
        let count = self.lanes_of(ty);
        for &source in sources {
            let is_in_place =
                source.ty == ty && (0..count).all(|lane| lane_in(source, lane).is_none_or(|it| it == lane));
            result = Some(match result {
                None if is_in_place => source,
                None => self.shuffle(ty, source, None, |lane| lane_in(source, lane)),
                Some(before) if source.ty == ty => self.shuffle(ty, before, Some(source), |lane| {
                    Some(lane_in(source, lane).map_or(lane, |it| count + it))
                }),
                Some(before) => {
                    let moved = self.shuffle(ty, source, None, |lane| lane_in(source, lane));
                    self.shuffle(ty, before, Some(moved), |lane| {
                        Some(lane_in(source, lane).map_or(lane, |_| count + lane))
                    })
                }
            });
        }
        result
    }

    fn shuffle(&mut self, ty: Type, first: Reg, second: Option<Reg>, mask: impl Fn(u32) -> Option<u32>) -> Reg {
        let count = self.lanes_of(ty);
        let lane = |lane| match mask(lane) {
            Some(from) => Reg::new(self.index(from), Type::I32),
            None => self.poison(Type::I32),
        };
        let lanes: SmallVec<[_; 8]> = (0..count).map(lane).collect();
        let mask = self.constant_vector(self.with_lane(ty, Type::I32), &lanes);
        let second = second.unwrap_or_else(|| self.poison(first.ty));
        self.push(Op::ShuffleVector, ty, &[first.value, second.value, mask.value])
    }
}
