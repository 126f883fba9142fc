//! An open file as a reader sees it, and its positions in the protocol's terms.

use lowerdb::Database;
use lowerdb::editing::{Locator, View};
use lsp_types::{Location, Position, Range, Uri};

use crate::capabilities::Client;
use crate::fault::{Answer, Code};
use crate::settings::Settings;
use crate::workspace::Document;

pub(crate) type Bytes = std::ops::Range<usize>;

pub(crate) struct File<'a> {
    pub uri: Uri,
    pub document: Document,
    pub db: &'a Database,
    pub view: View<'a>,
    pub client: &'a Client,
    pub settings: Settings,
    /// The server wrote it, and it holds one function without the rest of its module.
    pub is_lowered_view: bool,
}

/// Finds positions, and ascending ones in one pass.
#[derive(Clone, Copy)]
pub(crate) struct Places<'a>(Locator<'a>);

impl Places<'_> {
    pub(crate) fn position(&mut self, offset: usize) -> Position {
        let [line, character] = self.0.locate(offset).map(|number| number as u32);
        Position { line, character }
    }

    /// Only the starts need ascend.
    pub(crate) fn range(&mut self, bytes: &Bytes) -> Range {
        Range { start: self.position(bytes.start), end: { *self }.position(bytes.end) }
    }
}

impl<'a> File<'a> {
    pub(crate) fn offset(&self, Position { line, character }: Position) -> Answer<usize> {
        let offset = self.view.offset(line as usize, character as usize, self.client.columns());
        offset.ok_or_else(|| {
            Code::InvalidParams.because(format!("line {line}, counted from 0, is past the end of the file"))
        })
    }

    /// Its end may lie past the text's, as that of an editor's window does.
    pub(crate) fn bytes(&self, range: Range) -> Answer<Bytes> {
        let (start, end) = (self.offset(range.start)?, self.offset(range.end).unwrap_or(self.view.size()));
        (start <= end)
            .then_some(start..end)
            .ok_or_else(|| Code::InvalidParams.because("the range ends before it begins"))
    }

    /// So much of the text around an offset as is given in detail.
    pub(crate) fn window(&self, offset: usize) -> Bytes {
        let size = self.view.size();
        let reach = if size <= crate::DETAIL_BYTES { size } else { crate::DETAIL_BYTES / 16 };
        offset.min(size).saturating_sub(reach)..size.min(offset + reach)
    }

    pub(crate) fn places(&self) -> Places<'a> {
        Places(self.view.locator(self.client.columns()))
    }

    pub(crate) fn locations(&self, all: impl IntoIterator<Item = Bytes>) -> Vec<Location> {
        let mut places = self.places();
        all.into_iter().map(|bytes| Location { uri: self.uri.clone(), range: places.range(&bytes) }).collect()
    }
}
