//! A function after its target's passes: as text, and in a window of the editor.

use std::io;
use std::path::PathBuf;

use lowerdb::{Error, printable};
use lsp_types::{
    ApplyWorkspaceEditParams, ApplyWorkspaceEditRequest, CodeAction, CodeActionParams, CodeActionResponse, Command,
    ExecuteCommandParams, MessageType, Range, ShowDocumentParams, ShowDocumentRequest, TextDocumentPositionParams,
    TextEdit, Uri, WorkspaceEdit,
};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;
use tempfile::TempDir;

use crate::fault::{Answer, Code, Fault};
use crate::file::File;
use crate::outbox::Awaited;
use crate::readers::Task;
use crate::uri;

/// Its arguments are a file's URI and a function's name.
pub(crate) const COMMAND: &str = "lowerdb.openLowered";
const MAX_STEM_CHARACTERS: usize = 60;

#[derive(Serialize)]
pub(super) struct Lowered {
    text: String,
    /// As it is spelled, without `@`.
    function: String,
    target: &'static str,
}

/// The folder for the lowered functions that are opened. It is made when it is first needed.
#[derive(Default)]
pub(crate) struct Scratch(Mutex<Option<TempDir>>);

impl Scratch {
    pub(crate) fn holds(&self, uri: &Uri) -> bool {
        // An editor may spell the folders around it in its own way.
        let is_within = |folder: &TempDir| {
            uri::to_path(uri).is_some_and(|path| path.iter().any(|it| Some(it) == folder.path().file_name()))
        };
        self.0.lock().as_ref().is_some_and(is_within)
    }

    pub(crate) fn remove(&self) {
        self.0.lock().take();
    }

    /// Always a new file, so that no editor finds one changed behind its back.
    fn write(&self, lowered: &Lowered) -> io::Result<PathBuf> {
        let mut folder = self.0.lock();
        let folder = match &mut *folder {
            Some(folder) => folder,
            none => none.insert(private_folder()?),
        };
        let plain = |it: char| if it.is_ascii_alphanumeric() { it } else { '_' };
        let stem: String = lowered.function.trim_matches('"').chars().map(plain).take(MAX_STEM_CHARACTERS).collect();
        let path = TempDir::with_prefix_in("", folder.path())?.keep().join(format!("{stem}.{}.ll", lowered.target));
        std::fs::write(&path, format!("{}\n", lowered.text)).map(|()| path)
    }
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("lowerdb-").tempdir()
}

fn lower(file: &File, function: &str) -> Answer<Lowered> {
    let explain = |error| match error {
        Error::Invalid => Code::Failed.because(format!("@{function} has errors, or depends on an item that has")),
        Error::NoTarget { .. } => {
            Code::Failed.because(format!("{error}; name a target in the setting `lowerdb.target`"))
        }
        _ => Code::Failed.because(error),
    };
    let text = file.db.lower_function(file.document.module, function).map_err(explain)?;
    Ok(Lowered { text, function: function.to_owned(), target: file.view.target().map_or("", |target| target.name()) })
}

pub(super) fn text(task: &Task, at: TextDocumentPositionParams) -> Answer<Option<Lowered>> {
    task.read_file(&at.text_document.uri, |file| {
        file.view.function_at(file.offset(at.position)?).map(|function| lower(file, function)).transpose()
    })
}

pub(super) fn actions(task: &Task, params: CodeActionParams) -> Answer<Vec<CodeActionResponse>> {
    task.read_file(&params.text_document.uri, |file| {
        // It is neither a fix nor a refactoring, so a client that wants only those gets nothing.
        let is_wanted = !file.is_lowered_view && params.context.only.as_ref().is_none_or(Vec::is_empty);
        let Some(function) = file.view.function_at(file.offset(params.range.start)?).filter(|_| is_wanted) else {
            return Ok(Vec::new());
        };
        let target = file.view.target().map_or(String::new(), |target| format!(" for {target}"));
        let title = format!("Open @{} lowered{target}", printable(function));
        let arguments = Some(vec![json!(file.uri), json!(function)]);
        let command = Command { title: title.clone(), command: COMMAND.into(), arguments, tooltip: None };
        Ok(vec![match file.client.has_code_actions {
            true => CodeAction { title, command: Some(command), ..CodeAction::default() }.into(),
            false => command.into(),
        }])
    })
}

/// Uses the best means that the client has: showing a file, editing one, which opens it, or naming it to the user.
pub(super) fn open(task: &Task, params: ExecuteCommandParams) -> Answer<()> {
    let arguments =
        serde_json::from_value::<(Uri, String)>(json!(params.arguments)).ok().filter(|_| params.command == COMMAND);
    let wrong =
        || Code::InvalidParams.because(format!("the only command is `{COMMAND}`, with a URI and a function's name"));
    let (source, function) = arguments.ok_or_else(wrong)?;
    let lowered = task.read(|reading| lower(&reading.latest_file(&source)?, &function))?;
    let (client, outbox) = (&task.connection.client, &task.connection.outbox);
    let path = task.connection.scratch.write(&lowered).map_err(unwritable)?;
    let (uri, whereabouts) = (uri::from_path(&path), format!("the lowered function is in {}", path.display()));
    if client.shows_documents {
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
        outbox.ask::<ShowDocumentRequest>(Some(params), Awaited::Success(whereabouts));
        return Ok(());
    }
    if client.applies_edits {
        let heading = TextEdit { range: Range::default(), new_text: format!("; Lowered for {}\n", lowered.target) };
        let edit = WorkspaceEdit { changes: Some([(uri, vec![heading])].into()), ..WorkspaceEdit::default() };
        let params = ApplyWorkspaceEditParams { edit, ..ApplyWorkspaceEditParams::default() };
        outbox.ask::<ApplyWorkspaceEditRequest>(Some(params), Awaited::Nothing);
    }
    // Not every editor shows a file that it has edited.
    outbox.tell_user(MessageType::Info, &whereabouts);
    Ok(())
}

fn unwritable(error: io::Error) -> Fault {
    Code::Failed.because(format!("cannot write to the folder for temporary files: {error}"))
}
