//! The lowered module, as pieces of the source and printed functions.

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use lowerdb_syntax::{ItemKind, Template, wide};

use crate::sync::Source;

/// Printed text is gathered up to this size, and a longer stretch of the source is written straight from it.
const BUFFER_BYTES: usize = 128 << 10;

/// A lowered module. It is not joined into one string unless [`ToString::to_string`] is called.
pub struct Output {
    source: Arc<Source>,
    pieces: Vec<Piece>,
}

enum Piece {
    Copied(Range<usize>),
    /// With the function's index.
    Function(usize, Arc<Template>),
    Text(String),
}

impl Output {
    /// Copies the source, but for the functions that have a template.
    pub(crate) fn spliced(source: Arc<Source>, mut templates: impl Iterator<Item = Option<Arc<Template>>>) -> Self {
        let (mut pieces, mut copied, mut functions) = (Vec::new(), source.index.start, 0..);
        for item in &source.index.items {
            let replacement = match item.kind {
                ItemKind::Definition => {
                    let (Some(index), Some(Some(template))) = (functions.next(), templates.next()) else { continue };
                    Some(Piece::Function(index, template))
                }
                ItemKind::UseListOrder => None,
                _ => continue,
            };
            pieces.push(Piece::Copied(copied..wide(&item.bytes).start));
            pieces.extend(replacement);
            copied = wide(&item.bytes).end;
        }
        pieces.push(Piece::Copied(copied..source.index.text.len()));
        Self { source, pieces }
    }

    /// Joins the items, with `texts` for all of them, of which those of definitions are empty.
    pub(crate) fn reprinted(
        source: Arc<Source>,
        templates: impl Iterator<Item = Arc<Template>>,
        texts: Vec<String>,
    ) -> Self {
        let (mut pieces, mut templates, mut previous) = (Vec::new(), templates.enumerate(), None);
        for (item, mut text) in
            source.index.items.iter().zip(texts).filter(|(item, _)| item.kind != ItemKind::UseListOrder)
        {
            let is_definition = item.kind == ItemKind::Definition;
            if previous.replace(item.kind).is_some_and(|previous| previous != item.kind || is_definition) {
                pieces.push(Piece::Text("\n".into()));
            }
            if is_definition {
                pieces.extend(templates.next().map(|(index, template)| Piece::Function(index, template)));
            }
            text.push('\n');
            pieces.push(Piece::Text(text));
        }
        Self { source, pieces }
    }

    /// Writes the module in large blocks, so the writer needs no buffer.
    pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
        self.emit(|text| writer.write_all(text.as_bytes()))
    }

    fn emit<E>(&self, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        let (text, mut buffer) = (&*self.source.index.text, String::new());
        for piece in &self.pieces {
            let mut direct = "";
            match piece {
                Piece::Copied(bytes) if bytes.len() >= BUFFER_BYTES => direct = &text[bytes.clone()],
                Piece::Copied(bytes) => buffer.push_str(&text[bytes.clone()]),
                Piece::Function(index, template) => self.source.functions[*index].fill(text, template, &mut buffer),
                Piece::Text(printed) => buffer.push_str(printed),
            }
            if buffer.len() >= BUFFER_BYTES || !direct.is_empty() {
                write(&buffer)?;
                write(direct)?;
                buffer.clear();
            }
        }
        write(&buffer)
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.emit(|text| f.write_str(text))
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").finish_non_exhaustive()
    }
}
