//! What the scheduler makes of recipes, and properties of the planners on made-up devices.

use super::*;
use crate::base::geometry::{Rect, Size};
use crate::graph::{Operation, PointOp};
use crate::raster::{Depth, Layout};
use crate::testing::steps::{cpu, engine, lower_for, random_steps};

const LARGE: Size = Size::new(12_000, 9000);

fn passes(steps: &str) -> Vec<Pass> {
    lower_for(steps, LARGE, Layout::RGB8).stages.into_iter().flat_map(|stage| stage.passes).collect()
}

fn point_ops(steps: &str) -> Vec<PointOp> {
    match &passes(steps)[..] {
        [Pass { operation: Operation::Point(ops), .. }] => ops.clone(),
        other => panic!("{steps} is {} passes", other.len()),
    }
}

fn plan(steps: &str, threads: usize, memory: usize) -> (Pipeline, StreamPlan) {
    let pipeline = lower_for(steps, LARGE, Layout::RGB8);
    let plan = engine(cpu(), threads).plan(&pipeline, Access::Sequential, memory);
    (pipeline, plan)
}

#[test]
fn every_pixel_is_covered_once_and_no_limit_is_passed() {
    let (mut random, mut planned) = (fastrand::Rng::with_seed(11), 0);
    for _ in 0..200 {
        let layout = Layout::new([Depth::U8, Depth::U16, Depth::F32][random.usize(..3)], random.usize(1..=4));
        let steps = random_steps(&mut random, 3);
        let pipeline = lower_for(&steps, Size::new(random.usize(1..400), random.usize(1..400)), layout);
        let mut bytes = |least: u32| random.usize(1 << least..2 << least) << random.u32(..10);
        let limits = Limits {
            max_alloc: bytes(13),
            device_memory: bytes(16),
            pinned_memory: bytes(15),
            thread_memory: bytes(15),
            kernel_cost: bytes(17) as f64,
            queue_cost: f64::INFINITY,
            slots: 4,
            best_transfer: bytes(12),
            least_transfer: bytes(8),
            best_work: bytes(12),
        };
        let source = Access::Blocks { rows: 16 };
        let around = Streaming {
            memory: bytes(16),
            lanes: 3,
            best_band: limits.best_transfer,
            source,
            row_multiple: 8,
        };
        let plan = StreamPlan::new(&pipeline, pipeline.output().size.rect(), around, &limits, 3);
        assert!(plan.stages.last().unwrap().band_rows.is_multiple_of(8) && (1..=3).contains(&plan.lanes));
        for (stage, plan) in pipeline.stages.iter().zip(&plan.stages) {
            if let Some(tiles) = &plan.tiles {
                check_tiles(stage, plan, tiles, &limits);
                planned += 1;
            }
        }
    }
    assert!(planned > 250, "only {planned} stages could be planned for the made-up devices");
}

fn check_tiles(stage: &Stage, plan: &StagePlan, tiles: &TilePlan, limits: &Limits) {
    let buffers = &tiles.buffers;
    assert!(buffers.largest() <= limits.max_alloc && tiles.slots >= 2);
    assert!(tiles.slots * buffers.total() + stage.table_bytes().sum::<usize>() <= limits.device_memory);
    assert!(tiles.slots * buffers.pinned() <= limits.pinned_memory);
    let work = stage.work_buffers().into_iter().map(|buffer| buffers.work[buffer]);
    let room: Vec<usize> = buffers.inputs.iter().copied().chain(work).chain([buffers.output]).collect();
    let mut covered = 0;
    for tile in plan.bands().flat_map(|band| band.tiles(tiles.tile)) {
        assert_eq!(tile.intersection(plan.region), tile);
        covered += tile.area();
        let rects = stage.rects(tile);
        for (value, rect) in rects.iter().enumerate() {
            assert!(rect.unwrap_or_default().area() * stage.shape_of(value).layout.bytes() <= room[value]);
        }
        for (value, pass) in stage.numbered_passes() {
            assert!(rects[value].unwrap_or_default().area() as f64 * pass.cost() <= limits.kernel_cost);
        }
    }
    assert_eq!(covered, plan.region.area());
}

#[test]
fn neighbouring_point_steps_are_one_pass_with_their_masks() {
    assert!(!point_ops("exposure:1|levels:0.1|saturation:2|curves|invert").is_empty());
    let masked = point_ops("invert|exposure:1|mask:gradient,from=0/0,to=0/9|mask:luminance|saturation:2");
    assert!(matches!(masked[..], [PointOp::Curve(_), PointOp::Masked(_), PointOp::Matrix(_)]));
}

#[test]
fn lines_and_matrices_fold() {
    assert_eq!(point_ops("invert|brightness-contrast:0.1,contrast=0.5|invert").len(), 1);
    assert_eq!(point_ops("saturation:2|saturation:0.7|grayscale").len(), 1);
    assert_eq!(point_ops("exposure:1|white-balance:20|exposure:-0.5").len(), 1);
    assert_eq!(point_ops("invert|flip|invert|flip"), []);
}

#[test]
fn an_ordinary_recipe_is_one_stage_however_its_forks_nest() {
    let steps = "crop:x=3|median|curves|resize:scale=0.5|sharpen|mask:luminance,low=0.4,refine=2";
    assert_eq!(lower_for(steps, LARGE, Layout::RGB8).stages.len(), 1);
}

#[test]
fn a_crop_spares_the_pixels_outside_it_wherever_it_stands() {
    let pipeline = lower_for("blur:1|crop:x=20,y=10,width=5,height=5", LARGE, Layout::RGB8);
    assert_eq!(pipeline.regions(pipeline.output().size.rect()).source, Rect::new(17, 7, 11, 11));
}

#[test]
fn a_tile_that_a_mask_leaves_untouched_skips_the_step() {
    let pipeline = lower_for("denoise|mask:brush,points=100/100 5000/4000,radius=50", LARGE, Layout::RGB8);
    let stage = &pipeline.stages[0];
    let denoises = |tile: Rect| {
        let rects = stage.rects(tile);
        stage.numbered_passes().any(|(value, pass)| pass.operation.has_halo() && rects[value].is_some())
    };
    assert!(denoises(Rect::new(2500, 2000, 200, 200)));
    assert!(!denoises(Rect::new(5100, 100, 200, 200)));
}

#[test]
fn a_shrink_goes_ahead_of_a_turn_so_only_the_small_picture_is_stored() {
    for steps in [
        "rotate:90|resize:width=256",
        "rotate:90|crop:margin=5|exposure:1|resize:width=2000",
        "resize:width=2000|rotate:90",
    ] {
        let (pipeline, plan) = plan(steps, 2, 1 << 30);
        assert!(matches!(plan.source, Holding::Rows(_)), "{steps}");
        let stored =
            pipeline.stages.iter().zip(&plan.stages).filter(|(_, plan)| plan.holding == Holding::Store);
        let stored: Vec<usize> = stored.map(|(stage, _)| stage.output().bytes()).collect();
        assert_eq!(stored, [pipeline.output().bytes()], "{steps}");
    }
}

#[test]
fn a_small_rotation_and_a_wide_fork_need_no_store() {
    for steps in ["rotate:0.5", "sharpen:100", "blur:100|mask:gradient,from=0/0,to=0/50%"] {
        let (_, plan) = plan(steps, 16, 32 << 20);
        assert!(plan.stages.iter().all(|stage| !stage.reads_store), "{steps}");
    }
}

#[test]
fn heavy_steps_ahead_of_a_wide_halo_are_computed_once_in_tiles_that_waste_little() {
    for steps in ["denoise:3|sharpen:100", "median:7|sharpen:100", &["denoise:10"; 4].join("|")] {
        let (pipeline, plan) = plan(steps, 1, 4 << 30);
        let heavy =
            passes(steps).iter().filter(|pass| matches!(pass.operation, Operation::Neighbourhood(_))).count();
        assert_eq!(heavy, steps.split('|').filter(|step| !step.starts_with("sharpen")).count());
        let work = pipeline.stages.iter().zip(plan.stages).map(|(stage, plan)| {
            let tile = plan.tiles.expect(steps).tile;
            stage.cost(tile) / tile.area() as f64 * plan.region.area() as f64
        });
        assert!(work.sum::<f64>() < 1.5 * pipeline.cost(), "{steps}");
    }
}

#[test]
fn a_turn_of_a_tall_picture_does_not_read_it_in_slivers() {
    let pipeline = lower_for("rotate:90", Size::new(1000, 500_000), Layout::RGB8);
    let turn = engine(cpu(), 2).plan(&pipeline, Access::Sequential, 4 << 30).stages.remove(0);
    assert_eq!((turn.band_rows, turn.tiles.unwrap().tile.height), (128, 128));
}

#[test]
fn the_tiles_in_flight_cost_no_more_than_a_cancel_can_wait_for() {
    let limits = Limits { queue_cost: 8e8, kernel_cost: 1e8, ..cpu().limits(32, 1 << 30) };
    for steps in ["invert", "denoise:10", &["median:2"; 40].join("|")] {
        for stage in &lower_for(steps, Size::new(9000, 6000), Layout::RGB8).stages {
            let plan = TilePlan::new(stage, Size::new(9000, 600), 1, &limits).expect(steps);
            assert!(plan.slots as f64 * stage.cost(plan.tile) <= limits.queue_cost, "{steps}");
        }
    }
}
