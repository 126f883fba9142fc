use std::fmt;

use cranelift_entity::SecondaryMap;
use lowerdb_analysis::{self as analysis, Source, Uniformity};
use lowerdb_ir::{Declaration, Environment, Function, Type, Value, ValueKind};

use crate::printable;

/// What may differ between the threads of a wave that run one function together. All else is the same for them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionUniformity {
    /// As it is spelled, without `@`.
    pub name: String,
    /// The divergent parameters, then the divergent instructions in the order of the source.
    pub values: Vec<Divergent>,
    /// The blocks at whose end threads may go different ways, in the order of the source.
    pub branches: Vec<Divergent>,
    /// Not so if the control flow was too tangled to follow in near-linear time. More is then called divergent.
    pub is_precise: bool,
}

/// A divergent value or branch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergent {
    /// The value, or the block that ends in the branch, as it is spelled, with `%`.
    pub name: String,
    /// Which of the two it is.
    pub is_branch: bool,
    /// Following the causes always ends at a source.
    pub cause: Cause,
}

/// Why something is divergent. An `operand` is an index into [`FunctionUniformity::values`], and a `branch` one into
/// [`FunctionUniformity::branches`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Cause {
    /// It is a source by the target's rules. `callee` is the function that it calls, if any, without `@`.
    #[non_exhaustive]
    Source { source: Source, callee: Option<String> },
    /// It uses a divergent value.
    #[non_exhaustive]
    Operand { operand: usize },
    /// It is a phi where the paths from a divergent branch meet.
    #[non_exhaustive]
    Join { branch: usize },
    /// It uses `value`, which may be uniform, outside a cycle that a branch makes threads leave at different times.
    #[non_exhaustive]
    Temporal { value: String, branch: usize },
    /// It lies in an irreducible cycle that a branch makes threads go round out of step.
    #[non_exhaustive]
    Irreducible { branch: usize },
}

/// As the subject of a sentence.
impl fmt::Display for Divergent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.is_branch { "the branch in " } else { "" }, printable(&self.name))
    }
}

fn wording(source: Source) -> &'static str {
    match source {
        Source::Argument => "is a parameter, and each thread may pass its own",
        Source::ThreadId => "is a thread's id",
        Source::Intrinsic => "comes from an intrinsic with a result for each thread",
        Source::Call => "comes from a call, which may give each thread its own result",
        Source::InlineAssembly => "comes from inline assembly",
        Source::Atomic => "comes from an atomic operation, in which threads take turns",
        Source::PrivateMemory => "is read from memory that may be each thread's own",
        Source::ThreadVariable => "uses a variable of which each thread has its own",
        _ => "is a source of divergence",
    }
}

impl FunctionUniformity {
    /// The value or branch that makes one of this function's diverge; `None` for a source.
    pub fn previous(&self, link: &Divergent) -> Option<&Divergent> {
        match link.cause {
            Cause::Source { .. } => None,
            Cause::Operand { operand } => self.values.get(operand),
            Cause::Join { branch } | Cause::Temporal { branch, .. } | Cause::Irreducible { branch } => {
                self.branches.get(branch)
            }
        }
    }

    /// Says why for people, in words that follow the link's own, such as "uses %id".
    pub fn explain(&self, link: &Divergent) -> String {
        let previous = self.previous(link).map_or("", |previous| &previous.name);
        match &link.cause {
            Cause::Source { source, callee: None } => wording(*source).to_owned(),
            Cause::Source { source, callee: Some(callee) } => format!("{} (@{callee})", wording(*source)),
            Cause::Operand { .. } => format!("uses {previous}"),
            Cause::Join { .. } => format!("is a phi where the paths from the branch in {previous} meet"),
            Cause::Temporal { value, .. } => {
                format!(
                    "uses {value} after its loop, which the branch in {previous} makes threads leave at different times"
                )
            }
            Cause::Irreducible { .. } => {
                format!("lies in an irreducible cycle, in which the branch in {previous} puts threads out of step")
            }
        }
    }

    pub(crate) fn new(name: &str, environment: &Environment, function: &Function, uniformity: &Uniformity) -> Self {
        let body = &function.body;
        let results = body.placed_insts().filter(|&inst| body[inst].ty != Type::VOID).map(Value::from);
        let all_values = body.params.keys().map(Value::from).chain(results);
        let values: Vec<_> = all_values.filter_map(|value| Some((value, uniformity.cause(value)?))).collect();
        let branch = |&block| Some((Value::from(block), uniformity.branch_cause(body, block)?));
        let branches: Vec<_> = body.layout.iter().filter_map(branch).collect();

        let (mut params, mut insts, mut blocks) = (SecondaryMap::new(), SecondaryMap::new(), SecondaryMap::new());
        for (index, (value, _)) in values.iter().enumerate().chain(branches.iter().enumerate()) {
            match value.kind() {
                ValueKind::Param(param) => params[param] = index,
                ValueKind::Inst(inst) => insts[inst] = index,
                ValueKind::Block(block) => blocks[block] = index,
                ValueKind::Constant(_) => {}
            }
        }
        let callee = |value: Value| {
            let call = value.as_inst().or_else(|| body.terminator(value.as_block()?))?;
            match environment.callee(function, call)? {
                Declaration::Function(callee) => Some(callee.name.to_string()),
                other => other.external_name().map(str::to_owned),
            }
        };
        let describe = |&(value, cause): &(Value, analysis::Cause)| Divergent {
            name: body.spelling(value).to_string(),
            is_branch: value.as_block().is_some(),
            cause: match cause {
                analysis::Cause::Source(source) => Cause::Source { source, callee: callee(value) },
                analysis::Cause::Operand(operand) => {
                    let param = operand.as_param().map(|param| params[param]);
                    Cause::Operand { operand: param.or(operand.as_inst().map(|inst| insts[inst])).unwrap_or_default() }
                }
                analysis::Cause::Join(branch) => Cause::Join { branch: blocks[branch] },
                analysis::Cause::Temporal { value, branch } => {
                    Cause::Temporal { value: body.spelling(value).to_string(), branch: blocks[branch] }
                }
                analysis::Cause::Irreducible(branch) => Cause::Irreducible { branch: blocks[branch] },
            },
        };
        Self {
            name: name.to_owned(),
            values: values.iter().map(describe).collect(),
            branches: branches.iter().map(describe).collect(),
            is_precise: uniformity.is_precise,
        }
    }
}
