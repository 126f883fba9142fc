//! LLVM's instructions and intrinsics give, on a device, the bytes that `lli` gives.

use std::fmt::Write;

use crate::support::device::Device;
use crate::support::llvm::tool;
use crate::support::opencl::{build, fixture, words};

/// The module has no triple, and a kernel `@k` that takes a buffer of zeros. Gives the first word that differs.
fn first_difference(devices: &[Device], text: &str, word_count: usize) -> Option<(Device, usize, u32, u32)> {
    let main = format!(
        r#"@buffer = addrspace(1) global [{word_count} x i32] zeroinitializer, align 128
        @format = constant [4 x i8] c"%u \00"
        declare i32 @printf(ptr, ...)
        define i32 @main() {{
          call void @k(ptr addrspace(1) @buffer)
          br label %print
        print:
          %index = phi i32 [ 0, %0 ], [ %next, %print ]
          %place = getelementptr i32, ptr addrspace(1) @buffer, i32 %index
          %word = load i32, ptr addrspace(1) %place
          call i32 (ptr, ...) @printf(ptr @format, i32 %word)
          %next = add i32 %index, 1
          %is.done = icmp eq i32 %next, {word_count}
          br i1 %is.done, label %done, label %print
        done:
          ret i32 0
        }}"#
    );
    let printed = tool("lli", &[], &(text.replace("spir_kernel ", "") + &main)).success();
    let expected: Vec<u32> = printed.split_whitespace().map(|word| word.parse().unwrap()).collect();
    assert!(expected.len() == word_count && expected.iter().any(|&word| word != 0));
    devices.iter().find_map(|&device| {
        let found = words(&device.launch(text, &["k"], [1, 1], &vec![0; 4 * word_count]).buffers[0]);
        (0..word_count).map(|index| (device, index, found[index], expected[index])).find(|it| it.2 != it.3)
    })
}

#[test]
fn odd_memory_and_odd_signatures() {
    assert_eq!(first_difference(&Device::ALL, &fixture("memory.ll"), 128), None);
}

#[test]
fn an_array_too_long_for_one_constant() {
    let elements: Vec<_> = (0..70_000).map(|index| format!("i8 {}", index % 251)).collect();
    let text = format!(
        "@table = internal addrspace(2) constant {{ i16, [70000 x i8] }} {{ i16 1, [70000 x i8] [{}] }}
        define spir_kernel void @k(ptr addrspace(1) %out) {{
          %zero = load i64, ptr addrspace(1) %out
          %index = add i64 %zero, 65533
          %place = getelementptr {{ i16, [70000 x i8] }}, ptr addrspace(2) @table, i64 0, i32 1, i64 %index
          call void @llvm.memcpy.p1.p2.i64(ptr addrspace(1) %out, ptr addrspace(2) %place, i64 16, i1 false)
          ret void
        }}\n",
        elements.join(", ")
    );
    assert_eq!(first_difference(&Device::ALL, &text, 4), None);
}

/// Runs each row on every pair of edge values. In a row, `T` is the type and `%a`, `%b` and `%c` are its values; `B` is
/// as many booleans and `I` as many `i32`. A row's lines end in `;`, and its last gives `%r` of the type before `=`.
fn compare_rows(devices: &[Device], edges: &[u64], ty: &str, rows: &[String]) {
    let (lanes, lane) = ty.trim_matches(['<', '>']).split_once(" x ").unwrap_or(("", ty));
    let around = |lane: &str| if lanes.is_empty() { lane.to_owned() } else { format!("<{lanes} x {lane}>") };
    let bits = match lane {
        "float" => "i32",
        "double" => "i64",
        _ => lane,
    };
    let (count, listed) = (edges.len(), edges.iter().map(|edge| format!("i64 {edge}")).collect::<Vec<_>>().join(", "));
    let mut text = format!(
        "@edges = internal addrspace(2) constant [{} x i64] [{listed}, {listed}]
        define spir_kernel void @k(ptr addrspace(1) %out) {{
          br label %pair
        pair:
          %pair.index = phi i32 [ 0, %0 ], [ %next, %pair ]
          %a.index = udiv i32 %pair.index, {count}
          %b.index = urem i32 %pair.index, {count}
          %sum = add i32 %a.index, %b.index
          %c.index = urem i32 %sum, {count}\n",
        2 * count
    );
    for name in ["%a", "%b", "%c"] {
        let (narrowing, wide, narrow) = (if bits == "i64" { "bitcast" } else { "trunc" }, around("i64"), around(bits));
        _ = writeln!(text, "{name}.place = getelementptr i64, ptr addrspace(2) @edges, i32 {name}.index");
        _ = writeln!(text, "{name}.wide = load {wide}, ptr addrspace(2) {name}.place, align 8");
        _ = writeln!(
            text,
            "{name}.bits = {narrowing} {wide} {name}.wide to {narrow}\n{name} = bitcast {narrow} {name}.bits to {ty}"
        );
    }
    for (number, row) in rows.iter().enumerate() {
        let spelled = row.replace("%r", &format!("%r{number}")).replace("%t", &format!("%t{number}."));
        let spelled =
            spelled.replace('T', ty).replace('B', &around("i1")).replace('I', &around("i32")).replace('E', lane);
        let spelled = if lanes.is_empty() { without_splats(&spelled) } else { spelled };
        let place = format!("ptr addrspace(1) %place{number}");
        let spelled = spelled.replace("@P", &place);
        let (before, last) = spelled.rsplit_once(';').unwrap_or(("", &spelled));
        let (result, operation) = last.split_once('=').unwrap();
        let result = result.trim();
        _ = writeln!(
            text,
            "%row{number} = getelementptr [{} x [32 x i8]], ptr addrspace(1) %out, i32 {number}, i32 %pair.index",
            count * count
        );
        _ = writeln!(text, "%place{number} = getelementptr i8, ptr addrspace(1) %row{number}, i32 0");
        _ = writeln!(text, "{}\n%r{number} = {operation}", before.replace(';', "\n"));
        // A NaN's sign and payload are left open.
        _ = match result.contains("float") || result.contains("double") {
            true => writeln!(
                text,
                "%nan{number} = fcmp uno {result} %r{number}, %r{number}
                %kept{number} = select {} %nan{number}, {result} zeroinitializer, {result} %r{number}
                store {result} %kept{number}, {place}",
                if result.starts_with('<') { around("i1") } else { "i1".into() }
            ),
            false => writeln!(text, "store {result} %r{number}, {place}"),
        };
    }
    _ = write!(text, "%next = add i32 %pair.index, 1\n%is.done = icmp eq i32 %next, {}\n", count * count);
    text += "br i1 %is.done, label %done, label %pair\ndone:\nret void\n}\n";
    if let Some((device, index, found, expected)) = first_difference(devices, &text, 8 * count * count * rows.len()) {
        let (row, pair) = (index / (8 * count * count), index / 8 % (count * count));
        let (a, b) = (edges[pair / count], edges[pair % count]);
        panic!("`{}` on {ty} from {a:#x} and {b:#x} gives {found:#x}, not {expected:#x}, under {device:?}", rows[row]);
    }
}

/// `2` for each `splat (i64 2)`.
fn without_splats(row: &str) -> String {
    let mut pieces = row.split("splat (");
    pieces.next().unwrap().to_owned()
        + &pieces.map(|it| it.split_once(' ').unwrap().1.replacen(')', "", 1)).collect::<String>()
}

fn each(names: &str, row: &str) -> Vec<String> {
    names.split(' ').map(|name| row.replace('$', name)).collect()
}

#[test]
fn integers() {
    let edges = [0, 1, 7, 0x7f, 0x80, 0xffff, 0x7fff_ffff, 0x8000_0000, 0x1234_5678_9abc_de21, 1 << 63, u64::MAX];
    let on_booleans = [
        each("add sub mul and or xor", "T = $ T %a, %b"),
        each("eq ne ugt uge ult ule sgt sge slt sle", "%t0 = icmp $ T %a, %b; I = sext B %t0 to I"),
        each("smin smax umin umax", "T = call T @llvm.$(T %a, T %b)"),
        each("scmp ucmp", "I = call I @llvm.$(T %a, T %b)"),
    ];
    let others = [
        each("udiv urem sdiv srem", "%t0 = lshr T %b, splat (E 2); %t1 = or T %t0, splat (E 1); T = $ T %a, %t1"),
        each("shl lshr ashr", "%t0 = and T %b, splat (E 7); T = $ T %a, %t0"),
        each("sshl ushl", "%t0 = and T %b, splat (E 7); T = call T @llvm.$.sat(T %a, T %t0)"),
        each("sadd uadd ssub usub", "T = call T @llvm.$.sat(T %a, T %b)"),
        each(
            "sadd uadd ssub usub smul umul",
            "%t0 = call { T, B } @llvm.$.with.overflow(T %a, T %b); %t1 = extractvalue { T, B } %t0, 0;
            %t2 = extractvalue { T, B } %t0, 1; %t3 = sext B %t2 to T; T = xor T %t1, %t3",
        ),
        each("abs ctlz cttz", "T = call T @llvm.$(T %a, i1 false)"),
        each("ctpop bitreverse bswap", "T = call T @llvm.$(T %a)"),
        each("fshl fshr", "T = call T @llvm.$(T %a, T %b, T %c)"),
        each("fshl fshr", "T = call T @llvm.$(T %a, T %a, T %b)"),
    ];
    let reductions = each("add mul and or xor smin smax umin umax", "E = call E @llvm.vector.reduce.$(T %a)");
    let atomics = [
        each(
            "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat",
            "store T %a, @P; %t0 = atomicrmw $ @P, T %b monotonic;
            %t1 = load atomic T, @P acquire, align 8; T = sub T %t1, %t0",
        ),
        each(
            "seq_cst",
            "store atomic T %a, @P release, align 8; %t0 = cmpxchg @P, T %b, T %c monotonic $;
            fence syncscope(\"workgroup\") $;
            %t1 = extractvalue { T, i1 } %t0, 1; %t2 = load T, @P; %t3 = zext i1 %t1 to T; T = add T %t2, %t3",
        ),
    ];
    compare_rows(&Device::ALL, &edges, "i64", &[on_booleans.concat(), others.concat(), atomics.concat()].concat());
    compare_rows(
        &Device::ALL,
        &edges,
        "<3 x i16>",
        &[on_booleans.concat(), others.concat(), reductions.clone()].concat(),
    );
    let to_floats = each("sitofp uitofp", "<4 x float> = $ T %a to <4 x float>");
    let on_lanes = reductions.iter().map(|row| row.replacen("E =", "%t0 =", 1) + "; i8 = zext i1 %t0 to i8").collect();
    compare_rows(&Device::ALL, &edges, "<4 x i1>", &[on_booleans.concat(), on_lanes, to_floats].concat());
}

#[test]
fn floats() {
    let values = [0.0, -0.0, 1.5, -2.5, 3e9, -1e30, 2.5e-40, 1e-310, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let rows = [
        each("fadd fsub fmul fdiv frem", "T = $ T %a, %b"),
        each(
            "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true",
            "%t0 = fcmp $ T %a, %b; I = zext B %t0 to I",
        ),
        each("fabs floor ceil trunc rint nearbyint round roundeven sqrt canonicalize", "T = call T @llvm.$(T %a)"),
        each("minimum maximum minimumnum maximumnum copysign", "T = call T @llvm.$(T %a, T %b)"),
        each("minnum maxnum", "%t0 = call T @llvm.$(T %a, T %b); T = fadd T %t0, zeroinitializer"),
        each("fma", "T = call T @llvm.$(T %a, T %b, T %c)"),
        each("fptosi fptoui", "I = call I @llvm.$.sat(T %a)"),
        each("3 4 24 96 264 516 1 2 1023 0 411", "%t0 = call B @llvm.is.fpclass(T %a, i32 $); I = zext B %t0 to I"),
        each("-3 200", "T = call T @llvm.ldexp(T %a, I splat (i32 $))"),
        each("0 1", "%t0 = call { T, T } @llvm.modf(T %a); T = extractvalue { T, T } %t0, $"),
        each("0", "%t0 = call { T, I } @llvm.frexp(T %a); T = extractvalue { T, I } %t0, $"),
    ];
    let atomics = each(
        "xchg fadd fsub fmaximum fminimum",
        "store T %a, @P; %t0 = atomicrmw $ @P, T %b acq_rel; T = load atomic T, @P monotonic, align 8",
    );
    let reductions = [
        each("fadd fmul", "E = call E @llvm.vector.reduce.$(E 1.0, T %a)"),
        each("fmaximum fminimum", "E = call E @llvm.vector.reduce.$(T %a)"),
    ];
    // lavapipe flushes subnormal numbers.
    let normal = values.map(|it| if it != 0.0 && it.abs() < 1e-38 { 3e-7 } else { it });
    for (device, values) in [(Device::OpenCl, values), (Device::Vulkan, normal)] {
        compare_rows(&[device], &values.map(f64::to_bits), "double", &[rows.concat(), atomics.clone()].concat());
        let singles = values.map(|it| (it as f32).to_bits().into());
        compare_rows(&[device], &singles, "<4 x float>", &[rows.concat(), reductions.concat()].concat());
    }
}

#[test]
fn what_is_frozen_spoils_nothing() {
    let text = "define spir_kernel void @k(ptr addrspace(1) %out) {
          %zeros = load <2 x i32>, ptr addrspace(1) %out
          %open = shufflevector <2 x i32> %zeros, <2 x i32> poison, <2 x i32> <i32 poison, i32 3>
          %far = or <2 x i32> %zeros, splat (i32 64)
          %shifted = shl <2 x i32> splat (i32 1), %far
          %both = xor <2 x i32> %open, %shifted
          %frozen = freeze <2 x i32> %both
          %low = and <2 x i32> %frozen, splat (i32 255)
          %whole = or <2 x i32> %low, splat (i32 511)
          store <2 x i32> %whole, ptr addrspace(1) %out
          ret void
        }\n";
    assert_eq!(first_difference(&Device::ALL, text, 2), None);
    assert!(!build(text).assembly().contains("OpUndef"));
}
