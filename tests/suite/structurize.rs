//! The structurizer on chosen functions: the form of its output, what survives, and what it refuses.

use std::num::NonZeroUsize;

use expect_test::{Expect, expect};
use lowerdb::{Config, Database, Error, Options, Target};

use crate::support::{AMDGPU, counting, describe, large, llvm, load, lower, programs, structurizing};

/// The first function of the output, without blank lines. LLVM must accept all of it.
#[track_caller]
fn structurized(text: &str, options: Options) -> String {
    let lowered = lower(&format!("{AMDGPU}{text}"), options);
    llvm::normal_form(&lowered);
    let function = &lowered[lowered.find("define").unwrap()..];
    function[..function.find("\n}").unwrap()].replace("\n\n", "\n") + "\n}\n"
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&structurized(text, structurizing(false)));
}

#[test]
fn self_checking_programs_still_pass() {
    for (source, target) in
        programs("structurize").iter().zip([Target::Amdgpu, Target::Dxil, Target::Vulkan].iter().cycle())
    {
        let mut options = Options::default();
        options.target = Some(*target);
        let lowered = lower(source, options);
        assert!(lowered.contains("Flow"), "{source}");
        llvm::tool("lli", &[], &lowered).success();
    }
}

const WHILE_LOOP: &str = "define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) noinline optnone {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done, !prof !1
body:
  %next = add i32 %i, 1
  br label %head, !llvm.loop !0
done:
  store i32 %i, ptr addrspace(1) %p
  ret void
}
!0 = distinct !{!0}
!1 = !{!\"branch_weights\", i32 9, i32 1}";

#[test]
fn a_loop_gets_a_latch_that_takes_over_its_hints() {
    check(
        WHILE_LOOP,
        expect![[r#"
        define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) noinline optnone {
        entry:
          br label %head
        head:
          %i = phi i32 [ 0, %entry ], [ %0, %Flow ]
          %more = icmp ult i32 %i, %n
          br i1 %more, label %body, label %Flow, !prof !1
        body:
          %next = add i32 %i, 1
          br label %Flow
        Flow:
          %0 = phi i32 [ poison, %head ], [ %next, %body ]
          br i1 %more, label %head, label %done, !llvm.loop !0
        done:
          store i32 %i, ptr addrspace(1) %p
          ret void
        }
    "#]],
    );
}

#[test]
fn amdgpu_skips_uniform_regions_unless_passes_are_named() {
    let skipped = structurized(WHILE_LOOP, Options::default());
    expect![[r#"
        define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %n) noinline optnone {
        entry:
          br label %head
        head:
          %i = phi i32 [ 0, %entry ], [ %next, %body ]
          %more = icmp ult i32 %i, %n
          br i1 %more, label %body, label %done, !prof !1, !structurizecfg.uniform !{}
        body:
          %next = add i32 %i, 1
          br label %head, !llvm.loop !0, !structurizecfg.uniform !{}
        done:
          store i32 %i, ptr addrspace(1) %p
          ret void
        }
    "#]]
    .assert_eq(&skipped);
    assert_eq!(structurized(WHILE_LOOP, structurizing(true)), skipped);
    assert_eq!(
        structurized(
            &format!("{skipped}!0 = distinct !{{!0}}\n!1 = !{{!\"branch_weights\", i32 9, i32 1}}"),
            structurizing(true)
        ),
        skipped
    );
    assert!(structurized(&WHILE_LOOP.replace("amdgpu_kernel ", ""), Options::default()).contains("Flow"));
    for (target, is_structurized) in Target::ALL.iter().zip([false, false, true, false, true]) {
        let mut options = Options::default();
        options.target = Some(*target);
        assert_eq!(structurized(WHILE_LOOP, options).contains("Flow"), is_structurized, "{target}");
    }
}

#[test]
fn structured_parts_of_another_function_keep_their_edges() {
    check(
        "define i32 @f(i1 %a, i1 %b, i1 %Flow, i1 %\"Flow1\") {
entry:
  br i1 %a, label %loop, label %second
second:
  br i1 %b, label %loop, label %done
loop:
  br i1 %Flow, label %left, label %right
left:
  br label %latch
right:
  br label %latch
latch:
  %side = phi i32 [ 1, %left ], [ 2, %right ]
  br i1 %Flow1, label %done, label %loop
done:
  %result = phi i32 [ 0, %second ], [ %side, %latch ]
  ret i32 %result
}",
        expect![[r#"
            define i32 @f(i1 %a, i1 %b, i1 %Flow, i1 %"Flow1") {
            entry:
              br i1 %a, label %Flow2, label %second
            second:
              br label %Flow2
            Flow2:
              %0 = phi i1 [ true, %entry ], [ %b, %second ]
              br i1 %0, label %loop, label %done
            loop:
              br i1 %Flow, label %left, label %right
            left:
              br label %latch
            right:
              br label %latch
            latch:
              %side = phi i32 [ 1, %left ], [ 2, %right ]
              br i1 %"Flow1", label %done, label %loop
            done:
              %result = phi i32 [ %side, %latch ], [ 0, %Flow2 ]
              ret i32 %result
            }
        "#]],
    );
}

#[test]
fn a_switch_shares_its_weights_among_its_tests() {
    check(
        "define i32 @f(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 1, label %low  i8 2, label %low  i8 -7, label %low  i8 9, label %high ], !prof !0
low:
  ret i32 1
high:
  ret i32 2
other:
  ret i32 3
}
!0 = !{!\"branch_weights\", !\"expected\", i32 1, i32 4000000000, i32 4000000000, i32 8, i32 16}",
        expect![[r#"
            define i32 @f(i8 %x) {
            entry:
              %0 = icmp eq i8 %x, -7
              %1 = sub i8 %x, 1
              %2 = icmp ule i8 %1, 1
              %3 = or i1 %0, %2
              br i1 %3, label %low, label %Case, !prof !{!"branch_weights", !"expected", i32 -294967292, i32 8}
            Case:
              %4 = icmp eq i8 %x, 9
              br i1 %4, label %high, label %other, !prof !{!"branch_weights", !"expected", i32 16, i32 1}
            low:
              br label %Return
            high:
              br label %Return
            other:
              br label %Return
            Return:
              %5 = phi i32 [ 1, %low ], [ 2, %high ], [ 3, %other ]
              ret i32 %5
            }
        "#]],
    );
}

#[test]
fn a_switch_needs_no_test_for_an_unreachable_default() {
    check(
        "define i32 @f(i200 %x) {
entry:
  switch i200 %x, label %never [ i200 0, label %done  i200 1267650600228229401496703205376, label %big ]
big:
  br label %done
never:
  unreachable
done:
  %result = phi i32 [ 1, %entry ], [ 2, %big ]
  ret i32 %result
}",
        expect![[r#"
            define i32 @f(i200 %x) {
            entry:
              %0 = icmp eq i200 %x, 0
              br i1 %0, label %done, label %big
            big:
              br label %done
            done:
              %result = phi i32 [ 1, %entry ], [ 2, %big ]
              ret i32 %result
            }
        "#]],
    );
}

#[test]
fn an_irreducible_cycle_gets_one_header() {
    check(
        "define i32 @f(i1 %a, i1 %b) {
entry:
  br i1 %a, label %one, label %two
one:
  %x = phi i32 [ 1, %entry ], [ %y, %two ]
  br label %two
two:
  %y = phi i32 [ 2, %entry ], [ %x, %one ]
  br i1 %b, label %one, label %done
done:
  ret i32 %y
}",
        expect![[r#"
            define i32 @f(i1 %a, i1 %b) {
            entry:
              br i1 %a, label %Dispatch, label %Flow
            Flow:
              br label %Dispatch
            Dispatch:
              %0 = phi i32 [ 0, %entry ], [ 1, %one ], [ 0, %two ], [ 1, %Flow ]
              %y = phi i32 [ 1, %entry ], [ %y, %one ], [ %y, %two ], [ 2, %Flow ]
              %1 = icmp eq i32 %0, 0
              br i1 %1, label %one, label %two
            one:
              br label %Dispatch
            two:
              br i1 %b, label %Dispatch, label %done
            done:
              ret i32 %y
            }
        "#]],
    );
}

#[test]
fn an_endless_loop_in_an_arm_gets_an_exit_that_is_never_taken() {
    check(
        "define i32 @f(i1 %a) {
entry:
  br i1 %a, label %spin, label %done
spin:
  br label %spin
done:
  ret i32 7
}",
        expect![[r#"
            define i32 @f(i1 %a) {
            entry:
              br i1 %a, label %spin, label %done
            spin:
              br label %Flow
            Flow:
              br i1 true, label %spin, label %Return
            done:
              br label %Return
            Return:
              ret i32 7
            }
        "#]],
    );
}

#[test]
fn locations_and_weights_survive_and_debug_records_cause_no_phi() {
    let text = "define void @f(ptr %p, i1 %a, i1 %b) !dbg !2 {
entry:
  br label %head
head:
  br i1 %a, label %body, label %early, !dbg !4
body:
  %kept = load i32, ptr %p
  %unused = load i32, ptr %p
  br i1 %b, label %head, label %late, !dbg !5, !prof !8
early:
  ret void, !dbg !4
late:
    #dbg_value(i32 %kept, !6, !DIExpression(), !5)
    #dbg_value(!DIArgList(i32 %unused), !6, !DIExpression(DW_OP_LLVM_arg, 0), !5)
  store i32 %kept, ptr %p
  ret void, !dbg !5
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!7}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: \"f.c\", directory: \"\")
!2 = distinct !DISubprogram(name: \"f\", type: !3, spFlags: DISPFlagDefinition, unit: !0)
!3 = !DISubroutineType(types: !{})
!4 = !DILocation(line: 4, scope: !2)
!5 = !DILocation(line: 5, scope: !2)
!6 = !DILocalVariable(name: \"v\", scope: !2)
!7 = !{i32 2, !\"Debug Info Version\", i32 3}
!8 = !{!\"branch_weights\", i32 3, i32 1}";
    check(
        text,
        expect![[r#"
        define void @f(ptr %p, i1 %a, i1 %b) !dbg !2 {
        entry:
          br label %head
        head:
          br i1 %a, label %body, label %Flow1, !dbg !4
        body:
          %kept = load i32, ptr %p
          %unused = load i32, ptr %p
          br i1 %b, label %Flow1, label %Flow, !dbg !5, !prof !8
        Flow:
          br label %Flow1
        Flow1:
          %0 = phi i32 [ poison, %head ], [ %kept, %body ], [ %kept, %Flow ]
          %1 = phi i1 [ false, %head ], [ true, %body ], [ false, %Flow ]
          br i1 %1, label %head, label %Flow2, !dbg !5
        Flow2:
          br i1 %a, label %late, label %early
        early:
          br label %Return, !dbg !4
        late:
            #dbg_value(i32 %0, !6, !DIExpression(), !5)
            #dbg_value(!DIArgList(i32 poison), !6, !DIExpression(DW_OP_LLVM_arg, 0), !5)
          store i32 %0, ptr %p
          br label %Return, !dbg !5
        Return:
          ret void
        }
    "#]],
    );
}

#[test]
fn a_path_out_of_a_loop_stays_inside_while_it_uses_the_loops_token() {
    check(
        "define void @f(i1 %a, i1 %b) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  %inner = call token @llvm.experimental.convergence.loop() [ \"convergencectrl\"(token %outer) ]
  br i1 %a, label %break, label %latch
break:
  call void @wave() [ \"convergencectrl\"(token %inner) ]
  call void @wave() [ \"convergencectrl\"(token %outer) ]
  br label %done
latch:
  br i1 %b, label %head, label %done
done:
  ret void
}
declare void @wave() convergent",
        expect![[r#"
            define void @f(i1 %a, i1 %b) convergent {
            entry:
              %outer = call token @llvm.experimental.convergence.entry()
              br label %head
            head:
              %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
              br i1 %a, label %break, label %latch
            break:
              call void @wave() [ "convergencectrl"(token %inner) ]
              br label %Flow1
            Flow:
              call void @wave() [ "convergencectrl"(token %outer) ]
              br label %done
            latch:
              br label %Flow1
            Flow1:
              %0 = phi i1 [ false, %break ], [ %b, %latch ]
              br i1 %0, label %head, label %Flow2
            Flow2:
              br i1 %a, label %Flow, label %done
            done:
              ret void
            }
        "#]],
    );
}

#[test]
fn a_dead_block_stays_if_another_item_names_it() {
    let function = "define void @f(i32 %x) {\n  ret void\ndead:\n  ret void\n}\n";
    assert!(!structurized(function, structurizing(false)).contains("dead"));
    let named = format!("{function}@address = global ptr blockaddress(@f, %dead)");
    assert!(structurized(&named, structurizing(false)).contains("dead:\n  unreachable"));
}

#[test]
fn what_cannot_be_structurized_is_named_at_its_place() {
    let text = format!(
        "{AMDGPU}declare void @g()
define void @indirect(ptr %p) {{
  indirectbr ptr %p, [label %next]
next:
  ret void
}}
define void @assembly() {{
  callbr void asm \"\", \"!i\"() to label %next [label %next]
next:
  ret void
}}
define void @unwinds() personality ptr @g {{
  invoke void @g() to label %next unwind label %pad
next:
  ret void
pad:
  %exception = landingpad i32 cleanup
  resume i32 %exception
}}
define void @resumes() personality ptr @g {{
  resume i32 0
}}
define void @tail(i1 %a) {{
  br i1 %a, label %one, label %two
one:
  musttail call void @tail(i1 false)
  ret void
two:
  ret void
}}
define void @marked(i1 %a, i1 %b) {{
  br label %head
head:
  br i1 %a, label %body, label %done
body:
  %slot = alloca i8, addrspace(5)
  br i1 %b, label %head, label %late
late:
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %slot)
  br label %done
done:
  ret void
}}
define void @anchored(i1 %a, i1 %b) convergent {{
  %outer = call token @llvm.experimental.convergence.entry()
  %inner = call token @llvm.experimental.convergence.anchor()
  br i1 %a, label %second, label %shared
second:
  br i1 %b, label %own, label %shared
own:
  call void @g() convergent [ \"convergencectrl\"(token %outer) ]
  br label %done
shared:
  call void @g() convergent [ \"convergencectrl\"(token %inner) ]
  br label %done
done:
  ret void
}}
define void @fine() {{
  ret void
}}"
    );
    llvm::normal_form(&text);
    let (db, module) = load(&text, Options::default());
    expect![[r#"
        4:3 <indirectbr ptr %p, [label %next]> `indirectbr` cannot be structurized: its target is an address
        9:3 <callbr void asm "", "!i"() to label %next [label %next]> `callbr` cannot be structurized: inline assembly takes the jump
        14:3 <invoke void @g() to label %next unwind label %pad> `invoke` cannot be structurized: it is part of exception handling
        22:3 <resume i32 0> `resume` cannot be structurized: it is part of exception handling
        27:3 <musttail call void @tail(i1 false)> a `musttail` call cannot be structurized: it needs a `ret` of its own, and the function has other exits
        37:3 <%slot = alloca i8, addrspace(5)> the marked `alloca` %slot cannot be structurized: it is used behind its loop, and may not pass a phi
        55:3 <call void @g() convergent [ "convergencectrl"(token %inner) ]> this use of %inner cannot be structurized: it would follow a use of an outer token
    "#]].assert_eq(&describe(&db, module));
    assert_eq!(
        (db.lower(module).err(), db.lower_function(module, "tail").err()),
        (Some(Error::Invalid), Some(Error::Invalid))
    );
    assert!(
        db.lower_function(module, "fine").is_ok()
            && db.uniformity(module, None).is_ok()
            && db.regions(module, None).is_ok()
    );

    let mut without = Options::default();
    without.target = Some(Target::Nvptx);
    assert_eq!(lower(&text, without), text);
}

#[test]
fn an_edit_runs_the_analyses_and_the_pass_for_that_function_alone() {
    let two = |bound| {
        format!(
            "{AMDGPU}{}\n{WHILE_LOOP}",
            WHILE_LOOP[..WHILE_LOOP.find("!0 =").unwrap()].replace("@f", "@g").replace("%i, %n", bound)
        )
    };
    let mut db = counting();
    let module = db.add_module(two("%i, 5"), Options::default());
    db.lower(module).unwrap();
    db.take_statistics();
    db.set_source(module, two("%i, 6"));
    assert!(db.lower(module).is_ok() && db.uniformity(module, None).is_ok() && db.regions(module, None).is_ok());
    let statistics = db.take_statistics();
    assert_eq!(Vec::from_iter(statistics.lowered), ["g"]);
    for query in ["cfg", "dominators", "post_dominators", "cycles", "regions", "uniformity", "structurize_divergent"] {
        assert_eq!(statistics.executed[query], 1, "{query}");
    }
}

/// Any recursion on the size of a function would overflow this stack, and anything quadratic would take minutes.
#[test]
fn huge_functions_need_little_stack_and_give_linear_output() {
    const BLOCKS: usize = 30_000;
    let work = || {
        for (name, shape) in large::SHAPES {
            let (text, mut config) = (format!("{AMDGPU}{}", large::function(BLOCKS, shape)), Config::default());
            config.threads = NonZeroUsize::new(1);
            let mut db = Database::with_config(config);
            let module = db.add_module(&text, Options::default());
            let length = db.lower(module).unwrap().to_string().len();
            assert!(length < 5 * text.len(), "{name}: {length} bytes from {}", text.len());
            assert_eq!(db.uniformity(module, None).unwrap()[0].branches.len(), BLOCKS, "{name}");
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap();
}
