//! `call`, `invoke` and `callbr`.

use lowerdb_ir::{Bundle, CallSite, Flags, List, Op, TailKind, Type};

use super::{Reader, code};
use crate::error::{Error, Result, entry};
use crate::stream::Record;
use crate::unit::{calling_convention, fast_math};

/// In a bundle, it comes before an operand that is metadata.
const METADATA_MARK: u64 = 1 << 31;

/// What comes before the callee.
pub(super) struct Head<'a> {
    attributes: u64,
    convention: u64,
    tail: Option<TailKind>,
    flags: Flags,
    targets: [&'a [u64]; 2],
    /// The id of the function's type.
    pub signature: u64,
}

impl<'a> Head<'a> {
    #[inline]
    pub(super) fn read(record: &mut Record<'a>) -> Result<Self> {
        let [attributes, bits] = record.array()?;
        let (has, is_invoke) = (|bit: u32| bits >> bit & 1 == 1, record.code == code::INVOKE);
        if !has(if is_invoke { 13 } else { 15 }) {
            return Err(Error::damaged("a call does not say its type"));
        }
        let (mut tail, mut flags, mut targets) = (None, Flags::empty(), [&[][..]; 2]);
        match record.code {
            code::INVOKE => targets[0] = record.take(2)?,
            code::CALL_BRANCH => targets = [record.take(1)?, record.next().and_then(|count| record.take(count))?],
            _ => {
                let kinds = [(16, TailKind::NoTail), (14, TailKind::MustTail), (0, TailKind::Tail)];
                tail = kinds.into_iter().find(|kind| has(kind.0)).map(|kind| kind.1);
                flags = if has(17) { fast_math(record.next()?) } else { flags };
            }
        }
        let convention = if is_invoke { bits } else { bits >> 1 } & 1023;
        Ok(Self { attributes, convention, tail, flags, targets, signature: record.next()? })
    }
}

impl<'a> Reader<'_, 'a> {
    pub(super) fn call(&mut self, record: &mut Record<'a>) -> Result<Op> {
        let (module, head) = (self.unit.module, Head::read(record)?);
        let ((signature, parts), list) = (module.signature(head.signature)?, module.attributes.list(head.attributes)?);
        self.typed_operand(record)?;
        for &ty in &parts.params {
            match ty {
                Type::METADATA => self.metadata_operand(record)?,
                Type::LABEL => self.target(record.next()?)?,
                // The text gives a call's type by those of its arguments, so it would hide this.
                _ if self.operand(record, ty)? != ty => return Err(Error::damaged("an argument is not of its type")),
                _ => {}
            }
        }
        if parts.variadic {
            self.typed_operands(record)?;
        }
        let mark = self.unit.built.body.argument_attributes.mark();
        for place in 1..self.operands.len() {
            let attributes = self.unit.attributes(list, place, head.signature)?;
            self.unit.built.body.argument_attributes.push(attributes);
        }
        let site = CallSite {
            signature,
            convention: calling_convention(head.convention)?,
            tail: head.tail,
            flags: head.flags,
            result_attributes: self.unit.attributes(list, 0, head.signature)?,
            argument_attributes: self.unit.built.body.argument_attributes.since(mark),
            attributes: self.unit.function_attributes(list),
            bundles: self.bundle_operands()?,
        };
        head.targets.into_iter().try_for_each(|targets| self.targets(targets))?;
        let call = self.unit.built.body.calls.push(site);
        Ok(match record.code {
            code::INVOKE => Op::Invoke(call),
            code::CALL_BRANCH => Op::CallBr(call),
            _ => Op::Call(call),
        })
    }

    fn bundle_operands(&mut self) -> Result<List<Bundle>> {
        let mark = self.unit.built.body.bundles.mark();
        for mut record in std::mem::take(&mut self.bundles) {
            let tag = entry(&self.unit.module.names.bundle_tags, record.next()?, "bundle's tag")?;
            let (tag, before) = (self.unit.name(tag), self.operands.len());
            while let Some(&first) = record.fields.first() {
                match first {
                    METADATA_MARK => record.next().and_then(|_| self.metadata_operand(&mut record))?,
                    _ => _ = self.typed_operand(&mut record)?,
                }
            }
            self.unit.built.body.bundles.push(Bundle { tag, operand_count: (self.operands.len() - before) as u32 });
        }
        Ok(self.unit.built.body.bundles.since(mark))
    }
}
