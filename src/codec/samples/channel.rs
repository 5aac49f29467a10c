//! Moves one channel between rows of interleaved samples.

/// One channel among those that are interleaved.
#[derive(Clone, Copy)]
pub struct ChannelIndex {
    pub index: usize,
    pub of: usize,
}

impl ChannelIndex {
    pub const ONLY: Self = Self { index: 0, of: 1 };
}

pub fn copy_channel(
    sample_bytes: usize,
    (from, source): (&[u8], ChannelIndex),
    (to, target): (&mut [u8], ChannelIndex),
) {
    fn copy<const N: usize>(from: &[u8], source: ChannelIndex, to: &mut [u8], target: ChannelIndex) {
        let from = from.as_chunks::<N>().0.chunks_exact(source.of);
        for (from, to) in from.zip(to.as_chunks_mut::<N>().0.chunks_exact_mut(target.of)) {
            to[target.index] = from[source.index];
        }
    }
    match sample_bytes {
        1 => copy::<1>(from, source, to, target),
        2 => copy::<2>(from, source, to, target),
        4 => copy::<4>(from, source, to, target),
        _ => copy::<8>(from, source, to, target),
    }
}
