//! PackBits, the run-length code of TIFF and Photoshop.

use std::io::{self, Read};

pub struct PackBits<R> {
    input: R,
    /// What is left of the current run, and its byte unless it is a literal one.
    left: usize,
    repeated: Option<u8>,
}

impl<R: Read> PackBits<R> {
    pub fn new(input: R) -> Self {
        Self { input, left: 0, repeated: None }
    }

    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.input.read_exact(&mut byte).map(|()| byte[0])
    }
}

impl<R: Read> Read for PackBits<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            (self.left, self.repeated) = match usize::from(self.byte()?) {
                code @ ..128 => (code + 1, None),
                128 => (0, None),
                code => (257 - code, Some(self.byte()?)),
            };
        }
        let count = self.left.min(out.len());
        match self.repeated {
            Some(byte) => out[..count].fill(byte),
            None => self.input.read_exact(&mut out[..count])?,
        }
        self.left -= count;
        Ok(count)
    }
}
