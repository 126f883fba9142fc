//! The intrinsics that are rewritten, by name, and the forms of their calls.

use lowerdb_ir::{BinaryOp, CastOp, Flags, IntPredicate, Op, StructType, Type, TypeData, Types};
use smallvec::SmallVec;

use super::emit::Sign;

pub(super) const CONSTRAINED: &str = "experimental.constrained.";
const REDUCE: &str = "vector.reduce.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Intrinsic {
    Lanewise(LaneFunction, Pattern),
    /// With its family as it is named today, and the operation on two lanes.
    Reduce(&'static str, Combiner),
    Masked(MaskedAccess),
    Permute(Permutation),
    /// It gives its first argument.
    Identity,
}

/// What an intrinsic does to each lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LaneFunction {
    /// It is right in any wider float and any wider integer, with its result rounded afterwards.
    Math,
    /// A constrained operation that is otherwise an instruction.
    Instruction(Op),
    ConstrainedCompare,
    Fma,
    MultiplyAdd,
    FloatAbs,
    CopySign,
    Power,
    /// To an integer, with the intrinsic that rounds alike and gives a float.
    RoundToInt(&'static str),
    TruncateRounding,
    SaturateToInt(Sign),
    Extreme(IntPredicate),
    Abs,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    /// `bswap` or `bitreverse`
    Reverse(&'static str),
    Funnel(BinaryOp),
    Saturating(BinaryOp, Sign),
    Overflowing(BinaryOp, Sign),
    ThreeWay(Sign),
    FixedPoint {
        op: BinaryOp,
        sign: Sign,
        saturates: bool,
    },
    Carryless,
    PointerMask,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Combiner {
    Instruction(BinaryOp),
    Intrinsic(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MaskedAccess {
    pub stores: bool,
    pub addresses: Addresses,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Addresses {
    /// Each lane has its place in a vector.
    Contiguous,
    /// Each lane has a pointer.
    Scattered,
    /// The enabled lanes follow each other in an array.
    Packed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Permutation {
    Insert,
    Extract,
    Reverse,
    /// `splice.left`, and the older `splice`, whose negative offsets count from the end.
    SpliceLeft,
    SpliceRight,
    Interleave,
    Deinterleave,
    Compress,
    Steps,
    ActiveLanes,
}

/// A letter for each result, a colon, and a letter for each argument. Lanes of floats are `f` and `g`, of integers `i`
/// and `j`, of pointers `p` and of `i1` `b`; `n` is one integer, and `c` one whose type the name does not spell. A
/// letter stands for one type. Metadata may follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pattern(&'static str);

impl Pattern {
    fn letters(self) -> impl Iterator<Item = u8> {
        self.0.bytes().filter(|&letter| letter != b':')
    }

    pub(super) fn matches(self, types: &Types, results: &[Type], arguments: &[Type]) -> bool {
        let count = arguments.iter().take_while(|&&ty| ty != Type::METADATA).count();
        if self.0.find(':') != Some(results.len()) || self.0.len() != results.len() + 1 + count {
            return false;
        }
        let typed = || self.letters().zip(results.iter().chain(arguments).copied());
        let shape = types.shape(results[0]);
        typed().all(|(letter, ty)| {
            let (lane, own_shape) = types.split_vector(ty);
            let suits = match letter {
                b'f' | b'g' => types.float_kind(lane).is_some(),
                b'p' => types.address_space(lane).is_some(),
                b'b' => lane == Type::I1,
                _ => types.int_bits(lane).is_some(),
            };
            suits
                && own_shape == shape.filter(|_| !matches!(letter, b'n' | b'c'))
                && typed().all(|other| other.0 != letter || other.1 == ty)
        }) && arguments[count..].iter().all(|&ty| ty == Type::METADATA)
    }

    /// The types that the intrinsic's name spells.
    pub(super) fn overloads(self, results: &[Type], arguments: &[Type]) -> SmallVec<[Type; 2]> {
        let is_new =
            |index, letter| !matches!(letter, b'b' | b'c') && self.letters().take(index).all(|it| it != letter);
        let typed = self.letters().zip(results.iter().chain(arguments)).enumerate();
        typed.filter(|&(index, (letter, _))| is_new(index, letter)).map(|(_, (_, &ty))| ty).collect()
    }
}

/// The fields of a struct, or else the type itself.
pub(super) fn results_of<'a>(types: &'a Types, ty: &'a Type) -> &'a [Type] {
    match &types[*ty] {
        TypeData::Struct(StructType { fields: Some(fields), .. }) => fields,
        _ => std::slice::from_ref(ty),
    }
}

impl Intrinsic {
    pub(super) fn of(family: &str) -> Option<Self> {
        let lanewise = |(function, pattern)| Self::Lanewise(function, Pattern(pattern));
        if let Some(operation) = family.strip_prefix(CONSTRAINED) {
            return constrained(operation).or_else(|| on_floats(operation)).map(lanewise);
        }
        (on_floats(family).or_else(|| on_integers(family)).map(lanewise))
            .or_else(|| on_vectors(family.strip_prefix("experimental.").unwrap_or(family)))
    }
}

fn on_floats(family: &str) -> Option<(LaneFunction, &'static str)> {
    use LaneFunction::{
        CopySign, FloatAbs, Fma, Math, MultiplyAdd, Power, RoundToInt, SaturateToInt, TruncateRounding,
    };
    Some(match family {
        "fma" => (Fma, "f:fff"),
        "fmuladd" => (MultiplyAdd, "f:fff"),
        "fabs" => (FloatAbs, "f:f"),
        "copysign" => (CopySign, "f:ff"),
        "sqrt" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" => (Math, "f:f"),
        "exp" | "exp2" | "exp10" | "log" | "log2" | "log10" | "canonicalize" | "arithmetic.fence" => (Math, "f:f"),
        "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" => (Math, "f:f"),
        "minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum" | "pow" | "atan2" => (Math, "f:ff"),
        "sincos" | "sincospi" | "modf" => (Math, "ff:f"),
        "ldexp" => (Math, "f:fi"),
        "frexp" => (Math, "fi:f"),
        "is.fpclass" => (Math, "b:fc"),
        "powi" => (Power, "f:fn"),
        "lround" | "llround" => (RoundToInt("round"), "i:f"),
        "lrint" | "llrint" => (RoundToInt("rint"), "i:f"),
        "fptrunc.round" => (TruncateRounding, "f:g"),
        "fptosi.sat" => (SaturateToInt(Sign::Signed), "i:f"),
        "fptoui.sat" => (SaturateToInt(Sign::Unsigned), "i:f"),
        _ => return None,
    })
}

/// Those that have no intrinsic of the same name and form.
fn constrained(operation: &str) -> Option<(LaneFunction, &'static str)> {
    let cast = |op, pattern| (LaneFunction::Instruction(Op::Cast(op, Flags::empty())), pattern);
    if let Some(op) = BinaryOp::from_keyword(operation).filter(|op| op.is_float()) {
        return Some((LaneFunction::Instruction(Op::Binary(op, Flags::empty())), "f:ff"));
    }
    Some(match CastOp::from_keyword(operation) {
        Some(op @ (CastOp::FpExt | CastOp::FpTrunc)) => cast(op, "f:g"),
        Some(op @ (CastOp::FpToSi | CastOp::FpToUi)) => cast(op, "i:f"),
        Some(op @ (CastOp::SiToFp | CastOp::UiToFp)) => cast(op, "f:i"),
        _ if matches!(operation, "fcmp" | "fcmps") => (LaneFunction::ConstrainedCompare, "b:ff"),
        _ if operation == "powi" => (LaneFunction::Power, "f:fc"),
        _ => return None,
    })
}

fn on_integers(family: &str) -> Option<(LaneFunction, &'static str)> {
    use LaneFunction::{Abs, CountOnes, Extreme, FixedPoint, Funnel, LeadingZeros, Overflowing, Reverse, Saturating};
    Some(match family {
        "smin" => (Extreme(IntPredicate::Slt), "i:ii"),
        "smax" => (Extreme(IntPredicate::Sgt), "i:ii"),
        "umin" => (Extreme(IntPredicate::Ult), "i:ii"),
        "umax" => (Extreme(IntPredicate::Ugt), "i:ii"),
        "abs" => (Abs, "i:ic"),
        "ctpop" => (CountOnes, "i:i"),
        "ctlz" => (LeadingZeros, "i:ic"),
        "cttz" => (LaneFunction::TrailingZeros, "i:ic"),
        "bswap" => (Reverse("bswap"), "i:i"),
        "bitreverse" => (Reverse("bitreverse"), "i:i"),
        "fshl" => (Funnel(BinaryOp::Shl), "i:iii"),
        "fshr" => (Funnel(BinaryOp::LShr), "i:iii"),
        "clmul" => (LaneFunction::Carryless, "i:ii"),
        "ptrmask" => (LaneFunction::PointerMask, "p:pi"),
        _ => {
            let (sign, rest) = match family.split_at_checked(1)? {
                ("s", rest) => (Sign::Signed, rest),
                ("u", rest) => (Sign::Unsigned, rest),
                _ => return None,
            };
            let (operation, form) = rest.split_once('.').unwrap_or((rest, ""));
            let op = if operation == "div" { Some(sign.division()) } else { BinaryOp::from_keyword(operation) };
            match (operation, form) {
                ("cmp", "") => (LaneFunction::ThreeWay(sign), "i:jj"),
                ("add" | "sub" | "shl", "sat") => (Saturating(op?, sign), "i:ii"),
                ("add" | "sub" | "mul", "with.overflow") => (Overflowing(op?, sign), "ib:ii"),
                ("mul" | "div", "fix" | "fix.sat") => (FixedPoint { op: op?, sign, saturates: form != "fix" }, "i:iic"),
                _ => return None,
            }
        }
    })
}

fn on_vectors(family: &str) -> Option<Intrinsic> {
    let masked = |stores, addresses| Intrinsic::Masked(MaskedAccess { stores, addresses });
    if let Some(operation) = family.strip_prefix(REDUCE) {
        return reduction(operation.strip_prefix("v2.").unwrap_or(operation));
    }
    Some(match family.trim_end_matches(|last: char| last.is_ascii_digit()) {
        "masked.load" => masked(false, Addresses::Contiguous),
        "masked.store" => masked(true, Addresses::Contiguous),
        "masked.gather" => masked(false, Addresses::Scattered),
        "masked.scatter" => masked(true, Addresses::Scattered),
        "masked.expandload" => masked(false, Addresses::Packed),
        "masked.compressstore" => masked(true, Addresses::Packed),
        "expect" | "expect.with.probability" | "ssa.copy" => Intrinsic::Identity,
        other => Intrinsic::Permute(match other {
            "vector.insert" => Permutation::Insert,
            "vector.extract" => Permutation::Extract,
            "vector.reverse" => Permutation::Reverse,
            "vector.splice" | "vector.splice.left" => Permutation::SpliceLeft,
            "vector.splice.right" => Permutation::SpliceRight,
            "vector.interleave" => Permutation::Interleave,
            "vector.deinterleave" => Permutation::Deinterleave,
            "vector.compress" => Permutation::Compress,
            "stepvector" => Permutation::Steps,
            "get.active.lane.mask" => Permutation::ActiveLanes,
            _ => return None,
        }),
    })
}

fn reduction(operation: &str) -> Option<Intrinsic> {
    const FAMILIES: &str = "vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor \
        vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax vector.reduce.fadd \
        vector.reduce.fmul vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum";
    let family = FAMILIES.split(' ').find(|family| family[REDUCE.len()..] == *operation)?;
    let combiner = match &family[REDUCE.len()..] {
        "fmin" => Combiner::Intrinsic("minnum"),
        "fmax" => Combiner::Intrinsic("maxnum"),
        "fminimum" => Combiner::Intrinsic("minimum"),
        "fmaximum" => Combiner::Intrinsic("maximum"),
        other => BinaryOp::from_keyword(other).map_or(Combiner::Intrinsic(other), Combiner::Instruction),
    };
    Some(Intrinsic::Reduce(family, combiner))
}
