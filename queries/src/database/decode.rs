//! From the bytes of a file to the text of its module.

use std::borrow::Cow;

use lowerdb_bitcode::{Module, is_bitcode};

use super::Database;
use crate::{Error, MAX_SOURCE_BYTES};

/// About how many times as long as bitcode its text is.
const TEXT_PER_BITCODE: usize = 6;

impl Database {
    /// The text of a file that holds LLVM IR as text or as bitcode, for [`Database::add_module`] or
    /// [`Database::set_source`]. Positions in diagnostics count in this text.
    ///
    /// Bitcode is told by its magic number, and is printed on the database's threads. Two files give a function the
    /// same key wherever their texts would, so a regenerated file lowers only what has changed.
    ///
    /// ```
    /// use lowerdb::{Database, Options};
    ///
    /// let file = b"define void @f() { ret void }";
    /// let mut db = Database::new();
    /// let module = db.add_module(db.decode(file)?, Options::default());
    /// assert!(db.functions(module).eq(["f"]));
    /// assert!(db.decode(b"BC\xc0\xde").is_err());
    /// # Ok::<(), lowerdb::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`], or [`Error::Unreadable`].
    pub fn decode<'a>(&self, file: &'a [u8]) -> Result<Cow<'a, str>, Error> {
        if file.len() > MAX_SOURCE_BYTES {
            return Err(Error::TooLarge);
        }
        if !is_bitcode(file) {
            return simdutf8::compat::from_utf8(file).map(Cow::Borrowed).map_err(|error| {
                let line = 1 + memchr::memchr_iter(b'\n', &file[..error.valid_up_to()]).count();
                Error::Unreadable(format!("this is not LLVM bitcode, and line {line} is not UTF-8 text"))
            });
        }
        let _span = tracing::info_span!("bitcode").entered();
        let crew = self.workers.crew(file.len().saturating_mul(TEXT_PER_BITCODE));
        let text = Module::read(file, MAX_SOURCE_BYTES)
            .and_then(|module| module.join(crew.map(module.parts(), |part| module.print(part))));
        text.map(Cow::Owned).map_err(|error| Error::Unreadable(error.to_string()))
    }
}
