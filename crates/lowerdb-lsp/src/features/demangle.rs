//! The names that C++, OpenCL C and Rust have mangled.

use std::fmt::{self, Write};

/// A short name can stand for an exponentially long one.
const MAX_BYTES: usize = 4096;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > MAX_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

pub(super) fn demangled(symbol: &str) -> Option<String> {
    let mut text = Bounded(String::new());
    // Rust's older names are C++'s too, but end in a hash.
    let outcome = match rustc_demangle::try_demangle(symbol) {
        _ if !symbol.starts_with('_') => return None,
        Ok(name) => write!(text, "{name:#}"),
        Err(_) => cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut text, &Default::default()),
    };
    match outcome {
        Ok(()) => Some(text.0),
        Err(_) => (text.0.len() > MAX_BYTES).then(|| text.0 + "..."),
    }
}
