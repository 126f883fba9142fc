//! Calls of intrinsics under the names that their types give them.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Attachment, Attributes, Call, CallSite, List, Op, Signature, TailKind, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Emitter, Reg};
use crate::intrinsics::declare_intrinsic;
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
        let layout = &self.subject.environment.module.data_layout;
        let (constant, signature) =
            *self.calls.declared.entry((family, signature)).or_insert_with_key(|(_, signature)| {
                declare_intrinsic(types, layout, &mut function.pools, family, signature, &overloads(signature))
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
