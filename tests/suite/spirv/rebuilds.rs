//! An edit translates only what it changed, and the module is that of a database that has seen nothing else.

use std::num::NonZeroUsize;

use fastrand::Rng;
use lowerdb::{BuildOptions, Config, Database, Module, SpirvVersion};

use super::{SPIRV64, keeping};
use crate::support::opencl::{clang, fixture, opencl};
use crate::support::{counting, load, rounds};

/// Kernels `@k0`, ..., each with a constant and a type of its own. The second calls the first.
fn kernels(count: usize) -> String {
    let kernel = |number| {
        let call = if number == 1 { "call void @k0(ptr addrspace(1) %out)" } else { "" };
        format!(
            "define spir_kernel void @k{number}(ptr addrspace(1) %out) {{
  %slot = alloca [{} x i32]
  %old = load i32, ptr addrspace(2) @table
  %sum = add i32 %old, {number}
  store i32 %sum, ptr addrspace(1) %out
  {call}
  ret void
}}\n",
            number % 50 + 1
        )
    };
    format!("{SPIRV64}@table = internal addrspace(2) constant i32 77\n{}", (0..count).map(kernel).collect::<String>())
}

fn words(db: &Database, module: Module) -> Option<Vec<u32>> {
    db.build(module, &BuildOptions::default()).ok().map(|binary| binary.words().to_vec())
}

/// Gives the functions that were translated, and how many results were validated.
#[track_caller]
fn rebuild(db: &mut Database, module: Module, text: &str) -> (Vec<String>, u64) {
    db.set_source(module, text);
    let (found, statistics, (fresh, fresh_module)) = (words(db, module), db.take_statistics(), load(text, opencl()));
    assert!(found == words(&fresh, fresh_module), "{text}");
    (statistics.lowered.into_iter().collect(), statistics.validated)
}

#[test]
fn an_edit_makes_one_fragment_again() {
    let (mut db, text) = (counting(), kernels(3000));
    let module = db.add_module(&text, opencl());
    assert_eq!(rebuild(&mut db, module, &text).0.len(), 3000);
    let text = text.replace("%old, 1234\n", "%old, -1\n");
    let (translated, validated) = rebuild(&mut db, module, &text);
    assert!(translated == ["k1234"] && validated < 1500, "{translated:?} {validated}");
    // No function's key holds an initializer or a variable's name.
    for (from, to) in [("i32 77\n", "i32 78\n"), ("@table", "@renamed")] {
        let before = words(&db, module);
        assert_eq!(rebuild(&mut db, module, &text.replace(from, to)).0, [""; 0]);
        assert!(words(&db, module) != before);
    }
}

#[test]
fn options_and_named_kernels_translate_nothing_that_they_need_not() {
    let mut db = counting();
    let module = db.add_module(kernels(20), opencl());
    db.build(module, &keeping(&["k1"])).unwrap();
    assert_eq!(Vec::from_iter(db.take_statistics().lowered), ["k0", "k1"]);
    let mut options = keeping(&["k1"]);
    (options.strip, options.spirv_version) = (true, Some(SpirvVersion::V1_5));
    db.build(module, &options).unwrap();
    assert_eq!(db.take_statistics().executed, [].into());
}

#[test]
fn shifted_debug_lines_are_written_without_a_translation() {
    let compile =
        |lines: &str| clang(&format!("{lines}{}", fixture("modern.cl")), "-cl-std=CL3.0 --target=spirv64 -O1 -g");
    let (mut db, text) = (counting(), compile(""));
    let module = db.add_module(&text, opencl());
    let before = words(&db, module);
    db.take_statistics();
    assert_eq!(rebuild(&mut db, module, &compile("\n\n")).0, [""; 0]);
    assert!(words(&db, module) != before);
}

#[test]
fn ids_depend_on_no_history() {
    let (mut db, mut random) = (counting(), Rng::with_seed(1));
    let original = kernels(12);
    let (module, mut items) =
        (db.add_module(&original, opencl()), original.split_inclusive("}\n").map(str::to_owned).collect::<Vec<_>>());
    for _ in 0..rounds(200) {
        let (one, other) = (random.usize(2..items.len()), random.usize(2..items.len()));
        match random.u8(..4) {
            0 => items.swap(one, other),
            1 => items[one] = items[one].replacen("[", "[1", 1).replacen("[111", "[", 1),
            2 if items[one].contains("%missing") => items[one] = items[one].replace("%missing", "%old"),
            _ => items[one] = items[one].replace("%old,", if random.u8(..9) == 0 { "%missing," } else { "%old ," }),
        }
        rebuild(&mut db, module, &items.concat());
    }
}

#[test]
fn ids_depend_on_no_thread() {
    let build = |threads| {
        let mut config = Config::default();
        config.threads = NonZeroUsize::new(threads);
        let mut db = Database::with_config(config);
        let module = db.add_module(kernels(3000), opencl());
        words(&db, module).unwrap()
    };
    assert!(build(1) == build(2) && build(1) == build(7));
}

#[test]
fn a_cache_holds_fragments() {
    let text = kernels(10);
    let ((db, module), mut later) = (load(&text, opencl()), counting());
    db.build(module, &keeping(&["k1", "k2"])).unwrap();
    let edited = text.replace("%old, 2\n", "%old, -2\n");
    let later_module = later.add_module(&edited, opencl());
    assert_eq!(later.import_cache(later_module, &db.export_cache(module)), 9);
    later.build(later_module, &keeping(&["k1", "k2"])).unwrap();
    assert_eq!(Vec::from_iter(later.take_statistics().lowered), ["k2"]);
    assert_eq!(rebuild(&mut later, later_module, &edited).0.len(), 7);
}
