//! A short run of pixels with each channel by itself, which is how loops over them vectorise.

use super::channels::with_channels;
use crate::raster::{Depth, Layout, Sample, with_sample};
use crate::system::vectorised;

/// The most pixels in a run. All its planes stay in the nearest cache.
pub(super) const RUN: usize = 512;
const ALPHA: usize = 3;

/// Red or grey, green, blue and alpha.
#[repr(align(64))]
pub(super) struct Planes(pub [[f32; RUN]; 4]);

/// For each colour channel, a value for every sample that an integer depth has.
pub(super) type Tables = [Vec<f32>; 3];

impl Planes {
    pub const ZERO: Self = Self([[0.0; RUN]; 4]);

    /// Takes in a run of pixels. With `tables`, each colour sample is replaced by its entry.
    pub fn load(&mut self, run: &[u8], layout: Layout, tables: Option<&Tables>) {
        with_channels!(layout.channels(), C => match (tables, layout.depth) {
            (Some(tables), Depth::U8) => look_up::<u8, C, 256>(run, tables, self),
            (Some(tables), _) => look_up::<u16, C, 65536>(bytemuck::cast_slice(run), tables, self),
            (None, depth) => with_sample!(depth, S => deinterleave::<S, C>(bytemuck::cast_slice(run), self)),
        });
    }

    pub fn store(&self, run: &mut [u8], layout: Layout) {
        with_sample!(layout.depth, S => with_channels!(layout.channels(), C => {
            interleave::<S, C>(self, bytemuck::cast_slice_mut(run));
        }));
    }

    /// Red, green and blue. Grey serves as all three.
    #[inline(always)]
    pub fn rgb(&self, colours: usize) -> [&[f32; RUN]; 3] {
        if colours == 1 { [&self.0[0]; 3] } else { [&self.0[0], &self.0[1], &self.0[2]] }
    }
}

/// The plane for a channel of a pixel that has `channels` of them.
const fn plane(channel: usize, channels: usize) -> usize {
    if channels == 2 && channel == 1 { ALPHA } else { channel }
}

vectorised!(
    fn deinterleave<S: Sample, const C: usize>(run: &[S], planes: &mut Planes) {
        for (x, pixel) in (0..RUN).zip(run.as_chunks::<C>().0) {
            for (channel, sample) in pixel.iter().enumerate() {
                planes.0[plane(channel, C)][x] = sample.to_unit();
            }
        }
    }
);

fn look_up<S: Sample + Into<usize>, const C: usize, const VALUES: usize>(
    run: &[S],
    tables: &Tables,
    planes: &mut Planes,
) {
    let tables = tables.each_ref().map(|table| &table[..VALUES]);
    for (x, pixel) in (0..RUN).zip(run.as_chunks::<C>().0) {
        for (channel, &sample) in pixel.iter().enumerate() {
            let plane = plane(channel, C);
            planes.0[plane][x] = if plane == ALPHA { sample.to_unit() } else { tables[plane][sample.into()] };
        }
    }
}

vectorised!(
    fn interleave<S: Sample, const C: usize>(planes: &Planes, run: &mut [S]) {
        for (x, pixel) in (0..RUN).zip(run.as_chunks_mut::<C>().0) {
            for (channel, sample) in pixel.iter_mut().enumerate() {
                *sample = S::from_unit(planes.0[plane(channel, C)][x]);
            }
        }
    }
);
