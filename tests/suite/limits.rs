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
    check_limit(|bits| format!("@g = global i{bits} -1"), 1 << 23, "from 1 to 8388608 bits");
    check_limit(|lanes| format!("@g = global <{lanes} x i8> splat (i8 1)"), u32::MAX as usize, "out of range");
    check_limit(|digits| format!("@g = global i400000 {}", "7".repeat(digits)), 100_000, "limit of 100000 digits");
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

#[test]
fn a_long_line_and_a_long_name_are_cut_in_messages() {
    let name = "n".repeat(100_000);
    let (db, module) = load(&format!("define void @f() {{ /*{name}*/ br label %{name} }}"), Options::default());
    let [diagnostic] = &db.diagnostics(module)[..] else { panic!("expected one error") };
    assert!(diagnostic.message.len() < 1000 && diagnostic.excerpt.len() < 1000);
    assert_eq!((diagnostic.start.column, diagnostic.end.column), (100_034, 200_035));
}
