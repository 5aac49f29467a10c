//! The steps of tone, colour and finish that have no formula, each against what it promises.

use std::path::Path;

use super::support::*;
use crate::base::geometry::Size;
use crate::colour::oklab;
use crate::filters::Chain;
use crate::job;
use crate::raster::Depth;
use crate::recipe::Recipe;
use crate::testing::files::read;
use crate::testing::scans::grain;
use crate::testing::scenes::*;
use crate::testing::steps::*;

const SIZE: Size = Size::new(360, 240);

fn shares(size: Size, x: usize, y: usize) -> [f64; 2] {
    [x as f64 / size.width as f64, y as f64 / size.height as f64]
}

fn chroma_and_hue(colour: [f64; 3]) -> (f64, f64) {
    let [_, a, b] = oklab::of_srgb(colour);
    (a.hypot(b), b.atan2(a).to_degrees())
}

#[test]
fn an_amount_of_zero_changes_nothing() {
    let source = noise(60, 40, Depth::U16, 4);
    for step in [
        "shadows-highlights:shadows=0",
        "clarity:0",
        "dehaze:0",
        "vibrance:0",
        "colour-mixer:red=0 0 0",
        "colour-grade:shadows=0.5 0.5 0.5",
        "vignette:0",
        "grain:0",
        "reduce-noise:luminance=0,colour=0",
        "lens:0",
        "perspective:vertical=0",
        "pad:0",
    ] {
        assert!(largest_difference(&Seen::after(step, &source).values, &values(&source)) < 2e-4, "{step}");
    }
}

#[test]
fn shadows_and_highlights_keep_their_detail_and_leave_no_halo() {
    let source = rgb16(SIZE, |x, y, _| {
        let ripple = if y < 100 && (x / 2 + y / 2) % 2 == 0 { 0.02 } else { 0.0 };
        ripple + if x < 180 { 0.15 } else { 0.85 }
    });
    let (before, after) =
        (Seen::new(&source), Seen::after("shadows-highlights:shadows=0.8,highlights=-0.8", &source));
    let [dark, light] = [60, 280].map(|x| after.patch([x, 20], 20, 1));
    assert!(dark.0 > 0.22 && light.0 < 0.8, "{dark:?} {light:?}");
    assert!(dark.1.min(light.1) > 0.8 * before.patch([60, 20], 20, 1).1, "{dark:?} {light:?}");
    for (far, near) in [(20, 177), (340, 182)] {
        assert!((after.at(far, 200)[1] - after.at(near, 200)[1]).abs() < 0.02, "at {near}");
    }
}

#[test]
fn clarity_and_texture_each_work_at_their_own_size_on_any_size_of_picture() {
    let gain = |step: &str, size: Size, waves: f64| {
        let source =
            rgb16(size, |x, y, _| 0.5 + 0.03 * (shares(size, x, y)[0] * waves * std::f64::consts::TAU).sin());
        let deviation = |seen: Seen| seen.patch([size.width / 3, size.height / 4], size.width / 3, 1).1;
        deviation(Seen::after(step, &source)) / deviation(Seen::new(&source))
    };
    let large = Size::new(1080, 720);
    let [small_copy, whole] = [SIZE, large].map(|size| gain("clarity:1", size, 24.0));
    assert!(whole > 1.3 && (small_copy / whole - 1.0).abs() < 0.1, "{small_copy} {whole}");
    assert!(gain("clarity:-1", SIZE, 24.0) < 0.8);
    let [fine, broad] = [240.0, 6.0].map(|waves| gain("clarity:0,texture=1", large, waves));
    assert!(fine > 1.3 && broad < 1.1, "{fine} {broad}");
}

#[test]
fn dehaze_brings_a_hazy_picture_nearer_to_the_clear_one() {
    let clear = |x, y, c| if y < 30 { 0.85 } else { scene(shares(SIZE, x, y), c) };
    let hazy = rgb16(SIZE, |x, y, c| from_light(0.6 * to_light(clear(x, y, c)) + 0.4 * to_light(0.85)));
    let clear = Seen::new(&rgb16(SIZE, clear));
    let [less, same, more] =
        [0.8, 0.0, -0.5].map(|by| Seen::after(&format!("dehaze:{by}"), &hazy).distance(&clear));
    assert!(less < 0.6 * same && more > same, "{less} {same} {more}");
}

#[test]
fn vibrance_favours_dull_colours_spares_skin_and_keeps_hues() {
    let gain = |colour| {
        let [before, after] = [colour, colour_after("vibrance:1", colour)].map(chroma_and_hue);
        assert!((before.1 - after.1).abs() < 1.0, "{colour:?}");
        after.0 / before.0
    };
    let [dull, vivid, skin] = [[0.4, 0.47, 0.58], [0.2, 0.35, 0.85], [0.8, 0.62, 0.52]].map(gain);
    assert!(dull > 1.3 && vivid < dull - 0.15 && skin < dull - 0.15, "{dull} {vivid} {skin}");
}

#[test]
fn a_band_changes_its_own_colours_and_no_others() {
    let (blue, others) = ([0.2, 0.3, 0.8], [[0.8, 0.2, 0.2], [0.3, 0.7, 0.25], [0.5; 3]]);
    for other in others {
        assert!(largest_difference(&colour_after("colour-mixer:blue=1 -1 1", other), &other) < 1e-3);
    }
    let after = |amounts: &str| colour_after(&format!("colour-mixer:blue={amounts}"), blue);
    assert!((chroma_and_hue(after("1 0 0")).1 - chroma_and_hue(blue).1).abs() > 15.0);
    assert!(chroma_and_hue(after("0 -1 0")).0 < 0.2 * chroma_and_hue(blue).0);
    assert!(oklab::of_srgb(after("0 0 -1"))[0] < oklab::of_srgb(blue)[0] - 0.05);

    let [plain, dark] = ["black-white", "black-white:blue=-1"].map(|step| colour_after(step, blue));
    assert!(spread(&plain).max(spread(&dark)) < 1e-3 && dark[0] < plain[0] - 0.1);
    assert!((colour_after("black-white:blue=-1", [0.5; 3])[0] - 0.5).abs() < 1e-3);
}

#[test]
fn a_grade_tints_each_end_its_own_way() {
    let [shadow, highlight] =
        [0.2, 0.8].map(|v| colour_after("colour-grade:shadows=0.3 0.4 0.7,highlights=0.7 0.5 0.3", [v; 3]));
    assert!(shadow[2] > shadow[0] + 0.03 && highlight[0] > highlight[2] + 0.03, "{shadow:?} {highlight:?}");
}

#[test]
fn a_vignette_follows_the_crop_before_it() {
    let seen = Seen::after("crop:x=0,y=0,width=120,height=80|vignette:-0.8", &rgb16(SIZE, |_, _, _| 0.6));
    assert!((seen.at(60, 40)[0] - 0.6).abs() < 1e-3 && seen.at(0, 0)[0] < 0.45);
    assert!((seen.at(0, 0)[0] - seen.at(119, 79)[0]).abs() < 1e-3);
}

#[test]
fn grain_is_grey_keeps_the_tone_and_is_the_same_each_time() {
    let flat = rgb16(SIZE, |_, _, _| 0.5);
    let seen = Seen::after("grain:0.8", &flat);
    let (mean, deviation) = seen.patch([0, 0], 240, 1);
    assert!((mean - 0.5).abs() < 0.005 && deviation > 0.01, "{mean} {deviation}");
    assert!(seen.values.chunks(3).all(|pixel| spread(pixel) < 1e-3));
    assert_eq!(seen.values, Seen::after("grain:0.8", &flat).values);
}

#[test]
fn noise_is_measured_and_taken_out_and_a_clean_picture_is_left_alone() {
    let clean = rgb16(SIZE, |x, y, c| scene(shares(SIZE, x, y), c) * if x / 90 % 2 == 0 { 1.0 } else { 0.6 });
    let seen = Seen::new(&clean);
    assert!(Seen::after("reduce-noise", &clean).distance(&seen) < 0.002);
    for strength in [1.0, 4.0] {
        let noisy = rgb16(SIZE, |x, y, c| seen.at(x, y)[c] + strength * grain(3 * x + c, y));
        let left = Seen::after("reduce-noise", &noisy).distance(&seen) / Seen::new(&noisy).distance(&seen);
        assert!(left < 0.4, "{left} of noise {strength}");
    }
}

#[test]
fn the_further_parameters_of_older_steps_do_as_they_say() {
    let edge =
        rgb16(Size::new(40, 8), |x, _, c| if x < 20 { [0.6, 0.3, 0.3][c] } else { [0.3, 0.6, 0.7][c] });
    let [all, luma] = ["sharpen:2", "sharpen:2,luma=true"].map(|step| Seen::after(step, &edge));
    let redness = |seen: &Seen| seen.at(19, 4)[0] - seen.at(19, 4)[1];
    assert!(redness(&all) > 0.4 && (redness(&luma) - 0.3).abs() < 0.01 && luma.at(19, 4)[1] < 0.28);

    let cast =
        rgb16(SIZE, |x, y, c| from_light(to_light(scene(shares(SIZE, x, y), c)) * [1.0, 0.8, 0.55][c]));
    assert!(spread(Seen::after("white-balance:auto=true", &cast).at(100, 200)) < 0.02);

    let stripes = rgb16(Size::new(64, 64), |x, _, _| (x % 2) as f64);
    let [encoded, linear] = ["encoded", "linear"]
        .map(|light| Seen::after(&format!("resize:scale=0.25,light={light}"), &stripes).at(8, 8)[0]);
    assert!((encoded - 0.5).abs() < 0.01 && (linear - from_light(0.5)).abs() < 0.01);
    assert_eq!(Seen::after("resize:width=2.54cm,dpi=40", &stripes).size, Size::new(40, 40));
}

/// A finished edit must look the same in every later release, what its steps measure included.
#[test]
fn a_version_2_development_gives_the_picture_that_it_gave_when_it_was_saved() {
    let recipe = Recipe::load(Path::new("tests/fixtures/develop-v2.toml")).unwrap();
    let source = std::sync::Arc::new(read(Path::new("tests/fixtures/negative.png")));
    let mut chain = Chain::plain(source.shape);
    job::lower(&mut chain, &recipe.steps, &InMemory(&source)).unwrap();
    let result = render(&engine(cpu(), 2), &chain.schedule(Depth::U8), &source);
    let then = read(Path::new("tests/fixtures/develop-v2.png"));
    assert!(largest_difference(&values(&result), &values(&then)) < 1.5 / 255.0);
}
