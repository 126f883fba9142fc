//! What the client and the server can do.

use lowerdb::editing::Columns;
use serde_json::{Value, json};

use crate::features::{lowered, tokens};

/// In the order of the server's liking.
const ENCODINGS: [(&str, Columns); 3] =
    [("utf-8", Columns::Utf8), ("utf-16", Columns::Utf16), ("utf-32", Columns::Utf32)];

pub(crate) struct Client {
    encoding: (&'static str, Columns),
    pub pulls_diagnostics: bool,
    pub refreshes_diagnostics: bool,
    pub refreshes_hints: bool,
    pub gives_settings: bool,
    pub has_markdown: bool,
    pub has_symbol_trees: bool,
    pub has_versioned_edits: bool,
    pub has_code_actions: bool,
    pub shows_documents: bool,
    pub applies_edits: bool,
    pub max_folds: usize,
}

impl Client {
    /// Only the fields that matter are read, so that an odd one elsewhere does no harm.
    pub(crate) fn of(capabilities: &Value, info: &Value) -> Self {
        let (document, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let lists = |list: &Value, name: &str| list.as_array().is_some_and(|list| list.iter().any(|it| it == name));
        let offered =
            ENCODINGS.into_iter().find(|(name, _)| lists(&capabilities["general"]["positionEncodings"], name));
        Self {
            encoding: offered.unwrap_or(ENCODINGS[1]),
            pulls_diagnostics: document["diagnostic"].is_object(),
            // Clients differ on the plural.
            refreshes_diagnostics: ["diagnostics", "diagnostic"]
                .iter()
                .any(|key| workspace[key]["refreshSupport"] == true),
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            gives_settings: workspace["configuration"] == true,
            has_markdown: lists(&document["hover"]["contentFormat"], "markdown"),
            has_symbol_trees: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            has_versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            has_code_actions: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            // Helix does, and does not say so.
            shows_documents: capabilities["window"]["showDocument"]["support"] == true || info["name"] == "helix",
            applies_edits: workspace["applyEdit"] == true,
            max_folds: document["foldingRange"]["rangeLimit"].as_u64().map_or(usize::MAX, |limit| limit as usize),
        }
    }

    pub(crate) fn columns(&self) -> Columns {
        self.encoding.1
    }

    /// The reply to `initialize`.
    pub(crate) fn greeting(&self) -> Value {
        let mut capabilities = json!({
            "positionEncoding": self.encoding.0,
            "textDocumentSync": { "openClose": true, "change": 2 },
            "definitionProvider": true,
            "referencesProvider": true,
            "documentHighlightProvider": true,
            "renameProvider": { "prepareProvider": true },
            "documentSymbolProvider": true,
            "workspaceSymbolProvider": true,
            "completionProvider": { "triggerCharacters": ["%", "@", "#", "!", "$"] },
            "foldingRangeProvider": true,
            "semanticTokensProvider": { "legend": tokens::legend(), "full": true, "range": true },
            "hoverProvider": true,
            "inlayHintProvider": true,
            "codeActionProvider": true,
            "executeCommandProvider": { "commands": [lowered::COMMAND] },
            "experimental": { "lowered": true },
        });
        if self.pulls_diagnostics {
            capabilities["diagnosticProvider"] =
                json!({ "interFileDependencies": false, "workspaceDiagnostics": false });
        }
        json!({ "capabilities": capabilities, "serverInfo": { "name": "lowerdb", "version": env!("CARGO_PKG_VERSION") } })
    }
}
