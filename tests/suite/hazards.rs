//! The warnings of `check`: each is given for the fault, and none for the idioms that look like it.

use expect_test::expect;
use lowerdb::{Database, Module, Options};

use crate::support::folder::Folder;
use crate::support::{NVPTX, counting, describe, kernels, large, llvm, load};

fn with_hazards() -> Options {
    let mut options = Options::default();
    (options.hazards, options.passes) = (true, Some(Vec::new()));
    options
}

fn warnings(text: &str) -> String {
    let (db, module) = load(text, with_hazards());
    describe(&db, module)
}

/// Each once, in the order of the module.
fn functions_warned_of(db: &Database, module: Module) -> Vec<String> {
    let mut names: Vec<_> = db.diagnostics(module).into_iter().map(|it| it.function.unwrap()).collect();
    names.dedup();
    names
}

/// The kernels that are named `bad_*` must have a warning, and no others.
#[track_caller]
fn assert_finds_the_bad(source: &str, flags: &str) {
    let (db, module) = load(&llvm::clang(source, flags), with_hazards());
    let name = |function: &str| function.trim_start_matches("__clang_ocl_kern_imp_").to_owned();
    let mut found: Vec<_> = functions_warned_of(&db, module).iter().map(|it| name(it)).collect();
    // Without optimization values pass through memory, which hides some faults.
    let is_bad =
        |name: &String| name.starts_with("bad_") || name.starts_with("optimized_bad_") && !flags.contains("-O0");
    let mut expected: Vec<_> = db.functions(module).map(name).filter(is_bad).collect();
    for names in [&mut found, &mut expected] {
        names.sort();
        names.dedup();
    }
    assert!(expected.len() >= 3);
    assert_eq!(found, expected, "{flags}\n{}", describe(&db, module));
}

#[test]
fn opencl_kernels_are_judged_alike_on_each_target() {
    for target in ["spirv64", "nvptx64-nvidia-nvcl", "amdgcn-amd-amdhsa -nogpulib"] {
        for level in ["-O0", "-O2"] {
            assert_finds_the_bad(
                include_str!("../hazards/barriers.cl"),
                &format!("-x cl -cl-std=CL2.0 --target={target} {level}"),
            );
        }
    }
}

#[test]
fn cuda_kernels_may_part_between_warps_and_trap() {
    for level in ["-O0", "-O2"] {
        let flags = "-x cuda --offload-device-only -nogpuinc -nogpulib --offload-arch=sm_80 --cuda-feature=+ptx80";
        assert_finds_the_bad(include_str!("../hazards/warps.cu"), &format!("{flags} {level}"));
    }
}

fn guarded(bound: &str, condition: &str, call: &str) -> String {
    format!(
        "{NVPTX}define ptx_kernel void @k(ptr %p, i32 %n) {bound} {{
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %old = atomicrmw add ptr %p, i32 1 monotonic
  %some = icmp {condition}
  br i1 %some, label %then, label %end
then:
  {call}
  br label %end
end:
  ret void
}}
declare void @marked() convergent
declare void @blanket() convergent \"no-trapping-math\"=\"true\"
declare void @plain()
define void @waits() {{ call void @llvm.amdgcn.s.barrier() ret void }}
"
    )
}

#[test]
fn a_warning_names_the_branch_and_what_it_depends_on() {
    let calls = [
        "call void @llvm.nvvm.barrier0()",
        "call void @llvm.spv.group.memory.barrier.with.group.sync()",
        "call void @llvm.nvvm.bar.warp.sync(i32 -1)",
        "call void @llvm.nvvm.wgmma.fence.sync.aligned()",
        "call void @marked()",
        "call void @waits()",
    ];
    let mut found = calls.map(|call| warnings(&guarded("", "ult i32 %id, %n", call))).concat();
    found += &warnings(&guarded("", "eq i32 %old, %n", calls[0]));
    expect![[r#"
        9:3 <call void @llvm.nvvm.barrier0()> warning: every thread of the group must reach this barrier, but the branch in %entry is divergent: it depends on the thread's id %id
        9:3 <call void @llvm.spv.group.memory.barrier.with.group.sync()> warning: every thread of the group must reach this barrier, but the branch in %entry is divergent: it depends on the thread's id %id
        9:3 <call void @llvm.nvvm.bar.warp.sync(i32 -1)> warning: the mask of this convergent call names every thread of the wave, but the branch in %entry is divergent: it depends on the thread's id %id
        9:3 <call void @llvm.nvvm.wgmma.fence.sync.aligned()> warning: every thread of the wave must make this convergent call, but the branch in %entry is divergent: it depends on the thread's id %id
        9:3 <call void @marked()> warning: this call is convergent, but the branch in %entry is divergent: it depends on the thread's id %id
        9:3 <call void @waits()> warning: every thread of the group must reach the barrier within this call, but the branch in %entry is divergent: it depends on the thread's id %id
        9:3 <call void @llvm.nvvm.barrier0()> warning: every thread of the group must reach this barrier, but the branch in %entry is divergent: it depends on the atomic operation %old
    "#]].assert_eq(&found);
}

#[test]
fn a_call_that_takes_whichever_threads_are_there_is_no_hazard() {
    for call in [
        "call void @blanket()",
        "call void @plain()",
        "call i64 @llvm.amdgcn.ballot.i64(i1 true) convergent",
        "call i32 @llvm.dx.wave.reduce.sum.i32(i32 %id) convergent",
        "call void @llvm.nvvm.bar.warp.sync(i32 65535)",
        "call void @llvm.nvvm.barrier.cta.sync.aligned.count(i32 1, i32 64)",
        "call void @llvm.nvvm.barrier.cta.sync.all(i32 0)",
    ] {
        assert_eq!(warnings(&guarded("", "ult i32 %id, %n", call)), "");
    }
}

#[test]
fn a_comparison_is_reported_only_if_the_launch_bounds_decide_it() {
    let (bound, barrier) = ("\"nvvm.maxntid\"=\"128\"", "call void @llvm.nvvm.barrier0()");
    let found = ["ult i32 %id, 128", "eq i32 200, %id"].map(|condition| warnings(&guarded(bound, condition, barrier)));
    expect![[r#"
        6:3 <%some = icmp ult i32 %id, 128> warning: the kernel's launch bounds make this comparison always true: %id is in [0, 128)
        6:3 <%some = icmp eq i32 200, %id> warning: the kernel's launch bounds make this comparison always false: %id is in [0, 128)
    "#]].assert_eq(&found.concat());
    for condition in ["ult i32 %id, 127", "ult i32 %id, %n", "ult i32 %id, 1024", "sge i32 %id, 0", "eq i32 1, 1"] {
        assert_eq!(warnings(&guarded(bound, condition, "")), "", "{condition}");
    }
    let assumed = guarded(bound, "ult i32 %id, 200", "call void @llvm.assume(i1 %some)");
    let [passed, failed] = ["uge", "ult"].map(|it| guarded(bound, &format!("{it} i32 %id, 200"), "unreachable"));
    assert_eq!([assumed, passed, failed].map(|text| warnings(&text).lines().count()), [0, 0, 1]);
}

#[test]
fn a_barrier_in_a_callee_comes_and_goes_without_a_new_look_at_the_caller() {
    let text = guarded("", "ult i32 %id, %n", "call void @outer()")
        + "define void @outer() { call void @outer() call void @waits() ret void }";
    let mut db = counting();
    let module = db.add_module(text.clone() + &kernels(300)[NVPTX.len()..], with_hazards());
    assert_eq!(functions_warned_of(&db, module), ["k"]);
    let mut edit = |old: &str, new: &str| {
        db.take_statistics();
        let at = text.find(old).unwrap();
        db.edit(module, at..at + old.len(), new).unwrap();
        let (names, statistics) = (functions_warned_of(&db, module), db.take_statistics());
        assert!(statistics.checked == 1 && statistics.validated < 3 * 256, "{statistics:?}");
        (names, statistics.executed.contains_key("waiting_functions"))
    };
    assert_eq!(edit("ret void }\ndefine", "ret voi  }\ndefine"), (vec!["k".into(), "waits".into()], false));
    assert_eq!(edit("s.barrier() ret void", "s.nothing() ret void"), (vec![], true));
}

#[test]
fn only_check_reports_them_and_from_its_cache_too() {
    let folder = Folder::new();
    folder.write("k.ll", guarded("", "ult i32 %id, %n", "call void @waits()"));
    for _ in 0..2 {
        let finished = folder.run("check k.ll --message-format short --cache-dir cache --stats stats");
        assert!(finished.stderr.starts_with("k.ll:9:3: warning: every thread") && finished.status == Some(0));
    }
    assert_eq!(folder.json_lines("stats")[1]["checked"], 0);
    assert_eq!(folder.run("lower k.ll --passes none --cache-dir cache").stderr, "");
}

#[test]
fn a_huge_function_gets_a_few_warnings() {
    for (name, shape) in large::SHAPES {
        let function = large::function(20_000, shape)
            .replace("(i32 %v0) {\nb0:", "() { b0: %v0 = atomicrmw add ptr null, i32 1 monotonic");
        let count =
            warnings(&format!("{NVPTX}{}", function.replace("\n  br ", "\n  call void @llvm.nvvm.barrier0()\n  br ")))
                .lines()
                .count();
        // Of a graph that is too tangled to follow, nothing is evident.
        assert!(count == 20 || count == 0 && name != "short circuits", "{name}: {count}");
    }
}
