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

/// A cancellation goes on unwinding.
pub(crate) fn contained<R>(function: &FunctionSource, work: impl FnOnce() -> R) -> Result<R, Box<Crash>> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| match panic.downcast_ref() {
        None | Some(salsa::Cancelled::PropagatedPanic) => panic.downcast().unwrap_or_else(|panic| {
            let function = function.text().name().to_owned();
            let message = format!("internal error in @{function}, which is a fault of lowerdb: {}", cause(&*panic));
            Box::new(Crash { function, message })
        }),
        Some(_) => resume_unwind(panic),
    })
}

/// For work that has no way to fail. The request must be [`guarded`].
pub(crate) fn blaming<R>(function: &FunctionSource, work: impl FnOnce() -> R) -> R {
    contained(function, work).unwrap_or_else(|crash| resume_unwind(crash))
}

pub(crate) fn guarded<R>(source: &Source, request: impl FnOnce() -> Result<R, Error>) -> Result<R, Error> {
    catch_unwind(AssertUnwindSafe(request)).unwrap_or_else(|panic| {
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
