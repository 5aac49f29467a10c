//! Curves from integers to integers, as one look-up for each sample and no floats.

use super::channels::with_channels;
use super::planes::Tables;
use crate::raster::{Depth, Layout, Sample};

pub(super) struct DirectTables {
    input: Layout,
    /// For each channel in turn, alpha too, an entry for every value.
    entries: Entries,
}

enum Entries {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
}

impl DirectTables {
    /// `None` if the output is floats.
    pub fn new(curves: &Tables, input: Layout, output: Layout) -> Option<Self> {
        let entries = match output.depth {
            Depth::U8 => Entries::Bytes(rounded(curves, input)),
            Depth::U16 => Entries::Words(rounded(curves, input)),
            Depth::F32 => return None,
        };
        Some(Self { input, entries })
    }

    pub fn apply(&self, row: &[u8], out: &mut [u8]) {
        match &self.entries {
            Entries::Bytes(entries) => self.apply_entries(entries, row, out),
            Entries::Words(entries) => self.apply_entries(entries, row, bytemuck::cast_slice_mut(out)),
        }
    }

    fn apply_entries<O: Sample>(&self, entries: &[O], row: &[u8], out: &mut [O]) {
        with_channels!(self.input.channels(), C => match self.input.depth {
            Depth::U8 => look_up::<u8, O, C, 256>(entries, row, out),
            _ => look_up::<u16, O, C, 65536>(entries, bytemuck::cast_slice(row), out),
        })
    }
}

fn rounded<O: Sample>(curves: &Tables, input: Layout) -> Vec<O> {
    let mut entries: Vec<O> =
        curves[..input.colours].iter().flatten().map(|&value| O::from_unit(value)).collect();
    match (input.alpha, input.depth) {
        (false, _) => {}
        (true, Depth::U8) => entries.extend((0..=u8::MAX).map(|alpha| O::from_unit(alpha.to_unit()))),
        (true, _) => entries.extend((0..=u16::MAX).map(|alpha| O::from_unit(alpha.to_unit()))),
    }
    entries
}

fn look_up<I: Sample + Into<usize>, O: Sample, const C: usize, const VALUES: usize>(
    entries: &[O],
    row: &[I],
    out: &mut [O],
) {
    let tables = &entries.as_chunks::<VALUES>().0[..C];
    for (out, pixel) in out.as_chunks_mut::<C>().0.iter_mut().zip(row.as_chunks::<C>().0) {
        for channel in 0..C {
            out[channel] = tables[channel][pixel[channel].into()];
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::raster::{Depth, Sample, with_sample};
    use crate::testing::steps::{apply, cpu, noise, picture, values};

    #[test]
    fn they_give_what_the_curves_give_as_floats_once_that_is_rounded() {
        for (depth, channels) in [Depth::U8, Depth::U16]
            .into_iter()
            .flat_map(|depth| (1..=4).map(move |channels| (depth, channels)))
        {
            let source = noise(40, 9, depth, channels);
            let mut samples = values(&source).into_iter();
            let floats = picture(source.shape.size, source.shape.layout.with_depth(Depth::F32), |_, _, _| {
                samples.next().unwrap()
            });
            let steps = "levels:0.1|curves:0/0 0.3/0.5 1/1";
            let (made, exact) = (apply(cpu(), steps, &source), apply(cpu(), steps, &floats));
            with_sample!(depth, S => {
                let rounded: Vec<S> = exact.unit_samples().into_iter().map(S::from_unit).collect();
                assert!(*made.bytes == *bytemuck::cast_slice::<S, u8>(&rounded), "{depth}, {channels} channels");
            });
        }
    }
}
