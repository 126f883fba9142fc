//! Errors and warnings, for a client that asks and for one that waits.

use std::sync::Arc;

use lowerdb::{Severity, printable};
use lsp_types::{
    Diagnostic, DiagnosticSeverity, DocumentDiagnosticParams, PublishDiagnosticsNotification, PublishDiagnosticsParams,
    Uri,
};
use serde::Serialize;

use crate::fault::Answer;
use crate::file::File;
use crate::readers::{Connection, Task};

/// One typing error in a much used name can make thousands, which would slow the editor and say no more.
const MAX_DIAGNOSTICS: usize = 1000;

#[derive(Serialize)]
pub(super) struct Report {
    kind: &'static str,
    items: Vec<Diagnostic>,
}

fn of_file(file: &File) -> Vec<Diagnostic> {
    let mut found = if file.is_lowered_view { Vec::new() } else { file.db.diagnostics(file.document.module) };
    let count = found.len();
    if count > MAX_DIAGNOSTICS {
        found.sort_by_key(|it| (it.severity != Severity::Error, it.start.offset.abs_diff(file.document.focus)));
        found.truncate(MAX_DIAGNOSTICS);
        found.sort_by_key(|it| it.start.offset);
        found[0].message += &format!(" ({} more errors and warnings are not shown)", count - MAX_DIAGNOSTICS);
    }
    let mut places = file.places();
    let convert = |it: lowerdb::Diagnostic| Diagnostic {
        range: places.range(&(it.start.offset..it.end.offset)),
        severity: Some(if it.severity == Severity::Error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        source: Some("lowerdb".into()),
        message: printable(&it.message).into_owned().into(),
        ..Diagnostic::default()
    };
    found.into_iter().map(convert).collect()
}

/// Of the latest text, which is what the client would ask for next.
pub(super) fn pull(task: &Task, params: DocumentDiagnosticParams) -> Answer<Report> {
    task.read(|reading| Ok(Report { kind: "full", items: of_file(&reading.latest_file(&params.text_document.uri)?) }))
}

/// Fails if the file changes meanwhile, and that change has its own published.
pub(crate) fn publish(task: &Task, uri: &Uri) -> Answer<()> {
    loop {
        let (world, params) = task.read(|reading| {
            let file = reading.file(uri)?;
            let (version, diagnostics) = (Some(file.document.version), of_file(&file));
            Ok((reading.world.clone(), PublishDiagnosticsParams { uri: file.uri, version, diagnostics }))
        })?;
        // No change can come between the test and the message, so none arrives after a newer one.
        let latest = task.connection.latest.lock();
        if Arc::ptr_eq(&latest, &world) {
            task.connection.outbox.notify::<PublishDiagnosticsNotification>(params);
            return Ok(());
        }
    }
}

pub(crate) fn clear(connection: &Connection, uri: Uri) {
    if !connection.client.pulls_diagnostics {
        let params = PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() };
        connection.outbox.notify::<PublishDiagnosticsNotification>(params);
    }
}
