//! The two promises about every registered filter: tiling changes nothing, and the backends agree.

use std::sync::Arc;

use crate::backend::{Backend, Caps, Choice, OpenCl, devices};
use crate::base::control::Control;
use crate::base::geometry::Size;
use crate::engine::Engine;
use crate::filters::FILTERS;
use crate::raster::{Depth, Pixels, Source};
use crate::testing::steps::*;

/// The paths that the filters' own examples do not take.
const MORE: [&str; 14] = [
    "median:1",
    "median:2",
    "median:6",
    "blur:14",
    "blur:120",
    "sharpen:12|sharpen:1",
    "resize:scale=0.03",
    "resize:scale=1.7,kernel=cubic",
    "blur:11|resize:scale=0.1,kernel=nearest",
    "rotate:90",
    "rotate:-90|flip",
    "flip:vertical",
    "levels:0.1,channel=green|exposure:0.5|saturation:0.5|curves:0/0.1 0.5/0.4 1/1",
    "crop:x=9,y=5,width=80,height=70|blur:12|rotate:90|median|rotate:3|resize:scale=0.8|sharpen|grayscale",
];

fn all_steps() -> impl Iterator<Item = &'static str> {
    FILTERS.iter().map(|filter| filter.example).chain(MORE)
}

fn tiled_equals_untiled(roomy: Arc<dyn Backend>, cramped: Arc<dyn Backend>) {
    let source = noise(211, 143, Depth::U16, 4);
    for steps in all_steps() {
        let pipeline = lower(steps, &source);
        let whole = Engine { threads: 1, ..Engine::new(roomy.clone()) };
        let whole =
            whole.render(&pipeline, &*source, pipeline.output().size.rect(), &Control::new()).unwrap();
        for (threads, memory) in [(1, 3_000_000), (5, 1 << 30)] {
            let engine = Engine { threads, ..Engine::new(cramped.clone()) };
            let (tiled, tally) = stream(&engine, &pipeline, &source, memory);
            assert!(*tiled.bytes == *whole.bytes, "{steps} on {threads} threads");
            // A halo as wide as the picture makes one tile the best plan.
            assert!(
                (tally.tiles > 1 || MORE.contains(&steps)) && tally.fallback.is_none(),
                "{steps}: {tally:?}"
            );
        }
    }
}

#[test]
fn tiled_equals_untiled_on_the_cpu() {
    tiled_equals_untiled(cpu(), capped(Choice::Cpu, 5000));
}

#[test]
fn tiled_equals_untiled_on_opencl() {
    tiled_equals_untiled(opencl(), capped(Choice::OpenCl, 180_000));
}

fn agrees_with_the_cpu(
    size: Size,
    layouts: &[(Depth, usize)],
    on_device: impl Fn(&str, &Arc<Pixels>) -> Pixels,
) {
    for &(depth, channels) in layouts {
        let source = noise(size.width, size.height, depth, channels);
        let allowed = if depth == Depth::U8 { 1.01 / 255.0 } else { 4.01 / 65535.0 };
        for steps in all_steps() {
            let difference = largest_difference(
                &values(&apply(cpu(), steps, &source)),
                &values(&on_device(steps, &source)),
            );
            assert!(difference <= allowed, "{steps} on {channels} channels of {depth}: {difference}");
        }
    }
}

#[test]
fn opencl_agrees_with_the_cpu() {
    let layouts =
        [Depth::U8, Depth::U16, Depth::F32].map(|depth| [1, 2, 3, 4].map(|channels| (depth, channels)));
    agrees_with_the_cpu(Size::new(97, 61), layouts.as_flattened(), |steps, source| {
        apply(opencl(), steps, source)
    });
}

/// The test command runs this under Oclgrind as well, which is slow and not thread-safe. Each job
/// gets new buffers of just its size, so that a stray access cannot land in an older, larger one.
#[test]
fn every_kernel_runs_on_a_tiny_picture() {
    let device = Arc::new(OpenCl::new(&devices()[0], Caps::default()));
    agrees_with_the_cpu(Size::new(19, 9), &[(Depth::U8, 3), (Depth::U16, 2)], |steps, source| {
        device.free_slots();
        let (engine, pipeline) = (Engine { threads: 1, ..Engine::new(device.clone()) }, lower(steps, source));
        let result =
            engine.render(&pipeline, &**source, pipeline.output().size.rect(), &Control::new()).unwrap();
        assert_eq!(engine.tally().fallback, None);
        result
    });
}

#[test]
fn any_rectangle_renders_as_it_exports() {
    let source = noise(120, 90, Depth::U8, 3);
    for steps in all_steps() {
        let (pipeline, export) = (lower(steps, &source), apply(cpu(), steps, &source));
        for rect in export.shape.size.rect().tiles(Size::new(67, 49)) {
            let mut piece = Engine::new(cpu()).render(&pipeline, &*source, rect, &Control::new()).unwrap();
            let rendered = piece.bytes.to_vec();
            export.read(rect, &mut piece.bytes).unwrap();
            assert!(rendered == *piece.bytes, "{steps} at {rect:?}");
        }
    }
}

#[test]
fn an_only_tile_and_a_last_partial_tile_are_processed() {
    for (width, height) in [(1, 1), (1, 700), (700, 1), (33, 31), (20_003, 2)] {
        let source = noise(width, height, Depth::U8, 3);
        let expected: Vec<u8> = source.bytes.iter().map(|sample| 255 - sample).collect();
        for choice in [Choice::Cpu, Choice::OpenCl] {
            assert!(*apply(capped(choice, 1024), "invert", &source).bytes == expected, "{width} × {height}");
        }
    }
}
