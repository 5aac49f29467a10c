//! Indexed colour.

use super::encoding::Encoding;
use crate::raster::Sample;

#[derive(Clone)]
pub struct ColourMap {
    /// RGBA for each index as [`Encoding::unpack`] stretches it. Those not given are black.
    pub entries: Vec<[u16; 4]>,
    index: Encoding,
    pub grey: bool,
    pub alpha: bool,
}

impl ColourMap {
    pub fn new(index: Encoding, colours: impl IntoIterator<Item = [u16; 4]>) -> Self {
        let mut entries = vec![[0, 0, 0, u16::MAX]; index.depth().white() as usize + 1];
        for (number, colour) in colours.into_iter().take(1 << index.bits).enumerate() {
            entries[index.stretch(number)] = colour;
        }
        let grey = entries.iter().all(|[red, green, blue, _]| red == green && green == blue);
        Self { index, grey, alpha: entries.iter().any(|entry| entry[3] < u16::MAX), entries }
    }

    pub fn from_bytes(index: Encoding, colours: impl IntoIterator<Item = [u8; 4]>) -> Self {
        Self::new(index, colours.into_iter().map(|colour| colour.map(|value| u16::from(value) * 257)))
    }

    /// Makes the result RGB even if every entry is grey, as it must be to go with an RGB profile.
    pub fn in_rgb(self, wanted: bool) -> Self {
        Self { grey: self.grey && !wanted, ..self }
    }

    pub fn index_bits(&self) -> usize {
        self.index.bits
    }

    /// For each index as the file has it.
    pub fn colours(&self) -> Vec<[u16; 4]> {
        (0..1 << self.index.bits).map(|number| self.entries[self.index.stretch(number)]).collect()
    }

    pub fn look_up(&self, indices: &[u8], out: &mut [u8]) {
        fn run<const N: usize>(entries: &[[u16; 4]], picks: [usize; N], indices: &[u8], out: &mut [u8]) {
            let table: [[u8; N]; 256] =
                std::array::from_fn(|index| picks.map(|pick| u8::from_unit(entries[index][pick].to_unit())));
            for (out, &index) in out.as_chunks_mut().0.iter_mut().zip(indices) {
                *out = table[usize::from(index)];
            }
        }
        match (self.grey, self.alpha) {
            (true, false) => run(&self.entries, [0], indices, out),
            (true, true) => run(&self.entries, [0, 3], indices, out),
            (false, false) => run(&self.entries, [0, 1, 2], indices, out),
            (false, true) => run(&self.entries, [0, 1, 2, 3], indices, out),
        }
    }
}
