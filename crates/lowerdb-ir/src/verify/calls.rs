//! Rules for calls and their callees.

use super::attributes::check_attributes;
use super::globals::check_ordinary_signature;
use super::{Site, Verdict, Verifier, ensure};
use crate::typing::holds_floats;
use crate::{
    Call, CallingConvention, ConstantKind, Declaration, Flag, InlineAsm, Inst, Op, Signature, StructType, Type,
    TypeData,
};

/// A longer declaration is not quoted, since each of its calls would repeat it.
const MAX_QUOTED_TYPES: u32 = 64;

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
            Some(ConstantKind::Global(slot)) => {
                self.check_declaration(inst, signature, site.signature, self.environment.symbol(*slot))
            }
            Some(ConstantKind::Intrinsic(intrinsic)) => {
                ensure!(intrinsic.signature == site.signature, "@{} is called with another type", intrinsic.name);
                Ok(())
            }
            _ => check_ordinary_signature(types, signature),
        }
    }

    fn check_declaration(&mut self, inst: Inst, called: &Signature, ty: Type, declaration: &Declaration) -> Verdict {
        let Some(declared) = declaration.as_function() else { return Ok(()) };
        let name = &declared.name;
        if ty != declared.signature {
            let is_short = self.types.spelled_size(declared.signature) <= MAX_QUOTED_TYPES;
            let [ty, declared] = [ty, declared.signature].map(|ty| self.types.display(ty));
            let declared = if is_short { format!("`{declared}`") } else { "another type".into() };
            let message = format!("@{name} is declared as {declared} but called as `{ty}`");
            ensure!(!declaration.is_intrinsic(), "{message}");
            check_ordinary_signature(self.types, called)?;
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

    /// By constant: whether it is an intrinsic or inline assembly, which have no address.
    pub(super) fn only_callable_constants(&self) -> Vec<bool> {
        let is_only_callable = |kind: &ConstantKind| match kind {
            ConstantKind::Global(slot) => self.environment.symbol(*slot).is_intrinsic(),
            _ => matches!(kind, ConstantKind::InlineAsm(_)),
        };
        self.pools.constants.iter().map(|(_, constant)| is_only_callable(&constant.kind)).collect()
    }
}
