//! Splits the pixels under one batch of MCUs into planes of YCbCr.

use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;
use crate::system::vectorised;

/// The width of a batch of blocks.
pub const SPAN: usize = 8 * BATCH_BLOCKS;

/// Room for MCUs of 16 pixels a side.
type SampleRows = [[u8; 2 * SPAN]; 16];

pub struct McuSamples([SampleRows; 4]);

impl McuSamples {
    pub fn new() -> Self {
        Self([[[0; _]; _]; _])
    }

    /// Takes a row of grey, RGB or CMYK pixels, and repeats its last one to the end of its MCU.
    pub fn set_row(&mut self, y: usize, pixels: &[u8], colours: usize) {
        let [luma, blue, red, _] = &mut self.0;
        let width = pixels.len() / colours;
        if colours == 1 {
            luma[y][..width].copy_from_slice(pixels);
        } else if colours == 3 {
            rgb_to_ycbcr(pixels, &mut luma[y], &mut blue[y], &mut red[y]);
        } else {
            for (ink, plane) in self.0.iter_mut().enumerate() {
                for (out, pixel) in plane[y].iter_mut().zip(pixels.as_chunks::<4>().0) {
                    *out = !pixel[ink];
                }
            }
        }
        if !width.is_multiple_of(16) {
            for row in self.0.iter_mut().map(|plane| &mut plane[y]) {
                let last = row[width - 1];
                row[width..width.next_multiple_of(16)].fill(last);
            }
        }
    }

    pub fn halve_chroma(&mut self) {
        for plane in &mut self.0[1..3] {
            halve(plane);
        }
    }

    /// The rows of a batch of blocks, which is number `x` across and `y` down.
    pub fn blocks(&self, plane: usize, x: usize, y: usize) -> [&[u8; SPAN]; 8] {
        std::array::from_fn(|row| &self.0[plane][8 * y + row].as_chunks().0[x])
    }
}

vectorised!(
    fn rgb_to_ycbcr(pixels: &[u8], luma: &mut [u8], blue: &mut [u8], red: &mut [u8]) {
        for (((&[r, g, b], luma), blue), red) in pixels.as_chunks().0.iter().zip(luma).zip(blue).zip(red) {
            // Each row of weights sums to 1 or 0, so two differences do the work of three channels.
            let g = i16::from(g);
            let r = i16::from(r) - g;
            let b = i16::from(b) - g;
            // The weights have 15 bits of fraction and the products 6, so all stays within 16 bits.
            let times = |value: i16, weight: i16| ((i32::from(value << 7) * i32::from(weight)) >> 16) as i16;
            *luma = (g + ((times(r, 9798) + times(b, 3736) + 33) >> 6)) as u8;
            *blue = (128 + ((times(r, -5529) + (b << 5) + 32) >> 6)).min(255) as u8;
            *red = (128 + ((times(b, -2664) + (r << 5) + 32) >> 6)).min(255) as u8;
        }
    }
);

vectorised!(
    /// Averages squares of four into the plane's top left quarter.
    fn halve(plane: &mut SampleRows) {
        for y in 0..8 {
            let mut half = [0; SPAN];
            let pairs = plane[2 * y].as_chunks().0.iter().zip(plane[2 * y + 1].as_chunks().0);
            for (out, (&upper, &lower)) in half.iter_mut().zip(pairs) {
                let upper = u16::from_le_bytes(upper);
                let lower = u16::from_le_bytes(lower);
                let sum = (upper & 255) + (upper >> 8) + (lower & 255) + (lower >> 8);
                // Halves round to even, so that colours do not drift.
                *out = ((sum + 1 + (sum >> 2 & 1)) >> 2) as u8;
            }
            plane[y][..SPAN].copy_from_slice(&half);
        }
    }
);
