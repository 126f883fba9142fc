//! Fingerprints the compiler's sources, so that two builds with one version number never read each other's cache.

use std::path::PathBuf;

use xxhash_rust::xxh3::Xxh3;

fn main() -> std::io::Result<()> {
    let mut hasher = Xxh3::new();
    // A package has no inner crates beside it, but its own lock file has their checksums.
    hasher.update(&std::fs::read("Cargo.lock").unwrap_or_default());
    let crates = std::fs::read_dir("../crates").into_iter().flatten().flatten();
    let inner = crates
        .filter(|entry| {
            ["lowerdb-cli", "lowerdb-lsp", "lowerdb-vulkan"].iter().all(|outer| entry.file_name() != *outer)
        })
        .map(|entry| entry.path().join("src"));
    let mut roots: Vec<PathBuf> = inner.filter(|root| root.exists()).chain(["src".into()]).collect();
    roots.sort();
    for root in roots {
        println!("cargo::rerun-if-changed={}", root.display());
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                hasher.update(&std::fs::read(path)?);
            }
        }
    }
    println!("cargo::rustc-env=LOWERDB_SOURCES={:032x}", hasher.digest128());
    Ok(())
}
