//! The report of `analyze uniformity`.

use std::collections::HashSet;
use std::io::{self, Write};

use lowerdb::{Cause, Divergent, FunctionUniformity, Source, printable};
use serde::Serialize;

use super::Report;

const LINE_WIDTH: usize = 100;

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    divergent_values: Vec<&'a str>,
    divergent_branches: Vec<&'a str>,
    value_causes: Vec<Link<'a>>,
    branch_causes: Vec<Link<'a>>,
    precise: bool,
}

#[derive(Default, Serialize)]
struct Link<'a> {
    kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callee: Option<&'a str>,
}

fn source_name(source: Source) -> &'static str {
    match source {
        Source::Argument => "argument",
        Source::ThreadId => "thread_id",
        Source::Intrinsic => "intrinsic",
        Source::Call => "call",
        Source::InlineAssembly => "inline_assembly",
        Source::Atomic => "atomic",
        Source::PrivateMemory => "private_memory",
        Source::ThreadVariable => "thread_variable",
        _ => "source",
    }
}

fn link<'a>(function: &'a FunctionUniformity, cause: &'a Cause) -> Link<'a> {
    let at = |kind, branch: &usize| Link { kind, branch: Some(&function.branches[*branch].name), ..Link::default() };
    match cause {
        Cause::Source { source, callee, .. } => {
            Link { kind: source_name(*source), callee: callee.as_deref(), ..Link::default() }
        }
        Cause::Operand { operand, .. } => {
            Link { kind: "operand", value: Some(&function.values[*operand].name), ..Link::default() }
        }
        Cause::Join { branch, .. } => at("join", branch),
        Cause::Temporal { value, branch, .. } => Link { value: Some(value), ..at("temporal", branch) },
        Cause::Irreducible { branch, .. } => at("irreducible", branch),
        _ => Link { kind: "other", ..Link::default() },
    }
}

/// Writes the chain from a branch to its source. It stops at a link that has been `told`, so that the text stays linear
/// in size.
fn write_chain<'a>(
    function: &'a FunctionUniformity,
    branch: &'a Divergent,
    told: &mut HashSet<&'a str>,
    writer: &mut dyn Write,
) -> io::Result<()> {
    let (mut next, mut lead) = (Some(branch), "  ");
    while let Some(link) = next {
        next = function.previous(link);
        let is_told = !told.insert(&link.name) && next.take().is_some();
        let note = if is_told { ", as above" } else { "" };
        writeln!(writer, "{lead}{link} {}{note}", printable(&function.explain(link)))?;
        lead = "    ";
    }
    Ok(())
}

impl Report for FunctionUniformity {
    fn write_text(&self, writer: &mut dyn Write) -> io::Result<()> {
        let name = printable(&self.name);
        if self.values.is_empty() && self.branches.is_empty() {
            return writeln!(writer, "@{name}: everything is uniform");
        }
        let note = if self.is_precise { "" } else { ": too tangled to follow exactly, so some of this may be uniform" };
        writeln!(writer, "@{name}{note}")?;
        let mut told = HashSet::new();
        self.branches.iter().try_for_each(|branch| write_chain(self, branch, &mut told, writer))?;
        if self.branches.is_empty() {
            writeln!(writer, "  no branch diverges")?;
        }
        let mut line = "  divergent values:".to_owned();
        for value in self.values.iter().map(|value| printable(&value.name)) {
            if line.len() + value.len() >= LINE_WIDTH {
                writeln!(writer, "{}", std::mem::replace(&mut line, "   ".to_owned()))?;
            }
            line.extend([" ", &value]);
        }
        writeln!(writer, "{line}{}", if self.values.is_empty() { " none" } else { "" })
    }

    fn json(&self) -> impl Serialize {
        let [divergent_values, divergent_branches] =
            [&self.values, &self.branches].map(|list| list.iter().map(|it| &*it.name).collect());
        let [value_causes, branch_causes] =
            [&self.values, &self.branches].map(|list| list.iter().map(|it| link(self, &it.cause)).collect());
        let (name, precise) = (&self.name, self.is_precise);
        Function { name, divergent_values, divergent_branches, value_causes, branch_causes, precise }
    }
}
