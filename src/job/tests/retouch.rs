//! Retouching of files: their infrared, and the ways in which spots get at their pixels.

use std::path::Path;
use std::sync::Arc;

use super::support::*;
use crate::base::geometry::Size;
use crate::codec;
use crate::filters::{Chain, Length, Position, Step, heal};
use crate::job::{Job, lower};
use crate::raster::{Depth, Layout, Pixels};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files::{grainy, read};
use crate::testing::scans::*;
use crate::testing::steps::*;

fn exported(input: &Path, steps: Vec<Step>, workspace: Workspace) -> Pixels {
    let (output, resources) = (input.with_file_name("out.tif"), on_cpu(workspace));
    run(input, &Recipe { steps, ..Recipe::default() }, &output, &resources);
    assert!((resources.workspace.control.progress() - 1.0).abs() < 1e-6);
    read(&output)
}

fn scanned(layout: ScanLayout, sample: impl Fn(usize, usize, usize) -> f64, steps: &str) -> Pixels {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("scan.tif");
    write_scan(&input, layout, sample);
    let picture = codec::open(&input, None).unwrap();
    assert!(picture.has_infrared() && picture.pages == 1 && !picture.shape.layout.alpha);
    assert!(picture.warnings.len() == 1 && picture.warnings[0].text.contains("infrared"));
    exported(&input, parse(steps), Workspace::default())
}

#[test]
fn infrared_finds_the_dust_and_spares_what_looks_like_it_through_any_geometry() {
    let clean = picture(SCAN, Layout::new(Depth::U16, 3), dotted);
    for (layout, geometry) in [
        (ScanLayout::FourthSample, "flip|flip"),
        (ScanLayout::OwnPage, "crop:x=31,y=20|rotate:90|flip"),
        (ScanLayout::OwnPage, "rotate:4|resize:scale=0.8"),
    ] {
        let cleaned = scanned(layout, colour_film, &format!("{geometry}|dust"));
        let difference = largest_difference(&values(&cleaned), &values(&apply(cpu(), geometry, &clean)));
        assert!(difference < 0.09, "{geometry}: {difference}");
    }
    let by_picture = scanned(ScanLayout::FourthSample, colour_film, "dust:use=picture");
    assert!(largest_difference(&values(&by_picture), &values(&clean)) > 0.3, "the dots are taken for dust");
}

#[test]
fn film_that_blocks_infrared_is_cleaned_by_its_picture() {
    let silver = |x, y, _| dotted(x, y, 1) * through_dust(x, y);
    let [auto, by_picture] =
        ["dust", "dust:use=picture"].map(|steps| scanned(ScanLayout::FourthSample, silver, steps));
    assert!(*auto.bytes == *by_picture.bytes);
}

#[test]
fn infrared_that_is_not_there_is_refused_before_any_pixel_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let input = saved(folder.path(), "in.png", noise(9, 9, Depth::U8, 3), &Default::default());
    let recipe = Recipe { steps: parse("dust:use=infrared"), ..Recipe::default() };
    let job = Job { picture: &codec::open(&input, None).unwrap(), recipe: &recipe };
    let error = job.describe(codec::writable_format("tif").unwrap()).err().unwrap().to_string();
    assert!(error.contains("in.png") && error.contains("dust: this file has no infrared"), "{error}");
}

/// Overlapping spots and strokes, some past the edges, of which half have a source.
fn random_spots(random: &mut fastrand::Rng, size: Size, count: usize) -> Step {
    let mut step = Step::new(&heal::FILTER);
    for _ in 0..count {
        let start = [size.width, size.height].map(|side| random.f64() * (side + 20) as f64 - 10.0);
        let (points, radius, has_source) = (random.usize(1..4), 1.0 + 14.0 * random.f64(), random.bool());
        let mut near = |reach: f64| Position::at(start.map(|at| at + reach * (2.0 * random.f64() - 1.0)));
        let mut spot = heal::spot((0..points).map(|_| near(12.0)).collect(), Length::Pixels(radius));
        if has_source {
            spot.put(&heal::SOURCE, near(50.0));
        }
        step.spots_mut().push(spot);
    }
    step
}

#[test]
fn spots_are_the_same_as_the_picture_streams_past_and_from_a_store() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(4));
    let size = Size::new(600, 2400);
    let source = Arc::new(grainy(size));
    let input = saved(folder.path(), "in.png", Arc::new(grainy(size)), &Default::default());
    for (count, before, after) in
        [(3, "flip", "crop:y=900"), (40, "exposure:0.3", "auto-levels"), (150, "rotate:2", "dust")]
    {
        let steps = [parse(before), vec![random_spots(&mut random, size, count)], parse(after)].concat();
        let mut chain = Chain::plain(source.shape);
        lower(&mut chain, &steps, &InMemory(&source)).unwrap();
        let expected = render(&engine(cpu(), 1), &chain.schedule(Depth::U8), &source);
        for memory in [1 << 30, 1 << 19] {
            let workspace = Workspace { memory, scratch: folder.path().into(), ..Workspace::default() };
            assert!(
                *exported(&input, steps.clone(), workspace).bytes == *expected.bytes,
                "{count} spots in {memory}"
            );
        }
    }
}

#[test]
fn spots_with_near_sources_need_no_scratch_folder() {
    let folder = tempfile::tempdir().unwrap();
    let flat = picture(Size::new(4000, 3000), Layout::RGB8, |x, y, _| f64::from((x, y) != (2000, 2900)));
    let input = saved(folder.path(), "in.png", flat, &Default::default());
    let workspace = Workspace { memory: 64 << 20, scratch: input.join("nowhere"), ..Workspace::default() };
    assert!(
        exported(&input, parse("heal:at=2000/2900,radius=9"), workspace)
            .bytes
            .iter()
            .all(|&sample| sample == 255)
    );
}
