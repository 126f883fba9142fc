//! Parses and verifies every item that is neither a definition nor a type.

use lowerdb_ir::verify::{verify_header, verify_item};
use lowerdb_ir::{ConstantKind, FunctionAttributes, Global, Item, Pools, Types};
use lowerdb_syntax::{ItemKind, ItemSpan, parse_declaration, wide};

use super::index::Index;
use super::scan::AddressedBlock;
use super::scope::ModuleScope;
use crate::Severity;
use crate::diagnostic::Notice;
use crate::workers::Crew;

const ITEMS_PER_JOB: usize = 256;

/// Gives the blocks whose addresses those items take.
pub(super) fn check_items(index: &Index, types: &Types, crew: Crew, notices: &mut Vec<Notice>) -> Vec<AddressedBlock> {
    let body = index.items.iter().skip_while(|item| matches!(item.kind, ItemKind::Preamble | ItemKind::Other));
    let late = body.filter(|item| item.kind == ItemKind::Preamble);
    notices.extend(late.map(|item| Notice::error(wide(&item.bytes), "this must come before all other items")));

    let checkers = crew.map(index.items.chunks(ITEMS_PER_JOB).collect(), |items| {
        let mut checker = Checker { index, types, notices: Vec::new(), addressed: Vec::new() };
        items.iter().for_each(|item| checker.check(item));
        checker
    });
    let mut addressed = Vec::new();
    for checker in checkers {
        notices.extend(checker.notices);
        addressed.extend(checker.addressed);
    }
    addressed
}

struct Checker<'a> {
    index: &'a Index,
    types: &'a Types,
    notices: Vec<Notice>,
    addressed: Vec<AddressedBlock>,
}

impl Checker<'_> {
    fn check(&mut self, span: &ItemSpan) {
        let (index, types) = (self.index, self.types);
        let verdict = match span.kind {
            ItemKind::Definition | ItemKind::Type => return,
            ItemKind::Declaration => parse_declaration(index.text_of(span), types, &mut ModuleScope::new(index, types))
                .map(|function| {
                    self.check_references(span, &function.pools, &function.header.global, function.header.attributes);
                    self.note_block_addresses(span, &function.pools);
                    verify_header(types, &function)
                }),
            _ => index.parse(types, span, |item, pools| {
                if let Item::Variable(variable) = item {
                    self.check_references(span, pools, &variable.global, variable.attributes);
                }
                self.note_block_addresses(span, pools);
                verify_item(types, pools, item)
            }),
        };
        self.notices.extend(match verdict {
            Ok(verdict) => verdict.err().map(|message| Notice::error(wide(&span.name), message)),
            Err(error) => index.syntax_notice(span, error),
        });
    }

    fn check_references(&mut self, span: &ItemSpan, pools: &Pools, global: &Global, attributes: FunctionAttributes) {
        self.notices.extend(self.index.missing_comdat(span, global));
        let groups = pools.groups[attributes.groups].iter().map(|slot| slot.as_u32());
        self.notices.extend(groups.filter_map(|number| self.index.missing_group(number, || wide(&span.name))));
    }

    fn note_block_addresses(&mut self, span: &ItemSpan, pools: &Pools) {
        for (_, constant) in pools.constants.iter() {
            if let ConstantKind::BlockAddress(address) = &constant.kind {
                let (symbol, label) = (address.function.as_u32(), address.block.clone());
                self.addressed.push(AddressedBlock { symbol, label, bytes: wide(&span.name) });
            }
        }
    }
}

impl Index {
    pub(super) fn missing_comdat(&self, span: &ItemSpan, global: &Global) -> Option<Notice> {
        let name = global.comdat.as_ref().filter(|&name| !self.comdats.contains(name))?;
        Some(Notice::error(wide(&span.name), format!("the comdat ${name} is not defined")))
    }

    /// LLVM takes an undefined group as empty, so this only warns.
    pub(super) fn missing_group(&self, number: u32, bytes: impl FnOnce() -> std::ops::Range<usize>) -> Option<Notice> {
        let message = || format!("the attribute group #{number} is not defined, and is taken as empty");
        (!self.groups.contains_key(&number))
            .then(|| Notice { severity: Severity::Warning, ..Notice::error(bytes(), message()) })
    }
}
