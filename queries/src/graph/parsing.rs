//! From a stencil to verified IR.

use std::cell::LazyCell;
use std::sync::OnceLock;

use lowerdb_analysis::MemoryIntrinsic;
use lowerdb_ir::verify::{Site, verify_typed_function};
use lowerdb_ir::{DataLayout, Environment, Function, GroupSlot, Inst, MetadataSlot, Op, SymbolSlot, Type};
use lowerdb_syntax::{ParsedFunction, Resolved, Scope, SyntaxError, TokenSpan, canonical_local};
use lowerdb_transform::{
    TypeSurvey, calls_debug_intrinsics, calls_old_intrinsics, has_control_flow, may_refuse_to_structurize, upgrade,
};

use super::resident::{Ir, Resident};
use super::{Body, Db, query_span};
use crate::answers::Problem;
use crate::sync::{FunctionSource, FunctionText};

#[derive(Default)]
pub(super) struct Parsed {
    /// `None` if it has errors, or depends on an item that has.
    pub ir: Option<Ir>,
    pub problems: Vec<Problem>,
    pub is_kernel: bool,
    pub is_local: bool,
    /// Whether its text cannot be copied to the output.
    pub is_respelled: bool,
    pub needs_upgrade: bool,
    pub has_old_intrinsics: bool,
    pub has_control_flow: bool,
    pub has_memory_intrinsics: bool,
    pub has_allocas: bool,
    has_retired_constants: bool,
    types: OnceLock<TypeSurvey>,
    may_refuse_to_structurize: OnceLock<bool>,
}

/// Each of these goes through the whole function, so it waits until a pass wants to know. The function must be valid.
impl Parsed {
    pub(super) fn types<'db>(&self, db: &'db dyn Db, body: Body<'db>) -> TypeSurvey {
        *self.types.get_or_init(|| {
            let (environment, function) = (&body.source(db).environment, self.function(db, body));
            let upgraded = self.has_retired_constants.then(|| upgrade(db.types(), environment, &function)).flatten();
            TypeSurvey::of(db.types(), environment, upgraded.as_ref().unwrap_or(&function))
        })
    }

    pub(super) fn may_refuse_to_structurize<'db>(&self, db: &'db dyn Db, body: Body<'db>) -> bool {
        let look = || may_refuse_to_structurize(&self.function(db, body));
        self.has_control_flow && *self.may_refuse_to_structurize.get_or_init(look)
    }

    fn function<'db>(&self, db: &'db dyn Db, body: Body<'db>) -> Resident {
        source_function(db, body, self.ir.as_ref().expect("the function is valid"))
    }
}

#[salsa::tracked(no_eq)]
pub(super) fn parse<'db>(db: &'db dyn Db, body: Body<'db>) -> Parsed {
    let _span = query_span!("parse", db, body);
    let (source, text) = (body.source(db), body.source(db).text());
    let problem = |is_warning, bytes, message| Problem {
        is_warning,
        tokens: Some(TokenSpan::covering(text.as_str(), bytes)),
        message,
    };
    let ParsedFunction { function, source_map, dialect } = match read(db, source, &text) {
        Ok(parsed) => parsed,
        Err(error) => {
            let SyntaxError { bytes, message } = error;
            let problems = message.map(|message| problem(false, bytes, message));
            return Parsed { problems: problems.into_iter().collect(), ..Parsed::default() };
        }
    };
    let findings = verify_typed_function(db.types(), &source.environment, &function)
        .into_iter()
        .map(|finding| problem(finding.is_warning, source_map.bytes(finding.site), finding.message));
    let dropped = dialect.dropped.into_iter().filter_map(|it| Some(problem(true, it.bytes, it.message?)));
    let missing_block = missing_block(&function, &source.environment.addressed_blocks);
    let problems: Vec<_> = findings.chain(dropped).chain(missing_block).collect();
    let is_valid = problems.iter().all(|problem| problem.is_warning);
    let is_kernel = lowerdb_analysis::is_kernel(&source.environment, &function);
    let is_local = function.header.global.linkage.is_some_and(|linkage| linkage.is_local());
    let has_control_flow = is_valid && has_control_flow(&function);
    let has_memory_intrinsics = is_valid && MemoryIntrinsic::is_named_in(&source.environment);
    let has_retired_constants = is_valid && dialect.retired_constants > 0;
    let is_alloca = |&inst: &Inst| matches!(function.body[inst].op, Op::Alloca { .. });
    let has_allocas = is_valid && function.body.block_insts(function.body.entry()).iter().any(is_alloca);
    let ir = is_valid.then(|| db.residents().admit(function));
    Parsed {
        ir,
        problems,
        is_kernel,
        is_local,
        is_respelled: dialect.is_respelled,
        needs_upgrade: has_retired_constants || calls_debug_intrinsics(&source.environment),
        has_old_intrinsics: calls_old_intrinsics(&source.environment),
        has_control_flow,
        has_memory_intrinsics,
        has_allocas,
        has_retired_constants,
        ..Parsed::default()
    }
}

pub(crate) fn problem_at(db: &dyn Db, source: &FunctionSource, inst: Option<Inst>, message: String) -> Problem {
    Problem { is_warning: false, tokens: spans_of(db, source, inst.into_iter()).pop().flatten(), message }
}

/// Reads the function again to find the instructions, since no pass changes the handles that the parser gave out.
pub(super) fn spans_of(
    db: &dyn Db,
    source: &FunctionSource,
    insts: impl Iterator<Item = Inst>,
) -> Vec<Option<TokenSpan>> {
    let text = source.text();
    let parsed = LazyCell::new(|| read(db, source, &text).expect("this text has been parsed before"));
    let covering = LazyCell::new(|| TokenSpan::covering_each(text.as_str()));
    let span = |inst| covering(parsed.source_map.bytes(Site::Inst(inst)));
    insts.map(|inst| parsed.function.body.insts.is_valid(inst).then(|| span(inst))).collect()
}

pub(crate) fn read(db: &dyn Db, source: &FunctionSource, text: &FunctionText) -> Result<ParsedFunction, SyntaxError> {
    let (environment, symbols) = (&source.environment, text.stencil().symbol_uses.iter());
    let mut scope = SlotScope { environment, symbols, groups: 0, metadata: 0 };
    db.phrasebooks().lend(|book| book.parse_definition(text.as_str(), db.types(), &mut scope))
}

/// The function behind the `ir` that [`parse`] gave for this body.
pub(super) fn source_function<'db>(db: &'db dyn Db, body: Body<'db>, ir: &Ir) -> Resident {
    let source = body.source(db);
    ir.get_or_make(db.residents(), || {
        read(db, source, &source.text()).expect("this text has been parsed before").function
    })
}

fn missing_block(function: &Function, addressed: &[Box<str>]) -> Option<Problem> {
    let mut found = vec![false; addressed.len()];
    for &block in function.body.layout.iter().skip(1).filter(|_| !addressed.is_empty()) {
        let Some(label) = canonical_local(function.body.spelling(block)) else { continue };
        if let Ok(index) = addressed.binary_search_by(|candidate| (**candidate).cmp(&label)) {
            found[index] = true;
        }
    }
    let label = &addressed[found.iter().position(|found| !found)?];
    let message = format!("a `blockaddress` names %{label}, which is not a block of this function after its entry");
    Some(Problem { is_warning: false, tokens: None, message })
}

/// Answers by position alone, never by the names and numbers in the text, which belong to the bindings.
struct SlotScope<'a> {
    environment: &'a Environment,
    /// The slots of those yet to be read.
    symbols: std::slice::Iter<'a, u32>,
    /// How many of each have been read.
    groups: u32,
    metadata: u32,
}

impl Scope for SlotScope<'_> {
    fn data_layout(&self) -> &DataLayout {
        &self.environment.module.data_layout
    }

    fn named_type(&mut self, name: &str) -> Resolved<Type> {
        let types = &self.environment.named_types;
        match types.binary_search_by(|(candidate, _)| (**candidate).cmp(name)) {
            Ok(index) => types[index].1.map_or(Resolved::Broken, Resolved::Found),
            Err(_) => Resolved::Undefined,
        }
    }

    fn symbol(&mut self, _: &str) -> Option<(SymbolSlot, Option<u32>)> {
        let slot = SymbolSlot::from_u32(*self.symbols.next()?);
        Some((slot, self.environment.symbol(slot).address_space()))
    }

    fn group(&mut self, _: &str) -> Option<GroupSlot> {
        self.groups += 1;
        Some(GroupSlot::from_u32(self.groups - 1))
    }

    fn metadata(&mut self, _: &str) -> Option<MetadataSlot> {
        self.metadata += 1;
        Some(MetadataSlot::from_u32(self.metadata - 1))
    }
}
