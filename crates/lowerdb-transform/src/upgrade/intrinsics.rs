//! The targets' intrinsics that LLVM has since replaced by plain instructions, or by those of all targets.
//!
//! LLVM 22 still reads them, so this is done only for the sake of the passes.

use std::convert::Infallible;

use lowerdb_ir::{
    Access, Atomic, Attributes, CallSite, CastOp, Environment, Flags, Function, Inst, InstData, Op, Ordering, RmwOp,
    Signature, SyncScope, Type, Types, Value, intrinsic_family,
};

use crate::intrinsics::declare_intrinsic;
use crate::writer::{Original, Writer};

#[derive(Clone, Copy)]
enum Replacement {
    /// An intrinsic of the same arguments, and of this flag after them if it takes one.
    Intrinsic(&'static str, Option<bool>),
    /// A funnel shift, whose two halves are the arguments with these indices.
    Shift(&'static str, [usize; 2]),
    SwapHalves,
    Cast(CastOp),
    FromHalf,
    Atomic(RmwOp),
}

fn replacement(callee: &str) -> Option<Replacement> {
    use Replacement::{Atomic, Cast, FromHalf, Intrinsic, Shift, SwapHalves};
    if callee == "llvm.amdgcn.alignbit" {
        return Some(Shift("fshr", [0, 1]));
    }
    // The ends of these names would pass for types.
    if matches!(callee.strip_prefix("llvm.nvvm.")?, "bitcast.f2i" | "bitcast.i2f" | "bitcast.ll2d" | "bitcast.d2ll") {
        return Some(Cast(CastOp::Bitcast));
    }
    Some(match intrinsic_family(callee)?.strip_prefix("nvvm.")? {
        "brev32" | "brev64" => Intrinsic("bitreverse", None),
        "clz.i" | "clz.ll" => Intrinsic("ctlz", Some(false)),
        "popc.i" | "popc.ll" => Intrinsic("ctpop", None),
        "abs.i" | "abs.ll" => Intrinsic("abs", Some(false)),
        "min.s" | "min.i" | "min.ll" => Intrinsic("smin", None),
        "max.s" | "max.i" | "max.ll" => Intrinsic("smax", None),
        "min.us" | "min.ui" | "min.ull" => Intrinsic("umin", None),
        "max.us" | "max.ui" | "max.ull" => Intrinsic("umax", None),
        "rotate.b32" | "rotate.b64" => Shift("fshl", [0, 0]),
        "rotate.right.b64" => Shift("fshr", [0, 0]),
        "swap.lo.hi.b64" => SwapHalves,
        "h2f" => FromHalf,
        "atomic.load.add" => Atomic(RmwOp::FAdd),
        "atomic.load.inc.32" => Atomic(RmwOp::UIncWrap),
        "atomic.load.dec.32" => Atomic(RmwOp::UDecWrap),
        name if name.starts_with("ptr.gen.to.") || name.starts_with("ptr.") && name.ends_with(".to.gen") => {
            Cast(CastOp::AddrSpaceCast)
        }
        _ => return None,
    })
}

pub fn calls_old_intrinsics(environment: &Environment) -> bool {
    environment.symbols.iter().any(|symbol| symbol.external_name().and_then(replacement).is_some())
}

/// A call of other types than its intrinsic had is left as it is.
pub fn replace_old_intrinsics(types: &Types, environment: &Environment, function: &Function) -> Option<Function> {
    let source = Original { types, environment, function };
    let Ok(replaced) = Writer::rewrite(source, |writer, inst| {
        let found = environment.callee_name(function, inst).and_then(replacement);
        let found = found.filter(|_| matches!(function.body[inst].op, Op::Call(_)));
        Ok::<_, Infallible>(found.and_then(|found| Site { source, writer, inst }.replace(found)).is_some())
    });
    replaced
}

struct Site<'a, 'w> {
    source: Original<'a>,
    writer: &'w mut Writer<'a>,
    inst: Inst,
}

fn is_word(ty: Type) -> bool {
    matches!(ty, Type::I16 | Type::I32 | Type::I64)
}

impl Site<'_, '_> {
    /// Writes nothing unless it succeeds.
    fn replace(&mut self, replacement: Replacement) -> Option<()> {
        let Original { types, function, .. } = self.source;
        let (arguments, result) = (function.body.arguments(self.inst), function.body[self.inst].ty);
        let argument_types: Vec<_> = arguments.iter().map(|&it| function.value_type(it)).collect();
        let (has_words, first) = (argument_types.iter().all(|&ty| is_word(ty)), *argument_types.first()?);
        self.writer.locate_at(self.inst);
        match replacement {
            Replacement::Intrinsic(family, flag) => {
                let count = if family.ends_with("min") || family.ends_with("max") { 2 } else { 1 };
                let narrows = (first, result) == (Type::I64, Type::I32);
                (has_words && argument_types == [first; 2][..count] && (first == result || narrows)).then_some(())?;
                let flag = flag.map(|flag| self.writer.int(1, flag.into()));
                let (op, operands) = self.call(family, &[arguments, flag.as_slice()].concat());
                if !narrows {
                    return self.become_op(op, &operands);
                }
                let wide = self.writer.push(op, first, &operands);
                self.become_op(Op::Cast(CastOp::Trunc, Flags::empty()), &[wide])
            }
            Replacement::Shift(family, [high, low]) => {
                (has_words && arguments.len() == low + 2 && [first, argument_types[low]] == [result; 2])
                    .then_some(())?;
                let amount = self.writer.resize(arguments[low + 1], types.int_bits(result)?, CastOp::ZExt);
                let (op, operands) = self.call(family, &[arguments[high], arguments[low], amount]);
                self.become_op(op, &operands)
            }
            Replacement::SwapHalves => {
                (argument_types == [Type::I64] && result == Type::I64).then_some(())?;
                let amount = self.writer.int(64, 32);
                let (op, operands) = self.call("fshl", &[arguments[0], arguments[0], amount]);
                self.become_op(op, &operands)
            }
            Replacement::FromHalf => {
                (argument_types == [Type::I16] && result == Type::FLOAT).then_some(())?;
                let half = self.writer.cast(CastOp::Bitcast, arguments[0], Type::HALF);
                self.become_op(Op::Cast(CastOp::FpExt, Flags::empty()), &[half])
            }
            Replacement::Cast(op) => {
                types.shape(first).or(types.shape(result)).is_none().then_some(())?;
                let op = if first == result { CastOp::Bitcast } else { op };
                self.become_op(Op::Cast(op, Flags::empty()), arguments)
            }
            Replacement::Atomic(op) => {
                let allowed: &[Type] = if op.is_float() { &[Type::FLOAT, Type::DOUBLE] } else { &[Type::I32] };
                allowed.contains(&result).then_some(())?;
                let atomic = Some(Atomic { ordering: Ordering::SeqCst, scope: SyncScope::SYSTEM });
                self.become_op(Op::AtomicRmw(op, Access { align: None, volatile: false, atomic }), arguments)
            }
        }
    }

    /// Its result has the type of its first argument.
    fn call(&mut self, family: &str, arguments: &[Value]) -> (Op, Vec<Value>) {
        let (Original { types, environment, .. }, function) = (self.source, &mut self.writer.function);
        let (result, params) = (function.value_type(arguments[0]), arguments.iter().map(|&it| function.value_type(it)));
        let signature = Signature { result, params: params.collect(), variadic: false };
        let (callee, signature) = declare_intrinsic(
            types,
            &environment.module.data_layout,
            &mut function.pools,
            family,
            &signature,
            &[result],
        );
        let attributes = function.body.argument_attributes.add(arguments.iter().map(|_| Attributes::NONE));
        (Op::Call(function.body.calls.push(CallSite::plain(signature, attributes))), [&[callee], arguments].concat())
    }

    /// Fails if that would not give the call's type.
    fn become_op(&mut self, op: Op, operands: &[Value]) -> Option<()> {
        let InstData { ty, name, .. } = self.source.function.body[self.inst];
        let (typed, attachments) = (self.writer.builder().typed_inst(op, ty, operands).ok()?, self.writer.location());
        let body = &mut self.writer.function.body;
        (body[typed].ty == ty).then_some(())?;
        body[self.inst] = InstData { name, attachments, ..body[typed] };
        self.writer.keep(self.inst);
        Some(())
    }
}
