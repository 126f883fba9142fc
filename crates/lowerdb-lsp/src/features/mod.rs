//! A module for each kind of request.

mod completion;
mod demangle;
pub(crate) mod diagnostics;
mod folding;
mod hints;
mod hover;
pub(crate) mod lowered;
mod navigation;
mod page;
mod symbols;
pub(crate) mod tokens;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fault::{Answer, Code};
use crate::readers::{Readers, Task};
use crate::transport::{Id, Params};

/// Hands a request to a reader, or gives why not.
pub(crate) fn start(readers: &Readers, id: &Id, method: &str, params: &Params) -> Answer<()> {
    let request = Request { readers, id, method, params };
    match method {
        "textDocument/codeAction" => request.run(lowered::actions),
        "textDocument/completion" => request.run(completion::candidates),
        "textDocument/definition" => request.run(navigation::definition),
        "textDocument/diagnostic" => request.run(diagnostics::pull),
        "textDocument/documentHighlight" => request.run(navigation::highlights),
        "textDocument/documentSymbol" => request.run(symbols::of_file),
        "textDocument/foldingRange" => request.run(folding::ranges),
        "textDocument/hover" => request.run(hover::describe),
        "textDocument/inlayHint" => request.run(hints::in_range),
        "textDocument/prepareRename" => request.run(navigation::prepare_rename),
        "textDocument/references" => request.run(navigation::references),
        "textDocument/rename" => request.run(navigation::rename),
        "textDocument/semanticTokens/full" => request.run(tokens::of_file),
        "textDocument/semanticTokens/range" => request.run(tokens::in_range),
        "workspace/executeCommand" => request.run(lowered::open),
        "workspace/symbol" => request.run(symbols::search),
        "lowerdb/lowered" => request.run(lowered::text),
        _ => Err(Code::UnknownMethod.because(format!("there is no method `{method}`"))),
    }
}

struct Request<'a> {
    readers: &'a Readers,
    id: &'a Id,
    method: &'a str,
    params: &'a Params<'a>,
}

impl Request<'_> {
    fn run<P: DeserializeOwned + Send + 'static, T: Serialize + 'static>(
        self,
        handler: fn(&Task, P) -> Answer<T>,
    ) -> Answer<()> {
        let (params, span) = (self.params.parse()?, tracing::info_span!("request", method = self.method));
        self.readers.answer(self.id.clone(), move |task| span.in_scope(|| handler(task, params)));
        Ok(())
    }
}
