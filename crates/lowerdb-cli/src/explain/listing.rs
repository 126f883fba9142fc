//! Code as HTML: one version with why its values diverge, or two side by side.

use std::io::{self, Write};

use super::code::{Code, Kind, Line, Token};
use super::diff::{Cell, Change, Row};
use super::form::Form;
use super::html::Text;
use crate::messages::counted;

/// The unchanged lines that stay in view beside a change.
const CONTEXT_LINES: usize = 3;
/// A fold takes a line of its own.
const MIN_FOLDED_LINES: usize = 4;

/// Each line has the id `{anchor}-{number}`.
pub(super) fn write_listing(form: &Form, anchor: &str, writer: &mut dyn Write) -> io::Result<()> {
    let mut marks = vec![Vec::new(); form.code.lines.len()];
    let links = form.uniformity.values.iter().chain(&form.uniformity.branches);
    links.filter_map(|link| form.mark(&link.name)).for_each(|mark| marks[mark.line].push(mark.link));
    let is_divergent = |token: Token| token.local().and_then(|it| form.mark(it)).is_some_and(|it| !it.link.is_branch);

    writeln!(writer, r#"<div class="listing">"#)?;
    for ((line, links), number) in form.code.lines.iter().zip(marks).zip(1..) {
        let class = if links.iter().any(|link| link.is_branch) { r#" class="divergent""# } else { "" };
        write!(writer, r#"<div id="{anchor}-{number}" data-line="{number}"{class}><code>"#)?;
        write_tokens(line, &[], &is_divergent, writer)?;
        write!(writer, "</code>")?;
        for link in links {
            let subject = match (link.is_branch, number) {
                (true, _) => "the branch ".to_owned(),
                (false, 1) => format!("{} ", Text(&link.name)),
                (false, _) => String::new(),
            };
            let reason = form.reason(link);
            match form.uniformity.previous(link).and_then(|previous| form.mark(&previous.name)) {
                Some(cause) => {
                    let line = cause.line + 1;
                    write!(writer, r##" <a class="why" href="#{anchor}-{line}">{subject}{}</a>"##, Text(&reason))?;
                }
                None => write!(writer, r#" <span class="why origin">{subject}{}</span>"#, Text(&reason))?,
            }
        }
        writeln!(writer, "</div>")?;
    }
    writeln!(writer, "</div>")
}

pub(super) fn write_diff(rows: &[Row], versions: [&Code; 2], writer: &mut dyn Write) -> io::Result<()> {
    let is_same = |row: &Row| row[0].as_ref().is_some_and(|cell| cell.change == Change::Same);
    let write_rows =
        |rows: &[Row], writer: &mut dyn Write| rows.iter().try_for_each(|row| write_row(row, versions, writer));
    writeln!(writer, r#"<div class="diff"><div class="sides"><span>Before</span><span>After</span></div>"#)?;
    let mut written = 0;
    for run in rows.chunk_by(|row, next| is_same(row) == is_same(next)) {
        let head = if written == 0 { 0 } else { CONTEXT_LINES };
        written += run.len();
        let tail = if written == rows.len() { 0 } else { CONTEXT_LINES };
        if !is_same(&run[0]) || run.len() < head + MIN_FOLDED_LINES + tail {
            write_rows(run, writer)?;
            continue;
        }
        let folded = head..run.len() - tail;
        write_rows(&run[..head], writer)?;
        writeln!(writer, "<details><summary>{}</summary>", counted(folded.len(), "unchanged line"))?;
        write_rows(&run[folded.clone()], writer)?;
        writeln!(writer, "</details>")?;
        write_rows(&run[folded.end..], writer)?;
    }
    writeln!(writer, "</div>")
}

fn write_row(row: &Row, versions: [&Code; 2], writer: &mut dyn Write) -> io::Result<()> {
    write!(writer, r#"<div class="row">"#)?;
    for ((cell, code), whole) in row.iter().zip(versions).zip(["removed", "added"]) {
        let Some(Cell { line, change }) = cell else {
            write!(writer, r#"<div class="absent"></div>"#)?;
            continue;
        };
        let (class, differing) = match change {
            Change::Same => ("same", &[][..]),
            Change::Moved => ("moved", &[][..]),
            Change::Edited(differing) => ("edited", &differing[..]),
            Change::Whole => (whole, &[][..]),
        };
        write!(writer, r#"<div class="{class}" data-line="{}"><code>"#, line + 1)?;
        write_tokens(&code.lines[*line], differing, &|_| false, writer)?;
        write!(writer, "</code></div>")?;
    }
    writeln!(writer, "</div>")
}

fn write_tokens(
    line: &Line,
    differing: &[bool],
    is_divergent: &dyn Fn(Token) -> bool,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let differs = |index: usize| differing.get(index) == Some(&true);
    for (index, &token) in line.tokens.iter().enumerate() {
        let (open, close) = match token.kind {
            Kind::Local if line.is_label() => ("<dfn>", "</dfn>"),
            Kind::Local if is_divergent(token) => ("<em>", "</em>"),
            Kind::Local | Kind::Global => ("<var>", "</var>"),
            Kind::Opcode => ("<b>", "</b>"),
            Kind::Attachment => ("<i>", "</i>"),
            Kind::Other => ("", ""),
        };
        let begin = if differs(index) && !differs(index.wrapping_sub(1)) { "<mark>" } else { "" };
        let end = if differs(index) && !differs(index + 1) { "</mark>" } else { "" };
        write!(writer, "{}{begin}{open}{}{close}{end}", token.indent, Text(token.text))?;
    }
    Ok(())
}
