use std::fmt;

/// Why a file gives no text.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    /// Not so for valid bitcode that is past a version or a limit.
    is_damage: bool,
    offset: Option<usize>,
    global: Option<String>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A message quotes no more of a type or a name.
const QUOTED_BYTES: usize = 300;

fn shortened(mut text: String) -> String {
    if text.len() > QUOTED_BYTES {
        text.replace_range(text.floor_char_boundary(QUOTED_BYTES).., "...");
    }
    text
}

impl Error {
    #[cold]
    pub(crate) fn damaged(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: shortened(message.into()), is_damage: true, offset: None, global: None }))
    }

    #[cold]
    pub(crate) fn refused(message: impl Into<String>) -> Self {
        let mut error = Self::damaged(message);
        error.0.is_damage = false;
        error
    }

    /// The innermost offset stays.
    #[cold]
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    #[cold]
    pub(crate) fn within(mut self, global: &str) -> Self {
        self.0.global.get_or_insert_with(|| shortened(global.into()));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, is_damage, offset, global } = &*self.0;
        match (is_damage, offset) {
            (true, Some(offset)) => write!(f, "the bitcode is damaged at byte {offset}: {message}"),
            (true, None) => write!(f, "the bitcode is damaged: {message}"),
            (false, _) => f.write_str(message),
        }?;
        global.iter().try_for_each(|global| write!(f, ", in @{global}"))
    }
}

/// The entry of a table for a number from the file.
#[inline]
pub(crate) fn entry<'t, T>(table: &'t [T], number: u64, what: &str) -> Result<&'t T> {
    usize::try_from(number).ok().and_then(|index| table.get(index)).ok_or_else(|| no_such(what, number))
}

#[cold]
pub(crate) fn no_such(what: &str, number: u64) -> Error {
    Error::damaged(format!("there is no {what} {number}"))
}
