//! Pictures, backends and shortcuts for tests that run steps.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::backend::{Backend, Backends, Caps, Choice};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::engine::{Engine, Tally};
use crate::filters::{Analyst, Answer, Chain, Levels, Needs, PictureFile, Query, SHAPES, StandIn, Step};
use crate::job;
use crate::plan::Pipeline;
use crate::raster::{Depth, Input, Layout, Pixels, RowReader, Sample, Shape, Source, Store, with_sample};
use crate::recipe::Recipe;
use crate::retouch::Retoucher;
use crate::system::Workspace;

pub(crate) fn cpu() -> Arc<dyn Backend> {
    Backends::default().get(Choice::Cpu).unwrap()
}

/// One device for all tests, so that each kernel is built once.
pub(crate) fn opencl() -> Arc<dyn Backend> {
    static SHARED: LazyLock<Arc<dyn Backend>> = LazyLock::new(|| capped(Choice::OpenCl, usize::MAX));
    SHARED.clone()
}

pub(crate) fn capped(choice: Choice, max_alloc: usize) -> Arc<dyn Backend> {
    let backends = Backends::new(Caps { max_alloc: Some(max_alloc), ..Caps::default() });
    backends.get(choice).expect("the tests need an OpenCL device; scripts/test installs one")
}

/// `sample` gives the value at a column, row and channel.
pub(crate) fn picture(
    size: Size,
    layout: Layout,
    mut sample: impl FnMut(usize, usize, usize) -> f64,
) -> Arc<Pixels> {
    let mut pixels = Pixels::zeroed(Shape { size, layout });
    with_sample!(layout.depth, S => {
        for (index, out) in bytemuck::cast_slice_mut::<u8, S>(&mut pixels.bytes).iter_mut().enumerate() {
            let pixel = index / layout.channels();
            *out = S::from_unit(sample(pixel % size.width, pixel / size.width, index % layout.channels()) as f32);
        }
    });
    Arc::new(pixels)
}

pub(crate) fn noise(width: usize, height: usize, depth: Depth, channels: usize) -> Arc<Pixels> {
    let mut random = fastrand::Rng::with_seed(7);
    picture(Size::new(width, height), Layout::new(depth, channels), |_, _, _| 0.05 + 0.9 * random.f64())
}

pub(crate) fn values(pixels: &Pixels) -> Vec<f64> {
    with_sample!(pixels.shape.layout.depth, S => {
        bytemuck::cast_slice::<u8, S>(&pixels.bytes).iter().map(|sample| f64::from(sample.to_unit())).collect()
    })
}

/// NaN counts as infinitely far.
pub(crate) fn largest_difference(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .map(|d| if d.is_nan() { f64::INFINITY } else { d })
        .fold(0.0, f64::max)
}

/// Parses steps and masks that have `|` between them. Their files are found among the fixtures.
pub(crate) fn parse(steps: &str) -> Vec<Step> {
    let mut recipe = Recipe::default();
    for typed in steps.split('|') {
        recipe.push_typed(typed, Path::new("tests/fixtures")).unwrap();
    }
    recipe.steps
}

/// Answers queries about a picture in memory, as a job would.
pub(crate) struct InMemory<'a>(pub &'a Arc<Pixels>);

impl Analyst for InMemory<'_> {
    fn answer(&self, _: usize, query: &Query, input: &Chain) -> Result<Answer> {
        job::answer(
            query,
            input.clone(),
            Input::Random(self.0.clone()),
            &Engine::new(cpu()),
            &Workspace::default(),
            1.0,
        )
    }

    fn retoucher(&self, input: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        Ok(Some(job::RetouchRoom::new(64 << 20, Workspace::default()).retoucher(input, self.0.clone(), None)))
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        file.levels(|path| job::read_side_picture(path, usize::MAX, &Workspace::default()))
    }
}

pub(crate) fn lower(steps: &str, source: &Arc<Pixels>) -> Pipeline {
    let mut chain = Chain::plain(source.shape);
    job::lower(&mut chain, &parse(steps), &InMemory(source)).unwrap();
    chain.schedule(source.shape.layout.depth)
}

/// Lowers steps for a picture that need not exist.
pub(crate) fn lower_for(steps: &str, size: Size, layout: Layout) -> Pipeline {
    let mut chain = Chain::plain(Shape { size, layout });
    job::lower(&mut chain, &parse(steps), &StandIn).unwrap();
    chain.schedule(layout.depth)
}

/// Some steps and masks of every kind that the scheduler tells apart, with `|` between them.
pub(crate) fn random_steps(random: &mut fastrand::Rng, most: usize) -> String {
    const MOVING: [&str; 13] = [
        "perspective:vertical=0.4",
        "lens:0.5,red=1",
        "pad:7",
        "rotate:0.3,expand=true",
        "resize:scale=0.37",
        "resize:scale=1.3",
        "resize:width=40",
        "rotate:90",
        "rotate:11",
        "rotate:-0.5",
        "rotate:130",
        "flip:vertical",
        "crop:margin=10",
    ];
    const STILL: [&str; 17] = [
        "clarity:0.5,texture=0.5",
        "reduce-noise",
        "vignette:-0.5",
        "grain:0.5",
        "vibrance:0.5",
        "heal:at=40%/40% 55%/60%,radius=9",
        "dust:1",
        "invert",
        "exposure:0.5",
        "grayscale",
        "auto-levels",
        "blur:2",
        "blur:40",
        "sharpen:3",
        "sharpen:14",
        "sharpen:100",
        "median:2",
    ];
    let mut words = Vec::new();
    for _ in 0..random.usize(1..=most) {
        if random.u8(..3) == 0 {
            words.push(MOVING[random.usize(..MOVING.len())].to_owned());
            continue;
        }
        words.push(STILL[random.usize(..STILL.len())].to_owned());
        for _ in 0..random.usize(..4).saturating_sub(1) {
            let option =
                ["", "", ",invert=true", ",combine=subtract", ",refine=3", ",refine=20"][random.usize(..6)];
            words.push(format!("{}{option}", SHAPES[random.usize(..SHAPES.len())].example));
        }
    }
    words.join("|")
}

/// The whole output, from one call of the preview's way in.
pub(crate) fn render(engine: &Engine, pipeline: &Pipeline, source: &Pixels) -> Pixels {
    engine.render(pipeline, source, pipeline.output().size.rect(), &Workspace::default()).unwrap()
}

pub(crate) fn engine(backend: Arc<dyn Backend>, threads: usize) -> Engine {
    let mut engine = Engine::new(backend);
    engine.threads = threads;
    engine
}

/// Streams from a sequential reader, as from a PNG.
pub(crate) fn stream(
    engine: &Engine,
    pipeline: &Pipeline,
    source: &Arc<Pixels>,
    memory: usize,
) -> (Pixels, Tally) {
    let scratch = tempfile::tempdir().unwrap();
    let workspace = Workspace { memory, scratch: scratch.path().into(), ..Workspace::default() };
    let sink = Store::new(pipeline.output(), &Workspace::default()).unwrap();
    let input = Input::Sequential(Box::new(InTurn { pixels: source.clone(), row: 0 }));
    engine.stream(pipeline, input, &sink, &workspace, 1.0).unwrap();
    assert!((workspace.control.progress() - 1.0).abs() < 1e-6);
    let mut result = Pixels::zeroed(pipeline.output());
    sink.read(pipeline.output().size.rect(), &mut result.bytes).unwrap();
    (result, engine.tally())
}

/// Runs the steps, and requires that the backend did all the work itself.
pub(crate) fn apply(backend: Arc<dyn Backend>, steps: &str, source: &Arc<Pixels>) -> Pixels {
    let (result, tally) = stream(&Engine::new(backend), &lower(steps, source), source, 1 << 30);
    assert_eq!(tally.fallback, None, "{steps}");
    result
}

struct InTurn {
    pixels: Arc<Pixels>,
    row: usize,
}

impl RowReader for InTurn {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let rect =
            Rect::new(0, self.row, self.pixels.shape.size.width, out.len() / self.pixels.shape.row_bytes());
        self.row = rect.bottom();
        self.pixels.read(rect, out)
    }
}
