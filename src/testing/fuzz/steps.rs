//! Whatever is accepted as steps must be saved as it was read, and must run on a small picture.

use std::path::Path;
use std::sync::Arc;

use super::pictures::workspace;
use crate::backend::{Backends, Choice};
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::colour::{Profile, cube_file};
use crate::engine::Engine;
use crate::filters::{Chain, Step};
use crate::graph::{Builder, Pipeline};
use crate::raster::{Depth, Input, Layout, Pixels, Shape};
use crate::recipe::{Recipe, parse_step};

/// Where a step finds the table that it names.
pub(super) const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
/// Dearer jobs are only lowered, so that each attempt is quick.
const MOST_COST: f64 = 1e6;
const MOST_PIXELS: usize = 1 << 14;

/// One step to a line.
pub(super) fn typed(text: &str) -> Result<()> {
    let parse = |line| parse_step(line, Path::new(FIXTURES));
    let steps = text.lines().take(4).map(parse).collect::<Result<Vec<_>>>()?;
    for step in &steps {
        assert_eq!(parse_step(&step.to_string(), Path::new("")).as_ref(), Ok(step));
    }
    run_steps(&steps, &picture(text.len()), None)
}

pub(super) fn recipe(text: &str) -> Result<()> {
    let recipe = Recipe::parse(text, Path::new(FIXTURES))?;
    assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("")).as_ref(), Ok(&recipe));
    run_steps(&recipe.steps[..recipe.steps.len().min(4)], &picture(text.len()), None)
}

pub(super) fn table(text: &str) -> Result<()> {
    let ops = cube_file::parse(text)?;
    let source = noise(Layout::new(Depth::F32, 3));
    let mut builder = Builder::new(source.shape);
    ops.into_iter().for_each(|op| builder.point(op));
    render(&builder.finish(Depth::U16), &source)
}

/// As the profile that a picture came with.
pub(super) fn profile(icc: &[u8]) -> Result<()> {
    let profile = Profile::parse(icc.to_vec())?;
    let steps = ["exposure:1", "profile:display-p3"].map(|step| parse_step(step, Path::new("")).unwrap());
    run_steps(&steps, &noise(Layout::new(Depth::U8, profile.colours())), Some(profile))
}

/// Of each layout in turn.
fn picture(turn: usize) -> Arc<Pixels> {
    noise(Layout::new([Depth::U8, Depth::U16, Depth::F32][turn % 3], turn % 4 + 1))
}

/// As floats, random bytes are of every size and sign, and some are not numbers.
fn noise(layout: Layout) -> Arc<Pixels> {
    let mut pixels = Pixels::zeroed(Shape { size: Size::new(19, 13), layout });
    fastrand::Rng::with_seed(1).fill(&mut pixels.bytes);
    Arc::new(pixels)
}

fn run_steps(steps: &[Step], source: &Arc<Pixels>, profile: Option<Profile>) -> Result<()> {
    let mut chain = Chain::new(source.shape, profile, 0);
    for step in steps {
        let measure = || {
            let so_far = chain.clone().finish(Depth::F32);
            engine_for(&so_far)?.measure(&so_far, Input::Random(source.clone()), &workspace(), 1.0)
        };
        let histogram = step.needs_histogram().then(measure).transpose()?;
        step.lower(&mut chain, histogram.as_ref())?;
    }
    render(&chain.finish(source.shape.layout.depth), source)
}

fn render(pipeline: &Pipeline, source: &Pixels) -> Result<()> {
    engine_for(pipeline)?
        .render(pipeline, source, pipeline.output().size.rect(), &Default::default())
        .map(drop)
}

fn engine_for(pipeline: &Pipeline) -> Result<Engine> {
    assert!(pipeline.cost().is_finite());
    let regions = pipeline.regions(pipeline.output().size.rect());
    if pipeline.cost() > MOST_COST || regions.iter().any(|region| region.area() > MOST_PIXELS) {
        return Err(Error::failed("too slow to try"));
    }
    Ok(Engine::new(Backends::default().get(Choice::Cpu)?))
}
