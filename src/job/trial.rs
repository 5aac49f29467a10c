//! The size that an output will have, judged by coding patches of it.
//!
//! Headers cannot tell: a picture of foliage takes several times the bytes of one of mist.

use std::sync::Arc;

use super::analyse::FileAnalyst;
use super::outline::{Job, Outline};
use crate::backend::Cpu;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::{self, Format};
use crate::engine::Engine;
use crate::raster::{Input, Pixels, Shape, Sink};
use crate::system::Workspace;

const PATCH: Size = Size::new(256, 64);
/// There is one patch in each cell of this grid.
const GRID: Size = Size::new(4, 8);
/// JPEG codes squares of this side. Patches start on them, as that changes what a JPEG's pixels take.
const JPEG_CELL: usize = 16;
/// A larger picture is never read whole for a trial.
const MOST_PIXELS: usize = 200_000_000;

impl Job<'_> {
    /// `None` if the output is not compressed, or if the picture is too large to try.
    pub fn bytes_by_trial(self, format: &Format, workspace: &Workspace) -> Result<Option<usize>> {
        let mut outline = self.outline(format)?;
        let source = &outline.source.clone();
        let is_huge = source.shape.size.area() > MOST_PIXELS;
        let ratio = format.ratio(&outline.options)?;
        if ratio >= 1.0
            || outline.stored.is_some()
            || is_huge && !(source.streams && matches!(source.decode(workspace)?, Input::Random(_)))
        {
            return Ok(None);
        }
        let engine = Engine::new(Arc::new(Cpu::default()));
        let analyst = FileAnalyst::new(source, &engine, workspace, 0.0, outline.files);
        if !is_huge && !outline.has_its_size {
            outline = self.outline_by(format, &analyst)?;
        }
        let shape = outline.shape;
        let pipeline = if is_huge {
            outline.chain.schedule(shape.layout.depth)
        } else {
            self.answered(&outline, format, &analyst)?.schedule(shape.layout.depth)
        };
        let input = analyst.random_source(pipeline.regions(shape.size.rect()).source)?;

        let rects = patches(shape.size);
        let size = Size::new(rects[0].width, rects[0].height * rects.len());
        let mut stack = Pixels::zeroed(Shape { size, ..shape });
        let patch_bytes = stack.bytes.len() / rects.len();
        for (rect, out) in rects.into_iter().zip(stack.bytes.chunks_mut(patch_bytes)) {
            out.copy_from_slice(&engine.render(&pipeline, &*input, rect, workspace)?.bytes);
        }

        let coded_as = codec::format_of_tiles(format);
        let factor =
            shape.size.area() as f64 / size.area() as f64 * ratio / coded_as.ratio(&outline.options)?;
        let one_pixel = Pixels::zeroed(Shape { size: Size::new(1, 1), ..shape });
        let headers = file_bytes(one_pixel, coded_as, &outline, workspace)?;
        let coded = file_bytes(stack, coded_as, &outline, workspace)?.saturating_sub(headers);
        Ok(Some((headers + (coded as f64 * factor) as usize) * if self.is_book() { source.pages } else { 1 }))
    }
}

/// Rectangles of one size, spread over a picture. A small one is taken whole.
fn patches(size: Size) -> Vec<Rect> {
    if size.area() <= 2 * GRID.area() * PATCH.area() {
        return vec![size.rect()];
    }
    let patch = Size::new(PATCH.width.min(size.width), PATCH.height.min(size.height));
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = |cell: usize, cells: usize, room: usize| {
        ((cell as f64 + random.f64()) / cells as f64 * room as f64) as usize / JPEG_CELL * JPEG_CELL
    };
    let mut rects = Vec::new();
    for cell in GRID.rect().tiles(Size::new(1, 1)) {
        let x = place(cell.x, GRID.width, size.width - patch.width);
        let y = place(cell.y, GRID.height, size.height - patch.height);
        rects.push(Rect::new(x, y, patch.width, patch.height));
    }
    rects
}

/// The file is never given a name, so it is gone at once.
fn file_bytes(
    mut pixels: Pixels,
    format: &Format,
    outline: &Outline,
    workspace: &Workspace,
) -> Result<usize> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("trial").with_extension(format.extensions[0]);
    let output = codec::create(&path, pixels.shape, &outline.metadata, &outline.options, false, workspace)?;
    output.write(0, &mut pixels.bytes)?;
    Ok(output.finish()?.file().metadata()?.len() as usize)
}
