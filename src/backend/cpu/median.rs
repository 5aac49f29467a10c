//! The twin of `median.cl`: a sorting network run on many samples at once, or for wide squares of
//! bytes, running histograms. `input` is padded by `radius` on both sides.

use std::sync::OnceLock;

use bytemuck::Pod;

use super::network::median_network;
use super::window::neighbours;
use crate::pixel::{Depth, Layout};
use crate::platform::vectorised;
use crate::raster::{Rows, RowsMut};

/// From this radius up, histograms are the faster for bytes.
const HISTOGRAM_RADIUS: usize = 5;

pub(super) fn run(radius: usize, layout: Layout, input: &Rows, output: &mut RowsMut) {
    let channels = layout.channels();
    match layout.depth {
        Depth::U8 if radius >= HISTOGRAM_RADIUS => by_histograms(radius, layout, input, output),
        Depth::U8 => by_network::<u8, 128>(radius, channels, input, output),
        Depth::U16 => by_network::<u16, 64>(radius, channels, input, output),
        Depth::F32 => by_network::<i32, 32>(radius, channels, input, output),
    }
}

/// An integer with a sample's bits.
trait Bits: Pod + Ord {
    /// Bits that sort as the sample does. Applied twice, it gives the sample back.
    #[inline(always)]
    fn sortable(self) -> Self {
        self
    }
}

impl Bits for u8 {}
impl Bits for u16 {}
impl Bits for i32 {
    #[inline(always)]
    fn sortable(self) -> Self {
        self ^ ((self >> 31) & i32::MAX)
    }
}

vectorised! {
    fn by_network<B: Bits, const LANES: usize>(radius: usize, channels: usize, input: &Rows, output: &mut RowsMut) {
        #[derive(Clone, Copy)]
        #[repr(align(64))]
        struct Wire<B, const LANES: usize>([B; LANES]);

        let count = (2 * radius + 1).pow(2);
        let (network, mut square) = (network_for(radius), Vec::new());
        let mut wires = vec![Wire([B::zeroed(); LANES]); count];
        for (y, out) in output.numbered::<B>() {
            neighbours::<B>(input, y, radius, channels, &mut square);
            for (block, out) in out.chunks_mut(LANES).enumerate() {
                for (Wire(wire), row) in wires.iter_mut().zip(&square) {
                    match row[block * LANES..].first_chunk() {
                        Some(whole) => *wire = *whole,
                        None => wire[..out.len()].copy_from_slice(&row[block * LANES..][..out.len()]),
                    }
                    wire.iter_mut().for_each(|bits| *bits = bits.sortable());
                }
                for &(low, high) in network {
                    let Ok([Wire(low), Wire(high)]) = wires.get_disjoint_mut([low, high]) else { continue };
                    exchange(low, high);
                }
                out.iter_mut().zip(wires[count / 2].0).for_each(|(out, bits)| *out = bits.sortable());
            }
        }
    }
}

#[inline(always)]
fn exchange<B: Bits, const LANES: usize>(low: &mut [B; LANES], high: &mut [B; LANES]) {
    for lane in 0..LANES {
        (low[lane], high[lane]) = (low[lane].min(high[lane]), low[lane].max(high[lane]));
    }
}

fn network_for(radius: usize) -> &'static [(usize, usize)] {
    static NETWORKS: [OnceLock<Vec<(usize, usize)>>; 8] = [const { OnceLock::new() }; 8];
    NETWORKS[radius].get_or_init(|| median_network((2 * radius + 1).pow(2)))
}

/// For each byte value, how many samples are at most that. A square has at most 225.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Ranks([u8; 256]);

impl Ranks {
    #[inline(always)]
    fn swap_sample(&mut self, leaving: Option<u8>, entering: u8) {
        for (value, count) in (0..=255).zip(&mut self.0) {
            let left = leaving.is_some_and(|leaving| value >= leaving);
            *count = count.wrapping_add(u8::from(value >= entering)).wrapping_sub(u8::from(left));
        }
    }
}

vectorised! {
    /// Perreault and Hébert's method, with cumulative counts: the median is then the number of
    /// values whose count is below half, which takes no search.
    fn by_histograms(radius: usize, layout: Layout, input: &Rows, output: &mut RowsMut) {
        let (channels, side, reach) = (layout.channels(), 2 * radius + 1, radius as isize);
        let half = (side * side / 2) as u8;
        let top = output.rect.y as isize;
        for channel in 0..layout.colours {
            let samples = |y: isize| input.nearest::<u8>(y)[channel..].iter().step_by(channels);
            let mut columns = vec![Ranks([0; 256]); input.rect.width];
            for y in top - reach - 1..top + reach {
                columns.iter_mut().zip(samples(y)).for_each(|(column, &sample)| column.swap_sample(None, sample));
            }
            for (y, out) in output.numbered::<u8>() {
                for ((column, &leaving), &entering) in columns.iter_mut().zip(samples(y - reach - 1)).zip(samples(y + reach)) {
                    column.swap_sample(Some(leaving), entering);
                }
                let mut square = [0u8; 256];
                for Ranks(column) in &columns[..side - 1] {
                    (0..256).for_each(|value| square[value] = square[value].wrapping_add(column[value]));
                }
                for (out, span) in out[channel..].iter_mut().step_by(channels).zip(columns.windows(side)) {
                    let mut median = 0u8;
                    for (value, count) in square.iter_mut().enumerate() {
                        let whole = count.wrapping_add(span[side - 1].0[value]);
                        median = median.wrapping_add(u8::from(whole <= half));
                        *count = whole.wrapping_sub(span[0].0[value]);
                    }
                    *out = median;
                }
            }
        }
    }
}
