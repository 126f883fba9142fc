//! Valid inputs for each reader.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use lowerdb::{BuildOptions, Target};

use super::checks::{CACHED, for_target, load};

const FOLDERS: [&str; 6] =
    ["examples", "examples/languages", "tests/dialects", "tests/language", "tests/opencl", "tests/programs"];

fn modules() -> Vec<PathBuf> {
    let list = |folder| fs::read_dir(xtask::repository().join(folder)).expect(folder);
    let files = FOLDERS.into_iter().flat_map(list).map(|file| file.expect("a folder can be listed").path());
    let mut modules: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "ll")).collect();
    modules.sort();
    modules
}

pub(crate) fn texts() -> Vec<Vec<u8>> {
    modules().into_iter().map(|path| fs::read(path).expect("a module can be read")).collect()
}

/// LLVM 22 assembles all but the dialects, and an older LLVM's files are stored.
pub(crate) fn bitcode() -> Vec<Vec<u8>> {
    let assemble = |path: PathBuf| {
        let finished = Command::new(xtask::llvm_tool("llvm-as")).arg(&path).args(["-o", "-"]).output();
        let finished = finished.expect("llvm-as runs; `cargo xtask setup` installs it");
        let stored = fs::read(path.with_extension("bc")).ok();
        stored.or(finished.status.success().then_some(finished.stdout))
    };
    modules().into_iter().filter_map(assemble).collect()
}

/// After each of the requests that add to one.
pub(crate) fn packs() -> Vec<Vec<u8>> {
    let (db, module) = load(CACHED, for_target(Target::Vulkan));
    let checked = db.export_cache(module);
    let lowered = db.lower(module).map(|_| db.export_cache(module));
    let built = db.build(module, &BuildOptions::default()).map(|_| db.export_cache(module));
    [Ok(checked), lowered, built].map(|pack| pack.expect("the example is valid")).into()
}

pub(crate) fn launch_information() -> Vec<Vec<u8>> {
    let mut seeds = vec![include_bytes!("../../tests/vulkan/format-1.spv").to_vec()];
    for text in texts() {
        let (db, module) = load(&String::from_utf8_lossy(&text), for_target(Target::Vulkan));
        let Ok(binary) = db.build(module, &BuildOptions::default()) else { continue };
        let info = lowerdb_launch::read(binary.words()).expect("a Vulkan module has launch information");
        seeds.extend([binary.words().iter().flat_map(|word| word.to_le_bytes()).collect(), info.to_json().into()]);
    }
    seeds
}
