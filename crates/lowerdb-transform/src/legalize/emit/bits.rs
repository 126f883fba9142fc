//! Values as strings of bits, the first lane lowest: what a `bitcast` and memory see.

use lowerdb_ir::{BinaryOp, CastOp, Op, Shape, Type};
use lowerdb_target::WORD_BITS;

use super::registers::low_ones;
use super::{Emitter, Pick, Reg, Sign};

/// Some bits of a scalar register, and their place in the string.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub reg: Reg,
    /// How many lower bits of the register are not meant.
    pub skipped: u32,
    pub len: u32,
    pub start: u64,
}

impl Field {
    fn end(&self) -> u64 {
        self.start + u64::from(self.len)
    }
}

/// Where the words of the lanes of one element lie.
#[derive(Clone, Copy)]
pub(super) struct Words {
    lane_bits: u64,
    per_lane: u64,
}

impl Words {
    /// The first bit of a pick, and how many it has.
    fn place(self, pick: usize) -> (u64, u32) {
        let (lane, within) = (pick as u64 / self.per_lane, pick as u64 % self.per_lane * u64::from(WORD_BITS));
        (lane * self.lane_bits + within, (self.lane_bits - within).min(WORD_BITS.into()) as u32)
    }

    /// The pick that holds a bit.
    fn at(self, bit: u64) -> usize {
        (bit / self.lane_bits * self.per_lane + bit % self.lane_bits / u64::from(WORD_BITS)) as usize
    }
}

impl Emitter<'_> {
    /// For an integer or a float.
    pub(super) fn words(&self, element: Type) -> Words {
        let lane_bits = self.types.primitive_bits(element).expect("only numbers are taken as bits");
        Words { lane_bits, per_lane: lane_bits.div_ceil(WORD_BITS.into()) }
    }

    /// Neighbours that were cut from one register become one field again.
    pub(super) fn fields(&mut self, element: Type, picks: &[Pick]) -> Vec<Field> {
        let (words, mut fields, mut last_origin) = (self.words(element), Vec::<Field>::new(), None::<Field>);
        for (index, &pick) in picks.iter().enumerate() {
            let ((start, len), scalar) = (words.place(index), self.scalar(pick));
            if self.is_undefined(scalar) {
                continue;
            }
            let field = Field { reg: self.float_bits(scalar), skipped: 0, len, start };
            let origin = self.origin(field);
            let continues = |last: &Field| {
                last.reg.value == origin.reg.value && last.skipped + last.len == origin.skipped && last.end() == start
            };
            match last_origin.filter(continues).zip(fields.last_mut()) {
                Some((before, last)) => {
                    *last = Field { len: before.len + len, ..before };
                    last_origin = Some(*last);
                }
                None => {
                    fields.push(field);
                    last_origin = Some(origin);
                }
            }
        }
        fields
    }

    /// The same bits in the register that they were shifted and cut from.
    fn origin(&self, mut field: Field) -> Field {
        for _ in 0..4 {
            let Some((op, operands @ &[before, ..])) = self.definition(field.reg.value) else { break };
            let (before, other) = (self.reg(before), || self.constant(self.reg(operands[1])));
            let skipped = match op {
                Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt, _) => Some(0),
                Op::Binary(BinaryOp::LShr | BinaryOp::AShr, _) => other().map(|it| it.min(WORD_BITS.into()) as u32),
                Op::Binary(BinaryOp::And, _) => {
                    other().filter(|it| !it >> field.skipped & low_ones(field.len) == 0).and(Some(0))
                }
                _ => None,
            };
            let holds_it = |&skipped: &u32| self.is_legal(before.ty) && skipped + field.len <= self.width(before.ty);
            let Some(skipped) = skipped.map(|it| it + field.skipped).filter(holds_it) else { break };
            field = Field { reg: before, skipped, ..field };
        }
        field
    }

    /// `len` bits from `start` on, in a scalar register of `width`. Bits that no field covers are zero, and those above
    /// `len` are anything. With `isolates`, a poison field leaves the others as they are.
    pub(super) fn read_bits(&mut self, fields: &[Field], start: u64, len: u32, width: u32, isolates: bool) -> Reg {
        let (end, mut result) = (start + u64::from(len), self.number(self.types.int(width), 0));
        let fields = &fields[fields.partition_point(|field| field.end() <= start)..];
        let fields = &fields[..fields.partition_point(|field| field.start < end)];
        for field in fields {
            let (from, to) = (field.start.max(start), field.end().min(end));
            let reg = if isolates && (from, to) != (start, end) { self.freeze(field.reg) } else { field.reg };
            let lowered = self.binary_with(BinaryOp::LShr, reg, u64::from(field.skipped) + from - field.start);
            let fitted = self.refit(lowered, (to - from) as u32, width, (to < end).then_some(Sign::Unsigned));
            let placed = self.binary_with(BinaryOp::Shl, fitted, from - start);
            result = self.binary(BinaryOp::Or, result, placed);
        }
        result
    }

    /// One pick of an element's lanes, read from the fields.
    pub(super) fn read_pick(&mut self, fields: &[Field], element: Type, index: usize) -> Pick {
        let ((start, len), ty) = (self.words(element).place(index), self.scalar_register(element));
        let width = self.types.primitive_bits(ty).expect("a number is held in numbers") as u32;
        let bits = self.read_bits(fields, start, len, width, false);
        self.bitcast(bits, ty).into()
    }

    /// A lane of the result is poison only if a lane that it overlaps is.
    pub(in crate::legalize) fn reinterpret(&mut self, from: Type, source: &[Reg], to: Type, regs: &mut Vec<Reg>) {
        let (picks, from, element) = (self.picks(from, source), self.types.scalar(from), self.types.scalar(to));
        let (mut fields, mut next) = (None, 0);
        for register in self.registers(to) {
            let own = next..next + register.lanes as usize;
            next = own.end;
            let whole = self.direct_bitcast(from, &picks, element, own.clone(), register.ty);
            let reg = whole.unwrap_or_else(|| {
                let lane = |index| match self.direct_bitcast(
                    from,
                    &picks,
                    element,
                    index..index + 1,
                    self.scalar_register(element),
                ) {
                    Some(reg) => reg.into(),
                    None => {
                        let fields = fields.get_or_insert_with(|| self.fields(from, &picks));
                        self.read_pick(fields, element, index)
                    }
                };
                let lanes: Vec<_> = own.map(lane).collect();
                self.register_of(register.ty, &lanes)
            });
            regs.push(reg);
        }
    }

    /// Some picks of an element as a register of `ty`, if one `bitcast` of a legal register of the source gives that.
    fn direct_bitcast(
        &mut self,
        from: Type,
        picks: &[Pick],
        element: Type,
        own: std::ops::Range<usize>,
        ty: Type,
    ) -> Option<Reg> {
        let (source, result) = (self.words(from), self.words(element));
        let ((start, _), (last, len)) = (result.place(own.start), result.place(own.end - 1));
        let size = last + u64::from(len) - start;
        let covered = source.at(start)..source.at(start + size - 1) + 1;
        let shape = (covered.len() > 1).then(|| Shape::fixed(covered.len() as u32));
        let piece = self.types.shaped(self.register_lane(from, shape), shape);
        // No bit may be padding, and masks have no bits.
        let is_exact =
            |ty| self.is_legal(ty) && self.types.primitive_bits(ty) == Some(size) && self.types.scalar(ty) != Type::I1;
        let is_filled = covered.clone().all(|pick| u64::from(source.place(pick).1) * covered.len() as u64 == size);
        (is_exact(piece) && is_exact(ty) && is_filled && source.place(covered.start).0 == start).then(|| {
            let piece = self.register_of(piece, &picks[covered]);
            self.bitcast(piece, ty)
        })
    }
}
