//! The report of `analyze ranges`.

use std::fmt::Display;
use std::io::{self, Write};

use lowerdb::{FunctionRanges, ValueRange, printable};
use serde::Serialize;

use super::Report;

/// Longer names do not widen the column.
const MAX_COLUMN: usize = 32;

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

fn for_json<T: Copy>(ranges: &[ValueRange<T>]) -> Vec<Range<'_, T>> {
    ranges.iter().map(|it| Range { value: &it.value, low: it.low, high: it.high, bits: it.bits }).collect()
}

impl Report for FunctionRanges {
    fn write_text(&self, writer: &mut dyn Write) -> io::Result<()> {
        fn row<T: Display>(range: &ValueRange<T>, note: &str) -> (String, String) {
            let bounds = format!("i{:<3} [{}, {}){note}", range.bits, range.low, range.high);
            (printable(&range.value).into_owned(), bounds)
        }
        let unsigned = self.ranges.iter().map(|range| row(range, ""));
        let rows: Vec<_> = unsigned.chain(self.signed_ranges.iter().map(|range| row(range, " signed"))).collect();
        writeln!(writer, "@{}{}", printable(&self.name), if rows.is_empty() { ": nothing is known" } else { "" })?;
        let width = rows.iter().map(|(value, _)| value.chars().count()).max().unwrap_or(0).min(MAX_COLUMN);
        rows.iter().try_for_each(|(value, bounds)| writeln!(writer, "  {value:width$}  {bounds}"))
    }

    fn json(&self) -> impl Serialize {
        Function { name: &self.name, ranges: for_json(&self.ranges), signed_ranges: for_json(&self.signed_ranges) }
    }
}
