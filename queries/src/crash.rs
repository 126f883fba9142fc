//! Ties a panic to the function that was being worked on, so that it costs one diagnostic and not the process.
//!
//! salsa remembers nothing of a query that unwinds, so the database stays whole.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::Error;
use crate::diagnostic::{Notice, locate};
use crate::sync::{FunctionSource, Source};

/// What a panic becomes on its way from a function's query to the request.
pub(crate) struct Crash {
    function: String,
    pub message: String,
}

/// Catches only what is this thread's own. salsa also unwinds a thread that waited for a query of another, whether that
/// one panicked or was cancelled. Asking again tells which: the thread is then cancelled too, or runs the query itself.
fn caught<R>(work: impl Fn() -> R) -> std::thread::Result<R> {
    loop {
        match catch_unwind(AssertUnwindSafe(&work)) {
            Err(panic) if matches!(panic.downcast_ref(), Some(salsa::Cancelled::PropagatedPanic)) => {}
            Err(panic) if panic.is::<salsa::Cancelled>() => resume_unwind(panic),
            outcome => return outcome,
        }
    }
}

pub(crate) fn contained<R>(function: &FunctionSource, work: impl Fn() -> R) -> Result<R, Box<Crash>> {
    caught(work).map_err(|panic| {
        panic.downcast().unwrap_or_else(|panic| {
            let function = function.text().name().to_owned();
            let message = format!("internal error in @{function}, which is a fault of lowerdb: {}", cause(&*panic));
            Box::new(Crash { function, message })
        })
    })
}

/// For work that has no way to fail. The request must be [`guarded`].
pub(crate) fn blaming<R>(function: &FunctionSource, work: impl Fn() -> R) -> R {
    contained(function, work).unwrap_or_else(|crash| resume_unwind(crash))
}

pub(crate) fn guarded<R>(source: &Source, request: impl Fn() -> Result<R, Error>) -> Result<R, Error> {
    caught(request).unwrap_or_else(|panic| {
        let Crash { function, message } = *panic.downcast().unwrap_or_else(|other| resume_unwind(other));
        let bytes = source.function(&function).map(|it| source.document().item(it.item).name_bytes());
        let notice = Notice::error(bytes.unwrap_or(source.document().content()), message).within(&function);
        Err(Error::Internal(locate(source.document(), vec![notice]).remove(0).into()))
    })
}

fn cause(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    text.and_then(|text| text.lines().next()).unwrap_or("a panic")
}
