//! `--cache-dir` and `--stats`.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use lowerdb::Options;
use serde_json::{Value, json};

use crate::support::folder::Folder;
use crate::support::process::{lowerdb, run};
use crate::support::{assert_same, kernels, lower};

const CACHED: &str = "--cache-dir cache --stats stats";

impl Folder {
    /// Lowers a text through the cache. The output must be a cold run's. Gives the functions that were lowered.
    #[track_caller]
    fn lower_cached(&self, name: &str, text: &str, flags: &str) -> Value {
        self.write(name, text);
        let finished = self.run(&format!("lower {name} {CACHED} {flags}"));
        assert_eq!(finished.stderr, "");
        assert_same("output", &finished.success(), &lower(text, Options::default()));
        self.last_stats()["lowered"].take()
    }

    fn last_stats(&self) -> Value {
        self.json_lines("stats").pop().unwrap()
    }

    fn cache_bytes(&self) -> u64 {
        self.list("cache").iter().map(|name| self.join("cache").join(name).metadata().unwrap().len()).sum()
    }

    fn make_older(&self, name: &str, seconds: u64) {
        File::open(self.join(name)).unwrap().set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
    }
}

fn count(lowered: Value) -> usize {
    lowered.as_array().unwrap().len()
}

#[test]
fn each_build_appends_a_line_of_statistics() {
    let folder = Folder::new();
    folder.write("odd.ll", "target triple = \"dxil\" define void @\"é\\22\"() { ret void }");
    folder.run("lower odd.ll --stats stats").success();
    folder.run("check good.ll broken.ll absent.ll --stats stats").failure(1);
    let mut lines = folder.json_lines("stats");
    assert!(lines.iter_mut().all(|line| line["elapsed_ms"].take().as_f64().unwrap() > 0.0));
    let executed = json!({"checked": 1, "lowered": 1, "parse": 1, "problems": 1, "templates": 1, "units": 1});
    let first = json!({
        "revision": 1, "errors": 0, "warnings": 0, "elapsed_ms": null, "functions": 1, "checked": 1,
        "lowered": ["\"é\\22\""], "executed": executed, "validated": 0, "file": "odd.ll",
    });
    assert_eq!(lines[0], first);
    let brief = |line: &Value| json!([line["file"], line["errors"], line["functions"], line["lowered"]]);
    let expected = json!([["good.ll", 0, 1, []], ["broken.ll", 1, 1, []], ["absent.ll", 1, 0, []]]);
    assert_eq!(lines[1..].iter().map(brief).collect::<Value>(), expected);
    assert!(folder.run("check good.ll --stats -").success().starts_with("{\"revision\":1,"));
    assert!(
        folder.run("lower good.ll -o out.ll --stats absent/stats").failure(1).contains("absent/stats: cannot write")
    );
    assert_eq!(folder.read("out.ll"), "old");
}

#[test]
fn a_later_run_lowers_only_what_changed() {
    let (folder, text) = (Folder::new(), kernels(20));
    assert_eq!(count(folder.lower_cached("in.ll", &text, "")), 20);
    assert_eq!(folder.lower_cached("in.ll", &text, ""), json!([]));
    assert_eq!(folder.last_stats()["checked"], 0);
    let text = text.replace("%id, 7\n", "%id, -7\n").replace("!0", "!5").replace("#0", "#3");
    assert_eq!(folder.lower_cached("in.ll", &text, ""), json!(["kernel7"]));
    let text = text.replace("@kernel3(", "@renamed(");
    assert_eq!(folder.lower_cached("in.ll", &text, ""), json!(["renamed"]));
    assert_eq!(folder.list("cache").len(), 1, "a new version replaces the old one");
    assert_eq!(folder.lower_cached("copy.ll", &text.replace("%id, 9\n", "%id, 0\n"), ""), json!(["kernel9"]));
    assert_eq!(folder.lower_cached("in.ll", &text, ""), json!([]));
}

#[test]
fn other_options_and_a_broken_version_leave_the_results_alone() {
    let (folder, text) = (Folder::new(), kernels(5));
    folder.lower_cached("in.ll", &text, "");
    for (command, checked) in [("lower --target dxil", 5), ("lower --reprint", 5), ("check", 5), ("check", 0)] {
        let warm = folder.run(&format!("{command} in.ll {CACHED}")).success();
        assert_eq!(
            (warm, &folder.last_stats()["checked"]),
            (folder.run(&format!("{command} in.ll")).success(), &json!(checked))
        );
    }
    folder.write("in.ll", text.replace("%cell =", "%cel ="));
    assert_eq!(folder.run(&format!("lower in.ll {CACHED}")).failure(1), folder.run("lower in.ll").failure(1));
    assert_eq!(folder.lower_cached("in.ll", &text, ""), json!([]));
}

#[test]
fn modules_from_standard_input_do_not_replace_each_other() {
    let folder = Folder::new();
    let lowered = [3, 5, 3, 5].map(|size| {
        let text = kernels(size).replace("@kernel", &format!("@of{size}."));
        run(&mut lowerdb(folder.path(), &format!("lower - {CACHED}")), text).success();
        count(folder.last_stats()["lowered"].take())
    });
    assert_eq!(lowered, [3, 5, 0, 0]);
}

#[test]
fn a_damaged_pack_is_replaced() {
    let (folder, text) = (Folder::new(), kernels(20));
    folder.lower_cached("in.ll", &text, "");
    let path = folder.join("cache").join(&folder.list("cache")[0]);
    let good = fs::read(&path).unwrap();
    let changed = String::from_utf8_lossy(&good).replace("0, 64", "0, 63").into_bytes();
    for damaged in [&[][..], &good[..7], &good[..good.len() - 1], &changed, &[&good[..], b"\0"].concat()] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(count(folder.lower_cached("in.ll", &text, "")), 20);
        assert_eq!(fs::read(&path).unwrap(), good);
    }
}

#[test]
fn the_least_recently_used_packs_make_room_and_nothing_else_is_touched() {
    let folder = Folder::new();
    let text = |name: &str| kernels(20).replace("@kernel", &format!("@{name}"));
    let lowered = |name: &str, flags: &str| count(folder.lower_cached(&format!("{name}.ll"), &text(name), flags));
    lowered("a", "");
    let limit = folder.cache_bytes() * 5 / 2;
    let flags = format!("--cache-size {limit}");
    lowered("b", &flags);
    folder.list("cache").iter().for_each(|name| folder.make_older(&format!("cache/{name}"), 60));
    for (name, age) in [(".lowerdb-killed", 3600), (".lowerdb-in-use", 1), ("notes-1.lowerdb", 3600)] {
        folder.write(&format!("cache/{name}"), "");
        folder.make_older(&format!("cache/{name}"), age);
    }
    assert_eq!(["a", "c", "a", "c", "b"].map(|name| lowered(name, &flags)), [0, 20, 0, 0, 20]);
    assert!(folder.cache_bytes() <= limit);
    let others: Vec<_> = folder.list("cache").into_iter().filter(|name| name.len() < 30).collect();
    assert_eq!(others, [".lowerdb-in-use", "notes-1.lowerdb"]);

    let finished = folder.run("lower good.ll --cache-dir cache --cache-size 100B");
    assert!(finished.stderr.contains("more than --cache-size"), "{}", finished.stderr);
    assert_eq!((finished.status, folder.cache_bytes()), (Some(0), 0));
}

#[test]
fn a_cache_that_cannot_be_written_costs_one_warning() {
    let folder = Folder::new();
    let finished = folder.run("check good.ll good.ll --cache-dir out.ll/cache --message-format short");
    assert!(finished.stderr.starts_with("out.ll/cache: warning: cannot write the cache: "), "{}", finished.stderr);
    assert_eq!((finished.status, finished.stderr.lines().count()), (Some(0), 1));
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_write_that_fails_half_way_leaves_the_last_pack_whole() {
    let (folder, text) = (Folder::new(), kernels(50));
    folder.lower_cached("in.ll", &text, "");
    folder.write("in.ll", text.replace("%id, 7\n", "%id, -7\n"));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -f 2; exec \"$0\" lower in.ll --cache-dir cache", env!("CARGO_BIN_EXE_lowerdb")]);
    let finished = run(shell.current_dir(folder.path()), "");
    assert_eq!((finished.status, folder.list("cache").len()), (Some(0), 1), "{}", finished.stderr);
    assert!(finished.stderr.contains("cannot write the cache"));
    assert_eq!(folder.lower_cached("in.ll", &text, ""), json!([]));
}

/// The versions have the same function names, and the cap fits two packs, so each process reads and evicts the others'.
#[test]
fn processes_share_a_folder() {
    let folder = Folder::new();
    for round in 0..6 {
        let texts: Vec<_> = (0..4).map(|it| kernels(100).replace("%id, 7\n", &format!("%id, {round}{it}\n"))).collect();
        let start = |(number, text)| {
            folder.write(&format!("{number}.ll"), text);
            let arguments = format!("lower {number}.ll {CACHED} --cache-size 80kB");
            lowerdb(folder.path(), &arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        };
        let children: Vec<_> = texts.iter().enumerate().map(start).collect();
        for (child, text) in children.into_iter().zip(&texts) {
            let output = child.wait_with_output().unwrap();
            assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
            assert_same("output", str::from_utf8(&output.stdout).unwrap(), &lower(text, Options::default()));
        }
    }
    let lines = folder.json_lines("stats");
    assert_eq!(lines.len(), 24);
    assert!(folder.cache_bytes() <= 80_000);
    assert!(lines.iter().any(|line| line["lowered"] == json!(["kernel7"])));
}
