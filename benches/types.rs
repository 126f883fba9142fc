//! Type actions and the legalization of each kind of action, as plain functions on one large input.

#[path = "../tests/suite/support/alone.rs"]
mod alone;
#[path = "support/analyses.rs"]
mod analyses;
#[path = "../tests/suite/support/facts.rs"]
mod facts;

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lowerdb_analysis::{RangeFacts, Subject, TypeAction};
use lowerdb_ir::{Shape, Types};
use lowerdb_target::{Rules, Target};
use lowerdb_transform::legalize_types;

use analyses::Analyses;
use facts::Facts;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const COUNT: u32 = 10_000;
/// A name, a target, and the type and operation of a chain of instructions.
const CHAINS: [(&str, Target, &str, &str); 9] = [
    ("promote", Target::Dxil, "i24", "sdiv"),
    ("expand a sum", Target::Dxil, "i128", "add"),
    ("expand a product", Target::Dxil, "i128", "mul"),
    ("expand a long product", Target::Dxil, "i256", "mul"),
    ("expand a division", Target::Dxil, "i128", "udiv"),
    ("soften", Target::Dxil, "bfloat", "fadd"),
    ("scalarize", Target::Dxil, "<4 x float>", "fmul"),
    ("split", Target::Vulkan, "<16 x float>", "fmul"),
    ("widen", Target::OpenCl, "<7 x float>", "fmul"),
];

fn types(criterion: &mut Criterion) {
    let (types, ranges, environment) = (&Types::default(), &RangeFacts::default(), &alone::environment());
    let mut group = criterion.benchmark_group("types");
    group.throughput(Throughput::Elements(COUNT.into())).sample_size(10);
    group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));

    let vector = |number| types.vector(types.int(1 + number / 50), Shape::fixed(1 + number % 50));
    let (vectors, facts): (Vec<_>, _) = ((0..COUNT).map(vector).collect(), &Facts::new(types, ""));
    let action = |&ty| TypeAction::of(types, &Rules::of(facts.target).types, facts, ty);
    group.bench_function("actions", |bencher| bencher.iter(|| vectors.iter().map(action).collect::<Vec<_>>()));

    for (name, target, ty, operation) in CHAINS {
        let chain: String = (0..COUNT).map(|it| format!("%v{} = {operation} {ty} %v{it}, %b\n", it + 1)).collect();
        let text = format!("define {ty} @f({ty} %v0, {ty} %b) {{ {chain} ret {ty} %v{COUNT} }}");
        let (function, mut facts) = (&alone::parse(&text, types), Facts::new(types, ""));
        facts.target = target;
        let subject = Subject { types, rules: Rules::of(target), environment, function };
        let flow = &Analyses::of(subject);
        group.bench_function(name, |bencher| {
            bencher.iter(|| legalize_types(subject, &facts, flow, &|| ranges).unwrap().unwrap())
        });
    }
    group.finish();
}

criterion_group!(benches, types);
criterion_main!(benches);
