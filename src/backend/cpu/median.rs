//! The twin of `median.cl`: a sorting network run on many samples at once, or for wide squares of
//! bytes, running histograms. `input` is padded by `radius` on both sides.

use std::sync::OnceLock;

use bytemuck::Pod;

use super::neighbourhood::neighbours;
use super::network::Network;
use crate::raster::{Depth, Layout, Rows, RowsMut, Sample, with_sample};
use crate::system::vectorised;

/// From this radius up, histograms are the faster for bytes.
const HISTOGRAM_RADIUS: usize = 4;

pub(super) fn run(radius: usize, skips_holes: bool, layout: Layout, input: &Rows, output: &mut RowsMut) {
    let channels = layout.channels();
    match layout.depth {
        Depth::U8 if radius >= HISTOGRAM_RADIUS => by_histograms(radius, layout, input, output),
        Depth::U8 => by_network::<u8, 128>(radius, channels, input, output),
        Depth::U16 => by_network::<u16, 64>(radius, channels, input, output),
        Depth::F32 => by_network::<i32, 32>(radius, channels, input, output),
    }
    if skips_holes {
        with_sample!(layout.depth, S => redo_beside_holes::<S>(radius, layout, input, output));
    }
}

/// Gives each whole pixel that has a hole in its square the median of the other pixels there.
fn redo_beside_holes<S: Sample>(radius: usize, layout: Layout, input: &Rows, output: &mut RowsMut) {
    let channels = layout.channels();
    let side = 2 * radius + 1;
    let is_whole = |pixel: &[S]| pixel[layout.colours].to_unit() > 0.0;
    let mut samples = Vec::new();
    for (y, out) in output.numbered::<S>() {
        let rows: Vec<&[S]> = (y - radius as isize..).take(side).map(|y| input.nearest(y)).collect();
        let mut column_has_hole = vec![false; input.rect.width];
        for row in &rows {
            for (has_hole, pixel) in column_has_hole.iter_mut().zip(row.chunks_exact(channels)) {
                *has_hole |= !is_whole(pixel);
            }
        }
        for (x, out) in out.chunks_exact_mut(channels).enumerate() {
            if !column_has_hole[x..x + side].contains(&true)
                || !is_whole(&rows[radius][(x + radius) * channels..])
            {
                continue;
            }
            for channel in 0..layout.colours {
                let square =
                    rows.iter().flat_map(|row| row[x * channels..].chunks_exact(channels).take(side));
                samples.clear();
                samples.extend(square.filter(|pixel| is_whole(pixel)).map(|pixel| pixel[channel]));
                let middle = samples.len() / 2;
                out[channel] =
                    *samples.select_nth_unstable_by(middle, |a, b| a.to_unit().total_cmp(&b.to_unit())).1;
            }
        }
    }
}

fn by_network<B: Bits, const LANES: usize>(
    radius: usize,
    channels: usize,
    input: &Rows,
    output: &mut RowsMut,
) {
    // One for each radius, as making one takes longer than a small tile does.
    static NETWORKS: [OnceLock<Network>; 8] = [const { OnceLock::new() }; 8];
    let network = || NETWORKS[radius].get_or_init(|| Network::median_of((2 * radius + 1).pow(2)));
    let mut square = Vec::new();
    for (y, out) in output.numbered::<B>() {
        neighbours(input, y, radius, channels, &mut square);
        match radius {
            1 => in_registers::<B, 9>(&square, out),
            2 => in_registers::<B, 25>(&square, out),
            _ => in_memory::<B, LANES>(network(), &square, out),
        }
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

/// Repeats `$body` for each `$index` that is a sum of some of the powers of two.
macro_rules! unrolled {
    ($index:ident = $sum:expr; => $body:block) => {{
        const $index: usize = $sum;
        $body
    }};
    ($index:ident = $sum:expr; $power:literal $($rest:literal)* => $body:block) => {
        unrolled!($index = $sum; $($rest)* => $body);
        unrolled!($index = $sum + $power; $($rest)* => $body);
    };
}

struct Small<const WIRES: usize>;

impl<const WIRES: usize> Small<WIRES> {
    const NETWORK: Network = Network::median_of(WIRES);
}

vectorised!(
    /// For networks of up to 32 wires and 128 comparators.
    fn in_registers<B: Bits, const WIRES: usize>(square: &[&[B]], out: &mut [B]) {
        let mut rows = [&square[0][..out.len()]; WIRES];
        unrolled!(WIRE = 0; 16 8 4 2 1 => { rows[WIRE % WIRES] = &square[WIRE % WIRES][..out.len()] });
        for (x, out) in out.iter_mut().enumerate() {
            let mut wires = [B::zeroed(); WIRES];
            unrolled!(WIRE = 0; 16 8 4 2 1 => { wires[WIRE % WIRES] = rows[WIRE % WIRES][x].sortable() });
            unrolled!(STEP = 0; 64 32 16 8 4 2 1 => {
                let (low, high) = const { Small::<WIRES>::NETWORK.pair(STEP) };
                (wires[low], wires[high]) = (wires[low].min(wires[high]), wires[low].max(wires[high]));
            });
            *out = wires[WIRES / 2].sortable();
        }
    }
);

vectorised!(
    fn in_memory<B: Bits, const LANES: usize>(network: &Network, square: &[&[B]], out: &mut [B]) {
        #[derive(Clone, Copy)]
        #[repr(align(64))]
        struct Wire<B, const LANES: usize>([B; LANES]);

        let mut wires = vec![Wire([B::zeroed(); LANES]); square.len()];
        for (block, out) in out.chunks_mut(LANES).enumerate() {
            for (Wire(wire), row) in wires.iter_mut().zip(square) {
                for (bits, sample) in wire.iter_mut().zip(&row[block * LANES..]) {
                    *bits = sample.sortable();
                }
            }
            for &(low, high) in network.pairs() {
                let Ok([Wire(low), Wire(high)]) = wires.get_disjoint_mut([usize::from(low), high.into()])
                else {
                    continue;
                };
                exchange(low, high);
            }
            out.iter_mut().zip(&wires[square.len() / 2].0).for_each(|(out, bits)| *out = bits.sortable());
        }
    }
);

#[inline(always)]
fn exchange<B: Bits, const LANES: usize>(low: &mut [B; LANES], high: &mut [B; LANES]) {
    for lane in 0..LANES {
        (low[lane], high[lane]) = (low[lane].min(high[lane]), low[lane].max(high[lane]));
    }
}

/// For each byte value, how many samples are at most that. A square has at most 225.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Ranks([u8; 256]);

impl Ranks {
    #[inline(always)]
    fn replace(&mut self, leaving: &[u8; 256], entering: &[u8; 256]) {
        for value in 0..256 {
            self.0[value] = self.0[value].wrapping_add(entering[value]).wrapping_sub(leaving[value]);
        }
    }

    /// The ranks of one sample.
    #[inline(always)]
    fn of(sample: u8) -> &'static [u8; 256] {
        static STEP: [[u8; 256]; 2] = [[0; 256], [1; 256]];
        STEP.as_flattened()[256 - usize::from(sample)..].first_chunk().expect("half of the table is left")
    }
}

vectorised!(
    /// Perreault and Hébert's method, with cumulative counts: the median is then the number of
    /// values whose count is below half, which takes no search.
    fn by_histograms(radius: usize, layout: Layout, input: &Rows, output: &mut RowsMut) {
        const NONE: Ranks = Ranks([0; 256]);
        // The columns of a strip this wide stay in the cache.
        const STRIP: usize = 512;
        let (channels, side, reach) = (layout.channels(), 2 * radius + 1, radius as isize);
        let (half, top, width) = ((side * side / 2) as u8, output.rect.y as isize, output.rect.width);
        for (left, channel) in
            (0..width).step_by(STRIP).flat_map(|left| (0..layout.colours).map(move |c| (left, c)))
        {
            let first = left * channels + channel;
            let mut columns = vec![NONE; STRIP.min(width - left) + side - 1];
            for y in top - reach - 1..top + reach {
                let entering = input.nearest::<u8>(y);
                for (x, column) in columns.iter_mut().enumerate() {
                    column.replace(&NONE.0, Ranks::of(entering[first + x * channels]));
                }
            }
            for (y, out) in output.numbered::<u8>() {
                let (leaving, entering) =
                    (input.nearest::<u8>(y - reach - 1), input.nearest::<u8>(y + reach));
                let mut square = NONE;
                for x in 0..columns.len() {
                    let at = first + x * channels;
                    columns[x].replace(Ranks::of(leaving[at]), Ranks::of(entering[at]));
                    square.replace(if x >= side { &columns[x - side].0 } else { &NONE.0 }, &columns[x].0);
                    if x + 1 >= side {
                        out[at - (side - 1) * channels] = count_up_to(half, &square.0);
                    }
                }
            }
        }
    }
);

#[inline(always)]
fn count_up_to(limit: u8, counts: &[u8; 256]) -> u8 {
    let mut found = 0u8;
    for &count in counts {
        found = found.wrapping_add(u8::from(count <= limit));
    }
    found
}
