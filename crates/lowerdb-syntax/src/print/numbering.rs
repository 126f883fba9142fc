//! The labels under which local values are printed.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Body, Name, Spelling, Stem, Type, Value, ValueKind};

use super::Printer;
use crate::canonical;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    /// Not in any block.
    Removed,
    Text(Name),
    Number(u32),
    /// A name made for a new value where numbers are fixed.
    Fresh(u32),
    /// A stem, and a number to follow it unless that is 0.
    Stem(Stem, u32),
}

#[derive(Default)]
pub(super) struct Numbering {
    params: Vec<Label>,
    blocks: Vec<Label>,
    insts: Vec<Label>,
}

impl Numbering {
    pub(super) fn of(body: &Body, addressed_blocks: &[Box<str>]) -> Self {
        // Another item names a block by its number, so no number may move.
        let numbers_are_fixed = addressed_blocks.iter().any(|label| label.starts_with(|it: char| it.is_ascii_digit()));
        let (mut next, mut suffixes) = (0.., None);
        let mut label = |name: Name| match body.spell(name) {
            Spelling::Text(_) => Label::Text(name),
            Spelling::Stem(stem) => Label::Stem(stem, suffixes.get_or_insert_with(|| Suffixes::of(body)).take(stem)),
            Spelling::Number(number) if numbers_are_fixed => Label::Number(number),
            _ if numbers_are_fixed => Label::Fresh(next.next().unwrap_or(0)),
            _ => Label::Number(next.next().unwrap_or(0)),
        };
        let params = body.params.values().map(|param| label(param.name)).collect();
        let (mut blocks, mut insts) = (vec![Label::Removed; body.blocks.len()], vec![Label::Removed; body.insts.len()]);
        for &block in &body.layout {
            blocks[block.index()] = label(body.blocks[block].name);
            for &inst in body.block_insts(block).iter().filter(|&&inst| body[inst].ty != Type::VOID) {
                insts[inst.index()] = label(body[inst].name);
            }
        }
        Self { params, blocks, insts }
    }

    fn label(&self, value: Value) -> Option<Label> {
        match value.kind() {
            ValueKind::Param(param) => Some(self.params[param.index()]),
            ValueKind::Block(block) => Some(self.blocks[block.index()]),
            ValueKind::Inst(inst) => Some(self.insts[inst.index()]),
            ValueKind::Constant(_) => None,
        }
    }

    /// Whether the reader would give the entry block this label if it were left out.
    pub(super) fn entry_label_is_implied(&self, body: &Body) -> bool {
        let after_params = self.params.iter().rev().find_map(|label| match label {
            Label::Number(number) => Some(number + 1),
            _ => None,
        });
        self.blocks[body.entry().index()] == Label::Number(after_params.unwrap_or(0))
    }
}

/// Hands out the numbers that make each stem a name of its own.
struct Suffixes {
    next: [u32; Stem::ALL.len()],
    /// What the source's names use, sorted.
    taken: Vec<(Stem, u32)>,
}

impl Suffixes {
    fn of(body: &Body) -> Self {
        let split = |value: Value| {
            let Spelling::Text(text) = body.spelling(value) else { return None };
            // Every stem is capitalized, and few other names are.
            text.starts_with(|first: char| first.is_ascii_uppercase() || first == '"').then_some(())?;
            let name = canonical(text);
            let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
            Some((Stem::from_keyword(stem)?, if stem == name { 0 } else { name[stem.len()..].parse().ok()? }))
        };
        let (params, blocks) = (body.params.keys().map(Value::from), body.layout.iter().map(|&block| block.into()));
        let mut taken: Vec<_> =
            params.chain(blocks).chain(body.placed_insts().map(Value::from)).filter_map(split).collect();
        taken.sort_unstable();
        Self { next: [0; _], taken }
    }

    fn take(&mut self, stem: Stem) -> u32 {
        let next = &mut self.next[stem as usize];
        while self.taken.binary_search(&(stem, *next)).is_ok() {
            *next += 1;
        }
        *next += 1;
        *next - 1
    }
}

impl Printer<'_> {
    #[inline]
    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        match (value.as_constant(), self.numbering.label(value)) {
            (Some(constant), _) => self.constant(constant),
            (_, Some(Label::Number(number))) => self.put("%").number(number),
            // Only a debug record can still use it.
            (_, Some(Label::Removed)) => self.put("poison"),
            _ => self.put("%").label(value),
        }
    }

    pub(super) fn typed_value(&mut self, value: Value) -> &mut Self {
        self.ty(self.body.value_type(self.pools, value)).put(" ").value(value)
    }

    pub(super) fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(", ", values.iter().copied(), Self::typed_value)
    }

    #[inline]
    pub(super) fn label(&mut self, value: Value) -> &mut Self {
        match self.numbering.label(value) {
            Some(Label::Number(number)) => self.number(number),
            Some(Label::Fresh(number)) => self.put("lowerdb.").number(number),
            Some(Label::Stem(stem, 0)) => self.put(stem.keyword()),
            Some(Label::Stem(stem, number)) => self.put(stem.keyword()).number(number),
            Some(Label::Text(name)) if let Spelling::Text(text) = self.body.spell(name) => self.put(text),
            _ => self,
        }
    }
}
