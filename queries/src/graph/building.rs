//! The sealed queries from a function to its fragment of SPIR-V.

use std::sync::Arc;

use lowerdb_analysis::MemoryIntrinsic;
use lowerdb_spirv::{Api, Context, Fragment, Machine, Role, ShaderAnalyses, function_fragment};
use lowerdb_transform::{Coverage, Refusal};

use super::analyses::Queries;
use super::keys::Step;
use super::parsing::parse;
use super::{Db, Stage, TypeQueries, Unit, query_span, source_stage};

/// `None` if the function has errors, or its module cannot be built at all.
#[salsa::tracked(no_eq)]
pub(super) fn fragment<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Arc<Fragment>> {
    let _span = query_span!("fragment", db, unit.body(db));
    translate(db, unit, Role::Own)
}

/// The same for a kernel that is called.
#[salsa::tracked(no_eq)]
pub(super) fn called_kernel<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Arc<Fragment>> {
    let _span = query_span!("called_kernel", db, unit.body(db));
    translate(db, unit, Role::CalledKernel)
}

fn translate<'db>(db: &'db dyn Db, unit: Unit<'db>, role: Role) -> Option<Arc<Fragment>> {
    let (source, body) = (source_stage(db, unit)?, unit.body(db));
    let machine = Machine::of(&body.source(db).environment.module, Api::of(source.target(db))?).ok()?;
    let context = Context { types: db.types(), facts: &TypeQueries::new(db, machine.layout, None), machine };
    Some(Arc::new(match prepare(db, source, machine.api) {
        Ok(stage) => stage.with_subject(db, |subject| function_fragment(context, subject, &Queries(db, stage), role)),
        Err(Refusal { inst, message }) => {
            let is_kernel = role == Role::Own && parse(db, body).is_kernel;
            Fragment::refused(machine.api, &source.function(db).header.global, is_kernel, Some(*inst), message.clone())
        }
    }))
}

/// Runs the passes that SPIR-V needs, whichever ones the options name. OpenCL can copy memory, but not fill or move it.
fn prepare<'db>(db: &'db dyn Db, source: Stage<'db>, api: Api) -> Result<Stage<'db>, &'db Refusal> {
    let (parsed, is_vulkan) = (parse(db, source.body(db)), api == Api::Vulkan);
    let symbols = source.body(db).source(db).environment.symbols.iter();
    let expands_memory =
        symbols.filter_map(|it| MemoryIntrinsic::declared(it)).any(|it| is_vulkan || !it.is_plain_copy());
    let legalizes = expands_memory || parsed.types.needs_legalizing(source.target(db));
    let steps = [
        expands_memory.then_some(Step::MemIntrinsics),
        (is_vulkan && parsed.has_allocas).then_some(Step::PromoteAllocas),
        legalizes.then_some(Step::LegalizeTypes),
    ];
    let stage = steps.into_iter().flatten().try_fold(source.modernized(db)?, |stage, step| stage.next(db, step))?;
    let is_structured = !is_vulkan || Queries(db, stage).constructs().is_some();
    if is_structured { Ok(stage) } else { stage.next(db, Step::Structurize(Coverage::All)) }
}
