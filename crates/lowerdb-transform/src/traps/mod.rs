//! Makes a trap or a panic end its thread, which no instruction of SPIR-V does: the function returns, and so does each
//! of its callers in turn.
//!
//! A panic's message is never shown, so what prepares it goes too. It would bring in all of `core::fmt`, through
//! pointers to functions.

mod causes;

use std::convert::Infallible;

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::Subject;
use lowerdb_ir::{
    Attributes, Block, Builder, CallSite, ConstantKind, Declaration, Environment, Function, Inst, Op, Signature, Stem,
    Type, Value,
};

use crate::FlowAnalyses;
use crate::intrinsics::declare_intrinsic;
use crate::writer::Writer;
pub use causes::Trap;
use causes::rust_path;

/// The family of the intrinsic that notes a trap. It takes a [`Trap`], and then any pointer to Rust's `Location`.
pub const TRAP: &str = "lowerdb.trap";
/// That of the one which tells whether the last call has trapped.
pub const HAS_TRAPPED: &str = "lowerdb.trapped";

pub fn names_trap(environment: &Environment) -> bool {
    environment.symbols.iter().any(|symbol| Trap::of(symbol).is_some())
}

/// It takes any call of a definition to be one that may trap.
pub fn unwind_traps(subject: Subject, flow: &dyn FlowAnalyses) -> Option<Function> {
    let Subject { environment, function, .. } = subject;
    let (body, traps) = (&function.body, environment.symbols.iter().map(|it| Trap::of(it)).collect::<Vec<_>>());
    let trap_at = |inst| {
        function
            .callee(inst)
            .filter(|_| matches!(body[inst].op, Op::Call(_)))
            .and_then(|slot| traps[slot.as_u32() as usize])
    };
    let (mut is_doomed, mut is_dropped) = (SecondaryMap::<Block, bool>::new(), SecondaryMap::<Inst, bool>::new());
    for &block in flow.dominators().reverse_post_order().iter().rev() {
        let (insts, next) = (body.block_insts(block), flow.cfg().successors(block));
        is_doomed[block] = insts.iter().any(|&inst| trap_at(inst).is_some())
            || !next.is_empty() && next.iter().all(|&to| is_doomed[to]);
        insts.iter().filter(|_| is_doomed[block]).for_each(|&inst| is_dropped[inst] = names_formatter(subject, inst));
    }
    let Ok(unwinding) = Writer::rewrite(subject, |writer, inst| {
        let callee = environment.callee(function, inst).and_then(Declaration::as_function);
        match trap_at(inst) {
            Some(trap) => write_trap(subject, writer, inst, trap),
            None if is_dropped[inst] => {}
            None if matches!(body[inst].op, Op::Call(_)) && callee.is_some_and(|it| it.defined) => {
                write_check(subject, writer, inst);
            }
            None => return Ok::<_, Infallible>(false),
        }
        Ok(true)
    });
    let mut unwinding = unwinding?;
    let mut blanks = SecondaryMap::<Inst, Option<Value>>::new();
    for inst in body.placed_insts().filter(|&it| body[it].ty != Type::VOID && (is_dropped[it] || trap_at(it).is_some()))
    {
        blanks[inst] = Some(unwinding.pools.poison(body[inst].ty).into());
    }
    Builder { types: subject.types, function: &mut unwinding }.replace_uses(|value| blanks[value.as_inst()?]);
    Some(unwinding)
}

/// Whether it makes a message, or an argument of one: a value with the function that would format it.
fn names_formatter(Subject { environment, function, .. }: Subject, inst: Inst) -> bool {
    let (op, operands) = (function.body[inst].op, function.body.operands(inst));
    let path = || match function.pools.constant_kind(operands[0])? {
        &ConstantKind::Global(slot) => rust_path(&environment.symbol(slot).as_function()?.name),
        _ => None,
    };
    match op {
        Op::Store(_) => path().is_some(),
        Op::Call(_) => path().is_some_and(|path| {
            let is_argument = ["core::fmt::rt::Argument", "core::fmt::Argument"].iter().any(|it| path.starts_with(it));
            is_argument && (path.contains("::new") || path.contains("::from_"))
        }),
        _ => false,
    }
}

fn write_trap(subject: Subject, writer: &mut Writer, inst: Inst, trap: Trap) {
    let Subject { environment, function, .. } = subject;
    let is_rusts =
        environment.callee(function, inst).and_then(Declaration::as_function).and_then(|it| rust_path(&it.name));
    let last = function.body.arguments(inst).last().filter(|&&it| subject.address_space(it).is_some());
    let mut arguments = vec![writer.int(32, trap as u64)];
    arguments.extend(is_rusts.and(last));
    writer.locate_at(inst);
    call(subject, writer, TRAP, Type::VOID, &arguments);
    writer.abandon();
    // The rest of the block stays, unreached, for the sake of the phis that name it.
    let rest = writer.reserve_block(Stem::Trap);
    writer.begin(rest);
}

fn write_check(subject: Subject, writer: &mut Writer, inst: Inst) {
    writer.keep(inst);
    writer.locate_at(inst);
    let has_trapped = call(subject, writer, HAS_TRAPPED, Type::I1, &[]);
    let [unwind, rest] = [Stem::Trap, Stem::Returned].map(|stem| writer.reserve_block(stem));
    writer.branch(has_trapped, unwind, rest);
    writer.begin(unwind);
    writer.abandon();
    writer.begin(rest);
}

fn call(subject: Subject, writer: &mut Writer, family: &str, result: Type, arguments: &[Value]) -> Value {
    let params = arguments.iter().map(|&it| writer.type_of(it)).collect();
    let (signature, layout) = (Signature { result, params, variadic: false }, &subject.environment.module.data_layout);
    let Function { body, pools, .. } = &mut writer.function;
    let (callee, signature) = declare_intrinsic(subject.types, layout, pools, family, &signature, &signature.params);
    let attributes = body.argument_attributes.add(arguments.iter().map(|_| Attributes::NONE));
    let op = Op::Call(body.calls.push(CallSite::plain(signature, attributes)));
    writer.push(op, result, &[&[callee], arguments].concat())
}
