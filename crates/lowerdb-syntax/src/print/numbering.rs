//! The labels under which local values are printed.

use lowerdb_ir::{Body, Constant, ConstantKind, Name, Pools, Snippet, Spelling, Stem, Type, Value};

use super::Printer;
use crate::canonical;

/// For each instruction, parameter, constant and block. There are none outside a function.
#[derive(Default)]
pub(super) struct Numbering {
    /// A local's has its `%`. One that is empty is a long name, or a constant whose text is not remembered.
    labels: Vec<Snippet>,
    types: Vec<Type>,
    /// Where each of those kinds begins.
    firsts: [usize; 4],
    /// Whether the reader would give the entry block its label if that were left out.
    pub implies_entry_label: bool,
}

impl Numbering {
    pub(super) fn of(body: &Body, pools: &Pools, addressed_blocks: &[Box<str>]) -> Self {
        // Another item names a block by its number, so no number may move.
        let numbers_are_fixed = addressed_blocks.iter().any(|label| label.starts_with(|it: char| it.is_ascii_digit()));
        let mut labeler =
            Labeler { body, numbers_are_fixed, next_number: Counter::at(0), fresh_count: 0, suffixes: None };
        let (firsts, count) = body.value_table(pools);
        let mut types = Vec::with_capacity(count);
        types.extend(body.insts.values().map(|inst| inst.ty));
        types.extend(body.params.values().map(|param| param.ty));
        types.extend(pools.constants.iter().map(|(_, constant)| constant.ty));
        types.resize(count, Type::LABEL);
        // Only a debug record can still use a value that is in no block.
        let mut labels = vec![Snippet::of(&["poison"]); count];
        labels[firsts[2]..firsts[3]].fill(Snippet::EMPTY);
        for (param, data) in &body.params {
            labeler.label(data.name, &mut labels[Value::from(param).place_among(&firsts)]);
        }
        for &block in &body.layout {
            labeler.label(body.blocks[block].name, &mut labels[Value::from(block).place_among(&firsts)]);
            for &inst in body.block_insts(block).iter().filter(|&&inst| body[inst].ty != Type::VOID) {
                labeler.label(body[inst].name, &mut labels[Value::from(inst).place_among(&firsts)]);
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
        Self { labels, types, firsts, implies_entry_label }
    }

    #[inline(always)]
    pub(super) fn label(&self, value: Value) -> &Snippet {
        self.labels.get(value.place_among(&self.firsts)).unwrap_or(&Snippet::EMPTY)
    }

    #[inline(always)]
    pub(super) fn ty(&self, value: Value) -> Type {
        self.types[value.place_among(&self.firsts)]
    }
}

/// A number with its label, which nine times in ten differs from the last in one digit.
struct Counter {
    number: u32,
    label: u128,
    len: usize,
    /// What adds 1 to the last digit.
    step: u128,
}

impl Counter {
    fn at(number: u32) -> Self {
        let label = Snippet::of(&["%", itoa::Buffer::new().format(number)]);
        let word = u128::from_le_bytes(label.padded().as_chunks().0[0]);
        Self { number, label: word, len: label.len(), step: 1 << (8 * (label.len() - 1)) }
    }

    #[inline(always)]
    fn take(&mut self) -> Snippet {
        let label = Snippet::of_word(self.label, self.len);
        (self.number, self.label) = (self.number + 1, self.label + self.step);
        if self.number.is_multiple_of(10) {
            *self = Self::at(self.number);
        }
        label
    }
}

struct Labeler<'a> {
    body: &'a Body,
    numbers_are_fixed: bool,
    next_number: Counter,
    /// Of the names made for new values where numbers are fixed.
    fresh_count: u32,
    suffixes: Option<Suffixes>,
}

impl Labeler<'_> {
    #[inline(always)]
    fn label(&mut self, name: Name, label: &mut Snippet) {
        match self.body.spell(name) {
            Spelling::None | Spelling::Number(_) if !self.numbers_are_fixed => *label = self.next_number.take(),
            spelling => *label = self.named(spelling),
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
    /// Prints each of the function's plain constants once, to be copied from then on.
    pub(super) fn remember_numbers(&mut self) {
        use ConstantKind::{Float, Int, Null, Poison, Undef, Zero};
        let start = self.text.len();
        for (constant, data) in self.pools.constants.iter() {
            if matches!(&data.kind, Float(_) | Null | Poison | Undef | Zero)
                || matches!(&data.kind, Int(it) if it.to_i64().is_some())
            {
                self.constant(constant).remember(constant, start);
                self.text.truncate(start);
            }
        }
    }

    /// Its text begins at `start`, and has no hole.
    pub(super) fn remember(&mut self, constant: Constant, start: usize) -> &mut Self {
        let place = Value::from(constant).place_among(&self.numbering.firsts);
        if let Some(label) = self.numbering.labels.get_mut(place) {
            *label = Snippet::of(&[&self.text.as_bytes()[start..]]);
        }
        self
    }

    #[inline(always)]
    pub(super) fn value(&mut self, value: Value) -> &mut Self {
        let label = self.numbering.label(value);
        self.text.push_snippet(label);
        if label.is_empty() { self.constant_or_long_name(value) } else { self }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_through_every_carry() {
        for first in [0, 99_999_000, Name::MAX_NUMBER - 1200] {
            let mut counter = Counter::at(first);
            for number in first..first + 1200 {
                let label = counter.take();
                assert_eq!(label.padded()[..label.len()], *format!("%{number}").as_bytes());
            }
        }
    }
}
