//! Each documented limit is reached, and refused by name just past it. Large inputs below them need no deep stack.

use lowerdb::Options;

use crate::support::{NVPTX, llvm, load, lower, messages, without_passes};

#[track_caller]
fn check_limit(module: impl Fn(usize) -> String, limit: usize, refusal: &str) {
    lower(&module(limit), without_passes(true));
    let found = messages(&module(limit + 1));
    assert!(found.contains(refusal), "{found}");
}

fn nest(depth: usize, open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

#[test]
fn nesting_in_the_text() {
    let refusal = "deeper than the limit of 256";
    let modules: [fn(usize) -> String; 4] = [
        |depth| format!("@g = external global {}", nest(depth, "[1 x ", "i8", "]")),
        |depth| format!("@g = external global {}", nest(depth, "{ ", "i8", " }")),
        |depth| format!("@g = global ptr {}", nest(depth, "getelementptr (i8, ptr ", "@g", ", i8 1)")),
        |depth| format!("!n = !{{{}}}", nest(depth, "!{", "", "}")),
    ];
    for module in modules {
        check_limit(module, 256, refusal);
        assert!(messages(&module(1_000_000)).contains(refusal));
    }
}

#[test]
fn nesting_through_names() {
    let module = |depth: usize| {
        let chain: String = (1..depth - 1).map(|level| format!("%t{level} = type {{ %t{} }}\n", level + 1)).collect();
        format!("{chain}%t{} = type {{ i8 }}\n@g = global %t1 zeroinitializer", depth - 1)
    };
    check_limit(module, 1024, "deeper than the limit of 1024");
    assert_eq!(messages(&module(100_000)).lines().count(), 1);
}

#[test]
fn names_that_double_a_type_at_each_step() {
    let chain = |wrap: fn(usize) -> String| -> String {
        (1..64).map(|level| format!("%t{level} = type {}\n", wrap(level - 1))).collect::<String>() + "%t0 = type { i8 }"
    };
    lower(&chain(|inner| format!("{{ %t{inner}, %t{inner} }}")), without_passes(true));
    let aliases = chain(|inner| format!("[1 x {{ %t{inner}, %t{inner} }}]"));
    assert!(messages(&aliases).contains("more than the limit of 4096 types"));
}

#[test]
fn numbers() {
    check_limit(|bits| format!("@g = global i{bits} -1"), 1 << 23, "the limit of 8388608 bits");
    check_limit(|lanes| format!("@g = global <{lanes} x i8> splat (i8 1)"), 1 << 20, "the limit of 1048576");
    check_limit(|digits| format!("@g = global i400000 {}", "7".repeat(digits)), 100_000, "limit of 100000 digits");
    check_limit(|bytes| format!("@g = global fp128 1.{}", "3".repeat(bytes - 2)), 20_000, "limit of 20000 digits");
    check_limit(|number| format!("define void @f(i8 %a) {{ {number}: ret void }}"), (1 << 31) - 2, "past the limit");
    check_limit(|number| format!("!{number} = !{{}}"), u32::MAX as usize - 1, "past the limit");
}

#[test]
fn scopes_in_a_function() {
    let fences = |count| (0..count).map(|scope| format!("fence syncscope(\"{scope}\") seq_cst\n")).collect::<String>();
    check_limit(|count| format!("define void @f() {{ {} ret void }}", fences(count)), 255, "limit of 255 scopes");
}

#[test]
fn a_chain_of_many_blocks_and_loops() {
    const BLOCKS: usize = 50_000;
    let mut text = format!(
        "{NVPTX}define ptx_kernel void @f(i1 %c) \"nvvm.maxntid\"=\"32\" {{
         b0: %v0 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x() br label %b1\n"
    );
    for block in 1..BLOCKS {
        let (before, after) = (block - 1, block + 1);
        text += &format!("b{block}: %v{block} = add i32 %v{before}, 1 br i1 %c, label %b{after}, label %b{block}\n");
    }
    text += &format!("b{BLOCKS}: ret void }}");
    let (db, module) = load(&text, Options::default());
    let last = db.ranges(module, None).unwrap().remove(0).ranges.pop().unwrap();
    assert_eq!((last.low, last.high), (BLOCKS as u128 - 1, BLOCKS as u128 + 31));
    assert!(llvm::normal_form(&db.lower(module).unwrap().to_string()).contains("range(i32 0, 32)"));
}

/// Each would take minutes if a large thing were gone through again for each of its many users.
#[test]
fn one_large_thing_with_many_users() {
    const COUNT: usize = 50_000;
    let each = |line: fn(usize) -> String| (0..COUNT).map(line).collect::<String>();
    let function = |body: &str| format!("{NVPTX}define void @f(i1 %c, ptr %p) personality ptr @f {{ entry: {body} }}");

    let loads = function(&(each(|_| "load i32, ptr %p, !range !0\n".into()) + "ret void"));
    assert_eq!(messages(&format!("{loads} !0 = !{{{} i32 -2, i32 -1}}", each(|it| format!("i32 {it},")))), "");

    let calls = function(&(each(|it| format!("call void @g{it}()\n")) + "ret void"));
    let declarations = each(|it| format!("declare void @g{it}() #0\n"));
    assert_eq!(messages(&format!("{calls}{declarations}attributes #0 = {{{}}}", each(|it| format!("\"{it}\" ")))), "");

    let calls = function(&(each(|_| "call void @g()\n".into()) + "ret void"));
    assert!(messages(&format!("{calls}declare void @g({}i8)", each(|_| "i8,".into()))).contains("as another type"));

    let invokes = each(|it| format!("b{it}: invoke i8 %p() to label %head unwind label %pad\n"));
    let body =
        format!("br label %last head: ret void {invokes} pad: landingpad i8 cleanup ret void last: br label %head");
    assert_eq!(messages(&function(&body)), "");

    let (cases, phis) = (each(|it| format!("i32 {it}, label %join\n")), each(|it| format!("%p{it} = phi i8\n")));
    let found = messages(&function(&format!("switch i32 0, label %join [{cases}] join: {phis} ret void")));
    assert_eq!(found.lines().count(), 20);
}

/// One value reaches a wide phi in each round of the solver.
#[test]
fn a_fact_that_is_given_up_is_not_kept() {
    const COUNT: usize = 20_000;
    let each = |line: fn(usize) -> String| (0..COUNT).map(line).collect::<String>();
    let text = format!(
        "{NVPTX}define void @f(i1 %c) {{ entry: br label %head
         head: {} %v{COUNT} = add i8 0, 9 br i1 %c, label %head, label %b0
         {} b{COUNT}: br label %join
         join: %wide = phi i8 {} [ 0, %b{COUNT} ] ret void }}",
        each(|it| format!("%v{it} = phi i8 [ 0, %entry ], [ %v{}, %head ]\n", it + 1)),
        each(|it| format!("b{it}: br i1 %c, label %join, label %b{}\n", it + 1)),
        each(|it| format!("[ %v{it}, %b{it} ],")),
    );
    let (db, module) = load(&text, Options::default());
    let ranges = db.ranges(module, None).unwrap().remove(0).ranges;
    assert_eq!((&*ranges[0].value, ranges[0].low, ranges[0].high), ("%v0", 0, 10));
    assert!(ranges.iter().all(|range| range.high == 10));
}

#[test]
fn a_long_line_and_a_long_name_are_cut_in_messages() {
    let name = "n".repeat(100_000);
    let (db, module) = load(&format!("define void @f() {{ /*{name}*/ br label %{name} }}"), Options::default());
    let [diagnostic] = &db.diagnostics(module)[..] else { panic!("expected one error") };
    assert!(diagnostic.message.len() < 1000 && diagnostic.excerpt.len() < 1000);
    assert_eq!((diagnostic.start.column, diagnostic.end.column), (100_034, 200_035));
}
