//! All that is known of what is under the pointer.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use lowerdb::editing::{BlockFacts, Facts, Gap, Origin, Variation};
use lsp_types::{Hover, TextDocumentPositionParams, Uri};

use super::demangle::demangled;
use super::page::Page;
use crate::fault::Answer;
use crate::readers::Task;

const MAX_PREDECESSORS: usize = 24;
/// A line is looked for in so much of a source file.
const MAX_SOURCE_BYTES: u64 = 16 << 20;

pub(super) fn describe(task: &Task, at: TextDocumentPositionParams) -> Answer<Option<Hover>> {
    let uri = &at.text_document.uri;
    let found = task.read_file(uri, |file| {
        let facts = file.view.facts(file.offset(at.position)?);
        Ok(facts.map(|facts| (file.places().range(&facts.bytes), file.view.target(), facts)))
    })?;
    Ok(found.map(|(range, target, facts)| {
        let mut page = Page::new(task.connection.client.has_markdown);
        write(&mut page, &facts, target.map_or("", |target| target.name()), uri);
        Hover { contents: page.finish().into(), range: Some(range) }
    }))
}

fn write(page: &mut Page, facts: &Facts, target: &str, uri: &Uri) {
    page.listing("llvm", facts.heading.lines());
    if let Some(name) = facts.symbol.as_deref().and_then(demangled) {
        page.say(format!("Demangled: {}", page.code(&name)));
    }
    if let Some(block) = &facts.block {
        write_block(page, block);
    }
    for (subject, variation) in [("The value", &facts.variation), ("The branch", &facts.branch)] {
        match variation {
            Some(Variation::Uniform) => page.say(format!("{subject} is uniform across a wave.")),
            Some(Variation::Divergent(chain)) => {
                page.say(format!("{subject} is divergent:"));
                page.listing("text", chain.iter().map(String::as_str));
            }
            None => {}
        }
    }
    if let Some(range) = &facts.range {
        page.say(format!("Range: {}", page.code(range)));
    }
    match facts.action.as_ref().map(ToString::to_string) {
        Some(chain) if chain.contains('\n') => {
            page.say(format!("On {target}:"));
            page.listing("text", chain.lines());
        }
        Some(verdict) => page.say(format!("On {target}: {}", page.code(&verdict))),
        None => {}
    }
    if let Some(layout) = &facts.layout {
        page.listing("text", layout.to_string().lines());
    }
    if let Some(origin) = &facts.origin {
        write_origin(page, origin, uri);
    }
    match facts.gap {
        Some(Gap::Errors) => page.say("More is shown once this function has no errors."),
        Some(Gap::NoTarget) => {
            page.say(format!("More is shown with a GPU's triple, or the setting {}.", page.code("lowerdb.target")))
        }
        None => {}
    }
}

fn write_block(page: &mut Page, BlockFacts { predecessors, region }: &BlockFacts) {
    let mut shown: Vec<_> = predecessors.iter().take(MAX_PREDECESSORS).map(|name| page.code(name)).collect();
    shown.extend((predecessors.len() > shown.len()).then(|| format!("and {} more", predecessors.len() - shown.len())));
    page.say(format!("Predecessors: {}", if shown.is_empty() { "none".into() } else { shown.join(", ") }));
    page.say(match region {
        Some((entry, Some(exit))) => format!("Region: from {} to {}", page.code(entry), page.code(exit)),
        Some((_, None)) => "Region: the whole function".into(),
        None => "The block is unreachable.".into(),
    });
}

fn write_origin(page: &mut Page, origin: &Origin, uri: &Uri) {
    let column = if origin.column > 0 { format!(":{}", origin.column) } else { String::new() };
    page.say(format!("Source: {}", page.code(&format!("{}:{}{column}", origin.file, origin.line))));
    if let Some(line) = source_line(origin, uri) {
        page.listing("", [line.trim()]);
    }
}

/// A relative path counts from the module's folder.
fn source_line(origin: &Origin, uri: &Uri) -> Option<String> {
    let module = crate::uri::to_path(uri).unwrap_or_default();
    let path = module.parent().unwrap_or(Path::new("")).join(&origin.file);
    // Any module may name any path, and opening a pipe, a device or another machine's share could hang or do harm.
    if origin.file.replace('\\', "/").starts_with("//") || !path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
    {
        return None;
    }
    let mut lines =
        BufReader::new(std::fs::File::open(path).ok()?.take(MAX_SOURCE_BYTES)).split(b'\n').map_while(Result::ok);
    Some(String::from_utf8_lossy(&lines.nth(origin.line as usize - 1)?).into_owned())
}
