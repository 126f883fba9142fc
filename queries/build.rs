//! Fingerprints the compiler's sources, so that two builds with one version number never read each other's cache.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

const INNER_CRATES: [&str; 5] = ["ir", "syntax", "target", "analysis", "transform"];

fn main() -> std::io::Result<()> {
    let mut hasher = Xxh3::new();
    let inner = INNER_CRATES.map(|name| format!("../crates/lowerdb-{name}/src"));
    // A published package has no inner crates beside it, and pins their versions instead.
    for root in inner.iter().map(String::as_str).chain(["src"]).filter(|root| Path::new(root).exists()) {
        println!("cargo::rerun-if-changed={root}");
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
