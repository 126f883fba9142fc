//! Calls: of the module's functions, of imported ones, and of built-ins.

use lowerdb_analysis::{MemoryCall, Subject};
use lowerdb_ir::{
    CallSite, ConstantKind, Declaration, FunctionDeclaration, Inst, Op, SymbolSlot, Type, TypeAttribute, TypeData,
    Value, intrinsic_family, is_intrinsic_name,
};
use lowerdb_target::Dialect;
use lowerdb_transform::{HAS_TRAPPED, TRAP};
use rspirv::spirv;
use smallvec::SmallVec;

use super::Translator;
use crate::builtins::{self, Callee, Known};
use crate::code::{Word, words};
use crate::fragment::Referent;
use crate::writer::{Outcome, Shape, Ty, Val, refuse};

impl<'a> Translator<'a> {
    pub(super) fn call(&mut self, subject: Subject, inst: Inst) -> Outcome {
        let callee = self.body.operands(inst)[0];
        let slot = match self.pools.constant_kind(callee) {
            Some(&ConstantKind::Global(slot)) => Some(slot),
            Some(ConstantKind::Intrinsic(_)) => None,
            Some(ConstantKind::InlineAsm(_)) => return refuse("SPIR-V has no inline assembly"),
            _ => return refuse("SPIR-V has no indirect calls"),
        };
        if let Some(name) = subject.environment.callee_name(subject.function, inst) {
            if let Some(call) = MemoryCall::of(subject, inst) {
                return self.copy(call.or_else(|need| refuse(format!("this call of `{name}` is malformed: {need}")))?);
            }
            match intrinsic_family(name) {
                Some(TRAP) => return self.trap(inst),
                Some(HAS_TRAPPED) if self.body[inst].ty == Type::I1 => return Ok(self.has_trapped()),
                _ => {}
            }
            let message = match builtins::find(name, self.machine.dialect) {
                Callee::Ordinary => None,
                Callee::Ignored => return self.ignored(inst),
                Callee::Unknown if is_intrinsic_name(name) => Some(format!("`{name}` has no translation to SPIR-V")),
                // Outside OpenCL C, a mangled name is just a function of C++.
                Callee::Unknown if self.machine.dialect != Dialect::OpenCl => None,
                Callee::Unknown => Some(format!("`{name}` is not a built-in that lowerdb knows")),
                Callee::Known(known) => match self.built_in(&known, inst, name)? {
                    Some(value) => return Ok(value),
                    None => Some(self.missing_form(name, inst)),
                },
            };
            match message {
                Some(message) if builtins::is_reserved(name) || self.machine.is_closed() => return refuse(message),
                Some(message) => self.w.report_unknown_call(message),
                None => {}
            }
        }
        match slot.map(|slot| (slot, (self.symbol)(slot))) {
            Some((slot, Declaration::Function(function))) => self.direct_call(inst, slot, function),
            Some((_, Declaration::Alias { .. })) => refuse("SPIR-V has no aliases"),
            _ => refuse("SPIR-V has no indirect calls"),
        }
    }

    fn missing_form(&self, name: &str, inst: Inst) -> String {
        let signature = self.call_site(inst).signature;
        let is_handle = |ty: &Type| matches!(self.types[*ty], TypeData::Target(_));
        let has_handle =
            self.types.signature(signature).is_some_and(|it| it.params.iter().chain([&it.result]).any(is_handle));
        let needs_handle = ["ocl_", "_sampler_", "_pipe"].iter().any(|part| name.contains(part));
        let cause = match needs_handle && !has_handle {
            true => ", as only clang 17 and later give images, samplers, events and pipes types of their own",
            false => "",
        };
        format!("the built-in `{name}` has no form `{}`{cause}", self.types.display(signature))
    }

    fn call_site(&self, inst: Inst) -> &'a CallSite {
        &self.body.calls[self.body[inst].op.call().expect("only calls are given")]
    }

    /// The result of a hint is only given to other hints.
    fn ignored(&mut self, inst: Inst) -> Outcome {
        Ok(match self.body[inst].ty {
            Type::VOID | Type::TOKEN => Val::NOTHING,
            ty => self.value_type(ty).map(|ty| self.w.undef(ty))?,
        })
    }

    fn direct_call(&mut self, inst: Inst, slot: SymbolSlot, function: &FunctionDeclaration) -> Outcome {
        if self.machine.is_closed() && !function.defined {
            return self.undefined(&function.name);
        }
        let (site, callee) = (self.call_site(inst), self.w.reference(Referent::Symbol(slot), true));
        if site.signature != function.signature {
            let declared = self.types.display(function.signature);
            return refuse(format!("this call does not have the type of @{}, which is `{declared}`", function.name));
        }
        if self.body.bundles[site.bundles].iter().any(|bundle| self.pools.bytes[bundle.tag] != *b"convergencectrl") {
            return refuse("SPIR-V has no operand bundles");
        }
        let attributes: SmallVec<[_; 8]> = function.param_attributes.iter().collect();
        let signature = self.signature(function.signature, &attributes)?;
        let arguments = self.body.arguments(inst).iter().zip(signature.params);
        let arguments = arguments.map(|(&argument, ty)| self.value_as(argument, ty).map(Word::from));
        let mut arguments = arguments.collect::<Outcome<SmallVec<[_; 8]>>>()?;
        arguments.extend(self.hidden_arguments().filter(|_| function.defined).map(Word::from));
        arguments.extend(self.w.is_vulkan().then(|| self.w.next_frame().into()));
        Ok(self.w.op(spirv::Op::FunctionCall, signature.result, words![callee].into_iter().chain(arguments)))
    }

    /// `None` if it has no form with these types.
    fn built_in(&mut self, known: &Known, inst: Inst, name: &str) -> Outcome<Option<Val>> {
        let (result, mut arguments) = (self.built_in_result_type(self.body[inst].ty)?, SmallVec::<[Val; 8]>::new());
        let attributes = &self.body.argument_attributes[self.call_site(inst).argument_attributes];
        for (&argument, &attributes) in self.body.arguments(inst).iter().zip(attributes) {
            let value = match self.pools[attributes].pointee() {
                Some((TypeAttribute::SRet | TypeAttribute::ByVal, ty)) => {
                    let (pointer, ty) = (self.value(argument)?, self.memory(ty)?.ty);
                    self.w.retarget(pointer, ty)
                }
                _ if name == "printf" && arguments.is_empty() && self.machine.copies_formats() => {
                    self.format(argument)?
                }
                _ if self.w.is_vulkan() && !is_intrinsic_name(name) => self.accessed(argument)?,
                _ => self.block_kernel(argument).unwrap_or_else(|| self.value(argument))?,
            };
            arguments.push(value);
        }
        let types = self.body.arguments(inst).iter().map(|&argument| self.type_of(argument));
        if self.has_odd_types && types.chain([self.body[inst].ty]).any(|ty| self.is_odd(ty)) {
            return Ok(None);
        }
        known.translate(&mut self.w, result, &arguments)
    }

    /// A function that is handed to a built-in is a kernel that clang has made of a block.
    fn block_kernel(&mut self, argument: Value) -> Option<Outcome> {
        let slot = match self.pools.constant_kind(argument)? {
            ConstantKind::Expr(cast) if matches!(cast.op, Op::Cast(..)) => return self.block_kernel(cast.operands[0]),
            &ConstantKind::Global(slot) => slot,
            _ => return None,
        };
        let function = (self.symbol)(slot).as_function().filter(|function| function.defined)?;
        let attributes: Vec<_> = function.param_attributes.iter().collect();
        Some(self.signature(function.signature, &attributes).map(|signature| {
            let ty: Ty = self.w.ty(Shape::Function { result: signature.result, params: signature.params.into() });
            Val { id: self.w.reference(Referent::Symbol(slot), false), ty }
        }))
    }
}
