//! `--watch`, under each way of saving a file. A test waits for what must come, and never measures a time.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::Duration;

use lowerdb::Options;
use serde_json::{Value, json};

use crate::support::folder::Folder;
use crate::support::opencl::{build, bytes};
use crate::support::process::{lowerdb, wait_for};
use crate::support::{NVPTX, assert_same, kernels, lower};

/// Long enough for a watcher to poll twice, and so to make a build that it should not.
const PAUSE: Duration = Duration::from_millis(500);

struct Watcher {
    child: Child,
    folder: Folder,
    builds: usize,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Differs from the other versions in `@kernel7` alone.
fn version(number: usize) -> String {
    kernels(10).replace("%id, 7\n", &format!("%id, -{number}\n"))
}

impl Watcher {
    fn start(folder: Folder, arguments: &str) -> Self {
        let mut command = lowerdb(folder.path(), &format!("{arguments} --watch --stats stats"));
        Self { child: command.stderr(File::create(folder.join("log")).unwrap()).spawn().unwrap(), folder, builds: 0 }
    }

    /// Lowers version 0 in `src/in.ll` to `out.ll`.
    fn lowering(flags: &str) -> Self {
        let folder = Folder::new();
        fs::create_dir(folder.join("src")).unwrap();
        folder.write("src/in.ll", version(0));
        let mut watcher = Self::start(folder, &format!("lower src/in.ll -o out.ll {flags}"));
        assert_eq!(watcher.next_build()["lowered"].as_array().unwrap().len(), 10);
        watcher
    }

    #[track_caller]
    fn next_build(&mut self) -> Value {
        self.builds += 1;
        wait_for("a build", || {
            assert_eq!(self.child.try_wait().unwrap(), None, "{}", self.folder.read("log"));
            self.folder.json_lines("stats").into_iter().nth(self.builds - 1)
        })
    }

    /// The very next build must be of this version. So none came before it.
    #[track_caller]
    fn expect_version(&mut self, number: usize) {
        let build = self.next_build();
        assert_eq!(json!([build["revision"], build["errors"], build["lowered"]]), json!([self.builds, 0, ["kernel7"]]));
        assert_same("output", &self.folder.read("out.ll"), &lower(&version(number), Options::default()));
    }

    fn rename_into(&self, name: &str, text: impl AsRef<[u8]>) {
        self.folder.write("staged", text);
        fs::rename(self.folder.join("staged"), self.folder.join(name)).unwrap();
    }

    fn wait_for_message(&self, part: &str) {
        wait_for(part, || self.folder.read("log").contains(part).then_some(()));
    }
}

#[test]
fn each_save_gives_one_build_and_one_line() {
    let mut watcher = Watcher::lowering("");
    let path = watcher.folder.join("src/in.ll");
    watcher.rename_into("src/in.ll", version(1));
    watcher.expect_version(1);
    watcher.folder.write("src/in.ll", version(2));
    watcher.expect_version(2);
    fs::rename(&path, watcher.folder.join("src/in.ll~")).unwrap();
    watcher.folder.write("src/in.ll", version(3));
    watcher.expect_version(3);

    watcher.rename_into("src/in.ll", version(3));
    watcher.folder.write("src/other.ll", "");
    sleep(PAUSE);
    watcher.folder.write("src/in.ll", "");
    sleep(PAUSE);
    watcher.folder.write("src/in.ll", version(4));
    watcher.expect_version(4);
    let log = watcher.folder.read("log");
    let lines: Vec<_> = log.lines().filter_map(|line| Some(line.strip_suffix(" ms")?.split_once(" in ")?.0)).collect();
    assert_eq!(lines[0], "src/in.ll: lowered 10 of 10 functions");
    assert_eq!(lines[1..], ["src/in.ll: lowered 1 of 10 functions"; 4]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_writer_is_waited_for() {
    let (mut watcher, text) = (Watcher::lowering(""), version(1));
    let mut file = File::create(watcher.folder.join("src/in.ll")).unwrap();
    for part in text.as_bytes().chunks(text.len() / 2 + 1) {
        sleep(PAUSE);
        file.write_all(part).unwrap();
    }
    drop(file);
    watcher.expect_version(1);
}

#[test]
fn the_file_or_its_folder_may_go_and_come_back() {
    let mut watcher = Watcher::lowering("");
    fs::remove_file(watcher.folder.join("src/in.ll")).unwrap();
    watcher.wait_for_message("src/in.ll: the file is gone; waiting for it to be saved");
    watcher.folder.write("src/in.ll", version(1));
    watcher.expect_version(1);

    fs::remove_dir_all(watcher.folder.join("src")).unwrap();
    fs::create_dir(watcher.folder.join("src")).unwrap();
    for number in [2, 3] {
        watcher.rename_into("src/in.ll", version(number));
        watcher.expect_version(number);
    }
    fs::remove_file(watcher.folder.join("out.ll")).unwrap();
    watcher.rename_into("src/in.ll", version(3));
    assert_eq!(watcher.next_build()["lowered"], json!([]));
    assert!(watcher.folder.join("out.ll").exists());
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_wherever_it_points() {
    let mut watcher = Watcher::lowering("");
    watcher.folder.write("elsewhere.ll", version(1));
    std::os::unix::fs::symlink("../elsewhere.ll", watcher.folder.join("link")).unwrap();
    fs::rename(watcher.folder.join("link"), watcher.folder.join("src/in.ll")).unwrap();
    watcher.expect_version(1);
    for number in [20, 300] {
        watcher.rename_into("elsewhere.ll", version(number));
        watcher.expect_version(number);
    }
}

#[test]
fn a_burst_of_saves_ends_with_the_last() {
    let watcher = Watcher::lowering("");
    for number in 1..=200 {
        match number % 2 {
            0 => watcher.folder.write("src/in.ll", version(number)),
            _ => watcher.rename_into("src/in.ll", version(number)),
        }
    }
    let expected = lower(&version(200), Options::default());
    wait_for("the last version", || (watcher.folder.read("out.ll") == expected).then_some(()));
    for build in &watcher.folder.json_lines("stats")[1..] {
        assert_eq!(json!([build["errors"], build["lowered"]]), json!([0, ["kernel7"]]));
    }
}

#[test]
fn a_broken_save_keeps_the_output_and_mending_lowers_one_function() {
    let mut watcher = Watcher::lowering("--message-format short");
    let (text, good) = (version(0), watcher.folder.read("out.ll"));
    for (broken, message) in [
        (text.replace("%id, -0\n", "%id, %no\n").into_bytes(), "src/in.ll:54:23: error: "),
        (text.replace("%cell = type {", "%cell = type").into_bytes(), "src/in.ll:2:18: error: "),
        (text.as_bytes()[..700].to_vec(), "errors, so the output stays as it was"),
        (text.split_once('\n').unwrap().1.into(), "the module has no target triple"),
        (b"\xff".into(), "line 1 is not UTF-8"),
    ] {
        watcher.rename_into("src/in.ll", broken);
        assert!(watcher.next_build()["errors"].as_u64() > Some(0));
        assert!(watcher.folder.read("log").contains(message), "{}", watcher.folder.read("log"));
        assert_eq!(watcher.folder.read("out.ll"), good);
    }
    watcher.rename_into("src/in.ll", version(1));
    watcher.expect_version(1);
}

#[test]
fn check_follows_several_files() {
    let mut watcher = Watcher::start(Folder::new(), "check good.ll broken.ll --message-format json");
    let brief = |build: Value| json!([build["file"], build["revision"], build["errors"], build["checked"]]);
    assert_eq!(brief(watcher.next_build()), json!(["good.ll", 1, 0, 1]));
    assert_eq!(brief(watcher.next_build()), json!(["broken.ll", 1, 1, 1]));
    watcher.rename_into("broken.ll", watcher.folder.read("broken.ll").replace("%missing", "1"));
    assert_eq!(brief(watcher.next_build()), json!(["broken.ll", 2, 0, 1]));
    let messages = watcher.folder.json_lines("log");
    assert_eq!(
        messages.iter().map(|it| it["severity"].clone()).collect::<Value>(),
        json!(["note", "error", "note", "note"])
    );
    assert!(messages[3]["message"].as_str().unwrap().starts_with("checked 1 of 1 function in "));
}

#[test]
fn a_watcher_keeps_the_cache_current() {
    let mut watcher = Watcher::lowering("--cache-dir cache");
    watcher.rename_into("src/in.ll", version(1));
    watcher.expect_version(1);
    watcher.folder.run("lower src/in.ll --cache-dir cache --stats later").success();
    assert_eq!(watcher.folder.json_lines("later")[0]["lowered"], json!([]));
}

#[test]
fn what_cannot_be_watched_is_refused() {
    let folder = Folder::new();
    assert!(folder.run("lower - --watch").failure(2).contains("standard input"));
    assert!(folder.run("check . --watch").failure(2).contains("ordinary file"));
    assert!(folder.run("lower good.ll -o ./good.ll --watch").failure(2).contains("the output cannot be the input"));
    assert!(folder.run("check good.ll absent.ll --watch").failure(1).contains("absent.ll: cannot read this file"));
}

/// The watcher is stopped while its half-written file exists, so the signal is sure to arrive in the midst of it.
#[cfg(unix)]
#[test]
fn an_interrupt_while_writing_leaves_no_partial_file() {
    use std::os::unix::process::ExitStatusExt;
    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let mut watcher = Watcher::lowering("");
        let id = watcher.child.id();
        let send = |signal| {
            assert!(Command::new("sh").arg("-c").arg(format!("kill -{signal} {id}")).status().unwrap().success())
        };
        let is_writing = |folder: &Folder| folder.list("").iter().any(|name| name.starts_with(".lowerdb-"));
        let mut texts = (1..50).map(|number| version(number) + &format!("; {:98}\n", "").repeat(300_000));
        let caught = texts.find(|text| {
            watcher.rename_into("src/in.ll", text);
            let (folder, builds) = (&watcher.folder, watcher.builds);
            wait_for("a write", || (is_writing(folder) || folder.json_lines("stats").len() > builds).then_some(()));
            send("STOP");
            sleep(Duration::from_millis(20));
            let is_caught = is_writing(folder);
            if !is_caught {
                send("CONT");
                watcher.next_build();
            }
            is_caught
        });
        send(signal);
        send("CONT");
        assert_eq!(wait_for("the end", || watcher.child.try_wait().unwrap()).signal(), Some(number));
        assert!(!is_writing(&watcher.folder));
        assert!(watcher.folder.read("out.ll") == lower(&caught.unwrap(), Options::default()));
    }
}

#[test]
fn a_save_makes_one_fragment_again_and_relinks() {
    let version = |number: usize| {
        let kernel = |name, value| {
            format!(
                "define spir_kernel void @{name}(ptr addrspace(1) %p) {{ store i32 {value}, ptr addrspace(1) %p ret void }}\n"
            )
        };
        kernel("edited", number) + &kernel("kept", 0)
    };
    let folder = Folder::new();
    folder.write("in.ll", version(0));
    let mut watcher = Watcher::start(folder, "build in.ll --target opencl -o out.spv");
    assert_eq!(watcher.next_build()["lowered"], json!(["edited", "kept"]));
    watcher.rename_into("in.ll", version(1).replacen("ret void", "call void asm \"\", \"\"() ret void", 1));
    assert_eq!(watcher.next_build()["errors"], 1);
    assert!(fs::read(watcher.folder.join("out.spv")).unwrap() == bytes(&build(&version(0))));
    watcher.rename_into("in.ll", version(2));
    assert_eq!(watcher.next_build()["lowered"], json!(["edited"]));
    assert!(fs::read(watcher.folder.join("out.spv")).unwrap() == bytes(&build(&version(2))));
}

#[test]
fn a_library_is_read_again_only_when_it_is_saved() {
    let own =
        |number: usize| format!("{NVPTX}declare i8 @f(i8) define void @k() {{ call i8 @f(i8 {number}) ret void }}");
    let library = |number: usize| format!("define i8 @f(i8) {{ ret i8 {number} }} define void @idle() {{ ret void }}");
    let folder = Folder::new();
    folder.write("in.ll", own(0));
    folder.write("lib.ll", library(0));
    let mut command = lowerdb(folder.path(), "lower in.ll --link lib.ll -o out.ll --watch --stats stats");
    command.env("LOWERDB_LOG", "lowerdb=info").stderr(File::create(folder.join("log")).unwrap());
    let mut watcher = Watcher { child: command.spawn().unwrap(), folder, builds: 0 };
    let mut expect = |saves: &[(&str, &[u8])], expected: Value| {
        saves.iter().for_each(|(name, content)| watcher.rename_into(name, content));
        let build = watcher.next_build();
        let reads = watcher.folder.read("log").matches(" read_library: ").count();
        assert_eq!(json!([build["errors"], build["checked"], build["lowered"], reads]), expected);
    };
    expect(&[], json!([0, 2, ["f", "k"], 1]));
    expect(&[("in.ll", own(1).as_bytes())], json!([0, 1, ["k"], 1]));
    expect(&[("lib.ll", library(0).as_bytes()), ("in.ll", own(2).as_bytes())], json!([0, 1, ["k"], 1]));
    expect(&[("lib.ll", library(1).as_bytes())], json!([0, 1, ["f"], 2]));
    // No build goes on with a library that is no longer the file's.
    expect(&[("lib.ll", b"\xff")], json!([1, 0, [], 2]));
    expect(&[("in.ll", own(3).as_bytes())], json!([1, 0, [], 2]));
    expect(&[("lib.ll", library(2).as_bytes())], json!([0, 2, ["f", "k"], 3]));
    let output = watcher.folder.read("out.ll");
    assert!(output.contains("@f(i8 3)") && output.contains("ret i8 2"), "{output}");
}

#[test]
fn several_files_share_a_library_and_a_save_builds_those_that_it_concerns() {
    let own =
        |number: usize| format!("{NVPTX}declare i8 @f(i8) define void @k() {{ call i8 @f(i8 {number}) ret void }}");
    let library = |number: usize| format!("define i8 @f(i8) {{ ret i8 {number} }}");
    let folder = Folder::new();
    [("a.ll", own(1)), ("b.ll", own(2)), ("lib.ll", library(0))]
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    let mut watcher = Watcher::start(folder, "lower a.ll b.ll --link lib.ll --out-dir out");
    let mut expect = |save: Option<(&str, String)>, builds: &[Value]| {
        save.inspect(|(name, text)| watcher.rename_into(name, text));
        for expected in builds {
            let build = watcher.next_build();
            assert_eq!(&json!([build["file"], build["revision"], build["errors"], build["lowered"]]), expected);
        }
    };
    expect(None, &[json!(["a.ll", 1, 0, ["f", "k"]]), json!(["b.ll", 1, 0, ["f", "k"]])]);
    expect(Some(("b.ll", own(3))), &[json!(["b.ll", 2, 0, ["k"]])]);
    expect(Some(("lib.ll", library(4))), &[json!(["a.ll", 2, 0, ["f"]]), json!(["b.ll", 3, 0, ["f"]])]);
    for name in ["a.ll", "b.ll"] {
        let single = watcher.folder.run(&format!("lower {name} --link lib.ll")).success();
        assert_same(name, &watcher.folder.read(&format!("out/{name}")), &single);
    }
}
