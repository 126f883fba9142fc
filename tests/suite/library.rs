//! The library as an embedder uses it: ranged edits, single functions, snapshots and the cache's bytes.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use lowerdb::{Database, Error, Options, Output, Snapshot, Target};

use crate::support::{EXAMPLE, assert_same, counting, kernels, load, lower, without_passes};

#[test]
fn a_bad_range_is_refused_and_changes_nothing() {
    let text = format!("; é\n{EXAMPLE}");
    let (mut db, module) = load(&text, without_passes(false));
    let (snapshot, end) = (db.snapshot(), text.len());
    for (start, end) in [(3, 3), (0, 3), (1, 0), (end, end + 1), (usize::MAX, usize::MAX)] {
        assert_eq!(db.edit(module, start..end, "x"), Err(Error::BadRange(start..end)));
    }
    assert!(!db.set_source(module, &text));
    assert_eq!(snapshot.read(|db| db.lower(module).unwrap().to_string()), Ok(text));
    assert_eq!(db.edit(module, 0..end, ""), Ok(()));
    assert_eq!(db.edit(module, 0..0, "@g = global i8 0"), Ok(()));
    assert_eq!(db.lower(module).unwrap().to_string(), "@g = global i8 0");
}

#[test]
fn a_text_past_the_limit_is_refused_until_it_is_replaced() {
    // Pages of zeros take no memory until they are written.
    let huge = String::from_utf8(vec![0; lowerdb::MAX_SOURCE_BYTES + 1]).unwrap();
    let (mut db, module) = load(EXAMPLE, Options::default());
    assert_eq!(db.edit(module, 0..1, &huge[1..]), Err(Error::TooLarge));
    assert!(db.set_source(module, &huge));
    assert_eq!(db.diagnostics(module)[0].message, "the module is larger than the limit of 1 GiB");
    assert_eq!((db.lower(module).err(), db.edit(module, 0..0, "")), (Some(Error::Invalid), Err(Error::TooLarge)));
    assert!(db.set_source(module, ""));
    assert_eq!(db.diagnostics(module), []);
}

#[test]
fn one_function_is_lowered_without_the_others() {
    let broken = "define void @\"a b\"() { call void @absent() ret void }\ndefine void @typo() { ret vod }\n";
    let mut db = counting();
    let module = db.add_module(kernels(50) + broken, Options::default());
    let text = db.lower_function(module, "@kernel7").unwrap();
    assert!(text.starts_with("define ptx_kernel void @kernel7(") && text.ends_with("\n}"), "{text}");
    assert!(text.contains("call range(i32 0, 64) i32"));
    let statistics = db.take_statistics();
    assert_eq!((statistics.checked, statistics.lowered), (1, ["kernel7".into()].into()));
    assert_eq!(["a b", "typo"].map(|name| db.lower_function(module, name)), [Err(Error::Invalid), Err(Error::Invalid)]);
    let declared = "llvm.nvvm.read.ptx.sreg.tid.x";
    assert_eq!(db.lower_function(module, declared), Err(Error::NoSuchFunction(declared.into())));
    assert_eq!(db.functions(module).skip(49).collect::<Vec<_>>(), ["kernel49", "\"a b\"", "typo"]);
}

#[test]
fn an_output_stays_as_it_was_made() {
    let (mut db, module) = load(EXAMPLE, Options::default());
    let (output, at) = (db.lower(module).unwrap(), EXAMPLE.find("\"128\"").unwrap());
    db.edit(module, at..at + 5, "\"64\"").unwrap();
    assert!(db.lower(module).unwrap().to_string().contains("range(i32 0, 64)"));
    drop(db);
    assert_eq!(output.to_string(), lower(EXAMPLE, Options::default()));
}

#[test]
fn a_removed_modules_place_is_used_again_without_a_trace() {
    let (mut db, first) = load(&kernels(40), Options::default());
    db.lower(first).unwrap();
    db.remove_module(first);
    let second = db.add_static_module(EXAMPLE, Options::default());
    assert_ne!(first, second);
    assert_eq!(db.lower(second).unwrap().to_string(), lower(EXAMPLE, Options::default()));
}

#[test]
fn handles_can_cross_threads() {
    fn is_send<T: Send>() {}
    fn is_shared<T: Send + Sync>() {}
    _ = (is_send::<Database>, is_shared::<Snapshot>, is_shared::<Output>);
    let (db, module) = load(EXAMPLE, Options::default());
    let snapshot = db.snapshot();
    drop(db);
    assert_eq!(thread::spawn(move || snapshot.read(|db| db.functions(module).len())).join().unwrap(), Ok(1));
}

#[test]
fn an_edit_cancels_a_read_that_is_under_way() {
    let (mut db, module) = load(&kernels(10), Options::default());
    let (snapshot, has_begun) = (db.snapshot(), Barrier::new(2));
    thread::scope(|scope| {
        let reader = scope.spawn(|| {
            snapshot.read(|db| {
                has_begun.wait();
                while db.diagnostics(module).is_empty() {}
            })
        });
        has_begun.wait();
        db.edit(module, 0..0, "oops ").unwrap();
        assert_eq!(reader.join().unwrap(), Err(Error::Cancelled));
    });
    assert_eq!(db.snapshot().read(|db| db.diagnostics(module).len()), Ok(1));
}

/// Each version is large enough for the worker threads, and changes every function, so edits land inside the work.
#[test]
fn readers_get_their_own_version_or_nothing() {
    let versions = [64, 32, 16].map(|limit| kernels(1500).replace("\"64\"", &format!("\"{limit}\"")));
    let expected = versions.each_ref().map(|text| lower(text, Options::default()));
    let (mut db, module) = load("", Options::default());
    let (answered, mut random) = (AtomicUsize::new(0), fastrand::Rng::with_seed(1));
    thread::scope(|scope| {
        for round in 0..30 {
            db.set_source(module, &versions[round % 3]);
            let readers = [(); 3].map(|()| {
                let (snapshot, expected, answered) = (db.snapshot(), &expected[round % 3], &answered);
                scope.spawn(move || {
                    if let Ok(output) = snapshot.read(|db| db.lower(module)) {
                        assert_same("output", &output.unwrap().to_string(), expected);
                        answered.fetch_add(1, Ordering::Relaxed);
                    }
                })
            });
            match round % 5 {
                4 => readers.into_iter().for_each(|reader| reader.join().unwrap()),
                _ => thread::sleep(std::time::Duration::from_micros(random.u64(..20_000))),
            }
        }
    });
    assert!(answered.into_inner() >= 18);
}

#[test]
fn a_cache_serves_only_the_same_options_and_only_whole() {
    let text = kernels(3) + "define void @warned() #9 { call void @warned(i8 0) ret void }";
    let (db, module) = load(&text, Options::default());
    let (output, diagnostics) = (db.lower(module).unwrap().to_string(), db.diagnostics(module));
    let cache = db.export_cache(module);

    let mut warm = counting();
    let module = warm.add_module(&text, Options::default());
    assert_eq!(warm.import_cache(module, &cache), 4);
    assert_eq!((warm.lower(module).unwrap().to_string(), warm.diagnostics(module)), (output, diagnostics));
    let statistics = warm.take_statistics();
    assert_eq!((statistics.checked, statistics.lowered.len(), warm.export_cache(module)), (0, 0, cache.clone()));

    let mut other_target = Options::default();
    other_target.target = Some(Target::Amdgpu);
    for options in [other_target, without_passes(false), without_passes(true)] {
        warm.set_options(module, options.clone());
        assert_eq!(warm.lower(module).unwrap().to_string(), lower(&text, options.clone()));
        let (db, module) = load(&text, options);
        assert_eq!(db.import_cache(module, &cache), 0);
    }
    let (db, module) = load(&text, Options::default());
    for at in 0..cache.len() {
        let mut flipped = cache.clone();
        flipped[at] ^= 1 << (at % 8);
        assert_eq!([&flipped, &cache[..at]].map(|damaged| db.import_cache(module, damaged)), [0, 0], "{at}");
    }
}
