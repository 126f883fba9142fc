//! Text for a hover, as Markdown or plain. All that comes from a module goes into code, where it stays text.

use lowerdb::printable;
use lsp_types::{MarkupContent, MarkupKind};

/// Of one piece of code. The middle of a longer one is left out.
const MAX_LINES: usize = 24;
const MAX_LINE_BYTES: usize = 600;

pub(super) struct Page {
    is_markdown: bool,
    paragraphs: Vec<String>,
}

/// More backticks than stand in a row in the text.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|it| it != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

fn shown(line: &str) -> String {
    let kept = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    printable(&kept.replace('\t', "    ")).into_owned() + if kept.len() < line.len() { "..." } else { "" }
}

impl Page {
    pub(super) fn new(is_markdown: bool) -> Self {
        Self { is_markdown, paragraphs: Vec::new() }
    }

    /// For use within [`Page::say`].
    pub(super) fn code(&self, text: &str) -> String {
        let text = shown(text);
        let (fence, gap) = (fence(&text, 1), if text.contains('`') { " " } else { "" });
        if self.is_markdown { format!("{fence}{gap}{text}{gap}{fence}") } else { text }
    }

    pub(super) fn say(&mut self, paragraph: impl Into<String>) {
        self.paragraphs.push(paragraph.into());
    }

    pub(super) fn listing<'a>(&mut self, language: &str, lines: impl IntoIterator<Item = &'a str>) {
        let mut lines: Vec<_> = lines.into_iter().map(shown).collect();
        if lines.len() > MAX_LINES {
            let left_out = MAX_LINES / 2..lines.len() - MAX_LINES / 2;
            lines.splice(left_out.clone(), [format!("... {} more", left_out.len())]);
        }
        let text = lines.join("\n");
        let fence = fence(&text, 3);
        self.say(if self.is_markdown { format!("{fence}{language}\n{text}\n{fence}") } else { text });
    }

    pub(super) fn finish(self) -> MarkupContent {
        let kind = if self.is_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        MarkupContent { kind, value: self.paragraphs.join("\n\n") }
    }
}
