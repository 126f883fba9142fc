//! HLSL: its resources at their bindings, its variables and its math.

use expect_test::expect;
use lowerdb::{Binary, BuildOptions, SpirvVersion};

use super::info;
use crate::support::llvm::tool;
use crate::support::path;
use crate::support::vulkan::{Bench, try_build};

const PRELUDE: &str = "typedef unsigned uint; typedef vector<float, 2> float2; typedef vector<float, 3> float3;
    typedef vector<int, 2> int2; typedef vector<half, 4> half4;
    #define MAIN(threads) [numthreads(threads, 1, 1)] void main(uint id : SV_DispatchThreadID)
    #define B(name) __builtin_hlsl_##name
    #define E(name) __builtin_hlsl_elementwise_##name\n";
const LEVELS: [&str; 2] = ["-O0", "-O2"];

#[track_caller]
fn try_shader(source: &str, level: &str) -> Result<Binary, String> {
    let flags = "-cc1 -xhlsl -std=hlsl202x -triple spirv1.6-unknown-vulkan1.3-compute -hlsl-entry main -fnative-half-type \
        -fnative-int16-type -emit-llvm -w -o - -";
    let text =
        tool("clang", &flags.split(' ').chain([level]).collect::<Vec<_>>(), format!("{PRELUDE}{source}")).success();
    let mut options = BuildOptions::default();
    options.spirv_version = Some(SpirvVersion::V1_6);
    try_build(&text, &options)
}

/// What `run` prints, which is the same at each level.
#[track_caller]
pub(super) fn output(source: &str, flags: &str) -> String {
    let [plain, optimized] = LEVELS.map(|level| {
        let finished = Bench::new(&try_shader(source, level).unwrap_or_else(|why| panic!("{level}: {why}"))).run(flags);
        assert_eq!(finished.stderr, "", "{level}");
        finished.success()
    });
    assert_eq!(plain, optimized);
    plain
}

const LAYOUTS: &str = "
    struct Odd { half low; float middle; double high; };
    struct Pair { float2 place; uint tags[2]; };
    cbuffer Frame : register(b0, space1) { float unused; float3 axis; float packed; float rows[2]; uint last; };
    StructuredBuffer<Pair> before : register(t1);
    RWStructuredBuffer<Pair> after : register(u2);
    RWStructuredBuffer<Odd> odd;
    MAIN(2) {
      Pair pair = before[id];
      pair.place += axis.yz * packed;
      pair.tags[id] = rows[id] + last;
      after[1 - id] = pair;
      odd[id].middle = odd[id].high + odd[id].low;
    }";

#[test]
fn buffers_have_their_layouts() {
    // `packed` fits behind `axis`, and each element of `rows` begins a row of its own.
    let frame = "--bind 1:0=u32:0,0,0,0,0,1065353216,1073741824,1092616192,1077936128,0,0,0,1082130432,100";
    let rest = "--bind 0:1=u32[]:0,0,5,6,0,0,7,8 --bind 0:2=u32[8] --bind 0:0=u16[]:15360,0,0,0,0,0,16384,16384,0,0,0,0,0,16400";
    let [x, y, three, six] = [10f32, 20.0, 3.0, 6.0].map(f32::to_bits);
    let expected = format!(
        "before = [0, 0, 5, 6, 0, 0, 7, 8]\nafter = [{x}, {y}, 7, 104, {x}, {y}, 103, 6]\n\
         odd = [15360, 0, {}, 0, 0, 0, 16384, 16384, 0, {}, 0, 0, 0, 16400]\n",
        three >> 16,
        six >> 16
    );
    assert_eq!(output(LAYOUTS, &format!("--global 2 {frame} {rest}")), expected);
}

#[test]
fn stated_offsets_implicit_bindings_and_the_size_of_a_buffer() {
    let source = "cbuffer Fixed : register(b1) { uint far : packoffset(c1.z); uint near : packoffset(c0.y); };
        RWByteAddressBuffer bytes; RWStructuredBuffer<uint> r;
        MAIN(1) { uint size; bytes.GetDimensions(size); r[0] = 1000 * size + 10 * far + near; }";
    let flags = "--global 1 --bind 0:0=hex:000000000000000000000000 --bind 0:1=u32:0,1,2,3,4,5,6 --bind 0:2=u32[1]";
    assert_eq!(output(source, flags), "r = [12061]\n");
}

#[test]
fn the_launch_information_lists_the_bindings() {
    let binary = try_shader(LAYOUTS, "-O2").unwrap();
    expect![[r#"
        [{"binding":0,"count":1,"descriptor":"storage_buffer","format":null,"is_writable":true,"members":[],"name":"odd","set":0,"stride":14},
        {"binding":1,"count":1,"descriptor":"storage_buffer","format":null,"is_writable":false,"members":[],"name":"before","set":0,"stride":16},
        {"binding":2,"count":1,"descriptor":"storage_buffer","format":null,"is_writable":true,"members":[],"name":"after","set":0,"stride":16},
        {"binding":0,"count":1,"descriptor":"uniform_buffer","format":null,"is_writable":false,"members":[{"name":"axis","offset":16},{"name":"packed","offset":28},{"name":"rows","offset":32},{"name":"last","offset":52}],"name":"Frame","set":1,"stride":56}]"#]]
        .assert_eq(&info(&binary)["kernels"][0]["bindings"].to_string().replace("},{\"binding", "},\n{\"binding"));
    let assembly = binary.assembly();
    assert!(assembly.contains("OpDecorate %Frame DescriptorSet 1") && assembly.contains("OpDecorate %after Binding 2"));
    assert!(!assembly.contains("PushConstant") && !assembly.contains("PhysicalStorageBuffer"));
}

#[test]
fn a_request_must_suit_the_bindings() {
    let bench = Bench::new(&try_shader(LAYOUTS, "-O2").unwrap());
    let (most, frame) = ("--global 2 --bind 0:0=u16[14] --bind 0:1=f32[8]", "--bind 1:0=f32[14]");
    let requests = [
        frame.to_owned(),
        format!("{frame} --bind 0:2=f32[7]"),
        format!("{frame} --bind 0:2=f32[8] --bind 0:2=f32[8]"),
        format!("{frame} --bind 0:2=f32[8] --offset 2"),
        format!("{frame} --bind 0:2=f32[8] --arg i32:1"),
        "--bind 0:2=f32[8] --bind 1:0=f32:1".to_owned(),
        "--bind 2=f32[8]".to_owned(),
        "--bind 0:2=null".to_owned(),
    ];
    let first_lines = requests
        .map(|flags| bench.run(&format!("{most} {flags}")).failure(2).lines().next().unwrap().to_owned() + "\n");
    expect![[r#"
        error: k.spv: the shader uses the binding 0:2 (after), and nothing is bound to it
        error: k.spv: the binding 0:2 (after) must have one or more elements of 16 bytes, and has 28
        error: k.spv: the binding 0:2 (after) takes 1 of the buffers, and got 2
        error: k.spv: a shader takes no offset
        error: k.spv: the kernel "main" takes 0 arguments, and got 1
        error: k.spv: the binding 1:0 (Frame) must have at least 56 bytes, and has 4
        error: invalid value '2=f32[8]' for '--bind <SET:BINDING=ARG>': give `SET:BINDING=ARG`, as in `0:1=f32[64]`
        error: invalid value '0:2=null' for '--bind <SET:BINDING=ARG>': a binding takes bytes, and neither `null` nor `local:`
    "#]].assert_eq(&first_lines.concat());
    let finished = bench.run(&format!("{most} {frame} --bind 0:2=f32[8] --bind 3:3=i32:1"));
    assert!(finished.status == Some(0) && finished.stderr.contains("does not use the binding 3:3"));
}

#[test]
fn typed_buffers_in_whole_and_in_part() {
    let source = "
        Buffer<float2> pairs : register(t0); RWBuffer<float3> triples : register(u1);
        RWBuffer<half4> halves : register(u2); RWBuffer<int2> ints : register(u3);
        MAIN(2) {
          triples[id] = float3(pairs[id], pairs.Load(1 - id).y);
          halves[id].y += 1;
          uint count; ints.GetDimensions(count);
          ints[id][id] -= count;
        }";
    let flags = "--global 2 --bind 0:0=f32:1,2,3,4 --bind 0:1=f32[8]:9 --bind 0:2=f16[8]:1,2,3,4 --bind 0:3=i32[6]:-1";
    let expected = "triples = [1.0, 2.0, 4.0, 9.0, 3.0, 4.0, 2.0, 9.0]\nhalves = [1.0, 3.0, 3.0, 4.0, 1.0, 3.0, 3.0, 4.0]\n\
        ints = [-4, -1, -1, -4, -1, -1]\n";
    assert_eq!(output(source, flags), expected);
}

#[test]
fn arrays_counters_and_a_choice_between_buffers() {
    let source = "
        RWStructuredBuffer<uint> some[3] : register(u0); RWStructuredBuffer<uint> open[] : register(u0, space1);
        RWStructuredBuffer<uint> left : register(u1), right : register(u2);
        AppendStructuredBuffer<uint> pushed : register(u3); ConsumeStructuredBuffer<uint> popped : register(u4);
        __attribute__((noinline)) uint far(uint index) { return right[index]; }
        MAIN(3) {
          some[id][0] = open[id & 1][0] + far(2);
          uint count, stride; left.GetDimensions(count, stride);
          if (id & 1) left[id] = count * 4; else right[id / 2] = count * 4;
          pushed.Append(5);
          if (id == 0) some[2][1] = popped.Consume();
        }";
    let flags = "--global 3 --bind 0:0=u32[1] --bind 0:0=u32[1] --bind 0:0=u32[2] --bind 1:0=u32:10 --bind 1:0=u32:20 \
        --bind 0:1=u32[2] --bind 0:2=u32[]:0,0,3 --bind 0:3=u32[4] --bind 0:4=u32:7,8,9 --bind 0:5=u32[1] --bind 0:6=u32[]:2";
    let expected = "some = [13]\nsome = [23]\nsome = [13, 8]\nleft = [0, 8]\nright = [8, 8, 3]\npushed = [5, 5, 5, 0]\n\
        pushed.counter = [3]\npopped.counter = [1]\n";
    assert_eq!(output(source, flags), expected);
}

#[test]
fn static_and_group_shared_variables() {
    let source = "
        RWStructuredBuffer<uint> out_ : register(u0); uint seed;
        static const uint squares[4] = {0, 1, 4, 9}; static uint own[2] = {seed, 3};
        groupshared uint tile[8];
        MAIN(4) {
          uint local[3] = {100, 200, 300};
          own[id & 1] += squares[id & 3]; local[id % 3] += own[0] + own[1];
          tile[id & 3] = local[id % 3];
          B(group_memory_barrier_with_group_sync)();
          out_[id] = tile[3 - (id & 3)] + tile[4 + (id & 3)];
          out_[id + 1000000] = out_[-1 - id];
        }";
    assert_eq!(
        output(source, "--global 8 --bind 0:0=u32[8] --bind 0:1=u32:10"),
        "out_ = [122, 317, 214, 113, 222, 117, 314, 213]\n"
    );
}

#[test]
fn math() {
    // `v` is (3, 4, 0), `x` is (1, 0, 0), and `n` is (-6, 40).
    let rows = [
        ("B(dot)(v, v)", 25.0),
        ("B(dot)(n, n)", 1636.0),
        ("B(normalize)(v).y", 0.8),
        ("B(crossf32)(v, x).z", -4.0),
        ("B(lerp)(v, x, x / 4).x", 2.5),
        ("B(step)(x, v).x + B(step)(v, x).x", 1.0),
        ("E(frac)(-v / 8).x", 0.625),
        ("E(saturate)(v).y + E(saturate)(-v).y", 1.0),
        ("E(clamp)(v, x, 2 * x).x", 2.0),
        ("E(clamp)(n, -(int2)5, (int2)5).x", -5.0),
        ("E(rsqrt)(v).y", 0.5),
        ("E(degrees)(E(radians)(v)).x", 3.0),
        ("E(sign)(-v).x + 4 * E(sign)(n).y + 16 * E(sign)(v).z", 3.0),
        ("E(firstbithigh)(n).x + 10 * E(firstbithigh)(n).y", 52.0),
        ("E(firstbitlow)(n).y + (int)E(firstbitlow)(n.x + 6)", 2.0),
        ("E(f16tof32)(0x3e00u + (uint)v.z)", 1.5),
        ("B(dot4add_i8packed)((uint)n.x, 0x01010102u, n.y)", 25.0),
        ("B(dot4add_u8packed)((uint)n.x, 0x102u, 1u)", 756.0),
        ("B(any)(v) + 2 * B(all)(v) + 4 * B(all)(n)", 5.0),
        ("E(isnan)(v).x + E(isinf)(v).x", 0.0),
        ("__builtin_spirv_length(v) + __builtin_spirv_distance(v, 3 * x)", 9.0),
        ("__builtin_spirv_reflect(v, x).x", -3.0),
        ("__builtin_spirv_refract(-x, x, 0.5f).x", -1.0),
        ("__builtin_spirv_faceforward(v, x, x).y", -4.0),
        ("__builtin_spirv_smoothstep(0 * v, 2 * v, v).x", 0.5),
    ];
    let lines: String =
        rows.iter().enumerate().map(|(index, row)| format!("results[{index}] = {};\n", row.0)).collect();
    let source = format!(
        "RWStructuredBuffer<float> results : register(u0); cbuffer Given : register(b1) {{ float3 v; float3 x; int2 n; }};
         MAIN(1) {{ {lines} }}"
    );
    let given = [3f32.to_bits(), 4f32.to_bits(), 0, 0, 1f32.to_bits(), 0, 0, 0, -6i32 as u32, 40]
        .map(|it| it.to_string())
        .join(",");
    for level in LEVELS {
        let flags = format!("--global 1 --bind 0:0=f32[{}] --bind 0:1=u32:{given}", rows.len());
        let printed = Bench::new(&try_shader(&source, level).unwrap()).run(&flags).success();
        let found: Vec<f32> = serde_json::from_str(printed.strip_prefix("results = ").unwrap()).unwrap();
        rows.iter()
            .zip(found)
            .for_each(|((row, expected), found)| assert!((found - expected).abs() < 1e-5, "{row}: {found}"));
    }
}

#[test]
fn what_cannot_be_bound_or_traced_is_refused() {
    let sources = [
        "StructuredBuffer<uint> a : register(t0); RWStructuredBuffer<uint> b : register(u0); MAIN(1) { b[0] = a[0]; }",
        "RWBuffer<double> wide; MAIN(1) { wide[0] = 1; }",
        "RWBuffer<uint> a; __attribute__((noinline)) void set(RWBuffer<uint> b) { b[0] = 1; } MAIN(1) { set(a); }",
        "struct S { uint n; __attribute__((noinline)) void bump() { ++n; } }; RWStructuredBuffer<S> s; MAIN(1) { s[0].bump(); }",
        "struct P { uint n; }; [[vk::push_constant]] P p; RWBuffer<uint> b; MAIN(1) { b[0] = p.n; }",
    ];
    let message = |source| {
        let refusals = try_shader(source, "-O0").unwrap_err();
        format!("{}\n", refusals.lines().next().unwrap().split_once(' ').unwrap().1)
    };
    expect![[r#"
        `a` and `b` both have binding 0 of set 0; give one another with `[[vk::binding]]`; reached from the kernel @main
        a typed buffer must hold numbers of 16 or 32 bits; use a structured one; reached from the kernel @main
        which resource this is cannot be told; name it directly, and not through a parameter or a local array; reached from the kernel @main, as in @main -> @_Z3setN4hlsl8RWBufferIjEE
        a resource, or a pointer into one or into a `static` variable, cannot be handed to this `call`; reached from the kernel @main
        push constants have no translation; put them in a constant buffer; reached from the kernel @main
    "#]].assert_eq(&sources.map(message).concat());
    let others = r#"target triple = "spirv-unknown-vulkan"
        define void @pixel() "hlsl.shader"="pixel" { ret void }
        define void @unsized() "hlsl.shader"="compute" { ret void }"#;
    expect![[r#"
        2:21 only a compute shader can be built, and this is for the stage "pixel"; reached from the kernel @pixel
        3:21 a shader must have `hlsl.numthreads`, and no parameters; reached from the kernel @unsized
    "#]]
    .assert_eq(&try_build(others, &BuildOptions::default()).unwrap_err());
}

#[test]
fn a_resource_that_contradicts_itself_is_refused() {
    let text = std::fs::read_to_string(path("examples/languages/drift.ll")).unwrap();
    let refusal = |old, new| try_build(&text.replace(old, new), &BuildOptions::default()).unwrap_err();
    assert!(refusal("addrspace(12)", "addrspace(10)").contains("must be in address space 12"));
    assert!(refusal("0, 0, 2, 3)", "0, 0, 2, 24)").contains("is not a resource that lowerdb knows"));
}
