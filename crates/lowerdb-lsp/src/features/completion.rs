//! The names in scope.

use lowerdb::editing::{Candidate, NameKind};
use lowerdb::printable;
use lsp_types::{CompletionItem, CompletionItemKind, CompletionList, TextDocumentPositionParams, TextEdit};

use crate::fault::Answer;
use crate::readers::Task;

fn kind(kind: NameKind) -> CompletionItemKind {
    match kind {
        NameKind::Param | NameKind::Value => CompletionItemKind::Variable,
        NameKind::Block => CompletionItemKind::Reference,
        NameKind::Type => CompletionItemKind::Struct,
        NameKind::Function => CompletionItemKind::Function,
        NameKind::Variable => CompletionItemKind::Constant,
        NameKind::Comdat => CompletionItemKind::Module,
        NameKind::Group => CompletionItemKind::Property,
        NameKind::Metadata => CompletionItemKind::Value,
    }
}

pub(super) fn candidates(task: &Task, at: TextDocumentPositionParams) -> Answer<CompletionList> {
    task.read_file(&at.text_document.uri, |file| {
        let Some(found) = file.view.completions(file.offset(at.position)?) else {
            return Ok(CompletionList::default());
        };
        let range = file.places().range(&found.bytes);
        let item = |(rank, candidate): (usize, &Candidate)| {
            let new_text = format!("{}{}", candidate.kind.sigil(), candidate.name);
            CompletionItem {
                label: printable(&new_text).into_owned(),
                kind: Some(kind(candidate.kind)),
                detail: Some(printable(candidate.line).into_owned()),
                sort_text: Some(format!("{rank:04}")),
                text_edit: Some(TextEdit { range, new_text }.into()),
                ..CompletionItem::default()
            }
        };
        let items = found.candidates.iter().enumerate().map(item).collect();
        Ok(CompletionList { is_incomplete: !found.is_complete, items, ..CompletionList::default() })
    })
}
