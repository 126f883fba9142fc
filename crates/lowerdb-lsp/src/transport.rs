//! Reads JSON-RPC messages. A malformed one is a fault to reply with, and the next is read as usual; the `lsp-server`
//! crate would end the connection there.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::fault::{Answer, Code, Fault};

const LENGTH_HEADER: &str = "content-length:";
/// Enough for the longest module, with its escapes.
const MAX_BYTES: u64 = 2 * lowerdb::MAX_SOURCE_BYTES as u64;

/// A number or a string; null in the reply to a message whose own cannot be read.
pub(crate) type Id = Value;

pub(crate) enum Message<'a> {
    Request {
        id: Id,
        method: String,
        params: Params<'a>,
    },
    Notification {
        method: String,
        params: Params<'a>,
    },
    /// `None` for an error or null.
    Response {
        id: Id,
        result: Option<Value>,
    },
    Malformed {
        id: Id,
        fault: Fault,
    },
}

/// Left as text until the method says what they are, since they may hold a whole file.
pub(crate) struct Params<'a>(Option<&'a RawValue>);

impl Params<'_> {
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Answer<T> {
        let parsed = serde_json::from_str(self.0.map_or("null", RawValue::get));
        parsed.map_err(|error| Code::InvalidParams.because(format!("the parameters are malformed: {error}")))
    }
}

/// The body of the next message; `None` at the end of the input. It is empty if no header gives a length within the
/// limit.
pub(crate) fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut has_header) = (0, false);
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // After a wrong length, the rest of that body stands before the header.
        match line.trim().rsplit_once(LENGTH_HEADER) {
            Some((_, digits)) => length = digits.trim().parse().ok().filter(|&it| it <= MAX_BYTES).unwrap_or(0),
            None if has_header && line.trim().is_empty() => break,
            None => {}
        }
        has_header |= !line.trim().is_empty();
    }
    let mut body = Vec::new();
    let read = input.take(length).read_to_end(&mut body)?;
    Ok((read as u64 == length).then_some(body))
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(default)]
    id: Id,
    #[serde(default)]
    method: Value,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "present")]
    result: Option<Value>,
    error: Option<IgnoredAny>,
}

/// Tells a null from a field that is missing.
fn present<'de, D: serde::Deserializer<'de>>(field: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(field).map(Some)
}

pub(crate) fn parse(body: &[u8]) -> Message<'_> {
    let malformed = |id, code: Code, why: &str| Message::Malformed { id, fault: code.because(why) };
    let Envelope { id, method, params, result, error } = match serde_json::from_slice(body) {
        _ if body.is_empty() => {
            return malformed(Id::Null, Code::NotJson, "a message needs a `Content-Length` from 1 byte to 2 GiB");
        }
        _ if body.trim_ascii_start().starts_with(b"[") => {
            return malformed(Id::Null, Code::InvalidRequest, "a message must be one object");
        }
        Ok(envelope) => envelope,
        Err(error) if error.is_data() => return malformed(Id::Null, Code::InvalidRequest, &error.to_string()),
        Err(error) => return malformed(Id::Null, Code::NotJson, &format!("the message is not JSON: {error}")),
    };
    match (id, method) {
        (Id::Null, Value::String(method)) => Message::Notification { method, params: Params(params) },
        (id, Value::Null) if result.is_some() || error.is_some() => {
            Message::Response { id, result: result.filter(|it| !it.is_null()) }
        }
        (id @ (Id::Number(_) | Id::String(_)), Value::String(method)) => {
            Message::Request { id, method, params: Params(params) }
        }
        (id @ (Id::Number(_) | Id::String(_) | Id::Null), _) => {
            malformed(id, Code::InvalidRequest, "the message has no method")
        }
        _ => malformed(Id::Null, Code::InvalidRequest, "an id must be a number or a string"),
    }
}
