//! The verifier. It checks:
//!
//! - types: the operands and result of every instruction, returns, atomics and `!range`;
//! - terminators: one at the end of each block, no edge to the entry, distinct constant cases, exception pads;
//! - phis: first in their block, with one value for each incoming edge;
//! - dominance: each definition comes before its uses on every path;
//! - calls: arguments against the signature, an intrinsic against its declaration, inline assembly's constraints;
//! - globals: linkage, and attributes against the types that they stand on.
//!
//! It has no table of intrinsics' signatures, and does not check what debug nodes or other metadata say.

mod attributes;
mod calls;
mod control_flow;
mod globals;
mod instructions;
mod reach;

use crate::typing::Typing;
use crate::{Block, Body, Environment, Function, Inst, Pools, Types};

pub use globals::{verify_header, verify_item};

/// More than this in one function are mostly echoes of the first.
const MAX_FINDINGS: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub site: Site,
    pub message: String,
    /// A warning is about valid IR that cannot be meant.
    pub is_warning: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Header,
    Block(Block),
    Inst(Inst),
}

/// Why something is invalid.
type Verdict = Result<(), String>;

/// Gives `Err` with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

use ensure;

/// Checks a definition, whether the parser or a transform made it.
pub fn verify_function(types: &Types, environment: &Environment, function: &Function) -> Vec<Finding> {
    let mut verifier = Verifier::new(types, environment, function);
    verifier.report(Site::Header, verify_header(types, function));
    let mut operand_types = Vec::new();
    for inst in function.body.placed_insts() {
        operand_types.clear();
        operand_types.extend(function.body.operands(inst).iter().map(|&operand| function.value_type(operand)));
        let verdict = verifier.check_types(inst, &operand_types);
        verifier.report(Site::Inst(inst), verdict);
    }
    if verifier.errors.is_empty() {
        verifier.check_rules();
    }
    verifier.finish()
}

/// Like [`verify_function`], for a function whose instructions were typed by [`Typing::result`] as they were made.
pub fn verify_typed_function(types: &Types, environment: &Environment, function: &Function) -> Vec<Finding> {
    let mut verifier = Verifier::new(types, environment, function);
    verifier.report(Site::Header, verify_header(types, function));
    verifier.check_rules();
    verifier.finish()
}

struct Verifier<'a> {
    types: &'a Types,
    environment: &'a Environment,
    function: &'a Function,
    body: &'a Body,
    pools: &'a Pools,
    errors: Vec<Finding>,
    warnings: Vec<Finding>,
}

impl<'a> Verifier<'a> {
    fn new(types: &'a Types, environment: &'a Environment, function: &'a Function) -> Self {
        let (body, pools) = (&function.body, &function.pools);
        Self { types, environment, function, body, pools, errors: Vec::new(), warnings: Vec::new() }
    }

    fn typing(&self) -> Typing<'a> {
        Typing { types: self.types, pools: self.pools, body: self.body }
    }

    #[inline]
    fn report(&mut self, site: Site, verdict: Verdict) {
        if let Err(message) = verdict
            && self.errors.len() < MAX_FINDINGS
        {
            self.errors.push(Finding { site, message, is_warning: false });
        }
    }

    fn warn(&mut self, site: Site, message: String) {
        if self.warnings.len() < MAX_FINDINGS {
            self.warnings.push(Finding { site, message, is_warning: true });
        }
    }

    fn finish(mut self) -> Vec<Finding> {
        self.errors.append(&mut self.warnings);
        self.errors
    }
}
