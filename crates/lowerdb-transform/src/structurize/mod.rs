//! The `structurize` pass: rewrites control flow into sequences, ifs, and loops whose one exit is at their latch.
//!
//! No instruction is copied or moved. An edge that breaks the nesting is led through `Flow` blocks instead, which let
//! each thread on when it has come to the block that it was heading for. The steps are:
//!
//! 1. [`prepare`] leaves a reducible graph of two-way branches with one return.
//! 2. [`pieces`] collapses what is structured already, so that it stays as it is.
//! 3. [`nesting`] gives each piece its place under its dominator, or behind the loop that it leaves.
//! 4. [`routing`] adds the `Flow` blocks, from the inside out.
//! 5. [`rewiring`] makes the new edges real, and [`values`] finds the phis that they need.

mod draft;
mod inputs;
mod irreducible;
mod nesting;
mod pieces;
mod prepare;
mod refusals;
mod rewiring;
mod routes;
mod routing;
mod scopes;
mod switches;
mod tokens;
mod uses;
mod values;

use lowerdb_analysis::{Cycles, PostDominators, Regions, Subject, Uniformity};
use lowerdb_ir::{Cfg, Dominators, Function, Op};

use crate::Refusal;
use draft::Draft;
pub use refusals::may_refuse_to_structurize;
use routing::Router;
use scopes::Scopes;

/// Which regions are rewritten.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Coverage {
    #[default]
    All,
    /// The others keep their shape, and their branches get `!structurizecfg.uniform`.
    Divergent,
}

/// The analyses of the function as it is given. The pass asks only for those that it needs.
pub trait FlowAnalyses {
    fn cfg(&self) -> &Cfg;
    fn dominators(&self) -> &Dominators;
    fn cycles(&self) -> &Cycles;
    fn regions(&self) -> &Regions;
    fn uniformity(&self) -> &Uniformity;
}

/// Without control flow there is nothing to structurize.
pub fn has_control_flow(Function { body, .. }: &Function) -> bool {
    let ends_plainly =
        || body.terminator(body.entry()).is_some_and(|it| matches!(body[it].op, Op::Ret | Op::Unreachable));
    body.layout.len() > 1 || !ends_plainly()
}

pub fn structurize(
    subject: Subject,
    analyses: &dyn FlowAnalyses,
    coverage: Coverage,
) -> Result<Option<Function>, Refusal> {
    refusals::check_terminators(&subject.function.body)?;
    let body = &subject.function.body;
    let given_scopes = || Scopes::divergent(body, analyses.dominators(), analyses.regions(), analyses.uniformity());
    if pieces::is_structured(body, analyses.cfg(), analyses.dominators()) {
        let unmarked = if coverage == Coverage::All { Vec::new() } else { given_scopes().unmarked(subject.function) };
        return Ok((!unmarked.is_empty()).then(|| {
            let mut draft = Draft::new(subject);
            scopes::mark_uniform(&mut draft, &unmarked);
            draft.function
        }));
    }

    let mut draft = Draft::new(subject);
    let has_escaping_tokens = tokens::isolate_escaping_uses(&mut draft, analyses);
    let graph = prepare::prepare(&mut draft, analyses)?;
    let (cfg, dominators) = (&*graph.cfg, &*graph.dominators);
    let scopes = match coverage {
        Coverage::All => Scopes::whole(dominators),
        Coverage::Divergent if !draft.is_changed => given_scopes(),
        Coverage::Divergent => {
            let function = &draft.function;
            let regions = Regions::of(cfg, dominators, &PostDominators::of(cfg, &function.body.layout));
            let uniformity =
                Uniformity::of(Subject { function, ..subject }, cfg, dominators, &Cycles::of(cfg, dominators));
            Scopes::divergent(&function.body, dominators, &regions, &uniformity)
        }
    };
    let unmarked = scopes.unmarked(&draft.function);
    scopes::mark_uniform(&mut draft, &unmarked);

    let token_users = has_escaping_tokens.then(|| tokens::users(&draft.function.body));
    let mut router = Router::new(&mut draft, cfg, dominators, token_users);
    scopes.inner_first().for_each(|scope| router.route(scope));
    let routes = router.finish();
    rewiring::rewire(&mut draft, routes, cfg, dominators)?;
    Ok(draft.is_changed.then(|| draft.finish()))
}
