//! Whatever is accepted as steps must be saved as it was read, and must run on a small picture.

use std::path::Path;
use std::sync::Arc;

use super::pictures::workspace;
use crate::backend::{Backends, Choice};
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Orientation, Size};
use crate::colour::{ColourSpace, Profile, cube_file};
use crate::engine::Engine;
use crate::filters::{Analyst, Answer, Chain, Levels, Needs, PictureFile, Query, Step};
use crate::job;
use crate::plan::Pipeline;
use crate::raster::{Depth, Input, Layout, Pixels, Shape};
use crate::recipe::{Recipe, parse_step};
use crate::retouch::Retoucher;

/// Where a step finds the table that it names.
pub(super) const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
/// Dearer jobs are only lowered, so that each attempt is quick.
const MOST_COST: f64 = 1e6;
const MOST_PIXELS: usize = 1 << 14;

/// One step to a line.
pub(super) fn typed(text: &str) -> Result<()> {
    let mut recipe = Recipe::default();
    for line in text.lines().take(4) {
        recipe.push_typed(line, Path::new(FIXTURES))?;
    }
    let mut again = Recipe::default();
    for step in &recipe.steps {
        for typed in [step.to_string()].into_iter().chain(step.mask().iter().map(ToString::to_string)) {
            assert_eq!(again.push_typed(&typed, Path::new("")), Ok(()));
        }
    }
    assert_eq!(again, recipe);
    run_steps(&recipe.steps, &picture(text.len()), None)
}

pub(super) fn recipe(text: &str) -> Result<()> {
    let recipe = Recipe::parse(text, Path::new(FIXTURES))?;
    assert_eq!(Recipe::parse(&recipe.to_toml(), Path::new("")).as_ref(), Ok(&recipe));
    run_steps(&recipe.steps[..recipe.steps.len().min(4)], &picture(text.len()), None)
}

pub(super) fn table(text: &str) -> Result<()> {
    let ops = cube_file::parse(text)?;
    let source = noise(Layout::new(Depth::F32, 3));
    let mut chain = Chain::plain(source.shape);
    for op in ops {
        chain.point(op);
    }
    render(&chain.schedule(Depth::U16), &source)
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
    let colour = ColourSpace::new(profile, source.shape.layout);
    let mut chain = Chain::new(source.shape, Orientation::default(), colour, 0);
    job::lower(&mut chain, steps, &Sparing(source))?;
    render(&chain.schedule(source.shape.layout.depth), source)
}

/// Answers only those queries that are quick to answer.
struct Sparing<'a>(&'a Arc<Pixels>);

impl Analyst for Sparing<'_> {
    fn answer(&self, _: usize, query: &Query, input: &Chain) -> Result<Answer> {
        let engine = engine_for(&input.clone().schedule(Depth::F32))?;
        job::answer(query, input.clone(), Input::Random(self.0.clone()), &engine, &workspace(), 1.0)
    }

    fn retoucher(&self, input: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        engine_for(&input.clone().schedule(Depth::F32))?;
        Ok(Some(job::RetouchRoom::new(1 << 20, workspace()).retoucher(input, self.0.clone(), None)))
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        file.levels(|path| job::read_side_picture(path, usize::MAX, &workspace()))
    }
}

fn render(pipeline: &Pipeline, source: &Pixels) -> Result<()> {
    engine_for(pipeline)?.render(pipeline, source, pipeline.output().size.rect(), &workspace())?;
    Ok(())
}

fn engine_for(pipeline: &Pipeline) -> Result<Engine> {
    assert!(pipeline.cost().is_finite());
    let regions = pipeline.regions(pipeline.output().size.rect());
    if pipeline.cost() > MOST_COST || regions.stages.iter().any(|region| region.area() > MOST_PIXELS) {
        return Err(Error::new(Kind::TooLarge, "too slow to try"));
    }
    Ok(Engine::new(Backends::default().get(Choice::Cpu)?))
}
