//! Flattening and the expansion of each kind of memory intrinsic, as plain functions on one large input.

#[path = "../tests/suite/support/alone.rs"]
mod alone;
#[path = "../tests/suite/support/facts.rs"]
mod facts;

use std::sync::Arc;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lowerdb_analysis::{FlatType, RangeFacts, Subject};
use lowerdb_ir::{Declaration, Digested, ModuleFacts, Type, TypeData, Types};
use lowerdb_target::{Rules, Target, implied_data_layout};
use lowerdb_transform::expand_memory_intrinsics;

use facts::Facts;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const COUNT: usize = 10_000;
const RECORD: &str = "{ i8, <3 x float>, [4 x i16], ptr }";
/// A name, an intrinsic, and its arguments.
const CALLS: [(&str, &str, &str); 5] = [
    ("typed copy", "memcpy", "ptr %record, ptr align 16 %b, i64 48"),
    ("chunked copy", "memcpy", "ptr align 8 %a, ptr align 8 %b, i64 64"),
    ("typed fill", "memset", "ptr %record, i8 %byte, i64 48"),
    ("run-time copy", "memcpy", "ptr align 8 %a, ptr align 8 %b, i64 %n"),
    ("run-time move", "memmove", "ptr align 8 %a, ptr align 8 %b, i64 %n"),
];

fn memory(criterion: &mut Criterion) {
    let (types, ranges) = (&Types::default(), &RangeFacts::default());
    let facts = &Facts::new(types, &implied_data_layout("nvptx64").unwrap());
    let mut group = criterion.benchmark_group("memory");
    group.throughput(Throughput::Elements(COUNT as u64)).sample_size(10);
    group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));

    let million = types.intern(TypeData::Array { element: Type::FLOAT, length: 1_000_000 });
    let fields = [Type::I8, types.tuple(&[Type::I16, Type::DOUBLE]), million, types.pointer(0)];
    let wide = types.tuple(&fields.repeat(COUNT / fields.len()));
    group
        .bench_function("flatten", |bencher| bencher.iter(|| FlatType::of(types, &facts.layout, facts, wide).unwrap()));

    for (name, intrinsic, arguments) in CALLS {
        let calls = format!("call void @llvm.{intrinsic}({arguments}, i1 false)\n").repeat(COUNT);
        let text = format!(
            "define void @f(ptr %a, ptr %b, i64 %n, i8 %byte) {{ %record = alloca {RECORD} {calls} ret void }}"
        );
        let (function, mut environment) = (&alone::parse(&text, types), alone::environment());
        let (digest, value) =
            (environment.module.digest, Declaration::Intrinsic { name: format!("llvm.{intrinsic}").into() });
        environment.symbols = [Arc::new(Digested { digest, value })].into();
        let value = ModuleFacts { data_layout: facts.layout.clone(), ..ModuleFacts::default() };
        environment.module = Arc::new(Digested { digest, value });
        let subject = Subject { types, rules: Rules::of(Target::Nvptx), environment: &environment, function };
        group.bench_function(name, |bencher| {
            bencher.iter(|| expand_memory_intrinsics(subject, facts, || ranges).unwrap().unwrap())
        });
    }
    group.finish();
}

criterion_group!(benches, memory);
criterion_main!(benches);
