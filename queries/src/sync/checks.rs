//! Parses and verifies every item that is neither a definition nor a type.

use lowerdb_ir::verify::{verify_header, verify_item};
use lowerdb_ir::{ConstantKind, FunctionAttributes, Global, Item, Pools, Types};
use lowerdb_syntax::{ItemKind, parse_declaration, with_item};
use rustc_hash::FxHashSet;

use super::environments::AddressedBlock;
use super::index::Index;
use super::scope::ModuleScope;
use super::segment::{ItemId, SourceItem};
use crate::diagnostic::Notice;
use crate::workers::Crew;

const ITEMS_PER_JOB: usize = 256;

/// What those items do to functions.
#[derive(Default)]
pub(super) struct Findings {
    pub addressed: Vec<AddressedBlock>,
    /// The local functions that they name, in ascending order. Metadata gives no way to call one, and does not count.
    pub exposed: Vec<Box<str>>,
    /// The intrinsics that they name, in ascending order.
    pub intrinsics: Vec<Box<str>>,
    /// Those whose text cannot be copied to the output, in its order.
    pub respelled: Vec<ItemId>,
}

pub(super) fn check_items(
    index: &Index,
    items: &[SourceItem],
    types: &Types,
    crew: Crew,
    notices: &mut Vec<Notice>,
) -> Findings {
    let _span = tracing::info_span!("check_items").entered();
    let body = items.iter().skip_while(|item| matches!(item.kind, ItemKind::Preamble | ItemKind::Other));
    let late = body.filter(|item| item.kind == ItemKind::Preamble);
    notices.extend(late.map(|item| Notice::error(item.bytes(), "this must come before all other items")));

    let checkers = crew.map(items.chunks(ITEMS_PER_JOB).collect(), |items| {
        let mut checker = Checker::new(index, types);
        items.iter().for_each(|&item| checker.check(item));
        checker
    });
    let (mut all, mut warned) = (Findings::default(), FxHashSet::default());
    for checker in checkers {
        notices.extend(checker.notices);
        notices.extend(checker.dropped.into_iter().filter(|it| warned.insert(it.message.clone())));
        all.respelled.extend(checker.findings.respelled);
        all.addressed.extend(checker.findings.addressed);
        all.exposed.extend(checker.findings.exposed);
        all.intrinsics.extend(checker.findings.intrinsics);
    }
    for names in [&mut all.exposed, &mut all.intrinsics] {
        names.sort_unstable();
        names.dedup();
    }
    all
}

/// What is wrong with one item in itself.
pub(super) fn check_item(index: &Index, item: SourceItem, types: &Types) -> Vec<Notice> {
    let mut checker = Checker::new(index, types);
    checker.check(item);
    checker.notices
}

struct Checker<'a> {
    index: &'a Index,
    types: &'a Types,
    notices: Vec<Notice>,
    /// Warnings that a module gets only once.
    dropped: Vec<Notice>,
    findings: Findings,
}

impl<'a> Checker<'a> {
    fn new(index: &'a Index, types: &'a Types) -> Self {
        Self { index, types, notices: Vec::new(), dropped: Vec::new(), findings: Findings::default() }
    }

    fn check(&mut self, source: SourceItem) {
        let (index, types) = (self.index, self.types);
        let mut scope = ModuleScope::new(index, types);
        let verdict = match source.kind {
            ItemKind::Definition | ItemKind::Type => return,
            ItemKind::Declaration => parse_declaration(source.text(), types, &mut scope).map(|function| {
                self.check_references(source, &function.pools, &function.header.global, function.header.attributes);
                self.note_block_addresses(source, &function.pools);
                verify_header(types, &function)
            }),
            _ => with_item(source.text(), types, &mut scope, |item, pools| {
                if let Item::Variable(variable) = item {
                    self.check_references(source, pools, &variable.global, variable.attributes);
                }
                self.note_block_addresses(source, pools);
                verify_item(types, pools, item)
            }),
        };
        if matches!(source.kind, ItemKind::Global | ItemKind::Declaration) {
            self.findings.exposed.extend(scope.local_functions.into_iter().map(Box::from));
        }
        self.findings.intrinsics.extend(scope.intrinsics.into_iter().map(Box::from));
        // An order of uses would be wrong once any function changes. It is printed as nothing.
        self.findings
            .respelled
            .extend((scope.dialect.is_respelled || source.kind == ItemKind::UseListOrder).then_some(source.id));
        let dropped = scope.dialect.dropped.into_iter().filter_map(|it| source.syntax_notice(it));
        self.dropped.extend(dropped.map(Notice::into_warning));
        self.notices.extend(match verdict {
            Ok(verdict) => verdict.err().map(|message| Notice::error(source.name_bytes(), message)),
            Err(error) => source.syntax_notice(error),
        });
    }

    fn check_references(&mut self, source: SourceItem, pools: &Pools, global: &Global, attributes: FunctionAttributes) {
        self.notices.extend(self.index.missing_comdat(source, global));
        let groups = pools.groups[attributes.groups].iter().map(|slot| slot.as_u32());
        self.notices.extend(groups.filter_map(|number| self.index.missing_group(number, || source.name_bytes())));
    }

    fn note_block_addresses(&mut self, source: SourceItem, pools: &Pools) {
        for (_, constant) in pools.constants.iter() {
            if let ConstantKind::BlockAddress(address) = &constant.kind {
                let (symbol, label) = (address.function.as_u32(), address.block.clone());
                self.findings.addressed.push(AddressedBlock { symbol, label, bytes: source.name_bytes() });
            }
        }
    }
}

impl Index {
    pub(super) fn missing_comdat(&self, source: SourceItem, global: &Global) -> Option<Notice> {
        let name = global.comdat.as_ref().filter(|&name| !self.comdats.contains(name))?;
        Some(Notice::error(source.name_bytes(), format!("the comdat ${name} is not defined")))
    }

    pub(super) fn missing_group(&self, number: u32, bytes: impl FnOnce() -> std::ops::Range<usize>) -> Option<Notice> {
        (!self.groups.contains_key(&number)).then(|| Notice::error(bytes(), missing_group(number)).into_warning())
    }
}

/// LLVM takes an undefined group as empty, so this is a warning's message.
pub(super) fn missing_group(number: impl std::fmt::Display) -> String {
    format!("the attribute group #{number} is not defined, and is taken as empty")
}
