//! The progress bar. It appears on a terminal once work has taken a second, and leaves nothing behind.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use lowerdb::Meter;
use parking_lot::Mutex;

use crate::messages::MessageFormat;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Whoever writes to the terminal holds this.
static BAR: Mutex<Bar> = Mutex::new(Bar::Off);

enum Bar {
    Off,
    Due,
    Drawn(ProgressBar),
}

pub(crate) fn is_wanted(messages: MessageFormat) -> bool {
    // The lines of `LOWERDB_LOG` come from any thread, and would cut through it.
    !matches!(messages, MessageFormat::Json) && !tracing::dispatcher::has_been_set() && stderr().is_terminal()
}

/// Shows the functions that the meter counts during `work`. There is no bar without one.
pub(crate) fn of_functions<R>(meter: Option<&Arc<Meter>>, work: impl FnOnce() -> R) -> R {
    let Some(meter) = meter else { return work() };
    let (done, planned) = (meter.done(), meter.planned());
    shown("functions", || (meter.done() - done, meter.planned() - planned), work)
}

/// `measure` gives how many units are done, and of how many.
pub(crate) fn shown<R>(unit: &'static str, measure: impl Fn() -> (u64, u64) + Send, work: impl FnOnce() -> R) -> R {
    *BAR.lock() = Bar::Due;
    thread::scope(|scope| {
        let ((_working, ended), started, mut pause) = (mpsc::channel::<()>(), Instant::now(), DELAY);
        // If no thread can be had, the work goes on without a bar.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                draw(unit, measure(), started);
                pause = TICK;
            }
            end();
        });
        work()
    })
}

fn draw(unit: &'static str, (done, total): (u64, u64), started: Instant) {
    let mut bar = BAR.lock();
    match &*bar {
        // Until then the input may still be coming from a program, or a person, at the same terminal.
        Bar::Due if total > 0 => {
            let style = ProgressStyle::with_template("{pos}/{len} {msg} [{wide_bar}] {elapsed}");
            let new = ProgressBar::new(total).with_position(done).with_message(unit).with_elapsed(started.elapsed());
            new.set_style(style.expect("the template is valid").progress_chars("=> "));
            new.tick();
            *bar = Bar::Drawn(new);
        }
        Bar::Drawn(bar) => bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        }),
        Bar::Due | Bar::Off => {}
    }
}

/// Takes the bar away while `write` writes whole lines.
pub(crate) fn aside<R>(write: impl FnOnce() -> R) -> R {
    match &*BAR.lock() {
        Bar::Drawn(bar) => bar.suspend(write),
        Bar::Due | Bar::Off => write(),
    }
}

/// Takes the bar away for the rest of this work.
pub(crate) fn end() {
    let mut bar = BAR.lock();
    if let Bar::Drawn(bar) = std::mem::replace(&mut *bar, Bar::Off) {
        bar.finish_and_clear();
    }
}
