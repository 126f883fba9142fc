//! Bitcode means what LLVM reads from it, and is as incremental as text.

mod forged;

use std::fs;
use std::num::NonZeroUsize;
use std::process::Command;

use lowerdb::{Config, Database, Options};
use serde_json::json;

use crate::support::folder::Folder;
use crate::support::llvm::{assemble, assert_bitcode_is_read, normal_form, tool};
use crate::support::process::{piped, run};
use crate::support::{EXAMPLE, assert_same, counting, decode, kernels, language_samples, lower, path, without_passes};

#[test]
fn the_samples_of_the_language() {
    for (name, text) in language_samples() {
        assert_bitcode_is_read(&name, &assemble(&text));
    }
}

#[test]
fn random_modules() {
    for seed in 0..10 {
        let text = tool("llvm-stress", &["-size=300", &format!("-seed={seed}")], "").success();
        assert_bitcode_is_read(&format!("llvm-stress -seed={seed}"), &assemble(&text));
    }
}

/// Apple's triples get the wrapper, and ThinLTO a summary.
#[test]
fn what_compilers_write() {
    let folder = Folder::new();
    let compile = |what: &str, mut compiler: Command, source: &str| {
        run(compiler.args(what.split(' ')).args(["-g", "-o", "out.bc", "-"]).current_dir(folder.path()), source)
            .success();
        let bitcode = fs::read(folder.join("out.bc")).unwrap();
        assert_eq!(bitcode.starts_with(b"\xde\xc0\x17\x0b"), what.contains("apple"));
        assert_bitcode_is_read(what, &bitcode);
    };
    let (cpp, opencl) = (include_str!("../../front_ends/host.cpp"), include_str!("../../front_ends/kernel.cl"));
    for (flags, source) in [
        ("-xc++ -std=c++20 --target=x86_64-windows-msvc -O0", cpp),
        ("-xc++ -std=c++20 --target=aarch64-linux-gnu -O2", cpp),
        ("-xcl --target=arm64-apple-macos -O0", opencl),
        ("-xc++ -std=c++20 --target=x86_64-linux-gnu -O1 -flto=thin", cpp),
        ("-xcl --target=amdgcn-amd-amdhsa -nogpulib -O2", opencl),
    ] {
        compile(&format!("-c -emit-llvm {flags}"), Command::new(xtask::llvm_tool("clang")), source);
    }
    let rust = include_str!("../../front_ends/host.rs");
    compile("--edition=2024 --crate-type=lib --emit=llvm-bc -O", Command::new("rustc"), rust);
}

/// Each was assembled from the text beside it by the LLVM in its name.
#[test]
fn an_older_llvms_bitcode_means_what_its_text_does() {
    for name in ["llvm-14", "llvm-15"] {
        let read = |extension| fs::read(path(&format!("tests/dialects/{name}.{extension}"))).unwrap();
        let functions = |file: Vec<u8>| {
            let module = normal_form(&lower(&decode(&file).unwrap(), without_passes(false)));
            module[module.find("\ndefine").unwrap()..].to_owned()
        };
        assert_same(name, &functions(read("bc")), &functions(read("ll")));
    }
}

#[test]
fn an_old_data_layout_is_completed_as_llvm_does_it() {
    for (triple, layout) in [
        ("amdgcn-amd-amdhsa", "e-p:64:64-p1:64:64-p3:32:32-p5:32:32-i64:64-n32:64-S32-A5"),
        ("amdgcn-amd-amdhsa", "e-p:64:64-p3:32:32-i64:64-n32:64-S32-A5-G1-ni:7"),
        ("amdgcn-amd-amdhsa", "e-p:64:64-p7:160:256:256:32-p8:128:128-i64:64-A5-G1-ni:7:8"),
        ("r600", "e-p:32:32-i64:64-n32:64-S32-A5"),
        ("spir64", "e-i64:64-v16:16"),
        ("spirv64-unknown-unknown", "e-i64:64-v16:16"),
        ("spirv-unknown-vulkan", "e-i64:64-v16:16"),
        ("nvptx64-nvidia-cuda", "e-i64:64-v16:16-v32:32-n16:32:64"),
        ("x86_64-unknown-linux-gnu", "e-m:e-i64:64-f80:128-n8:16:32:64-S128"),
        ("i686-unknown-linux-gnu", "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128"),
        ("aarch64-unknown-linux-gnu", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"),
    ] {
        let text = format!("target datalayout = \"{layout}\" target triple = \"{triple}\"");
        assert_bitcode_is_read(&text, &assemble(&text));
    }
}

#[test]
fn the_text_is_the_same_on_any_number_of_threads() {
    let bitcode = assemble(&kernels(3000).replace("!note !0", "!note !{i32 7}"));
    let [one, many] = [1, 4].map(|threads| {
        let mut config = Config::default();
        config.threads = NonZeroUsize::new(threads);
        Database::with_config(config).decode(&bitcode).unwrap()
    });
    assert_same("text", &many, &one);
    assert_bitcode_is_read("many parts", &bitcode);
}

/// The new function comes first, and brings a type, a group and a node that move the numbers of all the others.
#[test]
fn a_regenerated_file_lowers_only_what_has_changed() {
    let newcomer = "%other = type { i8 }
        define void @new(ptr %p) nounwind { store %other zeroinitializer, ptr %p, !hint !{i8 1} ret void }
        %cell =";
    let edited = kernels(10).replace("%id, 7\n", "%id, -7\n");
    let versions = [kernels(10), edited.clone(), edited.replace("%cell =", newcomer)].map(|text| assemble(&text));

    let mut db = counting();
    let module = db.add_module("", Options::default());
    let lowered = versions.each_ref().map(|bitcode| {
        db.set_source(module, db.decode(bitcode).unwrap());
        db.lower(module).unwrap();
        db.take_statistics().executed["lowered"]
    });
    assert_eq!(lowered, [10, 1, 1]);

    let folder = Folder::new();
    for bitcode in versions {
        folder.write("in.bc", &bitcode);
        let output = folder.run("lower in.bc --cache-dir cache --stats stats").success();
        assert_same("output", &output, &lower(&decode(&bitcode).unwrap(), Options::default()));
    }
    let builds = folder.json_lines("stats");
    assert_eq!(json!([builds[1]["lowered"], builds[2]["lowered"]]), json!([["kernel7"], ["new"]]));
}

#[test]
fn every_command_takes_it_whatever_its_name() {
    let blur = include_str!("../../../examples/blur.ll");
    for (command, text) in [
        ("check -", EXAMPLE),
        ("analyze ranges - --format json", EXAMPLE),
        ("analyze uniformity - --format json", EXAMPLE),
        ("build - --emit asm", blur),
        ("build - --emit asm --target vulkan", blur),
    ] {
        let (text, bitcode) = (normal_form(text), assemble(text));
        assert_same(command, &piped(command, bitcode).success(), &piped(command, text).success());
    }
    let folder = Folder::new();
    folder.write("bitcode.ll", assemble(EXAMPLE));
    folder.write("text.bc", EXAMPLE);
    folder.run("check bitcode.ll text.bc bitcode.ll").success();
    assert!(normal_form(&folder.run("lower bitcode.ll").success()).contains("call range(i32 0, 128) i32"));
}

#[test]
fn an_error_in_it_shows_the_line_of_its_text() {
    let folder = Folder::new();
    folder.write("in.ll", "define i8 @f() { %early = add i8 %late, 1 %late = add i8 1, 1 ret i8 %early }");
    let mut assembler = Command::new(xtask::llvm_tool("llvm-as"));
    run(assembler.args(["-disable-verify", "in.ll"]).current_dir(folder.path()), "").success();
    let stderr = folder.run("check in.bc").failure(1);
    assert!(stderr.contains("in.bc:") && stderr.contains("%early = add i8 %late, 1"), "{stderr}");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let (bitcode, whole) = (assemble(EXAMPLE), decode(&assemble(EXAMPLE)));
    for end in 4..bitcode.len() {
        let found = decode(&bitcode[..end]);
        assert!(found == whole || found.as_ref().is_err_and(|why| why.contains("is damaged")), "{end}: {found:?}");
    }
    let folder = Folder::new();
    folder.write("cut.bc", &bitcode[..bitcode.len() / 2]);
    assert!(folder.run("lower cut.bc -o out.ll").failure(1).contains("cut.bc: the bitcode is damaged"));
    assert_eq!(folder.read("out.ll"), "old");
}
