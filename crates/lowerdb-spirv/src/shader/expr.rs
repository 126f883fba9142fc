//! Values with operators, so that a formula reads as one. Each operator writes an instruction.

use std::cell::RefCell;
use std::ops;

use rspirv::spirv::{GlslStd450Op as Glsl, Op, OpenclStd100Op as Cl};

use crate::writer::{Sign, Ty, Val, Vals, Writer};

/// A number or a vector. An integer is signed where a method does not say otherwise, but for `>>`, `/` and `%`.
#[derive(Clone, Copy)]
pub(crate) struct Expr<'a> {
    pub val: Val,
    writer: &'a RefCell<&'a mut Writer>,
}

/// An expression, or a literal that takes the type of the other operand.
pub(crate) trait Operand: Copy {
    fn value(self, w: &mut Writer, ty: Ty) -> Val;
}

impl Operand for Expr<'_> {
    fn value(self, _: &mut Writer, _: Ty) -> Val {
        self.val
    }
}

impl Operand for f64 {
    fn value(self, w: &mut Writer, ty: Ty) -> Val {
        debug_assert!(ty.is_float());
        if ty.bits() == 64 { w.int(ty, self.to_bits()) } else { w.float(ty, self as f32) }
    }
}

impl Operand for u64 {
    fn value(self, w: &mut Writer, ty: Ty) -> Val {
        debug_assert!(!ty.is_float());
        w.int(ty, self)
    }
}

impl Operand for i32 {
    fn value(self, w: &mut Writer, ty: Ty) -> Val {
        (self as u64).value(w, ty)
    }
}

/// How a float lies in its bits.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub bits: i32,
    pub fraction_bits: i32,
    pub bias: i32,
}

impl Format {
    pub(crate) fn of(ty: Ty) -> Self {
        let (bits, fraction_bits) = (ty.bits() as i32, [10, 23, 52][ty.bits().ilog2() as usize - 4]);
        Self { bits, fraction_bits, bias: (1 << (bits - fraction_bits - 2)) - 1 }
    }

    pub(crate) fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    pub(crate) fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// One thing for `float`, and another for `double`.
    pub(crate) fn pick<T>(self, single: T, double: T) -> T {
        if self.bits == 64 { double } else { single }
    }
}

impl Writer {
    pub(crate) fn compute<const N: usize>(
        &mut self,
        operands: [Val; N],
        formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
    ) -> Val {
        let writer = RefCell::new(self);
        formula(operands.map(|val| Expr { val, writer: &writer })).val
    }
}

macro_rules! operators {
    ($($name:ident $method:ident: $integer:ident $float:ident $boolean:ident,)*) => {$(
        impl<T: Operand> ops::$name<T> for Expr<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let (op, other) = (self.by_kind(Op::$integer, Op::$float, Op::$boolean), self.like(other));
                self.write(|w| w.binary(op, self.val, other.val))
            }
        }

        impl<'a> ops::$name<Expr<'a>> for f64 {
            type Output = Expr<'a>;

            fn $method(self, other: Expr<'a>) -> Expr<'a> {
                other.like(self).$method(other)
            }
        }
    )*};
}

operators! {
    Add add: IAdd FAdd Nop,
    Sub sub: ISub FSub Nop,
    Mul mul: IMul FMul Nop,
    Div div: UDiv FDiv Nop,
    Rem rem: UMod Nop Nop,
    BitAnd bitand: BitwiseAnd Nop LogicalAnd,
    BitOr bitor: BitwiseOr Nop LogicalOr,
    BitXor bitxor: BitwiseXor Nop LogicalNotEqual,
    Shl shl: ShiftLeftLogical Nop Nop,
    Shr shr: ShiftRightLogical Nop Nop,
}

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(self.by_kind(Op::SNegate, Op::FNegate, Op::Nop), self.ty())
    }
}

impl ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(self.by_kind(Op::Not, Op::Nop, Op::LogicalNot), self.ty())
    }
}

macro_rules! comparisons {
    ($($method:ident: $integer:ident $float:ident,)*) => {$(
        pub(crate) fn $method(self, other: impl Operand) -> Self {
            let (op, other) = (self.by_kind(Op::$integer, Op::$float, Op::Nop), self.like(other));
            self.write(|w| w.compare(op, self.val, other.val))
        }
    )*};
}

impl<'a> Expr<'a> {
    comparisons! {
        equals: IEqual FOrdEqual,
        differs: INotEqual FUnordNotEqual,
        lt: SLessThan FOrdLessThan,
        le: SLessThanEqual FOrdLessThanEqual,
        gt: SGreaterThan FOrdGreaterThan,
        ge: SGreaterThanEqual FOrdGreaterThanEqual,
        below: ULessThan Nop,
    }

    pub(crate) fn write(self, code: impl FnOnce(&mut Writer) -> Val) -> Self {
        Self { val: code(&mut self.writer.borrow_mut()), ..self }
    }

    pub(crate) fn ty(self) -> Ty {
        self.val.ty
    }

    pub(crate) fn format(self) -> Format {
        Format::of(self.ty())
    }

    fn by_kind<T>(self, integer: T, float: T, boolean: T) -> T {
        match self.ty() {
            ty if ty.is_float() => float,
            ty if ty.is_bool() => boolean,
            _ => integer,
        }
    }

    /// A literal in this one's type.
    pub(crate) fn like(self, other: impl Operand) -> Self {
        self.literal(self.ty().scalar(), other)
    }

    /// A literal with as many lanes.
    pub(crate) fn literal(self, scalar: Ty, other: impl Operand) -> Self {
        self.write(|w| other.value(w, self.ty().of(scalar)))
    }

    /// The result has as many lanes of `scalar`.
    pub(crate) fn unary(self, op: Op, scalar: Ty) -> Self {
        self.write(|w| w.op(op, self.ty().of(scalar), [self.val]))
    }

    pub(crate) fn glsl(self, op: Glsl, others: &[Self]) -> Self {
        let operands: Vals = [self].iter().chain(others).map(|it| it.val).collect();
        self.write(|w| w.glsl(op, self.ty(), &operands))
    }

    /// One of OpenCL's functions, whose result has this one's type.
    pub(crate) fn call(self, op: Cl, others: &[Self]) -> Self {
        self.write(|w| w.extended(op, self.ty(), [self].iter().chain(others).map(|it| it.val)))
    }

    /// `other` where the condition holds.
    pub(crate) fn unless(self, condition: Self, other: impl Operand) -> Self {
        let other = self.like(other);
        self.write(|w| w.select(condition.val, other.val, self.val))
    }

    /// Like [`Expr::unless`], for values whose code is skipped where they are not wanted.
    pub(crate) fn or_rarely<const N: usize>(
        usual: [Self; N],
        condition: Self,
        rare: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        let selection = condition.writer.borrow_mut().open_if(condition.val, false);
        let rare = rare();
        let ends = condition.writer.borrow_mut().close_if(selection);
        std::array::from_fn(|index| condition.write(|w| w.merge(ends, rare[index].val, usual[index].val)))
    }

    /// Takes one step, and more while the step says so.
    pub(crate) fn repeat<const N: usize>(
        first: [Self; N],
        step: impl FnOnce([Self; N]) -> ([Self; N], Self),
    ) -> [Self; N] {
        let writer = first[0].writer;
        let (open, phis) = writer.borrow_mut().open_loop(&first.map(|it| it.val));
        let (next, goes_on) = step(std::array::from_fn(|index| Self { val: phis[index], writer }));
        writer.borrow_mut().close_loop(open, &next.map(|it| it.val), goes_on.val, false);
        next
    }

    /// Of floats, the other one if either is NaN.
    pub(crate) fn min(self, other: impl Operand) -> Self {
        self.glsl(self.by_kind(Glsl::SMin, Glsl::NMin, Glsl::SMin), &[self.like(other)])
    }

    pub(crate) fn max(self, other: impl Operand) -> Self {
        self.glsl(self.by_kind(Glsl::SMax, Glsl::NMax, Glsl::SMax), &[self.like(other)])
    }

    pub(crate) fn abs(self) -> Self {
        self.glsl(self.by_kind(Glsl::SAbs, Glsl::FAbs, Glsl::SAbs), &[])
    }

    pub(crate) fn shift_right(self, sign: Sign, amount: impl Operand) -> Self {
        let (op, amount) = (sign.pick(Op::ShiftRightArithmetic, Op::ShiftRightLogical), self.like(amount));
        self.write(|w| w.binary(op, self.val, amount.val))
    }

    /// Truncates an integer or a boolean, or extends it with zeros.
    pub(crate) fn resized(self, scalar: Ty) -> Self {
        self.extended(scalar, Sign::Unsigned)
    }

    pub(crate) fn extended(self, scalar: Ty, sign: Sign) -> Self {
        self.write(|w| w.resize(self.val, scalar, sign))
    }

    /// The place of the highest bit that is set, in 32 bits, or -1.
    pub(crate) fn highest_bit(self) -> Self {
        let low = self.resized(Ty::I32).glsl(Glsl::FindUMsb, &[]);
        if self.ty().bits() < 64 {
            return low;
        }
        let high = (self >> 32).resized(Ty::I32).highest_bit();
        low.unless(high.ge(0), high + 32)
    }

    /// The upper half of the whole product.
    pub(crate) fn high_product(self, other: Self, sign: Sign) -> Self {
        self.write(|w| {
            let halves = w.record([self.ty(); 2], false);
            let product = w.op(sign.pick(Op::SMulExtended, Op::UMulExtended), halves, [self.val, other.val]);
            w.extract(product, 1)
        })
    }

    pub(crate) fn cast(self, scalar: Ty) -> Self {
        self.write(|w| w.bitcast(self.val, self.ty().of(scalar)))
    }

    pub(crate) fn bits(self) -> Self {
        self.cast(self.ty().as_int())
    }

    /// A float's bits without its sign.
    pub(crate) fn magnitude(self) -> Self {
        self.bits() & (self.format().sign() - 1)
    }

    pub(crate) fn has_sign(self) -> Self {
        self.bits().lt(0)
    }

    pub(crate) fn with_sign_of(self, other: Self) -> Self {
        (self.magnitude() | (other.bits() & other.format().sign())).cast(self.ty())
    }

    /// Only the sign bit changes.
    pub(crate) fn negated_if(self, condition: Self) -> Self {
        let bits = self.bits();
        bits.unless(condition, bits ^ self.format().sign()).cast(self.ty())
    }

    pub(crate) fn is_nan(self) -> Self {
        self.unary(Op::IsNan, Ty::BOOL)
    }

    pub(crate) fn is_infinite(self) -> Self {
        self.unary(Op::IsInf, Ty::BOOL)
    }

    pub(crate) fn is_finite(self) -> Self {
        self.magnitude().below(self.format().infinity())
    }

    /// By its bits, since a comparison may take a subnormal number for zero.
    pub(crate) fn is_zero(self) -> Self {
        self.magnitude().equals(0)
    }

    /// A signed integer or a float, as a float.
    pub(crate) fn to_float(self, scalar: Ty) -> Self {
        match self.ty().scalar() {
            own if own == scalar.scalar() => self,
            own => self.unary(if own.is_float() { Op::FConvert } else { Op::ConvertSToF }, scalar),
        }
    }

    /// A float that 32 bits hold, without its fraction.
    pub(crate) fn to_int(self) -> Self {
        self.unary(Op::ConvertFToS, Ty::I32)
    }

    pub(crate) fn rounded(self) -> Self {
        self.call(Cl::rint, &[])
    }

    pub(crate) fn floor(self) -> Self {
        self.glsl(Glsl::Floor, &[])
    }

    pub(crate) fn trunc(self) -> Self {
        self.call(Cl::trunc, &[])
    }

    pub(crate) fn sqrt(self) -> Self {
        self.glsl(Glsl::Sqrt, &[])
    }

    pub(crate) fn lane(self, index: u32) -> Self {
        self.write(|w| w.lane(self.val, index))
    }
}
