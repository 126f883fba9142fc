//! From legalized IR to a fragment. Each module takes one family of types, constants or instructions.

mod addresses;
mod arithmetic;
mod atomics;
mod boundary;
mod calls;
mod casts;
mod composites;
mod constants;
mod control;
mod data;
mod function;
mod hidden;
mod machine;
mod memory;
mod memory_types;
mod modes;
mod narrow;
mod pointees;
mod regions;
mod resources;
mod shader_function;
mod shader_variable;
mod signature;
mod structured;
mod value_types;
mod variable;
mod vendors;

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::{InferredSpaces, Subject, TypeFacts};
use lowerdb_ir::{
    Body, CastOp, Constant, Declaration, Inst, Op, Param, Pools, SymbolSlot, Type, Types, Value, ValueKind,
};
use rustc_hash::FxHashMap;

use crate::Role;
use crate::writer::{Outcome, Refused, Sign, Ty, Val, Writer, refuse};
use hidden::Hidden;
use memory_types::Memory;
use pointees::Pointees;
use regions::Regions;

pub use function::{ShaderAnalyses, function_fragment};
pub use machine::{Machine, Unsuited};
pub use shader_variable::member_fragment;
pub use signature::import_fragment;
pub use variable::variable_fragment;

/// What all of a module's fragments are made with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub types: &'a Types,
    /// Under the machine's layout.
    pub facts: &'a dyn TypeFacts,
    pub machine: Machine<'a>,
}

struct Translator<'a> {
    w: Writer,
    types: &'a Types,
    facts: &'a dyn TypeFacts,
    machine: Machine<'a>,
    /// Empty for anything but a definition.
    body: &'a Body,
    pools: &'a Pools,
    symbol: &'a dyn Fn(SymbolSlot) -> &'a Declaration,
    pointees: Pointees,
    /// For Vulkan, where a generic access costs a choice at run time.
    spaces: Option<(Subject<'a>, &'a InferredSpaces)>,
    /// For a shader.
    regions: Option<Regions<'a>>,
    role: Role,
    hidden: Hidden,
    value_types: FxHashMap<Type, Outcome<Ty>>,
    memory_types: FxHashMap<Type, Outcome<Memory>>,
    /// Whether a value has been met whose type SPIR-V lacks.
    has_odd_types: bool,
    params: SecondaryMap<Param, Option<Val>>,
    results: SecondaryMap<Inst, Option<Val>>,
    /// Those that are the same in every block.
    constants: SecondaryMap<Constant, Option<Val>>,
}

impl<'a> Translator<'a> {
    fn new(
        Context { types, facts, machine }: Context<'a>,
        body: &'a Body,
        pools: &'a Pools,
        symbol: &'a dyn Fn(SymbolSlot) -> &'a Declaration,
    ) -> Self {
        let mut w = Writer::new(machine.api, machine.pointer_bits, 7 * body.insts.len());
        w.dialect = machine.dialect;
        Self {
            w,
            types,
            facts,
            machine,
            body,
            pools,
            symbol,
            pointees: Pointees::default(),
            spaces: None,
            regions: None,
            role: Role::OWN,
            hidden: Hidden::default(),
            value_types: FxHashMap::default(),
            memory_types: FxHashMap::default(),
            has_odd_types: false,
            params: SecondaryMap::new(),
            results: SecondaryMap::with_capacity(body.insts.len()),
            constants: SecondaryMap::new(),
        }
    }

    #[inline]
    fn type_of(&self, value: Value) -> Type {
        self.body.value_type(self.pools, value)
    }

    /// A pointer comes with whatever pointee its definition gave it.
    #[inline]
    fn value(&mut self, value: Value) -> Outcome {
        match value.kind() {
            ValueKind::Inst(inst) => self.results[inst].ok_or(Refused(None)),
            ValueKind::Param(param) => self.params[param].ok_or(Refused(None)),
            ValueKind::Constant(constant) => self.constants[constant].map_or_else(|| self.constant(constant), Ok),
            ValueKind::Block(_) => refuse("SPIR-V has no label as a value"),
        }
    }

    /// A pointer that is about to be accessed, in the storage class that it is known to have.
    #[inline]
    fn accessed(&mut self, pointer: Value) -> Outcome {
        let value = self.value(pointer)?;
        Ok(match self.spaces.and_then(|(subject, spaces)| spaces.get(subject, pointer)) {
            Some(space) => self.w.pointing(value, self.machine.storage_class(space)?),
            None => value,
        })
    }

    #[inline]
    fn value_as(&mut self, value: Value, ty: Ty) -> Outcome {
        let value = self.value(value)?;
        Ok(self.w.coerce(value, ty))
    }

    fn values<const N: usize>(&mut self, values: &[Value]) -> Outcome<[Val; N]> {
        let mut found = [Val::NOTHING; N];
        for (place, &value) in found.iter_mut().zip(values) {
            *place = self.value(value)?;
        }
        Ok(found)
    }

    /// An operation that needs nothing but its operands: an instruction, or a constant expression. `pointee` is what
    /// the users of a pointer would have it point to.
    fn operation(&mut self, op: Op, ty: Type, operands: &[Value], pointee: Option<Type>) -> Outcome {
        let result = self.preferred_type(ty, pointee)?;
        if !matches!(op, Op::GetElementPtr { .. })
            && (self.has_odd_types || self.has_odd_constant(operands))
            && let Some(value) = self.odd_operation(op, ty, operands)?
        {
            return Ok(value);
        }
        match op {
            Op::FNeg(_) | Op::Binary(..) | Op::ICmp(..) | Op::FCmp(..) => self.arithmetic(op, operands),
            Op::Cast(op, _) => {
                let value = self.value(operands[0])?;
                match op {
                    CastOp::PtrToInt | CastOp::PtrToAddr if self.is_narrow(self.type_of(operands[0])) => {
                        let address = self.narrowed(value);
                        Ok(self.w.resize(address, result, Sign::Unsigned))
                    }
                    CastOp::IntToPtr if self.is_narrow(ty) => self.widened(value, result),
                    _ => self.cast(op, value, result),
                }
            }
            Op::GetElementPtr { source, flags } => self.element_pointer(source, flags, operands),
            Op::Select(_) => {
                let condition = self.value(operands[0])?;
                let (if_true, if_false) = (self.value_as(operands[1], result)?, self.value_as(operands[2], result)?);
                Ok(self.w.select(condition, if_true, if_false))
            }
            Op::Freeze => self.value(operands[0]),
            Op::ExtractElement | Op::InsertElement | Op::ExtractValue(_) | Op::InsertValue(_) => {
                self.member_access(op, result, operands)
            }
            Op::ShuffleVector => self.shuffle(ty, result, operands),
            _ => refuse(format!("SPIR-V has nothing like `{}`", op.keyword())),
        }
    }
}
