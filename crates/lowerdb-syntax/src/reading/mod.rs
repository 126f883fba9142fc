//! What an editor needs of an item that may not parse: the class of each token, and the names that it defines and uses.

mod lexemes;
mod mentions;
mod resolution;

pub use lexemes::{Class, Lexeme, lexemes};
pub use mentions::{Form, Mention, NameKind, Occasion};
pub use resolution::mentions;
