//! A file gives the same result however an editor saved it.

use lowerdb::Options;

use crate::support::{EXAMPLE, assert_same, language_samples, lower, messages, without_passes};

type Change = fn(&str) -> String;

const FORMS: [(&str, Change); 7] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("a byte-order mark", |text| format!("\u{feff}{text}")),
    ("tabs", |text| text.replace("\n  ", "\n\t").replace(" = ", "\t=\t")),
    ("no final line break", |text| text.trim_end().into()),
    ("trailing spaces and blank lines", |text| text.replace('\n', "  \n \n")),
    ("comments", |text| text.replace('\n', " ; größe } \" @f !9\n").replace(" = ", " /* ; { */ = ")),
    ("one line", |text| text.lines().filter(|line| !line.starts_with(';')).collect::<Vec<_>>().join(" ")),
];

#[test]
fn every_form_is_read_alike() {
    for (name, text) in language_samples().into_iter().filter(|(name, _)| name != "directives.ll") {
        let clean = lower(&text, without_passes(true));
        for (form, change) in FORMS {
            assert_same(&format!("{name} with {form}"), &lower(&change(&text), without_passes(true)), &clean);
        }
    }
}

#[test]
fn every_form_is_lowered_alike() {
    let clean = lower(&lower(EXAMPLE, Options::default()), without_passes(true));
    for (form, change) in FORMS {
        let lowered = lower(&change(EXAMPLE), Options::default());
        assert!(!lowered.contains('\u{feff}'), "LLVM would not read a byte-order mark");
        assert_same(form, &lower(&lowered, without_passes(true)), &clean);
    }
}

#[test]
fn positions_count_characters_and_skip_the_mark() {
    let expected = "1:21 <@b> this global is not defined\n2:20 <@c> this global is not defined\n";
    assert_eq!(messages("\u{feff}@\"核核\" = global ptr  @b\r\n\t@a = global ptr   @c\r\n"), expected);
}
