//! The report of `analyze regions`.

use std::io::{self, Write};

use lowerdb::{FunctionRegions, printable};
use serde::Serialize;

use super::Report;

/// Deeper regions show their depth as a number, which keeps the text linear in size.
const MAX_INDENT: usize = 24;

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    regions: Vec<Region<'a>>,
}

#[derive(Serialize)]
struct Region<'a> {
    depth: usize,
    entry: &'a str,
    exit: Option<&'a str>,
    blocks: Vec<&'a str>,
}

/// For each region the indices of its blocks that lie in no inner one.
pub(super) fn own_blocks(function: &FunctionRegions) -> Vec<Vec<usize>> {
    let mut blocks = vec![Vec::new(); function.regions.len()];
    for (index, block) in function.blocks.iter().enumerate() {
        block.region.inspect(|&region| blocks[region].push(index));
    }
    blocks
}

fn named(function: &FunctionRegions) -> impl Iterator<Item = Region<'_>> {
    let name = |block: usize| &*function.blocks[block].name;
    function.regions.iter().zip(own_blocks(function)).map(move |(region, blocks)| Region {
        depth: region.depth,
        entry: name(region.entry),
        exit: region.exit.map(name),
        blocks: blocks.into_iter().map(name).collect(),
    })
}

impl Report for FunctionRegions {
    fn write_text(&self, writer: &mut dyn Write) -> io::Result<()> {
        writeln!(writer, "@{}", printable(&self.name))?;
        for Region { depth, entry, exit, blocks } in named(self) {
            write!(writer, "{:indent$}", "", indent = 2 + 2 * depth.min(MAX_INDENT))?;
            if depth > MAX_INDENT {
                write!(writer, "[{depth}] ")?;
            }
            write!(writer, "{} to {}", printable(entry), printable(exit.unwrap_or("the end")))?;
            for (index, block) in blocks.into_iter().enumerate() {
                write!(writer, "{} {}", if index == 0 { ":" } else { "" }, printable(block))?;
            }
            writeln!(writer)?;
        }
        Ok(())
    }

    fn json(&self) -> impl Serialize {
        Function { name: &self.name, regions: named(self).collect() }
    }
}
