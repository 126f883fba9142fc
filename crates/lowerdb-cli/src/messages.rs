//! Errors and warnings on standard error.

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::Write;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use lowerdb::{Diagnostic, Severity, printable};
use serde::Serialize;

use crate::{is_standard, progress};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum MessageFormat {
    /// With the source underlined
    Human,
    /// One line each
    Short,
    /// One JSON object on each line
    Json,
}

#[derive(Default, Serialize)]
struct JsonMessage<'a> {
    severity: &'a str,
    message: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
    function: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<JsonMessage<'a>>,
}

impl<'a> JsonMessage<'a> {
    fn of(own: &'a str, diagnostic: &'a Diagnostic) -> Self {
        let Diagnostic { message, start, end, function, notes, .. } = diagnostic;
        Self {
            severity: severity(diagnostic).0,
            message,
            file: Some(file_of(own, diagnostic)),
            line: Some(start.line),
            column: Some(start.column),
            end_line: Some(end.line),
            end_column: Some(end.column),
            function: function.as_deref(),
            notes: notes.iter().map(|note| Self::of(own, note)).collect(),
        }
    }
}

/// `own` is the name of the module's file.
fn file_of<'a>(own: &'a str, diagnostic: &'a Diagnostic) -> &'a str {
    diagnostic.library.as_deref().unwrap_or(own)
}

fn severity(diagnostic: &Diagnostic) -> (&'static str, Level<'static>) {
    match diagnostic.severity {
        Severity::Error => ("error", Level::ERROR),
        Severity::Note => ("note", Level::NOTE),
        _ => ("warning", Level::WARNING),
    }
}

pub(crate) fn file_name(path: &Path) -> Cow<'_, str> {
    if is_standard(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

impl MessageFormat {
    pub(crate) fn diagnostics(self, path: &Path, diagnostics: &[Diagnostic]) {
        let own = file_name(path);
        print(diagnostics.iter().flat_map(|diagnostic| {
            let with_notes = [diagnostic].into_iter().chain(&diagnostic.notes);
            match self {
                Self::Human => vec![
                    Renderer::styled().render(&with_notes.flat_map(|it| underlined(&own, it)).collect::<Vec<_>>())
                        + "\n",
                ],
                Self::Short => with_notes.map(|it| one_line(&own, it)).collect(),
                Self::Json => vec![json(&JsonMessage::of(&own, diagnostic))],
            }
        }));
    }

    /// An error about a whole file, or about none.
    pub(crate) fn error(self, path: Option<&Path>, message: &str) {
        self.without_position("error", Some(Level::ERROR), path, message);
    }

    pub(crate) fn warning(self, path: Option<&Path>, message: &str) {
        self.without_position("warning", Some(Level::WARNING), path, message);
    }

    /// What a watcher has done, or is waiting for.
    pub(crate) fn note(self, path: &Path, message: &str) {
        self.without_position("note", None, Some(path), message);
    }

    fn without_position(self, severity: &str, level: Option<Level>, path: Option<&Path>, message: &str) {
        let file = path.map(file_name);
        let place = file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        let line = |label: &str| printable(&format!("{place}{label}{message}")).into_owned();
        print([match (self, level) {
            (Self::Human, Some(level)) => {
                Renderer::styled().render(&[Group::with_title(level.primary_title(line("")))])
            }
            (Self::Human, None) => line(""),
            (Self::Short, _) => line(&format!("{severity}: ")),
            (Self::Json, _) => {
                json(&JsonMessage { severity, message, file: file.as_deref(), ..JsonMessage::default() })
            }
        }]);
    }
}

/// Messages that wait for those of earlier files.
pub(crate) struct Held(Vec<String>);

thread_local! {
    static HELD: RefCell<Option<Vec<String>>> = const { RefCell::new(None) };
}

impl Held {
    /// Takes the messages of this thread.
    pub(crate) fn during<R>(work: impl FnOnce() -> R) -> (Self, R) {
        HELD.set(Some(Vec::new()));
        let result = work();
        (Self(HELD.take().unwrap_or_default()), result)
    }

    /// Colours are dropped unless a terminal shows them. If standard error is closed, there is nowhere to say so.
    pub(crate) fn print(self) {
        if !self.0.is_empty() {
            progress::aside(|| {
                let mut stderr = anstream::stderr().lock();
                _ = self.0.into_iter().try_for_each(|message| stderr.write_all((message + "\n").as_bytes()));
            });
        }
    }
}

fn print(messages: impl IntoIterator<Item = String>) {
    HELD.with_borrow_mut(|held| match held {
        Some(held) => held.extend(messages),
        None => Held(messages.into_iter().collect()).print(),
    });
}

fn json(message: &JsonMessage) -> String {
    serde_json::to_string(message).expect("strings and numbers always serialize")
}

fn one_line(own: &str, diagnostic: &Diagnostic) -> String {
    let (Diagnostic { message, start, .. }, file, (severity, _)) =
        (diagnostic, file_of(own, diagnostic), severity(diagnostic));
    printable(&format!("{file}:{}:{}: {severity}: {message}", start.line, start.column)).into_owned()
}

fn underlined<'a>(own: &'a str, diagnostic: &'a Diagnostic) -> Vec<Group<'a>> {
    let (file, (_, level)) = (printable(file_of(own, diagnostic)), severity(diagnostic));
    let Diagnostic { excerpt, highlight, start, .. } = diagnostic;
    let show = |part: &str| part.split('\t').map(printable).collect::<Vec<_>>().join("\t");
    let [before, fault, after] =
        [&excerpt[..highlight.start], &excerpt[highlight.clone()], &excerpt[highlight.end..]].map(show);
    let underline = AnnotationKind::Primary.span(before.len()..before.len() + fault.len());
    let title = Group::with_title(level.clone().primary_title(printable(&diagnostic.message)));
    let snippet = Snippet::source(format!("{before}{fault}{after}")).line_start(start.line).annotation(underline);
    // The renderer counts the column from the snippet, which is wrong if that is cut or holds an escape.
    if before.chars().count() + 1 == start.column {
        vec![title.element(snippet.path(file))]
    } else {
        let origin = Origin::path(file).line(start.line).char_column(start.column);
        vec![title.element(origin), Group::with_level(level).element(snippet)]
    }
}

/// As in "1 block" and "2 blocks".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
