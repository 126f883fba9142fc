//! The whole textual language survives the trip through lowerdb's IR.

use expect_test::expect;
use lowerdb_ir::{CallingConvention, Flag, NodeKind, Place};

use crate::support::llvm::{assert_round_trip, normal_form, tool};
use crate::support::{language_samples, lower, without_passes};

#[test]
fn samples_round_trip_as_written_and_as_llvm_prints_them() {
    for (name, text) in language_samples() {
        assert_round_trip(&name, &text);
        assert_round_trip(&format!("{name} from LLVM"), &normal_form(&text));
    }
}

#[test]
fn the_samples_have_every_debug_node() {
    let text = include_str!("../language/metadata.ll");
    let missing: Vec<_> = NodeKind::ALL.iter().filter(|kind| !text.contains(&format!("!{kind}("))).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn every_attribute_without_a_value_round_trips() {
    let mut text = String::new();
    for (number, &flag) in Flag::ALL.iter().enumerate() {
        let ty = match flag {
            Flag::SignExt | Flag::ZeroExt | Flag::NoExt | Flag::AllocAlign | Flag::ImmArg => "i32",
            _ => "ptr",
        };
        if flag.applies_to(Place::Result) {
            text += &format!("declare {flag} {ty} @result{number}()\n");
        }
        if flag.applies_to(Place::Param) {
            let family = if flag == Flag::ImmArg { "llvm." } else { "" };
            text += &format!("declare {ty} @{family}param{number}({ty} {flag})\n");
        }
        match flag {
            Flag::Builtin => text += "define void @caller(ptr %f) {\n  call void %f() builtin\n  ret void\n}\n",
            Flag::OptNone => text += "declare void @unoptimized() noinline optnone\n",
            _ if flag.applies_to(Place::Function) => {
                text += &format!("declare void @function{number}() unnamed_addr {flag}\n");
            }
            _ => {}
        }
    }
    assert_round_trip("attributes", &text);
}

#[test]
fn every_calling_convention_keeps_its_number() {
    let declare = |number| format!("declare cc {number} void @f{number}()\n");
    // LLVM's printer is asked only where its verifier, or its own parser, would take the result.
    let as_llvm_prints = |text: &str| tool("opt", &["-S", "-disable-verify"], text).success();
    let text: String = (0..=130).chain([1023]).map(declare).collect();
    let reprinted = lower(&text, without_passes(true));
    assert_eq!(as_llvm_prints(&reprinted), as_llvm_prints(&text));
    assert!(reprinted.contains("declare riscv_vls_cc(128) void @f114()"));
    assert_eq!(CallingConvention::from_number(1024), None);
}

#[test]
fn typed_pointers_become_opaque() {
    let text = "%node = type { i32, %node* }
        define i8 addrspace(1)* @f(%node** %list, void (i32)* %visit, <2 x i8*> %pair) {
          %head = load %node*, %node** %list
          ret i8 addrspace(1)* null
        }";
    assert_round_trip("typed pointers", text);
    expect![[r#"
        %node = type { i32, ptr }

        define ptr addrspace(1) @f(ptr %list, ptr %visit, <2 x ptr> %pair) {
          %head = load ptr, ptr %list
          ret ptr addrspace(1) null
        }
    "#]]
    .assert_eq(&lower(text, without_passes(true)));
}

#[test]
fn a_reprint_renumbers_and_drops_comments_and_a_copy_does_neither() {
    let text = "; note\ndefine i8 @f(i8 %3) { ; note\n%7 = add i8 %3, u0xFF\nbr label %9\n9: ret i8 %7 }\n";
    assert_eq!(lower(text, without_passes(false)), text);
    expect![[r#"
        define i8 @f(i8 %0) {
          %2 = add i8 %0, -1
          br label %3

        3:
          ret i8 %2
        }
    "#]]
    .assert_eq(&lower(text, without_passes(true)));
}

#[test]
fn an_empty_module_is_valid() {
    assert_eq!(lower("", without_passes(true)), "");
    assert_eq!(lower("; nothing\n", without_passes(false)), "; nothing\n");
}
