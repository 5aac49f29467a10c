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

fn signal(child: &Child, name: &str) {
    finish(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]), 0);
}

fn assert_nothing_lost(folder: &Folder) {
    assert_eq!(folder.read("old.tif"), b"precious");
    assert_eq!(folder.names(), ["in.ppm", "old.tif"]);
}

#[test]
fn a_signal_leaves_the_old_file_and_nothing_else() {
    for (name, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let folder = Folder::new();
        let mut child = long_job(&folder);
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), status, "{name}");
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

/// Holds a job on `in.ppm` still while `meanwhile` runs. Returns its status and its messages.
fn with_input_disturbed(folder: &Folder, output: &str, meanwhile: impl FnOnce()) -> (Option<i32>, String) {
    folder.noise("in.ppm", 300, 300);
    let mut command =
        folder.command(&format!("run in.ppm {output} denoise:10 --overwrite --device cpu --threads 1"));
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    // The output is opened once the input has been looked at.
    let has_output = || {
        let handles = std::fs::read_dir(format!("/proc/{}/fd", child.id())).unwrap().flatten();
        handles
            .filter(|handle| handle.path().read_link().is_ok_and(|file| file.starts_with(folder.path(""))))
            .count()
            > 1
    };
    assert!((0..30_000).inspect(|_| std::thread::sleep(Duration::from_millis(1))).any(|_| has_output()));
    signal(&child, "STOP");
    meanwhile();
    signal(&child, "CONT");
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn an_input_that_vanishes_still_gives_its_result_with_a_warning() {
    let folder = Folder::new();
    let (status, message) =
        with_input_disturbed(&folder, "out.ppm", || std::fs::remove_file(folder.path("in.ppm")).unwrap());
    assert!(status == Some(0) && message.contains("in.ppm: it was moved, removed"), "{message}");
    assert_eq!(folder.names(), ["out.ppm"]);
}

#[test]
fn a_newer_save_of_the_input_is_not_overwritten() {
    let folder = Folder::new();
    let (status, message) = with_input_disturbed(&folder, "in.ppm", || {
        folder.write("saving", "precious");
        std::fs::rename(folder.path("saving"), folder.path("in.ppm")).unwrap();
    });
    assert!(status == Some(1) && message.contains("it was kept"), "{message}");
    assert_eq!((folder.names().len(), folder.read("in.ppm")), (1, b"precious".into()));
}

#[test]
fn a_trace_never_replaces_the_output() {
    let folder = Folder::new();
    folder.noise("in.ppm", 9, 9);
    assert!(folder.run("run in.ppm out.ppm --trace out.ppm", 2).stderr.contains("not a trace"));
    assert_eq!(folder.read("out.ppm"), folder.read("in.ppm"));
}

#[test]
fn a_full_output_or_scratch_disk_is_named() {
    let folder = Folder::new();
    folder.noise("in.ppm", 1500, 1500);
    folder.write("old.tif", "precious");
    for (more, named) in [("invert", "old.tif"), ("rotate:90 --memory 1MiB --scratch ..", "scratch")] {
        let program = env!("CARGO_BIN_EXE_tilewright");
        let script = format!("ulimit -f 1000; exec '{program}' run in.ppm old.tif --overwrite {more}");
        let outcome = finish(Command::new("sh").args(["-c", &script]).current_dir(folder.path("")), 1);
        assert!(outcome.stderr.contains(named), "{}", outcome.stderr);
        assert_nothing_lost(&folder);
    }
}

#[test]
fn an_output_that_cannot_fit_is_refused_before_it_starts() {
    let folder = Folder::new();
    folder.noise("in.ppm", 9, 9);
    // 12 TB. The limit on file size keeps the disk safe if the job does start.
    let program = env!("CARGO_BIN_EXE_tilewright");
    let script = format!("ulimit -f 1000; exec '{program}' run in.ppm out.pfm resize:width=1000000");
    let message = finish(Command::new("sh").args(["-c", &script]).current_dir(folder.path("")), 1).stderr;
    assert!(message.contains("out.pfm") && message.contains("11 TiB"), "{message}");
    assert_eq!(folder.names(), ["in.ppm"]);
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

#[test]
fn a_refused_argument_cannot_steer_the_terminal() {
    let message = Folder::new().run("devices a\rb.tif", 2).stderr;
    assert!(!message.contains('\r') && message.contains("a\\rb.tif"), "{message}");
}
