//! What instructions do, and the order of their operands.

use std::num::NonZeroU8;

use crate::keywords::keywords;
use crate::storage::handle;
use crate::{Attachment, Attributes, CallingConvention, FunctionAttributes, List, Name, Text, Type, Value};

#[derive(Clone, Copy, Debug)]
pub struct InstData {
    pub op: Op,
    /// The result's type; `void` if there is none.
    pub ty: Type,
    pub operands: List<Value>,
    pub attachments: List<Attachment>,
    pub name: Name,
}

const _: () = assert!(size_of::<InstData>() == 32);

/// An operation with everything but its operands, which each variant lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]` or `[value]`
    Ret,
    /// `[block]`
    Br,
    /// `[condition, if true, if false]`
    CondBr,
    /// `[value, default, (constant, block)...]`
    Switch,
    /// `[address, block...]`
    IndirectBr,
    /// As [`Op::Call`], then `[normal, unwind]`
    Invoke(Call),
    /// As [`Op::Call`], then `[fallthrough, block...]`
    CallBr(Call),
    /// `[exception]`
    Resume,
    Unreachable,
    /// `[pad]` or `[pad, unwind]`
    CleanupRet,
    /// `[pad, block]`
    CatchRet,
    /// `[parent, handler...]`, then `[unwind]` unless it unwinds to the caller
    CatchSwitch {
        to_caller: bool,
    },
    /// `[value]`
    FNeg(Flags),
    /// `[left, right]`
    Binary(BinaryOp, Flags),
    /// `[value]`
    Cast(CastOp, Flags),
    /// `[left, right]`
    ICmp(IntPredicate, Flags),
    /// `[left, right]`
    FCmp(FloatPredicate, Flags),
    /// `[condition, if true, if false]`
    Select(Flags),
    /// `[(value, block)...]`
    Phi(Flags),
    /// `[value]`
    Freeze,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[first, second, mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(Path),
    /// `[aggregate, member]`
    InsertValue(Path),
    /// `[]` or `[count]`
    Alloca {
        allocated: Type,
        align: Option<Align>,
        inalloca: bool,
        swifterror: bool,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    Fence(Atomic),
    /// `[pointer, expected, new]`
    CmpXchg {
        access: Access,
        failure: Ordering,
        weak: bool,
    },
    /// `[pointer, value]`
    AtomicRmw(RmwOp, Access),
    /// `[pointer, index...]`
    GetElementPtr {
        source: Type,
        flags: Flags,
    },
    /// `[callee, argument..., operand of a bundle...]`
    Call(Call),
    /// `[list]`
    VaArg,
    /// `[clause...]`: a `filter` if it is an array, else a `catch`
    LandingPad {
        cleanup: bool,
    },
    /// `[parent, argument...]`
    CatchPad,
    /// `[parent, argument...]`
    CleanupPad,
    /// `[metadata...]`. It stands in the block like an instruction, so that it keeps its place through any edit.
    DebugRecord(RecordKind),
}

impl Op {
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(
            self,
            Self::Ret
                | Self::Br
                | Self::CondBr
                | Self::Switch
                | Self::IndirectBr
                | Self::Invoke(_)
                | Self::CallBr(_)
                | Self::Resume
                | Self::Unreachable
                | Self::CleanupRet
                | Self::CatchRet
                | Self::CatchSwitch { .. }
        )
    }

    /// Whether it begins a block that only unwinding reaches.
    pub fn is_exception_pad(self) -> bool {
        matches!(self, Self::LandingPad { .. } | Self::CatchSwitch { .. } | Self::CatchPad | Self::CleanupPad)
    }

    /// Whether LLVM 22 has it as a constant expression too.
    pub fn is_constant_expression(self) -> bool {
        use CastOp::{AddrSpaceCast, Bitcast, IntToPtr, PtrToAddr, PtrToInt, Trunc};
        matches!(
            self,
            Self::GetElementPtr { .. }
                | Self::ExtractElement
                | Self::InsertElement
                | Self::ShuffleVector
                | Self::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, _)
                | Self::Cast(Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast | AddrSpaceCast, _)
        )
    }

    pub fn call(self) -> Option<Call> {
        if let Self::Call(call) | Self::Invoke(call) | Self::CallBr(call) = self { Some(call) } else { None }
    }

    /// The flags of any operation but a call, which keeps them in its [`CallSite`].
    pub fn flags(self) -> Flags {
        match self {
            Self::FNeg(flags)
            | Self::Binary(_, flags)
            | Self::Cast(_, flags)
            | Self::ICmp(_, flags)
            | Self::FCmp(_, flags)
            | Self::Select(flags)
            | Self::Phi(flags)
            | Self::GetElementPtr { flags, .. } => flags,
            _ => Flags::empty(),
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::Ret => "ret",
            Self::Br | Self::CondBr => "br",
            Self::Switch => "switch",
            Self::IndirectBr => "indirectbr",
            Self::Invoke(_) => "invoke",
            Self::CallBr(_) => "callbr",
            Self::Resume => "resume",
            Self::Unreachable => "unreachable",
            Self::CleanupRet => "cleanupret",
            Self::CatchRet => "catchret",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::FNeg(_) => "fneg",
            Self::Binary(op, _) => op.keyword(),
            Self::Cast(op, _) => op.keyword(),
            Self::ICmp(..) => "icmp",
            Self::FCmp(..) => "fcmp",
            Self::Select(_) => "select",
            Self::Phi(_) => "phi",
            Self::Freeze => "freeze",
            Self::ExtractElement => "extractelement",
            Self::InsertElement => "insertelement",
            Self::ShuffleVector => "shufflevector",
            Self::ExtractValue(_) => "extractvalue",
            Self::InsertValue(_) => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load(_) => "load",
            Self::Store(_) => "store",
            Self::Fence(_) => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw(..) => "atomicrmw",
            Self::GetElementPtr { .. } => "getelementptr",
            Self::Call(_) => "call",
            Self::VaArg => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad => "catchpad",
            Self::CleanupPad => "cleanuppad",
            Self::DebugRecord(kind) => kind.keyword(),
        }
    }
}

bitflags::bitflags! {
    /// The promises that an operation makes: its result is poison if one is broken.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const INBOUNDS = 1;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

impl Flags {
    /// What `getelementptr` allows.
    pub const ADDRESS: Self = Self::INBOUNDS.union(Self::NUSW).union(Self::NUW);

    /// In printing order; `fast` stands for all that follow it.
    pub const KEYWORDS: &[(&str, Self)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
    ];

    #[inline]
    pub fn from_keyword(word: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|&(_, flags)| flags)
    }
}

keywords!(BinaryOp {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
    Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
});

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => Flags::NUW | Flags::NSW,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::URem | Self::SRem | Self::And | Self::Xor => Flags::empty(),
            Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => Flags::FAST,
        }
    }
}

keywords!(CastOp {
    Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
    FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
    PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr",
    Bitcast = "bitcast", AddrSpaceCast = "addrspacecast",
});

impl CastOp {
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Trunc => Flags::NUW | Flags::NSW,
            Self::ZExt | Self::UiToFp => Flags::NNEG,
            Self::FpTrunc | Self::FpExt => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

keywords!(IntPredicate {
    Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
    Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
});

impl IntPredicate {
    /// Holds exactly when this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Ugt => Self::Ule,
            Self::Uge => Self::Ult,
            Self::Ult => Self::Uge,
            Self::Ule => Self::Ugt,
            Self::Sgt => Self::Sle,
            Self::Sge => Self::Slt,
            Self::Slt => Self::Sge,
            Self::Sle => Self::Sgt,
        }
    }

    /// Means the same with the operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
        }
    }
}

keywords!(FloatPredicate {
    False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
    Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
});

keywords!(RmwOp {
    Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
    Max = "max", Min = "min", UMax = "umax", UMin = "umin",
    UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
    FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin", FMaximum = "fmaximum", FMinimum = "fminimum",
});

impl RmwOp {
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

keywords!(Ordering {
    Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
    AcqRel = "acq_rel", SeqCst = "seq_cst",
});

keywords!(TailKind { Tail = "tail", MustTail = "musttail", NoTail = "notail" });

keywords!(RecordKind {
    Value = "#dbg_value", Declare = "#dbg_declare", DeclareValue = "#dbg_declare_value",
    Assign = "#dbg_assign", Label = "#dbg_label",
});

impl RecordKind {
    pub fn operand_count(self) -> usize {
        match self {
            Self::Label => 2,
            Self::Value | Self::Declare | Self::DeclareValue => 4,
            Self::Assign => 7,
        }
    }
}

/// A power of two, up to 2^32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(NonZeroU8);

impl Align {
    pub fn new(bytes: u64) -> Option<Self> {
        let valid = bytes.is_power_of_two() && bytes <= 1 << 32;
        NonZeroU8::new(bytes.trailing_zeros() as u8 + 1).filter(|_| valid).map(Self)
    }

    pub fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    /// `None` leaves it to the data layout.
    pub align: Option<Align>,
    pub volatile: bool,
    pub atomic: Option<Atomic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub ordering: Ordering,
    pub scope: SyncScope,
}

/// A `syncscope` of one function; see [`Body::scope_name`](crate::Body::scope_name).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(pub(crate) u8);

impl SyncScope {
    pub const SYSTEM: Self = Self(0);
}

handle!(
    /// The indices of an `extractvalue` or `insertvalue`.
    Path
);
handle!(
    /// A [`CallSite`] of one function.
    Call
);

#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub signature: Type,
    pub convention: CallingConvention,
    pub tail: Option<TailKind>,
    pub flags: Flags,
    pub result_attributes: Attributes,
    /// One for each argument, so this also counts them.
    pub argument_attributes: List<Attributes>,
    pub attributes: FunctionAttributes,
    pub bundles: List<Bundle>,
}

impl CallSite {
    /// Without anything but the attributes of its arguments.
    pub fn plain(signature: Type, argument_attributes: List<Attributes>) -> Self {
        Self {
            signature,
            convention: CallingConvention::C,
            tail: None,
            flags: Flags::empty(),
            result_attributes: Attributes::NONE,
            argument_attributes,
            attributes: FunctionAttributes::NONE,
            bundles: List::EMPTY,
        }
    }
}

/// An operand bundle. Its operands follow those of the bundles before it.
#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    pub tag: Text,
    pub operand_count: u32,
}
