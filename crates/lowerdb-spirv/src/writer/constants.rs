//! Constants. Each has one form, so that equal ones meet in the tracker.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op, StorageClass};

use super::{Refused, Shape, Ty, Val, Writer};
use crate::code::{IdKind, Word, has_op, words};

const NO_OPERANDS: [Word; 0] = [];

/// The operations that `OpSpecConstantOp` allows in a kernel module, of those that a constant expression can need.
const CONSTANT_OPS: &[Op] = {
    use Op::*;
    &[
        UConvert,
        IAdd,
        ISub,
        IMul,
        BitwiseXor,
        ConvertPtrToU,
        ConvertUToPtr,
        GenericCastToPtr,
        PtrCastToGeneric,
        Bitcast,
        PtrAccessChain,
        InBoundsPtrAccessChain,
    ]
};

impl Writer {
    /// A number with these low bits in each lane. It may be a float or a boolean too.
    pub(crate) fn int(&mut self, ty: Ty, bits: u64) -> Val {
        let bits = bits & u64::MAX >> (64 - ty.bits());
        if ty.is_vector() {
            let lane = self.int(ty.scalar(), bits);
            return self.composite(ty, &[lane; 16][..ty.lanes() as usize]);
        }
        if ty == Ty::BOOL {
            return self.shared(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, NO_OPERANDS, &[]);
        }
        if ty == Ty::HALF {
            self.need(Capability::Float16);
        }
        let words = [bits as u32, (bits >> 32) as u32];
        self.shared(Op::Constant, ty, words.into_iter().take(ty.bits().div_ceil(32) as usize), &[])
    }

    pub(crate) fn u32(&mut self, value: u32) -> Val {
        self.int(Ty::I32, value.into())
    }

    /// A float that each width holds exactly, as a normal number or zero.
    pub(crate) fn float(&mut self, ty: Ty, value: f32) -> Val {
        let (sign, magnitude) = (value.to_bits() >> 31, value.abs().to_bits());
        let bits = match ty.bits() {
            64 => f64::from(value).to_bits(),
            32 => value.to_bits().into(),
            _ => (sign << 15 | (magnitude >> 13).saturating_sub((127 - 15) << 10)).into(),
        };
        self.int(ty, bits)
    }

    pub(crate) fn zero(&mut self, ty: Ty) -> Val {
        if ty.is_number() && !ty.is_vector() {
            self.int(ty, 0)
        } else {
            self.shared(Op::ConstantNull, ty, NO_OPERANDS, &[])
        }
    }

    pub(crate) fn undef(&mut self, ty: Ty) -> Val {
        if self.avoids_undefined && self.has_zero(ty) {
            self.zero(ty)
        } else {
            self.shared(Op::Undef, ty, NO_OPERANDS, &[])
        }
    }

    /// A constant if its members are.
    pub(crate) fn composite(&mut self, ty: Ty, members: &[Val]) -> Val {
        let is_plain = |member: &Val| {
            let is_computed =
                |words: &[u32]| has_op(words, Op::SpecConstantOp) || has_op(words, Op::SpecConstantComposite);
            self.declaration(*member).is_some_and(|words| !is_computed(words))
        };
        match members.iter().all(is_plain) {
            true if members.iter().all(|&member| self.is_zero(member)) => self.zero(ty),
            true => self.shared(Op::ConstantComposite, ty, members.iter().copied(), &[]),
            false if self.is_initializer => self.shared(Op::SpecConstantComposite, ty, members.iter().copied(), &[]),
            false => self.op(Op::CompositeConstruct, ty, members.iter().copied()),
        }
    }

    pub(super) fn constant_op(&mut self, op: Op, ty: Ty, operands: &[Word]) -> Val {
        if !CONSTANT_OPS.contains(&op) {
            self.report(Refused(Some(format!("this initializer needs `Op{op:?}`, which no SPIR-V constant can do"))));
        }
        self.shared(Op::SpecConstantOp, ty, words![op as u32].iter().chain(operands).copied(), &[])
    }

    /// The variable through which the runtime gives a value.
    pub(crate) fn built_in(&mut self, built_in: BuiltIn, ty: Ty) -> Val {
        let shape = if self.is_vulkan() { Shape::Logical } else { Shape::Pointer };
        let (pointer, count) = (self.ty(shape(StorageClass::Input, ty)), self.fragment.item_ends.len());
        let decorations = [&[Decoration::BuiltIn as u32, built_in as u32][..], &[Decoration::Constant as u32]];
        let variable = self.shared(
            Op::Variable,
            pointer,
            [StorageClass::Input as u32],
            &decorations[..if self.is_vulkan() { 1 } else { 2 }],
        );
        if let IdKind::Item(index) = variable.id.kind()
            && index >= count
        {
            self.fragment.item_names.push((index as u32, format!("__spirv_BuiltIn{built_in:?}").into()));
        }
        variable
    }

    /// A pointer to a string in constant memory, for OpenCL.
    pub(crate) fn text(&mut self, text: &str) -> Val {
        let bytes: Vec<_> = text.bytes().chain([0]).map(|byte| self.int(Ty::I8, byte.into())).collect();
        let (array, class) = (self.ty(Shape::Array(Ty::I8, bytes.len() as u64)), StorageClass::UniformConstant);
        let (operands, pointer) = (words![class as u32, self.composite(array, &bytes)], self.pointer(class, array));
        let variable = self.shared(Op::Variable, pointer, operands, &[&[Decoration::Constant as u32]]);
        self.retarget(variable, Ty::I8)
    }

    /// The words of a value that is an item.
    #[inline]
    fn declaration(&self, value: Val) -> Option<&[u32]> {
        let IdKind::Item(index) = value.id.kind() else { return None };
        Some(&self.fragment.items.words()[self.fragment.item(index)])
    }

    /// The bits of a scalar constant.
    pub(crate) fn known(&self, value: Val) -> Option<u64> {
        match self.declaration(value)? {
            words if has_op(words, Op::Constant) => {
                Some(words[3..].iter().rfold(0, |bits, &it| bits << 32 | u64::from(it)))
            }
            words if has_op(words, Op::ConstantTrue) => Some(1),
            words => has_op(words, Op::ConstantFalse).then_some(0),
        }
    }

    pub(crate) fn known_signed(&self, value: Val) -> Option<i64> {
        let unused = 64 - value.ty.bits();
        self.known(value).map(|bits| (bits << unused) as i64 >> unused)
    }

    pub(crate) fn is_zero(&self, value: Val) -> bool {
        self.known(value) == Some(0) || self.declaration(value).is_some_and(|words| has_op(words, Op::ConstantNull))
    }

    pub(crate) fn is_undef(&self, value: Val) -> bool {
        self.declaration(value).is_some_and(|words| has_op(words, Op::Undef))
    }
}
