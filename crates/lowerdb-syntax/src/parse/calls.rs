//! `call`, `invoke` and `callbr`.

use lowerdb_ir::{Bundle, Call, CallSite, Flags, List, Op, Place, Signature, TailKind};
use smallvec::SmallVec;

use super::instructions::{Operation, unstated};
use super::{Parser, Result};

impl Parser<'_> {
    pub(super) fn call(&mut self, tail: Option<TailKind>) -> Result<Operation> {
        let flags = self.flags(Flags::FAST);
        unstated(Op::Call(self.call_site(tail, flags)?))
    }

    pub(super) fn invoke(&mut self) -> Result<Operation> {
        let call = self.call_site(None, Flags::empty())?;
        for word in ["to", "unwind"] {
            self.expect_word(word)?;
            self.target()?;
        }
        unstated(Op::Invoke(call))
    }

    pub(super) fn call_branch(&mut self) -> Result<Operation> {
        let call = self.call_site(None, Flags::empty())?;
        self.expect_word("to")?;
        self.target()?;
        self.targets()?;
        unstated(Op::CallBr(call))
    }

    fn call_site(&mut self, tail: Option<TailKind>, flags: Flags) -> Result<Call> {
        let (convention, result_attributes) = (self.calling_convention()?, self.attributes(Place::Result)?);
        let address_space = self.address_space()?.unwrap_or_else(|| self.scope.data_layout().program_address_space);
        let (type_start, written_type) = (self.at, self.type_or_void()?);
        self.operand(self.types.pointer(address_space))?;

        let (arguments_start, argument_attributes) = (self.at, self.body.argument_attributes.mark());
        let forwards_rest = self.params(|parser| {
            let (ty, attributes) = (parser.param_type()?, parser.attributes(Place::Param)?);
            parser.body.argument_attributes.push(attributes);
            parser.operand(ty)
        })?;
        if forwards_rest && tail != Some(TailKind::MustTail) {
            return Err(self.error_since(arguments_start, "only a `musttail` call can pass on `...`"));
        }
        let argument_attributes = self.body.argument_attributes.since(argument_attributes);
        // Where only the result is written, the arguments give the rest.
        let signature = if self.types.signature(written_type).is_some() {
            written_type
        } else {
            let params = SmallVec::from_slice(&self.operand_types[1..]);
            self.signature(type_start, Signature { result: written_type, params, variadic: false })?
        };
        let (attributes, bundles) = (self.function_attributes(None)?, self.bundles()?);
        let site = CallSite {
            signature,
            convention,
            tail,
            flags,
            result_attributes,
            argument_attributes,
            attributes,
            bundles,
        };
        Ok(self.body.calls.push(site))
    }

    fn bundles(&mut self) -> Result<List<Bundle>> {
        let mark = self.body.bundles.mark();
        if self.eat(b'[') {
            self.list(b']', |parser| {
                let (tag, before) = (parser.pooled_string()?, parser.operand_types.len());
                parser.expect(b'(')?;
                parser.list(b')', |parser| parser.param_type().and_then(|ty| parser.operand(ty)))?;
                parser.body.bundles.push(Bundle { tag, operand_count: (parser.operand_types.len() - before) as u32 });
                Ok(())
            })?;
        }
        Ok(self.body.bundles.since(mark))
    }
}
