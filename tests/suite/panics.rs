//! A panic in one function's query is an error that names the function. A subscriber to the log supplies the panic.

use std::num::NonZeroUsize;

use lowerdb::{BuildOptions, Config, Database, Error, Module, Target};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing::{Dispatch, Subscriber, dispatcher};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use crate::support::{assert_same, for_target, lower};

const MODULE: &str = "target triple = \"spirv64\"
define spir_kernel void @sound() { ret void }
define spir_kernel void @unlucky() { ret void }
";

/// Panics when this query starts on `@unlucky`.
struct Saboteur(&'static str);

impl<S: Subscriber> Layer<S> for Saboteur {
    fn on_new_span(&self, span: &Attributes, _: &Id, _: Context<S>) {
        span.record(&mut |_: &Field, function: &dyn std::fmt::Debug| {
            assert!(span.metadata().name() != self.0 || format!("{function:?}") != "\"unlucky\"", "sabotage");
        });
    }
}

/// Gives the database too, after the request.
fn sabotaged<T>(query: &'static str, request: impl FnOnce(&Database, Module) -> T) -> (T, Database, Module) {
    let mut config = Config::default();
    config.threads = NonZeroUsize::new(1);
    let mut db = Database::with_config(config);
    let module = db.add_module(MODULE, for_target(Target::Vulkan));
    // With a single subscriber, tracing lets the first thread that meets a span decide for all whether it is wanted.
    let [saboteur, _second] = [(); 2].map(|()| Dispatch::new(tracing_subscriber::registry().with(Saboteur(query))));
    (dispatcher::with_default(&saboteur, || request(&db, module)), db, module)
}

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
    type Request = fn(&Database, Module) -> Option<Error>;
    let requests: [(&str, Request); 5] = [
        ("lowered", |db, module| db.lower(module).err()),
        ("lowered", |db, module| db.lower_function(module, "unlucky").err()),
        ("fragment", |db, module| db.build(module, &BuildOptions::default()).err()),
        ("regions", |db, module| db.regions(module, None).err()),
        ("compound_types", |db, module| db.layouts(module, None).err()),
    ];
    for (query, request) in requests {
        let (error, db, module) = sabotaged(query, request);
        let Some(Error::Internal(error)) = error else { panic!("{query}: {error:?}") };
        assert_eq!((&*error.message, error.start.line), (MESSAGE, 3));
        assert_eq!(request(&db, module), None);
        assert_same(query, &db.lower(module).unwrap().to_string(), &lower(MODULE, for_target(Target::Vulkan)));
    }
}
