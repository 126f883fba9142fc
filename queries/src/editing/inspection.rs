//! A function's IR, tied to this version of its text.

use std::ops::Range;

use lowerdb_analysis::IntRange;
use lowerdb_ir::verify::Site;
use lowerdb_ir::{Body, Inst, Value};
use lowerdb_syntax::{ParsedFunction, canonical_local, tokens};

use super::View;
use crate::graph::{self, Stage};
use crate::report::Interval;
use crate::sync::{FunctionText, SourceItem};

pub(super) struct Inspection<'a> {
    pub item: SourceItem<'a>,
    /// Read again for its positions, which no query keeps. Its handles are those that the analyses know.
    pub parsed: ParsedFunction,
    /// `None` if it has errors, or there is no target.
    pub stage: Option<Stage<'a>>,
}

impl<'a> View<'a> {
    /// `None` for anything but a definition that parses.
    pub(super) fn inspect(&self, item: SourceItem<'a>) -> Option<Inspection<'a>> {
        let (db, function) = (self.graph(), self.state.source.function_of(item.id)?);
        if graph::checked(db, self.state.unit(db, function)).heir().is_some() {
            self.db.warm(self.state);
        }
        let unit = graph::unit_in_context(db, self.state.inputs.bucket(function.bucket), function.place);
        let parsed = graph::read(db, &function.source, &FunctionText::of(item)).ok()?;
        Some(Inspection { item, parsed, stage: graph::source_stage(db, unit) })
    }
}

impl Inspection<'_> {
    pub(super) fn body(&self) -> &Body {
        &self.parsed.function.body
    }

    /// By its canonical name.
    pub(super) fn local(&self, name: &str) -> Option<Value> {
        let body = self.body();
        let blocks = body.layout.iter().map(|&block| block.into());
        let mut locals = body.params.keys().map(Value::from).chain(blocks).chain(body.placed_insts().map(Value::from));
        locals.find(|&local| canonical_local(body.spelling(local)).is_some_and(|own| own == name))
    }

    /// Of the module, with the blank space and the comments after it.
    pub(super) fn extent(&self, inst: Inst) -> Range<usize> {
        self.item.place(self.parsed.source_map.bytes(Site::Inst(inst)))
    }

    /// Where its last token ends on the line of its first.
    pub(super) fn end_of_first_line(&self, inst: Inst) -> usize {
        let text = &self.item.text()[self.parsed.source_map.bytes(Site::Inst(inst))];
        let line = &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())];
        let may_have_comment = memchr::memchr2(b';', b'/', line.as_bytes()).is_some();
        self.extent(inst).start
            + if may_have_comment { tokens(line).last().map_or(0, |it| it.end) } else { line.trim_end().len() }
    }
}

/// For people.
pub(super) fn range_text(range: IntRange) -> Option<String> {
    match range.as_single() {
        Some(flag) if range.bits() == 1 => Some(format!("always {}", flag == 1)),
        _ => Interval::of(range).map(|interval| interval.to_string()),
    }
}
