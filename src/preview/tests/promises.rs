//! The preview's promises, checked against real exports.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::rig::{Rig, differences};
use crate::backend::{Backend, Fault, Runner};
use crate::base::error::Hint;
use crate::base::geometry::Size;
use crate::codec::{Metadata, WriteOptions};
use crate::colour::Profile;
use crate::filters::Step;
use crate::filters::tests::queries::GUIDED;
use crate::graph::Operation;
use crate::plan::{Limits, Stage, TilePlan};
use crate::preview::*;
use crate::raster::pyramid::halve;
use crate::testing::files::{grainy, painted};
use crate::testing::steps::{cpu, parse};

#[test]
fn at_100_percent_every_filter_equals_its_export() {
    let mut rig = Rig::grainy(Size::new(900, 700));
    // A conversion of the profile is undone for the screen, and a table needs a file.
    let examples = crate::filters::FILTERS.iter().filter(|filter| !["profile", "lut"].contains(&filter.name));
    let stacks = examples.map(|filter| vec![filter.example]).chain([
        vec!["rotate:3", "crop:margin=5", "negative", "auto-levels", "sharpen"],
        vec!["resize:scale=2.5", "blur:40"],
    ]);
    for stack in stacks {
        let size = rig.set_steps(&stack);
        rig.request.viewport.set_zoom(size, 1.0);
        let worst = differences(&rig.frame().after, &rig.export(), 0).into_iter().max();
        assert_eq!(worst, Some(0), "{stack:?}");
    }
}

#[test]
fn zoomed_out_it_looks_like_the_export_shrunk() {
    let mut rig = Rig::grainy(Size::new(1600, 1200));
    for stack in [&["blur:12", "exposure:0.5"][..], &["sharpen:8", "flip"], &["auto-levels"], &["denoise"]] {
        rig.set_steps(stack);
        let shrunk = (0..2).fold(rig.export(), |pixels, _| halve(pixels.shape, &pixels.bytes));
        let all = differences(&rig.frame().after, &shrunk, 2);
        let mean = all.iter().map(|&difference| f64::from(difference)).sum::<f64>() / all.len() as f64;
        assert!(mean < 1.5, "{stack:?} differs by {mean}");
    }
}

#[test]
fn only_visible_tiles_are_made_and_each_only_once() {
    let mut rig = Rig::grainy(Size::new(2000, 1500));
    let size = rig.set_steps(&["invert"]);
    rig.request.viewport.set_zoom(size, 1.0);
    let first = rig.frame();
    assert_eq!(first.after.detail.len(), 4);
    rig.set_steps(&["blur:2"]);
    rig.frame();
    rig.set_steps(&["invert"]);
    rig.request.viewport.pan(size, [-200.0, 0.0]);
    let panned = rig.frame();
    assert_eq!(panned.after.detail.len(), 6);
    assert!(first.after.detail.iter().all(|old| panned.after.detail.iter().any(|new| Arc::ptr_eq(old, new))));
}

#[test]
fn before_is_the_original_in_the_same_frame() {
    let mut rig = Rig::grainy(Size::new(300, 200));
    rig.set_steps(&["crop:x=20,y=10", "flip"]);
    let framed = rig.export();
    rig.set_steps(&["invert", "crop:x=20,y=10", "blur:3", "flip"]);
    rig.request.compare = true;
    assert!(differences(rig.frame().before.as_ref().unwrap(), &framed, 0).iter().all(|&by| by == 0));
}

#[test]
fn the_screen_gets_srgb_and_the_read_out_the_stored_values() {
    let metadata =
        Metadata { icc: Some(Profile::built_in("linear").unwrap().icc().to_vec()), ..Metadata::default() };
    let rig =
        Rig::new("in.tif", painted(Size::new(8, 8), |_, _| [55; 3]), &metadata, &WriteOptions::default());
    let frame = rig.frame();
    assert_eq!(frame.after.detail[0].texture.pixels[0].to_ne_bytes(), [128, 128, 128, 255]);
    assert_eq!(frame.scene.pixel_at([7, 7]).unwrap().unwrap()[0].round(), 55.0);
    assert_eq!(frame.histogram.channels[0][55], 64);
}

#[test]
fn the_eyedropper_sees_through_geometry_and_later_steps() {
    let halves = painted(Size::new(200, 100), |x, _| if x < 100 { [255, 0, 51] } else { [0; 3] });
    let mut rig = Rig::new("in.png", halves, &Metadata::default(), &WriteOptions::default());
    rig.set_steps(&["invert", "rotate:90", "white-balance", "grayscale"]);
    assert_eq!(rig.frame().scene.colour_reaching(2, [50.0, 20.0], 1.0).unwrap(), [0.0, 1.0, 0.8]);
}

#[test]
fn a_step_that_cannot_apply_is_named_and_the_rest_are_shown() {
    let mut rig = Rig::grainy(Size::new(100, 100));
    rig.set_steps(&["invert"]);
    let inverted = rig.export();
    rig.set_steps(&["crop:x=500", "invert"]);
    let frame = rig.frame();
    assert!(frame.scene.facts[0].problem.as_ref().unwrap().cause.contains("nothing is left"));
    assert!(differences(&frame.after, &inverted, 0).iter().all(|&by| by == 0));
}

#[test]
fn a_file_with_a_pyramid_is_shown_from_it() {
    let options = WriteOptions { tiled: true, pyramid: true, ..WriteOptions::default() };
    let size = Size::new(1601, 1203);
    let mut rig = Rig::new("in.tif", grainy(size), &Metadata::default(), &options);
    rig.request.viewport.screen = [401.0, 301.0];
    let shrunk = (0..2).fold(grainy(size), |pixels, _| halve(pixels.shape, &pixels.bytes));
    assert!(differences(&rig.frame().after, &shrunk, 2).iter().all(|&by| by <= 2));
    assert!(rig.request.document.has_own_pyramid());
}

#[test]
fn a_cut_file_fails_with_its_name() {
    let mut rig = Rig::grainy(Size::new(600, 600));
    let (whole, cut) = (rig.folder.path().join("in.png"), rig.folder.path().join("cut.png"));
    let bytes = std::fs::read(whole).unwrap();
    std::fs::write(&cut, &bytes[..bytes.len() / 2]).unwrap();
    let shown = Document::open(&cut, Default::default(), rig.folder.path()).and_then(|document| {
        rig.request.document = document;
        rig.watched.show(&rig.request)
    });
    assert_eq!(shown.err().unwrap().file, Some(cut));
}

#[test]
fn a_file_that_is_rewritten_in_place_is_not_shown_half_old_and_half_new() {
    let options = WriteOptions { tiled: true, pyramid: true, ..WriteOptions::default() };
    let mut rig = Rig::new("in.tif", grainy(Size::new(1601, 1203)), &Metadata::default(), &options);
    rig.frame();
    let file = std::fs::File::options().write(true).open(rig.folder.path().join("in.tif")).unwrap();
    file.set_len(file.metadata().unwrap().len() + 1).unwrap();
    rig.set_steps(&["invert"]);
    assert_eq!(rig.watched.show(&rig.request).err().unwrap().hint, Some(Hint::Reopen));
}

#[test]
fn masks_guides_and_patches_show_at_full_size_as_they_export() {
    let mut rig = Rig::grainy(Size::new(900, 700));
    let size = rig.set_steps(&[
        "crop:x=31,y=17",
        "sharpen:12",
        "mask:file,mask.png",
        "exposure:-1",
        "mask:ellipse,centre=50%/50%,radius=150,refine=6",
    ]);
    rig.request.look.steps.extend(parse("heal:at=400/300 460/380,radius=30"));
    rig.request.look.steps.push(Step::new(&GUIDED));
    rig.request.viewport.set_zoom(size, 1.0);
    for count in [3, 5] {
        let all = rig.request.look.steps.clone();
        rig.request.look.steps.truncate(count);
        assert_eq!(
            differences(&rig.frame().after, &rig.export(), 0).into_iter().max(),
            Some(0),
            "{count} steps"
        );
        rig.request.look.steps = all;
    }
}

#[test]
fn a_slider_does_not_run_the_steps_before_it_again_and_still_shows_the_export() {
    let mut rig = Rig::grainy(Size::new(1200, 900));
    let counting = Arc::new(CountsSquares::default());
    rig.request.device = Device::new(counting.clone(), None);
    let size = rig.set_steps(&["denoise", "exposure:0.1", "blur:1"]);
    rig.request.viewport.set_zoom(size, 1.0);
    rig.frame();
    rig.set_steps(&["denoise", "exposure:0.2", "blur:1"]);
    rig.frame();
    assert!(counting.0.swap(0, Relaxed) > 0);
    for stops in ["exposure:0.3", "exposure:-0.4"] {
        rig.set_steps(&["denoise", stops, "blur:1"]);
        assert_eq!(differences(&rig.frame().after, &rig.export(), 0).into_iter().max(), Some(0));
    }
    assert_eq!(counting.0.load(Relaxed), 0);
}

/// The CPU, counting the full-size stages that it is given which look at a neighbourhood.
#[derive(Default)]
struct CountsSquares(AtomicUsize);

impl Backend for CountsSquares {
    fn device(&self) -> Option<usize> {
        None
    }

    fn name(&self) -> String {
        cpu().name()
    }

    fn limits(&self, threads: usize, host_memory: usize) -> Limits {
        cpu().limits(threads, host_memory)
    }

    fn prepare<'a>(&self, stage: &'a Stage, plan: &TilePlan) -> Result<Box<dyn Runner + 'a>, Fault> {
        let squares =
            stage.passes.iter().filter(|pass| matches!(pass.operation, Operation::Neighbourhood(_)));
        // On a busy machine a draft comes first, which has no input kept for it.
        if stage.output().size.width == 1200 {
            self.0.fetch_add(squares.count(), Relaxed);
        }
        cpu().prepare(stage, plan)
    }
}
