//! Checks that lowerdb works as users get it: from the packages that cargo makes, and from a git URL.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell, cmd};
use xtask::{repository, tool_prefix};

const IN_EACH_PACKAGE: [&str; 3] = ["LICENSE-APACHE", "LICENSE-MIT", "README.md"];
/// The project has no address to give.
const KNOWN_WARNING: &str = "warning: manifest has no documentation, homepage or repository";

/// A crate for users, unpacked.
pub(crate) struct Package {
    name: String,
    folder: PathBuf,
}

/// Makes the packages without building them, and unpacks them in `folder`.
pub(crate) fn pack(shell: &Shell, folder: &Path) -> Result<Vec<Package>> {
    without_warnings(cmd!(
        shell,
        "cargo package --locked --workspace --no-verify --allow-dirty --target-dir {folder}"
    ))?;
    let mut packages = Vec::new();
    for archive in shell.read_dir(folder.join("package"))? {
        let file_name = archive.file_name().unwrap_or_default().to_string_lossy();
        let Some(stem) = file_name.strip_suffix(".crate") else { continue };
        // The packages that are never published have no version.
        let Some((name, _)) = stem.rsplit_once('-').filter(|&(_, version)| version != "0.0.0") else { continue };
        cmd!(shell, "tar -xmf {archive} -C {folder}").quiet().run()?;
        for file in IN_EACH_PACKAGE {
            ensure!(
                shell.read_file(folder.join(stem).join(file)).ok() == Some(shell.read_file(file)?),
                "{name} lacks {file}"
            );
        }
        packages.push(Package { name: name.into(), folder: folder.join(stem) });
    }
    Ok(packages)
}

pub(crate) fn install_and_run(shell: &Shell) -> Result<()> {
    let (scratch, target) = (shell.create_temp_dir()?, tool_prefix("packaging"));
    let (scratch, repository) = (scratch.path(), repository());
    let packages = pack(shell, scratch)?;
    // The same for both builds, which then share their dependencies.
    let shell = &shell.clone();
    shell.set_var("CARGO_TARGET_DIR", &target);
    shell.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    shell.set_var("CARGO_PROFILE_DEV_DEBUG", "false");
    shell.change_dir(scratch);

    let (commands, libraries): (Vec<_>, Vec<_>) = packages.iter().partition(|it| it.name == "lowerdb-cli");
    ensure!(commands.len() == 1, "there is no package of the command");
    let manifest = commands[0].folder.join("Cargo.toml");
    let patches = libraries.iter().map(|it| format!("--config=patch.crates-io.{}.path={:?}", it.name, it.folder));
    without_warnings(cmd!(shell, "cargo build --manifest-path {manifest} {patches...}"))?;
    try_out(shell, &target.join("debug/lowerdb"))?;

    // Or cargo would warn that it is missing there.
    shell.set_var("PATH", xtask::path_with(scratch.join("bin"))?);
    without_warnings(cmd!(shell, "cargo install --locked --debug --git file://{repository} --root {scratch}"))?;
    try_out(shell, &scratch.join("bin/lowerdb"))
}

fn without_warnings(command: Cmd) -> Result<()> {
    eprintln!("$ {command}");
    let finished = command.env("CARGO_TERM_COLOR", "never").ignore_status().output()?;
    let log = String::from_utf8_lossy(&finished.stderr);
    // One about the network says nothing of the packages.
    let is_fault = |line: &str| line.starts_with("warning") && line != KNOWN_WARNING && !line.contains("network error");
    ensure!(finished.status.success() && !log.lines().any(is_fault), "cargo has failed or warned:\n{log}");
    Ok(())
}

/// Has it lower and build the README's examples, away from the repository.
fn try_out(shell: &Shell, lowerdb: &Path) -> Result<()> {
    let folder = shell.create_temp_dir()?;
    let _inside = shell.push_dir(folder.path());
    for example in ["reduce.ll", "sums.ll"] {
        shell.copy_file(repository().join("examples").join(example), example)?;
    }
    cmd!(shell, "{lowerdb} --version").run()?;
    cmd!(shell, "{lowerdb} lower reduce.ll sums.ll --out-dir out").run()?;
    ensure!(shell.read_file("out/reduce.ll")?.contains("call range(i32 0, 128)"), "the lowered module has no range");
    cmd!(shell, "{lowerdb} build sums.ll --target vulkan -o sums.spv").run()?;
    ensure!(cmd!(shell, "{lowerdb} inspect sums.spv").read()?.contains("\"sums\""), "the SPIR-V has no kernel");
    Ok(())
}
