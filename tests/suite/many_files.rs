//! `lower` and `build` of several files in one run. Their test under `--watch` is with the watcher's.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use expect_test::expect;
use lowerdb::Options;
use serde_json::{Value, json};

use crate::support::folder::{BROKEN, Folder};
use crate::support::process::{lowerdb, run, wait_for};
use crate::support::{EXAMPLE, NVPTX, kernels, llvm, lower};

/// A kernel `@k` that stores what a library's function makes of a number.
fn user(number: usize) -> String {
    format!(
        "target triple = \"spirv64\"
%cell = type {{ [{number} x i32], i32 }}
declare spir_func i32 @twice(i32)
define spir_kernel void @k(ptr addrspace(1) %out) {{
  %x = call spir_func i32 @twice(i32 {number})
  %field = getelementptr %cell, ptr addrspace(1) %out, i32 0, i32 1
  store i32 %x, ptr addrspace(1) %field
  ret void
}}
define spir_kernel void @other() {{ ret void }}
"
    )
}

const TWICE: &str = "%cell = type { i8 } define spir_func i32 @twice(i32 %x) { %y = add i32 %x, %x ret i32 %y }";

/// Writes `1.ll` and so on, and gives their names.
fn numbered(folder: &Folder, count: usize, text: impl Fn(usize) -> String) -> String {
    (1..=count).for_each(|number| folder.write(&format!("{number}.ll"), text(number)));
    (1..=count).map(|number| format!("{number}.ll ")).collect()
}

fn field(folder: &Folder, name: &str) -> Vec<Value> {
    folder.json_lines("stats").iter().map(|line| line[name].clone()).collect()
}

#[test]
fn outputs_are_named_by_stem_and_are_those_of_single_runs() {
    let folder = Folder::new();
    fs::create_dir(folder.join("src")).unwrap();
    let inputs = [("src/a.opt.ll", "a.opt"), ("b.bc", "b"), ("bare", "bare")];
    let texts = [user(1).into_bytes(), llvm::assemble(&user(2)), user(3).into_bytes()];
    inputs.iter().zip(texts).for_each(|((name, _), text)| folder.write(name, text));
    folder.write("twice.ll", TWICE);
    for (command, destination, extension) in [
        ("lower", "--out-dir new/out", "ll"),
        ("build --kernel k --target vulkan", "-o new/out", "spv"),
        ("build --emit asm", "-o text/", "spvasm"),
    ] {
        assert_eq!(
            folder.run(&format!("{command} src/a.opt.ll b.bc bare --link twice.ll {destination}")).success(),
            ""
        );
        for (input, stem) in inputs {
            folder.run(&format!("{command} {input} --link twice.ll -o single")).success();
            let output = folder.join(destination.split_once(' ').unwrap().1).join(format!("{stem}.{extension}"));
            assert!(fs::read(output).unwrap() == fs::read(folder.join("single")).unwrap(), "{command} {input}");
        }
    }
    assert_eq!(folder.list("new/out"), ["a.opt.ll", "a.opt.spv", "b.ll", "b.spv", "bare.ll", "bare.spv"]);
    folder.run("lower good.ll --out-dir one").success();
    assert_eq!(folder.list("one"), ["good.ll"]);
}

#[test]
fn wrong_usage_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    fs::create_dir(folder.join("lib")).unwrap();
    ["good.bc", "other.ll", "lib/other.ll"].iter().for_each(|name| folder.write(name, EXAMPLE));
    fs::create_dir(folder.join("links")).unwrap();
    for (link, target) in [("here", "."), ("links/good.ll", "../joint"), ("links/other.ll", "../lib/../joint")] {
        symlink(target, folder.join(link)).unwrap();
    }
    let before = folder.list("");
    let messages = [
        "lower good.ll other.ll",
        "build good.ll other.ll -o out.ll",
        "lower good.ll other.ll -o -",
        "lower good.ll other.ll --out-dir -",
        "lower good.ll - --out-dir new",
        "lower .. --out-dir new",
        "build other.ll good.ll good.bc --out-dir new",
        "lower other.ll lib/other.ll -o new/",
        "lower good.ll other.ll -o links",
        "lower good.ll -o .",
        "lower good.bc other.ll --out-dir here",
        "lower good.bc other.ll --out-dir new/../here",
        "lower good.ll other.ll --link lib/other.ll --out-dir lib",
        "lower good.ll other.ll --link ./other.ll --out-dir new",
    ]
    .map(|arguments| folder.run(&format!("{arguments} --message-format short --stats stats")).failure(2));
    expect![[r#"
        error: several files need a folder for their outputs; name one with --out-dir
        error: several files need a folder for their outputs; name one with --out-dir
        error: several files need a folder for their outputs; name one with --out-dir
        error: --out-dir needs a folder, and cannot be standard output
        <stdin>: error: this input has no name to give its output; take it alone, with `-o FILE`
        ..: error: this input has no name to give its output; take it alone, with `-o FILE`
        good.bc: error: its output new/good.spv is also that of good.ll; take them in separate runs
        lib/other.ll: error: its output new/other.ll is also that of other.ll; take them in separate runs
        other.ll: error: its output links/other.ll is also that of good.ll; take them in separate runs
        good.ll: error: its output ./good.ll would replace the input good.ll; name another folder
        other.ll: error: its output here/other.ll would replace the input other.ll; name another folder
        other.ll: error: its output new/../here/other.ll would replace the input other.ll; name another folder
        lib/other.ll: error: the output would replace this library; name another output
        ./other.ll: error: a module cannot be its own library
    "#]]
    .assert_eq(&messages.concat());
    assert!(folder.run("lower good.ll -o a --out-dir b").failure(2).contains("cannot be used with"));
    assert_eq!(
        (folder.list(""), folder.read("out.ll"), folder.read("lib/other.ll")),
        (before, "old".into(), EXAMPLE.into())
    );
}

#[test]
fn each_file_fails_alone() {
    let folder = Folder::new();
    fs::create_dir_all(folder.join("out/blocked.ll")).unwrap();
    ["blocked.ll", "last.ll"].iter().for_each(|name| folder.write(name, EXAMPLE));
    folder.write("out/broken.ll", "old");
    let arguments = "lower good.ll broken.ll absent.ll blocked.ll last.ll -o out --message-format short --stats stats";
    expect![[r#"
        broken.ll:2:21: error: %missing is not defined
        absent.ll: error: cannot read this file: No such file or directory (os error 2)
        out/blocked.ll: error: cannot write this file: Is a directory (os error 21)
    "#]]
    .assert_eq(&folder.run(arguments).failure(1));
    assert_eq!(field(&folder, "errors"), [0, 1, 1, 1, 0]);
    assert_eq!(folder.list("out"), ["blocked.ll", "broken.ll", "good.ll", "last.ll"]);
    assert_eq!(
        [folder.read("out/broken.ll"), folder.read("out/last.ll")],
        ["old".into(), lower(EXAMPLE, Options::default())]
    );
    assert!(
        folder.run("lower good.ll last.ll --out-dir out.ll").failure(1).contains("out.ll: cannot make this folder")
    );

    folder.write("user.ll", user(1));
    let stderr = folder.run("build broken.ll good.ll user.ll --target opencl --kernel other -o spv/").failure(2);
    assert!(stderr.contains("good.ll: the module defines no kernel named \"other\""), "{stderr}");
    assert_eq!(folder.list("spv"), ["user.spv"]);
}

/// With a large file among them, and more than a round has.
#[test]
fn messages_and_statistics_come_in_the_order_of_the_arguments() {
    let folder = Folder::new();
    let files = numbered(&folder, 300, |number| match number {
        40 => kernels(3) + &format!("; {:98}\n", "").repeat(50_000) + BROKEN,
        _ if number % 2 == 0 => kernels(if number % 50 == 0 { 200 } else { 1 }) + BROKEN,
        _ => kernels(1),
    });
    let [one, many] =
        ["-j1", "-j3"].map(|jobs| folder.run(&format!("lower {files} -o out/ {jobs} --stats stats")).failure(1));
    assert!(one == many && one.matches("error: ").count() == 150);
    assert_eq!(field(&folder, "file"), files.repeat(2).split_whitespace().collect::<Vec<_>>());
    assert_eq!(folder.list("out").len(), 150);
}

/// The first output is a pipe, which holds its worker until it is read.
#[test]
fn files_are_built_side_by_side_on_as_many_threads_as_are_allowed() {
    for jobs in [1, 2] {
        let folder = Folder::new();
        let files = numbered(&folder, 3, |_| kernels(600));
        fs::create_dir(folder.join("out")).unwrap();
        folder.make_pipe("out/1.ll");
        let mut child =
            lowerdb(folder.path(), &format!("lower {files} -o out -j{jobs} --stats stats")).spawn().unwrap();
        let mut first = File::open(folder.join("out/1.ll")).unwrap();
        match jobs {
            1 => assert_eq!(folder.list("out"), ["1.ll"]),
            _ => wait_for("the last output", || folder.join("out/3.ll").exists().then_some(())),
        }
        assert_eq!(folder.read("stats"), "");
        first.read_to_end(&mut Vec::new()).unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(field(&folder, "file"), ["1.ll", "2.ll", "3.ll"]);
    }
}

#[test]
fn a_library_is_read_once_and_each_file_has_its_own_cache() {
    let folder = Folder::new();
    let files = numbered(&folder, 20, user);
    let build = || {
        let arguments = format!("build {files} --link - -j2 -o out/ --cache-dir cache --stats stats");
        let finished =
            run(lowerdb(folder.path(), &arguments).env("LOWERDB_LOG", "lowerdb=info"), llvm::assemble(TWICE));
        let indexed = finished.stderr.matches(" read_library: ").count();
        assert!(finished.status == Some(0) && (1..=2).contains(&indexed), "{}", finished.stderr);
    };
    build();
    folder.write("7.ll", user(7).replace("i32 7)", "i32 -7)"));
    build();
    let expected = (1..=20).map(|number| if number == 7 { json!(["k"]) } else { json!([]) });
    assert_eq!(field(&folder, "lowered")[20..], expected.collect::<Vec<_>>());
    assert_eq!(folder.list("cache").len(), 20);
    let stderr = folder.run(&format!("lower {files} --link absent.ll -o new/ --message-format short")).failure(1);
    assert!(stderr.starts_with("absent.ll: error: cannot read") && stderr.lines().count() == 1, "{stderr}");
}

/// The last input is a pipe, so the process is there to be asked when it has done the rest.
#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_follow_the_number_of_files() {
    let folder = Folder::new();
    folder.make_pipe("last.ll");
    folder.write("twice.ll", TWICE);
    let peak_kilobytes = |count, flags| {
        let files = numbered(&folder, count, user);
        let mut child = lowerdb(folder.path(), &format!("lower {files} last.ll -o out/ -j1 {flags}")).spawn().unwrap();
        let last = File::create(folder.join("last.ll")).unwrap();
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        drop(last);
        assert!(child.wait().unwrap().success());
        status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap()
    };
    for flags in ["--target opencl", "--target opencl --link twice.ll"] {
        let [few, many] = [100, 1000].map(|count| peak_kilobytes(count, flags));
        assert!(many < few + 4000, "{few} and {many} kB with {flags}");
    }
}

#[test]
fn an_interrupt_leaves_whole_outputs_and_nothing_else() {
    let (folder, text) = (Folder::new(), format!("{NVPTX}; {}\n", "padding ".repeat(25_000)));
    let files = numbered(&folder, 200, |_| text.clone());
    let mut command = lowerdb(folder.path(), &format!("lower {files} last.ll -o out/ -j8"));
    folder.make_pipe("last.ll");
    let mut child = command.stdin(Stdio::null()).spawn().unwrap();
    wait_for("an output", || folder.join("out/1.ll").exists().then_some(()));
    run(Command::new("sh").arg("-c").arg(format!("kill -TERM {}", child.id())), "").success();
    assert_eq!(wait_for("the end", || child.try_wait().unwrap()).signal(), Some(15));
    for name in folder.list("out") {
        assert!(name.ends_with(".ll") && folder.read(&format!("out/{name}")) == text, "{name}");
    }
}
