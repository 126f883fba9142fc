//! Parses a line in full, and makes a phrase of it if each part of the instruction can be traced to the text or a hole.

use lowerdb_ir::{AttachmentKind, CallSite, ConstantKind, FunctionAttributes, Inst, InstData, MetadataData, Op};
use smallvec::SmallVec;

use super::line::Line;
use super::stock::Stocks;
use super::table::Table;
use super::{AttachmentPhrase, CallPhrase, Details, Operand, Phrase};
use crate::parse::{Parser, Result};

impl Parser<'_> {
    /// `next` is the first token after the line.
    #[inline(never)]
    pub(super) fn learn(&mut self, table: &mut Table, stocks: &mut Stocks, line: &Line, next: usize) -> Result<Inst> {
        let found = &mut self.dialect.found;
        let (was_respelled, retired) = (std::mem::take(&mut found.is_respelled), found.retired_constants);
        self.named_types.clear();
        let (inst, found) = (self.instruction()?, &mut self.dialect.found);
        let is_current = !found.is_respelled && found.retired_constants == retired;
        found.is_respelled |= was_respelled;

        // A string or a comment could hide a sigil, or go on in the next line.
        let is_plain = || memchr::memchr3(b'"', b';', b'/', &self.bytes()[line.start..next]).is_none();
        table.add(
            line.text(),
            (is_current && self.at == next && is_plain()).then(|| self.phrase(stocks, line, self.body[inst])).flatten(),
        );
        Ok(inst)
    }

    fn phrase(&self, stocks: &mut Stocks, line: &Line, inst: InstData) -> Option<Phrase> {
        let InstData { op, ty, attachments, .. } = inst;
        let is_named = self.bytes()[line.start] == b'%';
        let (mut details, mut holes, mut types) = (Details::default(), SmallVec::<[_; 8]>::new(), Vec::new());
        for (place, at) in line.holes().skip(is_named.into()) {
            match self.named_types.iter().find(|named| named.0 == at) {
                Some(&(_, ty)) => types.push((place, ty)),
                None => holes.push((place, self.bytes()[at])),
            }
        }
        let mut holes = holes.into_iter();
        let mut hole = |wanted: u8| holes.next().filter(|&(_, sigil)| sigil == wanted).map(|(place, _)| place);

        let mut operands = SmallVec::new();
        for (value, &ty) in self.body.operands[inst.operands].iter().zip(&*self.operand_types) {
            operands.push(match value.as_constant().map(|constant| (constant, &self.pools.constants[constant].kind)) {
                None => Operand::Local(hole(b'%')?, ty),
                Some((_, ConstantKind::Global(_))) => Operand::Global(hole(b'@')?, ty),
                Some((constant, _)) => Operand::Constant(stocks.add_constant(self.pools, constant)?),
            });
        }
        match op {
            Op::Call(call) => {
                let site = self.body.calls[call];
                let mut stock = |own| stocks.add_attributes(self.pools, own);
                let attributes = FunctionAttributes { inline: stock(site.attributes.inline), ..site.attributes };
                details.call = Some(CallPhrase {
                    site: CallSite { result_attributes: stock(site.result_attributes), attributes, ..site },
                    arguments: self.body.argument_attributes[site.argument_attributes]
                        .iter()
                        .map(|&it| stock(it))
                        .collect(),
                    groups: (0..site.attributes.groups.len()).map(|_| hole(b'#')).collect::<Option<_>>()?,
                });
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => details.path = self.body.paths[path].clone(),
            _ if stands_alone(op) => {}
            _ => return None,
        }
        let attachments = self.pools.attachments[attachments].iter().map(|attachment| {
            let MetadataData::Slot(_) = self.pools.metadata(attachment.node) else { return None };
            let name =
                if let AttachmentKind::Other(name) = attachment.kind { &self.pools.bytes[name] } else { &[][..] };
            Some(AttachmentPhrase { kind: attachment.kind, name: name.into(), node: hole(b'!')? })
        });
        (details.attachments, details.types) = (attachments.collect::<Option<_>>()?, types.into());

        let has_details = !stands_alone(op) || !details.attachments.is_empty() || !details.types.is_empty();
        let details = has_details.then(|| Box::new(details));
        holes.next().is_none().then(|| Phrase { op, ty, is_named, operands, details })
    }
}

/// Whether an operation is a common one that holds no handle of its function. A named `syncscope` is a string.
fn stands_alone(op: Op) -> bool {
    use Op::{Alloca, AtomicRmw, Binary, Cast, CmpXchg, FCmp, FNeg, GetElementPtr, ICmp, Load, Phi, Select, Store};
    matches!(op, Op::Ret | Op::Br | Op::CondBr | Op::Unreachable | Op::Freeze)
        || matches!(op, FNeg(_) | Binary(..) | Cast(..) | ICmp(..) | FCmp(..) | Select(_) | Phi(_))
        || matches!(op, Op::ExtractElement | Op::InsertElement | Op::ShuffleVector)
        || matches!(op, Alloca { .. } | Load(_) | Store(_) | CmpXchg { .. } | AtomicRmw(..) | GetElementPtr { .. })
}
