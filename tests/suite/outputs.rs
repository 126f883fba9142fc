//! Wherever the output goes, the command ends cleanly, and a failure leaves what was there.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::support::folder::Folder;
use crate::support::process::{lowerdb, run};
use crate::support::{EXAMPLE, kernels};

const BLUR: &str = include_str!("../../examples/blur.ll");
/// Each command that writes more than a pipe holds.
const WRITERS: [&str; 4] = [
    "lower large.ll",
    "analyze ranges large.ll",
    "analyze regions large.ll --format json",
    "build blurs.ll --emit asm",
];

fn with_large_files() -> Folder {
    let (folder, kernel) = (Folder::new(), |it| format!("define spir_kernel void @k{it}() {{ ret void }}\n"));
    folder.write("large.ll", kernels(3000));
    folder.write("blurs.ll", BLUR.to_owned() + &(0..3000).map(kernel).collect::<String>());
    folder
}

#[test]
fn a_large_file_can_be_its_own_output() {
    let (folder, text) = (Folder::new(), kernels(20_000));
    assert!(text.len() > 4 << 20, "only a large file is mapped");
    folder.write("large.ll", &text);
    folder.run("lower large.ll -o large.ll").success();
    assert!(folder.read("large.ll") == text.replace("call i32", "call range(i32 0, 64) i32"));
}

#[test]
fn a_binary_never_replaces_its_source() {
    let folder = Folder::new();
    folder.write("blur.ll", BLUR);
    symlink("blur.ll", folder.join("link.spv")).unwrap();
    for output in ["blur.ll", "./blur.ll", "link.spv"] {
        assert!(folder.run(&format!("build blur.ll -o {output}")).failure(2).contains("would replace its own source"));
    }
    assert_eq!(folder.read("blur.ll"), BLUR);
}

#[test]
fn a_reader_may_close_the_pipe() {
    let folder = with_large_files();
    for arguments in WRITERS {
        let mut command = lowerdb(folder.path(), arguments);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn messages_may_have_no_reader() {
    let (folder, (reader, writer)) = (Folder::new(), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(lowerdb(folder.path(), "check broken.ll absent.ll").stderr(writer).status().unwrap().code(), Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_device_is_named() {
    let folder = with_large_files();
    for arguments in WRITERS {
        let stderr = run(lowerdb(folder.path(), arguments).stdout(File::create("/dev/full").unwrap()), "").failure(1);
        assert!(stderr.contains("cannot write standard output: No space left on device"), "{arguments}: {stderr}");
    }
    assert!(folder.run("lower good.ll -o /dev/full").failure(1).contains("/dev/full: cannot write this file"));
}

/// The limit on a file's size stands for a disk that fills up while the output is written.
#[test]
fn a_write_that_fails_half_way_leaves_the_old_output_and_nothing_else() {
    let folder = with_large_files();
    let (before, mut shell) = (folder.list(""), Command::new("sh"));
    shell.args(["-c", "ulimit -f 16; exec \"$0\" lower large.ll -o out.ll", env!("CARGO_BIN_EXE_lowerdb")]);
    assert!(run(shell.current_dir(folder.path()), "").failure(1).contains("out.ll: cannot write this file"));
    assert_eq!((folder.read("out.ll"), folder.list("")), ("old".into(), before));
}

#[test]
fn a_folder_that_is_missing_or_closed_is_named() {
    let folder = Folder::new();
    for output in ["absent/out.ll", "good.ll/out.ll"] {
        let stderr = folder.run(&format!("lower good.ll -o {output}")).failure(1);
        assert!(stderr.contains(&format!("{output}: cannot write this file")), "{stderr}");
    }
    // Root may write anywhere, so it runs a copy that another user can reach.
    let is_root = folder.path().metadata().unwrap().uid() == 0;
    run(Command::new("cp").arg(env!("CARGO_BIN_EXE_lowerdb")).arg(folder.path()), "").success();
    let mut command = Command::new(folder.join("lowerdb"));
    if is_root {
        command.uid(65534);
    }
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o555)).unwrap();
    let finished = run(command.args(["lower", "-", "-o", "out.ll"]).current_dir(folder.path()), EXAMPLE);
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o700)).unwrap();
    assert!(finished.failure(1).contains("out.ll: cannot write this file: Permission denied"));
    assert_eq!(folder.read("out.ll"), "old");
}

#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let folder = Folder::new();
    let [output, link] = ["out.ll", "link.ll"].map(|name| folder.path().join(name));
    fs::set_permissions(&output, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&output, &link).unwrap();
    folder.run("lower good.ll -o link.ll --passes none").success();
    assert!(link.is_symlink());
    assert_eq!(
        (folder.read("out.ll"), output.metadata().unwrap().permissions().mode() & 0o777),
        (EXAMPLE.into(), 0o640)
    );
}

#[test]
fn a_link_to_nothing_gets_its_file_and_a_cycle_of_links_is_refused() {
    let folder = Folder::new();
    fs::create_dir(folder.join("links")).unwrap();
    for (link, target) in [("first", "links/second"), ("links/second", "../new.ll"), ("cycle", "cycle")] {
        symlink(target, folder.join(link)).unwrap();
    }
    folder.run("lower good.ll -o first --passes none").success();
    assert_eq!(folder.read("new.ll"), EXAMPLE);
    assert!(folder.run("lower good.ll -o cycle").failure(1).contains("cycle: cannot write this file"));
    assert!(["first", "links/second", "cycle"].iter().all(|link| folder.join(link).is_symlink()));
}

/// The named pipe goes first, so that a fault cannot replace the machine's `/dev/null`.
#[test]
fn a_pipe_or_a_device_is_written_and_not_replaced() {
    let folder = Folder::new();
    run(Command::new("mkfifo").arg(folder.join("pipe")), "").success();
    let mut child = lowerdb(folder.path(), "lower good.ll --passes none -o pipe").spawn().unwrap();
    assert_eq!((folder.read("pipe"), child.wait().unwrap().code()), (EXAMPLE.into(), Some(0)));
    assert!(folder.join("pipe").metadata().unwrap().file_type().is_fifo());
    folder.run("lower good.ll -o /dev/null").success();
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
}

#[test]
fn an_open_descriptor_keeps_what_it_holds() {
    let folder = Folder::new();
    let log = File::options().append(true).open(folder.join("out.ll")).unwrap();
    run(lowerdb(folder.path(), "lower good.ll --passes none -o /dev/stdout").stdout(log), "").success();
    assert_eq!(folder.read("out.ll"), format!("old{EXAMPLE}"));
}
