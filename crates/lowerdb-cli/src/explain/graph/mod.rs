//! The control-flow graph as SVG. Blocks and regions are known by number, and a name appears only as text.
//!
//! A region has one entry and one exit, so `nesting` lays each out alone and hands it to its parent as one node. For
//! one region, `layers` orders the nodes, `placement` spaces them, and `routing` leads the edges between them.

mod layers;
mod nesting;
mod placement;
mod routing;

use std::io::{self, Write};

use super::form::Form;
use super::html::{Text, columns, shortened};
use crate::messages::counted;
use nesting::{BlockShape, Drawing, Frame, MAX_BLOCKS, MAX_STEPS};
use routing::{ARROW_LENGTH, Point, TURN_DEPTH, Wire};

/// In pixels, for the font size in the style sheet.
const COLUMN_WIDTH: f32 = 7.3;
const LINE_HEIGHT: i32 = 15;
const TEXT_PADDING: Point = Point { x: 9, y: 5 };
/// The room for `T` and `F`, above the edges that they name.
const EXITS_HEIGHT: i32 = 9;
const MAX_NAME_COLUMNS: usize = 28;
/// Of a block's divergent values, and of the links in a chain of causes.
const MAX_LISTED: usize = 8;
/// A wide graph shrinks to this share of its size, and then scrolls.
const MIN_PERCENT: i32 = 70;

#[derive(Clone, Copy)]
pub(super) enum Role<'a> {
    /// Beside the listing with this anchor, into which its blocks lead.
    Index {
        anchor: &'a str,
    },
    Before,
    /// With whether each line is the label of a new block.
    After {
        is_added: &'a [bool],
    },
}

/// What a block's box says.
struct Label {
    /// Each with its class.
    lines: Vec<(&'static str, String)>,
    /// Shown under the pointer.
    details: Vec<String>,
    has_condition: bool,
}

impl Label {
    fn of(form: &Form, index: usize) -> Self {
        let (block, code) = (&form.regions.blocks[index], &form.code.lines[form.code.blocks[index].clone()]);
        let short = |name: &str| shortened(name, MAX_NAME_COLUMNS);
        let instructions = code.iter().filter(|line| line.opcode().is_some()).count();
        let results = code.iter().filter(|line| !line.is_label()).filter_map(|line| form.mark(line.defined()?.text));
        let values: Vec<_> = results.map(|mark| mark.link).collect();
        let divergent = if values.is_empty() { String::new() } else { format!(", {} divergent", values.len()) };
        let size = counted(instructions, "inst") + &divergent;
        let mut lines = vec![("name", short(&block.name)), ("size", size)];

        let told = |link: &lowerdb::Divergent| {
            let lead = if link.is_branch { "the branch in " } else { "" };
            format!("{lead}{} {}", short(&link.name), form.reason(link))
        };
        let mut details = vec![block.name.clone()];
        if let Some(mark) = form.mark(&block.name) {
            match form.uniformity.previous(mark.link) {
                Some(cause) if !cause.is_branch => {
                    lines.push(("why", format!("branch on {}", short(&cause.name))));
                    lines.extend((cause != mark.source).then(|| ("why", format!("from {}", short(&mark.source.name)))));
                }
                _ => lines.push(("why", short(&form.reason(mark.link)))),
            }
            let mut chain = std::iter::successors(Some(mark.link), |link| form.uniformity.previous(link));
            details.extend(chain.by_ref().take(MAX_LISTED).map(told));
            details.extend(chain.next().into_iter().flat_map(|_| ["…".to_owned(), told(mark.source)]));
        } else {
            details.extend(values.iter().take(MAX_LISTED).map(|link| told(link)));
            details.extend((values.len() > MAX_LISTED).then(|| "…".to_owned()));
        }
        if block.region.is_none() {
            lines.push(("size", "unreachable".to_owned()));
        }
        let is_branch = code.last().and_then(|line| line.opcode()) == Some("br");
        Self { lines, details, has_condition: is_branch && matches!(block.successors[..], [yes, no] if yes != no) }
    }

    fn size(&self) -> Point {
        let columns = self.lines.iter().map(|(_, line)| columns(line)).max().unwrap_or(0);
        let exits = if self.has_condition { EXITS_HEIGHT } else { 0 };
        Point {
            x: (columns as f32 * COLUMN_WIDTH).ceil() as i32 + 2 * TEXT_PADDING.x,
            y: self.lines.len() as i32 * LINE_HEIGHT + 2 * TEXT_PADDING.y + exits,
        }
    }
}

pub(super) fn write_graph(form: &Form, role: Role, writer: &mut dyn Write) -> io::Result<()> {
    let (blocks, regions) = (&form.regions.blocks, &form.regions.regions);
    let stage = match role {
        Role::Index { .. } => "",
        Role::Before => "Before: ",
        Role::After { .. } => "After: ",
    };
    let caption = format!("{stage}{}, {}", counted(blocks.len(), "block"), counted(regions.len() - 1, "inner region"));
    writeln!(writer, "<figure><figcaption>{caption}</figcaption>")?;
    match laid_out(form) {
        Ok((labels, drawing)) => write_svg(form, role, &labels, &drawing, writer)?,
        Err(why) => writeln!(
            writer,
            "<p class=\"note\">The graph is not drawn: {why}. \
             <code>lowerdb analyze regions</code> lists its regions.</p>"
        )?,
    }
    writeln!(writer, "</figure>")
}

/// The error names the limit that the graph is past.
fn laid_out(form: &Form) -> Result<(Vec<Label>, Drawing), String> {
    let blocks = &form.regions.blocks;
    if blocks.len() > MAX_BLOCKS {
        return Err(format!("the limit is {MAX_BLOCKS} blocks"));
    }
    let labels: Vec<_> = (0..blocks.len()).map(|block| Label::of(form, block)).collect();
    let shape = |(label, block): (&Label, &lowerdb::Block)| BlockShape {
        size: label.size(),
        is_divergent: form.mark(&block.name).is_some(),
    };
    let drawing = Drawing::of(form.regions, &labels.iter().zip(blocks).map(shape).collect::<Vec<_>>());
    Ok((labels, drawing.ok_or_else(|| format!("its edges pass more than {MAX_STEPS} rows in all"))?))
}

fn write_svg(form: &Form, role: Role, labels: &[Label], drawing: &Drawing, writer: &mut dyn Write) -> io::Result<()> {
    let (blocks, Point { x: width, y: height }) = (&form.regions.blocks, drawing.regions[0].size);
    let least = width * MIN_PERCENT / 100;
    let size = format!(r#"viewBox="0 0 {width} {height}" width="{width}" style="min-width: {least}px""#);
    writeln!(writer, r#"<div class="canvas"><svg class="graph" aria-label="Control-flow graph" {size}>"#)?;
    for (region, frame) in form.regions.regions.iter().zip(&drawing.regions) {
        let Some(exit) = region.exit else { continue };
        let [entry, exit] = [region.entry, exit].map(|block| shortened(&blocks[block].name, MAX_NAME_COLUMNS));
        write!(writer, r#"<g class="region{}">"#, if region.depth % 2 == 0 { " even" } else { "" })?;
        writeln!(writer, "<title>region from {} to {}</title>{}</g>", Text(&entry), Text(&exit), rectangle(frame))?;
    }
    drawing.wires.iter().try_for_each(|wire| write_wire(wire, writer))?;

    for (index, (label, frame)) in labels.iter().zip(&drawing.blocks).enumerate() {
        let (block, first_line) = (&blocks[index], form.code.blocks[index].start);
        let classes = [
            (form.mark(&block.name).is_some(), " divergent"),
            (block.region.is_none(), " unreachable"),
            (matches!(role, Role::After { is_added } if is_added[first_line]), " new"),
        ];
        let classes: String = classes.iter().filter(|it| it.0).map(|it| it.1).collect();
        let (element, link) = match role {
            Role::Index { anchor } => ("a", format!(r##" href="#{anchor}-{}""##, first_line + 1)),
            _ => ("g", String::new()),
        };
        let details: Vec<_> = label.details.iter().map(|line| Text(line).to_string()).collect();
        write!(writer, r#"<{element} class="block{classes}"{link}><title>{}</title>"#, details.join("&#10;"))?;
        write!(writer, "{}", rectangle(frame))?;
        for ((class, line), row) in label.lines.iter().zip(1..) {
            let (x, y) = (frame.corner.x + frame.size.x / 2, frame.corner.y + TEXT_PADDING.y + row * LINE_HEIGHT - 4);
            write!(writer, r#"<text class="{class}" x="{x}" y="{y}">{}</text>"#, Text(line))?;
        }
        for (exit, letter) in drawing.exits[index].iter().zip(["T", "F"]).filter(|_| label.has_condition) {
            write!(writer, r#"<text class="exit" x="{}" y="{}">{letter}</text>"#, exit.x, exit.y - 3)?;
        }
        writeln!(writer, "</{element}>")?;
    }
    writeln!(writer, "</svg></div>")
}

fn rectangle(Frame { corner, size }: &Frame) -> String {
    format!(r#"<rect x="{}" y="{}" width="{}" height="{}" rx="5"/>"#, corner.x, corner.y, size.x, size.y)
}

/// A wire is upright at each of its points. Two at one height make a turn.
fn write_wire(Wire { points, style, has_arrow }: &Wire, writer: &mut dyn Write) -> io::Result<()> {
    let (back, divergent) =
        (if style.is_back { " back" } else { "" }, if style.is_divergent { " divergent" } else { "" });
    write!(writer, r#"<path class="edge{back}{divergent}" d="M{} {}"#, points[0].x, points[0].y)?;
    let mut heading = 1;
    for &[from, to] in points.array_windows() {
        if from.x == to.x {
            write!(writer, " L{} {}", to.x, to.y)?;
        } else {
            let bend = if from.y == to.y { from.y + heading * TURN_DEPTH } else { (from.y + to.y) / 2 };
            write!(writer, " C{} {bend} {} {bend} {} {}", from.x, to.x, to.x, to.y)?;
        }
        heading = (to.y - from.y).signum();
    }
    write!(writer, r#""/>"#)?;
    if let (true, Some(Point { x, y })) = (has_arrow, points.last()) {
        write!(writer, r#"<path class="arrow{back}{divergent}" d="M{x} {y} l-4 -{ARROW_LENGTH} h8 z"/>"#)?;
    }
    writeln!(writer)
}

pub(super) fn write_legend(writer: &mut dyn Write) -> io::Result<()> {
    let tile = |class: &str| format!(r#"<g class="{class}"><rect x="1" y="1" width="26" height="14" rx="4"/></g>"#);
    let line = |class: &str| format!(r#"<path class="{class}" d="M0 8 H28"/>"#);
    let entries = [
        (tile("block"), "block"),
        (tile("block divergent"), "divergent branch, <i>from</i> its source"),
        (tile("block new"), "added by the pass"),
        (tile("block unreachable"), "unreachable"),
        (tile("region"), "region, with one entry and one exit"),
        (line("edge"), "edge"),
        (line("edge back"), "back edge"),
        (line("edge divergent"), "divergent edge"),
    ];
    writeln!(writer, r#"<ul class="legend">"#)?;
    for (sample, meaning) in entries {
        writeln!(writer, r#"<li><svg width="28" height="16" aria-hidden="true">{sample}</svg> {meaning}</li>"#)?;
    }
    writeln!(writer, "<li><code><em>%value</em></code> divergent value</li>\n</ul>")
}
