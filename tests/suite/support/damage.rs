//! Random edits that know nothing of the language but its tokens.

use std::ops::Range;

use fastrand::Rng;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\"", "{", "}", "(", "[", "<", "/*", "*/", ";", "\n", "\r", "\0", "\\", "é", "%", "@", "!", "#", "^", "$", ":", "-", "0",
    "=", "4294967295", "18446744073709551616", "define ", " = type ", "blockaddress(", "uselistorder ", "\u{feff}",
];

#[derive(Clone, Debug)]
pub(crate) struct Edit {
    pub removed: Range<usize>,
    pub inserted: String,
}

impl Edit {
    /// Gives the edit that undoes it.
    pub(crate) fn apply(&self, text: &mut String) -> Self {
        let undo = Self {
            removed: self.removed.start..self.removed.start + self.inserted.len(),
            inserted: text[self.removed.clone()].to_owned(),
        };
        text.replace_range(self.removed.clone(), &self.inserted);
        undo
    }

    /// The shortest one, for texts in ASCII.
    pub(crate) fn between(old: &str, new: &str) -> Self {
        let is_same = |(old, new): &(u8, u8)| old == new;
        let head = old.bytes().zip(new.bytes()).take_while(is_same).count();
        let tail = old[head..].bytes().rev().zip(new[head..].bytes().rev()).take_while(is_same).count();
        Self { removed: head..old.len() - tail, inserted: new[head..new.len() - tail].to_owned() }
    }
}

pub(crate) fn damage(text: &str, random: &mut Rng) -> Edit {
    let tokens: Vec<Range<usize>> = lowerdb_syntax::tokens(text).collect();
    let Some(index) = random.choice(0..tokens.len()) else {
        return Edit { removed: 0..text.len(), inserted: "".into() };
    };
    let (token, nearby) = (tokens[index].clone(), index.saturating_sub(40)..tokens.len().min(index + 40));
    let (other, inside) = (tokens[random.usize(nearby)].clone(), text.floor_char_boundary(random.usize(token.clone())));
    let (removed, inserted) = match random.u8(..12) {
        0 => (inside..text.len(), ""),
        1 => (token.start.min(other.start)..token.end.max(other.end), ""),
        2 => (token, ""),
        3 | 4 => (inside..inside, *random.choice(FRAGMENTS).unwrap()),
        5 => (token.end..token.end, *random.choice(FRAGMENTS).unwrap()),
        6 => (token.start..token.start, &text[token.start.min(other.start)..token.start.max(other.start)]),
        7 => (token.end..tokens.get(index + 1).map_or(text.len(), |next| next.start), ""),
        _ => (token, &text[other]),
    };
    Edit { removed, inserted: inserted.to_owned() }
}
