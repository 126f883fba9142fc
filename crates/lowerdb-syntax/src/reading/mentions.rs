//! The names in an item, as far as the tokens around each tell what it is.

use std::borrow::Cow;
use std::ops::Range;

use super::{Class, Lexeme};
use crate::{ItemKind, Strings, canonical, lexemes, tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Param,
    Value,
    Block,
    Type,
    Function,
    /// Or an alias, or a global of which nothing is known.
    Variable,
    Comdat,
    Group,
    Metadata,
}

impl NameKind {
    pub fn sigil(self) -> char {
        match self {
            Self::Param | Self::Value | Self::Block | Self::Type => '%',
            Self::Function | Self::Variable => '@',
            Self::Comdat => '$',
            Self::Group => '#',
            Self::Metadata => '!',
        }
    }

    pub fn is_local(self) -> bool {
        matches!(self, Self::Param | Self::Value | Self::Block)
    }

    /// Whether one name of both kinds would be the same thing.
    pub fn shares_names_with(self, other: Self) -> bool {
        self.sigil() == other.sigil() && self.is_local() == other.is_local()
    }

    /// Of what an item defines.
    pub fn of_item(kind: ItemKind) -> Option<Self> {
        Some(match kind {
            ItemKind::Definition | ItemKind::Declaration => Self::Function,
            ItemKind::Global => Self::Variable,
            ItemKind::Type => Self::Type,
            ItemKind::Comdat => Self::Comdat,
            ItemKind::AttributeGroup => Self::Group,
            ItemKind::MetadataNode | ItemKind::NamedMetadata => Self::Metadata,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Definition,
    Use,
    /// In the comment in which LLVM lists a block's predecessors.
    Remark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    WithSigil,
    Label,
    /// The name is left out, and could be written at this offset.
    Implied(usize),
}

#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub kind: NameKind,
    /// Canonical, and so without its sigil.
    pub name: Cow<'a, str>,
    /// For a name that is implied, where it is best shown.
    pub bytes: Range<usize>,
    pub occasion: Occasion,
    pub form: Form,
    /// The function whose block this is, where that is spelled out, as in a `blockaddress`.
    pub owner: Option<Cow<'a, str>>,
    /// A type and a local have this name, and an error before it hides which is meant.
    pub is_guess: bool,
}

impl<'a> Mention<'a> {
    fn new(kind: NameKind, name: Cow<'a, str>, bytes: Range<usize>, occasion: Occasion, form: Form) -> Self {
        Self { kind, name, bytes, occasion, form, owner: None, is_guess: false }
    }

    /// The definition of a local that has the next number, since it has no name.
    pub(super) fn numbered(kind: NameKind, number: u32, shown_at: usize, written_at: usize) -> Self {
        Self::new(kind, number.to_string().into(), shown_at..shown_at, Occasion::Definition, Form::Implied(written_at))
    }
}

pub(super) struct Scanner<'a> {
    text: &'a str,
    item: ItemKind,
    /// Without the comments.
    pub tokens: Vec<Lexeme>,
    /// Each use of a `%name` in a function is a [`NameKind::Value`] or a [`NameKind::Block`] so far.
    pub mentions: Vec<Mention<'a>>,
}

impl<'a> Scanner<'a> {
    pub(super) fn run(text: &'a str, item: ItemKind, strings: Strings) -> Self {
        let (comments, tokens): (Vec<_>, _) = lexemes(text, strings).partition(|it| it.class == Class::Comment);
        let mut scanner = Self { text, item, tokens, mentions: Vec::new() };
        let own_kind = NameKind::of_item(item);
        let own =
            own_kind.and_then(|kind| scanner.tokens.iter().position(|it| it.class == Class::Name(kind.sigil() as u8)));
        let params = own.filter(|_| own_kind == Some(NameKind::Function)).map(|own| scanner.signature(own + 1));
        let params = params.unwrap_or_default();
        for index in 0..scanner.tokens.len() {
            let defined =
                own_kind.filter(|_| own == Some(index)).or(params.binary_search(&index).ok().map(|_| NameKind::Param));
            scanner.mentions.extend(scanner.mention(index, own, defined));
        }
        comments.iter().filter(|_| item == ItemKind::Definition).for_each(|comment| scanner.remarks(&comment.bytes));
        scanner
    }

    fn class(&self, index: usize) -> Option<Class> {
        self.tokens.get(index).map(|token| token.class)
    }

    fn is(&self, index: usize, spelling: &str) -> bool {
        self.tokens.get(index).is_some_and(|token| self.text[token.bytes.clone()] == *spelling)
    }

    /// What follows a token's sigil.
    fn name(&self, index: usize) -> Cow<'a, str> {
        let bytes = &self.tokens[index].bytes;
        canonical(&self.text[bytes.start + 1..bytes.end])
    }

    fn mention(&self, index: usize, own: Option<usize>, defined: Option<NameKind>) -> Option<Mention<'a>> {
        let Lexeme { bytes, class } = self.tokens[index].clone();
        let is_body = self.item == ItemKind::Definition;
        let sigil = match class {
            Class::Name(sigil) if bytes.len() > 1 => sigil,
            Class::Label if is_body => {
                let name = canonical(&self.text[bytes.clone()]);
                return Some(Mention::new(NameKind::Block, name, bytes, Occasion::Definition, Form::Label));
            }
            Class::Keyword if self.is(index, "comdat") && self.item != ItemKind::Comdat && !self.is(index + 1, "(") => {
                let form = Form::Implied(bytes.end);
                return Some(Mention::new(NameKind::Comdat, self.name(own?), bytes, Occasion::Use, form));
            }
            _ => return None,
        };
        let (name, owner) = (self.name(index), self.owner(index).filter(|_| sigil == b'%'));
        let defined = defined.or((is_body && sigil == b'%' && self.is(index + 1, "=")).then_some(NameKind::Value));
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        let kind = match sigil {
            _ if let Some(kind) = defined => kind,
            b'%' if owner.is_some() || is_body && self.is(index.wrapping_sub(1), "label") => NameKind::Block,
            b'%' if is_body => NameKind::Value,
            b'%' => NameKind::Type,
            b'@' => NameKind::Variable,
            b'$' => NameKind::Comdat,
            b'#' if is_number => NameKind::Group,
            b'!' if is_number => NameKind::Metadata,
            _ => return None,
        };
        let occasion = if defined.is_some() { Occasion::Definition } else { Occasion::Use };
        Some(Mention { owner, ..Mention::new(kind, name, bytes, occasion, Form::WithSigil) })
    }

    /// The function in `blockaddress(@f, %block)` or `uselistorder_bb @f, %block`.
    fn owner(&self, index: usize) -> Option<Cow<'a, str>> {
        let function = index.checked_sub(2).filter(|&it| self.class(it) == Some(Class::Name(b'@')))?;
        let names_block =
            self.is(function.wrapping_sub(2), "blockaddress") || self.is(function.wrapping_sub(1), "uselistorder_bb");
        names_block.then(|| self.name(function))
    }

    /// Gives the tokens that name parameters, and adds the parameters and the entry block that have no name.
    fn signature(&mut self, open: usize) -> Vec<usize> {
        let (mut params, mut depth, mut first, mut next_number) = (Vec::new(), 0usize, open + 1, 0u32);
        for index in (open..self.tokens.len()).filter(|_| self.tokens[open].class == Class::Punctuation(b'(')) {
            let Class::Punctuation(mark) = self.tokens[index].class else { continue };
            if depth == 1 && matches!(mark, b',' | b')') {
                let last = index - 1;
                if last > first && self.class(last) == Some(Class::Name(b'%')) {
                    params.push(last);
                    next_number = self.name(last).parse().map_or(next_number, |number: u32| number.saturating_add(1));
                } else if last >= first && !self.is(last, "...") {
                    let (start, end) = (self.tokens[first].bytes.start, self.tokens[last].bytes.end);
                    self.mentions.push(Mention::numbered(NameKind::Param, next_number, start, end));
                    next_number = next_number.saturating_add(1);
                }
                first = index + 1;
            }
            depth = (depth + usize::from(b"([{<".contains(&mark))).saturating_sub(b")]}>".contains(&mark).into());
            if depth == 0 {
                self.mentions.extend(self.unnamed_entry(index, next_number));
                break;
            }
        }
        params
    }

    fn unnamed_entry(&self, after: usize, number: u32) -> Option<Mention<'a>> {
        // Any other brace in a header opens a type, a constant or metadata, and no instruction begins like those.
        let begins_code = |index: usize| match self.class(index) {
            Some(Class::Label | Class::Keyword | Class::Name(b'#')) => true,
            _ => self.is(index + 1, "="),
        };
        let brace = (after..self.tokens.len()).find(|&index| self.is(index, "{") && begins_code(index + 1))?;
        let (first, end) = (&self.tokens[brace + 1], self.tokens[brace].bytes.end);
        (first.class != Class::Label).then(|| Mention::numbered(NameKind::Block, number, first.bytes.start, end))
    }

    fn remarks(&mut self, comment: &Range<usize>) {
        let Some(list) = self.text[comment.clone()].strip_prefix("; preds = ") else { return };
        let start = comment.end - list.len();
        self.mentions.extend(tokens(list).filter_map(|token| {
            let (name, bytes) = (list[token.clone()].strip_prefix('%')?, start + token.start..start + token.end);
            Some(Mention::new(NameKind::Block, canonical(name), bytes, Occasion::Remark, Form::WithSigil))
        }));
    }
}
