//! What is wrong is named at its place. LLVM confirms that each of these modules is invalid.

use expect_test::{Expect, expect};
use lowerdb::{Error, Options};

use crate::support::{NVPTX, llvm, load, messages};

#[track_caller]
fn check(modules: impl IntoIterator<Item = impl AsRef<str>>, expected: Expect) {
    let mut all = String::new();
    for module in modules {
        let (module, found) = (module.as_ref(), messages(module.as_ref()));
        assert!(llvm::rejects(module), "LLVM accepts {module}");
        assert!(!found.is_empty() && !found.contains("warning: "), "no error in {module}");
        all += &found;
    }
    expected.assert_eq(&all);
}

/// Each text begins on the second line of a function, and a `ret void` follows it.
#[track_caller]
fn check_bodies(bodies: &[&str], expected: Expect) {
    let wrap = |body| {
        format!(
            "define void @f(i32 %x, i1 %c, ptr %p) personality ptr @g {{ entry:\n{body}\nret void }}
            declare void @g(i32)
            declare i32 @llvm.ctlz.i32(i32, i1 immarg)"
        )
    };
    check(bodies.iter().map(wrap), expected);
}

#[test]
fn syntax() {
    let bodies = [
        "%a = plus i32 %x, 1",
        "%a = add i32 %x 1",
        "%a = add exact i32 %x, 1",
        "%a = icmp less i32 %x, 1",
        "%a = load i32, ptr %p, align 3",
        "%a = store i32 %x, ptr %p",
        "%a = add i0 0, 0",
        "%a = fadd float 0x3FB999999999999A, 0.5",
        "%a = alloca <0 x i8>",
        "%1a = add i32 %x, 1",
        "call void @g(i32 nounwind %x)",
        "%größe = add i32 %x, 1",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
            2:6 <plus> expected an instruction, found `plus`
            2:17 <1> expected `,`, found `1`
            2:10 <exact> expected a type, found `exact`
            2:11 <less> expected a predicate such as `eq` or `ult`, found `less`
            2:30 <3> an alignment must be a power of two, up to 2^32
            2:1 <%a> this `store` has no result to name
            2:10 <i0> an integer must have at least one bit
            2:17 <0x3FB999999999999A> this is not exactly a value of type `float`
            2:13 <<0 x i8>> a vector must have one or more integers, floats or pointers
            2:1 <%1a> a name that begins with a digit must be quoted
            2:18 <nounwind> `nounwind` does not apply to a parameter
            2:4 <ö> `ö` can stand only in a string, a quoted name or a comment
        "#]],
    );
}

#[test]
fn names() {
    let bodies = [
        "%a = add i32 %missing, 1",
        "br label %missing\nnext:",
        "call void @missing()",
        "%a = alloca %missing",
        "%a = load i32, ptr %p, !note !7",
        "%a = add i32 %x, 1\n%\"a\" = add i32 %x, 2",
        "%1 = add i32 %x, 1\n%0 = add i32 %x, 2",
        "store ptr blockaddress(@f, %missing), ptr %p",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        2:14 <%missing> %missing is not defined
        2:10 <%missing> %missing is not defined
        2:11 <@missing> @missing is not defined
        2:13 <%missing> there is no type named %missing
        2:30 <!7> !7 is not defined
        3:1 <%"a"> %a is defined twice
        3:1 <%0> numbers must ascend: expected %2 or higher
        1:13 <@f> a `blockaddress` names %missing, which is not a block of this function after its entry
    "#]],
    );
}

#[test]
fn types() {
    let bodies = [
        "%a = add i64 %x, 1",
        "%a = add i32 %b, 1\n%b = add i8 1, 1",
        "%a = fadd i32 %x, %x",
        "%a = zext i32 %x to i16",
        "%a = bitcast i32 %x to <3 x i8>",
        "%a = select i32 %x, i32 1, i32 2",
        "%a = extractvalue { i32, i32 } poison, 2",
        "%a = getelementptr { i8 }, ptr %p, i32 0, i32 %x",
        "%a = shufflevector <2 x i8> poison, <2 x i8> poison, <1 x i32> <i32 4>",
        "%a = load i32, i32 %x",
        "%a = load i32, ptr addrspace(1) @g",
        "%a = load atomic i32, ptr %p release, align 4",
        "%a = atomicrmw add ptr %p, i7 1 monotonic",
        "%a = load i32, ptr %p, !range !{i8 0, i8 1}",
        "ret i32 %x\nnext:",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        2:14 <%x> %x has type `i32`, but is used as `i64`
        2:14 <%b> %b has type `i8`, but is used as `i32`
        2:1 <%a = fadd i32 %x, %x> `fadd` needs floating-point operands, not `i32`
        2:1 <%a = zext i32 %x to i16> `zext` cannot convert `i32` to `i16`
        2:1 <%a = bitcast i32 %x to <3 x i8>> `bitcast` cannot convert `i32` to `<3 x i8>`
        2:1 <%a = select i32 %x, i32 1, i32 2> `select` needs an `i1` condition, or one for each lane, not `i32`
        2:1 <%a = extractvalue { i32, i32 } poison, 2> `{ i32, i32 }` has no member 2
        2:1 <%a = getelementptr { i8 }, ptr %p, i32 0, i32 %x> an index into `{ i8 }` must be an `i32` constant
        2:1 <%a = shufflevector <2 x i8> poison, <2 x i8> poison, <1 x i32> <i32 4>> the mask of `shufflevector` must be a constant with lanes below 4
        2:1 <%a = load i32, i32 %x> `load` needs a pointer, not `i32`
        2:33 <@g> this global has type `ptr`, but is used as `ptr addrspace(1)`
        2:1 <%a = load atomic i32, ptr %p release, align 4> `load` cannot be `release`
        2:1 <%a = atomicrmw add ptr %p, i7 1 monotonic> an atomic access needs numbers or pointers whose size in bytes is a power of two, not `i7`
        2:1 <%a = load i32, ptr %p, !range !{i8 0, i8 1}> `!range` must list pairs of integers of the result's type, `i32`
        2:1 <ret i32 %x> the function returns `void`, not `i32`
    "#]],
    );
}

#[test]
fn dominance_and_phis() {
    let joined =
        |tail| format!("br i1 %c, label %then, label %join\nthen: %t = add i32 %x, 1 br label %join\njoin: {tail}");
    let bodies = [
        "%a = add i32 %b, 1\n%b = add i32 %x, 1",
        "%a = add i32 %a, 1",
        &joined("%a = add i32 %t, 1"),
        &joined("%a = phi i32 [ %t, %entry ], [ %t, %then ]"),
        &joined("%a = phi i32 [ %t, %then ]"),
        &joined("%a = phi i32 [ %t, %then ], [ 0, %join ]"),
        &joined("%a = phi i32 [ %t, %then ], [ 0, %entry ], [ 0, %entry ]"),
        &joined("%a = add i32 %x, 1 %b = phi i32 [ %t, %then ], [ 0, %entry ]"),
        "br i1 %c, label %join, label %join\njoin: %a = phi i32 [ 0, %entry ], [ 1, %entry ]",
        "%a = invoke i32 %p() to label %join unwind label %pad\npad: landingpad i8 cleanup br label %join
        join: %b = add i32 %a, 1",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        2:1 <%a = add i32 %b, 1> %b is not defined on every path to this use
        2:1 <%a = add i32 %a, 1> %a is not defined on every path to this use
        4:7 <%a = add i32 %t, 1> %t is not defined on every path to this use
        4:7 <%a = phi i32 [ %t, %entry ], [ %t, %then ]> %t is not defined on every path to this use
        4:7 <%a = phi i32 [ %t, %then ]> the phi lacks a value for an edge from %entry
        4:7 <%a = phi i32 [ %t, %then ], [ 0, %join ]> %join does not branch to %join
        4:7 <%a = phi i32 [ %t, %then ], [ 0, %entry ], [ 0, %entry ]> the phi has more values for %entry than there are edges from it
        4:26 <%b = phi i32 [ %t, %then ], [ 0, %entry ]> `phi` must come before the other instructions of its block
        3:7 <%a = phi i32 [ 0, %entry ], [ 1, %entry ]> the phi has two different values for %entry
        4:15 <%b = add i32 %a, 1> %a is not defined on every path to this use
    "#]],
    );
}

#[test]
fn terminators_and_pads() {
    let unwinding = |pad| format!("invoke void %p() to label %next unwind label %pad\npad: {pad}\nnext:");
    let bodies = [
        "%a = add i32 %x, 1\nnext:",
        "br label %entry\nnext:",
        "br i32 %x, label %next, label %next\nnext:",
        "switch i32 %x, label %next [ i32 1, label %next i32 1, label %next ]\nnext:",
        "switch i32 %x, label %next [ i32 %x, label %next ]\nnext:",
        "%a = landingpad i8 cleanup",
        "br label %pad\npad: %a = landingpad i8 cleanup",
        &unwinding("unreachable"),
        &unwinding("%a = landingpad i8 unreachable"),
        &unwinding("%a = cleanuppad within none [] catchret from %a to label %next"),
        &unwinding(
            "%a = catchswitch within none [label %b] unwind to caller\nb: cleanuppad within none [] unreachable",
        ),
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        2:1 <%a = add i32 %x, 1> block %entry does not end with a terminator such as `br` or `ret`
        2:1 <br label %entry> nothing may branch to the entry block %entry
        2:1 <br i32 %x, label %next, label %next> `br` needs an `i1` condition, not `i32`
        2:1 <switch i32 %x, label %next [ i32 1, label %next i32 1, label %next ]> `switch` lists the case 1 twice
        2:1 <switch i32 %x, label %next [ i32 %x, label %next ]> each case must be an integer constant
        2:1 <%a = landingpad i8 cleanup> `landingpad` cannot be in the entry block
        2:1 <br label %pad> %pad begins with `landingpad`, so only unwinding may reach it
        2:1 <invoke void %p() to label %next unwind label %pad> %pad must begin with an exception pad to be unwound to
        3:6 <%a = landingpad i8> `landingpad` needs a clause or `cleanup`
        3:37 <catchret from %a to label %next> `catchret` must name a `catchpad`
        3:6 <%a = catchswitch within none [label %b] unwind to caller> %b must begin with `catchpad` exactly if it is a handler
    "#]],
    );
}

#[test]
fn calls() {
    let bodies = [
        "call void (i32) @g()",
        "call void (i32) @g(i8 1)",
        "call void @g(i32 nonnull %x)",
        "call nnan void @g(i32 %x)",
        "call void %p(token none)",
        "call spir_kernel void %p()",
        "%a = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)",
        "%a = call i8 @llvm.ctlz.i32(i32 %x, i1 true)",
        "store ptr @llvm.ctlz.i32, ptr %p",
        "call void asm \"\", \"r,r\"(i32 %x)",
    ];
    check_bodies(
        &bodies,
        expect![[r#"
        2:1 <call void (i32) @g()> the call passes 0 arguments, but its type `void (i32)` takes 1
        2:1 <call void (i32) @g(i8 1)> argument 1 must be `i32`, not `i8`
        2:1 <call void @g(i32 nonnull %x)> `nonnull` does not apply to `i32`
        2:1 <call nnan void @g(i32 %x)> fast-math flags need a floating-point result, not `void`
        2:1 <call void %p(token none)> only an intrinsic can take or return `token`
        2:1 <call spir_kernel void %p()> nothing can be called with the convention `spir_kernel`
        2:1 <%a = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)> argument 2 of @llvm.ctlz.i32 must be a number
        2:1 <%a = call i8 @llvm.ctlz.i32(i32 %x, i1 true)> @llvm.ctlz.i32 is declared as `i32 (i32, i1)` but called as `i8 (i32, i1)`
        2:1 <store ptr @llvm.ctlz.i32, ptr %p> an intrinsic or inline assembly can only be called
        2:1 <call void asm "", "r,r"(i32 %x)> the assembly's constraints name 2 inputs, but it has 1 arguments
    "#]],
    );
}

#[test]
fn items() {
    let modules = [
        "@g = global [2 x i32] [i32 1]",
        "@g = global i8 0\n@g = global i8 1",
        "@g = global ptr @missing",
        "@g = global i8 0, comdat($missing)",
        "@g = dllimport global i8 0",
        "@g = internal hidden global i8 0",
        "@g = global [2 x i8] c\"ab\n",
        "%t = type { [2 x %u] }\n%u = type { %t }",
        "declare internal void @f()",
        "declare i8 @f(ptr sret(i8))",
        "declare void @f(i8 range(i16 0, 1))",
        "define void @llvm.trap() { ret void }",
        "define amdgpu_kernel i8 @f() { ret i8 0 }",
        "define void @f() {\n  ret void",
        "!0 = !{!1}",
        "!0 = !DIFile(filename: \"a\")",
        "!0 = !DIFile(\"a\")",
        "target datalayout = \"e-q\"",
        "@g = global i8 0\ntarget triple = \"spirv64\"",
        "<<<<<<< HEAD\ntarget triple = \"spirv64\"",
        "/* open\n@g = global i8 0",
    ];
    check(
        modules,
        expect![[r#"
            1:23 <[i32 1]> `[2 x i32]` has 2 members, but this constant has 1
            2:1 <@g> @g is defined twice
            1:17 <@missing> this global is not defined
            1:1 <@g> the comdat $missing is not defined
            1:1 <@g> a definition cannot be `dllimport`
            1:1 <@g> a `private` or `internal` symbol cannot have a visibility or a DLL storage class
            1:23 <"ab> this string is never closed
            2:1 <%u> this type contains itself
            1:23 <@f> a function declaration cannot be `internal`
            1:12 <@f> a function with an `sret` parameter must return `void`
            1:14 <@f> this `range` does not apply to `i8`
            1:13 <@llvm.trap> an intrinsic cannot be defined
            1:25 <@f> a kernel must return `void`
            2:11 <> expected `}`, found the end of the item
            1:8 <!1> this metadata is not defined
            1:6 <!DIFile> `!DIFile` needs the field `directory`
            1:14 <"a"> expected a field of `!DIFile`, found a string
            1:21 <"e-q"> `q` is malformed in this data layout
            2:1 <target triple = "spirv64"> this must come before all other items
            1:1 <<> expected a top-level item such as `define`, found `<`
            1:1 </* open> this comment is never closed
        "#]],
    );
}

#[test]
fn a_broken_function_does_not_hide_the_errors_in_others() {
    let module = "\
define void @no_brace() {
  ret void
define void @bad_syntax() {
  %a = add i32 1
}
define void @fine() {
  call void @bad_syntax()
  ret void
}
define i8 @bad_twice() {
  %a = add i8 %a, 1
  ret void
}
define void @no_quote() {
  call void asm \"nop
}
@bad_global = global i8 1.5
";
    check(
        [module],
        expect![[r#"
        2:11 <> expected `}`, found the end of the item
        5:1 <}> expected `,`, found `}`
        11:3 <%a = add i8 %a, 1> %a is not defined on every path to this use
        12:3 <ret void> the function returns `i8`, not `void`
        15:17 <"nop> this string is never closed
        17:25 <1.5> expected an integer, found `1.5`
    "#]],
    );
    let (db, module) = load(module, Options::default());
    let functions: Vec<_> = db.diagnostics(module).into_iter().map(|it| it.function.unwrap_or_default()).collect();
    assert_eq!(functions, ["no_brace", "bad_syntax", "bad_twice", "bad_twice", "no_quote", ""]);
    assert_eq!(db.lower(module).unwrap_err(), Error::Invalid);
}

#[test]
fn a_fault_is_reported_where_it_is_and_not_at_its_users() {
    let module = "%t = type { void }\ndeclare void @f(i8 %\ndefine void @g() { alloca %t call void @f() ret void }";
    check(
        [module],
        expect![[r#"
        1:13 <void> only a function's result can be `void`
        2:20 <%> expected a name, found `%`
    "#]],
    );
}

#[test]
fn a_sound_function_is_analyzed_beside_a_broken_one() {
    let text =
        format!("{NVPTX}define i8 @sound(i1 %c) {{ %a = zext i1 %c to i8 ret i8 %a }}\ndefine void @broken() {{ ?");
    let (db, module) = load(&text, Options::default());
    assert_eq!(db.ranges(module, Some("sound")).unwrap()[0].ranges[0].high, 2);
    assert_eq!(db.ranges(module, Some("broken")), Err(Error::Invalid));
    assert_eq!(db.ranges(module, Some("absent")), Err(Error::NoSuchFunction("absent".into())));
}

#[test]
fn valid_modules_that_cannot_be_meant_get_warnings() {
    let module = "declare void @g(i32)\ndefine void @f() #9 {\n  call void @g(i8 1)\n  ret void\n}";
    llvm::assert_round_trip("warnings", module);
    expect![[r#"
        2:18 <#9> warning: the attribute group #9 is not defined, and is taken as empty
        3:3 <call void @g(i8 1)> warning: @g is declared as `void (i32)` but called as `void (i8)`
    "#]]
    .assert_eq(&messages(module));
}
