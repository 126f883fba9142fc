//! The duplicates tracker: what it merges, what it keeps apart, and the order that it writes.

use std::collections::HashSet;

use expect_test::expect;

use super::{SPIRV64, lines_with};
use crate::support::opencl::{build, clang, fixture};

#[test]
fn constants_that_only_look_alike_stay_apart() {
    expect![[r#"
        %i8_9 = OpConstant %i8 9
        %i64_1 = OpConstant %i64 1
        %i64_2 = OpConstant %i64 2
        %f32_0_0 = OpConstant %f32 0.0
        %f32_n0_0 = OpConstant %f32 -0.0
        %f32_1_0 = OpConstant %f32 1.0
        %i32_1065353216 = OpConstant %i32 1065353216
        %i64_3 = OpConstant %i64 3
        %i64_4 = OpConstant %i64 4
        %i64_5 = OpConstant %i64 5
    "#]]
    .assert_eq(&lines_with(&build(&fixture("lookalike-constants-stay-distinct.ll")), "OpConstant"));
}

#[test]
fn types_are_merged_by_their_structure_and_decorations() {
    let function = |name, ty| format!("define void @{name}() {{\n%slot = alloca {ty}\nret void\n}}\n");
    let functions =
        [("a", "%first"), ("b", "%second"), ("c", "<{ i32, i8 }>"), ("d", "{ i24, i1 }"), ("e", "{ i8, i32 }")];
    let text = format!("{SPIRV64}%first = type {{ i32, i8 }}\n%second = type {{ i32, i8 }}\n");
    let binary = build(&(text + &functions.map(|(name, ty)| function(name, ty)).concat()));
    expect![[r#"
        OpDecorate %16 CPacked
        %first = OpTypeStruct %i32 %i8
        %16 = OpTypeStruct %i32 %i8
        %22 = OpTypeStruct %i8 %i32
        %slot = OpVariable %first_Function Function
        %slot_15 = OpVariable %first_Function Function
        %slot_19 = OpVariable %16_Function Function
        %slot_21 = OpVariable %first_Function Function
        %slot_25 = OpVariable %22_Function Function
    "#]]
    .assert_eq(&lines_with(&binary, "OpTypeStruct CPacked OpVariable"));
}

#[test]
fn equal_variables_stay_apart_and_come_before_those_that_name_them() {
    let binary = build(
        "@both = addrspace(1) global [2 x ptr addrspace(2)] [ptr addrspace(2) @one, ptr addrspace(2) @other]
        @one = internal addrspace(2) constant i16 1
        @other = internal addrspace(2) constant i16 1",
    );
    expect![[r#"
        OpDecorate %one Constant
        OpDecorate %other Constant
        %i16_1 = OpConstant %i16 1
        %i16_UniformConstant = OpTypePointer UniformConstant %i16
        %one = OpVariable %i16_UniformConstant UniformConstant %i16_1
        %other = OpVariable %i16_UniformConstant UniformConstant %i16_1
        %i8_UniformConstant = OpTypePointer UniformConstant %i8
        %9 = OpSpecConstantOp %i8_UniformConstant Bitcast %one
        %10 = OpSpecConstantOp %i8_UniformConstant Bitcast %other
        %i32_2 = OpConstant %i32 2
        %13 = OpTypeArray %i8_UniformConstant %i32_2
        %14 = OpSpecConstantComposite %13 %9 %10
        %both = OpVariable %13_CrossWorkgroup CrossWorkgroup %14
    "#]]
    .assert_eq(&lines_with(&binary, "OpVariable Constant"));
}

#[test]
fn a_struct_that_points_to_its_kind_is_opened_by_one_forward_pointer() {
    let source = "typedef struct Node { int value; global struct Node *left, *right; } Node;
        int sum(global Node *node) { int sum = 0; for (; node; node = sum ? node->left : node->right) sum += node->value; return sum; }
        int third(global Node *node) { return node->left->right->value; }";
    let binary = build(&clang(source, "--target=spirv64 -O0"));
    expect![[r#"
        %i8_CrossWorkgroup = OpTypePointer CrossWorkgroup %i8
        OpTypeForwardPointer %struct_Node_CrossWorkgroup CrossWorkgroup
        %struct_Node = OpTypeStruct %i32 %struct_Node_CrossWorkgroup %struct_Node_CrossWorkgroup
        %struct_Node_CrossWorkgroup = OpTypePointer CrossWorkgroup %struct_Node
        %struct_Node_CrossWorkgroup_Function = OpTypePointer Function %struct_Node_CrossWorkgroup
        %i32_Function = OpTypePointer Function %i32
        %i32_CrossWorkgroup = OpTypePointer CrossWorkgroup %i32
        %struct_Node_CrossWorkgroup_CrossWorkgroup = OpTypePointer CrossWorkgroup %struct_Node_CrossWorkgroup
        %30 = OpBitcast %struct_Node_CrossWorkgroup %19
        %53 = OpBitcast %struct_Node_CrossWorkgroup %50
    "#]]
    .assert_eq(&lines_with(&binary, "OpTypeForwardPointer OpTypeStruct OpTypePointer OpBitcast"));
}

#[test]
fn nothing_is_declared_twice_and_the_graph_is_closed() {
    for (file, standard) in [("classic.cl", "1.2"), ("modern.cl", "3.0"), ("enqueue.cl", "2.0")] {
        let binary = build(&clang(&fixture(file), &format!("-cl-std=CL{standard} --target=spirv64 -O0")));
        let (items, decorated) = (binary.shared_items(), lines_with(&binary, "OpDecorate"));
        let (ids, mut declarations) = (items.iter().map(|item| item.id).collect::<HashSet<_>>(), HashSet::new());
        for item in &items {
            let is_decorated = decorated.contains(&format!(" {} ", item.name));
            assert!(is_decorated || declarations.insert(&item.declaration), "{item:?}");
            assert!(item.dependencies.iter().all(|id| ids.contains(id)), "{item:?}");
        }
        let requested = items.iter().map(|item| u64::from(item.requests)).sum();
        assert_eq!(binary.item_counts(), (requested, items.len() as u64));
        assert!(requested > items.len() as u64);
    }
}
