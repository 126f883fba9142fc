//! Rules for calls and their callees.

use super::attributes::check_attributes;
use super::{Site, Verdict, Verifier, ensure};
use crate::typing::holds_floats;
use crate::{
    Call, CallingConvention, ConstantKind, Declaration, Flag, InlineAsm, Inst, Op, Signature, StructType, Type,
    TypeData, Value,
};

impl Verifier<'_> {
    pub(super) fn check_call(&mut self, inst: Inst, call: Call) -> Verdict {
        let (types, site) = (self.types, self.body.calls[call]);
        let show = |ty| types.display(ty);
        let Some(signature) = types.signature(site.signature) else { return Ok(()) };
        let (callee, arguments) = (self.body.operands(inst)[0], self.body.arguments(inst));
        ensure!(types.address_space(self.function.value_type(callee)).is_some(), "the callee must be a pointer");

        let (expected, found) = (signature.params.len(), arguments.len());
        ensure!(
            found == expected || (signature.variadic && found > expected),
            "the call passes {found} arguments, but its type `{}` takes {expected}",
            show(site.signature)
        );
        let attributes = &self.body.argument_attributes[site.argument_attributes];
        for (index, (&argument, &attributes)) in arguments.iter().zip(attributes).enumerate() {
            let found = self.function.value_type(argument);
            let expected = signature.params.get(index).copied().unwrap_or(found);
            ensure!(found == expected, "argument {} must be `{}`, not `{}`", index + 1, show(expected), show(found));
            check_attributes(types, &self.pools[attributes], found)?;
        }
        check_attributes(types, &self.pools[site.result_attributes], signature.result)?;
        ensure!(
            site.flags.is_empty() || holds_floats(types, signature.result),
            "fast-math flags need a floating-point result, not `{}`",
            show(signature.result)
        );
        ensure!(
            !matches!(site.convention, CallingConvention::AMDGPU_KERNEL | CallingConvention::SPIR_KERNEL),
            "nothing can be called with the convention `{}`",
            site.convention
        );

        match self.pools.constant_kind(callee) {
            Some(ConstantKind::InlineAsm(asm)) => self.check_constraints(inst, asm, signature),
            Some(ConstantKind::Global(slot)) => self.check_declaration(inst, call, self.environment.symbol(*slot)),
            _ => Ok(()),
        }
    }

    fn check_declaration(&mut self, inst: Inst, call: Call, declaration: &Declaration) -> Verdict {
        let Some(declared) = declaration.as_function() else { return Ok(()) };
        let (site, name) = (self.body.calls[call], &declared.name);
        if site.signature != declared.signature {
            let [called, declared] = [site.signature, declared.signature].map(|ty| self.types.display(ty));
            let message = format!("@{name} is declared as `{declared}` but called as `{called}`");
            ensure!(!declaration.is_intrinsic(), "{message}");
            // Valid IR, which C's unprototyped functions give rise to.
            self.warn(Site::Inst(inst), message);
            return Ok(());
        }
        for (index, (&argument, attributes)) in
            self.body.arguments(inst).iter().zip(&declared.param_attributes).enumerate()
        {
            let immediate = || {
                use ConstantKind::{Aggregate, Float, Int, Splat, Zero};
                matches!(self.pools.constant_kind(argument), Some(Int(_) | Float(_) | Splat(_) | Aggregate(_) | Zero))
            };
            ensure!(!attributes.has(Flag::ImmArg) || immediate(), "argument {} of @{name} must be a number", index + 1);
        }
        Ok(())
    }

    fn check_constraints(&self, inst: Inst, asm: &InlineAsm, signature: &Signature) -> Verdict {
        let (mut outputs, mut inputs, mut labels) = (0, 0, 0);
        for constraint in asm.constraints.split(|&byte| byte == b',') {
            match constraint {
                [] | [b'~', ..] => {}
                [b'!', ..] => labels += 1,
                // An indirect output is passed as a pointer.
                [b'=', b'*', ..] => inputs += 1,
                [b'=', ..] => outputs += 1,
                _ => inputs += 1,
            }
        }
        let results = match &self.types[signature.result] {
            TypeData::Void => 0,
            TypeData::Struct(StructType { fields: Some(fields), .. }) => fields.len(),
            _ => 1,
        };
        let arguments = signature.params.len();
        ensure!(
            inputs == arguments,
            "the assembly's constraints name {inputs} inputs, but it has {arguments} arguments"
        );
        ensure!(outputs == results, "the assembly's constraints name {outputs} outputs, but it has {results} results");
        let targets = match self.body[inst].op {
            Op::CallBr(_) => self.body.operands(inst).iter().filter_map(|operand| operand.as_block()).skip(1).count(),
            _ => 0,
        };
        ensure!(labels == targets, "the assembly's constraints name {labels} labels, but it has {targets} targets");
        Ok(())
    }

    /// Intrinsics and inline assembly have no address.
    pub(super) fn check_intrinsics_are_only_called(&mut self) {
        let has_no_address = |value: Value| match self.pools.constant_kind(value) {
            Some(ConstantKind::Global(slot)) => self.environment.symbol(*slot).is_intrinsic(),
            Some(ConstantKind::InlineAsm(_)) => true,
            _ => false,
        };
        let body = self.body;
        let misuse = body.placed_insts().find(|&inst| {
            // A bundle may name an intrinsic, as Objective-C's reference counting does.
            let operands = if body[inst].op.call().is_some() { body.arguments(inst) } else { body.operands(inst) };
            operands.iter().any(|&operand| {
                operand.as_constant().is_some_and(|it| self.pools.constants[it].ty == Type::PTR)
                    && has_no_address(operand)
            })
        });
        if let Some(inst) = misuse {
            self.report(Site::Inst(inst), Err("an intrinsic or inline assembly can only be called".into()));
        }
    }
}
