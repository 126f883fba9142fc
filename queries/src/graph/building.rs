//! The sealed queries from a function to its fragment of SPIR-V.

use std::sync::Arc;

use lowerdb_analysis::MemoryIntrinsic;
use lowerdb_spirv::{Api, Context, Fragment, Machine, Role, ShaderAnalyses, function_fragment};
use lowerdb_target::Dialect;
use lowerdb_transform::{Refusal, names_trap};

use super::analyses::Queries;
use super::keys::Variant;
use super::parsing::parse;
use super::steps::Step;
use super::{Db, Stage, TypeQueries, Unit, query_span, source_stage};

/// At `-O0` a handle lies in an `alloca` whose address lies in another. Each round of promotion undoes one such level.
const MAX_PROMOTIONS: usize = 16;

/// `None` if the function has errors, or its module cannot be built at all.
#[salsa::tracked(no_eq)]
pub(super) fn fragment<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Option<Arc<Fragment>> {
    let _span = query_span!("fragment", db, unit.body(db));
    translate(db, unit, Role::OWN)
}

/// By role. As a second argument of a query, a role would be interned with the unit and outlive it.
#[salsa::tracked]
pub(super) fn variants<'db>(db: &'db dyn Db, unit: Unit<'db>) -> [Variant<'db>; Role::COUNT] {
    let _span = query_span!("variants", db, unit.body(db));
    Role::each().map(|role| Variant::new(db, unit, role))
}

/// The same as [`fragment`] in any other role.
#[salsa::tracked(no_eq)]
pub(super) fn variant_fragment<'db>(db: &'db dyn Db, variant: Variant<'db>) -> Option<Arc<Fragment>> {
    let _span = query_span!("variant_fragment", db, variant.unit(db).body(db));
    translate(db, variant.unit(db), variant.role(db))
}

fn translate<'db>(db: &'db dyn Db, unit: Unit<'db>, role: Role) -> Option<Arc<Fragment>> {
    let (source, body) = (source_stage(db, unit)?, unit.body(db));
    let machine = Machine::of(&body.source(db).environment.module, Api::of(source.target(db))?).ok()?;
    let context = Context { types: db.types(), facts: &TypeQueries::new(db, machine.layout, None), machine };
    Some(Arc::new(match prepare(db, source, machine, role) {
        Ok(stage) => stage.with_subject(db, |subject| function_fragment(context, subject, &Queries(db, stage), role)),
        Err(Refusal { inst, message }) => {
            let is_kernel = !role.contains(Role::CALLED) && parse(db, body).is_kernel;
            Fragment::refused(machine, &source.function(db).header.global, is_kernel, Some(*inst), message.clone())
        }
    }))
}

/// Runs the passes that SPIR-V needs, whichever ones the options name. OpenCL can copy memory, but not fill or move it.
fn prepare<'db>(db: &'db dyn Db, source: Stage<'db>, machine: Machine, role: Role) -> Result<Stage<'db>, &'db Refusal> {
    let (parsed, environment) = (parse(db, source.body(db)), &source.body(db).source(db).environment);
    let (is_vulkan, mut stage) = (machine.api == Api::Vulkan, source.modernized(db)?);
    let mut intrinsics = environment.symbols.iter().filter_map(|it| MemoryIntrinsic::declared(it));
    let expands_memory = intrinsics.any(|it| is_vulkan || !it.is_plain_copy());
    let promotions = match machine.dialect {
        _ if !parsed.has_allocas => 0,
        Dialect::Shader => MAX_PROMOTIONS,
        // OpenCL could not store its narrow pointers.
        Dialect::Amdgpu => 1,
        _ => is_vulkan.into(),
    };
    let early = [
        (role.contains(Role::TRAPS) || names_trap(environment)).then_some(Step::UnwindTraps),
        expands_memory.then_some(Step::MemIntrinsics),
    ];
    stage = early.into_iter().flatten().try_fold(stage, |stage, step| stage.next(db, step))?;
    // A pass that changes nothing gives the same stage, whose query then has its answer.
    stage = (0..promotions).try_fold(stage, |stage, _| stage.next(db, Step::PromoteAllocas))?;
    let has_tokens = || {
        let mut names = environment.symbols.iter().filter_map(|it| it.external_name());
        names.any(|name| name.starts_with("llvm.experimental.convergence."))
    };
    let late = [
        (expands_memory || parsed.types(db, source.body(db)).needs_legalizing(source.target(db)))
            .then_some(Step::LegalizeTypes),
        (is_vulkan && parsed.has_control_flow && (machine.dialect.is_vendors() || has_tokens()))
            .then_some(Step::PinConvergence),
    ];
    stage = late.into_iter().flatten().try_fold(stage, |stage, step| stage.next(db, step))?;
    let is_structured = !is_vulkan || Queries(db, stage).constructs().is_some();
    if is_structured { Ok(stage) } else { stage.next(db, Step::Structurize) }
}
