//! The outline of a file, and a search through those of all open files.

use lowerdb::editing::{Entry, NameKind, matches_loosely};
use lowerdb::printable;
use lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind, WorkspaceSymbolParams,
};

use super::demangle::demangled;
use crate::DETAIL_BYTES;
use crate::fault::Answer;
use crate::file::{File, Places};
use crate::readers::Task;

/// The client asks again as the user types on.
const MAX_MATCHES: usize = 1000;

fn kind(kind: NameKind) -> SymbolKind {
    match kind {
        NameKind::Param | NameKind::Value => SymbolKind::Variable,
        NameKind::Block => SymbolKind::Key,
        NameKind::Type => SymbolKind::Struct,
        NameKind::Function => SymbolKind::Function,
        NameKind::Variable => SymbolKind::Constant,
        NameKind::Comdat => SymbolKind::Namespace,
        NameKind::Group => SymbolKind::Property,
        NameKind::Metadata => SymbolKind::Object,
    }
}

fn name(entry: &Entry) -> String {
    format!("{}{}", entry.kind.sigil(), printable(&entry.name))
}

fn is_numbered_node(entry: &Entry) -> bool {
    entry.kind == NameKind::Metadata && entry.name.starts_with(|first: char| first.is_ascii_digit())
}

#[expect(deprecated, reason = "the struct has no default")]
fn tree(entry: &Entry, places: &mut Places) -> DocumentSymbol {
    DocumentSymbol {
        name: name(entry),
        detail: demangled(entry.name.trim_matches('"')).map(|name| printable(&name).into_owned()),
        kind: kind(entry.kind),
        range: places.range(&entry.bytes),
        selection_range: places.range(&entry.name_bytes),
        children: (!entry.children.is_empty())
            .then(|| entry.children.iter().map(|child| tree(child, places)).collect()),
        tags: None,
        deprecated: None,
    }
}

#[expect(deprecated, reason = "the struct has no default")]
fn information(file: &File, entry: &Entry, container_name: Option<String>, places: &mut Places) -> SymbolInformation {
    SymbolInformation {
        base_symbol_information: BaseSymbolInformation {
            name: name(entry),
            kind: kind(entry.kind),
            tags: None,
            container_name,
        },
        location: Location { uri: file.uri.clone(), range: places.range(&entry.bytes) },
        deprecated: None,
    }
}

fn flatten(
    file: &File,
    entry: &Entry,
    container: Option<&Entry>,
    places: &mut Places,
    all: &mut Vec<SymbolInformation>,
) {
    all.push(information(file, entry, container.map(name), places));
    entry.children.iter().for_each(|child| flatten(file, child, container.or(Some(entry)), places, all));
}

pub(super) fn of_file(task: &Task, params: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
    task.read_file(&params.text_document.uri, |file| {
        let (is_detailed, mut places) = (file.view.size() <= DETAIL_BYTES, file.places());
        let entries = file.view.outline(is_detailed).filter(|entry| is_detailed || !is_numbered_node(entry));
        if file.client.has_symbol_trees {
            return Ok(DocumentSymbolResponse::DocumentSymbolList(entries.map(|it| tree(&it, &mut places)).collect()));
        }
        let mut all = Vec::new();
        entries.for_each(|entry| flatten(file, &entry, None, &mut places, &mut all));
        Ok(DocumentSymbolResponse::SymbolInformationList(all))
    })
}

/// Numbered metadata is found only with its `!`, since it would drown the rest.
pub(super) fn search(task: &Task, params: WorkspaceSymbolParams) -> Answer<Vec<SymbolInformation>> {
    let (query, bare) = (&params.query, params.query.trim_start_matches(['@', '%', '$', '#', '!']));
    task.read(|reading| {
        let (files, mut matches): (Vec<_>, _) = (reading.files().collect(), Vec::new());
        for (number, file) in files.iter().enumerate() {
            let entries = file.view.outline(false).filter(|entry| query.starts_with('!') || !is_numbered_node(entry));
            matches.extend(entries.filter(|entry| matches_loosely(&name(entry), query)).map(|entry| (number, entry)));
        }
        matches.sort_by_cached_key(|(_, entry)| (!entry.name.contains(bare), entry.name.len()));
        let mut best: Vec<_> = matches.iter().take(MAX_MATCHES).enumerate().collect();
        best.sort_by_key(|(_, (number, entry))| (*number, entry.bytes.start));
        let mut places: Vec<_> = files.iter().map(File::places).collect();
        let locate = |(rank, (number, entry)): (usize, &(usize, Entry))| {
            (rank, information(&files[*number], entry, None, &mut places[*number]))
        };
        let mut found: Vec<_> = best.into_iter().map(locate).collect();
        found.sort_by_key(|(rank, _)| *rank);
        Ok(found.into_iter().map(|(_, symbol)| symbol).collect())
    })
}
