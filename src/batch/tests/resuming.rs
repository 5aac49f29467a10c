//! Running again: after a change, after a kill at any point, and with damaged records.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use super::folders::{BatchFolders, failure, outcome, resources};
use crate::base::control::Control;
use crate::base::error::Kind;
use crate::base::warning::Topic;
use crate::batch::records::cleanup::MOST_JOURNALS;
use crate::batch::records::index::Records;
use crate::batch::records::journal::Journal;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::run::output;
use crate::batch::{Conflict, Preflight};

const VERSION_1: &str = include_str!("../../../tests/fixtures/batch-v1.records");
const VERSION_2: &str = include_str!("../../../tests/fixtures/batch-v2.records");

/// Makes the first file, and stops dead after this many of the four steps.
fn make_until(folders: &BatchFolders, steps: usize) {
    let (batch, resources, journal) = (folders.plan(), resources(), Journal::new(&folders.options.folder));
    let input = output::OpenInput::of(&batch.items[0], 1).unwrap();
    let written = output::write(&batch, &batch.items[0], &input, &resources).unwrap();
    if steps > 1 {
        written.record(&journal).unwrap();
    }
    if steps > 2 {
        let mut named = written.name().unwrap();
        if steps > 3 {
            named.record_again(&journal);
        }
    }
}

#[test]
fn a_stop_between_any_two_steps_is_made_good() {
    for steps in 1..=4 {
        for case in ["new", "replacing", "renaming"] {
            let mut folders = BatchFolders::with(&["a.png", "b.png"]);
            let mut name = "a.png";
            let mut files = vec!["a.png", "b.png"];
            if case == "replacing" {
                folders.set_steps(&["flip"]);
                folders.run();
                folders.set_steps(&["invert"]);
            } else if case == "renaming" {
                folders.paint("out/a.png", 1);
                folders.options.on_conflict = Conflict::Rename;
                name = "a-2.png";
                files = vec!["a-2.png", "a.png", "b.png"];
            }
            make_until(&folders, steps);
            let status = if steps > 2 { "unchanged" } else { "done" };
            assert_eq!(folders.run(), format!("{name} {status}, b.png done"), "{case}, {steps} steps");
            assert_eq!(folders.files("out"), files);
            assert_eq!([folders.grey(&format!("out/{name}")), folders.grey("out/b.png")], [245, 235]);
            assert_eq!(folders.run(), format!("{name} unchanged, b.png unchanged"));
        }
    }
}

#[test]
fn a_recorded_output_that_never_came_leaves_the_old_one_good() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.run();
    folders.set_steps(&["flip"]);
    make_until(&folders, 2);
    folders.set_steps(&["invert"]);
    assert_eq!(folders.run(), "a.png unchanged");
}

#[test]
fn a_journal_torn_at_any_byte_is_not_damage() {
    let folders = BatchFolders::with(&["a.png"]);
    make_until(&folders, 4);
    let (path, whole) = (&folders.journals()[0], fs::read(&folders.journals()[0]).unwrap());
    let recorded = whole.split_inclusive(|&byte| byte == b'\n').take(2).map(<[u8]>::len).sum();
    for length in (0..=whole.len()).rev() {
        // The output takes its name only after its first record is whole.
        if length + 1 == recorded {
            fs::remove_file(folders.path("out/a.png")).unwrap();
        }
        fs::write(path, &whole[..length]).unwrap();
        let batch = folders.plan();
        assert_eq!(outcome(&batch), if length < recorded { "a.png planned" } else { "a.png unchanged" });
        assert!(batch.warnings.is_empty(), "{length} bytes");
    }
}

#[test]
fn a_stop_between_deepzooms_folder_and_file_is_made_good() {
    let mut folders = BatchFolders::with(&["a.png", "b.png"]);
    folders.options.format = Some("dzi".into());
    fs::create_dir_all(folders.path("out/b_files/0")).unwrap();
    assert_eq!(folders.run(), "a.dzi done, b.dzi failed");
    fs::remove_file(folders.path("out/a.dzi")).unwrap();
    assert_eq!(folders.run(), "a.dzi done, b.dzi failed");
}

#[test]
fn a_deepzoom_output_that_lacks_tiles_is_made_again() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.set_steps(&["resize:width=600"]);
    folders.options.format = Some("dzi".into());
    folders.run();
    let whole = folders.files("out");
    for part in ["a_files/10/2_1.jpeg", "a_files/0", "a_files"] {
        assert_eq!(folders.run(), "a.dzi unchanged");
        let path = folders.path(&format!("out/{part}"));
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        assert_eq!(folders.run(), "a.dzi done", "{part}");
        assert_eq!(folders.files("out"), whole);
    }
}

#[test]
fn a_copy_that_rounds_times_resumes() {
    for (tick, rounds_up) in
        // On NTFS the first would leave every time as it is.
        [(100, false), (10_000_000, false), (1_000_000_000, false), (2_000_000_000, true)]
                .into_iter()
                .skip(cfg!(windows).into())
    {
        let folders = BatchFolders::with(&["a.bmp", "b.bmp"]);
        folders.run();
        for name in ["in/a.bmp", "out/a.bmp", "in/b.bmp"] {
            let date = folders.path(name).metadata().unwrap().modified().unwrap();
            let exact = date.duration_since(UNIX_EPOCH).unwrap().as_nanos() as u64;
            let rounded = if rounds_up { exact.next_multiple_of(tick) } else { exact / tick * tick };
            if name == "in/b.bmp" {
                folders.paint(name, 77);
            }
            let file = File::options().write(true).open(folders.path(name)).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_nanos(rounded)).unwrap();
        }
        assert_eq!(folders.run(), "a.bmp unchanged, b.bmp done", "{tick} ns");
    }
}

/// SMB would refuse to let another run read a locked journal.
#[test]
fn a_journal_in_use_is_not_itself_locked() {
    let folders = BatchFolders::with(&["a.png"]);
    let living = Journal::new(&folders.options.folder);
    folders.plan().run_into(&living, &resources()).unwrap();
    File::open(&folders.journals()[0]).unwrap().try_lock().unwrap();
    drop(living);
    assert_eq!(folders.files("out/.tilewright").len(), 1);
}

#[test]
fn what_a_kill_left_is_cleared() {
    let folders = BatchFolders::with(&["a.png"]);
    fs::create_dir(folders.path("out")).unwrap();
    fs::write(folders.path("out/.tilewright-x1y2z3.part"), "half a picture").unwrap();
    folders.run();
    assert_eq!(folders.files("out"), ["a.png"]);
}

#[test]
fn only_what_changed_is_done_again() {
    let mut folders = BatchFolders::with(&["a.png", "b.png", "c.png", "d.png"]);
    folders.run();
    folders.paint("in/b.png", 99);
    fs::remove_file(folders.path("out/c.png")).unwrap();
    folders.paint("out/d.png", 7);
    assert_eq!(folders.run(), "a.png unchanged, b.png done, c.png done, d.png failed");
    let error = failure(&folders.plan(), 3);
    assert_eq!(error.kind, Kind::NameTaken);
    assert!(error.cause.contains("was changed"), "the user is told why: {error}");
    folders.options.recipe.output.dpi = Some(300.0);
    assert_eq!(folders.run(), "a.png done, b.png done, c.png done, d.png failed");
    assert_eq!([folders.grey("out/b.png"), folders.grey("out/d.png")], [156, 7]);
}

#[cfg(unix)]
#[test]
fn an_edit_that_keeps_size_and_date_is_noticed() {
    let folders = BatchFolders::with(&["a.bmp", "b.bmp"]);
    folders.run();
    for name in ["in/a.bmp", "out/b.bmp"] {
        let date = folders.path(name).metadata().unwrap().modified().unwrap();
        // The file system's clock moves in steps of a few milliseconds.
        std::thread::sleep(Duration::from_millis(20));
        folders.paint(name, 77);
        File::open(folders.path(name)).unwrap().set_modified(date).unwrap();
    }
    assert_eq!(folders.run(), "a.bmp done, b.bmp failed");
}

#[test]
fn moved_folders_resume_but_another_roll_is_a_conflict() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.run();
    fs::rename(folders.path("in"), folders.path("roll-1")).unwrap();
    fs::rename(folders.path("out"), folders.path("done")).unwrap();
    folders.options.sources = vec![folders.path("roll-1")];
    folders.options.folder = folders.path("done");
    assert_eq!(folders.run(), "a.png unchanged");

    folders.paint("roll-2/a.png", 50);
    folders.options.sources = vec![folders.path("roll-2")];
    assert_eq!(folders.run(), "a.png failed");
    assert_eq!(folders.grey("done/a.png"), 245);
}

#[test]
fn damaged_records_are_set_aside_and_the_sound_ones_kept() {
    let folders = BatchFolders::with(&["a.png", "b.png"]);
    folders.run();
    let path = &folders.journals()[0];
    let damaged = fs::read_to_string(path).unwrap().replace("b.png", "b\0png");
    fs::write(path, &damaged).unwrap();

    assert_eq!(folders.plan().warnings[0].topic, Topic::Damage);
    assert!(path.exists(), "a plan changes nothing");
    assert_eq!(folders.run(), "a.png unchanged, b.png failed");
    assert_eq!(fs::read_to_string(path.with_extension("damaged")).unwrap(), damaged);
    let after = folders.plan();
    assert_eq!((outcome(&after), after.warnings.len()), ("a.png unchanged, b.png failed".into(), 0));
}

#[test]
fn no_mutation_of_the_records_lets_a_foreign_file_be_replaced() {
    let folders = BatchFolders::with(&["a.png"]);
    folders.run();
    folders.paint("out/a.png", 7);
    let (path, whole) = (&folders.journals()[0], fs::read(&folders.journals()[0]).unwrap());
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..300 {
        let mut bytes = whole.clone();
        let at = random.usize(..bytes.len() - 8);
        let noise: Vec<u8> = (0..random.usize(..8)).map(|_| random.u8(..)).collect();
        bytes.splice(at..at + random.usize(..8), noise);
        fs::write(path, bytes).unwrap();
        match Preflight::default().plan(&folders.options.clone().into(), &Control::new()) {
            Ok(batch) => assert_eq!(outcome(&batch), "a.png failed"),
            Err(error) => assert_eq!(error.kind, Kind::Unsupported),
        }
    }
}

#[test]
fn journals_are_merged_but_not_one_in_use() {
    let folders = BatchFolders::with(&["a.png", "b.png"]);
    let living = Journal::new(&folders.options.folder);
    folders.plan().run_into(&living, &resources()).unwrap();
    let first = folders.journals().remove(0);
    for grey in 0..3 * MOST_JOURNALS as u8 {
        folders.paint("in/b.png", grey);
        assert_eq!(folders.run(), "a.png unchanged, b.png done");
        assert!(first.exists() && folders.journals().len() <= MOST_JOURNALS + 1);
    }
}

#[cfg(unix)]
#[test]
fn a_run_whose_output_folder_was_taken_away_keeps_records_in_the_new_one() {
    let folders = BatchFolders::with(&["a.png"]);
    let living = Journal::new(&folders.options.folder);
    folders.plan().run_into(&living, &resources()).unwrap();
    fs::rename(folders.path("out"), folders.path("delivered")).unwrap();
    folders.plan().run_into(&living, &resources()).unwrap();
    assert_eq!(folders.run(), "a.png unchanged");
}

#[test]
fn records_of_each_version_are_read_and_later_ones_refused() {
    assert_resumes_from(VERSION_1);
    assert_resumes_from(VERSION_2);
}

#[test]
fn version_2_records_keep_their_meaning() {
    let folders = BatchFolders::with(&[]);
    fs::create_dir_all(folders.path("out/.tilewright")).unwrap();
    fs::write(folders.path("out/.tilewright/1.records"), VERSION_2).unwrap();
    let records = Records::load(&folders.options.folder, LetterCase::Matters).unwrap();
    let [a, b] = ["a.pgm", "b-2.pgm"].map(|name| records.of(name.as_ref()).last().unwrap());
    assert_eq!([a.captured.as_deref(), b.captured.as_deref()], [Some("2023:11:14 22:13:20"), Some("")]);
    assert_eq!([records.saw_source_gone(a), records.saw_source_gone(b)], [false, true]);
}

fn assert_resumes_from(fixture: &str) {
    let mut folders = BatchFolders::with(&[]);
    fs::create_dir_all(folders.path("out/.tilewright")).unwrap();
    let (source, output) = (b"P5 2 1 255\n\x10\x20", b"P5 2 1 255\n\xef\xdf");
    for (name, bytes) in
        [("in/a.pgm", source), ("in/b.pgm", source), ("out/a.pgm", output), ("out/b-2.pgm", output)]
    {
        fs::write(folders.path(name), bytes).unwrap();
        let file = File::options().write(true).open(folders.path(name)).unwrap();
        file.set_modified(UNIX_EPOCH + Duration::from_secs(1_700_000_000)).unwrap();
    }
    fs::write(folders.path("out/.tilewright/1.records"), fixture).unwrap();
    folders.set_steps(&["blur:3", "invert"]);
    folders.options.recipe.output.write.quality = Some(85);
    assert_eq!(folders.run(), "a.pgm unchanged, b-2.pgm unchanged");

    fs::write(folders.path("out/.tilewright/2.records"), VERSION_2.replace("version 2", "version 3"))
        .unwrap();
    let refusal = Preflight::default().plan(&folders.options.into(), &Control::new()).err().unwrap();
    assert_eq!(refusal.kind, Kind::Unsupported);
}
