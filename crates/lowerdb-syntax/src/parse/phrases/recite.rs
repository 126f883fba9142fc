//! Makes an instruction from a phrase and the holes of one line, at whose start the parser stands.

use lowerdb_ir::{Attachment, AttachmentKind, CallSite, FunctionAttributes, Inst, InstData, Name, Op};

use super::line::Line;
use super::stock::Stocks;
use super::{AttachmentPhrase, CallPhrase, Details, Operand, Phrase};
use crate::parse::locals::Key;
use crate::parse::numbers::short_number;
use crate::parse::{Parser, Result};

impl Parser<'_> {
    /// Whether the holes name the same types as when the phrase was learned.
    #[inline(always)]
    pub(super) fn names_types(&mut self, phrase: &Phrase, line: &Line) -> bool {
        let Some(details) = &phrase.details else { return true };
        let start = self.at;
        let holds = details.types.iter().all(|&(place, ty)| self.go(line.hole(place)).named_type().ok() == Some(ty));
        self.at = start;
        holds
    }

    /// `next` is the first token after the line.
    #[inline(always)]
    pub(super) fn recite(&mut self, phrase: &Phrase, line: &Line, next: usize, stocks: &mut Stocks) -> Result<Inst> {
        let number = if phrase.is_named { short_number(self.bytes(), line.start + 1).map(|it| it.1) } else { None };
        let key = if number.is_some() { None } else { self.eat_local_name()? };
        let mark = self.body.operands.mark();
        for &operand in &phrase.operands {
            let value = match operand {
                Operand::Local(place, ty) => match short_number(self.bytes(), line.hole(place) + 1) {
                    Some((_, number)) => self.numbered_value(|| line.hole(place), number, ty)?,
                    None => self.go(line.hole(place)).any_local_value(ty)?,
                },
                Operand::Constant(constant) => stocks.own_constant(self.pools, constant).into(),
                Operand::Global(place, ty) => {
                    let slot = self.go(line.hole(place)).symbol(Some(ty))?;
                    stocks.own_global(self.pools, slot, ty).into()
                }
            };
            self.body.operands.push(value);
        }
        let (operands, attachments) = (self.body.operands.since(mark), self.pools.attachments.add([]));
        let inst =
            self.body.insts.push(InstData { op: phrase.op, ty: phrase.ty, operands, attachments, name: Name::NONE });
        if let Some(details) = &phrase.details {
            self.recite_details(inst, details, line, stocks)?;
        }
        self.at = next;
        match number {
            Some(number) => self.name_result(inst, line.start, Some(Key::Number(number))),
            None => self.name_result(inst, line.start, key),
        }
    }

    #[inline(always)]
    fn go(&mut self, to: usize) -> &mut Self {
        self.at = to;
        self
    }

    #[inline(never)]
    fn recite_details(&mut self, inst: Inst, details: &Details, line: &Line, stocks: &mut Stocks) -> Result<()> {
        self.body[inst].op = match (self.body[inst].op, &details.call) {
            (_, Some(CallPhrase { site, arguments, groups })) => {
                let mut site = CallSite { bundles: self.body.bundles.add([]), ..*site };
                site.result_attributes = stocks.own_attributes(self.pools, site.result_attributes);
                let arguments = arguments.iter().map(|&it| stocks.own_attributes(self.pools, it));
                site.argument_attributes = self.body.argument_attributes.add(arguments);
                let mark = self.pools.groups.mark();
                groups.iter().try_for_each(|&place| self.go(line.hole(place)).group())?;
                let inline = stocks.own_attributes(self.pools, site.attributes.inline);
                site.attributes = FunctionAttributes { groups: self.pools.groups.since(mark), inline };
                Op::Call(self.body.calls.push(site))
            }
            (Op::ExtractValue(_), _) => Op::ExtractValue(self.body.paths.intern(details.path.clone())),
            (Op::InsertValue(_), _) => Op::InsertValue(self.body.paths.intern(details.path.clone())),
            (op, _) => op,
        };
        let mark = self.pools.attachments.mark();
        for AttachmentPhrase { kind, name, node } in &details.attachments {
            let kind = match kind {
                AttachmentKind::Other(_) => AttachmentKind::Other(self.pools.add_text(name)),
                _ => *kind,
            };
            let node = self.go(line.hole(*node)).node()?;
            self.pools.attachments.push(Attachment { kind, node });
        }
        self.body[inst].attachments = self.pools.attachments.since(mark);
        Ok(())
    }
}
