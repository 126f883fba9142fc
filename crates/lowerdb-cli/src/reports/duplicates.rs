//! The report of `analyze duplicates`: the items that a SPIR-V module declares once, and what each depends on.

use std::io::{self, Write};

use lowerdb::{SharedItem, printable};
use serde::Serialize;

use super::dot::escaped;

/// A node shows no more of a declaration than this. A table's lists every element.
const MAX_LABEL_BYTES: usize = 60;

#[derive(Serialize)]
struct Report<'a> {
    items: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Item<'a> {
    id: u32,
    name: &'a str,
    declaration: &'a str,
    dependencies: &'a [u32],
    requests: u32,
}

pub(super) fn json(items: &[SharedItem]) -> impl Serialize {
    let items = items.iter().map(|it| Item {
        id: it.id,
        name: &it.name,
        declaration: &it.declaration,
        dependencies: &it.dependencies,
        requests: it.requests,
    });
    Report { items: items.collect() }
}

pub(super) fn write_text(items: &[SharedItem], writer: &mut dyn Write) -> io::Result<()> {
    let requests: u64 = items.iter().map(|item| u64::from(item.requests)).sum();
    writeln!(writer, "{requests} requests for {} items", items.len())?;
    items.iter().try_for_each(|it| writeln!(writer, "{:>6}  {} = {}", it.requests, it.name, printable(&it.declaration)))
}

/// An edge leads from an item to one that it names.
pub(super) fn write_dot(items: &[SharedItem], writer: &mut dyn Write) -> io::Result<()> {
    writeln!(writer, "digraph lowerdb {{")?;
    writeln!(writer, "  graph [rankdir=RL]")?;
    writeln!(writer, "  node [fontname=monospace, fontsize=11, shape=box, style=filled]")?;
    for SharedItem { id, name, declaration, dependencies, requests, .. } in items {
        let shown = &declaration[..declaration.floor_char_boundary(MAX_LABEL_BYTES)];
        let (rest, fill) =
            (if shown == declaration { "" } else { "..." }, if *requests > 1 { "#e3edf7" } else { "white" });
        let label = format!("{} ({requests})\\n{}{rest}", escaped(name), escaped(shown));
        writeln!(writer, "  n{id} [label=\"{label}\", fillcolor=\"{fill}\"]")?;
        dependencies.iter().try_for_each(|other| writeln!(writer, "  n{id} -> n{other}"))?;
    }
    writeln!(writer, "}}")
}
