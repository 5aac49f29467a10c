//! A zlib stream, inflated as it is read.

use std::io::{self, BufRead, Read};

use zlib_rs::{Inflate, InflateFlush, Status};

use crate::codec::errors::damaged;

pub struct Inflater<R> {
    input: R,
    state: Inflate,
    ended: bool,
}

impl<R: BufRead> Inflater<R> {
    pub fn new(input: R) -> Self {
        Self { input, state: Inflate::new(true, 15), ended: false }
    }
}

impl<R: BufRead> Read for Inflater<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.ended && !out.is_empty() {
            let used_before = self.state.total_in();
            let made_before = self.state.total_out();
            let status = self.state.decompress(self.input.fill_buf()?, out, InflateFlush::NoFlush);
            let status = status.map_err(|error| {
                io::Error::other(damaged(format!(
                    "deflate: {}",
                    self.state.error_message().unwrap_or(error.as_str())
                )))
            })?;
            let used = self.state.total_in() - used_before;
            let made = self.state.total_out() - made_before;
            self.input.consume(used as usize);
            self.ended = status == Status::StreamEnd;
            if made > 0 || used == 0 {
                return Ok(made as usize);
            }
        }
        Ok(0)
    }
}
