//! Semantic tokens. They cover keywords and comments too, so an editor needs no grammar.

use lowerdb::editing::{Class, NameKind, Style};
use lsp_types::{Position, SemanticTokensParams, SemanticTokensRangeParams};
use serde::Serialize;
use serde_json::{Value, json};

use crate::fault::{Answer, Code};
use crate::file::{Bytes, File};
use crate::readers::Task;

/// The tokens of more text are more than an editor can take after each key.
const MAX_BYTES: usize = 4 << 20;

const TYPES: [&str; 14] = [
    "parameter",
    "variable",
    "label",
    "struct",
    "function",
    "namespace",
    "decorator",
    "macro",
    "comment",
    "string",
    "number",
    "keyword",
    "type",
    "property",
];
const MODIFIERS: [&str; 2] = ["definition", "static"];

#[derive(Serialize)]
pub(super) struct Tokens {
    data: Vec<u32>,
}

pub(crate) fn legend() -> Value {
    json!({ "tokenTypes": TYPES, "tokenModifiers": MODIFIERS })
}

fn type_of(style: Style, text: &str) -> Option<&'static str> {
    Some(match style {
        Style::Name { kind, .. } => match kind {
            NameKind::Param => "parameter",
            NameKind::Value | NameKind::Variable => "variable",
            NameKind::Block => "label",
            NameKind::Type => "struct",
            NameKind::Function => "function",
            NameKind::Comdat => "namespace",
            NameKind::Group => "decorator",
            NameKind::Metadata => "macro",
        },
        Style::Other(Class::Comment) => "comment",
        Style::Other(Class::String) => "string",
        Style::Other(Class::Number) => "number",
        Style::Other(Class::Keyword | Class::Name(b'#')) => "keyword",
        Style::Other(Class::BuiltInType) => "type",
        Style::Other(Class::Field | Class::Label) => "property",
        Style::Other(Class::Name(b'!')) if text.len() > 1 => "property",
        Style::Other(Class::Name(_) | Class::Punctuation(_)) => return None,
    })
}

fn encode(file: &File, bytes: Bytes) -> Answer<Tokens> {
    if bytes.len() > MAX_BYTES {
        return Err(Code::Failed.because("semantic tokens are limited to 4 MiB of text at a time; ask for a range"));
    }
    let (mut places, mut last, mut data) = (file.places(), Position::default(), Vec::new());
    file.view.styles(bytes, |mut offset, text, style| {
        let Some(number) = type_of(style, text).and_then(|name| TYPES.iter().position(|it| *it == name)) else {
            return;
        };
        let modifiers = match style {
            Style::Name { kind, is_definition } => {
                u32::from(is_definition) | u32::from(kind == NameKind::Variable) << 1
            }
            Style::Other(_) => 0,
        };
        for line in text.split(['\n', '\r']) {
            if !line.is_empty() {
                let (at, width) = (places.position(offset), file.client.columns().width(line) as u32);
                let column = at.character - if at.line == last.line { last.character } else { 0 };
                data.extend([at.line - last.line, column, width, number as u32, modifiers]);
                last = at;
            }
            offset += line.len() + 1;
        }
    });
    Ok(Tokens { data })
}

pub(super) fn of_file(task: &Task, params: SemanticTokensParams) -> Answer<Tokens> {
    task.read_file(&params.text_document.uri, |file| encode(file, 0..file.view.size()))
}

pub(super) fn in_range(task: &Task, params: SemanticTokensRangeParams) -> Answer<Tokens> {
    task.read_file(&params.text_document.uri, |file| encode(file, file.bytes(params.range)?))
}
