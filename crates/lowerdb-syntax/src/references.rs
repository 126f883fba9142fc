//! The names by which an item may refer to others, found without reading its other tokens.

use std::ops::Range;

use crate::lex::{comment_end, name_end, run_end, string_end};
use crate::search::{any_of, find, within};

/// The bytes of each `@x`, `!N` and `#N`, with the sigil. `with_locals` adds each `%x`, which may be a type.
pub fn references(text: &str, with_locals: bool) -> impl Iterator<Item = Range<usize>> {
    let (text, local, mut at) = (text.as_bytes(), if with_locals { b'%' } else { b'@' }, 0);
    std::iter::from_fn(move || {
        loop {
            let start = find!(text, at, |it| {
                any_of(it.bytes, [b'"', b';', b'/', b'@', local])
                    | any_of(it.bytes, *b"!#") & within(it.next, b'0', b'9')
            })?;
            let (end, is_reference) = match text[start] {
                b'"' => (string_end(text, start).or(Some(text.len())), false),
                b';' | b'/' => (comment_end(text, start), false),
                b'!' | b'#' => (Some(run_end(text, start + 1, |byte| byte.is_ascii_digit())), true),
                _ => (name_end(text, start + 1), true),
            };
            at = end.unwrap_or(start + 1);
            if is_reference && end.is_some() {
                return Some(start..at);
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_strings_and_comments() {
        let text = "%\"a @no\" = call %T @\"f !1\"(c\"@no\") #3, /* @no */ !dbg !12 ; !2\n#dbg_value(@g) @";
        let found = |with_locals| references(text, with_locals).map(|it| &text[it]).collect::<Vec<_>>();
        assert_eq!(found(false), ["@\"f !1\"", "#3", "!12", "@g"]);
        assert_eq!(found(true)[..3], ["%\"a @no\"", "%T", "@\"f !1\""]);
    }
}
