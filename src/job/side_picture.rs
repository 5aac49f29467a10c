//! Reads a picture that a step names, such as a mask's file.

use std::path::Path;
use std::sync::Arc;

use super::lower::start_chain;
use crate::backend::Cpu;
use crate::base::error::Result;
use crate::codec;
use crate::colour::ColourSpace;
use crate::colour::develop::{Development, Look};
use crate::engine::Engine;
use crate::filters::Levels;
use crate::graph::SidePicture;
use crate::raster::Shape;
use crate::raster::pyramid::{Pyramid, top_level};
use crate::system::Workspace;

/// The file's samples as they are, upright, at every level of detail. At most `resident` bytes of
/// them stay in memory, and the rest go to a scratch file.
pub(crate) fn read_side_picture(path: &Path, resident: usize, workspace: &Workspace) -> Result<Levels> {
    let picture = codec::open(path, None)?;
    let layout = picture.shape.layout;
    let neutral = Development { look: Some(Look::Neutral), ..Development::default() };
    let upright = start_chain(&picture, picture.shape.size, ColourSpace::new(None, layout), neutral, 0)
        .schedule(layout.depth);
    let shape = upright.output();
    let room = Workspace { memory: resident, ..workspace.clone() };
    let pyramid = Pyramid::new(shape, 0, &room)?;
    let half = workspace.share(2);
    // On one lane and no worker, it may be called from any thread, and waits for none.
    let mut engine = Engine::new(Arc::new(Cpu::default()));
    engine.threads = 1;
    engine.stream(&upright, picture.decode(&half)?, &pyramid, &half, 0.0)?;
    picture.check_unchanged()?;
    let level = |level| {
        Some(SidePicture {
            pixels: pyramid.level(level)?,
            shape: Shape { size: shape.size.at_level(level), ..shape },
        })
    };
    Ok((0..=top_level(shape.size)).map_while(level).collect())
}
