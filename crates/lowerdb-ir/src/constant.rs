use crate::{Constant, Integer, Metadata, Op, SymbolSlot, Type, Value};

/// A value that no instruction computes. Constants are interned, so equal handles mean equal spellings.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantData {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// The signed value.
    Int(Integer),
    /// The bits, in the order in which a hexadecimal literal lists them: the high word first.
    Float([u64; 2]),
    Null,
    /// The token `none`.
    None,
    Undef,
    Poison,
    /// `zeroinitializer` of anything but a scalar, whose zero has its own form.
    Zero,
    /// The members of an array, struct or vector.
    Aggregate(Box<[Constant]>),
    /// `c"..."`
    Bytes(Box<[u8]>),
    Splat(Constant),
    Global(SymbolSlot),
    /// One that a transform calls. The module gets a declaration if it lacks one.
    Intrinsic(Box<NewIntrinsic>),
    BlockAddress(Box<BlockAddress>),
    DsoLocalEquivalent(SymbolSlot),
    NoCfi(SymbolSlot),
    PtrAuth(Box<[Constant]>),
    Expr(Box<ConstantExpr>),
    InlineAsm(Box<InlineAsm>),
    /// Metadata as an argument or a debug record's operand. A local value inside it is a weak use.
    Metadata(Metadata),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewIntrinsic {
    /// Without `@`. It needs no quotes.
    pub name: String,
    pub signature: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BlockAddress {
    pub function: SymbolSlot,
    /// The canonical spelling, without `%`.
    pub block: Box<str>,
}

/// An operation on constants. It has the operands that an instruction with the same [`Op`] has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantExpr {
    pub op: Op,
    pub operands: Box<[Value]>,
    /// `inrange(start, end)` of a `getelementptr`.
    pub in_range: Option<[Integer; 2]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Box<[u8]>,
    pub constraints: Box<[u8]>,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}
