//! Definitions, references, highlights and renaming.

use lowerdb::editing::{Name, NameKind};
use lsp_types::{
    DocumentChange, DocumentHighlight, DocumentHighlightKind, Edit, Location, OptionalVersionedTextDocumentIdentifier,
    PrepareRenamePlaceholder, ReferenceParams, RenameParams, TextDocumentEdit, TextDocumentPositionParams, TextEdit,
    WorkspaceEdit,
};

use crate::fault::{Answer, Code};
use crate::file::File;
use crate::readers::{Reading, Task};

/// `None` if no name stands there.
fn with_name<T>(
    task: &Task,
    at: &TextDocumentPositionParams,
    read: impl for<'a> Fn(&Reading<'a>, &File<'a>, &Name<'a>) -> Answer<T>,
) -> Answer<Option<T>> {
    task.read(|reading| {
        let file = reading.file(&at.text_document.uri)?;
        file.view.name_at(file.offset(at.position)?).map(|name| read(reading, &file, &name)).transpose()
    })
}

pub(super) fn definition(task: &Task, at: TextDocumentPositionParams) -> Answer<Option<Vec<Location>>> {
    with_name(task, &at, |reading, file, name| {
        let own = file.view.definitions(name);
        // A use leads to its declaration, and that on to a body in another file.
        let is_declaration =
            name.kind == NameKind::Function && own.contains(&name.bytes) && file.view.body_of(&name.text).is_none();
        let others = reading.files().filter(|_| is_declaration);
        let bodies: Vec<_> = others.flat_map(|other| other.locations(other.view.body_of(&name.text))).collect();
        Ok(if bodies.is_empty() { file.locations(own) } else { bodies })
    })
}

pub(super) fn references(task: &Task, params: ReferenceParams) -> Answer<Option<Vec<Location>>> {
    with_name(task, &params.text_document_position_params, |_, file, name| {
        let all = file.view.occurrences(name, 0..file.view.size()).into_iter();
        Ok(file.locations(all.filter(|it| params.context.include_declaration || !it.is_definition).map(|it| it.bytes)))
    })
}

pub(super) fn highlights(task: &Task, at: TextDocumentPositionParams) -> Answer<Option<Vec<DocumentHighlight>>> {
    with_name(task, &at, |_, file, name| {
        let mut places = file.places();
        let shown =
            file.view.occurrences(name, file.window(name.bytes.start)).into_iter().filter(|it| !it.bytes.is_empty());
        let kind =
            |is_definition| if is_definition { DocumentHighlightKind::Write } else { DocumentHighlightKind::Read };
        Ok(shown
            .map(|it| DocumentHighlight { range: places.range(&it.bytes), kind: Some(kind(it.is_definition)) })
            .collect())
    })
}

pub(super) fn prepare_rename(task: &Task, at: TextDocumentPositionParams) -> Answer<Option<PrepareRenamePlaceholder>> {
    with_name(task, &at, |_, file, name| {
        file.view.check_renamable(name).map_err(|why| Code::Failed.because(why))?;
        Ok(PrepareRenamePlaceholder { range: file.places().range(&name.bytes), placeholder: name.spelling.clone() })
    })
}

pub(super) fn rename(task: &Task, params: RenameParams) -> Answer<WorkspaceEdit> {
    let at = &params.text_document_position_params;
    let edit = with_name(task, at, |_, file, name| {
        let (edits, mut places) =
            (file.view.rename(name, &params.new_name).map_err(|why| Code::Failed.because(why))?, file.places());
        let edits = edits.into_iter().map(|(bytes, new_text)| TextEdit { range: places.range(&bytes), new_text });
        if !file.client.has_versioned_edits {
            return Ok(WorkspaceEdit {
                changes: Some([(file.uri.clone(), edits.collect())].into()),
                ..Default::default()
            });
        }
        let (version, text_document_identifier) = (Some(file.document.version), at.text_document.clone());
        let text_document = OptionalVersionedTextDocumentIdentifier { version, text_document_identifier };
        let change = DocumentChange::TextDocumentEdit(TextDocumentEdit {
            text_document,
            edits: edits.map(Edit::TextEdit).collect(),
        });
        Ok(WorkspaceEdit { document_changes: Some(vec![change]), ..Default::default() })
    });
    edit?.ok_or_else(|| Code::Failed.because("there is no name here"))
}
