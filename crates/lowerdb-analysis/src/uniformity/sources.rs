//! Applies a target's divergence rules to single instructions.

use cranelift_entity::EntityRef;
use lowerdb_ir::{
    BinaryOp, Constant, ConstantKind, Declaration, Flag, Function, InlineAsm, Inst, Op, Param, SymbolSlot, Type, Value,
};
use lowerdb_target::{Dimension, Quantity, Variation, amdgpu_wave_size};

use super::Seeds;
use crate::launch::stated_bounds;
use crate::{LaunchBounds, Subject, id_read, is_kernel};

/// Where divergence begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// A parameter of a function that is no kernel.
    Argument,
    /// A thread's place in its launch.
    ThreadId,
    /// An intrinsic whose result may differ whatever its arguments.
    Intrinsic,
    /// A call of a function of which nothing is known.
    Call,
    /// Inline assembly.
    InlineAssembly,
    /// An atomic operation, which each thread sees at its own turn.
    Atomic,
    /// A read of memory of which each thread may have its own.
    PrivateMemory,
    /// A use of a global variable of which each thread has its own.
    ThreadVariable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    Source(Source),
    /// Divergent if any operand is.
    Operands,
    /// Divergent if the operand with this index is.
    Operand(usize),
    /// Divergent if this value is, which is no operand.
    Value(Value),
    Uniform,
}

pub(super) struct Sources<'a> {
    subject: Subject<'a>,
    is_kernel: bool,
    /// Only where waves fill a group row by row.
    group: Option<Group>,
    /// By symbol: what the tables say of it, once they have been asked.
    variations: Vec<Option<Option<Variation>>>,
    /// By constant; empty if the function names no such variable.
    per_thread: Vec<bool>,
}

struct Group {
    bounds: LaunchBounds,
    wave_size: u64,
}

impl Group {
    fn is_flat(&self, axis: usize) -> bool {
        self.bounds.of(Quantity::LocalId, axis).1 == 0
    }

    /// Whether each wave lies within one row.
    fn rows_hold_whole_waves(&self) -> bool {
        let (least, most) = self.bounds.of(Quantity::LocalSize, 0);
        least == most && least.is_power_of_two() && least >= self.wave_size
    }
}

impl<'a> Sources<'a> {
    pub(super) fn new(subject: Subject<'a>) -> Self {
        let Subject { rules, environment, function, .. } = subject;
        let attribute = |key| environment.string_attribute(&function.pools, function.header.attributes, key);
        let group = rules.divergence.has_scalar_registers.then(|| {
            let [cpu, features] = ["target-cpu", "target-features"].map(|key| attribute(key).unwrap_or_default());
            Group { bounds: stated_bounds(subject), wave_size: amdgpu_wave_size(cpu, features) }
        });
        let (is_kernel, variations) = (is_kernel(environment, function), vec![None; environment.symbols.len()]);
        Self { subject, is_kernel, group, variations, per_thread: per_thread_constants(subject) }
    }

    pub(super) fn has_one_thread(&self) -> bool {
        self.group.as_ref().is_some_and(|group| (0..3).all(|axis| group.is_flat(axis)))
    }
}

impl Seeds for Sources<'_> {
    fn is_divergent(&self, param: Param) -> bool {
        let Function { header, body, pools } = self.subject.function;
        // A shader's entry point takes its ids and inputs as parameters.
        let is_shader = self.subject.environment.string_attribute(pools, header.attributes, "hlsl.shader").is_some();
        let is_shared = self.group.is_some() && pools[body.params[param].attributes].has(Flag::InReg);
        (!self.is_kernel || is_shader) && !is_shared
    }

    fn is_per_thread(&self, constant: Constant) -> bool {
        self.per_thread.get(constant.index()) == Some(&true)
    }

    fn rule(&mut self, inst: Inst) -> Rule {
        let body = &self.subject.function.body;
        let operands = body.operands(inst);
        match body[inst].op {
            Op::Load(_) => self.load(operands),
            Op::AtomicRmw(..) | Op::CmpXchg { .. } => Rule::Source(Source::Atomic),
            Op::VaArg => Rule::Source(Source::PrivateMemory),
            Op::Call(_) => self.call(inst),
            Op::Invoke(_) | Op::LandingPad { .. } | Op::CatchSwitch { .. } => Rule::Source(Source::Call),
            Op::CallBr(_) => Rule::Source(Source::InlineAssembly),
            Op::ExtractValue(path) if self.is_scalar_member(operands[0], body.paths[path][0]) => Rule::Uniform,
            Op::Binary(op, _) if self.is_wave_number(op, operands) => Rule::Uniform,
            _ => Rule::Operands,
        }
    }
}

impl Sources<'_> {
    fn load(&self, operands: &[Value]) -> Rule {
        let Subject { types, rules, function, .. } = self.subject;
        let mut spaces = operands.iter().filter_map(|&it| types.address_space(types.scalar(function.value_type(it))));
        match spaces.next() {
            Some(space) if rules.divergence.private_spaces.contains(&space) => Rule::Source(Source::PrivateMemory),
            _ => Rule::Operands,
        }
    }

    fn call(&mut self, inst: Inst) -> Rule {
        let Subject { environment, function, .. } = self.subject;
        let arguments = function.body.arguments(inst);
        if environment.call_has(function, inst, Flag::NoDivergenceSource) {
            return Rule::Operands;
        }
        let variation = match function.pools.constant_kind(function.body.operands(inst)[0]) {
            Some(ConstantKind::InlineAsm(asm)) if self.scalar_outputs(asm).all(|it| it) => return Rule::Uniform,
            Some(ConstantKind::InlineAsm(_)) => return Rule::Source(Source::InlineAssembly),
            Some(&ConstantKind::Global(callee)) => self.variation(callee),
            Some(ConstantKind::Intrinsic(callee)) => self.subject.rules.divergence.variation(&callee.name),
            _ => None,
        };
        match variation {
            None => Rule::Source(Source::Call),
            Some(Variation::ThreadId) if self.is_same_across_a_wave(inst) => Rule::Uniform,
            Some(Variation::ThreadId) => Rule::Source(Source::ThreadId),
            Some(Variation::PerThread) => Rule::Source(Source::Intrinsic),
            Some(Variation::Load) => self.load(arguments),
            Some(Variation::Argument(index)) if index < arguments.len() => Rule::Operand(1 + index),
            Some(Variation::Argument(_) | Variation::Arguments) => Rule::Operands,
            Some(Variation::Uniform) => Rule::Uniform,
        }
    }

    fn variation(&mut self, callee: SymbolSlot) -> Option<Variation> {
        let Subject { rules, environment, .. } = self.subject;
        let look_up = || rules.divergence.variation(environment.symbol(callee).external_name()?);
        *self.variations[callee.index()].get_or_insert_with(look_up)
    }

    /// For each output, whether it is in a register that the wave shares.
    fn scalar_outputs(&self, asm: &InlineAsm) -> impl Iterator<Item = bool> {
        let outputs = asm.constraints.split(|&byte| byte == b',').filter_map(|it| it.strip_prefix(b"="));
        outputs.filter(|output| !output.starts_with(b"*")).map(|output| {
            let class = output.strip_prefix(b"&").unwrap_or(output);
            self.group.is_some() && matches!(class, b"s" | [b'{', b's', b'0'..=b'9' | b'[', ..])
        })
    }

    /// Whether a member of a call's result is in a shared register, though others are not.
    fn is_scalar_member(&self, aggregate: Value, index: u32) -> bool {
        let Subject { environment, function, .. } = self.subject;
        let Some(call) = aggregate.as_inst().filter(|&it| matches!(function.body[it].op, Op::Call(_))) else {
            return false;
        };
        if let Some(ConstantKind::InlineAsm(asm)) = function.pools.constant_kind(function.body.operands(call)[0]) {
            return self.scalar_outputs(asm).nth(index as usize) == Some(true);
        }
        let callee = environment.callee_name(function, call);
        let gives_mask = |name: &str| name.starts_with("llvm.amdgcn.if.i") || name.starts_with("llvm.amdgcn.else.i");
        index == 1 && callee.is_some_and(gives_mask)
    }

    fn local_id_axis(&self, inst: Inst) -> Option<usize> {
        let read = id_read(self.subject, inst).filter(|read| read.quantity == Quantity::LocalId)?;
        if let Dimension::Fixed(axis) = read.dimension { Some(axis) } else { None }
    }

    fn is_same_across_a_wave(&self, id: Inst) -> bool {
        let Some((group, axis @ 1..)) = self.group.as_ref().zip(self.local_id_axis(id)) else { return false };
        group.is_flat(axis) || group.rows_hold_whole_waves()
    }

    /// Whether an operation keeps only those bits of the id along x that a wave has in common.
    fn is_wave_number(&self, op: BinaryOp, operands: &[Value]) -> bool {
        let (Some(group), &[id, amount]) = (&self.group, operands) else { return false };
        let function = self.subject.function;
        let Some(amount) = function.pools.integer(amount).filter(|_| function.value_type(id) == Type::I32) else {
            return false;
        };
        let dropped_bits = match op {
            BinaryOp::LShr | BinaryOp::AShr => amount.low_bits(32),
            BinaryOp::And => amount.low_bits(32).trailing_zeros().into(),
            _ => return false,
        };
        dropped_bits >= group.wave_size.ilog2().into()
            && (group.is_flat(1) && group.is_flat(2) || group.rows_hold_whole_waves())
            && id.as_inst().and_then(|id| self.local_id_axis(id)) == Some(0)
    }
}

fn per_thread_constants(Subject { environment, function, .. }: Subject) -> Vec<bool> {
    let is_per_thread = |it: &Declaration| matches!(it, Declaration::Variable { per_thread: true, .. });
    let mut found = Vec::new();
    if environment.symbols.iter().any(|symbol| is_per_thread(symbol)) {
        // A constant is interned after its parts.
        for (_, constant) in function.pools.constants.iter() {
            let is_found = |part: Constant| found.get(part.index()) == Some(&true);
            found.push(match &constant.kind {
                ConstantKind::Global(slot) => is_per_thread(environment.symbol(*slot)),
                ConstantKind::Expr(it) => it.operands.iter().filter_map(|it| it.as_constant()).any(is_found),
                ConstantKind::Aggregate(members) => members.iter().copied().any(is_found),
                ConstantKind::Splat(lane) => is_found(*lane),
                _ => false,
            });
        }
    }
    found
}
