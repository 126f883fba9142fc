//! The progress bar, on a pseudo-terminal. A named pipe holds each run up until the test has seen what it waits for.

use std::fs::{self, File};
use std::io::Read;
use std::process::{Child, Command};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use lowerdb::{Config, Database, Meter, Options};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};

use crate::support::folder::{BROKEN, Folder};
use crate::support::kernels;
use crate::support::process::{lowerdb, wait_for};

const ROWS: u16 = 40;
const COLUMNS: u16 = 100;

/// A process whose standard output and error are a terminal.
struct Terminal {
    child: Child,
    written: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Terminal {
    fn start(mut command: Command) -> Self {
        let own = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&own).and_then(|()| pty::unlockpt(&own)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let other = rustix::fs::open(pty::ptsname(&own, []).unwrap(), flags, Mode::empty()).unwrap();
        termios::tcsetwinsize(&other, Winsize { ws_row: ROWS, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
        let child = command.env("TERM", "xterm").stdout(other.try_clone().unwrap()).stderr(other).spawn().unwrap();
        let (written, mut own) = (Arc::<Mutex<Vec<u8>>>::default(), File::from(own));
        let (log, mut buffer) = (written.clone(), [0; 4096]);
        let reader = thread::spawn(move || {
            while let Ok(count @ 1..) = own.read(&mut buffer) {
                log.lock().unwrap().extend(&buffer[..count]);
            }
        });
        Self { child, written, reader }
    }

    #[track_caller]
    fn wait_until(&self, what: &str, holds: impl Fn(&str) -> bool) {
        wait_for(what, || holds(&screen(&self.written.lock().unwrap())).then_some(()));
    }

    /// All that it has written.
    #[track_caller]
    fn finish(mut self, status: i32) -> Vec<u8> {
        assert_eq!(self.child.wait().unwrap().code(), Some(status));
        self.reader.join().unwrap();
        self.written.lock().unwrap().clone()
    }
}

/// What a person sees in the end.
fn screen(written: &[u8]) -> String {
    let mut parser = vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
    parser.process(written);
    parser.screen().rows(0, COLUMNS).map(|row| row.trim_end().to_owned() + "\n").collect::<String>().trim_end().into()
}

#[test]
fn a_bar_counts_files_below_the_messages_and_leaves_only_those() {
    let folder = Folder::new();
    ["second.ll", "third.ll"].iter().for_each(|name| folder.make_pipe(name));
    let arguments = "lower broken.ll second.ll third.ll good.ll --out-dir out";
    let terminal = Terminal::start(lowerdb(folder.path(), arguments));
    for (name, bar) in [("second.ll", "\n1/4 files [="), ("third.ll", "\n2/4 files [=")] {
        terminal.wait_until(bar, |screen| screen.contains(bar));
        folder.write(name, BROKEN);
        fs::remove_file(folder.join(name)).unwrap();
        folder.write(name, BROKEN);
    }
    assert_eq!(screen(&terminal.finish(1)), folder.run(arguments).failure(1).trim_end());
}

#[test]
fn a_bar_counts_the_functions_of_one_file_and_makes_way_for_statistics() {
    let folder = Folder::new();
    folder.write("in.ll", kernels(30));
    folder.make_pipe("pipe");
    let terminal = Terminal::start(lowerdb(folder.path(), "lower in.ll -o pipe --stats -"));
    terminal.wait_until("the bar", |screen| screen.starts_with("30/30 functions [="));
    assert!(folder.read("pipe").contains("@kernel29"));
    let seen = screen(&terminal.finish(0));
    assert!(seen.starts_with("{\"revision\":1,") && seen.ends_with("\"in.ll\"}"), "{seen}");
}

/// Those that must show nothing begin first, and are held until a run that began later has shown its bar for a while.
#[test]
fn there_is_no_bar_in_a_file_or_among_json_or_logs() {
    let folders = [(); 4].map(|()| Folder::new());
    let [mut redirected, json, mut logged, shown] = [0, 1, 2, 3].map(|number| {
        folders[number].make_pipe("held.ll");
        let format = if number == 1 { "json" } else { "short" };
        lowerdb(folders[number].path(), &format!("check good.ll held.ll --message-format {format}"))
    });
    let mut redirected =
        redirected.env("TERM", "xterm").stderr(File::create(folders[0].join("log")).unwrap()).spawn().unwrap();
    logged.env("LOWERDB_LOG", "lowerdb=error");
    let silent = [json, logged].map(Terminal::start);
    let hold = |folder: &Folder| File::create(folder.join("held.ll")).unwrap();
    let mut held: Vec<_> = folders[..3].iter().map(hold).collect();
    let shown = Terminal::start(shown);
    held.push(hold(&folders[3]));
    shown.wait_until("the bar", |screen| screen.starts_with("1/2 files") && !screen.ends_with(" 1s"));
    drop(held);
    assert!(redirected.wait().unwrap().success());
    assert_eq!(folders[0].read("log"), "");
    assert_eq!(silent.map(|terminal| terminal.finish(0)), [b""; 2]);
    assert_eq!(screen(&shown.finish(0)), "");
}

#[test]
fn a_meter_counts_each_function_once() {
    let (meter, mut config) = (Arc::<Meter>::default(), Config::default());
    config.meter = Some(meter.clone());
    let mut db = Database::with_config(config);
    let module = db.add_module(kernels(2000), Options::default());
    assert_eq!((meter.done(), meter.planned()), (0, 0));
    db.snapshot().read(|db| db.lower(module)).unwrap().unwrap();
    assert_eq!(db.diagnostics(module), []);
    assert_eq!((meter.done(), meter.planned()), (2000, 2000));
}
