//! Makes the modules from Debian's packages of libclc and darktable, which are unpacked and not installed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};
use xtask::{LLVM_VERSION, llvm_tool};

const KERNELS: &str = "unpacked/usr/share/darktable/kernels";
/// Made last, so it shows that the others are whole.
const LAST: &str = "darktable.ll";

/// In the shell's folder.
pub(super) fn prepare(shell: &Shell) -> Result<()> {
    if shell.path_exists(LAST) {
        return Ok(());
    }
    let libclc = format!("libclc-{LLVM_VERSION}");
    crate::setup::apt_update(shell)?;
    cmd!(shell, "apt-get download --quiet {libclc} darktable").run().context("the modules come from apt's packages")?;
    for package in with_extension(shell, ".", "deb")? {
        cmd!(shell, "dpkg-deb --extract {package} unpacked").run()?;
    }
    let (disassembler, linker) = (llvm_tool("llvm-dis"), llvm_tool("llvm-link"));
    for (name, file) in [("amdgpu", "amdgcn-amd-amdhsa"), ("nvptx", "nvptx64--nvidiacl")] {
        shell.copy_file(format!("unpacked/usr/lib/clc/{file}.bc"), format!("{name}.bc"))?;
        cmd!(shell, "{disassembler} {name}.bc").run()?;
    }
    let kernel = |name: &str| Path::new(KERNELS).join(name);
    shell.write_file("basic.ll", compile(shell, &kernel("basic.cl"), "--target=nvptx64-nvidia-nvcl -nogpulib")?)?;
    let amdgpu = "--target=amdgcn-amd-amdhsa -mcpu=gfx1030 -nogpulib -Xclang -mlink-builtin-bitcode -Xclang amdgpu.bc";
    shell.write_file("gaussian.ll", compile(shell, &kernel("gaussian.cl"), amdgpu)?)?;

    let mut parts = Vec::new();
    for source in with_extension(shell, KERNELS, "cl")? {
        let stem = source.file_stem().unwrap_or_default().display().to_string();
        parts.push(format!("parts/{stem}.ll"));
        shell.write_file(&parts[parts.len() - 1], prefixed(&compile(shell, &source, "--target=spirv64")?, &stem))?;
    }
    Ok(cmd!(shell, "{linker} -S {parts...} -o {LAST}").quiet().run()?)
}

fn with_extension(shell: &Shell, folder: &str, wanted: &str) -> Result<Vec<PathBuf>> {
    let mut paths = shell.read_dir(folder)?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == wanted));
    Ok(paths)
}

fn compile(shell: &Shell, source: &Path, flags: &str) -> Result<String> {
    let (clang, flags) = (llvm_tool("clang"), flags.split(' '));
    Ok(cmd!(shell, "{clang} -cl-std=CL1.2 -O2 -w -S -emit-llvm -I{KERNELS} {flags...} {source} -o -").read()?)
}

/// Puts a prefix before the names that a module defines, since darktable's files define the same ones.
fn prefixed(module: &str, prefix: &str) -> String {
    fn name(text: &str) -> &str {
        text.split(|it: char| !it.is_ascii_alphanumeric() && !"._".contains(it)).next().unwrap_or_default()
    }
    let definitions = module.lines().filter(|line| line.starts_with("define ") || line.starts_with('@'));
    let defined: HashSet<_> = definitions.filter_map(|line| Some(name(line.split_once('@')?.1))).collect();
    let rename = |(index, piece): (usize, &str)| match index > 0 && defined.contains(name(piece)) {
        true => format!("{prefix}_{piece}"),
        false => piece.to_owned(),
    };
    module.split('@').enumerate().map(rename).collect::<Vec<_>>().join("@")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_module_defines_gets_its_prefix() {
        let module = "@t = global ptr @f\ndefine void @f() {\n  call void @f.x(ptr @t)\n}\ndeclare void @f.x(ptr)";
        let renamed = module.replace("@t", "@m_t").replace("@f\n", "@m_f\n").replace("@f(", "@m_f(");
        assert_eq!(prefixed(module, "m"), renamed);
    }
}
