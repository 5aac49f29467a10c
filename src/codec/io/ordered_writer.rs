//! Appends blocks to an output file in their order, whichever thread finishes first.

use super::output_file::OutputFile;
use crate::base::error::Result;
use crate::raster::InOrder;

/// Where a block went, and what its encoder wanted to remember about it.
pub struct Placed<N> {
    pub offset: usize,
    pub length: usize,
    pub note: N,
}

pub struct WrittenBlocks<N> {
    pub end: usize,
    pub blocks: Vec<Placed<N>>,
}

pub struct OrderedWriter<N> {
    file: OutputFile,
    order: InOrder<WrittenBlocks<N>, (Vec<u8>, N)>,
}

impl<N> OrderedWriter<N> {
    pub fn new(file: OutputFile, start: usize) -> Self {
        Self { file, order: InOrder::new(WrittenBlocks { end: start, blocks: Vec::new() }) }
    }

    /// Hands in block `number`, counted from 0.
    pub fn push(&self, number: usize, bytes: Vec<u8>, note: N) -> Result<()> {
        // Only the offsets are given out in order. Were the writing too, one thread could end up
        // doing all of it while the rest piled up blocks faster than a slow disk takes them.
        let mut ready = Vec::new();
        self.order.push(number..number + 1, (bytes, note), |state, (bytes, note)| {
            let offset = state.end;
            state.end += bytes.len();
            state.blocks.push(Placed { offset, length: bytes.len(), note });
            ready.push((offset, bytes));
            Ok(())
        })?;
        ready.into_iter().try_for_each(|(offset, bytes)| self.file.write(offset, &bytes))
    }

    pub fn finish(self) -> (OutputFile, WrittenBlocks<N>) {
        (self.file, self.order.into_state())
    }
}
