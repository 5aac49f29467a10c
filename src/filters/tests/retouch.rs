//! What healing and dust removal change, and what they leave alone.

use std::path::Path;
use std::sync::Arc;

use crate::base::geometry::Size;
use crate::filters::Chain;
use crate::job;
use crate::raster::{Depth, Layout, Pixels};
use crate::recipe::Recipe;
use crate::testing::files::read;
use crate::testing::scans::*;
use crate::testing::steps::*;

fn rgb(sample: impl FnMut(usize, usize, usize) -> f64) -> Arc<Pixels> {
    picture(SCAN, Layout::new(Depth::U16, 3), sample)
}

/// For each pixel's column and row, how far its green lies from `expected`.
fn errors(result: &Pixels, expected: &Pixels) -> Vec<(usize, usize, f64)> {
    let (result, expected) = (values(result), values(expected));
    (0..SCAN.area())
        .map(|index| {
            (index % SCAN.width, index / SCAN.width, result[3 * index + 1] - expected[3 * index + 1])
        })
        .collect()
}

fn root_mean_square(values: impl Iterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    (values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64).sqrt()
}

fn from(x: usize, y: usize, [left, top]: [f64; 2]) -> f64 {
    (x as f64 + 0.5 - left).hypot(y as f64 + 0.5 - top)
}

/// Heals a black disc at `centre`. Returns the largest error, and that which fresh grain accounts for.
fn heal_disc(scene: impl Fn(usize, usize, usize) -> f64, centre: [f64; 2], options: &str) -> (f64, f64) {
    let spotted = rgb(|x, y, channel| if from(x, y, centre) < 12.0 { 0.0 } else { scene(x, y, channel) });
    let healed = apply(cpu(), &format!("heal:at={}/{},radius=20{options}", centre[0], centre[1]), &spotted);
    assert!(errors(&healed, &spotted).iter().all(|&(x, y, error)| error == 0.0 || from(x, y, centre) < 20.0));
    let errors = errors(&healed, &rgb(scene));
    let inside = errors.iter().filter(|&&(x, y, _)| from(x, y, centre) < 12.0).map(|error| error.2);
    (errors.iter().map(|error| error.2.abs()).fold(0.0, f64::max), root_mean_square(inside))
}

#[test]
fn a_spot_takes_the_tone_round_it_and_grain_from_its_source() {
    for (centre, options) in [([250.0, 200.0], ""), ([250.0, 200.0], ",source=40/380"), ([3.0, 415.0], "")] {
        let (largest, grain) = heal_disc(sky, centre, options);
        // Two independent grains of 0.012 differ by 0.017.
        assert!(largest < 0.07 && (0.014..0.02).contains(&grain), "{centre:?}{options}: {largest}, {grain}");
    }
}

#[test]
fn an_edge_through_a_spot_or_beside_it_stays_sharp() {
    let ridge = |x: usize, y: usize, channel| sky(x, y, channel) - if 2 * y > x + 150 { 0.3 } else { 0.0 };
    for centre in [[250.0, 200.0], [250.0, 176.0]] {
        assert!(heal_disc(ridge, centre, "").0 < 0.08, "{centre:?}");
    }
    // Here the ring round the spot crosses the edge, but the source has none.
    assert!(heal_disc(ridge, [250.0, 176.0], ",source=250/60").0 < 0.1);
}

#[test]
fn a_stroke_takes_out_a_wire_and_a_scribble_something_wide() {
    let wired = rgb(|x, y, channel| {
        let is_hidden = (4 * y).abs_diff(x + 200) < 8 || (x.abs_diff(300) < 25 && y.abs_diff(300) < 40);
        if is_hidden { 0.0 } else { sky(x, y, channel) }
    });
    let scribble = Vec::from_iter((0..8).map(|turn| format!("{0}/256 {0}/344", 272 + 8 * turn))).join(" ");
    let healed = apply(cpu(), &format!("heal:at=-9/48 509/177,radius=6|heal:at={scribble},radius=8"), &wired);
    assert!(errors(&healed, &rgb(sky)).iter().all(|error| error.2.abs() < 0.08));
}

#[test]
fn clones_copy_exactly_and_in_order() {
    let source = noise(120, 60, Depth::U8, 3);
    let spots = "{at = '60/30', source = '20/30', radius = 9, mode = 'clone'}, {at = '100/30', source = '60/30', radius = 9, mode = 'clone'}";
    let recipe =
        Recipe::parse(&format!("version = 2\nstep = [{{filter = 'heal', spot = [{spots}]}}]"), Path::new(""))
            .unwrap();
    let mut chain = Chain::plain(source.shape);
    job::lower(&mut chain, &recipe.steps, &InMemory(&source)).unwrap();
    let cloned = render(&engine(cpu(), 2), &chain.schedule(Depth::U8), &source);
    let around = |pixels: &Pixels, x: usize| pixels.bytes[(30 * 120 + x - 4) * 3..][..24].to_vec();
    assert_eq!([around(&cloned, 60), around(&cloned, 100)], [around(&source, 20), around(&source, 20)]);
}

#[test]
fn a_spot_stays_on_its_subject_and_outside_the_picture_does_nothing() {
    let (source, spot) = (rgb(dotted), "heal:at=235/155 305/155,radius=9,source=235/190");
    let geometry = "crop:x=100,y=50,width=300,height=250|rotate:90|flip";
    let [before, after] = [format!("{spot}|{geometry}"), format!("{geometry}|{spot}")]
        .map(|steps| values(&apply(cpu(), &steps, &source)));
    assert!(largest_difference(&before, &after) < 1e-4);
    for outside in ["at=-50/20", "at=900%/50%", "at=100/-1000000 200/-1000000"] {
        assert!(*apply(cpu(), &format!("heal:{outside},radius=20"), &source).bytes == *source.bytes);
    }
}

#[test]
fn a_source_that_was_cropped_away_is_found_anew() {
    let source = rgb(sky);
    let [given, found] = [",source=20/20", ""]
        .map(|option| apply(cpu(), &format!("crop:x=200,y=200|heal:at=300/300,radius=9{option}"), &source));
    assert!(*given.bytes == *found.bytes);
}

#[test]
fn dust_and_a_hair_are_filled_with_grain_and_nothing_else_changes() {
    let (clean, dusty) = (rgb(sky), rgb(|x, y, channel| sky(x, y, channel) * through_dust(x, y)));
    let turned = apply(cpu(), "invert", &dusty);
    for (steps, source) in [
        ("dust", dusty.clone()),
        ("invert|dust|invert", dusty.clone()),
        ("dust:specks=light|invert", turned.into()),
    ] {
        let errors = errors(&apply(cpu(), steps, &source), &clean);
        let under_dust = root_mean_square(
            errors.iter().filter(|&&(x, y, _)| through_dust(x, y) < 0.5).map(|error| error.2),
        );
        assert!((0.015..0.022).contains(&under_dust), "{steps}: {under_dust}");
        let is_near_dust = |x: usize, y: usize| {
            (0..81).any(|near| {
                through_dust((x + near % 9).saturating_sub(4), (y + near / 9).saturating_sub(4)) < 1.0
            })
        };
        assert!(errors.iter().all(|&(x, y, error)| error == 0.0 || is_near_dust(x, y)), "{steps}");
    }
}

#[test]
fn stars_fine_texture_wires_and_twigs_are_no_dust() {
    let darkened = |is_dark: fn(usize, usize) -> bool| {
        rgb(move |x, y, channel| sky(x, y, channel) * if is_dark(x, y) { 0.2 } else { 1.0 })
    };
    let scenes = [
        ("stars", rgb(|x, y, _| if x % 23 < 2 && y % 17 < 2 { 1.0 } else { 0.1 + grain(x, y) })),
        (
            "a catchlight",
            rgb(|x, y, c| {
                if from(x, y, [202.0, 198.0]) < 2.5 {
                    1.0
                } else if from(x, y, [200.0; 2]) < 14.0 {
                    0.05
                } else {
                    sky(x, y, c)
                }
            }),
        ),
        ("weave", darkened(|x, y| x % 9 < 3 && y % 7 < 3)),
        ("a wire", darkened(|x, y| (5 * y).abs_diff(x + 300) < 6)),
        ("a twig", darkened(|x, y| x < 100 || (x < 150 && y.abs_diff(200 + (x - 100).pow(2) / 80) < 2))),
        (
            "a berry",
            rgb(|x, y, c| if from(x, y, [200.0; 2]) < 4.0 { [0.6, 0.05, 0.05][c] } else { sky(x, y, c) }),
        ),
    ];
    for (name, scene) in scenes {
        assert!(*apply(cpu(), "dust", &scene).bytes == *scene.bytes, "{name}");
    }
}

#[test]
fn a_mask_keeps_dust_removal_off_an_area() {
    let dusty = rgb(|x, y, channel| sky(x, y, channel) * through_dust(x, y));
    let errors =
        errors(&apply(cpu(), "dust|mask:ellipse,centre=200/90,radius=30,invert=true", &dusty), &dusty);
    let change_at = |x: usize, y: usize| errors[y * SCAN.width + x].2;
    assert!(change_at(200, 90) == 0.0 && change_at(450, 60) > 0.3);
}

#[test]
fn pictures_of_any_size_and_any_floats_are_retouched_without_fault() {
    let mut random = fastrand::Rng::with_seed(2);
    for (width, height) in [(1, 1), (1, 40), (700, 2), (30, 30)] {
        let wild = |_, _, _| [f64::NAN, f64::INFINITY, -1e30, 1e30, 0.0, 0.5, 0.4, 0.3][random.usize(..8)];
        let source = picture(Size::new(width, height), Layout::new(Depth::F32, 1), wild);
        for steps in [
            "heal:at=50%/50%,radius=4",
            "heal:at=0/0 100%/100%,radius=1000%,feather=0",
            "heal:at=1/1,radius=0.001",
            "dust:1,size=100",
        ] {
            let (before, after) = (values(&source), values(&apply(cpu(), steps, &source)));
            assert!(
                before.iter().zip(after).all(|(before, after)| before.is_finite() == after.is_finite()),
                "{steps}"
            );
        }
    }
}

/// A finished edit must look the same in every later release, the sources that are searched for included.
#[test]
fn a_version_2_retouching_gives_the_picture_that_it_gave_when_it_was_saved() {
    let recipe = Recipe::load(Path::new("tests/fixtures/retouch-v2.toml")).unwrap();
    assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("elsewhere")).unwrap(), recipe);
    let source = picture(Size::new(220, 120), Layout::RGB8, |x, y, channel| {
        dotted(x, y, channel) * through_dust(x, y)
    });
    let mut chain = Chain::plain(source.shape);
    job::lower(&mut chain, &recipe.steps, &InMemory(&source)).unwrap();
    let result = render(&engine(cpu(), 2), &chain.schedule(Depth::U8), &source);
    assert!(
        largest_difference(&values(&result), &values(&read(Path::new("tests/fixtures/retouch-v2.png"))))
            < 1.5 / 255.0
    );
}
