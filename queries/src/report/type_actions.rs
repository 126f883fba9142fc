use std::fmt;

use lowerdb_analysis::TypeFacts;
use lowerdb_ir::{Type, Types};
use rustc_hash::FxHashSet;

use crate::{Target, printable};

/// What a target makes of the types of values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeActions {
    /// Whose rules these are.
    pub target: Target,
    /// Each once, in the order of first mention. The members of a struct or array that is flattened follow it.
    pub types: Vec<TypeChain>,
}

/// The way from one type to legal ones.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeChain {
    /// As it is spelled, with any `%`.
    pub name: String,
    /// The type's own step, and then those of the results that are not legal yet. Members have chains of their own.
    pub steps: Vec<TypeStep>,
    /// The legal values that stand for one of the type, the lowest bits and the first lanes first. It is empty for a
    /// type that is scalable or too large.
    pub registers: Vec<TypeCount>,
}

/// One action on one type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeStep {
    /// The type before the step.
    pub from: String,
    /// What is done to it.
    pub action: Action,
    /// The types after it, in order; none if it is legal or unsupported.
    pub to: Vec<TypeCount>,
}

/// Some values of one type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeCount {
    /// As it is spelled.
    pub ty: String,
    /// At least 1.
    pub count: u64,
}

/// A step towards the types that a target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Action {
    /// The target has the type.
    Legal,
    /// An integer, or each lane of a vector, is held in a wider one.
    Promote,
    /// An integer is held in several words.
    Expand,
    /// A float, or each lane of a vector, is held in an integer of the same width.
    Soften,
    /// A vector is held lane by lane.
    Scalarize,
    /// A vector is held in several shorter ones.
    Split,
    /// A vector is held in a longer one.
    Widen,
    /// A struct or an array is held member by member.
    Flatten,
    /// A scalable vector, which `legalize-types` refuses.
    Unsupported,
}

impl Action {
    /// In lower case, as `analyze type-actions` writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Legal => "legal",
            Self::Promote => "promote",
            Self::Expand => "expand",
            Self::Soften => "soften",
            Self::Scalarize => "scalarize",
            Self::Split => "split",
            Self::Widen => "widen",
            Self::Flatten => "flatten",
            Self::Unsupported => "unsupported",
        }
    }

    fn of(action: lowerdb_analysis::Action) -> Self {
        use lowerdb_analysis::Action as Inner;
        match action {
            Inner::Legal => Self::Legal,
            Inner::Promote(_) => Self::Promote,
            Inner::Expand(_) => Self::Expand,
            Inner::Soften(_) => Self::Soften,
            Inner::Scalarize => Self::Scalarize,
            Inner::Split { .. } => Self::Split,
            Inner::Widen(_) => Self::Widen,
            Inner::Flatten => Self::Flatten,
            Inner::Unsupported => Self::Unsupported,
        }
    }
}

impl TypeActions {
    pub(crate) fn new(
        types: &Types,
        target: Target,
        facts: &dyn TypeFacts,
        mentioned: impl DoubleEndedIterator<Item = Type>,
    ) -> Self {
        let (mut pending, mut seen, mut chains) =
            (mentioned.rev().collect::<Vec<_>>(), FxHashSet::default(), Vec::new());
        while let Some(ty) = pending.pop() {
            if seen.insert(ty) {
                let chain = TypeChain::new(types, facts, ty);
                if chain.steps[0].action == Action::Flatten {
                    pending.extend(facts.action(ty).action.results(types, ty).iter().rev().map(|member| member.0));
                }
                chains.push(chain);
            }
        }
        Self { target, types: chains }
    }
}

impl TypeChain {
    pub(crate) fn new(types: &Types, facts: &dyn TypeFacts, ty: Type) -> Self {
        let (mut steps, mut pending) = (Vec::new(), vec![ty]);
        while let Some(from) = pending.pop() {
            let inner = facts.action(from).action;
            let (action, results) = (Action::of(inner), inner.results(types, from));
            if action == Action::Legal && from != ty {
                continue;
            }
            if action != Action::Flatten {
                pending.extend(results.iter().rev().map(|result| result.0));
            }
            steps.push(TypeStep { from: types.display(from).to_string(), action, to: counted(types, &results) });
        }
        let registers: Vec<_> = facts.action(ty).registers.iter().flatten().map(|register| (register.ty, 1)).collect();
        Self { name: types.display(ty).to_string(), steps, registers: counted(types, &registers) }
    }
}

/// Joins neighbours of one type.
fn counted(types: &Types, values: &[(Type, u64)]) -> Vec<TypeCount> {
    let runs = values.chunk_by(|one, next| one.0 == next.0);
    runs.map(|run| TypeCount { ty: types.display(run[0].0).to_string(), count: run.iter().map(|it| it.1).sum() })
        .collect()
}

/// The outcome, and a line for each step, for people.
impl fmt::Display for TypeChain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = printable(&self.name);
        match self.steps.first().map_or(Action::Legal, |step| step.action) {
            action @ (Action::Legal | Action::Unsupported) => return write!(f, "{name}: {}", action.name()),
            _ if self.registers.is_empty() => write!(f, "{name}: unsupported")?,
            _ => write!(f, "{name}: held in {}", sum(&self.registers))?,
        }
        self.steps
            .iter()
            .try_for_each(|it| write!(f, "\n  {} {} to {}", it.action.name(), printable(&it.from), sum(&it.to)))
    }
}

fn sum(values: &[TypeCount]) -> String {
    let term = |it: &TypeCount| match it.count {
        1 => printable(&it.ty).to_string(),
        count => format!("{count} x {}", printable(&it.ty)),
    };
    values.iter().map(term).collect::<Vec<_>>().join(" + ")
}
