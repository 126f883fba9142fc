//! Makes a message like any other of a panic that the library could not tie to a function.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use parking_lot::Mutex;

use crate::Failure;
use crate::arguments::{Arguments, Command};
use crate::messages::MessageFormat;

/// The last panic, with its place in the sources.
static LAST: Mutex<String> = Mutex::new(String::new());

pub(crate) fn reported(arguments: &Arguments, run: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    // A server's standard error is its log. Elsewhere Rust's own report would break the format of the messages.
    let is_shown = matches!(arguments.command, Command::Lsp { .. }) || std::env::var_os("RUST_BACKTRACE").is_some();
    let show = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(|place| format!(" ({place})")).unwrap_or_default();
        *LAST.lock() = format!("{}{place}", panic.payload_as_str().unwrap_or("a panic"));
        if is_shown {
            show(panic);
        }
    }));
    caught(arguments.shared.message_format, None, run).flatten()
}

/// `path` is the file that `work` is about.
pub(crate) fn caught<R>(messages: MessageFormat, path: Option<&Path>, work: impl FnOnce() -> R) -> Result<R, Failure> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let message = format!("internal error, which is a fault of lowerdb: {}", LAST.lock());
        messages.error(path, &message);
        Failure::Input
    })
}
