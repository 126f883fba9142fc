//! Runs programs to their end, and waits for those that go on.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub(crate) struct Finished {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// The standard error of a run that must have failed in this way, with no output.
    #[track_caller]
    pub(crate) fn failure(self, status: i32) -> String {
        assert_eq!((self.status, &*self.stdout), (Some(status), ""), "{}", self.stderr);
        self.stderr
    }
}

#[track_caller]
pub(crate) fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Finished {
    let mut input = tempfile::tempfile().unwrap();
    input.write_all(stdin.as_ref()).and_then(|()| input.rewind()).unwrap();
    let output = match command.stdin(input).output() {
        Ok(output) => output,
        Err(error) => panic!("cannot run {:?}: {error}; `cargo xtask setup` installs it", command.get_program()),
    };
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Finished { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// The executable, with arguments that are split at spaces.
pub(crate) fn lowerdb(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lowerdb"));
    command.current_dir(folder).args(arguments.split_whitespace()).env_remove("LOWERDB_LOG").env("NO_COLOR", "1");
    command
}

#[track_caller]
pub(crate) fn piped(arguments: &str, stdin: impl AsRef<[u8]>) -> Finished {
    run(&mut lowerdb(&super::path(""), arguments), stdin)
}

#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "{what} never came");
        sleep(Duration::from_micros(200));
    }
}
