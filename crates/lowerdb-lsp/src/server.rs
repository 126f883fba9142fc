//! The loop over the client's messages.

use std::io::{BufRead, Write};
use std::sync::Arc;

use lowerdb::{Database, Target};
use lsp_types::{
    ConfigurationItem, ConfigurationParams, ConfigurationRequest, DiagnosticRefreshRequest, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, InlayHintRefreshRequest, MessageType, Uri, VersionedTextDocumentIdentifier,
};
use serde::Deserialize;
use serde_json::Value;

use crate::capabilities::Client;
use crate::fault::{Answer, Code};
use crate::features::{self, diagnostics};
use crate::outbox::{Awaited, Outbox};
use crate::readers::{Connection, Readers};
use crate::settings::{self, Settings};
use crate::transport::{self, Id, Message, Params};
use crate::workspace::{Change, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The client has asked for a shutdown.
    Orderly,
    Abrupt,
}

/// Answers one client until it exits or its input ends. `target` holds unless the client's settings name another.
///
/// The database is not freed, since that takes a while and the process is expected to end.
pub fn serve(
    mut input: impl BufRead,
    output: impl Write + Send + 'static,
    db: Database,
    target: Option<Target>,
) -> Ending {
    let outbox = Arc::new(Outbox::new(output));
    let (mut unused, mut server) = (Some(db), None::<Server>);
    while let Ok(Some(body)) = transport::read_body(&mut input) {
        match (transport::parse(&body), &mut server) {
            (Message::Malformed { id, fault }, _) => outbox.refuse(&id, fault),
            (Message::Notification { method, .. }, _) if method == "exit" => break,
            (message, Some(server)) => server.handle(message),
            (Message::Request { id, method, params }, None) if method == "initialize" => match params.parse() {
                Ok(params) => server = unused.take().map(|db| Server::new(&id, &params, db, target, outbox.clone())),
                Err(fault) => outbox.refuse(&id, fault),
            },
            (Message::Request { id, .. }, None) => {
                outbox.refuse(&id, Code::NotInitialized.because("`initialize` must come first"))
            }
            (_, None) => {}
        }
    }
    let ending =
        if server.as_ref().is_some_and(|server| server.is_shut_down) { Ending::Orderly } else { Ending::Abrupt };
    if let Some(server) = server {
        server.readers.connection.scratch.remove();
        std::mem::forget(server.workspace);
    }
    outbox.close();
    ending
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InitializeParams {
    capabilities: Value,
    #[serde(default)]
    client_info: Value,
    #[serde(default)]
    initialization_options: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ChangeParams {
    text_document: VersionedTextDocumentIdentifier,
    content_changes: Vec<Change>,
}

struct Server {
    workspace: Workspace,
    readers: Readers,
    outbox: Arc<Outbox>,
    /// Those of the command line and of `initialize`, on which later ones are laid.
    first_settings: Settings,
    is_shut_down: bool,
}

fn overlaid(settings: Settings, given: &Value, outbox: &Outbox) -> Option<Settings> {
    let complain = |why| outbox.tell_user(MessageType::Warning, &format!("the settings are ignored: {why}"));
    settings.overlaid(given).map_err(complain).ok()
}

impl Server {
    fn new(id: &Id, params: &InitializeParams, db: Database, target: Option<Target>, outbox: Arc<Outbox>) -> Self {
        let (client, defaults) = (Client::of(&params.capabilities, &params.client_info), Settings::new(target));
        outbox.reply(id, Ok(client.greeting()));
        let first_settings = overlaid(defaults, &params.initialization_options, &outbox).unwrap_or(defaults);
        let workspace = Workspace::new(db, first_settings);
        let connection = Connection {
            client,
            outbox: outbox.clone(),
            latest: workspace.latest.clone(),
            scratch: Default::default(),
        };
        Self { workspace, readers: Readers::new(connection), outbox, first_settings, is_shut_down: false }
    }

    fn client(&self) -> &Client {
        &self.readers.connection.client
    }

    fn handle(&mut self, message: Message) {
        let (what, outcome) = match message {
            Message::Request { id, method, params } => {
                return self.request(&id, &method, &params).unwrap_or_else(|fault| self.outbox.refuse(&id, fault));
            }
            Message::Notification { method, params } if !self.is_shut_down => {
                let outcome = self.notification(&method, &params);
                (method, outcome)
            }
            Message::Response { id, result } => ("a reply".into(), self.response(&id, result)),
            _ => return,
        };
        // Nothing can be sent in reply to these, and the user should know that the server has missed something.
        outcome.unwrap_or_else(|fault| {
            self.outbox.tell_user(MessageType::Error, &format!("{what} failed: {}", fault.message))
        });
    }

    fn request(&mut self, id: &Id, method: &str, params: &Params) -> Answer<()> {
        match method {
            _ if self.is_shut_down => Err(Code::InvalidRequest.because("the server has been shut down")),
            "initialize" => Err(Code::InvalidRequest.because("the server is initialized already")),
            "shutdown" => {
                self.is_shut_down = true;
                self.readers.finish();
                // Some editors kill the server as soon as they have the reply.
                self.readers.connection.scratch.remove();
                self.outbox.reply(id, Ok(()));
                Ok(())
            }
            _ => features::start(&self.readers, id, method, params),
        }
    }

    fn notification(&mut self, method: &str, params: &Params) -> Answer<()> {
        let _span = tracing::info_span!("notification", method).entered();
        match method {
            "initialized" => self.ask_for_settings(),
            "$/cancelRequest" => self.readers.cancel(&params.parse::<Value>()?["id"]),
            "textDocument/didOpen" => {
                let opened = params.parse::<DidOpenTextDocumentParams>()?.text_document;
                self.workspace.open(&opened.uri, opened.version, &opened.text)?;
                self.check(opened.uri);
            }
            "textDocument/didChange" => {
                let ChangeParams { text_document, content_changes } = params.parse()?;
                let uri = text_document.text_document_identifier.uri;
                self.workspace.edit(&uri, text_document.version, &content_changes, self.client().columns())?;
                self.check(uri);
            }
            "textDocument/didClose" => {
                let uri = params.parse::<DidCloseTextDocumentParams>()?.text_document.uri;
                self.workspace.close(&uri)?;
                diagnostics::clear(&self.readers.connection, uri);
            }
            "workspace/didChangeConfiguration" => match &params.parse::<Value>()?["settings"] {
                Value::Null => self.ask_for_settings(),
                // They may be another tool's alone.
                given if self.client().gives_settings && given.get(settings::SECTION).is_none() => {
                    self.ask_for_settings()
                }
                given => self.configure(given)?,
            },
            _ => {}
        }
        Ok(())
    }

    fn response(&mut self, id: &Id, result: Option<Value>) -> Answer<()> {
        let result = result.unwrap_or_default();
        match self.outbox.take_awaited(id) {
            Awaited::Settings if !result[0].is_null() => self.configure(&result[0])?,
            Awaited::Success(otherwise) if result["success"] != true => {
                self.outbox.tell_user(MessageType::Info, &otherwise)
            }
            _ => {}
        }
        Ok(())
    }

    fn check(&self, uri: Uri) {
        if !self.client().pulls_diagnostics {
            self.readers.in_background(move |task| diagnostics::publish(task, &uri));
        }
    }

    fn ask_for_settings(&self) {
        if self.client().gives_settings {
            let items = vec![ConfigurationItem { scope_uri: None, section: Some(settings::SECTION.into()) }];
            self.outbox.ask::<ConfigurationRequest>(Some(ConfigurationParams { items }), Awaited::Settings);
        }
    }

    fn configure(&mut self, given: &Value) -> Answer<()> {
        let Some(settings) = overlaid(self.first_settings, given, &self.outbox) else { return Ok(()) };
        if self.workspace.configure(settings)? {
            self.workspace.uris().for_each(|uri| self.check(uri));
            if self.client().pulls_diagnostics && self.client().refreshes_diagnostics {
                self.outbox.ask::<DiagnosticRefreshRequest>(None, Awaited::Nothing);
            }
            if self.client().refreshes_hints {
                self.outbox.ask::<InlayHintRefreshRequest>(None, Awaited::Nothing);
            }
        }
        Ok(())
    }
}
