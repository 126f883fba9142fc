//! What is shown beside each line.

use std::ops::Range;

use lowerdb_ir::{Type, Value};
use lowerdb_syntax::{Form, NameKind, Occasion};

use super::View;
use super::inspection::{Inspection, range_text};
use crate::graph::{self, Db};

/// For a parameter or an instruction that diverges or has a range.
pub struct Hint {
    pub offset: usize,
    pub is_divergent: bool,
    pub is_branch: bool,
    pub range: Option<String>,
}

impl View<'_> {
    /// Those within the bytes or at their end, in the order of the text. A function with errors has none.
    pub fn hints(&self, bytes: Range<usize>) -> Vec<Hint> {
        let mut hints = Vec::new();
        for function in self.items_in(bytes.clone()).filter_map(|item| self.inspect(item)) {
            self.add_hints(&function, &bytes, &mut hints);
        }
        hints.retain(|hint| (bytes.start..=bytes.end).contains(&hint.offset));
        hints
    }

    fn add_hints(&self, function: &Inspection, bytes: &Range<usize>, hints: &mut Vec<Hint>) {
        let (Some(stage), body) = (function.stage, function.body()) else { return };
        let (uniformity, ranges) = (graph::uniformity(self.graph(), stage), graph::range_facts(self.graph(), stage));
        let mut add = |value: Value, is_branch, offset: &dyn Fn() -> usize| {
            let (is_divergent, range) = (uniformity.cause(value).is_some(), ranges.of(value).and_then(range_text));
            hints.extend((is_divergent || range.is_some()).then(|| Hint {
                offset: offset(),
                is_divergent,
                is_branch,
                range,
            }));
        };
        let header_end = function.extent(body.block_insts(body.entry())[0]).start;
        if bytes.start < header_end {
            let mentions = self.state.source.mentions(self.graph().types(), function.item, header_end);
            let named =
                mentions.into_iter().filter(|it| it.kind == NameKind::Param && it.occasion == Occasion::Definition);
            for (param, mention) in body.params.keys().zip(named) {
                let end = if let Form::Implied(end) = mention.form { end } else { mention.bytes.end };
                add(param.into(), false, &|| function.item.bytes().start + end);
            }
        }
        let is_shown = |&inst: &_| function.extent(inst).start <= bytes.end && bytes.start <= function.extent(inst).end;
        for inst in body.placed_insts().filter(is_shown) {
            let is_branch =
                body.operands(inst).iter().any(|it| it.as_block().is_some()) && body[inst].op.is_terminator();
            if is_branch || body[inst].ty != Type::VOID {
                add(inst.into(), is_branch, &|| function.end_of_first_line(inst));
            }
        }
    }
}
