//! Counts of each colour channel's values, for the steps that measure the whole picture.
//!
//! Counts are integers, so they are the same in whatever order the bands arrive.

use super::pixel::{Depth, Layout, Sample, with_sample};

/// Bins from 0 to 1: one for each 16-bit value.
const INSIDE: usize = 65536;
/// Bins on each side of those, for floats: 512 to an octave of the distance plus 1, for 24 octaves.
const OUTSIDE: usize = 24 << 9;
const OUTSIDE_SHIFT: u32 = 14;
/// Bytes have just a bin each. Clearing and adding up all the others takes longer than a small picture does.
const BYTE_BINS: usize = 256;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Histogram {
    channels: Vec<Vec<u64>>,
}

impl Histogram {
    /// For pixels of this layout.
    pub fn new(layout: Layout) -> Self {
        Self { channels: vec![vec![0; bins(layout.depth)]; layout.colours] }
    }

    /// The memory that one takes.
    pub const fn bytes(layout: Layout) -> usize {
        layout.colours * bins(layout.depth) * size_of::<u64>()
    }

    /// Counts these pixels, but for invisible ones and samples that are not finite.
    pub fn add(&mut self, layout: Layout, bytes: &[u8]) {
        if layout.depth == Depth::U8 {
            for pixel in bytes.chunks_exact(layout.channels()) {
                let is_visible = !layout.alpha || pixel[layout.colours] > 0;
                for (counts, &sample) in self.channels.iter_mut().zip(pixel) {
                    counts[usize::from(sample)] += u64::from(is_visible);
                }
            }
            return;
        }
        with_sample!(layout.depth, S => {
            for pixel in bytemuck::cast_slice::<u8, S>(bytes).chunks_exact(layout.channels()) {
                if layout.alpha && pixel[layout.colours].to_unit() <= 0.0 {
                    continue;
                }
                for (counts, sample) in self.channels.iter_mut().zip(pixel) {
                    counts[bin(sample.to_unit())] += u64::from(sample.to_unit().is_finite());
                }
            }
        });
    }

    pub fn merge(&mut self, other: &Self) {
        for (count, more) in self.channels.iter_mut().flatten().zip(other.channels.iter().flatten()) {
            *count += more;
        }
    }

    /// The darkest and the lightest value of each channel, once `share` of the pixels is left out at
    /// each end. Grey is given three times over; a channel with no pixels gives 0 and 1.
    pub fn extremes(&self, share: f64) -> ([f64; 3], [f64; 3]) {
        let ends = [0, 1, 2].map(|channel| {
            let counts = &self.channels[channel.min(self.channels.len() - 1)];
            let left_out = (counts.iter().sum::<u64>() as f64 * share) as u64;
            let first_kept = |bins: &mut dyn Iterator<Item = usize>| {
                let mut seen = 0;
                for bin in bins {
                    seen += counts[bin];
                    if seen > left_out {
                        return Some(if counts.len() == BYTE_BINS { bin as f64 / 255.0 } else { value(bin) });
                    }
                }
                None
            };
            let all = 0..counts.len();
            (first_kept(&mut all.clone()).unwrap_or(0.0), first_kept(&mut all.rev()).unwrap_or(1.0))
        });
        (ends.map(|end| end.0), ends.map(|end| end.1))
    }
}

const fn bins(depth: Depth) -> usize {
    if matches!(depth, Depth::U8) { BYTE_BINS } else { INSIDE + 2 * OUTSIDE }
}

#[inline]
fn bin(value: f32) -> usize {
    let outside =
        |plus_one: f32| (((plus_one.to_bits() - 1f32.to_bits()) >> OUTSIDE_SHIFT) as usize).min(OUTSIDE - 1);
    if value > 1.0 {
        OUTSIDE + INSIDE + outside(value)
    } else if value < 0.0 {
        OUTSIDE - 1 - outside(1.0 - value)
    } else {
        OUTSIDE + usize::from(u16::from_unit(value))
    }
}

fn value(bin: usize) -> f64 {
    let plus_one =
        |outside: usize| f64::from(f32::from_bits(1f32.to_bits() + ((outside as u32) << OUTSIDE_SHIFT)));
    match bin.checked_sub(OUTSIDE) {
        None => 1.0 - plus_one(OUTSIDE - 1 - bin),
        Some(inside @ ..INSIDE) => inside as f64 / (INSIDE - 1) as f64,
        Some(above) => plus_one(above - INSIDE),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_have_the_extremes_of_the_same_values_in_16_bits() {
        let bytes: Vec<u8> = (0..1200u32).map(|index| (index * index % 251) as u8).collect();
        let words: Vec<u16> = bytes.iter().map(|&byte| 257 * u16::from(byte)).collect();
        let [narrow, wide] =
            [(Depth::U8, &bytes[..]), (Depth::U16, bytemuck::cast_slice(&words))].map(|(depth, samples)| {
                let mut histogram = Histogram::new(Layout::new(depth, 4));
                histogram.add(Layout::new(depth, 4), samples);
                [0.0, 0.05, 0.3].map(|share| histogram.extremes(share))
            });
        assert_eq!(narrow, wide);
    }

    #[test]
    fn extremes_reach_beyond_0_and_1_and_ignore_what_cannot_be_seen() {
        let pixels: [[f32; 2]; 6] =
            [[-3.0, 1.0], [0.2, 1.0], [0.6, 0.5], [40.0, 1.0], [900.0, 0.0], [f32::NAN, 1.0]];
        let mut histogram = Histogram::new(Layout::new(Depth::F32, 2));
        histogram.add(Layout::new(Depth::F32, 2), bytemuck::cast_slice(&pixels));
        assert_eq!(histogram.extremes(0.0), ([-3.0; 3], [40.0; 3]));
        assert_eq!(histogram.extremes(0.25), ([0.2; 3], [0.6; 3]));
    }
}
