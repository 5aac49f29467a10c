//! The two promises about every registered filter: tiling changes nothing, and the backends agree.

use std::sync::Arc;

use crate::backend::{Backend, Caps, Choice, Fault, OpenCl, Runner, Tile, TileQueue, devices};
use crate::base::control::Control;
use crate::base::geometry::Size;
use crate::base::trace::Trace;
use crate::engine::Engine;
use crate::filters::{Chain, FILTERS, SHAPES};
use crate::job;
use crate::plan::{Access, Limits, Stage, TilePlan};
use crate::raster::{Depth, Pixels, Source};
use crate::system::Workspace;
use crate::testing::steps::*;

/// The paths that the filters' own examples do not take.
const MORE: [&str; 33] = [
    "lens:0.5,red=1,blue=-1|perspective:horizontal=0.4|rotate:2",
    "perspective:vertical=-0.5|exposure:1|mask:ellipse,centre=40%/50%,radius=25%",
    "rotate:20,expand=true|pad:3,colour=1 0 0",
    "reduce-noise:luminance=1,colour=1,detail=0",
    "resize:scale=0.6,light=linear|sharpen:1,luma=true",
    "clarity:-1|mask:gradient,from=0/0,to=0/60%|dehaze:-0.5",
    "watermark:file=mask.png,position=centre,size=50",
    "white-balance:auto=true|negative:film=black-white",
    "median:1",
    "median:2",
    "median:6",
    "blur:14",
    "blur:120",
    "sharpen:12|sharpen:1",
    "denoise:1|sharpen:40|sharpen:11",
    "resize:scale=0.03",
    "resize:scale=1.7,kernel=cubic",
    "blur:11|resize:scale=0.1,kernel=nearest",
    "rotate:90",
    "rotate:-90|flip",
    "rotate:90|exposure:0.3|resize:scale=0.3",
    "rotate:0.5",
    "rotate:120",
    "flip:vertical",
    "levels:0.1,channel=green|exposure:0.5|saturation:0.5|curves:0/0.1 0.5/0.4 1/1",
    "crop:x=9,y=5,width=80,height=70|blur:12|rotate:90|median|rotate:3|resize:scale=0.8|sharpen|grayscale",
    "sharpen:2|mask:ellipse,centre=20%/30%,radius=10%|mask:brush,points=60%/0 90%/80%,radius=3%",
    "blur:15|mask:gradient,from=0/0,to=40%/0|mask:luminance,high=0.6,combine=intersect",
    "exposure:0.4|grayscale|mask:polygon,points=0/0 90%/20% 10%/90% 80%/70%,feather=2|levels:0.2,channel=red|mask:luminance,low=0.4",
    "curves:0/0.2 1/0.9|exposure:-1|mask:ellipse,centre=50%/50%,radius=30%,invert=true,opacity=0.7|invert",
    "rotate:7|median|mask:file,mask.png|mask:ellipse,centre=50%/50%,radius=20%,combine=subtract",
    "invert|mask:ellipse,centre=40%/50%,radius=20%,refine=4",
    "invert|mask:gradient,from=0/0,to=0/30%|mask:brush,points=20%/80% 70%/60%,radius=9%,refine=16",
];

fn all_steps() -> Vec<String> {
    let filters = FILTERS.iter().map(|filter| filter.example).chain(MORE).map(String::from);
    filters.chain(SHAPES.iter().map(|shape| format!("invert|{}", shape.example))).collect()
}

/// Cuts every stage's output into many tiles, whatever that costs in halos.
fn tiled_equals_untiled(backend: Arc<dyn Backend>) {
    let source = noise(211, 143, Depth::U16, 4);
    for steps in all_steps() {
        let pipeline = lower(&steps, &source);
        let whole = render(&engine(backend.clone(), 1), &pipeline, &source);
        let size = whole.shape.size;
        for (threads, memory) in [(1, 3_000_000), (5, 1 << 30)] {
            let forced = Arc::new(SmallTiles {
                backend: backend.clone(),
                tile: Size::new(size.width / 2, size.height / 2),
            });
            let (tiled, tally) = stream(&engine(forced, threads), &pipeline, &source, memory);
            assert!(*tiled.bytes == *whole.bytes, "{steps} on {threads} threads");
            assert_eq!(tally.fallback, None, "{steps}");
        }
    }
}

/// Cuts each tile that it is given into smaller ones. The planner alone would not cut a tile whose
/// halo is as wide as the picture.
struct SmallTiles {
    backend: Arc<dyn Backend>,
    tile: Size,
}

struct Cutting<'a> {
    runner: Box<dyn Runner + 'a>,
    tile: Size,
}

impl Backend for SmallTiles {
    fn device(&self) -> Option<usize> {
        self.backend.device()
    }

    fn name(&self) -> String {
        self.backend.name()
    }

    fn limits(&self, threads: usize, _: usize) -> Limits {
        self.backend.limits(threads, 1 << 30)
    }

    fn prepare<'a>(&self, stage: &'a Stage, plan: &TilePlan) -> Result<Box<dyn Runner + 'a>, Fault> {
        let size = stage.output().size;
        let tile = Size::new(self.tile.width.min(size.width / 2), self.tile.height.min(size.height / 2));
        Ok(Box::new(Cutting { runner: self.backend.prepare(stage, plan)?, tile }))
    }
}

impl Runner for Cutting<'_> {
    fn run(&self, tiles: &TileQueue, control: &Control, trace: Option<&Trace>) -> Result<(), Fault> {
        while let Some(Tile { inputs, output }) = tiles.take(control) {
            let smaller = output.into_tiles(self.tile).into_iter().map(|output| Tile { inputs, output });
            self.runner.run(&TileQueue::new(smaller), control, trace)?;
        }
        Ok(())
    }
}

#[test]
fn tiled_equals_untiled_on_the_cpu() {
    tiled_equals_untiled(cpu());
}

#[test]
fn tiled_equals_untiled_on_opencl() {
    tiled_equals_untiled(opencl());
}

#[test]
fn a_random_recipe_gives_the_same_bytes_on_any_budget_and_around_any_step() {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut stored, mut forks_across_cuts, mut split) = (0, 0, 0);
    for _ in 0..60 {
        let source = noise(random.usize(60..260), random.usize(60..260), Depth::U8, random.usize(1..=4));
        let steps = random_steps(&mut random, 4);
        let mut chain = Chain::plain(source.shape);
        job::lower(&mut chain, &parse(&steps), &InMemory(&source)).unwrap();
        let (pipeline, roomy) = (chain.schedule(Depth::F32), engine(cpu(), 1));
        let whole = render(&roomy, &pipeline, &source);

        let (cramped, memory) =
            (engine(capped(Choice::Cpu, 20_000), random.usize(1..6)), 30_000 << random.u32(..7));
        assert!(*stream(&cramped, &pipeline, &source, memory).0.bytes == *whole.bytes, "{steps} in {memory}");
        stored += usize::from(
            cramped.plan(&pipeline, Access::Sequential, memory).stages.iter().any(|stage| stage.reads_store),
        );
        forks_across_cuts += usize::from(pipeline.stages.iter().any(|stage| stage.inputs.len() > 1));

        let workspace = Workspace { memory, ..Workspace::default() };
        let rendered = cramped.render(&pipeline, &*source, whole.shape.size.rect(), &workspace).unwrap();
        assert!(*rendered.bytes == *whole.bytes, "{steps} rendered in {memory}");

        if let Some((upstream, rest)) = chain.schedule_around(Depth::F32, random.usize(1..4)) {
            assert!(
                *render(&roomy, &rest, &render(&roomy, &upstream, &source)).bytes == *whole.bytes,
                "{steps} in two parts"
            );
            split += 1;
        }
    }
    assert!(stored > 10 && forks_across_cuts > 10 && split > 10, "{stored}, {forks_across_cuts}, {split}");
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
                &values(&apply(cpu(), &steps, &source)),
                &values(&on_device(&steps, &source)),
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
        let engine = engine(device.clone(), 1);
        let result = render(&engine, &lower(steps, source), source);
        assert_eq!(engine.tally().fallback, None);
        result
    });
}

#[test]
fn any_rectangle_renders_as_it_exports() {
    let source = noise(120, 90, Depth::U8, 3);
    for steps in all_steps() {
        let (pipeline, export) = (lower(&steps, &source), apply(cpu(), &steps, &source));
        for rect in export.shape.size.rect().tiles(Size::new(67, 49)) {
            let mut piece =
                Engine::new(cpu()).render(&pipeline, &*source, rect, &Workspace::default()).unwrap();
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
