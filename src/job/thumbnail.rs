//! A small copy of a picture file, for lists.

use std::path::Path;
use std::sync::Arc;

use crate::backend::Cpu;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec;
use crate::colour::Profile;
use crate::engine::Engine;
use crate::filters::Chain;
use crate::raster::{Depth, Input, Layout, Pixels, Shape, Source, Store};
use crate::recipe::parse_step;
use crate::system::Workspace;

/// The picture fitted inside `bounds`: upright, as 8-bit sRGB, with alpha if it has any.
pub(crate) fn thumbnail(path: &Path, bounds: Size, workspace: &Workspace) -> Result<Pixels> {
    let picture = codec::open(path, None)?;
    let is_enough = |size: &Size| size.width.max(size.height) >= bounds.width;
    let (size, input) = match picture.reduced_levels().into_iter().rfind(|(size, _)| is_enough(size)) {
        Some((size, source)) => (size, Input::Random(source)),
        None => (picture.shape.size, picture.decode(workspace)?),
    };
    let profile = picture.metadata.icc.clone().and_then(|icc| Profile::parse(icc).ok());
    let mut chain = Chain::new(Shape { size, ..picture.shape }, profile, 0);
    // Turning a small picture is cheap, so it is shrunk first.
    let Size { width, height } = picture.orientation.apply(bounds);
    parse_step(&format!("resize:width={width},height={height},kernel=linear"), Path::new(""))?
        .lower(&mut chain, None)?;
    chain.orient(picture.orientation);
    // With a profile that is of no use, the numbers are shown as they are.
    chain.convert_profile(&Profile::srgb()).ok();
    chain.fit(Layout { depth: Depth::U8, colours: 3, alpha: picture.shape.layout.alpha });
    let pipeline = chain.finish(Depth::U8);

    let mut engine = Engine::new(Arc::new(Cpu::default()));
    engine.threads = 1;
    let (store, mut pixels) = (Store::new(pipeline.output(), workspace)?, Pixels::zeroed(pipeline.output()));
    engine.stream(&pipeline, input, &store, workspace, 1.0)?;
    store.read(pixels.shape.size.rect(), &mut pixels.bytes)?;
    Ok(pixels)
}
