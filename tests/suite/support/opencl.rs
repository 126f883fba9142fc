//! Khronos's validator as the judge of a SPIR-V module, and PoCL as the device that runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use lowerdb::{Binary, BuildOptions, Error, Options, Target};
use tempfile::TempDir;

use super::process::{Finished, run};
use super::{describe, llvm, load, path};

/// Built once for each run of the tests.
static HOST: LazyLock<PathBuf> = LazyLock::new(|| {
    let (prefix, host) = (xtask::opencl_prefix(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("opencl-host"));
    let mut clang = Command::new(xtask::llvm_tool("clang"));
    clang.args(["-Wall", "-Wextra", "-Wconversion", "-Werror", "-isystem"]).arg(prefix.join("include"));
    clang.arg(path("tests/opencl/host.c")).arg(prefix.join("lib/libOpenCL.so.1"));
    run(clang.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(prefix.join("lib")).arg("-o").arg(&host), "").success();
    host
});

pub(crate) fn opencl() -> Options {
    let mut options = Options::default();
    (options.target, options.passes) = (Some(Target::OpenCl), Some(Vec::new()));
    options
}

pub(crate) fn fixture(name: &str) -> String {
    fs::read_to_string(path("tests/opencl").join(name)).unwrap()
}

/// The IR of OpenCL C.
#[track_caller]
pub(crate) fn clang(source: &str, flags: &str) -> String {
    llvm::clang(source, &format!("-xcl {flags}"))
}

pub(crate) fn bytes(binary: &Binary) -> Vec<u8> {
    let mut bytes = Vec::new();
    binary.write_to(&mut bytes).unwrap();
    bytes
}

/// One of Khronos's tools, on standard input.
pub(crate) fn khronos(name: &str, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
    run(Command::new(xtask::opencl_prefix().join("bin").join(name)).args(arguments).arg("-"), stdin)
}

/// The module, which the validator accepts, or else a line for each refusal.
#[track_caller]
pub(crate) fn try_build(text: &str, options: &BuildOptions) -> Result<Binary, String> {
    validated(text, opencl(), options, |bytes| khronos("spirv-val", &[], bytes))
}

#[track_caller]
pub(super) fn validated(
    text: &str,
    target: Options,
    options: &BuildOptions,
    validate: impl Fn(Vec<u8>) -> Finished,
) -> Result<Binary, String> {
    let (db, module) = load(text, target);
    match db.build(module, options) {
        Ok(binary) => {
            let verdict = validate(bytes(&binary));
            assert_eq!(verdict.status, Some(0), "{}{:.2000}", verdict.stderr, text);
            Ok(binary)
        }
        Err(Error::Refused(errors)) => {
            let line = |it: &lowerdb::Diagnostic| format!("{}:{} {}\n", it.start.line, it.start.column, it.message);
            Err(errors.iter().map(line).collect())
        }
        Err(error) => panic!("{error}:\n{}", describe(&db, module)),
    }
}

#[track_caller]
pub(crate) fn build(text: &str) -> Binary {
    try_build(text, &BuildOptions::default()).unwrap_or_else(|refusals| panic!("{refusals}"))
}

pub(crate) enum Program<'a> {
    Spirv(&'a Binary),
    /// OpenCL C with its options, for the runtime's own compiler.
    Source(&'a str, &'a str),
}

#[derive(PartialEq)]
pub(crate) struct Ran {
    /// The buffer after each kernel.
    pub buffers: Vec<Vec<u8>>,
    pub printed: String,
}

/// `sizes` are the global and the local one. `host.c` tells how kernels are named.
#[track_caller]
pub(crate) fn launch(program: Program, kernels: &[&str], sizes: [usize; 2], memory: &[u8]) -> Ran {
    let (folder, mut host) = (TempDir::new().unwrap(), Command::new(&*HOST));
    let (name, code, options) = match program {
        Program::Spirv(binary) => ("program.spv", bytes(binary), ""),
        Program::Source(source, options) => ("program.cl", source.into(), options),
    };
    fs::write(folder.path().join(name), code).and_then(|()| fs::write(folder.path().join("memory"), memory)).unwrap();
    host.current_dir(&folder).args([name, options]).args(sizes.map(|size| size.to_string())).args(kernels);
    host.env("OCL_ICD_VENDORS", xtask::opencl_prefix().join("etc/OpenCL/vendors"));
    let printed = run(host.env("POCL_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("pocl")), "").success();
    let buffer = |kernel: &&str| fs::read(folder.path().join(kernel.split(':').next().unwrap())).unwrap();
    Ran { buffers: kernels.iter().map(buffer).collect(), printed }
}

pub(crate) fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// What `classic.cl` and `modern.cl` take.
pub(crate) fn mixed_memory() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(7);
    let floats: Vec<_> = (0..512).map(|_| (200.0 * random.f32() - 100.0).to_bits()).collect();
    let rest = (512..8192).map(|index| if index < 1024 { random.u32(..) } else { 0x0101_0101 });
    floats.into_iter().chain(rest).flat_map(u32::to_le_bytes).collect()
}
