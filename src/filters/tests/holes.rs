//! No step mixes a hole into its neighbours, fills one or makes one, on either backend.

use std::sync::Arc;

use crate::backend::Backend;
use crate::base::geometry::Size;
use crate::filters::{Chain, FILTERS};
use crate::job;
use crate::raster::{AlphaKind, Depth, Layout, Pixels};
use crate::testing::steps::*;

const MORE: [&str; 6] =
    ["median:1", "blur:15", "sharpen:12", "resize:scale=1.7", "resize:scale=0.5|blur:2", "rotate:3|denoise"];

fn is_hole(x: usize, y: usize) -> bool {
    (11..30).contains(&x) && (9..22).contains(&y) || (x, y) == (40, 5)
}

fn with_holes(depth: Depth, hidden: f64, ground: impl Fn(usize, usize) -> f64) -> Arc<Pixels> {
    picture(Size::new(48, 32), Layout::new(depth, 2), |x, y, channel| match (channel, is_hole(x, y)) {
        (0, true) => hidden,
        (0, false) => ground(x, y),
        (_, is_hole) => f64::from(!is_hole),
    })
}

fn edit(backend: &Arc<dyn Backend>, steps: &str, source: &Arc<Pixels>) -> Pixels {
    let mut chain = Chain::plain(source.shape).with_alpha(AlphaKind::Holes);
    job::lower(&mut chain, &parse(steps), &InMemory(source)).unwrap();
    let engine = engine(backend.clone(), 1);
    let result = render(&engine, &chain.schedule(Depth::F32), source);
    assert_eq!(engine.tally().fallback, None, "{steps}");
    result
}

fn alphas(pixels: &Pixels) -> Vec<f64> {
    values(pixels).chunks(pixels.shape.layout.channels()).map(|pixel| pixel[pixel.len() - 1]).collect()
}

fn whole_samples(pixels: &Pixels) -> Vec<f64> {
    let values = values(pixels);
    let whole = values.chunks(pixels.shape.layout.channels()).filter(|pixel| pixel[pixel.len() - 1] > 0.0);
    whole.flat_map(|pixel| &pixel[..pixel.len() - 1]).copied().collect()
}

#[test]
fn what_lies_in_a_hole_changes_nothing() {
    let ground = |x, y| 0.3 + ((x * 7 + y * 13) % 23) as f64 / 60.0;
    let [dark, light] = [0.0, 1.0].map(|hidden| with_holes(Depth::U16, hidden, ground));
    let (cpu, opencl) = (cpu(), opencl());
    for steps in FILTERS.iter().map(|filter| filter.example).chain(MORE) {
        // The crop's example is for a larger picture.
        let steps = if steps.starts_with("crop") { "crop:margin=3" } else { steps };
        let result = edit(&cpu, steps, &dark);
        assert_eq!(whole_samples(&result), whole_samples(&edit(&cpu, steps, &light)), "{steps}");
        assert!(alphas(&result).iter().all(|&alpha| alpha == 0.0 || alpha == 1.0), "{steps}");
        if !parse(steps).iter().any(|step| step.filter.effect.moves_pixels()) {
            assert_eq!(alphas(&result), alphas(&dark), "{steps}");
        }
        let on_device = edit(&opencl, steps, &light);
        assert_eq!(alphas(&on_device), alphas(&result), "{steps}");
        assert!(largest_difference(&whole_samples(&on_device), &whole_samples(&result)) < 2e-3, "{steps}");
    }
}

#[test]
fn flat_ground_stays_flat_up_to_the_edge_of_a_hole() {
    let flat = with_holes(Depth::F32, 0.0, |_, _| 500.0);
    for steps in
        MORE.into_iter().chain(["convolve:matrix=0 -1 0 -1 5 -1 0 -1 0", "median:7", "denoise:6,range=0.3"])
    {
        let heights = whole_samples(&edit(&cpu(), steps, &flat));
        assert!(heights.len() > 200 && heights.iter().all(|height| (height - 500.0).abs() < 0.01), "{steps}");
    }
    assert!(whole_samples(&edit(&cpu(), "edges", &flat)).iter().all(|&slope| slope < 0.01));
}

#[test]
fn a_median_beside_a_hole_is_that_of_the_whole_pixels() {
    for depth in [Depth::U8, Depth::F32] {
        let source = with_holes(depth, 0.0, |x, _| x as f64 / 255.0);
        for backend in [cpu(), opencl()] {
            // Columns 30 to 32 are whole, and 28 and 29 are in the hole.
            let median = values(&edit(&backend, "median:2", &source))[2 * (15 * 48 + 30)];
            assert!((median * 255.0 - 31.0).abs() < 1e-3, "{median}");
        }
    }
}
