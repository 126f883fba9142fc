//! The page: an overview, the source, a section for each pass, and the result.

use std::io::{self, Write};
use std::path::Path;

use lowerdb::{Diagnostic, Pass};

use super::diff::{self, Change, Row};
use super::form::Form;
use super::graph::{Role, write_graph, write_legend};
use super::history::{History, Outcome};
use super::html::{Text, with_tabs};
use super::listing::{write_diff, write_listing};
use crate::messages::counted;
use crate::messages::file_name;

const STYLE: &str = include_str!("page.css");
/// More lines than this begin folded, so that a browser need not lay them out.
const MAX_OPEN_LINES: usize = 4_000;

struct Page<'a> {
    history: &'a History,
    file: String,
    /// One for each version.
    forms: Vec<Form<'a>>,
    /// From each version to the next; `None` where they are too long.
    diffs: Vec<Option<Vec<Row>>>,
}

/// Without its folder, so that a page can be handed on.
fn short_name(path: &Path) -> String {
    file_name(path.file_name().map_or(path, Path::new)).into_owned()
}

pub(super) fn write(history: &History, file: &Path, libraries: &[&Path], writer: &mut dyn Write) -> io::Result<()> {
    let forms: Vec<_> = history.versions.iter().map(Form::new).collect();
    let diffs = forms.windows(2).map(|pair| diff::rows(&pair[0].code, &pair[1].code)).collect();
    let page = Page { history, file: short_name(file), forms, diffs };
    page.write_head(libraries, writer)?;
    page.write_overview(writer)?;
    page.write_source(writer)?;
    history.steps.iter().try_for_each(|(pass, outcome)| page.write_pass(*pass, outcome, writer))?;
    history.output.iter().try_for_each(|output| page.write_result(output, writer))?;
    writeln!(writer, "</main>\n</body>\n</html>")
}

impl Page<'_> {
    fn write_head(&self, libraries: &[&Path], writer: &mut dyn Write) -> io::Result<()> {
        let (function, target) = (Text(&self.history.function), self.history.target);
        writeln!(
            writer,
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>@{function} for {target}</title>
<style>
{STYLE}</style>
</head>
<body>"#
        )?;
        write!(writer, r##"<nav><a href="#overview">Overview</a><a href="#source">Source</a>"##)?;
        self.history.steps.iter().try_for_each(|(pass, _)| write!(writer, r##"<a href="#{pass}">{pass}</a>"##))?;
        if self.history.output.is_some() {
            write!(writer, r##"<a href="#lowered">Lowered</a>"##)?;
        }
        writeln!(writer, "</nav>\n<main>\n<header id=\"overview\">\n<h1><code>@{function}</code></h1>")?;
        write!(writer, "<p>From <code>{}</code>", Text(&self.file))?;
        for (library, index) in libraries.iter().zip(0..) {
            let lead = if index == 0 { " with" } else { " and" };
            write!(writer, "{lead} <code>{}</code>", Text(&short_name(library)))?;
        }
        writeln!(writer, ", lowered for <code>{target}</code>.</p>")
    }

    fn write_overview(&self, writer: &mut dyn Write) -> io::Result<()> {
        let sizes = |form: &Form| {
            let (uniformity, blocks) = (form.uniformity, form.regions.blocks.len());
            let sizes = [form.code.instructions(), blocks, uniformity.values.len(), uniformity.branches.len()];
            sizes.map(|size| format!("<td>{size}</td>")).concat()
        };
        let headings = ["Stage", "Lines", "Instructions", "Blocks", "Divergent values", "Divergent branches"];
        let headings = headings.map(|heading| format!("<th>{heading}</th>")).concat();
        writeln!(writer, "<div class=\"overview\"><table>\n<tr>{headings}</tr>")?;
        writeln!(writer, r##"<tr><td><a href="#source">Source</a></td><td></td>{}</tr>"##, sizes(&self.forms[0]))?;
        for (pass, outcome) in &self.history.steps {
            let (effect, sizes) = match *outcome {
                Outcome::Changed(version) => (self.extent(version), sizes(&self.forms[version])),
                Outcome::Unchanged => (r#"<span class="quiet">no change</span>"#.into(), String::new()),
                Outcome::Refused(_) => ("<strong>refused</strong>".into(), String::new()),
                Outcome::NotReached => (r#"<span class="quiet">not reached</span>"#.into(), String::new()),
            };
            let span = if sizes.is_empty() { r#" colspan="5""# } else { "" };
            writeln!(writer, r##"<tr><td><a href="#{pass}">{pass}</a></td><td{span}>{effect}</td>{sizes}</tr>"##)?;
        }
        writeln!(writer, "</table></div>\n</header>")
    }

    /// How many lines changed on the way to a version, as in "2 edited, 5 added".
    fn extent(&self, version: usize) -> String {
        let Some(rows) = &self.diffs[version - 1] else { return "changed".to_owned() };
        let count = |side: usize, is_counted: fn(&Change) -> bool| {
            rows.iter().filter_map(|row| row[side].as_ref()).filter(|cell| is_counted(&cell.change)).count()
        };
        let counts = [
            (count(0, |change| matches!(change, Change::Edited(_))), "edited"),
            (count(0, |change| *change == Change::Whole), "removed"),
            (count(1, |change| *change == Change::Whole), "added"),
            (count(1, |change| *change == Change::Moved), "moved"),
        ];
        let parts = counts.iter().filter(|it| it.0 > 0);
        parts.map(|(count, what)| format!(r#"<span class="count {what}">{count} {what}</span> "#)).collect()
    }

    fn write_source(&self, writer: &mut dyn Write) -> io::Result<()> {
        writeln!(writer, "<section id=\"source\">\n<h2>Source</h2>")?;
        writeln!(
            writer,
            "<p>Printed from its IR, so it has no comments and no gaps in its numbers. A block in the graph leads to \
             its code, and a reason to its cause.</p>"
        )?;
        write_legend(writer)?;
        write_form(&self.forms[0], "source", true, writer)?;
        writeln!(writer, "</section>")
    }

    fn write_pass(&self, pass: Pass, outcome: &Outcome, writer: &mut dyn Write) -> io::Result<()> {
        writeln!(writer, "<section id=\"{pass}\">\n<h2>{pass}</h2>")?;
        match outcome {
            Outcome::Unchanged => writeln!(writer, r#"<p class="quiet">This pass changes nothing.</p>"#)?,
            Outcome::NotReached => writeln!(writer, r#"<p class="quiet">This pass is not reached.</p>"#)?,
            Outcome::Refused(errors) => {
                writeln!(writer, "<p>This pass refuses the function, so <code>lowerdb lower</code> fails.</p>")?;
                errors.iter().try_for_each(|error| self.write_refusal(error, writer))?;
            }
            Outcome::Changed(version) => self.write_change(*version, writer)?,
        }
        writeln!(writer, "</section>")
    }

    fn write_change(&self, version: usize, writer: &mut dyn Write) -> io::Result<()> {
        let (old, new, rows) = (&self.forms[version - 1], &self.forms[version], &self.diffs[version - 1]);
        match rows {
            Some(rows) => {
                let extent = self.extent(version);
                writeln!(writer, "<p>{extent}A line whose values only have new numbers counts as unchanged.</p>")?;
                folded_if_long(rows.len(), writer, |writer| write_diff(rows, [&old.code, &new.code], writer))?;
            }
            None => writeln!(
                writer,
                "<p class=\"note\">The lines are not compared: \
                 there are {} before and {} after, and the limit is {}.</p>",
                old.code.lines.len(),
                new.code.lines.len(),
                diff::MAX_LINES
            )?,
        }
        if old.has_same_flow(new) {
            return Ok(());
        }
        let mut is_added = vec![false; new.code.lines.len()];
        for cell in rows.iter().flatten().filter_map(|row| row[1].as_ref()) {
            is_added[cell.line] = cell.change == Change::Whole && new.code.lines[cell.line].is_label();
        }
        writeln!(writer, "<h3>Control flow</h3>\n<div class=\"graphs\">")?;
        write_graph(old, Role::Before, writer)?;
        write_graph(new, Role::After { is_added: &is_added }, writer)?;
        writeln!(writer, "</div>")
    }

    fn write_refusal(&self, error: &Diagnostic, writer: &mut dyn Write) -> io::Result<()> {
        let Diagnostic { message, start, excerpt, highlight, library, .. } = error;
        let file = library.as_ref().map_or_else(|| self.file.clone(), |library| short_name(Path::new(library)));
        let [before, fault, after] =
            [&excerpt[..highlight.start], &excerpt[highlight.clone()], &excerpt[highlight.end..]].map(with_tabs);
        let (file, message) = (Text(&file), Text(message));
        writeln!(writer, r#"<pre class="refusal">{file}:{}:{}: error: {message}"#, start.line, start.column)?;
        writeln!(writer, "{before}<mark>{fault}</mark>{after}</pre>")
    }

    fn write_result(&self, output: &str, writer: &mut dyn Write) -> io::Result<()> {
        let (source, last) = (&self.forms[0], &self.forms[self.forms.len() - 1]);
        writeln!(writer, "<section id=\"lowered\">\n<h2>Lowered</h2>")?;
        if self.forms.len() > 1 && last.text == output {
            let has_new_flow = !source.has_same_flow(last);
            let flow = if has_new_flow { "" } else { " Its control flow is the source's." };
            writeln!(writer, "<p>What <code>lowerdb lower</code> prints.{flow}</p>")?;
            write_form(last, "lowered", has_new_flow, writer)?;
        } else {
            writeln!(writer, "<p>No pass changes the function. This is what <code>lowerdb lower</code> prints.</p>")?;
            folded_if_long(output.lines().count(), writer, |writer| {
                writeln!(writer, r#"<div class="listing">"#)?;
                for (line, number) in output.lines().zip(1..) {
                    writeln!(writer, r#"<div data-line="{number}"><code>{}</code></div>"#, with_tabs(line))?;
                }
                writeln!(writer, "</div>")
            })?;
        }
        writeln!(writer, "</section>")
    }
}

fn write_form(form: &Form, anchor: &str, has_graph: bool, writer: &mut dyn Write) -> io::Result<()> {
    if !form.uniformity.is_precise {
        let note = "The control flow is too tangled to follow exactly, so some of what is marked may be uniform.";
        writeln!(writer, r#"<p class="note">{note}</p>"#)?;
    }
    writeln!(writer, r#"<div class="form">"#)?;
    if has_graph {
        write_graph(form, Role::Index { anchor }, writer)?;
    }
    folded_if_long(form.code.lines.len(), writer, |writer| write_listing(form, anchor, writer))?;
    writeln!(writer, "</div>")
}

fn folded_if_long(
    lines: usize,
    writer: &mut dyn Write,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if lines <= MAX_OPEN_LINES {
        return content(writer);
    }
    writeln!(writer, r#"<details class="long"><summary>{}</summary>"#, counted(lines, "line"))?;
    content(writer)?;
    writeln!(writer, "</details>")
}
