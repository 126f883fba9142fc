//! The manual is true: its examples run, its links resolve, and it names every flag.

mod examples;
mod page;

use std::collections::HashSet;

use lowerdb::Target;

use crate::support::path;
use crate::support::process::piped;
use page::Page;

#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn broken_links(page: &Page) -> Vec<String> {
    let own = path(&page.name);
    let resolves = |link: &&String| {
        let (file, anchor) = link.split_once('#').map_or((&link[..], None), |(file, anchor)| (file, Some(anchor)));
        match (own.with_file_name(file), anchor) {
            (_, Some(anchor)) if file.is_empty() => page.anchors.contains(anchor),
            (file, Some(anchor)) => {
                std::fs::read_to_string(file).is_ok_and(|text| Page::parse("", &text).anchors.contains(anchor))
            }
            (file, None) => file.exists(),
        }
    };
    let broken = page.links.iter().filter(|link| !link.starts_with("https://") && !resolves(link));
    broken.map(|link| format!("{}: {link} leads nowhere", page.name)).collect()
}

#[test]
fn each_link_resolves() {
    let pages = Page::all();
    assert!(pages.iter().flat_map(|page| &page.links).filter(|link| link.contains('#')).count() > 50);
    assert_no_faults(&pages.iter().flat_map(broken_links).collect::<Vec<_>>());
    for page in &pages[1..] {
        assert!(pages[0].links.contains(&page.name), "the README does not list {}", page.name);
    }
}

#[test]
fn a_broken_link_is_found() {
    let text = "# A `b`, c\n# A `b`, c\n[1](#a-b-c) [2](#a-b-c-1) [3](../examples) [4](commands.md#lower)
                [5](#a-b) [6](missing.md) [7](commands.md#missing)";
    let faults = ["#a-b", "missing.md", "commands.md#missing"].map(|it| format!("docs/x.md: {it} leads nowhere"));
    assert_eq!(broken_links(&Page::parse("docs/x.md", text)), faults);
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && !"-_./".contains(it)).map(|word| word.trim_end_matches('.'))
}

fn long_flags(text: &str) -> HashSet<&str> {
    words(text).filter(|word| word.strip_prefix("--").is_some_and(|it| it.starts_with(char::is_alphabetic))).collect()
}

#[test]
fn each_example_file_that_is_named_exists() {
    let pages = Page::all();
    let named = pages.iter().flat_map(|page| words(&page.text)).filter(|word| word.starts_with("examples/"));
    let (found, missing): (Vec<_>, Vec<_>) = named.partition(|file| path(file).exists());
    assert!(found.len() > 20 && missing.is_empty(), "{missing:?}");
}

#[test]
fn each_command_and_flag_is_documented() {
    let (pages, usage) = (Page::all(), piped("--help", "").success());
    let listed = usage.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(commands.contains(&"lower") && commands.contains(&"lsp"), "{usage}");

    let documented: HashSet<_> = pages.iter().flat_map(|page| long_flags(&page.text)).collect();
    let synopsis = &pages.iter().find(|page| page.name == "docs/commands.md").unwrap().blocks[0].text;
    let mut faults = Vec::new();
    for command in commands.into_iter().chain([""]) {
        let help = piped(&format!("{command} --help"), "").success();
        let flags = long_flags(&help);
        assert!(flags.contains("--target"), "{help}");
        faults.extend(flags.difference(&documented).map(|flag| format!("`{command} {flag}` is not in the manual")));
        match synopsis.split("lowerdb ").find(|entry| entry.split_whitespace().next().unwrap_or("") == command) {
            Some(entry) => {
                faults.extend(long_flags(entry).difference(&flags).map(|it| format!("{command} has no {it}")))
            }
            None => faults.push(format!("`{command}` is not in the synopsis")),
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn the_table_of_targets_has_their_default_passes() {
    let text = std::fs::read_to_string(path("docs/targets.md")).unwrap();
    for target in Target::ALL {
        let row = text.lines().find(|line| line.starts_with(&format!("| `{target}` |"))).unwrap();
        let passes: Vec<_> = target.default_passes().iter().map(|pass| format!("`{pass}`")).collect();
        assert_eq!(row.split(" | ").nth(2), Some(&*passes.join(", ")));
    }
}
