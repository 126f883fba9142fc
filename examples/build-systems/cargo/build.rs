use std::error::Error;
use std::path::Path;
use std::{env, fs};

use lowerdb::{BuildOptions, Database, Diagnostic, Options, Severity, Target};

const SOURCE: &str = "../../sums.ll";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let (mut db, mut options) = (Database::new(), Options::default());
    options.target = Some(Target::Vulkan);
    let module = db.add_module(db.decode(&fs::read(SOURCE)?)?, options);
    let binary = db.build(module, &BuildOptions::default());
    db.diagnostics(module).iter().for_each(report);
    if let Err(lowerdb::Error::Refused(refusals)) = &binary {
        refusals.iter().for_each(report);
    }
    let output = Path::new(&env::var("OUT_DIR")?).join("sums.spv");
    Ok(binary?.write_to(fs::File::create(output)?)?)
}

fn report(Diagnostic { severity, start, message, .. }: &Diagnostic) {
    let level = if *severity == Severity::Error { "error" } else { "warning" };
    println!("cargo::{level}={SOURCE}:{}:{}: {}", start.line, start.column, lowerdb::printable(message));
}
