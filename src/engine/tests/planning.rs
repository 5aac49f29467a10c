//! Properties of the planner, over made-up devices and recipes.

use crate::base::geometry::{Rect, Size};
use crate::engine::Engine;
use crate::filters::Chain;
use crate::graph::{Pass, Pipeline};
use crate::plan::{Bands, Limits, Streaming, TilePlan};
use crate::raster::{Depth, Layout, Shape};
use crate::testing::steps::{cpu, lower, noise};

const STEPS: [&str; 10] = [
    "invert",
    "blur:2",
    "blur:40",
    "sharpen:3",
    "median:3",
    "resize:scale=0.37",
    "resize:scale=1.3",
    "rotate:90",
    "rotate:11",
    "crop:margin=10",
];

/// Lowers steps that have `|` between them, for a picture that need not exist.
fn lower_for(size: Size, layout: Layout, steps: &str) -> Pipeline {
    let mut chain = Chain::new(Shape { size, layout }, None, 0);
    for step in steps.split('|') {
        crate::recipe::parse_step(step, "".as_ref()).unwrap().lower(&mut chain, None).unwrap();
    }
    chain.finish(layout.depth)
}

#[test]
fn every_pixel_is_covered_once_and_no_limit_is_passed() {
    let (mut random, mut planned) = (fastrand::Rng::with_seed(11), 0);
    for _ in 0..300 {
        let layout = Layout::new([Depth::U8, Depth::U16, Depth::F32][random.usize(..3)], random.usize(1..=4));
        let mut chain = Chain::new(
            Shape { size: Size::new(random.usize(1..500), random.usize(1..500)), layout },
            None,
            0,
        );
        for _ in 0..random.usize(1..4) {
            let step = crate::recipe::parse_step(STEPS[random.usize(..STEPS.len())], "".as_ref()).unwrap();
            step.lower(&mut chain, None).unwrap();
        }
        let mut bytes = |least: u32| random.usize(1 << least..2 << least) << random.u32(..10);
        let limits = Limits {
            max_alloc: bytes(13),
            device_memory: bytes(16),
            host_memory: bytes(15),
            kernel_cost: bytes(17) as f64,
            queue_cost: f64::INFINITY,
            slots: 4,
            best_transfer: bytes(12),
            least_transfer: bytes(8),
            best_work: bytes(12),
            most_work: bytes(14),
        };
        for stage in &chain.finish(layout.depth).stages {
            let output = stage.output().size;
            let around = Streaming {
                memory: bytes(16),
                lanes: 3,
                best_band: limits.best_transfer,
                input_block: Size::new(stage.input().size.width, 16),
                row_multiple: 8,
            };
            let bands = Bands::new(stage, output, &around);
            assert!(bands.rows.is_multiple_of(8) && (1..=3).contains(&bands.lanes));
            let area = Size::new(output.width, bands.rows.min(output.height));
            let Some(plan) = TilePlan::new(stage, area, 2, &limits) else { continue };
            planned += 1;

            let tables: usize = stage.passes.iter().map(Pass::table_bytes).sum();
            assert!(plan.buffers.largest() <= limits.max_alloc && plan.slots >= 2);
            assert!(plan.slots * plan.buffers.total() + tables <= limits.device_memory);
            assert!(plan.slots * plan.buffers.pinned() <= limits.host_memory);
            let work = stage.work_buffers().into_iter().map(|buffer| plan.buffers.work[buffer]);
            let room: Vec<usize> = work.chain([plan.buffers.output]).collect();
            let mut covered = vec![0u8; output.area()];
            for tile in bands.cover(output.rect()).into_iter().flat_map(|band| band.tiles(plan.tile)) {
                tile.rows().for_each(|y| {
                    covered[y * output.width..][tile.columns()].iter_mut().for_each(|count| *count += 1)
                });
                let rects = stage.rects(tile);
                assert!(rects[0].area() * stage.input().layout.bytes() <= plan.buffers.input);
                for ((pass, rect), room) in stage.passes.iter().zip(&rects[1..]).zip(&room) {
                    assert!(rect.area() * pass.output.layout.bytes() <= *room);
                    assert!(rect.area() as f64 * pass.cost() <= limits.kernel_cost);
                }
            }
            assert!(covered.iter().all(|&count| count == 1));
        }
    }
    assert!(planned > 300, "only {planned} of the made-up devices could be planned for");
}

#[test]
fn neighbouring_point_steps_are_one_pass_and_a_recipe_is_one_stage() {
    let source = noise(40, 30, Depth::U8, 3);
    assert_eq!(lower("exposure:1|levels:0.1|saturation:2|curves|invert", &source).stages[0].passes.len(), 1);
    assert_eq!(lower("crop:x=3|denoise|curves|resize:scale=0.5|sharpen", &source).stages.len(), 1);
}

#[test]
fn a_crop_spares_the_pixels_outside_it_wherever_it_stands() {
    let pipeline = lower("blur:1|crop:x=20,y=10,width=5,height=5", &noise(40, 30, Depth::U8, 3));
    assert_eq!(pipeline.regions(pipeline.output().size.rect())[0], Rect::new(17, 7, 11, 11));
}

#[test]
fn heavy_steps_ahead_of_a_wide_halo_get_tiles_that_waste_little() {
    let engine = Engine { threads: 1, ..Engine::new(cpu()) };
    for steps in ["denoise:3|sharpen:100", "median:7|sharpen:100", &["denoise:10"; 4].join("|")] {
        let pipeline = lower_for(Size::new(4000, 3000), Layout::new(Depth::U16, 4), steps);
        let plans = engine.plan(&pipeline, None, 4 << 30);
        assert_eq!(plans.len(), pipeline.stages.len());
        let work = pipeline.stages.iter().zip(plans).map(|(stage, plan)| {
            let tile = plan.tiles.expect(steps).tile;
            stage.cost(tile) / tile.area() as f64 * plan.region.area() as f64
        });
        assert!(work.sum::<f64>() < 1.5 * pipeline.cost(), "{steps}");
    }
}

#[test]
fn a_turn_of_a_tall_picture_does_not_read_it_in_slivers() {
    let pipeline = lower_for(Size::new(1000, 500_000), Layout::RGB8, "rotate:90");
    let plans = Engine { threads: 2, ..Engine::new(cpu()) }.plan(&pipeline, None, 4 << 30);
    let turn = plans.last().unwrap();
    assert_eq!((turn.bands.rows, turn.tiles.unwrap().tile.height), (128, 128));
}

#[test]
fn the_tiles_in_flight_cost_no_more_than_a_cancel_can_wait_for() {
    let limits = Limits { queue_cost: 8e8, kernel_cost: 1e8, ..cpu().limits(32, 1 << 30) };
    for steps in ["invert", "denoise:10", &["median:2"; 40].join("|")] {
        for stage in &lower_for(Size::new(9000, 6000), Layout::RGB8, steps).stages {
            let plan = TilePlan::new(stage, Size::new(9000, 600), 1, &limits).expect(steps);
            assert!(plan.slots as f64 * stage.cost(plan.tile) <= limits.queue_cost, "{steps}");
        }
    }
}
