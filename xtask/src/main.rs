//! `cargo xtask`: set-up and checks for working on lowerdb.

mod compare;
mod fuzz;
mod neovim;
mod package;
mod setup;

use std::path::PathBuf;
use std::thread;

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

const USAGE: &str = "\
usage: cargo xtask TASK

  setup           install LLVM, Make, CMake, OpenCL and Vulkan runtimes and the SPIR-V validator, for the tests
  test [ARG]...   set up, then run every test; arguments go to `cargo test`
  bench [ARG]...  set up, then time runs and edits against LLVM; arguments go to criterion
  compare [RUNS]  set up, then time lowerdb and LLVM on real modules, and write the manual's table and chart
  fuzz [ARG]...   set up, then fuzz each reader for 600 seconds; arguments name readers, or give the seconds
  neovim          build lowerdb, and drive Neovim with the manual's set-up
  package         build lowerdb from its packages and from the last commit, and try each outside the repository
  ci              run the formatter, the linters, the tests and Neovim";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let shell = Shell::new()?;
    shell.change_dir(xtask::repository());
    match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("setup", [])) => setup::for_tests(&shell),
        Some(("test", rest)) => test(&shell, rest),
        Some(("bench", rest)) => {
            setup::llvm(&shell)?;
            let benches = ["cold", "editor", "flow", "incremental", "memory", "queries", "types"]
                .map(|name| format!("--bench={name}"));
            Ok(cmd!(shell, "cargo bench --locked {benches...} -- {rest...}").run()?)
        }
        Some(("compare", rest)) => compare::run(&shell, rest),
        Some(("fuzz", rest)) => setup::llvm(&shell).and_then(|()| fuzz::run(&shell, rest)),
        Some(("neovim", [])) => {
            cmd!(shell, "cargo build --locked --package lowerdb-cli").run()?;
            neovim(&shell)
        }
        Some(("package", [])) => package::install_and_run(&shell),
        Some(("ci", [])) => ci(&shell),
        _ => bail!("{USAGE}"),
    }
}

fn test(shell: &Shell, arguments: &[String]) -> Result<()> {
    setup::for_tests(shell)?;
    Ok(cmd!(shell, "cargo test --locked --workspace {arguments...}").run()?)
}

/// The folder of a profile in cargo's target folder. This program lies in `debug/examples` there.
fn built_executables(profile: &str) -> Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("../..").join(profile))
}

fn neovim(shell: &Shell) -> Result<()> {
    neovim::drive(shell, &setup::neovim(shell)?, &built_executables("debug")?)
}

fn ci(shell: &Shell) -> Result<()> {
    setup::linters(shell)?;
    // Each crate is built once here and never debugged, so these would only cost time.
    shell.set_var("CARGO_INCREMENTAL", "0");
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    // Installing mostly waits for the network.
    let installer = shell.clone();
    let installing = thread::spawn(move || setup::for_tests(&installer));
    let linted = lint(shell);
    installing.join().expect("the set-up does not panic").and(linted)?;
    test(shell, &[])?;
    neovim(shell)
}

fn lint(shell: &Shell) -> Result<()> {
    cmd!(shell, "shellcheck .ci/run").run()?;
    cmd!(shell, "npm --prefix editors/vscode ci --no-audit --no-fund --ignore-scripts").run()?;
    cmd!(shell, "npm --prefix editors/vscode run check").run()?;
    cmd!(shell, "npx --yes @biomejs/biome@2.6.12 lint --error-on-warnings crates/lowerdb-cli/src/explain").run()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    package::pack(shell, shell.create_temp_dir()?.path())?;
    cmd!(shell, "cargo check --locked --workspace --all-targets --all-features").run()?;
    cmd!(shell, "cargo clippy --locked --workspace --all-targets --all-features -- -D warnings").run()?;
    Ok(cmd!(shell, "cargo doc --locked --workspace --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?)
}
