//! Khronos's validator as the judge of a module for Vulkan, and `lowerdb run` on lavapipe as its device.

use std::fs;
use std::path::Path;
use std::process::Command;

use lowerdb::{Binary, BuildOptions, Options, Target};
use tempfile::TempDir;

use super::opencl::{Ran, bytes, validated};
use super::process::{Finished, lowerdb, run};

pub(crate) fn vulkan() -> Options {
    let mut options = Options::default();
    (options.target, options.passes) = (Some(Target::Vulkan), Some(Vec::new()));
    options
}

/// One of Khronos's tools, on standard input.
pub(crate) fn khronos(name: &str, arguments: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
    run(Command::new(xtask::vulkan_prefix().join("bin").join(name)).args(arguments).arg("-"), stdin)
}

/// The module, which the validator accepts, or else a line for each refusal.
#[track_caller]
pub(crate) fn try_build(text: &str, options: &BuildOptions) -> Result<Binary, String> {
    let environment = if options.spirv_version.is_some() { "vulkan1.3" } else { "vulkan1.2" };
    validated(text, vulkan(), options, |bytes| khronos("spirv-val", &["--target-env", environment], bytes))
}

#[track_caller]
pub(crate) fn build(text: &str) -> Binary {
    try_build(text, &BuildOptions::default()).unwrap_or_else(|refusals| panic!("{refusals}"))
}

/// A module keeps only what a kernel reaches, so this adds one that calls each function. It has no line of its own.
pub(crate) fn with_kernel(text: &str) -> String {
    let call = |line: &str| {
        let (result, rest) = line.strip_prefix("define ").filter(|it| !it.contains("spir_kernel"))?.split_once('@')?;
        let (name, rest) = rest.split_once('(')?;
        let mut depth = 1;
        let end = rest.find(|it| {
            depth += i32::from(it == '(') - i32::from(it == ')');
            depth == 0
        })?;
        let result: Vec<_> = result.split(' ').filter(|word| !["dso_local", "internal"].contains(word)).collect();
        let blank = |word: &str| match word.strip_suffix(',') {
            _ if !word.starts_with('%') => word.to_owned(),
            Some(_) => "undef,".to_owned(),
            None => "undef".to_owned(),
        };
        let arguments: Vec<_> = rest[..end].split(' ').map(blank).collect();
        Some(format!("call {}@{name}({}) ", result.join(" "), arguments.join(" ")))
    };
    let calls: String = text.lines().filter_map(|line| call(line.trim_start())).collect();
    format!("{text} define spir_kernel void @all() {{ {calls}ret void }}\n")
}

/// The executable, with lavapipe as its only device.
pub(crate) fn on_lavapipe(folder: &Path, arguments: &str) -> Command {
    let (prefix, mut command) = (xtask::vulkan_prefix(), lowerdb(folder, arguments));
    command.env("VK_DRIVER_FILES", prefix.join("share/vulkan/icd.d")).env("LD_LIBRARY_PATH", prefix.join("lib"));
    command.env("MESA_SHADER_CACHE_DISABLE", "true");
    command
}

/// In a folder that holds the module as `k.spv`.
pub(crate) struct Bench(pub TempDir);

impl Bench {
    pub(crate) fn new(binary: &Binary) -> Self {
        let bench = Self(TempDir::new().unwrap());
        fs::write(bench.0.path().join("k.spv"), bytes(binary)).unwrap();
        bench
    }

    pub(crate) fn run(&self, flags: &str) -> Finished {
        run(&mut on_lavapipe(self.0.path(), &format!("run k.spv {flags}")), "")
    }

    /// The kernel's first argument is a buffer with these bytes. Gives those afterwards, and what was printed.
    #[track_caller]
    pub(crate) fn run_on(&self, memory: &[u8], flags: &str) -> (Vec<u8>, String) {
        let file = self.0.path().join("memory");
        fs::write(&file, memory).unwrap();
        let printed = self.run(&format!("--arg file:memory:memory {flags}")).success();
        (fs::read(file).unwrap(), printed)
    }
}

/// As [`super::opencl::launch`] does it.
#[track_caller]
pub(crate) fn launch(binary: &Binary, kernels: &[&str], [global, local]: [usize; 2], memory: &[u8]) -> Ran {
    let bench = Bench::new(binary);
    let launch_one = |kernel: &&str| {
        let (name, letters) = kernel.split_once(':').unwrap_or((kernel, ""));
        let argument = |letter| match letter {
            'l' => " --arg local:1024".to_owned(),
            'v' => format!(" --arg hex:{}", hex::encode(&memory[..48])),
            _ => format!(" --arg hex:{}", hex::encode(&memory[..4])),
        };
        let arguments: String = letters.chars().map(argument).collect();
        bench.run_on(memory, &format!("--kernel {name} --global {global} --local {local}{arguments}"))
    };
    let (buffers, printed): (_, String) = kernels.iter().map(launch_one).unzip();
    Ran { buffers, printed }
}
