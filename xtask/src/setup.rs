//! Installs what is missing, and nothing else.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Cmd, Shell, cmd};
use xtask::{
    LLVM_FOLDER_VARIABLE, LLVM_VERSION, OPENCL_PREFIX_VARIABLE, VULKAN_PREFIX_VARIABLE, llvm_tool, opencl_prefix,
    vulkan_prefix,
};

const LLVM_TOOLS: [&str; 9] =
    ["opt", "lli", "llc", "llvm-as", "llvm-dis", "llvm-link", "llvm-stress", "clang", "clang++"];

pub(crate) fn for_tests(shell: &Shell) -> Result<()> {
    llvm(shell).and_then(|()| build_systems(shell)).and_then(|()| opencl(shell)).and_then(|()| vulkan(shell))
}

fn build_systems(shell: &Shell) -> Result<()> {
    let missing: Vec<_> = ["make", "cmake"].into_iter().filter(|tool| !runs(shell, tool, &[])).collect();
    if missing.is_empty() {
        return Ok(());
    }
    apt_install(shell, &missing).with_context(|| format!("the tests need {}", missing.join(" and ")))
}

pub(crate) fn llvm(shell: &Shell) -> Result<()> {
    let missing = || LLVM_TOOLS.map(llvm_tool).into_iter().find(|tool| !runs(shell, tool, &[]));
    let advice = format!("install LLVM and clang {LLVM_VERSION}, and set {LLVM_FOLDER_VARIABLE} to their `bin` folder");
    if missing().is_some() && shell.var_os(LLVM_FOLDER_VARIABLE).is_none() {
        apt_install(shell, &[&format!("llvm-{LLVM_VERSION}"), &format!("clang-{LLVM_VERSION}")])
            .with_context(|| format!("apt could not provide LLVM; {advice}"))?;
    }
    let missing = missing();
    ensure!(missing.is_none(), "{} does not run; {advice}", missing.unwrap_or_default().display());
    Ok(())
}

/// Debian 12's PoCL takes no SPIR-V, and its validator refuses valid modules, so these come from conda-forge.
fn opencl(shell: &Shell) -> Result<()> {
    let packages = ["pocl-cpu=7.1", "ocl-icd", "spirv-tools"];
    runtime(shell, &opencl_prefix(), OPENCL_PREFIX_VARIABLE, "lib/libOpenCL.so.1", &packages)
}

/// Debian 12's lavapipe ends long loops silently, and lacks an extension. PoCL's validator predates some of Vulkan's
/// rules, so each has its own environment.
fn vulkan(shell: &Shell) -> Result<()> {
    let packages = ["mesa-lavapipe=26.2", "libvulkan-loader", "spirv-tools"];
    runtime(shell, &vulkan_prefix(), VULKAN_PREFIX_VARIABLE, "lib/libvulkan.so.1", &packages)
}

fn runtime(shell: &Shell, prefix: &Path, variable: &str, loader: &str, packages: &[&str]) -> Result<()> {
    let is_installed = || runs(shell, prefix.join("bin/spirv-val"), &[]) && prefix.join(loader).exists();
    let advice =
        format!("install micromamba, mamba or conda, or set {variable} to an environment with {}", packages.join(", "));
    if !is_installed() && shell.var_os(variable).is_none() {
        conda_install(shell, prefix, packages).with_context(|| format!("the tests need {}; {advice}", packages[0]))?;
    }
    ensure!(is_installed(), "{} has no {loader} or no spirv-val; {advice}", prefix.display());
    Ok(())
}

/// Gives the program. Debian 12's is too old for the manual's set-up.
pub(crate) fn neovim(shell: &Shell) -> Result<PathBuf> {
    Ok(conda_program(shell, "nvim", "nvim>=0.11")?.join("nvim"))
}

/// GNU's `time` tells a run's peak memory.
pub(crate) fn for_comparison(shell: &Shell) -> Result<()> {
    llvm(shell)?;
    if runs(shell, "time", &[]) { Ok(()) } else { apt_install(shell, &["time"]) }
}

pub(crate) fn linters(shell: &Shell) -> Result<()> {
    for (subcommand, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if !runs(shell, "cargo", &[subcommand]) {
            cmd!(shell, "rustup component add {component}").run()?;
        }
    }
    if !runs(shell, "npm", &[]) {
        shell.set_var("PATH", xtask::path_with(conda_program(shell, "node", "nodejs>=22")?)?);
    }
    if runs(shell, "shellcheck", &[]) { Ok(()) } else { apt_install(shell, &["shellcheck"]) }
}

fn runs(shell: &Shell, program: impl AsRef<Path>, subcommand: &[&str]) -> bool {
    shell.cmd(program).args(subcommand).arg("--version").quiet().ignore_stdout().ignore_stderr().run().is_ok()
}

/// Gives the folder that holds it.
fn conda_program(shell: &Shell, program: &str, package: &str) -> Result<PathBuf> {
    let prefix = xtask::tool_prefix(program);
    if !runs(shell, prefix.join("bin").join(program), &[]) {
        conda_install(shell, &prefix, &[package]).with_context(|| format!("cannot install {package}"))?;
    }
    Ok(prefix.join("bin"))
}

fn conda_install(shell: &Shell, prefix: &Path, packages: &[&str]) -> Result<()> {
    let installer = ["micromamba", "mamba", "conda"].into_iter().find(|installer| runs(shell, installer, &[]));
    let installer = installer.context("none of micromamba, mamba and conda runs")?;
    let channel = ["--override-channels", "--channel", "conda-forge"];
    Ok(cmd!(shell, "{installer} create --yes --quiet --prefix {prefix} {channel...} {packages...}").run()?)
}

fn apt_install(shell: &Shell, packages: &[&str]) -> Result<()> {
    apt_update(shell)?;
    Ok(apt(shell)?.args(["install", "--yes", "--no-install-recommends"]).args(packages).run()?)
}

/// One unreachable source fails the update, though the others may well have the packages.
pub(crate) fn apt_update(shell: &Shell) -> Result<()> {
    Ok(apt(shell)?.arg("update").ignore_status().run()?)
}

fn apt(shell: &Shell) -> Result<Cmd<'_>> {
    let as_root = if cmd!(shell, "id -u").read()? == "0" { shell.cmd("env") } else { shell.cmd("sudo").arg("env") };
    Ok(as_root.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]))
}
