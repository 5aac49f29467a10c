//! Failures, pause and cancel, shards, and watching.

use std::fs;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::folders::{BatchFolders, failure, outcome, resources};
use crate::base::control::Control;
use crate::base::error::Kind;
use crate::batch::plan::scan;
use crate::batch::run::scheduler::{files_in_flight, runs_alone};
use crate::batch::run::settle::{SETTLE_TIME, SettleTracker};
use crate::batch::run::watch::watch;
use crate::batch::{Conflict, WatchEvent};

#[test]
fn a_file_that_is_cut_or_gone_costs_only_itself() {
    let folders = BatchFolders::with(&["a.png", "b.png", "c.png", "d.png"]);
    let (batch, whole) = (folders.plan(), fs::read(folders.path("in/a.png")).unwrap());
    fs::write(folders.path("in/a.png"), &whole[..whole.len() - 20]).unwrap();
    fs::remove_file(folders.path("in/c.png")).unwrap();
    batch.run(&resources()).unwrap();
    assert_eq!(outcome(&batch), "a.png failed, b.png done, c.png failed, d.png done");
    let gone = failure(&batch, 2);
    assert_eq!((gone.kind, gone.file), (Kind::Io, Some(folders.path("in/c.png"))));
    assert_eq!(folders.files("out"), ["b.png", "d.png"]);
    assert_eq!(batch.totals().phrases(), ["2 done", "2 failed"]);
}

#[test]
fn a_failure_leaves_no_empty_folder_of_its_own_making() {
    let mut folders = BatchFolders::with(&["good/a.png", "new/deep/a.png", "old/a.png"]);
    folders.options.recursive = true;
    fs::create_dir_all(folders.path("out/old")).unwrap();
    // Damage to the pixels shows only once the output has been started.
    for path in ["in/new/deep/a.png", "in/old/a.png"].map(|name| folders.path(name)) {
        let mut bytes = fs::read(&path).unwrap();
        let pixels = memchr::memmem::find(&bytes, b"IDAT").unwrap() + 4;
        bytes[pixels..pixels + 2].fill(0xff);
        fs::write(&path, bytes).unwrap();
    }
    let batch = folders.plan();
    assert_eq!(batch.totals().planned, 3);
    batch.run(&resources()).unwrap();
    assert_eq!(outcome(&batch), "good/a.png done, new/deep/a.png failed, old/a.png failed");
    assert_eq!(["out/new", "out/old"].map(|name| folders.path(name).exists()), [false, true]);
}

#[test]
fn a_pause_starts_nothing_and_a_cancel_leaves_the_rest_planned() {
    let folders = BatchFolders::with(&["a.png", "b.png"]);
    let (batch, resources) = (folders.plan(), resources());
    resources.workspace.control.set_paused(true);
    std::thread::scope(|scope| {
        let running = scope.spawn(|| batch.run(&resources));
        std::thread::sleep(Duration::from_millis(100));
        resources.workspace.control.cancel();
        assert_eq!(running.join().unwrap().unwrap_err().kind, Kind::Cancelled);
    });
    assert_eq!((outcome(&batch), folders.files("out").len()), ("a.png planned, b.png planned".into(), 0));
}

#[test]
fn small_files_share_the_budget_and_huge_ones_run_alone() {
    assert_eq!(
        [files_in_flight(8, 4 << 30, 99), files_in_flight(8, 64 << 20, 99), files_in_flight(8, 1, 99)],
        [9, 2, 1]
    );
    assert_eq!([files_in_flight(1, 4 << 30, 99), files_in_flight(8, 4 << 30, 3)], [1, 3]);
    let mut folders = BatchFolders::with(&["a.png"]);
    let mut is_alone = |width: usize, format: &str| {
        folders.set_steps(&[&format!("resize:width={width}")]);
        folders.options.format = Some(format.into());
        runs_alone(&folders.plan().items[0], 32 << 20)
    };
    assert_eq!([is_alone(4000, "tif"), is_alone(4000, "webp"), is_alone(20_000, "tif")], [false, true, true]);
}

#[test]
fn shards_at_once_do_each_file_once_under_the_names_of_a_whole_run() {
    let names: Vec<String> =
        (0..12).flat_map(|stem| ["png", "tif"].map(|end| format!("{stem}.{end}"))).collect();
    let mut folders = BatchFolders::with(&names.iter().map(String::as_str).collect::<Vec<_>>());
    folders.options.format = Some("bmp".into());
    folders.options.on_conflict = Conflict::Rename;
    let expected = outcome(&folders.plan()).replace("planned", "unchanged");
    let shards = ["1/3", "2/3", "3/3"].map(|shard| {
        folders.options.shard = Some(shard.parse().unwrap());
        folders.plan()
    });
    std::thread::scope(|scope| {
        for shard in &shards {
            scope.spawn(|| shard.run(&resources()).unwrap());
        }
    });
    assert_eq!(shards.iter().map(|shard| shard.totals().done).sum::<usize>(), 24);
    folders.options.shard = None;
    assert_eq!(folders.run(), expected);
}

#[test]
fn a_file_is_whole_once_it_has_stopped_changing() {
    let folders = BatchFolders::with(&["a.png", "b.png"]);
    let mut tracker = SettleTracker::default();
    let start = Instant::now();
    let mut whole_at = |now| {
        let listing = scan::scan(&folders.options, &Control::new()).unwrap();
        tracker.observe(&listing, now);
        [0, 1].map(|index| tracker.has_settled(&listing[index], now))
    };
    assert_eq!(whole_at(start), [false, false]);
    fs::write(folders.path("in/b.png"), "grown").unwrap();
    assert_eq!(whole_at(start + SETTLE_TIME), [true, false]);
    assert_eq!(whole_at(start + 2 * SETTLE_TIME), [true, true]);
}

#[test]
fn a_watch_takes_new_files_and_a_cut_one_once_it_is_mended() {
    let folders = BatchFolders::with(&["a.png", "b.png"]);
    let whole = fs::read(folders.path("in/b.png")).unwrap();
    fs::write(folders.path("in/b.png"), &whole[..whole.len() - 20]).unwrap();
    let options = Arc::new(folders.options.clone());
    let resources = resources();
    let (sender, rounds) = mpsc::channel();
    let control = resources.workspace.control.clone();
    let watching = std::thread::spawn(move || {
        watch(&options, &resources, |event| {
            if let WatchEvent::Finished(batch) = event {
                sender.send(outcome(batch)).unwrap();
            }
        })
    });
    let wait_for =
        |expected: &str| while rounds.recv_timeout(Duration::from_secs(60)).unwrap() != expected {};
    wait_for("a.png done, b.png failed");
    fs::write(folders.path("in/b.png"), whole).unwrap();
    folders.paint("in/c.png", 30);
    wait_for("a.png done, b.png done, c.png done");
    control.cancel();
    assert_eq!(watching.join().unwrap().unwrap_err().kind, Kind::Cancelled);
}
