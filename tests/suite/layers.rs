//! Imports point one way, as the manual's page on the architecture says.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::path;

/// Those below a folder.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|entry| if entry.is_dir() { sources(&entry) } else { vec![entry] }).collect()
}

#[test]
fn a_crate_imports_only_those_above_it_in_the_manual() {
    let page = fs::read_to_string(path("docs/architecture.md")).unwrap();
    let folders = page.lines().filter_map(|row| Some(row.strip_prefix("| `")?.split_once('`')?.0));
    let folders: Vec<_> = folders.filter(|it| it.starts_with("crates/") || *it == "queries/").collect();
    assert_eq!(folders.len(), fs::read_dir(path("crates")).unwrap().count() + 1);
    let mut above = Vec::new();
    for folder in folders {
        let manifest = fs::read_to_string(path(folder).join("Cargo.toml")).unwrap();
        let table = manifest.split_once("[dependencies]\n").unwrap().1.lines().take_while(|line| !line.is_empty());
        for import in table.filter_map(|line| line.split(['.', ' ']).next()) {
            assert!(!import.starts_with("lowerdb") || above.contains(&import.to_owned()), "{folder} imports {import}");
            assert!(import != "salsa" && import != "rayon" || folder == "queries/", "{folder} imports {import}");
        }
        above.push(folder.strip_prefix("crates/").unwrap_or("lowerdb").to_owned());
    }
}

#[test]
fn the_library_has_its_layers_and_does_no_io() {
    for (folder, unknown) in [
        ("queries/src", &["std::fs", "std::env", "std::process", "println!"][..]),
        ("queries/src/sync", &["salsa::", "crate::graph", "crate::database"]),
        ("queries/src/graph", &["rayon::", "crate::database"]),
    ] {
        for source in sources(&path(folder)) {
            let text = fs::read_to_string(&source).unwrap();
            for code in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                assert!(!unknown.iter().any(|name| code.contains(name)), "{}: {code}", source.display());
            }
        }
    }
}
