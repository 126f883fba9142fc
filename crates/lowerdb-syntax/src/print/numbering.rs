//! The labels under which local values are printed.

use cranelift_entity::EntityRef;
use lowerdb_ir::{Body, Name, Snippet, Spelling, Stem, Type, Value, ValueKind};

use super::Printer;
use crate::canonical;

/// Each label has its `%`. One that is empty is a long name, which the body spells.
#[derive(Default)]
pub(super) struct Numbering {
    /// Those of the instructions, then of the blocks, then of the parameters.
    labels: Vec<Snippet>,
    first_block: usize,
    first_param: usize,
    /// Whether the reader would give the entry block its label if that were left out.
    pub implies_entry_label: bool,
}

impl Numbering {
    pub(super) fn of(body: &Body, addressed_blocks: &[Box<str>]) -> Self {
        // Another item names a block by its number, so no number may move.
        let numbers_are_fixed = addressed_blocks.iter().any(|label| label.starts_with(|it: char| it.is_ascii_digit()));
        let mut labeler =
            Labeler { body, numbers_are_fixed, next_number: Snippet::of(&["%0"]), fresh_count: 0, suffixes: None };
        let (first_block, first_param) = (body.insts.len(), body.insts.len() + body.blocks.len());
        // Only a debug record can still use a value that is in no block.
        let mut labels = vec![Snippet::of(&["poison"]); first_param + body.params.len()];
        body.params.iter().for_each(|(param, data)| labels[first_param + param.index()] = labeler.label(data.name));
        for &block in &body.layout {
            labels[first_block + block.index()] = labeler.label(body.blocks[block].name);
            for &inst in body.block_insts(block).iter().filter(|&&inst| body[inst].ty != Type::VOID) {
                labels[inst.index()] = labeler.label(body[inst].name);
            }
        }

        let number =
            |value: Value| if let Spelling::Number(number) = body.spelling(value) { Some(number) } else { None };
        let after_params =
            || body.params.keys().rev().find_map(|param| number(param.into())).map_or(0, |last| last + 1);
        let implies_entry_label = body.layout.first().is_some_and(|&entry| match body.spelling(entry) {
            Spelling::None | Spelling::Number(_) if !numbers_are_fixed => true,
            spelling => spelling == Spelling::Number(after_params()),
        });
        Self { labels, first_block, first_param, implies_entry_label }
    }

    /// `None` for a constant.
    #[inline(always)]
    fn label(&self, value: Value) -> Option<&Snippet> {
        let index = match value.kind() {
            ValueKind::Inst(inst) => inst.index(),
            ValueKind::Block(block) => self.first_block + block.index(),
            ValueKind::Param(param) => self.first_param + param.index(),
            ValueKind::Constant(_) => return None,
        };
        Some(&self.labels[index])
    }
}

struct Labeler<'a> {
    body: &'a Body,
    numbers_are_fixed: bool,
    next_number: Snippet,
    /// Of the names made for new values where numbers are fixed.
    fresh_count: u32,
    suffixes: Option<Suffixes>,
}

impl Labeler<'_> {
    #[inline]
    fn label(&mut self, name: Name) -> Snippet {
        match self.body.spell(name) {
            Spelling::None | Spelling::Number(_) if !self.numbers_are_fixed => {
                let label = self.next_number;
                self.next_number.count_up();
                label
            }
            spelling => self.named(spelling),
        }
    }

    fn named(&mut self, spelling: Spelling) -> Snippet {
        let mut digits = itoa::Buffer::new();
        match spelling {
            Spelling::Text(text) => Snippet::of(&["%", text]),
            Spelling::Stem(stem) => match self.suffixes.get_or_insert_with(|| Suffixes::of(self.body)).take(stem) {
                0 => Snippet::of(&["%", stem.keyword()]),
                suffix => Snippet::of(&["%", stem.keyword(), digits.format(suffix)]),
            },
            Spelling::Number(number) => Snippet::of(&["%", digits.format(number)]),
            Spelling::None => {
                self.fresh_count += 1;
                Snippet::of(&["%lowerdb.", digits.format(self.fresh_count - 1)])
            }
        }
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
        let split = |text: &str| {
            // Every stem is capitalized, and few other names are.
            text.starts_with(|first: char| first.is_ascii_uppercase() || first == '"').then_some(())?;
            let name = canonical(text);
            let stem = name.trim_end_matches(|it: char| it.is_ascii_digit());
            Some((Stem::from_keyword(stem)?, if stem == name { 0 } else { name[stem.len()..].parse().ok()? }))
        };
        let mut taken: Vec<_> = body.names().filter_map(split).collect();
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
    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        match self.numbering.label(value) {
            Some(label) if !label.is_empty() => {
                label.append_to(&mut self.text);
                self
            }
            _ => self.constant_or_long_name(value),
        }
    }

    fn constant_or_long_name(&mut self, value: Value) -> &mut Self {
        match value.as_constant() {
            _ if self.is_full() => self,
            Some(constant) => self.constant(constant),
            None if let Spelling::Text(text) = self.body.spelling(value) => self.put("%").put(text),
            None => self,
        }
    }

    pub(super) fn typed_value(&mut self, value: Value) -> &mut Self {
        self.ty(self.body.value_type(self.pools, value)).put(" ").value(value)
    }

    pub(super) fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        self.separated(", ", values.iter().copied(), |printer, value| printer.typed_value(value))
    }

    /// Without its `%`.
    pub(super) fn label(&mut self, value: Value) -> &mut Self {
        let sigil = self.text.len();
        if self.value(value).text.len() > sigil {
            self.text.remove(sigil);
        }
        self
    }
}
