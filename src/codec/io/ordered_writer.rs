//! Appends blocks to an output file in their order, whichever thread finishes first.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::backlog::{Backlog, Waiting};
use super::output_file::OutputFile;
use crate::base::error::Result;
use crate::raster::InOrder;

/// A block's length, and what its encoder wanted to remember about it. There may be millions.
pub struct WrittenBlock<N> {
    pub length: u32,
    pub note: N,
}

/// Blocks that follow each other in the file, up to `end`.
pub struct WrittenBlocks<N> {
    pub end: usize,
    pub blocks: Vec<WrittenBlock<N>>,
}

pub struct OrderedWriter<N> {
    file: OutputFile,
    order: InOrder<WrittenBlocks<N>, (Waiting, N)>,
    /// The number of the first block that has no place yet.
    next: AtomicUsize,
    backlog: Backlog,
}

impl<N> OrderedWriter<N> {
    /// Blocks that come ahead of their turn wait in `backlog`.
    pub fn new(file: OutputFile, start: usize, backlog: Backlog) -> Self {
        let order = InOrder::new(WrittenBlocks { end: start, blocks: Vec::new() });
        Self { file, order, next: AtomicUsize::new(0), backlog }
    }

    /// Hands in block `number`, counted from 0.
    pub fn push(&self, number: usize, bytes: Vec<u8>, note: N) -> Result<()> {
        let block = self.backlog.put(bytes, number == self.next.load(Relaxed))?;
        // Only the offsets are given out in order. Were the writing too, one thread could end up
        // doing all of it while the rest piled up blocks faster than a slow disk takes them.
        let mut ready = Vec::new();
        self.order.push(number..number + 1, (block, note), |written, (block, note)| {
            let offset = written.end;
            written.end += block.length();
            written.blocks.push(WrittenBlock { length: block.length() as u32, note });
            self.next.store(written.blocks.len(), Relaxed);
            ready.push((offset, block));
            Ok(())
        })?;
        for (offset, block) in ready {
            self.file.write(offset, &self.backlog.take(block)?)?;
        }
        Ok(())
    }

    pub fn finish(self) -> (OutputFile, WrittenBlocks<N>) {
        (self.file, self.order.into_state())
    }
}
