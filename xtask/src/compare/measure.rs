//! Runs the two tools in turns, so that a machine whose speed drifts slows both alike.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};
use xtask::llvm_tool;

use super::Workload;

const OUTPUT: &str = "output";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A whole process, which writes a new file.
    Cold,
    /// From a save that changes one function until `--watch` has replaced the output. LLVM starts again.
    Rebuild,
}

/// The times are medians.
pub(super) struct Figures {
    pub module_bytes: u64,
    pub lowerdb: Duration,
    pub one_thread: Duration,
    pub llvm: Duration,
    /// The peak resident sizes of lowerdb and of LLVM, of a cold run.
    pub mebibytes: Option<[u64; 2]>,
}

impl Figures {
    pub(super) fn ratio(&self) -> f64 {
        self.llvm.div_duration_f64(self.lowerdb)
    }
}

pub(super) fn workload(shell: &Shell, lowerdb: &Path, workload: &Workload, runs: usize) -> Result<Figures> {
    let (tool, llvm_words) = workload.llvm.split_once(' ').unwrap_or((workload.llvm, ""));
    let theirs = words(&llvm_tool(tool), llvm_words, workload.module);
    let ours = words(lowerdb, workload.lowerdb, workload.module);
    let alone = [&ours[..], &["-j1".into()]].concat();
    let mut watchers = Vec::new();
    if workload.kind == Kind::Rebuild {
        for (name, flag) in [("all", ""), ("one", " -j1")] {
            watchers.push(Watcher::start(shell, lowerdb, workload, name, flag)?);
        }
    }
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..runs {
        times[2].push(cold(shell, &theirs)?);
        for (side, words) in [&ours, &alone].into_iter().enumerate() {
            times[side].push(watchers.get_mut(side).map_or_else(|| cold(shell, words), |it| it.save(shell))?);
        }
    }
    let [lowerdb, one_thread, llvm] = times.map(|mut times| *times.select_nth_unstable(runs / 2).1);
    let mebibytes = match workload.kind {
        Kind::Cold => Some([peak(shell, &ours)?, peak(shell, &theirs)?]),
        Kind::Rebuild => None,
    };
    let module_bytes = shell.current_dir().join(workload.module).metadata()?.len();
    Ok(Figures { module_bytes, lowerdb, one_thread, llvm, mebibytes })
}

/// The module takes the place of `{}`, or else comes last.
fn words(program: &Path, arguments: &str, module: &str) -> Vec<String> {
    let arguments = if arguments.contains("{}") { arguments.into() } else { format!("{arguments} {{}}") };
    let arguments = format!("{} -o {OUTPUT}", arguments.replace("{}", module));
    [program.display().to_string()].into_iter().chain(arguments.split_whitespace().map(String::from)).collect()
}

fn cold(shell: &Shell, words: &[String]) -> Result<Duration> {
    shell.remove_path(OUTPUT)?;
    let mut command = Command::from(shell.cmd(&words[0]).args(&words[1..]));
    let started = Instant::now();
    let status = command.stderr(Stdio::null()).status()?;
    let time = started.elapsed();
    ensure!(status.success() && shell.path_exists(OUTPUT), "{command:?} failed");
    Ok(time)
}

fn peak(shell: &Shell, words: &[String]) -> Result<u64> {
    cmd!(shell, "time --format=%M --output=peak {words...}").quiet().ignore_stderr().run()?;
    Ok(shell.read_file("peak")?.trim().parse::<u64>()?.div_ceil(1024))
}

struct Watcher {
    child: Child,
    file: String,
    text: String,
    saves: usize,
}

impl Watcher {
    fn start(shell: &Shell, lowerdb: &Path, workload: &Workload, name: &str, flags: &str) -> Result<Self> {
        let (file, text) = (format!("{name}.ll"), shell.read_file(workload.module)?);
        shell.write_file(&file, &text)?;
        let flags = format!("{}{flags} --watch --stats=- {file} -o {name}.out", workload.lowerdb);
        let mut command = Command::from(shell.cmd(lowerdb).args(flags.split(' ')));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut watcher = Self { child, file, text, saves: 0 };
        watcher.wait_for_build()?;
        Ok(watcher)
    }

    /// Adds a line to another function each time. The time to write the file is the editor's, and is not counted.
    fn save(&mut self, shell: &Shell) -> Result<Duration> {
        self.saves += 1;
        let from = self.text.floor_char_boundary(self.text.len() / 97 * (self.saves * 37 % 90));
        let at = from + self.text[from..].find("\n  ret ").context("no function returns")?;
        self.text.insert_str(at, &format!("\n  %saved{0} = add i32 1, {0}", self.saves));
        shell.write_file("saved", &self.text)?;
        // Else the rename would wait for the disk.
        std::fs::File::open(shell.current_dir().join("saved"))?.sync_all()?;
        let started = Instant::now();
        std::fs::rename(shell.current_dir().join("saved"), shell.current_dir().join(&self.file))?;
        self.wait_for_build()?;
        Ok(started.elapsed())
    }

    fn wait_for_build(&mut self) -> Result<()> {
        let mut line = String::new();
        BufReader::new(self.child.stdout.as_mut().context("the output is piped")?).read_line(&mut line)?;
        ensure!(line.contains("\"errors\":0"), "the watcher did not build: {line}");
        Ok(())
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
