//! Samples as files store them, turned into the three types that the program works with.

use std::ops::Range;

use super::file::Order;
use crate::raster::Depth;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    Unsigned,
    /// Read with the lowest value as black.
    Signed,
    Float,
}

/// Integers have 1 to 32 bits, or 64; floats 16, 24, 32 or 64. What is not a whole number of bytes
/// is packed from the high bit down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Encoding {
    pub bits: usize,
    pub number: Number,
    pub order: Order,
}

impl Encoding {
    pub const fn unsigned(bits: usize, order: Order) -> Self {
        Self { bits, number: Number::Unsigned, order }
    }

    pub fn depth(self) -> Depth {
        match self.bits {
            _ if self.number == Number::Float => Depth::F32,
            ..=8 => Depth::U8,
            9..=16 => Depth::U16,
            _ => Depth::F32,
        }
    }

    /// Whether the samples are already as the program holds them.
    pub fn is_native(self) -> bool {
        self.is_whole() && (self.bits == 8 || self.order == Order::NATIVE)
    }

    fn is_whole(self) -> bool {
        matches!((self.number, self.bits), (Number::Unsigned, 8 | 16) | (Number::Float, 32))
    }

    /// Stretches an unsigned value of up to 16 bits to the full range of its depth.
    #[inline]
    pub fn stretch(self, value: usize) -> usize {
        let (highest, white) = ((1 << self.bits) - 1, if self.bits <= 8 { 255 } else { 65535 });
        (value * white + highest / 2) / highest
    }

    /// Fills `out` with the samples of `packed`, from number `first` on.
    pub fn unpack(self, packed: &[u8], first: usize, out: &mut [u8]) {
        if self.is_whole() {
            out.copy_from_slice(&packed[first * self.bits / 8..][..out.len()]);
            return reorder(out, self.bits / 8, self.order);
        } else if matches!((self.number, self.bits), (Number::Unsigned, 1 | 2 | 4)) {
            let highest = (1 << self.bits) - 1;
            let step = 255 / highest;
            for (out, bit) in out.iter_mut().zip((first * self.bits..).step_by(self.bits)) {
                *out = (packed[bit / 8] >> (8 - self.bits - bit % 8) & highest) * step;
            }
            return;
        }
        let sign = usize::from(self.number == Number::Signed) << (self.bits - 1);
        for (out, index) in out.chunks_exact_mut(self.depth().bytes()).zip(first..) {
            let value = self.stored(packed, index) ^ sign;
            let value = match (self.number, self.bits) {
                (Number::Float, 16) => small_float(value, 5, 10).to_bits() as usize,
                (Number::Float, 24) => small_float(value, 7, 16).to_bits() as usize,
                (Number::Float, _) => (f64::from_bits(value as u64) as f32).to_bits() as usize,
                (_, ..=16) => self.stretch(value),
                (_, bits) => ((value as f64 / (usize::MAX >> (64 - bits)) as f64) as f32).to_bits() as usize,
            };
            Order::NATIVE.store(value, out);
        }
    }

    #[inline]
    fn stored(self, packed: &[u8], index: usize) -> usize {
        let (start, end) = (index * self.bits, (index + 1) * self.bits);
        let bytes = &packed[start / 8..end.div_ceil(8)];
        if self.bits.is_multiple_of(8) {
            self.order.number(bytes)
        } else {
            Order::Big.number(bytes) >> (end.next_multiple_of(8) - end) & ((1 << self.bits) - 1)
        }
    }
}

/// An IEEE float with fields of the given widths.
fn small_float(bits: usize, exponent_bits: usize, fraction_bits: usize) -> f32 {
    let highest = (1 << exponent_bits) - 1;
    let fraction = (bits & ((1 << fraction_bits) - 1)) as f32 / (1 << fraction_bits) as f32;
    let size = match (bits >> fraction_bits) as i32 & highest {
        0 => fraction * 2f32.powi(1 - highest / 2),
        exponent if exponent < highest => (1.0 + fraction) * 2f32.powi(exponent - highest / 2),
        _ if fraction == 0.0 => f32::INFINITY,
        _ => f32::NAN,
    };
    if bits >> (exponent_bits + fraction_bits) == 0 { size } else { -size }
}

/// Turns numbers of `width` bytes from `order` to the machine's, or back.
pub(super) fn reorder(bytes: &mut [u8], width: usize, order: Order) {
    match width {
        _ if order == Order::NATIVE => {}
        1 => {}
        2 => bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|each| *each = u16::from_be_bytes(*each).to_le_bytes()),
        4 => bytes
            .as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|each| *each = u32::from_be_bytes(*each).to_le_bytes()),
        _ => bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse),
    }
}

/// The bytes of a row that hold `columns`, and the pixels among them that come before the first.
pub(super) fn byte_span(columns: Range<usize>, pixel_bits: usize) -> (Range<usize>, usize) {
    let extra = if pixel_bits.is_multiple_of(8) { 0 } else { columns.start % 8 };
    ((columns.start - extra) * pixel_bits / 8..(columns.end * pixel_bits).div_ceil(8), extra)
}

/// One channel among those that are interleaved.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub index: usize,
    pub of: usize,
}

impl Channel {
    pub const ONLY: Self = Self { index: 0, of: 1 };
}

pub(super) fn copy_channel(
    depth: Depth,
    (from, source): (&[u8], Channel),
    (to, target): (&mut [u8], Channel),
) {
    fn copy<const N: usize>(from: &[u8], source: Channel, to: &mut [u8], target: Channel) {
        let from = from.as_chunks::<N>().0.chunks_exact(source.of);
        for (from, to) in from.zip(to.as_chunks_mut::<N>().0.chunks_exact_mut(target.of)) {
            to[target.index] = from[source.index];
        }
    }
    match depth {
        Depth::U8 => copy::<1>(from, source, to, target),
        Depth::U16 => copy::<2>(from, source, to, target),
        Depth::F32 => copy::<4>(from, source, to, target),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: bytemuck::Pod>(bits: usize, number: Number, packed: &[u8], expected: &[T]) {
        let mut out = vec![0; size_of_val(expected)];
        Encoding { bits, number, order: Order::Big }.unpack(packed, 0, &mut out);
        assert_eq!(out, bytemuck::cast_slice::<T, u8>(expected), "{bits} bits");
    }

    #[test]
    fn integers_of_any_width_fill_the_range() {
        check(2, Number::Unsigned, &[0b0001_1011], &[0u8, 85, 170, 255]);
        check(6, Number::Unsigned, &[0b1111_1100, 0b0001_0000], &[255u8, 4]);
        check(12, Number::Unsigned, &[0xff, 0xf8, 0x00], &[65535u16, 32776]);
        check(16, Number::Signed, &[0x80, 0, 0x7f, 0xff], &[0u16, 65535]);
        check(24, Number::Unsigned, &[0xff; 3], &[1f32]);
    }

    #[test]
    fn short_floats_keep_their_value() {
        check(16, Number::Float, &[0x3c, 0, 0xc1, 0, 0, 1], &[1f32, -2.5, 2f32.powi(-24)]);
        check(24, Number::Float, &[0x3e, 0x80, 0], &[0.75f32]);
    }
}
