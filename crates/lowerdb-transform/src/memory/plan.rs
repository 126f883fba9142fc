//! Chooses the accesses that cover a number of bytes: whole leaves where the type is known, else integer chunks.

use std::ops::Range;

use lowerdb_analysis::{Contents, FlatType, Part, PartKind, Pointee, Subject, TypeFacts, common_alignment};
use lowerdb_ir::{FloatKind, Type, TypeData};
use lowerdb_target::MemoryRules;

/// An array or a run of bytes that takes more accesses becomes a loop.
const MAX_UNROLLED: u64 = 16;
/// A type that takes more steps to go through is covered in chunks instead.
const MAX_VISITS: u32 = 2048;
/// A run-time length goes through elements of more leaves only if it is known to be a multiple of their size.
const MAX_GUESSED_LEAVES: u64 = 64;
/// Every counter can hold this.
const MAX_STRIDE: u64 = 1 << 30;
/// A longer vector is accessed lane by lane.
const MAX_VECTOR_BYTES: u64 = 128;

#[derive(Clone, Copy)]
pub(super) enum Length {
    Fixed(u64),
    Computed { least: u64, most: u64, divisor: u64 },
}

pub(super) struct Plan {
    /// In ascending order of their bytes.
    pub steps: Vec<Step>,
    pub has_handles: bool,
}

pub(super) enum Step {
    Access { offset: u64, ty: Type },
    Loop(Loop),
}

pub(super) struct Loop {
    /// The offsets that it runs between. Their distance is a multiple of the stride.
    pub bounds: [Bound; 2],
    pub stride: u64,
    pub may_be_empty: bool,
    /// With offsets from the start of one round.
    pub body: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Fixed(u64),
    /// The length, rounded down to a multiple of this.
    Rounded(u64),
    Length,
}

pub(super) fn has_loop(steps: &[Step]) -> bool {
    steps.iter().any(|step| matches!(step, Step::Loop(_)))
}

#[derive(Clone, Copy)]
pub(super) struct Planner<'a> {
    pub subject: Subject<'a>,
    pub facts: &'a dyn TypeFacts,
    pub is_fill: bool,
    /// Whether a fill's byte is 0.
    pub is_zero: bool,
    /// Of both pointers.
    pub align: u64,
}

/// Why a type is not followed.
enum Obstacle {
    TooManyLeaves,
    /// What would have to be done to a handle.
    Handle(&'static str),
}

const CUTS_HANDLE: Obstacle = Obstacle::Handle("its bytes may hold only a part of one");

impl<'a> Planner<'a> {
    /// The error is why the target cannot express it.
    pub(super) fn plan(self, pointee: Option<Pointee<'a>>, length: Length) -> Result<Plan, String> {
        let mut cover = Cover::new(self, pointee);
        let is_bound_to_type = pointee.is_some_and(|it| self.has_opaque_handles(it.element));
        let reason = match cover.all(pointee, length) {
            Ok(()) => return Ok(cover.finish()),
            Err(Obstacle::Handle(reason)) => reason,
            Err(Obstacle::TooManyLeaves) if is_bound_to_type => "its type has too many leaves to access each",
            Err(Obstacle::TooManyLeaves) => return self.plan(None, length),
        };
        Err(format!("this target has no bytes for a handle, and {reason}"))
    }

    /// For the atomic forms, whose accesses all have one size.
    pub(super) fn plan_elements(self, size: u64, length: Length) -> Plan {
        let mut cover = Cover::new(self, None);
        match length {
            Length::Fixed(length) => cover.chunks(0, length / size, size),
            Length::Computed { least, .. } => cover.chunk_loop([Bound::Fixed(0), Bound::Length], size, least == 0),
        }
        cover.finish()
    }

    fn has_opaque_handles(self, flat: &FlatType) -> bool {
        flat.contents == Contents::Handles && self.subject.rules.memory.has_opaque_handles
    }

    /// Whether a load and a store of the type carry every bit of its bytes, and a fill can make such a value.
    fn is_exact(self, scalar: Type) -> bool {
        match self.subject.types[scalar] {
            TypeData::Int(bits) => matches!(bits, 8 | 16 | 32 | 64),
            TypeData::Float(kind) => kind.bits() <= FloatKind::Double.bits(),
            TypeData::Pointer { address_space } => {
                let layout = &self.subject.environment.module.data_layout;
                layout.is_known()
                    && layout.pointer(address_space).bits.is_multiple_of(8)
                    && (!self.is_fill || self.is_zero)
            }
            _ => false,
        }
    }
}

/// The steps of a call, or of one round of a loop, while they are being found.
struct Cover<'a> {
    planner: Planner<'a>,
    steps: Vec<Step>,
    /// Bytes without a leaf of their own, which are yet to be cut into chunks.
    loose: Range<u64>,
    /// A chunk begins where its size divides both `align` and `phase` plus its offset.
    align: u64,
    phase: u64,
    visits: u32,
    has_handles: bool,
}

impl<'a> Cover<'a> {
    /// Padding is cut as its type has it, even where the call promises less alignment. A shader's structs are packed
    /// for their layout's sake, and their words are whole all the same.
    fn new(planner: Planner<'a>, pointee: Option<Pointee>) -> Self {
        let MemoryRules { widest_chunk, has_logical_pointers, .. } = planner.subject.rules.memory;
        let by_type = pointee.map(|it| (if has_logical_pointers { widest_chunk } else { it.element.align }, it.offset));
        let (align, phase) = by_type.filter(|&(align, _)| align > planner.align).unwrap_or((planner.align, 0));
        let align = align.min(widest_chunk);
        Self { planner, steps: Vec::new(), loose: 0..0, align, phase, visits: 0, has_handles: false }
    }

    fn finish(mut self) -> Plan {
        self.flush();
        Plan { steps: self.steps, has_handles: self.has_handles }
    }

    fn all(&mut self, pointee: Option<Pointee<'a>>, length: Length) -> Result<(), Obstacle> {
        match (length, pointee) {
            (Length::Fixed(length), Some(pointee)) => self.row(pointee.element, pointee.offset, 0..length)?,
            (Length::Fixed(length), None) => self.loose = 0..length,
            (Length::Computed { least, most, divisor }, _) => self.computed(pointee, least, most, divisor)?,
        }
        Ok(())
    }

    /// One loop over whole elements or chunks, and one over what may be left.
    fn computed(&mut self, pointee: Option<Pointee<'a>>, least: u64, most: u64, divisor: u64) -> Result<(), Obstacle> {
        let is_likely = |it: &FlatType| divisor.is_multiple_of(it.size) || it.leaf_count <= MAX_GUESSED_LEAVES;
        let mut rows = std::iter::successors(pointee, |row| row.inner());
        let element =
            rows.find(|row| row.offset == 0 && row.element.size <= most.min(MAX_STRIDE) && is_likely(row.element));
        let may_cut_handle = match element {
            Some(row) => self.planner.has_opaque_handles(row.element) && !divisor.is_multiple_of(row.element.size),
            None => pointee.is_some_and(|it| it.element.parts_from(it.offset).iter().any(|it| self.is_opaque(it))),
        };
        if may_cut_handle {
            return Err(CUTS_HANDLE);
        }

        let widest = common_alignment(self.align, self.phase);
        let stride = element.map_or(widest, |row| row.element.size);
        let end = if divisor.is_multiple_of(stride) { Bound::Length } else { Bound::Rounded(stride) };
        let rest_start = if most < stride { Bound::Fixed(0) } else { end };
        if let Some(row) = element {
            let body = self.round(row.element, 0)?;
            self.push_loop([Bound::Fixed(0), end], stride, least < stride, body);
        } else if most >= stride {
            self.chunk_loop([Bound::Fixed(0), end], stride, least < stride);
        }
        if end != Bound::Length && most > 0 {
            let is_never_whole = least / stride == most / stride && !least.is_multiple_of(stride);
            self.chunk_loop([rest_start, Bound::Length], common_alignment(widest, stride | divisor), !is_never_whole);
        }
        Ok(())
    }

    fn is_opaque(&self, part: &Part) -> bool {
        let Subject { types, rules, .. } = self.planner.subject;
        match &part.kind {
            PartKind::Leaf(leaf) => {
                Contents::of_leaf(types, *leaf) == Contents::Handles && rules.memory.has_opaque_handles
            }
            PartKind::Row(element) => self.planner.has_opaque_handles(element),
            PartKind::Padding => false,
        }
    }

    /// Covers `bytes`, which begin `skipped` bytes into a row.
    fn row(&mut self, element: &'a FlatType, skipped: u64, bytes: Range<u64>) -> Result<(), Obstacle> {
        let (Range { start: mut at, end }, size) = (bytes.clone(), element.size);
        if element.contents == Contents::Bytes {
            self.leave_loose(bytes);
            return Ok(());
        }
        if let skipped @ 1.. = skipped % size {
            let count = (end - at).min(size - skipped);
            self.element(element, skipped, at..at + count)?;
            at += count;
        }
        let count = (end - at) / size;
        if count > 1 {
            let body = self.round(element, at)?;
            if has_loop(&body) || count.saturating_mul(body.len() as u64) > MAX_UNROLLED {
                self.push_loop([at, at + count * size].map(Bound::Fixed), size, false, body);
                at += count * size;
            }
        }
        while at < end {
            let count = size.min(end - at);
            self.element(element, 0, at..at + count)?;
            at += count;
        }
        Ok(())
    }

    /// The steps for each element of a row that begins at an offset.
    fn round(&mut self, element: &'a FlatType, start: u64) -> Result<Vec<Step>, Obstacle> {
        let (align, phase) = (common_alignment(self.align, element.size), self.phase.wrapping_add(start));
        let mut round = Self { steps: Vec::new(), loose: 0..0, align, phase, ..*self };
        round.element(element, 0, 0..element.size)?;
        (self.visits, self.has_handles) = (round.visits, round.has_handles);
        Ok(round.finish().steps)
    }

    /// Covers `bytes`, which begin `skipped` bytes into a type and end within it.
    fn element(&mut self, flat: &'a FlatType, skipped: u64, bytes: Range<u64>) -> Result<(), Obstacle> {
        let mut at = bytes.start;
        for part in flat.parts_from(skipped) {
            if at == bytes.end {
                break;
            }
            self.visits += 1;
            if self.visits > MAX_VISITS {
                return Err(Obstacle::TooManyLeaves);
            }
            let skipped = skipped.saturating_sub(part.offset);
            let own = at..at + (part.size - skipped).min(bytes.end - at);
            at = own.end;
            match &part.kind {
                PartKind::Leaf(leaf) => self.leaf(part, *leaf, skipped, own)?,
                PartKind::Row(element) => self.row(element, skipped, own)?,
                PartKind::Padding => self.leave_loose(own),
            }
        }
        Ok(())
    }

    fn leaf(&mut self, part: &Part, ty: Type, skipped: u64, bytes: Range<u64>) -> Result<(), Obstacle> {
        let (planner, is_whole) = (self.planner, bytes.end - bytes.start == part.size);
        let (scalar, shape) = planner.subject.types.split_vector(ty);
        if self.is_opaque(part) {
            self.check_handle(ty, is_whole)?;
            self.has_handles = true;
        } else if ty == Type::I8 || !planner.is_exact(scalar) {
            self.leave_loose(bytes);
            return Ok(());
        } else if !is_whole || part.size > MAX_VECTOR_BYTES {
            // Lanes lie side by side, even where the layout would keep such scalars apart.
            match shape.and_then(|_| planner.facts.flattened(scalar)).filter(|lane| lane.padding_bytes == 0) {
                Some(lane) => self.row(lane, skipped, bytes)?,
                None => self.leave_loose(bytes),
            }
            return Ok(());
        }
        self.flush();
        self.steps.push(Step::Access { offset: bytes.start, ty });
        Ok(())
    }

    fn check_handle(&self, ty: Type, is_whole: bool) -> Result<(), Obstacle> {
        let Planner { subject, is_fill, is_zero, .. } = self.planner;
        let has_zero = matches!(&subject.types[ty], TypeData::Target(target) if target.has_zero());
        if !subject.environment.module.data_layout.is_known() {
            Err(Obstacle::Handle("the module has no data layout to give the size of one"))
        } else if is_fill && !(is_zero && has_zero) {
            Err(Obstacle::Handle("it would overwrite one"))
        } else if is_whole {
            Ok(())
        } else {
            Err(CUTS_HANDLE)
        }
    }

    fn leave_loose(&mut self, bytes: Range<u64>) {
        self.loose = if self.loose.is_empty() { bytes } else { self.loose.start..bytes.end };
    }

    /// Cuts the loose bytes into chunks that grow to the widest, and shrink again to fit the end.
    fn flush(&mut self) {
        let Range { start: mut at, end } = std::mem::take(&mut self.loose);
        while at < end {
            let size = common_alignment(self.align, self.phase.wrapping_add(at)).min(1 << (end - at).ilog2());
            let count = if size == self.align { (end - at) / size } else { 1 };
            self.chunks(at, count, size);
            at += count * size;
        }
    }

    fn chunks(&mut self, start: u64, count: u64, size: u64) {
        if count > MAX_UNROLLED {
            self.chunk_loop([start, start + count * size].map(Bound::Fixed), size, false);
        } else {
            let ty = self.chunk_type(size);
            self.steps.extend((0..count).map(|index| Step::Access { offset: start + index * size, ty }));
        }
    }

    fn chunk_loop(&mut self, bounds: [Bound; 2], size: u64, may_be_empty: bool) {
        self.push_loop(bounds, size, may_be_empty, vec![Step::Access { offset: 0, ty: self.chunk_type(size) }]);
    }

    fn push_loop(&mut self, bounds: [Bound; 2], stride: u64, may_be_empty: bool, body: Vec<Step>) {
        self.flush();
        self.steps.push(Step::Loop(Loop { bounds, stride, may_be_empty, body }));
    }

    fn chunk_type(&self, size: u64) -> Type {
        self.planner.subject.types.int(8 * size as u32)
    }
}
