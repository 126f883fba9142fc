//! The report of `analyze layouts`.

use std::io::{self, Write};

use lowerdb::{LayoutPart, Layouts, printable};
use serde::Serialize;

#[derive(Serialize)]
struct Module<'a> {
    data_layout: &'a str,
    types: Vec<Type<'a>>,
    without_size: &'a [String],
}

#[derive(Serialize)]
struct Type<'a> {
    name: &'a str,
    size: u64,
    align: u64,
    leaves: u64,
    padding: u64,
    field_offsets: &'a [u64],
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
struct Part<'a> {
    offset: u64,
    size: u64,
    r#type: Option<&'a str>,
    count: u64,
}

pub(super) fn json(layouts: &Layouts) -> impl Serialize {
    fn part(it: &LayoutPart) -> Part<'_> {
        Part { offset: it.offset, size: it.size, r#type: it.ty.as_deref(), count: it.count }
    }
    let types = layouts.types.iter().map(|it| Type {
        name: &it.name,
        size: it.size,
        align: it.align,
        leaves: it.leaves,
        padding: it.padding,
        field_offsets: &it.field_offsets,
        parts: it.parts.iter().map(part).collect(),
    });
    Module { data_layout: &layouts.data_layout, types: types.collect(), without_size: &layouts.without_size }
}

pub(super) fn write_text(layouts: &Layouts, writer: &mut dyn Write) -> io::Result<()> {
    if layouts.types.is_empty() && layouts.without_size.is_empty() {
        return writeln!(writer, "no struct or array is used");
    }
    if layouts.data_layout.is_empty() {
        writeln!(writer, "the module has no data layout, so LLVM's defaults hold")?;
    }
    layouts.types.iter().try_for_each(|layout| writeln!(writer, "{layout}"))?;
    layouts.without_size.iter().try_for_each(|name| writeln!(writer, "{}: no fixed size", printable(name)))
}
