//! Each reader, with what is asked of its result.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use lowerdb::{BuildOptions, Config, Database, Error, Module, Options, Severity, Target};

pub(crate) const CACHED: &str = include_str!("../../examples/sums.ll");

pub(crate) fn load(text: &str, options: Options) -> (Database, Module) {
    let mut config = Config::default();
    config.threads = NonZeroUsize::new(1);
    let mut db = Database::with_config(config);
    let module = db.add_module(text, options);
    (db, module)
}

pub(crate) fn for_target(target: Target) -> Options {
    let mut options = Options::default();
    (options.target, options.hazards) = (Some(target), true);
    options
}

fn without_passes(reprint: bool) -> Options {
    let mut options = Options::default();
    (options.passes, options.reprint) = (Some(Vec::new()), reprint);
    options
}

/// The library turns a panic into an error, which must not pass for a refusal here.
fn answer<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| assert!(!matches!(error, Error::Internal(_)), "{error}")).ok()
}

/// The messages of the errors.
fn errors(db: &Database, module: Module) -> Vec<String> {
    let errors = db.diagnostics(module).into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.message);
    errors.inspect(|message| assert!(!message.starts_with("internal error"), "{message}")).collect()
}

/// A module is refused with an error, or gives an output that has none.
fn lowered(text: &str, options: Options) -> Option<(Database, Module)> {
    let (db, module) = load(text, options);
    let (output, found) = (answer(db.lower(module)), errors(&db, module));
    assert_eq!(output.is_some(), found.is_empty(), "{found:?}");
    let output = output?.to_string();
    let (again, module_again) = load(&output, without_passes(false));
    assert_eq!(errors(&again, module_again), [""; 0], "in the output:\n{output}");
    Some((db, module))
}

pub(crate) fn module_without_passes(file: &[u8]) -> bool {
    answer(Database::new().decode(file)).is_some_and(|text| lowered(&text, without_passes(true)).is_some())
}

/// The file's length picks the target.
pub(crate) fn module(file: &[u8]) -> bool {
    let Some(text) = answer(Database::new().decode(file)).filter(|it| lowered(it, without_passes(true)).is_some())
    else {
        return false;
    };
    if let Some((db, module)) = lowered(&text, for_target(Target::ALL[file.len() % Target::ALL.len()])) {
        answer(db.ranges(module, None));
        answer(db.uniformity(module, None));
        answer(db.regions(module, None));
        answer(db.layouts(module, None));
        answer(db.type_actions(module, None));
        answer(db.build(module, &BuildOptions::default()));
    }
    true
}

fn products(db: &Database, module: Module) -> (String, Vec<u32>) {
    let binary = db.build(module, &BuildOptions::default()).expect("the example builds");
    (db.lower(module).expect("the example is lowered").to_string(), binary.words().to_vec())
}

/// Damage never changes the output. A forged seal is trusted, so what lies behind one need only be decoded safely.
pub(crate) fn pack(bytes: &[u8]) -> bool {
    static EXPECTED: LazyLock<(String, Vec<u32>)> = LazyLock::new(|| {
        let (db, module) = load(CACHED, for_target(Target::Vulkan));
        products(&db, module)
    });
    let (db, module) = load(CACHED, for_target(Target::Vulkan));
    if db.import_cache(module, bytes) > 0 {
        assert!(products(&db, module) == *EXPECTED, "a pack has changed the output");
        return true;
    }
    let mut forged = bytes.to_vec();
    db.seal_cache(module, &mut forged);
    db.import_cache(module, &forged) > 0
}

/// The bytes are taken as a module, and as the JSON within one that has the right checksum.
pub(crate) fn launch_information(bytes: &[u8]) -> bool {
    let header = || vec![0x0723_0203, 0x0001_0300, 0, 1, 0];
    let forged = lowerdb_launch::embed_json(&String::from_utf8_lossy(bytes), header(), &[]);
    let as_module = lowerdb_vulkan::Module::read(bytes).map(|module| module.info);
    let Ok(info) = as_module.or_else(|_| lowerdb_launch::read(&forged)) else { return false };
    assert!(!info.to_json().contains(|it: char| it != '\n' && it.is_control()));
    assert_eq!(lowerdb_launch::read(&lowerdb_launch::embed(&info, header(), &[])), Ok(info));
    true
}
