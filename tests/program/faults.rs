//! Interruptions and failing disks: a clear answer, no stray file, and the old output intact.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{Folder, finish};

/// A job that runs for minutes, over an old output.
fn long_job(folder: &Folder) -> Child {
    folder.noise("in.ppm", 2000, 3000);
    folder.write("old.tif", "precious");
    let steps = ["denoise:10"; 2].join(" ");
    let mut command =
        folder.command(&format!("run in.ppm old.tif {steps} --overwrite --device cpu --threads 1"));
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(1500));
    child
}

fn assert_nothing_lost(folder: &Folder) {
    assert_eq!(folder.read("old.tif"), b"precious");
    assert_eq!(folder.names(), ["in.ppm", "old.tif"]);
}

#[test]
fn a_signal_leaves_the_old_file_and_nothing_else() {
    for (signal, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let folder = Folder::new();
        let mut child = long_job(&folder);
        finish(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]), 0);
        assert_eq!(child.wait().unwrap().code(), status, "{signal}");
        if status.is_none() {
            // Where a file system has no nameless files, the next run clears what the kill left.
            folder.run("run in.ppm new.ppm crop:width=1", 0);
            std::fs::remove_file(folder.path("new.ppm")).unwrap();
        }
        assert_nothing_lost(&folder);
    }
}

#[test]
fn an_input_that_shrinks_during_the_job_is_an_error() {
    let folder = Folder::new();
    let child = long_job(&folder);
    std::fs::File::options().write(true).open(folder.path("in.ppm")).unwrap().set_len(100).unwrap();
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && message.contains("in.ppm") && message.contains("changed"),
        "{message}"
    );
    assert_nothing_lost(&folder);
}

#[test]
fn a_full_output_or_scratch_disk_is_named() {
    let folder = Folder::new();
    folder.noise("in.ppm", 1500, 1500);
    folder.write("old.tif", "precious");
    for (more, named) in [("invert", "old.tif"), ("rotate:90 --memory 1MiB --scratch ..", "scratch")] {
        let program = env!("CARGO_BIN_EXE_tilewright");
        let script =
            format!("trap '' XFSZ; ulimit -f 1000; exec '{program}' run in.ppm old.tif --overwrite {more}");
        let outcome = finish(Command::new("sh").args(["-c", &script]).current_dir(folder.path("")), 1);
        assert!(outcome.stderr.contains(named), "{}", outcome.stderr);
        assert_nothing_lost(&folder);
    }
}

#[test]
fn a_closed_pipe_is_not_a_crash() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(finish(Folder::new().command("filters").stdout(writer), 0).stderr, "");
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let message = Folder::new().run("info \u{1b}[2J.tif", 1).stderr;
    assert!(!message.contains('\u{1b}') && message.contains("[2J.tif"), "{message}");
}
