//! Seeded functions with one memory intrinsic each, on typed and untyped memory whose addresses are known.

use std::fmt::Write;

use fastrand::Rng;
use lowerdb_analysis::{TypeFacts, common_alignment};
use lowerdb_ir::{Type, TypeData};

use crate::support::facts::Facts;
use crate::support::random_types::aggregate;

/// Each object has a stretch of memory of this size.
pub(super) const STRETCH: u64 = 4096;
/// The value of `%i`.
pub(super) const INDEX: u64 = 2;

pub(super) struct Program {
    pub text: String,
    /// Of the two `alloca`s, and of `%a` and `%b`, which point into one buffer.
    pub addresses: [u64; 4],
    /// The greatest value of `%n` that keeps the call within its objects.
    pub most_count: u64,
}

#[derive(Clone)]
struct Pointer {
    /// With its type.
    text: String,
    address: u64,
    /// The end of its object.
    end: u64,
    pointee: Option<Type>,
    /// The address space that it may be cast to.
    other_space: Option<u32>,
}

struct Generator<'a> {
    facts: &'a Facts<'a>,
    random: Rng,
    lines: String,
}

impl Program {
    /// `has_spaces` puts the stack in address space 5 and the buffer in 1.
    pub(super) fn new(seed: u64, facts: &Facts, has_spaces: bool) -> Self {
        let mut generator = Generator { facts, random: Rng::with_seed(seed), lines: String::new() };
        let objects = [
            generator.local(1, has_spaces),
            generator.local(2, has_spaces),
            generator.argument("%a", has_spaces),
            generator.argument("%b", has_spaces),
        ];
        let first = generator.random.usize(..4);
        let second = if generator.random.bool() { first } else { generator.random.usize(..4) };
        let [to, from] = [first, second].map(|index| generator.inside(objects[index].clone()));
        let most_count = generator.call(&to, &from);
        let text =
            format!("define void @f{seed}(ptr %a, ptr %b, i64 %n, i32 %i, i8 %byte) {{\n{}}}\n", generator.lines);
        Self { text, addresses: objects.map(|it| it.address), most_count }
    }
}

impl Generator<'_> {
    /// Gives the result with its type.
    fn inst(&mut self, ty: &str, operation: String) -> String {
        let name = format!("%v{}", self.lines.len());
        _ = writeln!(self.lines, "  {name} = {operation}");
        format!("{ty} {name}")
    }

    fn size(&self, ty: Type) -> u64 {
        self.facts.flattened(ty).unwrap().size
    }

    fn small_type(&mut self) -> Type {
        loop {
            let ty = aggregate(self.facts.types, &[], 2, &mut self.random);
            if (1..STRETCH / 2).contains(&self.size(ty)) {
                return ty;
            }
        }
    }

    /// It lies at an address with just the alignment that it asks for.
    fn local(&mut self, stretch: u64, has_spaces: bool) -> Pointer {
        let (ty, align) = (self.small_type(), 1 << self.random.u8(..6));
        let (pointer, space) = if has_spaces { ("ptr addrspace(5)", ", addrspace(5)") } else { ("ptr", "") };
        let text = self.inst(pointer, format!("alloca {}, align {align}{space}", self.facts.types.display(ty)));
        let address = stretch * STRETCH + align;
        Pointer { text, address, end: address + self.size(ty), pointee: Some(ty), other_space: has_spaces.then_some(0) }
    }

    fn argument(&mut self, name: &str, has_spaces: bool) -> Pointer {
        let (address, end) = (3 * STRETCH + (self.random.u64(..20) << self.random.u8(..4)), 4 * STRETCH);
        let pointee = self.random.bool().then(|| self.small_type());
        Pointer { text: format!("ptr {name}"), address, end, pointee, other_space: has_spaces.then_some(1) }
    }

    fn inside(&mut self, mut pointer: Pointer) -> Pointer {
        for _ in 0..self.random.u8(..4) {
            let (kind, room) = (pointer.text.rsplit_once(' ').unwrap().0.to_owned(), pointer.end - pointer.address);
            let (indices, offset, pointee) = match (self.random.u8(..8), pointer.pointee) {
                (0, _) if let Some(space) = pointer.other_space.take() => {
                    let ty = format!("ptr addrspace({space})");
                    pointer.text = self.inst(&ty, format!("addrspacecast {} to {ty}", pointer.text));
                    continue;
                }
                (1, _) => ("i32 %i".to_owned(), INDEX, None),
                (2.., Some(ty)) if let Some((index, offset, member)) = self.member(ty) => {
                    (format!("i32 0, i32 {index}"), offset, Some((ty, member)))
                }
                _ => {
                    let offset = self.random.u64(..10) << self.random.u8(..3);
                    (format!("i64 {offset}"), offset, None)
                }
            };
            if offset <= room {
                let source = self.facts.types.display(pointee.map_or(Type::I8, |it| it.0));
                pointer.text = self.inst(&kind, format!("getelementptr {source}, {}, {indices}", pointer.text));
                (pointer.address, pointer.pointee) = (pointer.address + offset, pointee.map(|it| it.1));
            }
        }
        pointer
    }

    /// An index, with the offset and the type that it leads to.
    fn member(&mut self, ty: Type) -> Option<(String, u64, Type)> {
        if let TypeData::Array { element, length } = self.facts.types[ty] {
            let index = self.random.u64(..=length.min(3));
            let text = if index == INDEX { "%i".to_owned() } else { index.to_string() };
            return Some((text, index * self.size(element), element));
        }
        let (field, &offset) = self.random.choice(self.facts.flattened(ty)?.field_offsets.iter().enumerate())?;
        Some((field.to_string(), offset, self.facts.types.member(ty, field as u64)?))
    }

    /// Gives the length with its type, and the greatest `%n` that keeps it within `room`.
    fn length(&mut self, room: u64, natural: u64) -> (String, u64) {
        let unit = self.random.choice([2, 4, 8, 12, natural.max(1)]).unwrap();
        let (least, spread) = (self.random.u64(..=room.min(20)), self.random.u64(..20));
        match self.random.u8(..10) {
            0..3 => (format!("i64 {}", natural.min(room)), 0),
            3 => (format!("i32 {}", self.random.u64(..=room)), 0),
            4 => (format!("i16 {least}"), 0),
            5 => ("i64 %n".to_owned(), room),
            6 => (self.inst("i32", "trunc i64 %n to i32".to_owned()), room),
            7 => (self.inst("i64", format!("mul nuw i64 %n, {unit}")), room / unit),
            8 => (self.inst("i64", format!("mul i64 %n, {unit}")), room / unit),
            _ => {
                let rest = self.inst("i64", format!("urem i64 %n, {}", 1 + spread.min(room - least)));
                (self.inst("i64", format!("add {rest}, {least}")), 100)
            }
        }
    }

    fn operand(&mut self, pointer: &Pointer) -> String {
        let align = common_alignment(pointer.address, 1 << self.random.u8(..6));
        let (ty, name) = pointer.text.rsplit_once(' ').unwrap();
        if self.random.u8(..5) == 0 { pointer.text.clone() } else { format!("{ty} align {align} {name}") }
    }

    /// Ends the function, and gives the greatest `%n`.
    fn call(&mut self, to: &Pointer, from: &Pointer) -> u64 {
        let mut room = (to.end - to.address).min(from.end - from.address).min(600);
        let (name, source) = match self.random.u8(..6) {
            0 => ("memset", "i8 %byte".to_owned()),
            1 => ("memset.inline", format!("i8 {}", self.random.choice([0, 1, -1, 127, -91]).unwrap())),
            2 | 3 => ("memmove", self.operand(from)),
            _ => {
                room = if to.address == from.address { room } else { room.min(to.address.abs_diff(from.address)) };
                ("memcpy", self.operand(from))
            }
        };
        let natural = to.pointee.or(from.pointee).map_or(room, |ty| self.size(ty));
        let ((length, most_count), destination) = (self.length(room, natural), self.operand(to));
        let call =
            format!("call void @llvm.{name}({destination}, {source}, {length}, i1 {})", self.random.u8(..6) == 0);
        if self.random.u8(..3) == 0 {
            let predicate = self.random.choice(["ugt", "ult", "ne"]).unwrap();
            let bound = self.random.u8(..12);
            let holds = self.inst("i1", format!("icmp {predicate} {length}, {bound}"));
            _ = writeln!(self.lines, "  br {holds}, label %then, label %end\nthen:\n  {call}\n  br label %end\nend:");
        } else {
            _ = writeln!(self.lines, "  {call}");
        }
        self.lines += "  ret void\n";
        most_count
    }
}
