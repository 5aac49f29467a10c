//! `tilewright batch`.

use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

#[cfg(unix)]
use crate::support::finish;
use crate::support::{Folder, inverted};

/// With `in/0.ppm` and so on, all alike. Returns their samples too.
fn roll(count: usize, side: usize) -> (Folder, Vec<u8>) {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    let samples =
        (0..count).map(|number| folder.noise(&format!("in/{number}.ppm"), side, side)).collect::<Vec<_>>();
    (folder, samples[0].clone())
}

fn statuses(folder: &Folder, arguments: &str, status: i32) -> Vec<String> {
    let report = folder.run(&format!("batch in out {arguments} --json"), status).json();
    report["files"].as_array().unwrap().iter().map(|file| file["status"].as_str().unwrap().into()).collect()
}

fn start_until(folder: &Folder, arguments: &str, output: &str) -> Child {
    let child = folder.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    wait_for(folder, output);
    child
}

fn wait_for(folder: &Folder, output: &str) {
    let start = Instant::now();
    while !folder.path(output).exists() {
        assert!(start.elapsed() < Duration::from_secs(60), "{output} never came");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_dry_run_lists_the_plan_and_a_run_sums_up_its_failures() {
    let (folder, samples) = roll(2, 16);
    folder.write("in/cut.ppm", "P6 9 9 255\nx");
    let plan = folder.run("batch in out invert --name {folder}-{n:02} --dry-run", 1).stdout;
    assert!(plan.contains("in-02.ppm") && plan.contains("2 to do, 1 will fail. Needs about"), "{plan}");
    assert_eq!(folder.names(), ["in"]);

    let outcome = folder.run("batch in out invert", 1);
    assert!(outcome.stdout.starts_with("2 done, 1 failed in "), "{}", outcome.stdout);
    assert!(
        outcome.stderr.contains("cut.ppm: the ") && outcome.stderr.ends_with("1 of 3 failed\n"),
        "{}",
        outcome.stderr
    );
    assert!(folder.read("out/1.ppm").ends_with(&inverted(&samples)));
    assert_eq!(statuses(&folder, "invert --exclude CUT.*", 0), ["unchanged"; 2]);
}

#[test]
fn wrong_options_are_refused_before_anything_is_written() {
    let (folder, _) = roll(1, 16);
    for wrong in [
        "--name ../x",
        "--name {x}",
        "--format gif",
        "--shard 0/2",
        "--on-conflict ask",
        "--include [",
        "--watch --dry-run",
    ] {
        folder.run(&format!("batch in out {wrong}"), 2);
    }
    for failing in
        ["missing out", "in/0.ppm out", "in in/0.ppm", "in out --device 99", "in out --device 99 --watch"]
    {
        folder.run(&format!("batch {failing}"), 1);
    }
    assert_eq!(folder.names(), ["in"]);
}

#[cfg(unix)]
#[test]
fn names_stay_plain_text() {
    let (folder, _) = roll(1, 16);
    let name = "a\u{1b}[2J\n\"$(b)";
    folder.noise(&format!("in/{name}.ppm"), 4, 4);
    folder.write(&format!("in/{name}.png"), "damaged");
    for arguments in ["batch in out --dry-run", "batch in out"] {
        let outcome = folder.run(arguments, 1);
        let shown = outcome.stdout + &outcome.stderr;
        assert!(!shown.contains('\u{1b}') && shown.contains("a\\u{1b}[2J\\n"), "{shown}");
    }
    let report = folder.run("batch in out --json", 1).json();
    assert_eq!(report["files"][2]["output"], format!("out/{name}.ppm"));
    assert_eq!(report["files"][2]["status"], "unchanged");
}

#[test]
fn kills_at_any_moment_end_in_exactly_the_right_files() {
    let (folder, samples) = roll(40, 200);
    for reached in [1, 9, 17, 25] {
        let mut child = start_until(&folder, "batch in out invert", &format!("out/{reached}.ppm"));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let last = statuses(&folder, "invert", 0);
    assert!(last.iter().filter(|status| *status == "unchanged").count() >= 4, "{last:?}");
    assert_eq!(folder.path("out").read_dir().unwrap().count(), 41, "the outputs and the records");
    assert!((0..40).all(|number| folder.read(&format!("out/{number}.ppm")).ends_with(&inverted(&samples))));
}

#[test]
fn paths_may_be_longer_than_the_old_limit_of_windows() {
    let (folder, samples) = roll(1, 16);
    let deep = vec!["d".repeat(60); 5].join("/");
    folder.run(&format!("batch in {deep} invert"), 0);
    for output in ["a.tif", "a.dzi", "a.tif --overwrite", "a.dzi --overwrite"] {
        folder.run(&format!("run {deep}/0.ppm {deep}/{output} --scratch {deep}"), 0);
    }
    assert_eq!(folder.pixels(&format!("{deep}/a.tif")), inverted(&samples));
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_watch_with_its_report() {
    let (folder, _) = roll(1, 16);
    let child = start_until(&folder, "batch in out invert --watch --json", "out/0.ppm");
    finish(std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]), 0);
    let output = child.wait_with_output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), report["files"][0]["status"].as_str()), (Some(130), Some("done")));
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_records_as_they_were() {
    let (folder, _) = roll(1, 16);
    folder.run("batch in out", 0);
    let journals = || -> Vec<_> {
        folder.path("out/.tilewright").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    };
    let before = journals();
    // The sound lines of a damaged journal are copied to a new one.
    std::fs::write(&before[0], std::fs::read_to_string(&before[0]).unwrap() + "damage\n").unwrap();
    let script =
        format!("trap '' XFSZ; ulimit -f 0; exec '{}' batch in out", env!("CARGO_BIN_EXE_tilewright"));
    finish(std::process::Command::new("sh").args(["-c", &script]).current_dir(folder.path("")), 1);
    assert_eq!(journals(), before);
}

#[cfg(unix)]
#[test]
fn under_nohup_a_batch_outlives_its_terminal() {
    let (folder, _) = roll(1, 16);
    let mut nohup = std::process::Command::new("nohup");
    nohup.args([env!("CARGO_BIN_EXE_tilewright"), "batch", "in", "out", "--watch", "--device", "cpu"]);
    nohup.current_dir(folder.path("")).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = nohup.spawn().unwrap();
    wait_for(&folder, "out/0.ppm");
    finish(std::process::Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]), 0);
    folder.noise("in/1.ppm", 16, 16);
    wait_for(&folder, "out/1.ppm");
    child.kill().unwrap();
    child.wait().unwrap();
}

#[cfg(unix)]
#[test]
fn gnu_parallel_shares_a_folder_among_shards() {
    let (folder, _) = roll(30, 16);
    let mut parallel = std::process::Command::new("parallel");
    parallel.current_dir(folder.path("")).env("PARALLEL_HOME", folder.path("")).stdin(Stdio::null());
    parallel.args(["--will-cite", "-j4", "-q", env!("CARGO_BIN_EXE_tilewright")]);
    parallel.args("batch in out invert --json --shard {}/4 ::: 1 2 3 4".split(' '));
    let printed = finish(&mut parallel, 0).stdout;
    let mut done = 0;
    for report in serde_json::Deserializer::from_str(&printed).into_iter::<serde_json::Value>() {
        done += report.unwrap()["files"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|file| file["status"] == "done")
            .count();
    }
    assert_eq!(done, 30);
    assert_eq!(statuses(&folder, "invert", 0), ["unchanged"; 30]);
}

#[test]
fn files_in_flight_share_one_small_device() {
    let (folder, samples) = roll(8, 600);
    let arguments = "batch in out invert --device opencl --max-alloc 256KiB --device-memory 4MiB --threads 3";
    assert_eq!(folder.run(arguments, 0).stderr, "", "no file fell back to the CPU");
    assert!((0..8).all(|number| folder.read(&format!("out/{number}.ppm")).ends_with(&inverted(&samples))));
}

#[test]
fn a_dry_run_knows_that_noise_takes_more_room_than_a_smooth_picture() {
    for (steps, format) in [("invert", "jpg"), ("blur:9", "jpg"), ("invert", "png"), ("blur:9", "tif")] {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("in")).unwrap();
        folder.noise("in/a.ppm", 1300, 900);
        let line = format!("batch in out {steps} --format {format} --json");
        let estimate = folder.run(&format!("{line} --dry-run"), 0).json()["needed_bytes"].as_f64().unwrap();
        folder.run(&line, 0);
        let ratio = estimate / folder.read(&format!("out/a.{format}")).len() as f64;
        assert!((0.8..1.25).contains(&ratio), "{steps} as {format}: {ratio}");
    }
}
