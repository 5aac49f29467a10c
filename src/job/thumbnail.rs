//! A small copy of a picture file, for lists.

use std::path::Path;
use std::sync::Arc;

use super::colour::colour_space_of;
use super::lower::{lower, start_chain};
use crate::backend::Cpu;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec;
use crate::engine::Engine;
use crate::filters::{StandIn, resize};
use crate::raster::{Depth, Input, Pixels};
use crate::system::Workspace;

/// The picture fitted inside `bounds`: upright, as 8-bit sRGB, with alpha if it has any. It is made
/// on one thread, from the file's own smallest fitting copy if it has any.
pub(crate) fn thumbnail(path: &Path, bounds: Size, workspace: &Workspace) -> Result<Pixels> {
    let picture = codec::open(path, None)?;
    let is_enough = |size: &Size| size.width.max(size.height) >= bounds.width;
    let (size, input) = match picture.reduced_levels().into_iter().rfind(|(size, _)| is_enough(size)) {
        Some((size, source)) => (size, Input::Random(source)),
        None => (picture.shape.size, picture.decode(workspace)?),
    };
    let (colour, _) = colour_space_of(&picture, None);
    let mut chain = start_chain(&picture, size, colour, Default::default(), 0);
    lower(&mut chain, &[resize::quickly_fitting(bounds)?], &StandIn)?;
    chain.convert_for_display();
    chain.require_rgb();
    let mut engine = Engine::new(Arc::new(Cpu::default()));
    engine.threads = 1;
    engine.collect(&chain.schedule(Depth::U8), input, workspace, 1.0)
}
