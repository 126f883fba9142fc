//! The lowered module, as pieces of the source and printed functions.

mod blocks;

use std::ops::Range;
use std::sync::Arc;
use std::{fmt, io};

use lowerdb_syntax::{ItemKind, Template};

use crate::sync::{DeclarationChanges, Document, ItemId};
use crate::workers::Crew;
use blocks::Blocks;

/// From so many printed bytes on, a thread is worth starting to join them while this one writes.
const JOINED_APART_BYTES: usize = 2 << 20;

/// A lowered module. It is not joined into one string unless [`ToString::to_string`] is called.
///
/// It stays as it is when the module changes. The first change while it lives costs a little for each function.
pub struct Output {
    document: Arc<Document>,
    pieces: Vec<Piece>,
    least_bytes: usize,
    is_joined_apart: bool,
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
    fn new(document: Arc<Document>, pieces: Vec<Piece>, crew: Crew) -> Self {
        let (mut copied, mut printed) = (0, 0);
        for piece in &pieces {
            match piece {
                Piece::Copied(bytes) => copied += bytes.len(),
                Piece::Function(_, template) => printed += template.least_bytes(),
                Piece::Text(text) => printed += text.len(),
            }
        }
        let is_joined_apart = printed >= JOINED_APART_BYTES && crew.has_threads();
        Self { document, pieces, least_bytes: copied + printed, is_joined_apart }
    }

    /// Copies the source, but for the `changed` functions, the `respelled` items and the declarations that change.
    pub(crate) fn spliced(
        document: Arc<Document>,
        changed: impl Iterator<Item = (ItemId, Arc<Template>)>,
        respelled: impl Iterator<Item = (ItemId, String)>,
        DeclarationChanges { unused, added }: DeclarationChanges,
        crew: Crew,
    ) -> Self {
        let mut edits: Vec<_> = unused.into_iter().map(|id| (id, None)).collect();
        edits.extend(changed.map(|(id, template)| (id, Some(Piece::Function(id, template)))));
        edits.extend(respelled.map(|(id, text)| (id, Some(Piece::Text(text)))));
        // An unused declaration goes, even if it is respelled too.
        edits.sort_by_key(|edit| edit.0);
        edits.dedup_by_key(|edit| edit.0);
        let (mut pieces, mut copied) = (Vec::with_capacity(2 * edits.len() + 2), document.content().start);
        for (id, replacement) in edits {
            let replaced = match replacement {
                Some(_) => document.item(id).bytes(),
                None => document.with_surroundings(document.item(id).bytes(), document.end_before(id)),
            };
            pieces.push(Piece::Copied(copied..replaced.start));
            pieces.extend(replacement);
            copied = replaced.end;
        }
        pieces.push(Piece::Copied(copied..document.len()));
        pieces.extend(appended(added));
        Self::new(document, pieces, crew)
    }

    /// Joins the items, with `texts` for all of them, of which those of definitions are empty.
    pub(crate) fn reprinted(
        document: Arc<Document>,
        mut templates: impl Iterator<Item = Arc<Template>>,
        texts: Vec<String>,
        DeclarationChanges { unused, added }: DeclarationChanges,
        crew: Crew,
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
        Self::new(document, pieces, crew)
    }

    /// How many bytes it has at least, and seldom many more, for making room.
    pub fn least_bytes(&self) -> usize {
        self.least_bytes
    }

    /// Writes the module in large blocks, so the writer needs no buffer.
    pub fn write_to(&self, writer: impl io::Write) -> io::Result<()> {
        blocks::write(writer, self.is_joined_apart, |blocks: &mut Blocks| {
            self.pieces.iter().try_for_each(|piece| match (piece, self.document.lasting) {
                (Piece::Copied(bytes), Some(text)) => blocks.push_lasting(&text.as_bytes()[bytes.clone()]),
                _ => self.emit(piece, |text| blocks.push(text.as_bytes())),
            })
        })
    }

    fn emit<E>(&self, piece: &Piece, mut write: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
        match piece {
            Piece::Copied(bytes) => self.document.slices(bytes.clone()).try_for_each(write),
            Piece::Function(id, template) => self.document.item(*id).fill(template, write),
            Piece::Text(printed) => write(printed),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces.iter().try_for_each(|piece| self.emit(piece, |text| f.write_str(text)))
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output").finish_non_exhaustive()
    }
}
