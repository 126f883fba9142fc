//! Each target's type actions, and their report.

use expect_test::expect;
use lowerdb::{Action, Error, Options, Target, TypeActions};

use crate::support::process::piped;
use crate::support::{for_target, load};

fn actions(target: Target, ty: &str) -> TypeActions {
    let (db, module) = load(&format!("define void @f({ty} %value) {{ ret void }}"), for_target(target));
    db.type_actions(module, None).unwrap()
}

/// The actions in order, and what holds a value in the end.
fn chain(target: Target, ty: &str) -> String {
    let chain = actions(target, ty).types.remove(0);
    let steps: Vec<_> = chain.steps.iter().map(|step| step.action.name()).collect();
    let registers: Vec<_> = chain.registers.iter().map(|it| format!("{}*{}", it.count, it.ty)).collect();
    format!("{}: {}", steps.join(" "), registers.join(" "))
}

#[test]
fn each_step_is_the_first_that_applies() {
    use Target::{Amdgpu, Dxil, Nvptx, OpenCl, Vulkan};
    for (target, ty, expected) in [
        (Dxil, "i1", "legal: 1*i1"),
        (Dxil, "i3", "promote: 1*i16"),
        (Vulkan, "i3", "promote: 1*i8"),
        (Dxil, "i33", "promote: 1*i64"),
        (Dxil, "i65", "promote expand: 2*i64"),
        (Dxil, "i192", "expand: 3*i64"),
        (Nvptx, "bfloat", "legal: 1*bfloat"),
        (Amdgpu, "bfloat", "soften: 1*i16"),
        (Dxil, "x86_fp80", "soften promote expand: 2*i64"),
        (OpenCl, "<1 x float>", "scalarize: 1*float"),
        (Dxil, "<2 x i8>", "scalarize promote: 2*i16"),
        (Vulkan, "<2 x ptr>", "scalarize: 2*ptr"),
        (Vulkan, "<2 x i128>", "scalarize expand: 4*i64"),
        (Vulkan, "<9 x half>", "split scalarize: 2*<4 x half> 1*half"),
        (Vulkan, "<3 x i24>", "promote: 1*<3 x i32>"),
        (OpenCl, "<7 x i1>", "widen: 1*<8 x i1>"),
        (OpenCl, "<5 x float>", "split scalarize: 1*<4 x float> 1*float"),
        (Amdgpu, "<4 x i1>", "scalarize: 4*i1"),
        (Amdgpu, "<11 x float>", "legal: 1*<11 x float>"),
        (Amdgpu, "<3 x bfloat>", "soften widen: 1*<4 x i16>"),
        (Amdgpu, "<23 x double>", "split widen: 1*<16 x double> 1*<8 x double>"),
        (Nvptx, "<3 x i8>", "widen: 1*<4 x i8>"),
        (Nvptx, "<6 x i8>", "split promote: 1*<4 x i8> 1*<2 x i16>"),
        (Dxil, "{ i32, [9 x float] }", "legal: 1*{ i32, [9 x float] }"),
        (Dxil, "{ i8, [9 x float], [2 x i8] }", "flatten: 1*i16 1*[9 x float] 2*i16"),
        (Dxil, "<vscale x 2 x i8>", "unsupported: "),
    ] {
        assert_eq!(chain(target, ty), expected, "{ty} on {target}");
    }
}

#[test]
fn every_chain_ends_in_legal_types_that_hold_every_bit() {
    let bits = |ty: &str| match ty.trim_matches(['<', '>']).split_once(" x i") {
        Some((lanes, bits)) => lanes.parse::<u64>().unwrap() * bits.parse::<u64>().unwrap(),
        None => ty[1..].parse().unwrap(),
    };
    for (&target, width) in Target::ALL.iter().flat_map(|it| [1, 5, 8, 16, 24, 32, 64, 100].map(|width| (it, width))) {
        for ty in (1..70).map(|lanes| format!("<{lanes} x i{width}>")) {
            let registers = actions(target, &ty).types.remove(0).registers;
            assert!(registers.iter().all(|it| actions(target, &it.ty).types[0].steps[0].action == Action::Legal));
            assert!(registers.iter().map(|it| it.count * bits(&it.ty)).sum::<u64>() >= bits(&ty), "{ty} on {target}");
        }
    }
}

const MODULE: &str = "target triple = \"spirv-unknown-vulkan\"
    %\"pair\\1B\" = type { i65, i32 }
    define i32 @f(%\"pair\\1B\" %p, <7 x i3> %v) {
      %s = shufflevector <7 x i3> %v, <7 x i3> %v, <1 x i32> zeroinitializer
      ret i32 0
    }
    define void @g(<vscale x 1 x i8> %v, [999999 x i3] %a) { ret void }
    define void @empty() { ret void }";

#[test]
fn the_report() {
    let analyze = |flags: &str| piped(format!("analyze type-actions - {flags}").trim(), MODULE).success();
    expect![[r#"
        %"pair\1B": held in 2 x i64 + i32
          flatten %"pair\1B" to i65 + i32
        i65: held in 2 x i64
          promote i65 to i128
          expand i128 to 2 x i64
        i32: legal
        <7 x i3>: held in <4 x i8> + <3 x i8>
          promote <7 x i3> to <7 x i8>
          split <7 x i8> to <4 x i8> + <3 x i8>
        <1 x i3>: held in i8
          scalarize <1 x i3> to i3
          promote i3 to i8
        <vscale x 1 x i8>: unsupported
        [999999 x i3]: unsupported
          flatten [999999 x i3] to 999999 x i3
        i3: held in i8
          promote i3 to i8
    "#]]
    .assert_eq(&analyze(""));
    expect![[r#"
        {"target":"vulkan","types":[{"name":"<vscale x 1 x i8>","steps":[{"from":"<vscale x 1 x i8>","action":"unsupported","to":[]}],"registers":[]},{"name":"[999999 x i3]","steps":[{"from":"[999999 x i3]","action":"flatten","to":[{"type":"i3","count":999999}]}],"registers":[]},{"name":"i3","steps":[{"from":"i3","action":"promote","to":[{"type":"i8","count":1}]}],"registers":[{"type":"i8","count":1}]}]}
    "#]].assert_eq(&analyze("--function g --format json"));
    assert_eq!(analyze("--function empty"), "no function has a value\n");
}

#[test]
fn it_needs_a_target_and_sound_functions() {
    let (db, module) = load(MODULE.split_once('\n').unwrap().1, Options::default());
    assert_eq!(db.type_actions(module, None), Err(Error::NoTarget { triple: None }));
    let (db, module) = load(&MODULE.replace("ret i32 0", "ret i8 0"), Options::default());
    assert_eq!([None, Some("g")].map(|name| db.type_actions(module, name).err()), [Some(Error::Invalid), None]);
}
