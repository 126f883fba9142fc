//! Makes a message like any other of a panic that the library could not tie to a function.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use crate::Failure;
use crate::arguments::{Arguments, Command};

/// The last panic, with its place in the sources.
static LAST: Mutex<String> = Mutex::new(String::new());

pub(crate) fn reported(arguments: &Arguments, run: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    // A server's standard error is its log. Elsewhere Rust's own report would break the format of the messages.
    let is_shown = matches!(arguments.command, Command::Lsp { .. }) || std::env::var_os("RUST_BACKTRACE").is_some();
    let (show, last) = (panic::take_hook(), || LAST.lock().unwrap_or_else(PoisonError::into_inner));
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(|place| format!(" ({place})")).unwrap_or_default();
        *last() = format!("{}{place}", panic.payload_as_str().unwrap_or("a panic"));
        if is_shown {
            show(panic);
        }
    }));
    panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
        let message = format!("internal error, which is a fault of lowerdb: {}", last());
        arguments.shared.message_format.error(None, &message);
        Err(Failure::Input)
    })
}
