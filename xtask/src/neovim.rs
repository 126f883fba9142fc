//! Types at a real Neovim that has the manual's set-up and nothing else, and checks what it then shows.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

const PATIENCE: Duration = Duration::from_secs(60);

const DIAGNOSTICS: &str =
    "join(sort(map(v:lua.vim.diagnostic.get(0), {_, it -> it.lnum + 1 .. ': ' .. it.message})), ' | ')";
const HINTS: &str = "join(map(v:lua.vim.lsp.inlay_hint.get({'bufnr': 0}), {_, it -> it.inlay_hint.label}), ' | ')";
const OTHER_WINDOW: &str = "join(getbufline(winbufnr(2), 1, '$'))";
const LINE: &str = "line('.') .. ': ' .. trim(getline('.'))";
const BUFFER: &str = "expand('%:t') .. ': ' .. join(getline(1, '$'))";

/// What is checked, the keys that are typed, an expression, and what its value must come to hold.
const STEPS: [(&str, &str, &str, &str); 10] = [
    ("warnings", "", DIAGNOSTICS, "13: every thread of the group must reach this barrier"),
    ("hints", "", HINTS, "divergent, [0, 128) | divergent | divergent branch"),
    ("an error", "12Gf%cE%\"größe 𝑥\"<Esc>", DIAGNOSTICS, "17: %value is not defined"),
    ("mending", "17Gf%cE%\"größe 𝑥\",<Esc>", DIAGNOSTICS, "14: the kernel's launch bounds"),
    ("definition", "17G$F%<C-]>", LINE, "16: %target = select"),
    ("hover", "7G$Fh K", OTHER_WINDOW, "Range: `[0, 128)`"),
    ("a prompt to rename", "17G$F%grn", "getcmdline()", "target"),
    (
        "rename",
        "<C-u>to<CR>",
        BUFFER,
        "%to = select i1 %is.last, ptr %cells, ptr %next   store i32 %\"größe 𝑥\", ptr %to,",
    ),
    ("a list of actions", "gra", "mode()", "c"),
    ("the lowered function", "1<CR>", BUFFER, "shift.nvptx.ll: define ptx_kernel void @shift("),
];

struct Neovim<'a> {
    shell: &'a Shell,
    program: &'a Path,
    socket: PathBuf,
    process: Child,
}

/// `folder` holds the `lowerdb` executable.
pub(crate) fn drive(shell: &Shell, program: &Path, folder: &Path) -> Result<()> {
    let (home, manual) = (shell.create_temp_dir()?, shell.read_file("docs/editors.md")?);
    let set_up = manual.split("```").find_map(|block| block.strip_prefix("lua")).context("the manual has no Lua")?;
    shell.write_file(home.path().join("nvim/init.lua"), set_up)?;
    shell.copy_file("examples/hazards.ll", home.path())?;

    let socket = home.path().join("socket");
    let mut command = Command::new(program);
    command.args(["--headless", "-n", "hazards.ll", "--listen"]).arg(&socket).current_dir(home.path());
    command
        .envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"].map(|name| (name, home.path())));
    command.env("PATH", xtask::path_with(folder.to_owned())?);
    let process = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let neovim = Neovim { shell, program, socket, process };
    for (what, keys, expression, expected) in STEPS {
        neovim.step(keys, expression, expected).with_context(|| format!("Neovim does not show {what}"))?;
        println!("Neovim shows {what}");
    }
    Ok(())
}

impl Neovim<'_> {
    fn remote(&self, action: &str, argument: &str) -> xshell::Result<String> {
        let Self { shell, program, socket, .. } = self;
        cmd!(shell, "{program} --headless --clean --server {socket} {action} {argument}").ignore_stderr().read()
    }

    fn step(&self, keys: &str, expression: &str, expected: &str) -> Result<()> {
        if !keys.is_empty() {
            self.remote("--remote-send", keys)?;
        }
        let start = Instant::now();
        loop {
            match self.remote("--remote-expr", expression) {
                Ok(value) if value.contains(expected) => return Ok(()),
                last if start.elapsed() > PATIENCE => bail!("expected {expected:?}, found {last:?}"),
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
    }
}

impl Drop for Neovim<'_> {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
