//! Why a request has no answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;

/// The numbers are those of JSON-RPC and of the protocol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Code {
    NotJson = -32700,
    InvalidRequest = -32600,
    UnknownMethod = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    NotInitialized = -32002,
    Cancelled = -32800,
    Modified = -32801,
    Failed = -32803,
}

#[derive(Debug, Serialize)]
pub(crate) struct Fault {
    code: i32,
    pub message: String,
}

pub(crate) type Answer<T> = Result<T, Fault>;

impl Code {
    /// Clients show the message to people, so any name in it is made printable.
    pub(crate) fn because(self, message: impl ToString) -> Fault {
        Fault { code: self as i32, message: lowerdb::printable(&message.to_string()).into_owned() }
    }
}

/// Makes a fault of a panic.
pub(crate) fn contained<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Code::Internal.because(format!("internal error in lowerdb: {}", text.unwrap_or("a panic"))))
    })
}
