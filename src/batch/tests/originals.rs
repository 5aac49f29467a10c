//! What a batch must not lose: its sources, and the outputs of pictures whose names are used again.

use std::fs;

use super::folders::{BatchFolders, failure, outcome};
use crate::base::error::Kind;
use crate::base::geometry::Size;
use crate::batch::Conflict;
use crate::batch::records::cleanup::MOST_JOURNALS;
use crate::codec::{Metadata, WriteOptions};
use crate::testing::files;

/// Writes a flat picture that was taken on this day of a month.
fn shoot(folders: &BatchFolders, name: &str, grey: u8, day: u8) {
    // A directory whose one tag leads to another, whose one tag is the time of capture.
    let mut exif = b"II*\0\x08\0\0\0\x01\0\x69\x87\x04\0\x01\0\0\0\x1a\0\0\0\0\0\0\0".to_vec();
    exif.extend(b"\x01\0\x03\x90\x02\0\x14\0\0\0\x2c\0\0\0\0\0\0\0");
    exif.extend(format!("2026:05:{day:02} 12:00:00\0").bytes());
    let mut metadata = Metadata::default();
    metadata.set_exif(&exif);
    let pixels = files::painted(Size::new(12, 8), |_, _| [grey; 3]);
    files::write(&folders.path(name), pixels, &metadata, &WriteOptions::default());
}

#[test]
fn a_name_that_was_seen_gone_is_a_new_pictures() {
    for (on_conflict, expected, grey) in [
        (Conflict::Fail, "a.png failed", 245),
        (Conflict::Skip, "a.png skipped", 245),
        (Conflict::Rename, "a-2.png done", 245),
        (Conflict::Overwrite, "a.png done", 205),
    ] {
        let mut folders = BatchFolders::with(&["a.png"]);
        folders.options.on_conflict = on_conflict;
        folders.run();
        fs::remove_file(folders.path("in/a.png")).unwrap();
        folders.run();
        folders.paint("in/a.png", 50);
        assert_eq!(folders.run(), expected);
        assert_eq!(folders.run(), expected.replace("done", "unchanged"));
        assert_eq!(folders.grey("out/a.png"), grey);
    }
}

#[test]
fn a_departure_is_recorded_once_and_survives_merging() {
    let folders = BatchFolders::with(&["a.png", "b.png"]);
    folders.run();
    fs::remove_file(folders.path("in/a.png")).unwrap();
    folders.run();
    folders.run();
    assert_eq!(folders.journals().len(), 2);
    for grey in 0..2 * MOST_JOURNALS as u8 {
        folders.paint("in/b.png", grey);
        folders.run();
    }
    folders.paint("in/a.png", 50);
    assert_eq!(folders.run(), "a.png failed, b.png unchanged");
}

#[test]
fn a_source_that_comes_back_or_was_only_left_out_is_the_same_picture() {
    let mut folders = BatchFolders::with(&["a.png", "b.png"]);
    folders.run();
    fs::rename(folders.path("in/a.png"), folders.path("away.png")).unwrap();
    folders.options.exclude = vec!["b.*".parse().unwrap()];
    folders.run();
    fs::rename(folders.path("away.png"), folders.path("in/a.png")).unwrap();
    folders.options.exclude.clear();
    folders.paint("in/b.png", 50);
    assert_eq!(folders.run(), "a.png unchanged, b.png done");
}

#[test]
fn another_capture_time_is_a_new_picture_and_the_same_one_an_edit() {
    let mut folders = BatchFolders::with(&[]);
    folders.options.recipe.output.strip = true;
    shoot(&folders, "in/a.png", 10, 1);
    folders.run();
    shoot(&folders, "in/a.png", 20, 1);
    assert_eq!(folders.run(), "a.png done");
    shoot(&folders, "in/a.png", 30, 2);
    assert_eq!(failure(&folders.plan(), 0).kind, Kind::NameTaken);
    folders.options.on_conflict = Conflict::Rename;
    assert_eq!(folders.run(), "a-2.png done");
    assert_eq!([folders.grey("out/a.png"), folders.grey("out/a-2.png")], [235, 225]);
}

#[test]
fn shifting_numbers_do_not_replace_an_earlier_pictures_output() {
    let mut folders = BatchFolders::with(&[]);
    folders.options.name = "{n}".parse().unwrap();
    shoot(&folders, "in/b.png", 10, 1);
    folders.run();
    shoot(&folders, "in/a.png", 20, 2);
    shoot(&folders, "in/b.png", 30, 2);
    assert_eq!(folders.run(), "1.png failed, 2.png done");
    assert_eq!(folders.grey("out/1.png"), 245);
}

#[test]
fn a_source_among_old_tiles_is_kept() {
    for source in ["a_files/1/0_0.png", "a_files/1/master.png"] {
        let mut folders = BatchFolders::with(&["a.png", source]);
        folders.options.folder = folders.path("in");
        folders.options.recursive = true;
        folders.options.format = Some("dzi".into());
        folders.options.on_conflict = Conflict::Overwrite;
        assert!(folders.run().starts_with("a.dzi failed"), "{source}");
        assert_eq!(folders.grey(&format!("in/{source}")), 20);
    }
}

#[test]
fn a_picture_in_an_unread_format_is_skipped_and_takes_no_number() {
    let mut folders = BatchFolders::with(&["b.png"]);
    folders.options.name = "{n}".parse().unwrap();
    fs::write(folders.path("in/a.XCF"), "gimp xcf v011").unwrap();
    fs::write(folders.path("in/a.txt"), "notes").unwrap();
    assert_eq!(outcome(&folders.plan()), "1.png planned, a.XCF skipped");
    assert_eq!(folders.run(), "1.png done, a.XCF skipped");
}
