//! Local edits in the preview: what is rendered again, and what lies over the picture.

use std::sync::Arc;

use super::rig::{Rig, differences};
use crate::base::geometry::Size;
use crate::filters::heal;
use crate::preview::*;
use crate::raster::pyramid::halve;
use crate::testing::files::painted;
use crate::testing::scans::{ScanLayout, colour_film, write_scan};
use crate::testing::steps::parse;

/// The red, green, blue and alpha that the overlays have at a pixel, at 100%.
fn overlay_at(frame: &Frame<TilePixels>, x: usize, y: usize) -> [u8; 4] {
    let tile = frame
        .overlays
        .iter()
        .find(|tile| tile.place.columns().contains(&x) && tile.place.rows().contains(&y))
        .unwrap();
    tile.texture.pixels[(y - tile.place.y) * tile.place.width + x - tile.place.x].to_ne_bytes()
}

fn at_full_size(mut rig: Rig) -> Rig {
    rig.request.viewport = Viewport::fitted([2000.0; 2]);
    rig
}

#[test]
fn a_local_edit_renders_only_the_tiles_that_it_changes_and_still_shows_the_export() {
    const STROKE: &str = "mask:brush,radius=20,points=100/100 700/100 1100/100";
    let mut rig = at_full_size(Rig::grainy(Size::new(1280, 768)));
    let (spot, further) = ("heal:at=380/380,radius=30", "{at = '1150/640', radius = 30}");
    let mut earlier: Option<Arc<Frame<TilePixels>>> = None;
    // Each has the stroke's end, whether there is a second spot, and how many of the 15 tiles change.
    for (end, has_further_spot, changed) in [
        ("", false, 15),
        (" 1100/380", false, 2),
        (" 1100/380|mask:ellipse,centre=100/640,radius=50", false, 1),
        // The blur carries this one into the next tile.
        (" 1100/380|mask:ellipse,centre=200/640,radius=50", false, 2),
        (" 1100/380|mask:ellipse,centre=200/640,radius=50", true, 1),
        (" 1100/380|mask:ellipse,centre=200/640,radius=50,invert=true", true, 15),
    ] {
        rig.set_steps(&[spot, "invert", &format!("{STROKE}{end}"), "blur:4"]);
        if has_further_spot {
            let recipe = crate::recipe::Recipe::parse(
                &format!("version = 2\nstep = [{{filter = 'heal', spot = [{further}]}}]"),
                "".as_ref(),
            );
            rig.request.look.steps[0].spots_mut().extend_from_slice(recipe.unwrap().steps[0].spots());
        }
        let frame = rig.frame();
        let is_new = |tile: &&Arc<_>| {
            earlier.iter().flat_map(|frame| &frame.after.detail).all(|old| !Arc::ptr_eq(old, tile))
        };
        assert_eq!(frame.after.detail.iter().filter(is_new).count(), changed, "{end}");
        assert_eq!(differences(&frame.after, &rig.export(), 0).into_iter().max(), Some(0), "{end}");
        earlier = Some(frame);
    }
}

#[test]
fn dust_is_removed_by_infrared_as_in_the_export_at_any_zoom() {
    let mut rig = Rig::of_file("scan.tif", |path| write_scan(path, ScanLayout::OwnPage, colour_film));
    let size = rig.set_steps(&["rotate:90", "crop:x=20,y=26,width=380,height=420", "dust"]);
    let export = crate::testing::steps::values(&rig.export());
    let export =
        painted(size, |x, y| [0, 1, 2].map(|c| (export[(y * size.width + x) * 3 + c] * 255.0).round() as u8));
    rig.request.viewport = Viewport::fitted([size.width as f64 / 2.0, 1000.0]);
    let worst = differences(&rig.frame().after, &halve(export.shape, &export.bytes), 1).into_iter().max();
    assert!(worst < Some(20), "{worst:?}");
    let rig = at_full_size(rig);
    assert_eq!(differences(&rig.frame().after, &export, 0).into_iter().max(), Some(0));
}

#[test]
fn overlays_follow_the_geometry_that_comes_after_their_step() {
    let mut rig = at_full_size(Rig::of_file("scan.tif", |path| {
        write_scan(path, ScanLayout::FourthSample, colour_film)
    }));
    rig.set_steps(&[
        "dust",
        "mask:ellipse,centre=60/50,radius=40,invert=true",
        "invert",
        "mask:file,mask.png",
        "flip",
    ]);
    rig.request.overlays = vec![Overlay::Mask(0)];
    let frame = rig.frame();
    assert!(overlay_at(&frame, 440, 50) == [0; 4] && overlay_at(&frame, 60, 50)[0] > 100);

    rig.request.overlays = vec![Overlay::Marks(0)];
    let frame = rig.frame();
    let is_ringed = |x: usize, y| {
        overlay_at(&frame, x, y)[3] == 0 && (4..16).any(|away| overlay_at(&frame, x + away, y)[3] == 255)
    };
    assert!(is_ringed(299, 90) && !is_ringed(439, 50));

    rig.request.overlays = vec![Overlay::Mask(1)];
    assert!(rig.frame().overlays.iter().any(|tile| tile.texture.pixels.iter().any(|&pixel| pixel != 0)));
}

#[test]
fn clipping_is_marked_and_a_graph_gets_the_histogram_of_its_input() {
    let stripes = painted(Size::new(300, 10), |x, _| [[20; 3], [120; 3], [90, 90, 240]][x / 100]);
    let mut rig = at_full_size(Rig::new("in.png", stripes, &Default::default(), &Default::default()));
    rig.set_steps(&["flip", "levels:black=0.1,white=0.9"]);
    rig.request.overlays = vec![Overlay::Clipping];
    let frame = rig.frame();
    let [light, middle, dark] = [50, 150, 250].map(|x| overlay_at(&frame, x, 5));
    assert!(light[0] == 255 && middle == [0; 4] && dark[2] == 255);
    assert!(frame.input_histograms[0].is_none());
    assert_eq!(frame.input_histograms[1].as_ref().unwrap().channels[0][20], 1000);
}

#[test]
fn a_source_that_is_found_ahead_is_the_one_that_an_export_would_find() {
    let mut rig = at_full_size(Rig::grainy(Size::new(400, 300)));
    rig.set_steps(&["rotate:90", "heal:at=200.3/150,radius=14"]);
    let (searched, scene) = (rig.export(), rig.frame().scene.clone());
    let mut spot = parse("heal:at=200.3/150,radius=14")[0].spots()[0].clone();
    let first = scene.source_for(1, &spot).unwrap().unwrap();
    spot.put(&heal::SOURCE, first);
    assert_ne!(scene.source_for(1, &spot).unwrap().unwrap(), first);
    rig.request.look.steps[1].spots_mut()[0] = spot;
    assert!(*rig.export().bytes == *searched.bytes);
}

#[test]
fn a_press_profile_shows_the_print_and_marks_what_cannot_be_printed() {
    let (vivid, dull) = ([0, 255, 0], [150, 130, 100]);
    let picture = painted(Size::new(64, 8), |x, _| if x < 32 { vivid } else { dull });
    let mut rig = at_full_size(Rig::new("in.png", picture, &Default::default(), &Default::default()));
    rig.set_steps(&["profile:/usr/share/color/icc/ghostscript/default_cmyk.icc"]);
    rig.request.overlays = vec![Overlay::Gamut];
    let frame = rig.frame();
    assert!(differences(&frame.after, &rig.export(), 0).into_iter().max() <= Some(4));
    assert!(frame.after.detail[0].texture.pixels[0].to_ne_bytes()[1] < 210);
    assert_eq!([overlay_at(&frame, 5, 5)[3], overlay_at(&frame, 50, 5)[3]], [255, 0]);
}
