//! Each analysis of control flow and the structurizer, as plain functions on one large function of each shape.

#[path = "../tests/suite/support/alone.rs"]
mod alone;
#[path = "../tests/suite/support/large.rs"]
mod large;

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lowerdb_analysis::{Cycles, PostDominators, Regions, Subject, Uniformity};
use lowerdb_ir::{Cfg, Dominators, Types};
use lowerdb_target::{Rules, Target};
use lowerdb_transform::{Coverage, FlowAnalyses, structurize};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BLOCKS: usize = 10_000;

struct Analyses {
    cfg: Cfg,
    dominators: Dominators,
    cycles: Cycles,
    regions: Regions,
    uniformity: Uniformity,
}

impl FlowAnalyses for Analyses {
    fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    fn dominators(&self) -> &Dominators {
        &self.dominators
    }

    fn cycles(&self) -> &Cycles {
        &self.cycles
    }

    fn regions(&self) -> &Regions {
        &self.regions
    }

    fn uniformity(&self) -> &Uniformity {
        &self.uniformity
    }
}

fn flow(criterion: &mut Criterion) {
    let (types, environment) = (&Types::default(), &alone::environment());
    for (name, shape) in large::SHAPES {
        let function = &alone::parse(&large::function(BLOCKS, shape), types);
        let (subject, body) =
            (Subject { types, rules: Rules::of(Target::Amdgpu), environment, function }, &function.body);
        let mut group = criterion.benchmark_group(format!("flow/{name}"));
        group.throughput(Throughput::Elements(BLOCKS as u64)).sample_size(10);
        group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
        // Measures some work, and gives its result.
        macro_rules! measured {
            ($name:literal, $work:expr) => {{
                group.bench_function($name, |bencher| bencher.iter(|| $work));
                $work
            }};
        }
        let cfg = measured!("cfg", Cfg::of(body));
        let dominators = measured!("dominators", Dominators::of(&cfg));
        let post_dominators = measured!("post_dominators", PostDominators::of(&cfg, &body.layout));
        let cycles = measured!("cycles", Cycles::of(&cfg, &dominators));
        let regions = measured!("regions", Regions::of(&cfg, &dominators, &post_dominators));
        let uniformity = measured!("uniformity", Uniformity::of(subject, &cfg, &dominators, &cycles));
        let analyses = Analyses { cfg, dominators, cycles, regions, uniformity };
        measured!("structurize", structurize(subject, &analyses, Coverage::All).unwrap());
        measured!("structurize_divergent", structurize(subject, &analyses, Coverage::Divergent).unwrap());
        group.finish();
    }
}

criterion_group!(benches, flow);
criterion_main!(benches);
