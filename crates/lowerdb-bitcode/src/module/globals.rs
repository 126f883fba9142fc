//! The module's variables, aliases and functions, as far as their users must know them.

use std::sync::OnceLock;

use lowerdb_ir::ComdatKind;
use lowerdb_syntax::spelling_of;

use super::Module;
use super::types::address_space;
use crate::error::{Error, Result, entry};
use crate::stream::{Record, Span, bytes_of};

/// In the order in which they are printed, and so numbered if they have no name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SymbolKind {
    Variable,
    Alias,
    IFunc,
    Function,
}

pub(crate) struct Symbol {
    pub kind: SymbolKind,
    /// As it is spelled, without `@`.
    pub name: Box<str>,
    pub address_space: u32,
    pub body: Option<Span>,
    /// Those of its blocks, if a `blockaddress` has asked.
    pub labels: OnceLock<Result<Vec<Box<str>>>>,
    record: usize,
}

impl Module<'_> {
    /// A symbol's record, from the field after its name on.
    pub(crate) fn symbol_record(&self, symbol: &Symbol) -> Record<'_> {
        let record = self.records.get(symbol.record);
        Record { fields: &record.fields[if self.strings.is_some() { 2 } else { 0 }..], ..record }
    }

    /// Names may overlap in the string table, so they count as text.
    fn spelled(&self, name: &[u8]) -> Result<Box<str>> {
        self.budget.spend(name.len())?;
        Ok(if name.is_empty() { Box::default() } else { spelling_of(name).into() })
    }

    /// `bodies` are those that no earlier function has taken.
    pub(super) fn symbol(
        &self,
        kind: SymbolKind,
        index: usize,
        bodies: &mut impl Iterator<Item = Span>,
    ) -> Result<Symbol> {
        let mut record = self.records.get(index);
        let name = self.spelled(self.strings.map_or(Ok(&[][..]), |strings| record.slice_of(strings))?)?;
        let [_, second, third] = record.array()?;
        let space = match kind {
            SymbolKind::Variable => second >> 2,
            SymbolKind::Alias | SymbolKind::IFunc => second,
            SymbolKind::Function => record.fields.get(13).copied().unwrap_or(0),
        };
        let is_defined = kind == SymbolKind::Function && third == 0;
        let body = is_defined.then(|| bodies.next().ok_or_else(|| Error::damaged("a function's body is missing")));
        let (body, labels) = (body.transpose()?, OnceLock::new());
        Ok(Symbol { kind, name, address_space: address_space(space)?, body, labels, record: index })
    }

    pub(super) fn comdat(&self, mut record: Record) -> Result<(Box<str>, ComdatKind)> {
        let name = self.strings.map(|strings| record.slice_of(strings)).transpose()?;
        let kind = *entry(ComdatKind::ALL, record.next()?.wrapping_sub(1), "kind of comdat")?;
        Ok((name.map_or_else(|| self.spelled(&record.counted_bytes()?), |name| self.spelled(name))?, kind))
    }

    /// Before the string table, names stood in a block of their own. A function's offset comes before its name.
    pub(super) fn name_symbol(&mut self, index: usize) -> Result<()> {
        let mut record = self.records.get(index);
        let id = record.take(if record.code == 3 { 2 } else { 1 })?[0];
        entry(&self.symbols, id, "global")?;
        self.symbols[id as usize].name = self.spelled(&bytes_of(record.fields))?;
        Ok(())
    }

    /// Puts the symbols in the order of the text, and numbers those without a name.
    pub(super) fn order_symbols(&mut self) {
        self.order = (0..self.symbols.len()).collect();
        self.order.sort_by_key(|&id| self.symbols[id].kind);
        let mut numbers = 0u32..;
        for &id in &self.order {
            if self.symbols[id].name.is_empty() {
                self.symbols[id].name = numbers.next().unwrap_or_default().to_string().into();
            }
        }
    }
}
