//! The table and the chart of the manual's page on performance.

use std::fmt::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};
use xtask::llvm_tool;

use super::Workload;
use super::measure::Figures;

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";
const MARKS: [&str; 2] = ["<!-- From here, written by `cargo xtask compare`. -->\n", "<!-- Up to here. -->\n"];

type Rows<'a> = [(&'a Workload, Figures)];

pub(super) fn write(shell: &Shell, rows: &Rows, runs: usize) -> Result<()> {
    let processors = shell.read_file("/proc/cpuinfo")?;
    let processor = processors.lines().find_map(|line| line.strip_prefix("model name")?.split_once(": "));
    let (opt, cores) = (llvm_tool("opt"), std::thread::available_parallelism()?);
    let version = cmd!(shell, "{opt} --version").read()?;
    let version = version.split_once("LLVM version ").and_then(|it| it.1.split_whitespace().next());
    let section = format!(
        "\nMedians of {runs} runs on {cores} cores of {}, against LLVM {}.\n\n\
         ![How many times as fast as LLVM lowerdb is on each workload](performance.svg)\n\n{}\n",
        processor.map_or(std::env::consts::ARCH, |it| it.1),
        version.context("`opt` names no version")?,
        table(rows)?,
    );
    print!("{section}");
    shell.write_file(PAGE, replaced(&shell.read_file(PAGE)?, &section).context("the page has lost its marks")?)?;
    Ok(shell.write_file(CHART, chart(rows)?)?)
}

fn replaced(page: &str, section: &str) -> Option<String> {
    let (before, rest) = page.split_once(MARKS[0])?;
    Some([before, MARKS[0], section, MARKS[1], rest.split_once(MARKS[1])?.1].concat())
}

fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.01.. => format!("{:.0} ms", 1000.0 * seconds),
        seconds => format!("{:.1} ms", 1000.0 * seconds),
    }
}

fn table(rows: &Rows) -> Result<String> {
    let mut table = "| Workload | Module | lowerdb | LLVM | Ratio | With `-j1` | Gain from threads | \
                     Peak memory, lowerdb and LLVM |\n|---|---|---|---|---|---|---|---|\n"
        .to_owned();
    for (Workload { name, module, .. }, figures) in rows {
        let [ours, llvm, alone] = [figures.lowerdb, figures.llvm, figures.one_thread].map(time);
        let memory = figures.mebibytes.map(|[ours, theirs]| format!("{ours} and {theirs} MiB ")).unwrap_or_default();
        let (size, gain) = (figures.module_bytes as f64 / 1e6, figures.one_thread.div_duration_f64(figures.lowerdb));
        let (digits, ratio) = (usize::from(size < 10.0), figures.ratio());
        writeln!(
            table,
            "| {name} | `{module}`, {size:.digits$} MB | {ours} | {llvm} | {ratio:.1}x | {alone} | {gain:.2}x | {memory}|"
        )?;
    }
    Ok(table)
}

/// A bar for each ratio, on a scale of powers of ten from 1.
fn chart(rows: &Rows) -> Result<String> {
    const LEFT: f64 = 100.0;
    const PLOT: f64 = 520.0;
    const ROW: usize = 26;
    let most = rows.iter().map(|row| row.1.ratio()).fold(20.0, f64::max);
    let (width, bottom) = (|ratio: f64| (PLOT * ratio.log(most)).max(1.0), 40 + ROW * rows.len());
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 690 {0}' width='690' height='{0}' \
         font-family='sans-serif' font-size='13' fill='#222'>\n<rect width='690' height='{0}' fill='#fff'/>\n\
         <text x='{LEFT}' y='22' font-weight='bold'>Times as fast as LLVM, on a logarithmic scale</text>\n",
        bottom + 28
    );
    for tick in [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0].into_iter().filter(|&tick| tick <= most) {
        let (x, y) = (LEFT + width(tick), bottom + 18);
        writeln!(svg, "<path d='M{x:.0} 36V{bottom}' stroke='#ccc'/>")?;
        writeln!(svg, "<text x='{x:.0}' y='{y}' text-anchor='middle' fill='#555'>{tick}x</text>")?;
    }
    for ((Workload { name, .. }, figures), top) in rows.iter().zip((42..).step_by(ROW)) {
        let (ratio, bar, y) = (figures.ratio(), width(figures.ratio()), top + 14);
        writeln!(svg, "<text x='{}' y='{y}' text-anchor='end'>{name}</text>", LEFT - 8.0)?;
        writeln!(svg, "<rect x='{LEFT}' y='{top}' width='{bar:.0}' height='18' fill='#2b6cb0'/>")?;
        writeln!(svg, "<text x='{:.0}' y='{y}'>{ratio:.1}x</text>", LEFT + bar + 6.0)?;
    }
    Ok(svg + "</svg>\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_replace_only_their_part_of_the_manuals_page() {
        let [lowerdb, one_thread, llvm] = [50, 90, 1250].map(Duration::from_millis);
        let figures = Figures { module_bytes: 25_000_000, lowerdb, one_thread, llvm, mebibytes: Some([40, 160]) };
        let rows = [(&super::super::WORKLOADS[1], figures)];
        let (page, table) = (include_str!("../../../docs/performance.md"), table(&rows).unwrap());
        assert!(
            table.ends_with(
                "| Ranges | `nvptx.ll`, 25 MB | 50 ms | 1.25 s | 25.0x | 90 ms | 1.80x | 40 and 160 MiB |\n"
            )
        );
        assert!(chart(&rows).unwrap().contains("width='520' height='18'"));

        let new = replaced(page, &table).unwrap();
        assert_eq!(new.matches("| Ranges | `nvptx.ll`").count(), 1);
        assert_eq!(replaced(&new, ""), replaced(page, ""));
    }
}
