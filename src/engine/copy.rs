//! Streams a source that needs no filtering straight into a sink.

use super::context::Engine;
use super::lanes;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::raster::{Shape, Sink, Source};
use crate::system::Workspace;

const BAND_BYTES: usize = 8 << 20;

impl Engine {
    /// Pixels may be of any layout. It advances the progress by `share`.
    pub fn copy(
        &self,
        source: &dyn Source,
        shape: Shape,
        sink: &dyn Sink,
        workspace: &Workspace,
        share: f64,
    ) -> Result<()> {
        let wanted = BAND_BYTES.min(workspace.memory / self.threads) / shape.row_bytes();
        let rows =
            wanted.min(shape.size.height.div_ceil(self.threads)).max(1).next_multiple_of(sink.row_multiple());
        let bands = Vec::from_iter(shape.size.rect().tiles(Size::new(shape.size.width, rows)));
        let lanes = (workspace.memory / (rows * shape.row_bytes())).clamp(1, self.threads);
        let control = workspace.control.branch();
        self.tally.lock().tiles += bands.len();
        lanes::run(lanes, bands.len(), &control, |index, buffer| {
            let bytes = buffer.reuse(bands[index].height * shape.row_bytes());
            control.give_way()?;
            source.read(bands[index], bytes)?;
            sink.write(bands[index].y, bytes)?;
            control.advance(share / bands.len() as f64);
            Ok(())
        })
    }
}
