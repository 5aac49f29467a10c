//! The generated sample: mountains over a lake at sunset, at any size.

mod noise;
mod scene;

use std::path::Path;
use std::sync::Arc;

use self::scene::Landscape;
use crate::backend::Cpu;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::{self, Metadata, WriteOptions};
use crate::engine::Engine;
use crate::plan::Pipeline;
use crate::raster::{Input, Layout, Shape, Sink};
use crate::system::Workspace;

/// The size of the bitmap that other programs failed to allocate.
pub(crate) const DEFAULT_SIZE: Size = Size::new(8165, 4915);

/// Paints the sample into a file, which is replaced only if `overwrite` is set.
pub(crate) fn write(path: &Path, size: Size, overwrite: bool, workspace: &Workspace) -> Result<()> {
    let shape = Shape { size: size.within_limits()?, layout: Layout::RGB8 };
    let output =
        codec::create(path, shape, &Metadata::default(), &WriteOptions::default(), overwrite, workspace)?;
    paint(size, &output, workspace)?;
    output.finish()?.commit()
}

/// Paints the sample as 8-bit RGB.
pub(crate) fn paint(size: Size, sink: &dyn Sink, workspace: &Workspace) -> Result<()> {
    let copy = Pipeline::copy(Shape { size, layout: Layout::RGB8 });
    Engine::new(Arc::new(Cpu::default())).stream(
        &copy,
        Input::Random(Arc::new(Landscape::new(size))),
        sink,
        workspace,
        1.0,
    )
}
