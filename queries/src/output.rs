//! The lowered module, as pieces of the source and printed functions.

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use lowerdb_syntax::{ItemKind, Template};

use crate::sync::{DeclarationChanges, Document, ItemId};

/// Every write but the last has just this size. Linux fills a file in aligned blocks in two thirds of the time.
const BLOCK_BYTES: usize = 256 << 10;

/// A lowered module. It is not joined into one string unless [`ToString::to_string`] is called.
///
/// It stays as it is when the module changes. The first change while it lives costs a little for each function.
pub struct Output {
    document: Arc<Document>,
    pieces: Vec<Piece>,
}

enum Piece {
    Copied(Range<usize>),
    Function(ItemId, Arc<Template>),
    Text(String),
}

/// The line break before the lines also ends a comment that ends the source.
fn appended(lines: String) -> Option<Piece> {
    (!lines.is_empty()).then(|| Piece::Text(format!("\n{lines}")))
}

impl Output {
    /// Copies the source, but for the functions that have a template, the `respelled` items and the declarations
    /// that change.
    pub(crate) fn spliced(
        document: Arc<Document>,
        mut templates: impl Iterator<Item = Option<Arc<Template>>>,
        respelled: impl Iterator<Item = (ItemId, String)>,
        DeclarationChanges { unused, added }: DeclarationChanges,
    ) -> Self {
        let (mut pieces, mut copied, mut previous_end) =
            (Vec::new(), document.content().start, document.content().start);
        let mut respelled = respelled.peekable();
        for item in document.items() {
            let new_text = respelled.next_if(|(id, _)| *id == item.id);
            let gap_start = std::mem::replace(&mut previous_end, item.bytes().end);
            let (replaced, replacement) = match item.kind {
                ItemKind::Definition => {
                    let Some(template) = templates.next().flatten() else { continue };
                    (item.bytes(), Some(Piece::Function(item.id, template)))
                }
                ItemKind::UseListOrder => (item.bytes(), None),
                _ if unused.binary_search(&item.id).is_ok() => {
                    (document.with_surroundings(item.bytes(), gap_start), None)
                }
                _ if new_text.is_some() => (item.bytes(), new_text.map(|(_, text)| Piece::Text(text))),
                _ => continue,
            };
            pieces.push(Piece::Copied(copied..replaced.start));
            pieces.extend(replacement);
            copied = replaced.end;
        }
        pieces.push(Piece::Copied(copied..document.len()));
        pieces.extend(appended(added));
        Self { document, pieces }
    }

    /// Joins the items, with `texts` for all of them, of which those of definitions are empty.
    pub(crate) fn reprinted(
        document: Arc<Document>,
        mut templates: impl Iterator<Item = Arc<Template>>,
        texts: Vec<String>,
        DeclarationChanges { unused, added }: DeclarationChanges,
    ) -> Self {
        let (mut pieces, mut previous) = (Vec::new(), None);
        for (item, mut text) in document.items().zip(texts) {
            if item.kind == ItemKind::UseListOrder || unused.binary_search(&item.id).is_ok() {
                continue;
            }
            let is_definition = item.kind == ItemKind::Definition;
            if previous.replace(item.kind).is_some_and(|previous| previous != item.kind || is_definition) {
                pieces.push(Piece::Text("\n".into()));
            }
            if is_definition {
                pieces.extend(templates.next().map(|template| Piece::Function(item.id, template)));
            }
            text.push('\n');
            pieces.push(Piece::Text(text));
        }
        pieces.extend(appended(added));
        Self { document, pieces }
    }

    /// Writes the module in large blocks, so the writer needs no buffer.
    pub fn write_to(&self, mut writer: impl io::Write) -> io::Result<()> {
        let mut block = Vec::with_capacity(BLOCK_BYTES.min(self.document.len()));
        self.emit(|text| {
            let mut rest = text.as_bytes();
            while let Some((head, tail)) = rest.split_at_checked(BLOCK_BYTES - block.len()) {
                block.extend_from_slice(head);
                writer.write_all(&block)?;
                block.clear();
                rest = tail;
            }
            block.extend_from_slice(rest);
            io::Result::Ok(())
        })?;
        writer.write_all(&block)
    }

    fn emit<E>(&self, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Copied(bytes) => self.document.slices(bytes.clone()).try_for_each(&mut write),
            Piece::Function(id, template) => self.document.item(*id).fill(template, &mut write),
            Piece::Text(printed) => write(printed),
        })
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
