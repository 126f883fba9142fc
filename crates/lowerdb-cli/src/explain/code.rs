//! The lines, tokens and blocks of a function as lowerdb prints it: an instruction on each line, and no comments.

use std::ops::Range;

pub(super) struct Code<'a> {
    pub lines: Vec<Line<'a>>,
    /// The lines of each block, from its label to its terminator's first.
    pub blocks: Vec<Range<usize>>,
}

#[derive(Default)]
pub(super) struct Line<'a> {
    pub tokens: Vec<Token<'a>>,
    pub is_terminator: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    /// The spaces before it.
    pub indent: &'a str,
    pub text: &'a str,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// A value, a block or a named type. A label has no `%`.
    Local,
    Global,
    /// Metadata, or a group of attributes.
    Attachment,
    Opcode,
    Other,
}

impl<'a> Token<'a> {
    /// A local's name, without `%`.
    pub(super) fn local(self) -> Option<&'a str> {
        (self.kind == Kind::Local).then(|| self.text.strip_prefix('%').unwrap_or(self.text))
    }

    /// The same, if it is one that printing hands out afresh.
    pub(super) fn number(self) -> Option<&'a str> {
        self.local().filter(|name| name.bytes().all(|byte| byte.is_ascii_digit()))
    }
}

impl<'a> Line<'a> {
    pub(super) fn is_label(&self) -> bool {
        matches!(self.tokens[..], [_, Token { text: ":", .. }])
    }

    /// The label, or the instruction's result.
    pub(super) fn defined(&self) -> Option<Token<'a>> {
        if let [name, Token { text: ":" | "=", .. }, ..] = self.tokens[..] { Some(name) } else { None }
    }

    /// `None` unless an instruction begins here.
    pub(super) fn opcode(&self) -> Option<&'a str> {
        self.tokens.iter().take(4).find(|token| token.kind == Kind::Opcode).map(|token| token.text)
    }

    fn classify(&mut self) {
        if self.is_label() {
            self.tokens[0].kind = Kind::Local;
        } else if self.tokens.first().is_some_and(|first| first.indent == "  ") {
            let result = if self.defined().is_some() { 2 } else { 0 };
            let word = self.tokens[result..].iter_mut().find(|it| !["tail", "musttail", "notail"].contains(&it.text));
            if let Some(word) = word.filter(|word| word.text.starts_with(|it: char| it.is_ascii_lowercase())) {
                word.kind = Kind::Opcode;
            }
        }
    }
}

impl<'a> Code<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (mut lines, mut line, mut rest) = (Vec::new(), Line::default(), text);
        while let Some(token) = first_token(rest) {
            rest = &rest[token.indent.len() + token.text.len()..];
            if token.text == "\n" { lines.push(std::mem::take(&mut line)) } else { line.tokens.push(token) }
        }
        lines.push(line);
        lines.iter_mut().for_each(Line::classify);

        // The entry follows the header, with or without a label.
        let mut blocks = Vec::<Range<usize>>::new();
        for (index, line) in lines.iter().enumerate().skip(1) {
            match blocks.last_mut().filter(|_| !line.is_label()) {
                Some(block) if line.opcode().is_some() => block.end = index + 1,
                Some(_) => {}
                None => blocks.push(index..index + 1),
            }
        }
        blocks.iter().for_each(|block| lines[block.end - 1].is_terminator = true);
        Self { lines, blocks }
    }

    pub(super) fn instructions(&self) -> usize {
        self.lines.iter().filter_map(Line::opcode).count()
    }
}

/// A line break is a token, unless it lies in a quoted name.
fn first_token(text: &str) -> Option<Token<'_>> {
    let (indent, rest) = text.split_at(text.find(|it| it != ' ')?);
    let (kind, sigil) = match rest.as_bytes()[0] {
        b'%' => (Kind::Local, 1),
        b'@' => (Kind::Global, 1),
        b'!' | b'#' => (Kind::Attachment, 1),
        _ => (Kind::Other, 0),
    };
    let name = &rest[sigil..];
    let length = match name.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|length| length + 2),
        None => name.find(|it: char| !it.is_ascii_alphanumeric() && !"-+$._\\".contains(it)),
    };
    let end = (sigil + length.unwrap_or(name.len())).max(rest.ceil_char_boundary(1));
    Some(Token { indent, text: &rest[..end], kind })
}
