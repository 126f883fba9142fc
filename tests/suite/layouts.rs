//! `analyze layouts`: its numbers against LLVM's, and what it prints.

use std::fmt::Write;

use expect_test::expect;
use fastrand::Rng;
use lowerdb::{Error, Layouts, Options};
use lowerdb_ir::{TargetType, TypeData, Types};
use serde_json::Value;

use crate::support::process::piped;
use crate::support::random_types::aggregate;
use crate::support::{NVPTX, llvm, load, rounds};

/// Each target's triples, and layouts with rules that none of those has.
const PREAMBLES: [&str; 14] = [
    "target triple = \"nvptx-nvidia-cuda\"",
    "target triple = \"nvptx64-nvidia-cuda\"",
    "target triple = \"amdgcn-amd-amdhsa\"",
    "target triple = \"dxil-pc-shadermodel6.6-compute\"",
    "target triple = \"spir64-unknown-unknown\"",
    "target triple = \"spirv32-unknown-unknown\"",
    "target triple = \"spirv64-unknown-unknown\"",
    "target triple = \"spirv64-amd-amdhsa\"",
    "target triple = \"spirv64-intel\"",
    "target triple = \"spirv1.6-unknown-vulkan1.3-compute\"",
    "target datalayout = \"e-p3:32:32-p5:32:32-i64:64-i128:128-v16:16-v32:32\"\ntarget triple = \"nvptx64\"",
    "target datalayout = \"E-p:16:8-p3:24:64-i1:16-i16:32-i16:8-i40:128-f32:16-f80:32-v128:32-v24:8\"",
    "target datalayout = \"a:32:64-i64:16\"",
    "",
];

fn analyze(arguments: &str, text: &str) -> String {
    piped(&format!("analyze layouts {arguments} -"), text).success()
}

fn layouts(text: &str, function: Option<&str>) -> Result<Layouts, Error> {
    let (db, module) = load(text, Options::default());
    db.layouts(module, function)
}

/// An expression that LLVM folds to the offset that some indices lead to.
fn offset(ty: &str, indices: &str) -> String {
    format!("i64 ptrtoint (ptr getelementptr ({ty}, ptr null, {indices}) to i64)")
}

#[test]
fn sizes_alignments_and_offsets_are_llvms() {
    let (types, mut random) = (&Types::default(), Rng::with_seed(5));
    let targets: [(&str, &[u32]); 7] = [
        ("dx.Padding", &[12]),
        ("spirv.Padding", &[3]),
        ("dx.Sampler", &[0]),
        ("spirv.Event", &[]),
        ("spirv.Type", &[1, 12, 16]),
        ("spirv.Type", &[1, 0, 0]),
        ("amdgcn.named.barrier", &[0]),
    ];
    let targets = targets.map(|(name, integers)| {
        types.intern(TypeData::Target(TargetType {
            name: name.as_bytes().into(),
            types: [].into(),
            integers: integers.into(),
        }))
    });
    for preamble in PREAMBLES {
        let mut text = format!("{preamble}\n");
        for number in 0..rounds(150) {
            _ = writeln!(text, "%t{number} = type {}", types.display(aggregate(types, &targets, 2, &mut random)));
        }
        let report: Value = serde_json::from_str(&analyze("--format json", &text)).unwrap();
        assert_eq!(report["without_size"], Value::Array(Vec::new()));
        let mut questions = Vec::new();
        // A layout with 16-bit pointers cannot fold a larger offset.
        for ty in report["types"].as_array().unwrap().iter().filter(|ty| ty["size"].as_u64() < Some(1 << 15)) {
            let (name, number) = (ty["name"].as_str().unwrap(), |it: &Value| it.as_u64().unwrap());
            questions.push((offset(name, "i32 1"), number(&ty["size"])));
            questions.push((offset(&format!("{{ i8, {name} }}"), "i32 0, i32 1"), number(&ty["align"])));
            let fields = ty["field_offsets"].as_array().unwrap().iter().enumerate();
            questions.extend(fields.map(|(field, at)| (offset(name, &format!("i32 0, i32 {field}")), number(at))));
            let parts = ty["parts"].as_array().unwrap().iter().map(|it| [&it["offset"], &it["size"]].map(number));
            let end =
                parts.fold(0, |end, [offset, size]| if offset == end { end + size } else { panic!("a gap in {ty}") });
            assert_eq!(end, number(&ty["size"]), "{ty}");
        }
        assert!(questions.len() > 400);
        questions.iter().enumerate().for_each(|(number, it)| _ = writeln!(text, "@q{number} = global {}", it.0));
        let folded = llvm::after("globalopt", &text);
        let answers: Vec<_> =
            folded.lines().filter(|it| it.starts_with("@q")).map(|it| it.rsplit(' ').next().unwrap()).collect();
        assert_eq!(answers.len(), questions.len());
        for ((question, ours), theirs) in questions.iter().zip(answers) {
            assert_eq!(ours.to_string(), theirs, "{preamble}: {question}");
        }
        let stated = folded.lines().find_map(|line| line.strip_prefix("target datalayout = "));
        assert_eq!(report["data_layout"].to_string(), stated.unwrap_or("\"\""));
    }
}

const MODULE: &str = "%inner = type { i16, <3 x float> }
%\"a\\1B[0m\" = type <{ i8, %inner, [1000 x [1000 x { i1, ptr addrspace(6) }]] }>
%opaque = type opaque
@table = external global [2 x %inner]
declare void @take(ptr byval({ i64 }))
define void @f() {
  %x = alloca { [2 x half], i8 }
  %y = load i8, ptr @table
  ret void
}
define void @plain() {
  ret void
}";

#[test]
fn as_a_table_and_as_json() {
    let text = format!("{NVPTX}{MODULE}");
    expect![[r#"
        %inner: size 32, align 16, leaves 2, padding 18
          offset    size  type
               0       2  i16
               2      14  (padding)
              16      12  <3 x float>
              28       4  (padding)
        %"a\1B[0m": size 8000033, align 1, leaves 2000003, padding 3000018
           offset     size  type
                0        1  i8
                1        2  i16
                3       14  (padding)
               17       12  <3 x float>
               29        4  (padding)
               33  8000000  1000000 x { i1, ptr addrspace(6) }
        { i1, ptr addrspace(6) }: size 8, align 4, leaves 2, padding 3
          offset    size  type
               0       1  i1
               1       3  (padding)
               4       4  ptr addrspace(6)
        [2 x %inner]: size 64, align 16, leaves 4, padding 36
          offset    size  type
               0      64  2 x %inner
        { i64 }: size 8, align 8, leaves 1, padding 0
          offset    size  type
               0       8  i64
        { [2 x half], i8 }: size 6, align 2, leaves 3, padding 1
          offset    size  type
               0       4  2 x half
               4       1  i8
               5       1  (padding)
        %opaque: no fixed size
    "#]]
    .assert_eq(&analyze("", &text));
    expect![[r#"
        {"data_layout":"e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64","types":[{"name":"{ [2 x half], i8 }","size":6,"align":2,"leaves":3,"padding":1,"field_offsets":[0,4],"parts":[{"offset":0,"size":4,"type":"half","count":2},{"offset":4,"size":1,"type":"i8","count":1},{"offset":5,"size":1,"type":null,"count":1}]},{"name":"[2 x %inner]","size":64,"align":16,"leaves":4,"padding":36,"field_offsets":[],"parts":[{"offset":0,"size":64,"type":"%inner","count":2}]},{"name":"%inner","size":32,"align":16,"leaves":2,"padding":18,"field_offsets":[0,16],"parts":[{"offset":0,"size":2,"type":"i16","count":1},{"offset":2,"size":14,"type":null,"count":1},{"offset":16,"size":12,"type":"<3 x float>","count":1},{"offset":28,"size":4,"type":null,"count":1}]}],"without_size":[]}
    "#]].assert_eq(&analyze("--function f --format json", &text));
    assert_eq!(analyze("--function plain", &text), "no struct or array is used\n");
    assert!(analyze("", MODULE).starts_with("the module has no data layout"));
}

#[test]
fn the_leaves_of_inner_structs_are_where_llvm_puts_their_fields() {
    let found =
        layouts(&format!("{NVPTX}%outer = type {{ i8, {{ i8, {{ i16, i64 }} }}, <{{ i8, i32 }}> }}"), None).unwrap();
    let leaves: Vec<_> = found.types[0].parts.iter().filter_map(|it| Some((it.offset, it.ty.as_deref()?))).collect();
    assert_eq!(leaves, [(0, "i8"), (8, "i8"), (16, "i16"), (24, "i64"), (32, "i8"), (33, "i32")]);
}

#[test]
fn a_type_of_countless_leaves_is_described_and_one_past_64_bits_has_no_size() {
    let doubling: String = (1..70).map(|it| format!("%t{it} = type {{ %t{0}, %t{0} }}\n", it - 1)).collect();
    let found = layouts(&format!("%t0 = type {{ i8 }}\n{doubling}%v = type {{ <vscale x 2 x i8> }}"), None).unwrap();
    let last = found.types.last().unwrap();
    assert_eq!((&*last.name, last.size, last.leaves), ("%t62", 1 << 62, 1 << 62));
    assert!(found.types.iter().all(|it| it.parts.len() <= 64));
    assert_eq!(found.without_size, ["%t63", "%t64", "%t65", "%t66", "%t67", "%t68", "%t69", "%v"]);
}

#[test]
fn only_the_functions_asked_for_must_be_sound() {
    let text = MODULE.replace("%x = alloca", "%x = allocate");
    assert_eq!([None, Some("f")].map(|name| layouts(&text, name)), [Err(Error::Invalid), Err(Error::Invalid)]);
    assert_eq!(layouts(&text, Some("plain")).unwrap().types, []);
    assert_eq!(layouts(&text, Some("absent")), Err(Error::NoSuchFunction("absent".into())));
}
