//! Writing an output file from many threads: by position, or by appending pieces in their order.

use std::fs::File;
use std::sync::Arc;

use crate::base::error::Result;
use crate::raster::InOrder;
use crate::system;

#[derive(Clone)]
pub(super) struct OutputFile(pub Arc<File>);

impl OutputFile {
    pub fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        const STEP: usize = 4 << 20;
        system::write_at(&self.0, bytes, offset as u64)?;
        // The disk works while the job does, which leaves little for the final sync.
        let (first, last) = (offset / STEP, (offset + bytes.len()) / STEP);
        if last > first {
            system::start_write_back(&self.0, (first * STEP) as u64..(last * STEP) as u64);
        }
        Ok(())
    }
}

/// Where a piece went, and what its encoder wanted to remember about it.
pub(super) struct Placed<N> {
    pub offset: usize,
    pub length: usize,
    pub note: N,
}

pub(super) struct Appended<N> {
    pub end: usize,
    pub pieces: Vec<Placed<N>>,
}

pub(super) struct Appender<N> {
    file: OutputFile,
    order: InOrder<Appended<N>, (Vec<u8>, N)>,
}

impl<N> Appender<N> {
    pub fn new(file: OutputFile, start: usize) -> Self {
        Self { file, order: InOrder::new(Appended { end: start, pieces: Vec::new() }) }
    }

    /// Hands in piece `number`, counted from 0.
    pub fn push(&self, number: usize, bytes: Vec<u8>, note: N) -> Result<()> {
        // Only the offsets are given out in order. Were the writing too, one thread could end up
        // doing all of it while the rest piled up pieces faster than a slow disk takes them.
        let mut ready = Vec::new();
        self.order.push(number..number + 1, (bytes, note), |state, (bytes, note)| {
            let offset = state.end;
            state.end += bytes.len();
            state.pieces.push(Placed { offset, length: bytes.len(), note });
            ready.push((offset, bytes));
            Ok(())
        })?;
        ready.into_iter().try_for_each(|(offset, bytes)| self.file.write(offset, &bytes))
    }

    pub fn finish(self) -> (OutputFile, Appended<N>) {
        (self.file, self.order.into_state())
    }
}
