//! The control-flow graph for Graphviz: regions as nested clusters, and divergent branches in red.
//!
//! Nodes are known by number. A name from the source appears only inside a label.

use std::io::{self, Write};

use lowerdb::{FunctionRegions, FunctionUniformity, printable};

use super::regions::own_blocks;

const DIVERGENT_COLOUR: &str = "#c0392b";
const REGION_FILLS: [&str; 2] = ["#e3edf7", "#f7f9fc"];

/// Text for the inside of a string. Graphviz reads character entities there too.
pub(super) fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

pub(super) fn write(
    regions: &[FunctionRegions],
    uniformity: &[FunctionUniformity],
    writer: &mut dyn Write,
) -> io::Result<()> {
    writeln!(writer, "digraph lowerdb {{")?;
    writeln!(writer, "  graph [fontname=monospace, fontsize=10, labeljust=l, style=\"rounded,filled\", color=gray60]")?;
    writeln!(writer, "  node [fontname=monospace, fontsize=11, shape=box, style=filled, fillcolor=white]")?;
    for (number, (regions, uniformity)) in regions.iter().zip(uniformity).enumerate() {
        write_function(number, regions, uniformity, writer)?;
    }
    writeln!(writer, "}}")
}

fn write_function(
    number: usize,
    function: &FunctionRegions,
    uniformity: &FunctionUniformity,
    writer: &mut dyn Write,
) -> io::Result<()> {
    // Both lists are in the order of the source.
    let mut branches = uniformity.branches.iter().peekable();
    let causes: Vec<_> = function.blocks.iter().map(|block| branches.next_if(|it| it.name == block.name)).collect();
    let write_block = |index: usize, writer: &mut dyn Write| {
        let block = &function.blocks[index];
        write!(writer, "  f{number}b{index} [label=\"{}", escaped(&block.name))?;
        match causes[index] {
            Some(branch) => {
                let why = escaped(&uniformity.explain(branch));
                writeln!(
                    writer,
                    "\\ndivergent: {why}\", color=\"{DIVERGENT_COLOUR}\", fillcolor=\"#fdecea\", penwidth=2]"
                )
            }
            None if block.region.is_none() => writeln!(writer, "\\nunreachable\", style=dashed]"),
            None => writeln!(writer, "\"]"),
        }
    };

    let (mut own_blocks, mut open) = (own_blocks(function), 0);
    own_blocks[0].extend((0..function.blocks.len()).filter(|&index| function.blocks[index].region.is_none()));
    for (index, (region, blocks)) in function.regions.iter().zip(own_blocks).enumerate() {
        (region.depth..open).try_for_each(|_| writeln!(writer, "  }}"))?;
        open = region.depth + 1;
        let label = match region.exit {
            Some(exit) => format!("{} to {}", function.blocks[region.entry].name, function.blocks[exit].name),
            None => format!("@{}", function.name),
        };
        let (label, fill) = (escaped(&label), REGION_FILLS[open % 2]);
        writeln!(writer, "  subgraph cluster_f{number}r{index} {{ graph [label=\"{label}\", fillcolor=\"{fill}\"]")?;
        blocks.into_iter().try_for_each(|block| write_block(block, writer))?;
    }
    (0..open).try_for_each(|_| writeln!(writer, "  }}"))?;

    for (from, block) in function.blocks.iter().enumerate() {
        let style = causes[from].map_or(String::new(), |_| format!(" [color=\"{DIVERGENT_COLOUR}\", penwidth=2]"));
        block.successors.iter().try_for_each(|to| writeln!(writer, "  f{number}b{from} -> f{number}b{to}{style}"))?;
    }
    Ok(())
}
