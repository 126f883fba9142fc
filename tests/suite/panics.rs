//! A panic in one function's query is an error that names the function, and a cancellation is never taken for one. A
//! subscriber to the log supplies the panic, or holds a reader within a query.

use std::num::NonZeroUsize;
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use lowerdb::{BuildOptions, Config, Database, Error, Module, Snapshot, Target};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing::{Dispatch, Subscriber, dispatcher};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::support::{assert_same, for_target, lower};

const MODULE: &str = "target triple = \"spirv64\"
define spir_kernel void @sound() { ret void }
define spir_kernel void @unlucky() { ret void }
";

/// Acts when this query starts on `@unlucky`.
struct Hook<F>(&'static str, F);

impl<S: Subscriber, F: Fn() + 'static> Layer<S> for Hook<F> {
    fn on_new_span(&self, span: &Attributes, _: &Id, _: Context<S>) {
        span.record(&mut |_: &Field, function: &dyn std::fmt::Debug| {
            if span.metadata().name() == self.0 && format!("{function:?}") == "\"unlucky\"" {
                self.1();
            }
        });
    }
}

/// The hook is for this thread alone.
fn hooked<T>(query: &'static str, action: impl Fn() + Send + Sync + 'static, work: impl FnOnce() -> T) -> T {
    // With a single subscriber, tracing lets the first thread that meets a span decide for all whether it is wanted.
    let _second = Dispatch::new(tracing_subscriber::registry());
    dispatcher::with_default(&Dispatch::new(tracing_subscriber::registry().with(Hook(query, action))), work)
}

fn sabotage() {
    panic!("sabotage");
}

fn loaded() -> (Database, Module) {
    let mut config = Config::default();
    config.threads = NonZeroUsize::new(1);
    let mut db = Database::with_config(config);
    let module = db.add_module(MODULE, for_target(Target::Vulkan));
    (db, module)
}

/// Gives the database too, after the request.
fn sabotaged<T>(query: &'static str, request: impl FnOnce(&Database, Module) -> T) -> (T, Database, Module) {
    let (db, module) = loaded();
    (hooked(query, sabotage, || request(&db, module)), db, module)
}

/// salsa does not tell when a thread waits. One that is slower than this makes a test weaker, but does not fail it.
const TIME_TO_BLOCK: Duration = Duration::from_millis(100);

/// Holds one reader at the start of a query until a second, with the same request, waits for it. Then this thread
/// runs `meanwhile`, and the first reader `resume`. Gives what each reader got.
fn with_a_waiter(
    snapshot: &Snapshot,
    query: &'static str,
    request: impl Fn(&Database) -> Option<Error> + Sync,
    meanwhile: impl FnOnce(),
    resume: impl Fn() + Send + Sync + 'static,
) -> [Option<Error>; 2] {
    let (arrive, arrived) = channel();
    let hold = move || {
        arrive.send(()).unwrap();
        thread::sleep(2 * TIME_TO_BLOCK);
        resume();
    };
    let read = || snapshot.read(&request).unwrap_or_else(Some);
    thread::scope(|scope| {
        let first = scope.spawn(|| hooked(query, hold, read));
        arrived.recv().expect("the request runs the query");
        let second = scope.spawn(read);
        thread::sleep(TIME_TO_BLOCK);
        meanwhile();
        [first, second].map(|reader| reader.join().unwrap())
    })
}

type Request = fn(&Database, Module) -> Option<Error>;

/// Each with a query that it runs after the checks.
const REQUESTS: [(&str, Request); 5] = [
    ("lowered", |db, module| db.lower(module).err()),
    ("lowered", |db, module| db.lower_function(module, "unlucky").err()),
    ("fragment", |db, module| db.build(module, &BuildOptions::default()).err()),
    ("regions", |db, module| db.regions(module, None).err()),
    ("compound_types", |db, module| db.layouts(module, None).err()),
];

const MESSAGE: &str = "internal error in @unlucky, which is a fault of lowerdb: sabotage";

#[test]
fn in_a_check_it_is_a_diagnostic_and_the_other_functions_go_on() {
    for query in ["parse", "launch_bounds"] {
        let (diagnostics, db, module) = sabotaged(query, Database::diagnostics);
        let [error] = &diagnostics[..] else { panic!("{query}: {diagnostics:?}") };
        assert_eq!((&*error.message, error.function.as_deref(), error.start.line), (MESSAGE, Some("unlucky"), 3));
        assert_eq!(db.lower(module).err(), Some(Error::Invalid));
        assert!(db.lower_function(module, "sound").is_ok());
    }
}

#[test]
fn in_any_other_request_it_is_an_error_and_the_database_stays_whole() {
    for (query, request) in REQUESTS {
        let (error, db, module) = sabotaged(query, request);
        let Some(Error::Internal(error)) = error else { panic!("{query}: {error:?}") };
        assert_eq!((&*error.message, error.start.line), (MESSAGE, 3));
        assert_eq!(request(&db, module), None);
        assert_same(query, &db.lower(module).unwrap().to_string(), &lower(MODULE, for_target(Target::Vulkan)));
    }
}

#[test]
fn a_reader_that_waits_for_one_that_panics_does_the_work_itself() {
    for (query, request) in REQUESTS {
        let (db, module) = loaded();
        let [first, second] = with_a_waiter(&db.snapshot(), query, |db| request(db, module), || {}, sabotage);
        assert!(matches!(&first, Some(Error::Internal(error)) if error.message == MESSAGE), "{query}: {first:?}");
        assert_eq!(second, None, "{query}");
    }
}

#[test]
fn a_reader_that_waits_for_one_that_is_cancelled_is_cancelled_too() {
    for (query, request) in REQUESTS {
        let (mut db, module) = loaded();
        let (snapshot, change) = (db.snapshot(), || db.edit(module, 0..0, "; a comment\n").unwrap());
        for answer in with_a_waiter(&snapshot, query, |db| request(db, module), change, || {}) {
            // On a busy machine the change may come too late.
            assert!(matches!(answer, Some(Error::Cancelled) | None), "{query}: {answer:?}");
        }
        assert_eq!((request(&db, module), db.diagnostics(module)), (None, vec![]), "{query}");
    }
}
