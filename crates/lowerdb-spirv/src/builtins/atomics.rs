//! The atomic functions of OpenCL C 1.x, and those that follow C11.

use rspirv::spirv::{Op, OpenclStd100Op as Cl, Scope, StorageClass};

use super::barriers::memory_scope;
use super::{Call, Form, Table, core, form};
use crate::writer::{AtomicAccess, Order, Outcome, Ty, Update, Val, Writer, refuse};

/// With the signed and the unsigned instruction.
const UPDATES: [(&str, Op, Op); 7] = [
    ("add", Op::AtomicIAdd, Op::AtomicIAdd),
    ("sub", Op::AtomicISub, Op::AtomicISub),
    ("and", Op::AtomicAnd, Op::AtomicAnd),
    ("or", Op::AtomicOr, Op::AtomicOr),
    ("xor", Op::AtomicXor, Op::AtomicXor),
    ("min", Op::AtomicSMin, Op::AtomicUMin),
    ("max", Op::AtomicSMax, Op::AtomicUMax),
];

type Combine = fn(&mut Writer, Val, Val) -> Val;

/// Their own instructions need extensions, and a loop does not.
const FLOAT_UPDATES: [(&str, &str, Combine); 4] = [
    ("add", "AtomicFAddEXT", |w, old, operand| w.binary(Op::FAdd, old, operand)),
    ("sub", "", |w, old, operand| w.binary(Op::FSub, old, operand)),
    ("min", "AtomicFMinEXT", |w, old, operand| w.extended(Cl::fmin, old.ty, [old, operand])),
    ("max", "AtomicFMaxEXT", |w, old, operand| w.extended(Cl::fmax, old.ty, [old, operand])),
];

/// What an atomic function does once its place, scope and order are known.
trait Access: Fn(&mut Writer, &Call, AtomicAccess) -> Val + Copy + Send + Sync + 'static {}

impl<F: Fn(&mut Writer, &Call, AtomicAccess) -> Val + Copy + Send + Sync + 'static> Access for F {}

fn update(signed: Op, unsigned: Op) -> impl Access {
    move |w: &mut Writer, call: &Call, access| {
        w.atomic_update(access, Update::Instruction(call.sign().pick(signed, unsigned)), call.arguments[1])
    }
}

pub(super) fn opencl(table: &mut Table) {
    for (name, signed, unsigned) in UPDATES {
        add_old(table, name, form!(Int: Out, Int), update(signed, unsigned));
        let forms = [form!(Int: Out, Int), form!(Int: Out, Int, U32), form!(Int: Out, Int, U32, U32)];
        add_c11(table, ["fetch_", name], forms, 2, update(signed, unsigned));
    }
    for (name, _, combine) in FLOAT_UPDATES {
        let forms = [form!(Float: Out, Float), form!(Float: Out, Float, U32), form!(Float: Out, Float, U32, U32)];
        add_c11(table, ["fetch_", name], forms, 2, move |w: &mut Writer, call: &Call, access| {
            w.atomic_update(access, Update::Computed(&combine), call.arguments[1])
        });
    }
    for (name, op) in [("inc", Op::AtomicIIncrement), ("dec", Op::AtomicIDecrement)] {
        add_old(table, name, form!(Int: Out), move |w: &mut Writer, call: &Call, access| {
            w.atomic_count(op, access, call.generic)
        });
    }
    let exchange = update(Op::AtomicExchange, Op::AtomicExchange);
    add_old(table, "xchg", form!(Number: Out, Number), exchange);
    add_old(table, "cmpxchg", form!(Int: Out, Int, Int), |w: &mut Writer, call: &Call, access| {
        let relaxed = w.u32(Order::Relaxed as u32);
        w.compare_exchange(access, relaxed, call.arguments[1], call.arguments[2])[0]
    });

    let forms = [form!(Number: Out, Number), form!(Number: Out, Number, U32), form!(Number: Out, Number, U32, U32)];
    add_c11(table, ["exchange", ""], forms, 2, exchange);
    let forms = [form!(Number: Out), form!(Number: Out, U32), form!(Number: Out, U32, U32)];
    add_c11(table, ["load", ""], forms, 1, |w: &mut Writer, call: &Call, access| w.atomic_load(access, call.generic));
    let forms = [form!(Void: Out, Number), form!(Void: Out, Number, U32), form!(Void: Out, Number, U32, U32)];
    add_c11(table, ["store", ""], forms, 2, |w: &mut Writer, call: &Call, access| {
        w.atomic_store(access, call.arguments[1])
    });
    let forms = [form!(Bool: Pointer), form!(Bool: Pointer, U32), form!(Bool: Pointer, U32, U32)];
    add_c11(table, ["flag_test_and_set", ""], forms, 1, |w: &mut Writer, _: &Call, access| {
        w.atomic_test_and_set(access)
    });
    let forms = [form!(Void: Pointer), form!(Void: Pointer, U32), form!(Void: Pointer, U32, U32)];
    add_c11(table, ["flag_clear", ""], forms, 1, |w: &mut Writer, _: &Call, access| w.atomic_clear(access));
    for strength in ["strong", "weak"] {
        let forms = [
            form!(Bool: Out, Out, Number),
            form!(Bool: Out, Out, Number, U32, U32),
            form!(Bool: Out, Out, Number, U32, U32, U32),
        ];
        add_c11(table, ["compare_exchange_", strength], forms, 3, compare_exchange);
    }
    table.add("atomic_init", form!(Void: Out, Number), |w: &mut Writer, call: &Call| {
        Ok(w.store(call.arguments[1], call.arguments[0], None, false))
    });
}

/// A flag is a 32-bit integer.
fn accessed(call: &Call) -> Ty {
    if call.generic == Ty::VOID { Ty::I32 } else { call.generic }
}

/// These order nothing, and reach all who share the memory.
fn add_old(table: &mut Table, name: &str, form: Form, access: impl Access) {
    for prefix in ["atomic_", "atom_"] {
        table.add_joined(&[prefix, name], form, move |w: &mut Writer, call: &Call| {
            let is_local = w.class_of(call.arguments[0]) == StorageClass::Workgroup;
            let (scope, order) = (w.u32(if is_local { Scope::Workgroup } else { Scope::Device } as u32), w.u32(0));
            w.atomic(call.arguments[0], accessed(call), scope, order).map(|it| access(w, call, it))
        });
    }
}

/// `forms` are the plain one, that with orders, and that with a scope too. `order_at` is the first order's place.
fn add_c11(table: &mut Table, [stem, end]: [&str; 2], forms: [Form; 3], order_at: usize, access: impl Access) {
    for (index, form) in forms.into_iter().enumerate() {
        let suffix = if index == 0 { "" } else { "_explicit" };
        table.add_joined(&["atomic_", stem, end, suffix], form, move |w: &mut Writer, call: &Call| {
            let order = call.arguments.get(order_at).copied().unwrap_or_else(|| w.u32(Order::Sequential as u32));
            let scope = match call.arguments.last().filter(|_| index == 2) {
                Some(&scope) => memory_scope(w, scope),
                None => w.u32(Scope::Device as u32),
            };
            w.atomic(call.arguments[0], accessed(call), scope, order).map(|it| access(w, call, it))
        });
    }
}

/// The expected value is written only after a failure, since another work-item may own its memory after a success.
fn compare_exchange(w: &mut Writer, call: &Call, access: AtomicAccess) -> Val {
    let [_, place, new] = call.first();
    let failure = call.arguments.get(4).copied().unwrap_or_else(|| w.u32(Order::Sequential as u32));
    let expected = w.load(new.ty, place, None, false);
    let [old, is_equal] = w.compare_exchange(access, failure, expected, new);
    let has_failed = w.op(Op::LogicalNot, Ty::BOOL, [is_equal]);
    w.only_if(has_failed, |w| _ = w.store(old, place, None, false));
    is_equal
}

pub(super) fn spirv(table: &mut Table) {
    let updates = UPDATES.into_iter().flat_map(|(_, signed, unsigned)| [signed, unsigned]);
    let rows = updates.map(|op| (op, form!(Int: Out, Scope, Semantics, Int))).chain([
        (Op::AtomicLoad, form!(Number: Out, Scope, Semantics)),
        (Op::AtomicStore, form!(Void: Out, Scope, Semantics, Number)),
        (Op::AtomicExchange, form!(Number: Out, Scope, Semantics, Number)),
        (Op::AtomicCompareExchange, form!(Int: Out, Scope, Semantics, Semantics, Int, Int)),
        (Op::AtomicCompareExchangeWeak, form!(Int: Out, Scope, Semantics, Semantics, Int, Int)),
        (Op::AtomicIIncrement, form!(Int: Out, Scope, Semantics)),
        (Op::AtomicIDecrement, form!(Int: Out, Scope, Semantics)),
        (Op::AtomicFlagTestAndSet, form!(Bool: OutWords, Scope, Semantics)),
        (Op::AtomicFlagClear, form!(Void: OutWords, Scope, Semantics)),
    ]);
    for (op, form) in rows {
        table.add_joined(&[&format!("{op:?}")], form, move |w: &mut Writer, call: &Call| stated(w, call, op));
    }
    for (_, name, combine) in FLOAT_UPDATES.into_iter().filter(|it| !it.1.is_empty()) {
        table.add(name, form!(Float: Out, Scope, Semantics, Float), move |w: &mut Writer, call: &Call| {
            let [pointer, scope, semantics, operand] = call.first();
            // Each order is one bit of the semantics, and the strongest will do for any that is not known.
            let order =
                w.known(semantics).map_or(Order::Sequential as u32, |it| u64::BITS - (it & 0x1e).leading_zeros());
            let order = w.u32(order);
            w.atomic(pointer, call.generic, scope, order)
                .map(|it| w.atomic_update(it, Update::Computed(&combine), operand))
        });
    }
}

/// The call has the instruction's own operands.
fn stated(w: &mut Writer, call: &Call, op: Op) -> Outcome {
    let ([pointer, scope, semantics], acquires, releases) = (call.first(), 0b1010, 0b1100);
    w.atomic(pointer, accessed(call), scope, semantics)?;
    let (op, limited, forbidden) = match op {
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
            (Op::AtomicCompareExchange, call.arguments[3], releases)
        }
        Op::AtomicLoad => (op, semantics, releases),
        Op::AtomicStore | Op::AtomicFlagClear => (op, semantics, acquires),
        _ => (op, semantics, 0),
    };
    if w.known(limited).is_some_and(|semantics| semantics & forbidden != 0) {
        return refuse("what only reads cannot release, and what only writes cannot acquire");
    }
    core(op)(w, call)
}
