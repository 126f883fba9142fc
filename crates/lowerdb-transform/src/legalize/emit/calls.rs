//! Calls of intrinsics under the names that their types give them.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use lowerdb_ir::{
    Attachment, Attributes, Call, CallSite, ConstantKind, FloatKind, List, NewIntrinsic, Op, Signature, TailKind, Type,
    TypeData, Types, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Emitter, Reg};
use crate::legalize::intrinsics::CONSTRAINED;

#[derive(Default)]
pub(super) struct Calls<'a> {
    /// By family: each with its constant and its type.
    declared: FxHashMap<(&'a str, Signature), (Value, Type)>,
    /// Those that may raise an exception, in ascending order.
    constrained: Vec<Call>,
}

/// An intrinsic with a site that any number of calls can share.
#[derive(Clone, Copy)]
pub(in crate::legalize) struct Callee {
    constant: Value,
    call: Call,
    result: Type,
}

impl Callee {
    /// The operation of a call, and its first operand.
    pub(in crate::legalize) fn parts(self) -> (Op, Value) {
        (Op::Call(self.call), self.constant)
    }
}

fn spell(types: &Types, ty: Type, name: &mut String) -> std::fmt::Result {
    match types[ty] {
        TypeData::Vector { element, shape } => write!(name, "v{}", shape.lanes).and(spell(types, element, name)),
        TypeData::Pointer { address_space } => write!(name, "p{address_space}"),
        TypeData::Float(FloatKind::BFloat) => write!(name, "bf16"),
        TypeData::Float(kind) => write!(name, "f{}", kind.bits()),
        _ => write!(name, "{}", types.display(ty)),
    }
}

impl<'a> Emitter<'a> {
    /// `model` gives the flags and the function attributes. Those of results and arguments are about other types.
    pub(in crate::legalize) fn callee(
        &mut self,
        family: &'a str,
        signature: Signature,
        overloads: impl FnOnce(&Signature) -> SmallVec<[Type; 2]>,
        model: Option<&CallSite>,
    ) -> Callee {
        let (types, function) = (self.types, &mut self.writer.function);
        let (result, count) = (signature.result, signature.params.len());
        let pointer = types.pointer(self.subject.environment.module.data_layout.program_address_space);
        let (constant, signature) =
            *self.calls.declared.entry((family, signature)).or_insert_with_key(|(_, signature)| {
                let mut name = ["llvm.", family].concat();
                for ty in overloads(signature) {
                    name.push('.');
                    spell(types, ty, &mut name).expect("a string takes any text");
                }
                let signature = types.intern(TypeData::Function(signature.clone()));
                let kind = ConstantKind::Intrinsic(Box::new(NewIntrinsic { name, signature }));
                (function.pools.constant(pointer, kind).into(), signature)
            });
        let argument_attributes = function.body.argument_attributes.add(std::iter::repeat_n(Attributes::NONE, count));
        let mut site = CallSite::plain(signature, argument_attributes);
        if let Some(model) = model {
            (site.flags, site.attributes) = (model.flags, model.attributes);
            site.tail = model.tail.filter(|&tail| tail != TailKind::MustTail);
        }
        let call = function.body.calls.push(site);
        if family.starts_with(CONSTRAINED) {
            self.calls.constrained.push(call);
        }
        Callee { constant, call, result }
    }

    #[inline]
    pub(in crate::legalize) fn call(
        &mut self,
        callee: Callee,
        arguments: &[Value],
        attachments: List<Attachment>,
    ) -> Reg {
        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.push(callee.constant);
        operands.extend_from_slice(arguments);
        Reg::new(self.writer.push_with(Op::Call(callee.call), callee.result, &operands, attachments), callee.result)
    }

    /// An intrinsic whose result has the type of its first argument, which is the one that its name spells.
    pub(super) fn intrinsic(&mut self, family: &'a str, arguments: &[Reg]) -> Reg {
        let (result, params) = (arguments[0].ty, arguments.iter().map(|it| it.ty).collect());
        let callee = self.callee(family, Signature { result, params, variadic: false }, |_| [result][..].into(), None);
        let arguments: SmallVec<[_; 4]> = arguments.iter().map(|it| it.value).collect();
        self.call(callee, &arguments, self.writer.location())
    }

    /// Whether a call is one that this pass wrote, and may remove.
    pub(in crate::legalize) fn pure_calls(&mut self) -> impl Fn(Call) -> bool + use<> {
        let (first, constrained) =
            (self.subject.function.body.calls.len(), std::mem::take(&mut self.calls.constrained));
        move |call| call.index() >= first && constrained.binary_search(&call).is_err()
    }
}
