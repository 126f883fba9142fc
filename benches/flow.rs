//! Each analysis of control flow and the structurizer, as plain functions on one large function of each shape.

#[path = "../tests/suite/support/alone.rs"]
mod alone;
#[path = "support/analyses.rs"]
mod analyses;
#[path = "../tests/suite/support/large.rs"]
mod large;

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lowerdb_analysis::{Cycles, PostDominators, Regions, Subject, Uniformity};
use lowerdb_ir::{Cfg, Dominators, Types};
use lowerdb_target::{Rules, Target};
use lowerdb_transform::{Coverage, structurize};

use analyses::Analyses;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BLOCKS: usize = 10_000;

fn flow(criterion: &mut Criterion) {
    let (types, environment) = (&Types::default(), &alone::environment());
    for (name, shape) in large::SHAPES {
        let function = &alone::parse(&large::function(BLOCKS, shape), types);
        let (subject, body) =
            (Subject { types, rules: Rules::of(Target::Amdgpu), environment, function }, &function.body);
        let mut group = criterion.benchmark_group(format!("flow/{name}"));
        group.throughput(Throughput::Elements(BLOCKS as u64)).sample_size(10);
        group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
        macro_rules! measure {
            ($name:literal, $work:expr) => {
                group.bench_function($name, |bencher| bencher.iter(|| $work))
            };
        }
        let analyses @ Analyses { cfg, dominators, cycles, .. } = &Analyses::of(subject);
        let post_dominators = &PostDominators::of(cfg, &body.layout);
        measure!("cfg", Cfg::of(body));
        measure!("dominators", Dominators::of(cfg));
        measure!("post_dominators", PostDominators::of(cfg, &body.layout));
        measure!("cycles", Cycles::of(cfg, dominators));
        measure!("regions", Regions::of(cfg, dominators, post_dominators));
        measure!("uniformity", Uniformity::of(subject, cfg, dominators, cycles));
        measure!("structurize", structurize(subject, analyses, Coverage::All).unwrap());
        measure!("structurize_divergent", structurize(subject, analyses, Coverage::Divergent).unwrap());
        group.finish();
    }
}

criterion_group!(benches, flow);
criterion_main!(benches);
