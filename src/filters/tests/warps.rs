//! Perspective, lenses, borders and watermarks, by where they put things.

use std::sync::Arc;

use super::support::*;
use crate::base::geometry::Size;
use crate::graph::Operation;
use crate::raster::{Depth, Layout, Pixels};
use crate::testing::scenes::rgb16;
use crate::testing::steps::*;

const SIZE: Size = Size::new(300, 200);

/// Its red and green tell where on the source each pixel came from.
fn places() -> Arc<Pixels> {
    rgb16(SIZE, |x, y, c| [(x as f64 + 0.5) / 300.0, (y as f64 + 0.5) / 200.0, (x as f64 + 0.5) / 300.0][c])
}

fn origin(seen: &Seen, x: usize, y: usize) -> [f64; 2] {
    [seen.at(x, y)[0] * 300.0, seen.at(x, y)[1] * 200.0]
}

#[test]
fn four_corners_become_the_whole_output() {
    let seen = Seen::after("perspective:corners=60/30 250/20 280/170 30/150,width=200,height=150", &places());
    assert_eq!(seen.size, Size::new(200, 150));
    for ([x, y], corner) in [
        ([0, 0], [60.0, 30.0]),
        ([199, 0], [250.0, 20.0]),
        ([199, 149], [280.0, 170.0]),
        ([0, 149], [30.0, 150.0]),
    ] {
        assert!(largest_difference(&origin(&seen, x, y), &corner) < 1.5, "{corner:?}");
    }
}

#[test]
fn guides_come_out_upright() {
    let seen = Seen::after("perspective:guides=100/20 70/180 190/20 230/180", &places());
    let beside_guide = |x, y| {
        let [x, y] = origin(&seen, x, y);
        (x - (100.0 - 30.0 * (y - 20.0) / 160.0)).abs()
    };
    let column =
        |y| (0..seen.size.width).min_by(|&a, &b| beside_guide(a, y).total_cmp(&beside_guide(b, y))).unwrap();
    assert!(column(10).abs_diff(column(seen.size.height - 10)) <= 1);
}

#[test]
fn corners_that_cross_or_guides_that_are_points_are_refused() {
    for step in ["perspective:corners=0/0 200/150 200/0 0/150", "perspective:guides=9/9 9/9 50/50 50/50"] {
        let refusal = lowered(step, &places()).err().map(|error| error.to_string());
        assert!(refusal.is_some_and(|text| text.contains("perspective")), "{step}");
    }
}

#[test]
fn no_warp_leaves_an_empty_corner() {
    for step in ["perspective:vertical=1", "perspective:vertical=-0.5,horizontal=1", "lens:1", "lens:-1"] {
        let seen = Seen::after(step, &places());
        // Outside the source, its edge would be repeated.
        let (right, bottom) = (seen.size.width - 1, seen.size.height - 1);
        for (x, y) in [(0, 0), (right - 4, 0), (0, bottom - 4), (right - 4, bottom - 4), (right / 2, 0)] {
            let (near, far) = (origin(&seen, x, y), origin(&seen, x + 4, y + 4));
            assert!((far[0] - near[0]).abs() > 0.3 && (far[1] - near[1]).abs() > 0.3, "{step} at {x}, {y}");
        }
    }
}

#[test]
fn a_lens_bends_by_its_formula_and_can_move_red_alone() {
    let seen = Seen::after("lens:0.6", &places());
    let shrink = |x: usize| (origin(&seen, x, 100)[0] - 150.0) / (x as f64 + 0.5 - 150.0);
    let formula = |x: usize| 1.0 - 0.6 / 4.0 * ((x as f64 + 0.5 - 150.0) / 150f64.hypot(100.0)).powi(2);
    assert!((shrink(290) / shrink(200) - formula(290) / formula(200)).abs() < 2e-3);
    let fringed = Seen::after("lens:red=1", &places());
    let [red, _, blue] = fringed.at(290, 100).try_into().unwrap();
    assert!(((blue - red) * 300.0 / 140.0 - 0.003).abs() < 3e-4, "{red} {blue}");
}

#[test]
fn neighbouring_warps_resample_once_and_land_where_they_would_apart() {
    let warps = |steps: &str| {
        let pipeline = lower(steps, &places());
        let passes = pipeline.stages.iter().flat_map(|stage| &stage.passes);
        passes.filter(|pass| matches!(pass.operation, Operation::Warp(_))).count()
    };
    let (together, apart) = (
        "lens:0.5|perspective:vertical=0.4|rotate:3",
        "lens:0.5|invert|perspective:vertical=0.4|invert|rotate:3",
    );
    assert_eq!((warps(together), warps(apart)), (1, 3));
    assert!(Seen::after(together, &places()).distance(&Seen::after(apart, &places())) < 5e-4);
}

#[test]
fn a_mask_stays_on_its_subject_after_a_bent_warp() {
    let masked = "exposure:-2|mask:ellipse,centre=35%/40%,radius=15%";
    for warp in ["perspective:vertical=0.7", "lens:-0.8|rotate:5", "pad:10%"] {
        let [before, after] = [format!("{masked}|{warp}"), format!("{warp}|{masked}")]
            .map(|steps| Seen::after(&steps, &places()));
        assert!(
            before.distance(&after) < 0.003 && after.distance(&Seen::after(warp, &places())) > 0.01,
            "{warp}"
        );
    }
}

#[test]
fn an_expanded_turn_keeps_every_pixel_on_transparency() {
    let seen = Seen::after("rotate:30,expand=true", &places());
    let covered: f64 = seen.values.chunks(4).map(|pixel| pixel[3]).sum();
    assert!(seen.at(0, 0)[3] == 0.0 && (covered / SIZE.area() as f64 - 1.0).abs() < 0.005, "{covered}");
}

#[test]
fn a_border_has_its_colour_and_leaves_the_picture_as_it_was() {
    let (source, seen) = (Seen::new(&places()), Seen::after("pad:10,aspect=1:1,colour=1 0 0", &places()));
    assert_eq!(seen.size, Size::new(320, 320));
    assert_eq!((seen.at(9, 160), seen.at(160, 59)), (&[1.0, 0.0, 0.0][..], &[1.0, 0.0, 0.0][..]));
    assert_eq!((seen.at(10, 60), seen.at(309, 259)), (source.at(0, 0), source.at(299, 199)));
}

#[test]
fn a_watermark_has_its_place_width_and_opacity() {
    let black = picture(SIZE, Layout::new(Depth::U8, 3), |_, _, _| 0.0);
    for (position, is_left_and_top) in [("top-left", true), ("bottom-right", false)] {
        let seen =
            Seen::after(&format!("watermark:text=Ωж Hé,size=40,opacity=0.5,position={position}"), &black);
        let inked = Vec::from_iter((0..SIZE.area()).filter(|index| seen.values[3 * index] > 0.1));
        let columns = Vec::from_iter(inked.iter().map(|index| (index % 300) as f64));
        assert!((spread(&columns) - 120.0).abs() < 8.0 && (spread(&seen.values) - 0.5).abs() < 0.01);
        assert!(inked.iter().all(|index| [index % 300 < 150, index / 300 < 100] == [is_left_and_top; 2]));
    }
}

#[test]
fn a_letter_that_no_font_has_is_an_error() {
    let error = crate::recipe::Recipe::default()
        .push_typed("watermark:text=a\u{10fff0}", "".as_ref())
        .unwrap_err()
        .to_string();
    assert!(error.contains("font") && error.contains("10FFF0"), "{error}");
}
