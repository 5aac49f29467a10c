//! Made-up film, whose scene is known, from the holder to the print.

use std::path::Path;
use std::sync::Arc;

use super::support::*;
use crate::base::geometry::Size;
use crate::filters::Chain;
use crate::job;
use crate::raster::{Depth, Pixels};
use crate::recipe::Recipe;
use crate::testing::files::{self, read};
use crate::testing::scenes::*;
use crate::testing::steps::*;

const SCAN: Size = Size::new(600, 460);

fn scan(degrees: f64, stops: f64) -> Arc<Pixels> {
    in_holder(SCAN, degrees, |at, channel| on_film(scene(at, channel), channel, stops))
}

#[test]
fn a_print_is_neutral_and_well_exposed_with_the_holder_showing_however_the_film_was_exposed() {
    for stops in [-1.0, 0.0, 2.0] {
        let print = Seen::after("negative", &scan(0.0, stops));
        let (mean, deviation) = print.patch([180, 110], 240, 1);
        assert!((0.35..0.6).contains(&mean) && deviation > 0.12, "{stops}: {mean} {deviation}");
        for x in (100..500).step_by(7) {
            assert!(spread(print.at(x, 330)) < 0.06, "{stops}: {:?}", print.at(x, 330));
        }
    }
}

#[test]
fn the_print_can_be_warmed_or_made_grey() {
    let at = |step: &str| Seen::after(step, &scan(0.0, 0.0)).at(300, 330).to_vec();
    let (warm, magenta) = (at("negative:temperature=60"), at("negative:tint=60"));
    assert!(warm[0] > warm[2] + 0.03 && magenta[0] > magenta[1] + 0.01, "{warm:?} {magenta:?}");
    let grey = Seen::after("negative:film=black-white", &scan(0.0, 0.0));
    assert!(grey.values.chunks(3).all(|pixel| spread(pixel) < 1e-4));
}

/// The expected picture was made before there was a second way of measuring.
#[test]
fn a_version_1_negative_prints_as_it_always_did() {
    let (source, then) =
        (read(Path::new("tests/fixtures/negative.png")), read(Path::new("tests/fixtures/negative-v1.png")));
    let (source, folder) = (Arc::new(source), Path::new(""));
    let text = |version: u8| format!("version = {version}\n[[step]]\nfilter = 'negative'\nexposure = 0.3\n");
    let is_as_then = |recipe: Recipe| {
        let saved_again = Recipe::parse(&recipe.to_toml(), folder).unwrap();
        assert_eq!(Recipe::parse_saved(&recipe.to_toml(), folder).unwrap(), saved_again);
        let mut chain = Chain::plain(source.shape);
        job::lower(&mut chain, &saved_again.steps, &InMemory(&source)).unwrap();
        let print = render(&engine(cpu(), 1), &chain.schedule(Depth::U8), &source);
        largest_difference(&values(&print), &values(&then)) < 1.5 / 255.0
    };
    assert!(is_as_then(Recipe::parse(&text(1), folder).unwrap()));
    assert!(is_as_then(Recipe::parse_saved(&text(2), folder).unwrap()));
    assert!(!is_as_then(Recipe::parse(&text(2), folder).unwrap()));
}

#[test]
fn a_frame_is_found_and_straightened_on_a_negative_or_on_its_print() {
    for (degrees, steps) in
        [(0.0, "auto-crop"), (2.5, "auto-crop"), (-9.0, "auto-crop"), (3.0, "negative|auto-crop")]
    {
        let size = lower(steps, &scan(degrees, 0.0)).output().size;
        assert!((400..=420).contains(&size.width) && (260..=276).contains(&size.height), "{degrees}: {size}");
    }
    let upright = Seen::after("auto-crop|resize:width=90", &scan(0.0, 0.0));
    assert!(Seen::after("auto-crop|resize:width=90", &scan(4.0, 0.0)).distance(&upright) < 0.01);
}

#[test]
fn a_picture_with_no_frame_is_left_whole() {
    let photo = rgb16(SCAN, |x, y, c| scene([x as f64 / 600.0, y as f64 / 460.0], c));
    for source in [photo, rgb16(SCAN, |_, _, _| 0.4), noise(200, 150, Depth::U8, 1)] {
        assert_eq!(Seen::after("auto-crop", &source).values, values(&source));
    }
}

#[test]
fn lines_of_text_are_levelled() {
    for degrees in [-12.0, -0.7, 4.0] {
        let seen = Seen::after("deskew", &page(SCAN, degrees));
        let (x, y) = (seen.size.width / 2, seen.size.height / 2);
        let is_blank = |y: &usize| (x - 150..x + 150).all(|x| seen.at(x, *y)[0] > 0.8);
        // Each line of 12 rows has 7 without ink.
        assert!((y - 60..y + 60).filter(is_blank).count() >= 55, "{degrees}");
    }
}

#[test]
fn a_flat_field_evens_the_light_and_its_colour_at_any_size() {
    let lit = |size: Size, value: f64| {
        rgb16(size, move |x, y, c| {
            let off_centre = ((x as f64 + 0.5) / size.width as f64 - 0.4)
                .hypot((y as f64 + 0.5) / size.height as f64 - 0.5);
            from_light(value * [1.0, 0.9, 0.7][c] * (1.0 - 0.8 * off_centre * off_centre))
        })
    };
    let folder = tempfile::tempdir().unwrap();
    let bare = folder.path().join("bare.png");
    let pixels = Arc::into_inner(lit(Size::new(300, 230), 0.8)).unwrap();
    files::write(&bare, pixels, &Default::default(), &Default::default());
    let even = Seen::after(&format!("flat-field:{}", bare.display()), &lit(SCAN, 0.3));
    assert!(spread(&even.values) < 0.015, "{}", spread(&even.values));
}
