//! The report of `analyze uniformity`.

use std::io::{self, Write};

use lowerdb::{Cause, Divergent, FunctionUniformity, Source};
use serde::Serialize;

use super::Report;
use crate::messages::printable;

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

/// Its name in JSON, and what is said of it.
fn wording(source: Source) -> (&'static str, &'static str) {
    match source {
        Source::Argument => ("argument", "is a parameter, and each thread may pass its own"),
        Source::ThreadId => ("thread_id", "is a thread's id"),
        Source::Intrinsic => ("intrinsic", "comes from an intrinsic with a result for each thread"),
        Source::Call => ("call", "comes from a call, which may give each thread its own result"),
        Source::InlineAssembly => ("inline_assembly", "comes from inline assembly"),
        Source::Atomic => ("atomic", "comes from an atomic operation, in which threads take turns"),
        Source::PrivateMemory => ("private_memory", "is read from memory that may be each thread's own"),
        Source::ThreadVariable => ("thread_variable", "uses a variable of which each thread has its own"),
        _ => ("source", "is a source of divergence"),
    }
}

fn link<'a>(function: &'a FunctionUniformity, cause: &'a Cause) -> Link<'a> {
    let at = |kind, branch: &usize| Link { kind, branch: Some(&function.branches[*branch].name), ..Link::default() };
    match cause {
        Cause::Source { source, callee, .. } => {
            Link { kind: wording(*source).0, callee: callee.as_deref(), ..Link::default() }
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

/// What follows a name in a sentence that says why it is divergent.
pub(super) fn predicate(function: &FunctionUniformity, cause: &Cause) -> String {
    let Link { value, branch, callee, .. } = link(function, cause);
    let (value, branch) = (value.unwrap_or_default(), branch.unwrap_or_default());
    match cause {
        Cause::Source { source, .. } => {
            wording(*source).1.to_owned() + &callee.map_or(String::new(), |it| format!(" (@{it})"))
        }
        Cause::Operand { .. } => format!("uses {value}"),
        Cause::Join { .. } => format!("is a phi where the paths from the branch in {branch} meet"),
        Cause::Temporal { .. } => {
            format!("uses {value} after its loop, which the branch in {branch} makes threads leave at different times")
        }
        Cause::Irreducible { .. } => {
            format!("lies in an irreducible cycle, in which the branch in {branch} puts threads out of step")
        }
        _ => "is divergent".to_owned(),
    }
}

/// Writes the chain from a branch to its source. `told` holds the values and then the branches that have had their
/// line, at which a chain stops, so that the text stays linear in size.
fn write_chain(
    function: &FunctionUniformity,
    branch: usize,
    told: &mut [bool],
    writer: &mut dyn Write,
) -> io::Result<()> {
    let (value_count, mut lead) = (function.values.len(), "  ");
    let mut next = Some(value_count + branch);
    while let Some(index) = next {
        let (kind, Divergent { name, cause, .. }) = match index.checked_sub(value_count) {
            Some(branch) => ("the branch in ", &function.branches[branch]),
            None => ("", &function.values[index]),
        };
        next = match *cause {
            Cause::Operand { operand, .. } => Some(operand),
            Cause::Join { branch, .. } | Cause::Temporal { branch, .. } | Cause::Irreducible { branch, .. } => {
                Some(value_count + branch)
            }
            _ => None,
        };
        let is_told = std::mem::replace(&mut told[index], true) && next.take().is_some();
        let note = if is_told { ", as above" } else { "" };
        writeln!(writer, "{lead}{kind}{} {}{note}", printable(name), printable(&predicate(function, cause)))?;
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
        let mut told = vec![false; self.values.len() + self.branches.len()];
        (0..self.branches.len()).try_for_each(|branch| write_chain(self, branch, &mut told, writer))?;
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
