//! Attributes of functions, parameters, results and variables.

use std::mem::discriminant;

use crate::keywords::keywords;
use crate::storage::handle;
use crate::{Align, Digest, GroupSlot, Integer, List, Type, Types};

keywords!(
    /// An attribute without a value. They are grouped by where they may stand; see [`Flag::applies_to`].
    Flag {
        // Results and parameters.
        InReg = "inreg", NoAlias = "noalias", NoExt = "noext", NonNull = "nonnull", NoUndef = "noundef",
        SignExt = "signext", ZeroExt = "zeroext",
        // Parameters.
        AllocAlign = "allocalign", AllocPtr = "allocptr", DeadOnReturn = "dead_on_return",
        DeadOnUnwind = "dead_on_unwind", ImmArg = "immarg", Nest = "nest", NoCapture = "nocapture",
        Returned = "returned", SwiftAsync = "swiftasync", SwiftError = "swifterror", SwiftSelf = "swiftself",
        Writable = "writable",
        // Parameters and functions.
        NoFree = "nofree", ReadNone = "readnone", ReadOnly = "readonly", WriteOnly = "writeonly",
        // Functions.
        AlwaysInline = "alwaysinline", ArgMemOnly = "argmemonly", Builtin = "builtin", Cold = "cold",
        Convergent = "convergent", CoroElideSafe = "coro_elide_safe",
        CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation",
        FnRetThunkExtern = "fn_ret_thunk_extern", Hot = "hot", HybridPatchable = "hybrid_patchable",
        InaccessibleMemOnly = "inaccessiblememonly", InaccessibleMemOrArgMemOnly = "inaccessiblemem_or_argmemonly",
        InlineHint = "inlinehint", JumpTable = "jumptable", MinSize = "minsize", MustProgress = "mustprogress",
        Naked = "naked", NoBuiltin = "nobuiltin", NoCallback = "nocallback", NoCfCheck = "nocf_check",
        NoCreateUndefOrPoison = "nocreateundeforpoison", NoDivergenceSource = "nodivergencesource",
        NoDuplicate = "noduplicate", NoImplicitFloat = "noimplicitfloat", NoInline = "noinline", NoMerge = "nomerge",
        NonLazyBind = "nonlazybind", NoProfile = "noprofile", NoRecurse = "norecurse", NoRedZone = "noredzone",
        NoReturn = "noreturn", NoSanitizeBounds = "nosanitize_bounds", NoSanitizeCoverage = "nosanitize_coverage",
        NoSync = "nosync", NoUnwind = "nounwind", NullPointerIsValid = "null_pointer_is_valid", OptDebug = "optdebug",
        OptForFuzzing = "optforfuzzing", OptNone = "optnone", OptSize = "optsize",
        PresplitCoroutine = "presplitcoroutine", ReturnsTwice = "returns_twice", SafeStack = "safestack",
        SanitizeAddress = "sanitize_address", SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeHwAddress = "sanitize_hwaddress", SanitizeMemory = "sanitize_memory",
        SanitizeMemTag = "sanitize_memtag", SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime", SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread", SanitizeType = "sanitize_type", ShadowCallStack = "shadowcallstack",
        SkipProfile = "skipprofile", Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening", Ssp = "ssp", SspReq = "sspreq",
        SspStrong = "sspstrong", StrictFp = "strictfp", UwTable = "uwtable", WillReturn = "willreturn",
    }
);

const _: () = assert!(Flag::ALL.len() <= 128);

/// Where an attribute stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Result,
    Param,
    Function,
}

impl Flag {
    pub fn applies_to(self, place: Place) -> bool {
        match place {
            Place::Result => self <= Self::ZeroExt,
            Place::Param => self <= Self::WriteOnly,
            Place::Function => self >= Self::NoFree,
        }
    }
}

keywords!(TypeAttribute {
    ByRef = "byref", ByVal = "byval", ElementType = "elementtype", InAlloca = "inalloca",
    Preallocated = "preallocated", SRet = "sret",
});
keywords!(MemoryAccess { None = "none", Read = "read", Write = "write", ReadWrite = "readwrite" });
keywords!(MemoryLocation {
    Arguments = "argmem", Inaccessible = "inaccessiblemem", Errno = "errnomem",
    Target0 = "target_mem0", Target1 = "target_mem1",
});
keywords!(UnwindTable { Sync = "sync", Async = "async" });

/// The names of sets of bits, larger sets before their parts.
pub type BitNames = &'static [(&'static str, u16)];

#[rustfmt::skip]
pub const FLOAT_CLASSES: BitNames = &[
    ("all", 0x3ff), ("nan", 0x3), ("snan", 0x1), ("qnan", 0x2), ("inf", 0x204), ("ninf", 0x4), ("pinf", 0x200),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40), ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80),
    ("norm", 0x108), ("nnorm", 0x8), ("pnorm", 0x100),
];
pub const CAPTURE_COMPONENTS: BitNames =
    &[("address", 0x3), ("address_is_null", 0x1), ("provenance", 0xc), ("read_provenance", 0x4), ("none", 0)];
pub const ALLOC_KINDS: BitNames =
    &[("alloc", 1), ("realloc", 2), ("free", 4), ("uninitialized", 8), ("zeroed", 16), ("aligned", 32)];

/// An attribute with a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Align(Align),
    AlignStack(Align),
    Dereferenceable(u64),
    DereferenceableOrNull(u64),
    Type(TypeAttribute, Type),
    /// Half-open and wrapping; `0, 0` is empty.
    Range {
        ty: Type,
        low: Integer,
        high: Integer,
    },
    /// Half-open ranges of byte offsets.
    Initializes(Box<[(i64, i64)]>),
    /// `locations` is indexed by [`MemoryLocation`].
    Memory {
        default: Option<MemoryAccess>,
        locations: [Option<MemoryAccess>; MemoryLocation::ALL.len()],
    },
    /// Bits of [`CAPTURE_COMPONENTS`].
    Captures {
        other: u16,
        result: Option<u16>,
    },
    /// Bits of [`FLOAT_CLASSES`].
    NoFpClass(u16),
    /// Bits of [`ALLOC_KINDS`].
    AllocKind(u16),
    AllocSize {
        size: u32,
        count: Option<u32>,
    },
    VScaleRange {
        min: u32,
        max: Option<u32>,
    },
    UwTable(UnwindTable),
    String {
        key: Box<[u8]>,
        value: Box<[u8]>,
    },
}

impl Attribute {
    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Align(_) => "align",
            Self::AlignStack(_) => "alignstack",
            Self::Dereferenceable(_) => "dereferenceable",
            Self::DereferenceableOrNull(_) => "dereferenceable_or_null",
            Self::Type(kind, _) => kind.keyword(),
            Self::Range { .. } => "range",
            Self::Initializes(_) => "initializes",
            Self::Memory { .. } => "memory",
            Self::Captures { .. } => "captures",
            Self::NoFpClass(_) => "nofpclass",
            Self::AllocKind(_) => "allockind",
            Self::AllocSize { .. } => "allocsize",
            Self::VScaleRange { .. } => "vscale_range",
            Self::UwTable(_) => "uwtable",
            Self::String { .. } => "",
        }
    }

    pub fn applies_to(&self, place: Place) -> bool {
        match self {
            Self::Align(_) | Self::AlignStack(_) | Self::String { .. } => true,
            Self::Dereferenceable(_) | Self::DereferenceableOrNull(_) | Self::Range { .. } | Self::NoFpClass(_) => {
                place != Place::Function
            }
            Self::Type(TypeAttribute::Preallocated, _) => place != Place::Result,
            Self::Type(..) | Self::Initializes(_) | Self::Captures { .. } => place == Place::Param,
            _ => place == Place::Function,
        }
    }
}

/// The attributes of one place. Of two with the same name, the later one counts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttributeSet {
    flags: [u64; 2],
    valued: Vec<Attribute>,
}

impl AttributeSet {
    pub const EMPTY: &Self = &Self { flags: [0; 2], valued: Vec::new() };

    pub fn is_empty(&self) -> bool {
        self.flags == [0; 2] && self.valued.is_empty()
    }

    #[inline]
    pub fn is_only(&self, flag: Flag) -> bool {
        u128::from(self.flags[0]) | u128::from(self.flags[1]) << 64 == 1 << flag as u32 && self.valued.is_empty()
    }

    pub fn set(&mut self, flag: Flag) {
        self.flags[flag as usize / 64] |= 1 << (flag as usize % 64);
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags[flag as usize / 64] >> (flag as usize % 64) & 1 == 1
    }

    pub fn push(&mut self, attribute: Attribute) {
        self.valued.push(attribute);
    }

    pub fn set_range(&mut self, ty: Type, low: Integer, high: Integer) {
        self.valued.retain(|attribute| !matches!(attribute, Attribute::Range { .. }));
        self.push(Attribute::Range { ty, low, high });
    }

    pub fn flags(&self) -> impl Iterator<Item = Flag> + use<> {
        let mut rest = u128::from(self.flags[0]) | u128::from(self.flags[1]) << 64;
        std::iter::from_fn(move || {
            let flag = *Flag::ALL.get(rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(flag)
        })
    }

    pub fn valued(&self) -> &[Attribute] {
        &self.valued
    }

    pub fn range(&self) -> Option<(&Integer, &Integer)> {
        self.valued.iter().rev().find_map(|attribute| match attribute {
            Attribute::Range { low, high, .. } => Some((low, high)),
            _ => None,
        })
    }

    pub fn align(&self) -> Option<Align> {
        self.valued.iter().rev().find_map(|it| if let Attribute::Align(align) = it { Some(*align) } else { None })
    }

    /// What a pointer points to, by `byval`, `sret` or their like.
    pub fn pointee(&self) -> Option<(TypeAttribute, Type)> {
        self.valued
            .iter()
            .rev()
            .find_map(|it| if let Attribute::Type(kind, ty) = *it { Some((kind, ty)) } else { None })
    }

    pub fn string(&self, wanted: &str) -> Option<&[u8]> {
        self.valued.iter().rev().find_map(|attribute| match attribute {
            Attribute::String { key, value } if **key == *wanted.as_bytes() => Some(&**value),
            _ => None,
        })
    }

    pub fn digest(&self, types: &Types) -> Digest {
        Digest::build(|digester| {
            digester.add(self.flags);
            for attribute in &self.valued {
                match attribute {
                    Attribute::Type(kind, ty) => digester.add((discriminant(attribute), kind, types.digest(*ty))),
                    Attribute::Range { ty, low, high } => {
                        digester.add((discriminant(attribute), types.digest(*ty), low, high))
                    }
                    _ => digester.add(attribute),
                };
            }
        })
    }
}

handle!(
    /// An [`AttributeSet`] in one function's or item's [`Pools`](crate::Pools).
    Attributes
);

impl Attributes {
    pub const NONE: Self = Self(u32::MAX);
}

/// The attributes of a function, call or variable as a whole: groups, and those written in place, which win.
#[derive(Clone, Copy, Debug)]
pub struct FunctionAttributes {
    pub groups: List<GroupSlot>,
    pub inline: Attributes,
}

impl FunctionAttributes {
    pub const NONE: Self = Self { groups: List::EMPTY, inline: Attributes::NONE };
}
