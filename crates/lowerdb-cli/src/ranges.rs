//! The report of `analyze ranges`.

use std::fmt::Display;
use std::io::{self, Write};

use lowerdb::{FunctionRanges, ValueRange};
use serde::Serialize;

use crate::arguments::ReportFormat;
use crate::messages::printable;

/// Longer names do not widen the column.
const MAX_COLUMN: usize = 32;

#[derive(Serialize)]
struct Report<'a> {
    functions: Vec<Function<'a>>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    ranges: Vec<Range<'a, u128>>,
    signed_ranges: Vec<Range<'a, i128>>,
}

#[derive(Serialize)]
struct Range<'a, T> {
    value: &'a str,
    low: T,
    high: T,
    bits: u32,
}

pub(crate) fn write(functions: &[FunctionRanges], format: ReportFormat, writer: &mut dyn Write) -> io::Result<()> {
    match format {
        ReportFormat::Text => functions.iter().try_for_each(|function| write_text(function, writer)),
        ReportFormat::Json => {
            let functions = functions.iter().map(|function| Function {
                name: &function.name,
                ranges: for_json(&function.ranges),
                signed_ranges: for_json(&function.signed_ranges),
            });
            serde_json::to_writer(&mut *writer, &Report { functions: functions.collect() })?;
            writeln!(writer)
        }
    }
}

fn for_json<T: Copy>(ranges: &[ValueRange<T>]) -> Vec<Range<'_, T>> {
    ranges.iter().map(|it| Range { value: &it.value, low: it.low, high: it.high, bits: it.bits }).collect()
}

fn write_text(function: &FunctionRanges, writer: &mut dyn Write) -> io::Result<()> {
    fn row<T: Display>(range: &ValueRange<T>, note: &str) -> (String, String) {
        let bounds = format!("i{:<3} [{}, {}){note}", range.bits, range.low, range.high);
        (printable(&range.value).into_owned(), bounds)
    }
    let unsigned = function.ranges.iter().map(|range| row(range, ""));
    let rows: Vec<_> = unsigned.chain(function.signed_ranges.iter().map(|range| row(range, " signed"))).collect();
    writeln!(writer, "@{}{}", printable(&function.name), if rows.is_empty() { ": nothing is known" } else { "" })?;
    let width = rows.iter().map(|(value, _)| value.chars().count()).max().unwrap_or(0).min(MAX_COLUMN);
    rows.iter().try_for_each(|(value, bounds)| writeln!(writer, "  {value:width$}  {bounds}"))
}
