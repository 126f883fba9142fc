//! The manual's Makefile, CMake project and build script, and what a shared cache of outputs relies on.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::support::folder::Folder;
use crate::support::process::{Finished, lowerdb, run};
use crate::support::vulkan::on_lavapipe;
use crate::support::{kernels, llvm, path};

const LOWERDB: &str = env!("CARGO_BIN_EXE_lowerdb");
const BINARIES: [&str; 2] = ["build/brighten.spv", "build/invert.spv"];

mod script {
    include!("../../examples/build-systems/cargo/build.rs");

    pub(super) fn run() {
        main().unwrap();
    }
}

fn example(name: &str) -> String {
    fs::read_to_string(path("examples/build-systems").join(name)).unwrap()
}

fn project() -> Folder {
    let folder = Folder::new();
    for name in ["Makefile", "CMakeLists.txt", "common.cl", "brighten.cl", "invert.cl"] {
        folder.write(name, example(name));
    }
    folder
}

/// As if the last build were long past, so that no coarse clock hides an edit.
fn grow_old(folder: &Folder) {
    let past = SystemTime::now() - Duration::from_secs(100);
    let built = folder.list("build").into_iter().map(|name| format!("build/{name}"));
    for name in folder.list("").into_iter().chain(built) {
        if [".cl", ".bc", ".spv"].iter().any(|extension| name.ends_with(extension)) {
            File::open(folder.join(&name)).unwrap().set_modified(past).unwrap();
        }
    }
}

fn assert_builds_and_rebuilds(folder: &Folder, build: impl Fn() -> Finished) {
    let values = || {
        BINARIES.map(|binary| {
            let mut command = on_lavapipe(folder.path(), &format!("run {binary} --global 2 --arg f32[]:0.25,2"));
            let printed = run(&mut command, "").success();
            printed.split_once(" = ").unwrap().1.trim().to_owned()
        })
    };
    let times = || BINARIES.map(|binary| folder.join(binary).metadata().unwrap().modified().unwrap());
    build().success();
    assert_eq!(values(), ["[0.5, 1.0]", "[0.75, 0.0]"]);
    let before = times();
    build().success();
    assert_eq!(times(), before, "nothing has changed");

    grow_old(folder);
    folder.write("common.cl", example("common.cl").replace("0.0f, 1.0f", "-4.0f, 4.0f"));
    build().success();
    assert_eq!(values(), ["[0.5, 4.0]", "[0.75, -1.0]"]);

    grow_old(folder);
    folder.write("invert.cl", "float absent(void); kernel void invert(global float *pixels) { *pixels = absent(); }");
    for attempt in [build(), build()] {
        assert!(attempt.status != Some(0) && attempt.stderr.contains("@absent"), "{}", attempt.stderr);
    }
}

#[test]
fn make_builds_the_kernels_and_follows_edits() {
    let folder = project();
    let tools = [format!("CLANG={}", xtask::llvm_tool("clang").display()), format!("LOWERDB={LOWERDB}")];
    assert_builds_and_rebuilds(&folder, || run(Command::new("make").args(&tools).current_dir(folder.path()), ""));
}

#[test]
fn cmake_builds_the_kernels_and_follows_edits() {
    let folder = project();
    let cmake = |arguments: &[&str]| run(Command::new("cmake").args(arguments).current_dir(folder.path()), "");
    let tools = [format!("-DCLANG:STRING={}", xtask::llvm_tool("clang").display()), format!("-DLOWERDB={LOWERDB}")];
    cmake(&["-B", "build", "-G", "Unix Makefiles", &tools[0], &tools[1]]).success();
    assert_builds_and_rebuilds(&folder, || cmake(&["--build", "build"]));
}

/// A script needs a process of its own, so this test starts itself again to be it.
#[test]
fn the_build_script_writes_spirv_and_tells_cargo_of_errors() {
    const MARK: &str = "LOWERDB_TEST_AS_BUILD_SCRIPT";
    if std::env::var_os(MARK).is_some() {
        return script::run();
    }
    let (folder, source) = (Folder::new(), fs::read_to_string(path("examples/sums.ll")).unwrap());
    fs::create_dir_all(folder.join("a/package")).unwrap();
    let build = |text: &str| {
        folder.write("sums.ll", text);
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
        run(command.current_dir(folder.join("a/package")).env(MARK, "").env("OUT_DIR", folder.join("a")), "")
    };
    assert!(build(&source).success().contains("cargo::rerun-if-changed=../../sums.ll\n"));
    folder.run("build sums.ll --target vulkan -o .").success();
    assert!(fs::read(folder.join("a/sums.spv")).unwrap() == fs::read(folder.join("sums.spv")).unwrap());
    for (body, error) in [("ret i8 %x", "1:"), ("\ncall void asm \"\", \"\"() ret void", "2:")] {
        let failed = build(&format!("define spir_kernel void @k() {{ {body} }}"));
        let is_told = failed.stdout.contains(&format!("cargo::error=../../sums.ll:{error}"));
        assert!(failed.status != Some(0) && is_told, "{}", failed.stdout);
    }
}

#[test]
fn the_manual_shows_the_examples_as_they_are() {
    let page = fs::read_to_string(path("docs/build-systems.md")).unwrap();
    for name in ["Makefile", "CMakeLists.txt", "cargo/build.rs"] {
        assert!(page.contains(&format!("\n{}```", example(name))), "{name}");
    }
}

/// Large enough for threads, with debug information, and with a library whose local name must be changed.
fn checkout() -> Folder {
    let folder = Folder::new();
    let helper = "__attribute__((noinline)) static float helper(float x) { return sin(x) + 1; }\n";
    let kernel = |number| format!("kernel void k{number}(global float *p) {{ *p = helper(shared(p[{number}])); }}\n");
    let compile = |source: &str| llvm::clang(source, "-xcl --target=spirv64 -O1 -g -fdebug-compilation-dir=.");
    let own = compile(&format!("float shared(float);\n{helper}{}", (0..400).map(kernel).collect::<String>()));
    assert!(own.len() > 256 << 10);
    fs::create_dir(folder.join("src")).unwrap();
    folder.write("src/own.ll", &own);
    folder.write("src/packed.bc", llvm::assemble(&own));
    let library = compile(&format!("{helper}float shared(float x) {{ return helper(x * x); }}"));
    folder.write("src/library.bc", llvm::assemble(&library));
    folder
}

#[test]
fn an_output_depends_on_the_bytes_and_the_options_alone() {
    let (here, there) = (checkout(), Folder::new());
    fs::create_dir(there.join("deep")).unwrap();
    for (name, other) in [("own.ll", "één.ll"), ("packed.bc", "two"), ("library.bc", "third.a")] {
        fs::copy(here.join("src").join(name), there.join(other)).unwrap();
    }
    let (root, read) = (there.path().display(), |folder: &Folder, name: String| fs::read(folder.join(&name)).unwrap());
    for (command, extension) in [("lower", "ll"), ("build", "spv"), ("build --target vulkan", "spv")] {
        let expected = ["own.ll", "packed.bc"].map(|name| {
            here.run(&format!("{command} src/{name} --link src/library.bc -j1 -o one")).success();
            read(&here, "one".into())
        });
        assert!(expected[0].windows(7).any(|bytes| bytes == b"<stdin>"), "it has debug information");
        for flags in ["-j2", "-j7 --cache-dir cache", "--cache-dir cache"] {
            let arguments = format!("{command} {root}/één.ll ./../two --link {root}/third.a {flags} -o out/");
            let mut command = lowerdb(&there.join("deep"), &arguments);
            let variables =
                [("LC_ALL", "tr_TR.UTF-8"), ("TZ", "Asia/Tokyo"), ("RAYON_NUM_THREADS", "3"), ("HOME", "/")];
            run(command.env_clear().envs(variables), "").success();
            let found = ["één", "two"].map(|stem| read(&there, format!("deep/out/{stem}.{extension}")));
            assert!(found == expected, "{arguments}");
        }
    }
}

#[test]
fn checkouts_in_different_folders_share_a_cache() {
    let (store, text) =
        (Folder::new(), kernels(5) + "declare void @shared() define void @user() { call void @shared() ret void }");
    let lowered_in_new_checkout = |text: &str| -> Value {
        let folder = Folder::new();
        folder.write("in.ll", text);
        folder.write("library.ll", "define void @shared() { ret void }");
        let arguments = format!("lower {0}/in.ll --link {0}/library.ll", folder.path().display());
        let cached = folder.run(&format!("{arguments} --stats stats --cache-dir {}", store.join("cache").display()));
        assert_eq!(cached.success(), folder.run(&arguments).success());
        folder.json_lines("stats")[0]["lowered"].take()
    };
    assert_eq!(lowered_in_new_checkout(&text).as_array().unwrap().len(), 7);
    assert_eq!(lowered_in_new_checkout(&text), json!([]));
    assert_eq!(lowered_in_new_checkout(&text.replace("%id, 3\n", "%id, -3\n")), json!(["kernel3"]));
    assert_eq!(lowered_in_new_checkout(&text.replace("@kernel1(", "@renamed(")), json!(["renamed"]));
}
