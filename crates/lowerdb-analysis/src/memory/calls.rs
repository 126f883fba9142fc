//! Calls of `llvm.memset`, `llvm.memcpy` and `llvm.memmove`, in all their forms.

use lowerdb_ir::{Align, Declaration, Environment, Inst, Integer, Op, Type, Value};

use crate::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Fill,
    Copy,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryIntrinsic {
    pub operation: Operation,
    /// Whether each element is accessed atomically.
    is_atomic: bool,
}

impl MemoryIntrinsic {
    /// What follows the family's name only spells its types, and LLVM mends it if it is wrong.
    pub fn named(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("llvm.mem")?;
        let (family, form) = rest.split_once('.').unwrap_or((rest, ""));
        let operation = match family {
            "set" => Operation::Fill,
            "cpy" => Operation::Copy,
            "move" => Operation::Move,
            _ => return None,
        };
        Some(Self { operation, is_atomic: form.starts_with("element.unordered.atomic") })
    }

    pub fn declared(declaration: &Declaration) -> Option<Self> {
        Self::named(declaration.external_name()?)
    }

    pub fn is_plain_copy(self) -> bool {
        self.operation == Operation::Copy && !self.is_atomic
    }

    pub fn is_named_in(environment: &Environment) -> bool {
        environment.symbols.iter().any(|symbol| Self::declared(symbol).is_some())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MemoryCall {
    pub operation: Operation,
    pub destination: Value,
    /// A pointer, or the byte to fill with.
    pub source: Value,
    pub length: Value,
    /// What the call states of the destination and the source.
    pub aligns: [u64; 2],
    pub is_volatile: bool,
    /// The size of the elements, if each is accessed atomically.
    pub atomic_size: Option<u64>,
}

impl MemoryCall {
    /// `None` for any other instruction. The error says what a malformed call needs.
    pub fn of(subject: Subject, inst: Inst) -> Option<Result<Self, &'static str>> {
        let intrinsic = MemoryIntrinsic::named(subject.environment.callee_name(subject.function, inst)?)?;
        Some(Self::read(subject, inst, intrinsic))
    }

    fn read(subject: Subject, inst: Inst, intrinsic: MemoryIntrinsic) -> Result<Self, &'static str> {
        let (Subject { types, function, .. }, MemoryIntrinsic { operation, is_atomic }) = (subject, intrinsic);
        let (body, pools, ty) = (&function.body, &function.pools, |value| function.value_type(value));
        let (Op::Call(call), Type::VOID) = (body[inst].op, body[inst].ty) else {
            return Err("it must be a plain `call` without a result");
        };
        let is_pointer = |value| subject.address_space(value).is_some();
        let suits = |source| if operation == Operation::Fill { ty(source) == Type::I8 } else { is_pointer(source) };
        let (destination, source, length, options) = match *body.arguments(inst) {
            [to, from, length, ref rest @ ..]
                if is_pointer(to) && suits(from) && types.int_bits(ty(length)).is_some() =>
            {
                (to, from, length, rest)
            }
            _ if operation == Operation::Fill => return Err("it must take a pointer, an `i8` and a length"),
            _ => return Err("it must take two pointers and a length"),
        };

        let attributes = &body.argument_attributes[body.calls[call].argument_attributes];
        let mut aligns = [0, 1].map(|index| pools[attributes[index]].align().map_or(1, Align::bytes));
        let power_of_two = |value| Align::new(pools.small_integer(value)?.try_into().ok()?).map(Align::bytes);
        let flag = |value| pools.integer(value).filter(|_| ty(value) == Type::I1).map(|it| *it != Integer::ZERO);
        let (is_volatile, atomic_size) = match *options {
            [size] if is_atomic => {
                let size = power_of_two(size).filter(|&size| size <= 16);
                let size = size.ok_or("its elements must have 1, 2, 4, 8 or 16 bytes")?;
                aligns = aligns.map(|align| align.max(size));
                (Some(false), Some(size))
            }
            [volatile] => (flag(volatile), None),
            // Up to LLVM 6, one argument gave the alignment of both pointers.
            [align, volatile] if !is_atomic => {
                aligns = [power_of_two(align).unwrap_or(1); 2];
                (flag(volatile), None)
            }
            _ => (None, None),
        };
        let is_volatile = is_volatile.ok_or("its last argument must be `i1 true` or `i1 false`")?;
        Ok(Self { operation, destination, source, length, aligns, is_volatile, atomic_size })
    }
}
