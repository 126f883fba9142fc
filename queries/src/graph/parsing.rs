//! From a stencil to verified IR.

use lowerdb_ir::verify::verify_typed_function;
use lowerdb_ir::{DataLayout, Function, GroupSlot, MetadataSlot, Spelling, SymbolSlot, Type};
use lowerdb_syntax::{ParsedFunction, Resolved, Scope, SyntaxError, TokenSpan, canonical, parse_definition};

use super::resident::{Ir, Resident};
use super::{Body, Db, query_span};
use crate::Severity;
use crate::sync::FunctionSource;

/// A diagnostic within one function, free of anything that its key leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Problem {
    pub severity: Severity,
    /// `None` is the function's name.
    pub tokens: Option<TokenSpan>,
    pub message: String,
}

#[derive(Default)]
pub(super) struct Parsed {
    /// `None` if it has errors, or depends on an item that has.
    pub ir: Option<Ir>,
    pub problems: Vec<Problem>,
    pub is_kernel: bool,
    pub has_use_list_orders: bool,
}

#[salsa::tracked(no_eq)]
pub(super) fn parse<'db>(db: &'db dyn Db, body: Body<'db>) -> Parsed {
    let _span = query_span!("parse", db, body);
    let source = body.source(db);
    let text = source.text();
    let problem =
        |severity, bytes, message| Problem { severity, tokens: Some(TokenSpan::covering(text, bytes)), message };
    let ParsedFunction { function, source_map, has_use_list_orders } = match read(db, source) {
        Ok(parsed) => parsed,
        Err(error) => {
            let SyntaxError { bytes, message } = error;
            let problems = message.map(|message| problem(Severity::Error, bytes, message));
            return Parsed { problems: problems.into_iter().collect(), ..Parsed::default() };
        }
    };
    let findings = verify_typed_function(db.types(), &source.environment, &function).into_iter().map(|finding| {
        let severity = if finding.is_warning { Severity::Warning } else { Severity::Error };
        problem(severity, source_map.bytes(finding.site), finding.message)
    });
    let problems: Vec<_> = findings.chain(missing_block(&function, &source.environment.addressed_blocks)).collect();
    let is_valid = problems.iter().all(|problem| problem.severity != Severity::Error);
    let is_kernel = lowerdb_analysis::is_kernel(&source.environment, &function);
    Parsed { ir: is_valid.then(|| db.residents().admit(function)), problems, is_kernel, has_use_list_orders }
}

fn read(db: &dyn Db, source: &FunctionSource) -> Result<ParsedFunction, SyntaxError> {
    parse_definition(source.text(), db.types(), &mut SlotScope { source, symbols: 0, groups: 0, metadata: 0 })
}

/// The function behind the `ir` that [`parse`] gave for this body.
pub(super) fn source_function<'db>(db: &'db dyn Db, body: Body<'db>, ir: &Ir) -> Resident {
    ir.get_or_make(db.residents(), || read(db, body.source(db)).expect("this text has been parsed before").function)
}

fn missing_block(function: &Function, addressed: &[Box<str>]) -> Option<Problem> {
    let mut found = vec![false; addressed.len()];
    for &block in function.body.layout.iter().skip(1).filter(|_| !addressed.is_empty()) {
        let label = match function.body.spelling(block) {
            Spelling::Text(text) => canonical(text),
            Spelling::Number(number) => number.to_string().into(),
            Spelling::None => continue,
        };
        if let Ok(index) = addressed.binary_search_by(|candidate| (**candidate).cmp(&label)) {
            found[index] = true;
        }
    }
    let label = &addressed[found.iter().position(|found| !found)?];
    let message = format!("a `blockaddress` names %{label}, which is not a block of this function after its entry");
    Some(Problem { severity: Severity::Error, tokens: None, message })
}

/// Answers by position alone, never by the names and numbers in the text, which belong to the bindings.
struct SlotScope<'a> {
    source: &'a FunctionSource,
    /// How many of each have been read.
    symbols: usize,
    groups: u32,
    metadata: u32,
}

impl Scope for SlotScope<'_> {
    fn data_layout(&self) -> &DataLayout {
        &self.source.environment.module.data_layout
    }

    fn named_type(&mut self, name: &str) -> Resolved<Type> {
        let types = &self.source.environment.named_types;
        match types.binary_search_by(|(candidate, _)| (**candidate).cmp(name)) {
            Ok(index) => types[index].1.map_or(Resolved::Broken, Resolved::Found),
            Err(_) => Resolved::Undefined,
        }
    }

    fn symbol(&mut self, _: &str) -> Option<(SymbolSlot, Option<u32>)> {
        let slot = SymbolSlot::from_u32(*self.source.stencil.symbol_uses.get(self.symbols)?);
        self.symbols += 1;
        Some((slot, self.source.environment.symbol(slot).address_space()))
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
