//! libFuzzer on one reader. `cargo xtask fuzz` builds and runs it.

#![no_main]

mod readers;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use readers::{READERS, Reader};
use xtask::{FUZZ_CORPUS_VARIABLE, FUZZ_READER_VARIABLE};

static READER: LazyLock<&Reader> = LazyLock::new(|| {
    let name = env::var(FUZZ_READER_VARIABLE).expect("`cargo xtask fuzz` names the reader");
    READERS.iter().find(|reader| reader.name == name).expect("`cargo xtask fuzz` knows the readers")
});

fn write_seeds() {
    let Some(corpus) = env::var_os(FUZZ_CORPUS_VARIABLE).map(PathBuf::from) else { return };
    for (number, seed) in (READER.seeds)().into_iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| {
    (READER.read)(bytes);
});
