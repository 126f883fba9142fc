//! A module that is large enough to be shared out gives the same answers on any number of threads.

use lowerdb::{Config, Database, Options};

use crate::support::{assert_same, describe, kernels};

/// The diagnostics and the output, which must be the same on one thread and on several.
fn answers(text: &str) -> (String, String) {
    assert!(text.len() > 512 << 10);
    let [one, several] = [1, 5].map(|threads| {
        let mut config = Config::default();
        config.threads = std::num::NonZero::new(threads);
        let mut db = Database::with_config(config);
        let module = db.add_module(text, Options::default());
        let output = db.lower(module).map(|output| output.to_string()).unwrap_or_default();
        (describe(&db, module), output, db.ranges(module, None))
    });
    assert_same("diagnostics", &several.0, &one.0);
    assert_same("output", &several.1, &one.1);
    assert!(several.2 == one.2);
    (one.0, one.1)
}

#[test]
fn output() {
    let text = kernels(3000);
    assert_same("output", &answers(&text).1, &text.replace("call i32", "call range(i32 0, 64) i32"));
}

#[test]
fn errors_come_in_the_order_of_the_text() {
    let messages = answers(&kernels(3000).replace("00\n", "00 oops\n")).0;
    let lines: Vec<usize> = messages.lines().map(|line| line.split(':').next().unwrap().parse().unwrap()).collect();
    assert_eq!(lines, (1..30).map(|hundred| 5 + 700 * hundred).collect::<Vec<_>>());
}

/// Workers guess where items begin by the look of a line.
#[test]
fn text_that_only_looks_like_items_is_not_split() {
    let decoy = "\ndefine void @decoy() {\n@decoy = global\n!0 = oops".repeat(12_000);
    for hidden in [format!("/*{decoy}*/"), format!("module asm \"{decoy}\"")] {
        let text = format!("{}{hidden}\n@last = global i8 0\n", kernels(10));
        let (messages, output) = answers(&[&text, "define void @late() { ret void }"].concat());
        assert_eq!(messages, "");
        assert!(output.contains(&hidden));
    }
}
