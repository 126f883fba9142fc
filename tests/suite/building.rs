//! Instructions are typed data: what the builder makes of a parsed function verifies and prints.

use expect_test::expect;
use lowerdb_ir::verify::verify_function;
use lowerdb_ir::{
    BinaryOp, Builder, CastOp, DataLayout, Flags, Function, IntPredicate, MeaningfulKind, Op, Signature, Type,
    TypeData, Types, Value,
};
use lowerdb_syntax::print_function;

use crate::support::{alone, llvm};

/// The function after an edit, or what the verifier finds in it.
fn edited(text: &str, addressed_blocks: &[Box<str>], edit: impl FnOnce(&mut Builder)) -> Result<String, Vec<String>> {
    let (types, layout) = (Types::default(), DataLayout::default());
    let mut function = alone::parse(text, &types);
    edit(&mut Builder { types: &types, function: &mut function });
    let environment = alone::environment();
    let findings: Vec<_> = verify_function(&types, &environment, &function).into_iter().map(|it| it.message).collect();
    let mut printed = String::new();
    print_function(&types, &layout, &function, addressed_blocks).fill(&mut printed, |_, hole| panic!("{hole:?}"));
    if findings.is_empty() { Ok(printed) } else { Err(findings) }
}

fn params<const N: usize>(function: &Function) -> [Value; N] {
    function.body.params.keys().map(Value::from).collect::<Vec<_>>().try_into().unwrap()
}

#[test]
fn a_new_loop_with_a_call() -> Result<(), Vec<String>> {
    let printed = edited("define void @f(ptr %visit, i8 %0) { ret void }", &[], |builder| {
        let ([visit, count], entry) = (params(builder.function), builder.function.body.entry());
        let ret = builder.function.body.terminator(entry).unwrap();
        let (body, exit, zero, one) = (builder.block(), builder.block(), builder.int(32, 0i64), builder.int(32, 1i64));
        let wide = builder.typed_inst(Op::Cast(CastOp::ZExt, Flags::NNEG), Type::I32, &[count]).unwrap();
        let enter = builder.inst(Op::Br, &[body.into()]).unwrap();
        let pending = builder.int(32, -1i64);
        let incoming = [zero, entry.into(), pending, body.into()];
        let index = builder.typed_inst(Op::Phi(Flags::empty()), Type::I32, &incoming).unwrap();
        let signature = Signature { result: Type::I32, params: [Type::I32][..].into(), variadic: false };
        let call = builder.call(builder.types.intern(TypeData::Function(signature)), visit, &[index.into()]).unwrap();
        let bounds = builder.tuple(&[zero, one]);
        builder.attach(call, MeaningfulKind::Range, bounds);
        let next = builder.inst(Op::Binary(BinaryOp::Add, Flags::NUW), &[index.into(), one]).unwrap();
        builder.replace_uses(|value| (value == pending).then_some(next.into()));
        let more = builder.inst(Op::ICmp(IntPredicate::Ult, Flags::empty()), &[next.into(), wide.into()]).unwrap();
        let latch = builder.inst(Op::CondBr, &[more.into(), body.into(), exit.into()]).unwrap();
        builder.set_insts(entry, [wide, enter]);
        builder.set_insts(body, [index, call, next, more, latch]);
        builder.set_insts(exit, [ret]);
    })?;
    llvm::normal_form(&printed);
    expect![[r#"
        define void @f(ptr %visit, i8 %0) {
          %2 = zext nneg i8 %0 to i32
          br label %3

        3:
          %4 = phi i32 [ 0, %1 ], [ %6, %3 ]
          %5 = call i32 %visit(i32 %4), !range !{i32 0, i32 1}
          %6 = add nuw i32 %4, 1
          %7 = icmp ult i32 %6, %2
          br i1 %7, label %3, label %8

        8:
          ret void
        }"#]]
    .assert_eq(&printed);
    Ok(())
}

#[test]
fn mistakes_are_caught_by_the_builder_or_the_verifier() {
    let findings = edited("define i8 @f(i8 %a, i16 %b) { %sum = add i8 %a, 1 ret i8 %sum }", &[], |builder| {
        let [a, b] = params(builder.function);
        let mixed = builder.inst(Op::Binary(BinaryOp::Add, Flags::empty()), &[a, b]);
        assert_eq!(mixed, Err("`add` needs `i8`, not `i16`".into()));
        builder.replace_uses(|value| (value == a).then_some(b));
    });
    assert_eq!(findings, Err(vec!["`add` needs `i16`, not `i8`".into()]));

    let findings = edited("define i8 @f(i8 %a) { %sum = add i8 %a, 1 ret i8 %sum }", &[], |builder| {
        let entry = builder.function.body.entry();
        builder.set_insts(entry, builder.function.body.terminator(entry));
    });
    assert_eq!(findings, Err(vec!["%sum is not defined on every path to this use".into()]));
}

#[test]
fn a_debug_record_follows_a_replacement_and_else_becomes_poison() {
    let text = "define void @f(i8 %a) {
        %replaced = add i8 %a, 0
        %removed = add i8 %a, 1
        #dbg_value(!DIArgList(i8 %replaced, i8 %removed), !{}, !DIExpression(), !{})
        ret void }";
    let printed = edited(text, &[], |builder| {
        let ([a], entry) = (params(builder.function), builder.function.body.entry());
        let insts = builder.function.body.block_insts(entry).to_vec();
        builder.replace_uses(|value| (value == insts[0].into()).then_some(a));
        builder.set_insts(entry, insts[2..].iter().copied());
    });
    assert!(printed.unwrap().contains("#dbg_value(!DIArgList(i8 %a, i8 poison),"));
}

#[test]
fn a_block_whose_address_is_taken_keeps_its_number() {
    let printed = edited("define void @f(i8 %0) { br label %2 2: ret void }", &["2".into()], |builder| {
        let (operands, entry) = (params::<1>(builder.function), builder.function.body.entry());
        let frozen = builder.inst(Op::Freeze, &operands).unwrap();
        builder.set_insts(entry, [frozen, builder.function.body.terminator(entry).unwrap()]);
    });
    let printed = printed.unwrap();
    llvm::normal_form(&format!("@address = global ptr blockaddress(@f, %2)\n{printed}"));
    assert!(printed.contains("freeze i8 %0\n  br label %2\n"), "{printed}");
}
