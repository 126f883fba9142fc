//! The manual's examples in three languages give the values that it shows.

use std::fs;

use crate::support::llvm::tool;
use crate::support::path;
use crate::support::process::run;
use crate::support::vulkan::on_lavapipe;

/// The IR is the shipped one, and then clang's of today. rustc would need another target installed.
#[test]
fn each_command_of_the_manual() {
    let (manual, folder) = (fs::read_to_string(path("docs/languages.md")).unwrap(), tempfile::tempdir().unwrap());
    let commands = manual.replace("\\\n", "").replace('\'', "");
    let run_all = || {
        let own = commands.lines().filter_map(|line| line.strip_prefix("lowerdb "));
        let finished = own.map(|line| run(&mut on_lavapipe(folder.path(), line), ""));
        let printed: Vec<_> = finished.map(|it| it.stdout + &it.stderr).filter(|it| !it.is_empty()).collect();
        assert!(
            printed.len() == 4 && printed.iter().all(|it| manual.contains(&format!("```text\n{it}```"))),
            "{printed:?}"
        );
    };
    for file in fs::read_dir(path("examples/languages")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    run_all();
    for line in commands.lines().filter_map(|line| line.strip_prefix("clang ")) {
        let within = |word: &str| {
            if word.ends_with(".ll") || folder.path().join(word).exists() {
                folder.path().join(word)
            } else {
                word.into()
            }
        };
        let words: Vec<_> = line.split_whitespace().map(within).collect();
        tool("clang", &words.iter().map(|it| it.to_str().unwrap()).collect::<Vec<_>>(), "").success();
    }
    run_all();
}
