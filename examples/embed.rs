//! A program that embeds lowerdb, as an editor or a JIT would: `cargo run -p lowerdb --example embed`.

use std::error::Error;
use std::io::Write;
use std::thread;

use lowerdb::{Config, Database, Options};

const SOURCE: &str = r#"target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @fill(ptr %out) "nvvm.reqntid"="128" {
  %id = call i32 @thread()
  store i32 %id, ptr %out
  ret void
}

define internal i32 @thread() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %id
}

define i32 @twice(i32 %x) {
  %sum = add i32 %x, %x
  ret i32 %sum
}
"#;

fn main() -> Result<(), Box<dyn Error>> {
    run(&mut std::io::stdout())
}

fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut config = Config::default();
    config.statistics = true;
    let mut db = Database::with_config(config);
    let module = db.add_module(SOURCE, Options::default());
    db.lower(module)?.write_to(std::io::sink())?;
    writeln!(out, "first build lowered {:?}", db.take_statistics().lowered)?;

    // A slip of the finger. It is reported, and the other functions can still be asked about.
    let add = SOURCE.find("add").ok_or("no addition")?;
    db.edit(module, add..add + "add".len(), "mull")?;
    for fault in db.diagnostics(module) {
        writeln!(out, "{}:{}: {}", fault.start.line, fault.start.column, fault.message)?;
    }
    let id = &db.ranges(module, Some("thread"))?[0].ranges[0];
    writeln!(out, "{} is in [{}, {})", id.value, id.low, id.high)?;

    db.edit(module, add..add + "mull".len(), "mul")?;
    db.lower(module)?;
    writeln!(out, "mending lowered {:?}", db.take_statistics().lowered)?;

    // A whole new text. The kernel's bound reaches the function that it calls, which another thread asks for.
    db.set_source(module, SOURCE.replace("add", "mul").replace("128", "64"));
    let snapshot = db.snapshot();
    let reader = snapshot.clone();
    let lowered = thread::spawn(move || reader.read(|db| db.lower_function(module, "thread")));
    writeln!(out, "{}", lowered.join().map_err(|_| "the reader panicked")???)?;

    // Any change ends the snapshots before it, and the reads that are under way.
    db.edit(module, 0..0, "; a comment\n")?;
    writeln!(out, "an old snapshot gives {:?}", snapshot.read(|db| db.diagnostics(module)))?;
    Ok(())
}

#[test]
fn prints_what_the_manual_shows() {
    let mut printed = Vec::new();
    run(&mut printed).unwrap();
    let printed = String::from_utf8(printed).unwrap();
    assert!(include_str!("../docs/library.md").contains(&format!("--example embed\n{printed}```")), "{printed}");
}
