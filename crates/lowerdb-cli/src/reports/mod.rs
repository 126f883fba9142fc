//! The `analyze` command.

mod dot;
mod duplicates;
mod layouts;
mod ranges;
mod regions;
mod type_actions;
mod uniformity;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::path::Path;

use lowerdb::{BuildOptions, Options};
use serde::Serialize;

use crate::Failure;
use crate::arguments::{Analysis, ReportFormat, Shared};
use crate::session::Session;

/// What an analysis says of one function.
trait Report {
    fn write_text(&self, writer: &mut dyn Write) -> io::Result<()>;
    fn json(&self) -> impl Serialize;
}

pub(crate) fn run(
    file: &Path,
    shared: &Shared,
    options: Options,
    analysis: Analysis,
    function: Option<&str>,
    format: ReportFormat,
) -> Result<(), Failure> {
    if let (Analysis::Ranges | Analysis::Layouts | Analysis::TypeActions, ReportFormat::Dot) = (analysis, format) {
        shared
            .message_format
            .error(None, "`--format dot` is for `uniformity`, `regions` and `duplicates`; this analysis has no graph");
        return Err(Failure::Usage);
    }
    // The process is about to end, and freeing a large module piece by piece would only delay that.
    let mut session = ManuallyDrop::new(Session::new(file, shared, options, false));
    session.read_for_good()?;
    let output = Path::new("-");
    match (analysis, format) {
        (Analysis::Duplicates, _) => {
            let mut wanted = BuildOptions::default();
            (wanted.kernels, wanted.import_unknown) = (function.into_iter().map(str::to_owned).collect(), true);
            let items = session.ask(|db, module| db.build(module, &wanted))?.shared_items();
            session.write(output, |writer| match format {
                ReportFormat::Text => duplicates::write_text(&items, writer),
                ReportFormat::Json => write_json(&duplicates::json(&items), writer),
                ReportFormat::Dot => duplicates::write_dot(&items, writer),
            })
        }
        (_, ReportFormat::Dot) => {
            let (regions, uniformity) =
                session.ask(|db, module| Ok((db.regions(module, function)?, db.uniformity(module, function)?)))?;
            session.write(output, |writer| dot::write(&regions, &uniformity, writer))
        }
        (Analysis::Uniformity, _) => {
            let reports = session.ask(|db, module| db.uniformity(module, function))?;
            session.write(output, |writer| write(&reports, format, writer))
        }
        (Analysis::Regions, _) => {
            let reports = session.ask(|db, module| db.regions(module, function))?;
            session.write(output, |writer| write(&reports, format, writer))
        }
        (Analysis::Ranges, _) => {
            let reports = session.ask(|db, module| db.ranges(module, function))?;
            session.write(output, |writer| write(&reports, format, writer))
        }
        (Analysis::Layouts, _) => {
            let report = session.ask(|db, module| db.layouts(module, function))?;
            session.write(output, |writer| match format {
                ReportFormat::Text => layouts::write_text(&report, writer),
                _ => write_json(&layouts::json(&report), writer),
            })
        }
        (Analysis::TypeActions, _) => {
            let report = session.ask(|db, module| db.type_actions(module, function))?;
            session.write(output, |writer| match format {
                ReportFormat::Text => type_actions::write_text(&report, writer),
                _ => write_json(&type_actions::json(&report), writer),
            })
        }
    }
}

fn write(reports: &[impl Report], format: ReportFormat, writer: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Module<T> {
        functions: Vec<T>,
    }
    if let ReportFormat::Text = format {
        return reports.iter().try_for_each(|report| report.write_text(writer));
    }
    write_json(&Module { functions: reports.iter().map(Report::json).collect() }, writer)
}

fn write_json(value: &impl Serialize, writer: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer(&mut *writer, value)?;
    writeln!(writer)
}
