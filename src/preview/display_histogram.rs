//! The histogram that the window draws.

use crate::raster::Layout;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DisplayHistogram {
    /// For grey, or for red, green and blue: how many visible pixels have each 8-bit value.
    pub channels: Vec<[u32; 256]>,
}

impl DisplayHistogram {
    pub(super) fn new(colours: usize) -> Self {
        Self { channels: vec![[0; 256]; colours] }
    }

    pub(super) fn add(&mut self, layout: Layout, pixels: &[u8]) {
        for pixel in pixels.chunks_exact(layout.channels()) {
            if !layout.alpha || pixel[layout.colours] > 0 {
                for (counts, &value) in self.channels.iter_mut().zip(pixel) {
                    counts[usize::from(value)] += 1;
                }
            }
        }
    }

    /// The share of the pixels at black and at white, in the channel that has most there.
    pub fn clipped(&self) -> [f64; 2] {
        let total = self.channels[0].iter().sum::<u32>().max(1);
        let most_at = |bin: usize| self.channels.iter().map(|counts| counts[bin]).max().unwrap_or(0);
        [0, 255].map(|bin| f64::from(most_at(bin)) / f64::from(total))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::raster::Depth;

    #[test]
    fn clipping_counts_any_channel_of_visible_pixels() {
        let mut histogram = DisplayHistogram::new(3);
        histogram.add(Layout::new(Depth::U8, 4), &[255, 9, 9, 255, 9, 9, 9, 1, 0, 0, 0, 0]);
        assert_eq!(histogram.clipped(), [0.0, 0.5]);
    }
}
