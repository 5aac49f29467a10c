//! Which files are taken, what they are called, and what may be replaced.

use std::fs;
use std::sync::Arc;

use super::folders::{BatchFolders, failure, outcome, resources};
use crate::base::control::Control;
use crate::base::error::Kind;
use crate::batch::plan::scan;
use crate::batch::records::letter_case::LetterCase;
use crate::batch::{Conflict, Preflight};

#[test]
fn pictures_are_told_by_name_or_content_and_mirrored() {
    let mut folders =
        BatchFolders::with(&["f10.png", "F2.TIF", "sub/v1.2.bmp", ".hidden/a.png", "._a.png", "x.png"]);
    for copy in ["in/scan.001", "in/png.jpg", "in/late.png.part"] {
        fs::copy(folders.path("in/x.png"), folders.path(copy)).unwrap();
    }
    fs::write(folders.path("in/notes.txt"), "BM is not a bitmap").unwrap();
    fs::write(folders.path("in/empty.jpg"), "").unwrap();
    fs::write(folders.path("in/raw.raf"), "FUJIFILMCCD-RAW 0201").unwrap();
    folders.options.exclude = vec!["X.*".parse().unwrap()];
    let top = "empty.jpg failed, F2.TIF planned, f10.png planned, png.png planned, raw.tif failed, scan.001.png planned";
    assert_eq!(outcome(&folders.plan()), top);
    assert!(!folders.path("out").exists());
    folders.options.recursive = true;
    folders.options.include = vec!["*.tif".parse().unwrap(), "sub".parse().unwrap()];
    assert_eq!(folders.run(), "F2.TIF done, sub/v1.2.bmp done");
}

#[test]
fn several_sources_keep_their_folders_names() {
    let mut folders = BatchFolders::with(&["one/a.png", "two/a.png", "b.png"]);
    folders.options.sources =
        ["in/two", "in/b.png", "in/one", "in/b.png", "in/gone.png"].map(|name| folders.path(name)).into();
    assert_eq!(folders.run(), "b.png done, gone.png failed, one/a.png done, two/a.png done");
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_never_in_circles_or_into_the_outputs() {
    let mut folders = BatchFolders::with(&["z/a.png"]);
    folders.paint("elsewhere/b.png", 1);
    folders.paint("neighbour/c.png", 1);
    folders.options.recursive = true;
    for (link, target) in [
        ("in/alias", "z"),
        ("in/z/loop", ".."),
        ("in/up", ".."),
        ("in/far", "../elsewhere"),
        ("in/results", "../out"),
        ("in/self.png", "self.png"),
    ] {
        std::os::unix::fs::symlink(target, folders.path(link)).unwrap();
    }
    assert_eq!(folders.run(), "self.png failed, far/b.png done, z/a.png done");
    assert_eq!(folders.run(), "self.png failed, far/b.png unchanged, z/a.png unchanged");
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_unicode_resume_too() {
    use std::os::unix::ffi::OsStrExt;
    let folders = BatchFolders::with(&["a.png"]);
    let name = std::ffi::OsStr::from_bytes(b"\xe9t\xe9\n.png");
    fs::rename(folders.path("in/a.png"), folders.path("in").join(name)).unwrap();
    assert!(folders.run().ends_with("done") && folders.run().ends_with("unchanged"));
    assert!(folders.path("out").join(name).exists());
}

#[test]
fn each_policy_for_a_foreign_file() {
    for (policy, first, second, grey) in [
        (Conflict::Fail, "a.png failed", "a.png failed", 7),
        (Conflict::Skip, "a.png skipped", "a.png skipped", 7),
        (Conflict::Rename, "a-2.png done", "a-2.png unchanged", 7),
        (Conflict::Overwrite, "a.png done", "a.png unchanged", 245),
    ] {
        let mut folders = BatchFolders::with(&["a.png"]);
        folders.paint("out/a.png", 7);
        folders.options.on_conflict = policy;
        assert_eq!([folders.run(), folders.run()], [first, second]);
        assert_eq!(folders.grey("out/a.png"), grey);
    }
}

#[test]
fn an_input_keeps_its_name_against_a_newcomer() {
    let mut folders = BatchFolders::with(&["a.tif"]);
    folders.options.format = Some("bmp".into());
    folders.options.on_conflict = Conflict::Overwrite;
    folders.run();
    folders.paint("in/a.png", 20);
    folders.paint("in/a-2.qoi", 30);
    assert_eq!(outcome(&folders.plan()), "a-2.bmp planned, a.bmp failed, a.bmp unchanged");
    let error = failure(&folders.plan(), 1);
    assert_eq!(error.kind, Kind::NameTaken);
    assert!(error.cause.contains("a.tif"), "the other input is named: {error}");
    folders.options.on_conflict = Conflict::Rename;
    assert_eq!(folders.run(), "a-2.bmp done, a-3.bmp done, a.bmp unchanged");
    assert_eq!(["a", "a-2", "a-3"].map(|stem| folders.grey(&format!("out/{stem}.bmp"))), [245, 225, 235]);
}

#[test]
fn letter_case_is_a_conflict_only_where_the_disk_ignores_it() {
    let mut folders = BatchFolders::with(&["A.png", "a.tif"]);
    folders.options.format = Some("bmp".into());
    folders.options.on_conflict = Conflict::Overwrite;
    let (options, control) = (Arc::new(folders.options.clone()), Control::new());
    let listing = scan::scan(&options, &control).unwrap();
    let plan = |case| {
        outcome(&Preflight::default().plan_listed(&options, &listing, &|_| true, case, &control).unwrap())
    };
    assert_eq!(plan(LetterCase::Matters), "A.bmp planned, a.bmp planned");
    assert_eq!(plan(LetterCase::Ignored), "A.bmp planned, a.bmp failed");
    let is_ignored = folders.path("IN").exists();
    assert_eq!(LetterCase::of_disk(&folders.path("out/new")) == LetterCase::Ignored, is_ignored);
}

#[test]
fn beside_their_sources_outputs_replace_none_and_are_not_read() {
    let mut folders = BatchFolders::with(&["a.png", "b.png"]);
    folders.options.folder = folders.path("in/../in");
    folders.options.on_conflict = Conflict::Overwrite;
    assert_eq!(folders.run(), "a.png failed, b.png failed");
    folders.options.name = "{stem}-{width}".parse().unwrap();
    folders.set_steps(&["resize:width=6"]);
    assert_eq!(folders.run(), "a-6.png done, b-6.png done");
    assert_eq!(folders.run(), "a-6.png unchanged, b-6.png unchanged");
    assert_eq!(folders.grey("in/a.png"), 10);
}

#[test]
fn deepzoom_tiles_beside_their_source_are_not_read() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.options.folder = folders.path("in");
    folders.options.format = Some("dzi".into());
    folders.options.recursive = true;
    assert_eq!([folders.run(), folders.run()], ["a.dzi done", "a.dzi unchanged"]);
}

#[cfg(unix)]
#[test]
fn a_link_to_a_source_is_not_written_through() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.options.on_conflict = Conflict::Overwrite;
    fs::create_dir(folders.path("out")).unwrap();
    std::os::unix::fs::symlink("../in/a.png", folders.path("out/a.png")).unwrap();
    assert_eq!((folders.run(), folders.grey("in/a.png")), ("a.png failed".into(), 10));
}

#[test]
fn numbers_shift_for_a_new_input_but_spare_the_output_of_one_that_is_gone() {
    let mut folders = BatchFolders::with(&["b.png", "c.png"]);
    folders.options.name = "{n}".parse().unwrap();
    folders.run();
    folders.paint("in/a.png", 5);
    assert_eq!(folders.run(), "1.png done, 2.png done, 3.png done");
    assert_eq!([1, 2, 3].map(|number| folders.grey(&format!("out/{number}.png"))), [250, 245, 235]);
    fs::remove_file(folders.path("in/a.png")).unwrap();
    assert_eq!(folders.run(), "1.png failed, 2.png failed");
    assert_eq!([1, 2, 3].map(|number| folders.grey(&format!("out/{number}.png"))), [250, 245, 235]);
}

#[test]
fn what_appears_or_is_retouched_after_the_plan_is_kept() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.run();
    folders.paint("in/b.png", 20);
    folders.set_steps(&["flip"]);
    let batch = folders.plan();
    folders.paint("out/a.png", 7);
    folders.paint("out/b.png", 7);
    batch.run(&resources()).unwrap();
    assert_eq!([failure(&batch, 0).kind, failure(&batch, 1).kind], [Kind::Changed; 2]);
    assert_eq!([folders.grey("out/a.png"), folders.grey("out/b.png")], [7, 7]);
}

#[test]
fn format_limits_and_disk_space_are_foreseen() {
    let mut folders = BatchFolders::with(&["a.png"]);
    folders.set_steps(&["resize:width=1200000"]);
    folders.options.format = Some("jpg".into());
    assert!(failure(&folders.plan(), 0).cause.contains("65,500"));
    folders.options.format = Some("ppm".into());
    let batch = folders.plan();
    assert_eq!(batch.needed_bytes / 1_000_000, 1_200_000 * 800_000 * 3 / 1_000_000);
    assert_eq!(batch.warnings.len(), usize::from(batch.free_bytes.unwrap() < batch.needed_bytes));
}
