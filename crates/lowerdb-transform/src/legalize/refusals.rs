//! What cannot be legalized. [`TypeSurvey`](super::TypeSurvey) must foresee each case.

use lowerdb_analysis::{MAX_REGISTERS, Obstacle, Subject};
use lowerdb_ir::{Op, Type, Types};
use lowerdb_target::WORD_BITS;

/// The message of a refusal.
pub(super) type Reason = String;

/// The beginnings of the intrinsics that compute on vectors for no target in particular. One that is not known here is
/// refused, since keeping its types would leave the work to a back end that cannot do it.
const GENERIC_FAMILIES: [&str; 10] = [
    "experimental.constrained.",
    "experimental.cttz.elts",
    "experimental.get.vector.length",
    "experimental.vector.",
    "experimental.vp.",
    "loop.dependence.",
    "masked.",
    "matrix.",
    "vector.",
    "vp.",
];

/// These are refused for some types.
const PARTLY_SUPPORTED: [&str; 3] = ["clmul", "fptrunc.round", "powi"];

fn is_among(name: &str, beginnings: &[&str]) -> bool {
    name.strip_prefix("llvm.").is_some_and(|name| beginnings.iter().any(|beginning| name.starts_with(beginning)))
}

pub(super) fn is_suspect_intrinsic(name: &str) -> bool {
    is_among(name, &GENERIC_FAMILIES) || is_among(name, &PARTLY_SUPPORTED)
}

pub(super) fn unsupported(types: &Types, operation: &str, ty: Type, why: &str) -> Reason {
    format!("`{operation}` on `{}` cannot be legalized: {why}", types.display(ty))
}

/// For a callee that is not known here, with one of the illegal types in its call.
pub(super) fn check_unknown_callee(types: &Types, name: &str, ty: Type) -> Result<(), Reason> {
    let why = "this intrinsic, or this form of it, is not supported";
    if is_among(name, &GENERIC_FAMILIES) { Err(unsupported(types, name, ty, why)) } else { Ok(()) }
}

pub(super) fn obstacle(types: &Types, ty: Type, obstacle: Obstacle) -> Reason {
    match obstacle {
        Obstacle::Scalable(vector) => {
            format!("`{}` cannot be legalized: no target has scalable vectors", types.display(vector))
        }
        Obstacle::TooLarge => {
            format!(
                "`{}` cannot be legalized: it has more than {MAX_REGISTERS} lanes, words or members",
                types.display(ty)
            )
        }
    }
}

/// The scalable vector whose size an `alloca` or a `getelementptr` depends on.
#[inline]
pub(super) fn scalable_layout(types: &Types, op: Op) -> Option<Type> {
    let (Op::Alloca { allocated: ty, .. } | Op::GetElementPtr { source: ty, .. }) = op else { return None };
    Some(types.innermost_element(ty)).filter(|&ty| types.shape(ty).is_some_and(|shape| shape.scalable))
}

pub(super) fn is_exotic_float(types: &Types, ty: Type) -> bool {
    types.float_kind(ty).is_some_and(|kind| kind.bits() > WORD_BITS)
}

/// Such a float can be moved, since that needs only its bits.
pub(super) fn check_arithmetic(types: &Types, operation: &str, element: Type) -> Result<(), Reason> {
    let why = "no target computes in that type, and there is no library to call";
    if is_exotic_float(types, element) { Err(unsupported(types, operation, element, why)) } else { Ok(()) }
}

pub(super) fn check_atomic(Subject { types, environment, .. }: Subject, op: Op, ty: Type) -> Result<(), Reason> {
    let size = environment.module.data_layout.footprint(types, ty).map(|footprint| footprint.size);
    if types.address_space(ty).is_some() || size.is_some_and(|size| 8 * size <= WORD_BITS.into()) {
        return Ok(());
    }
    let why = format!("an atomic access cannot be split, and the target's widest has {WORD_BITS} bits");
    Err(unsupported(types, op.keyword(), ty, &why))
}

/// For an operation that depends on where a type's bits lie.
pub(super) fn check_byte_order(
    Subject { types, environment, .. }: Subject,
    operation: &str,
    ty: Type,
) -> Result<(), Reason> {
    let why = "the data layout is big-endian, and no target is";
    if environment.module.data_layout.is_big_endian { Err(unsupported(types, operation, ty, why)) } else { Ok(()) }
}
