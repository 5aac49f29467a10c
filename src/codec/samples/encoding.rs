//! Samples as files store them, turned into the three types that the program works with.

use std::ops::Range;

use crate::codec::io::bytes::ByteOrder;
use crate::raster::Depth;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    Unsigned,
    /// Signed samples are read with the lowest value as black.
    Signed,
    Float,
}

/// Integers have 1 to 32 bits, or 64; floats 16, 24, 32 or 64. What is not a whole number of bytes
/// is packed from the high bit down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    pub bits: usize,
    pub format: SampleFormat,
    pub order: ByteOrder,
}

impl Encoding {
    pub const fn unsigned(bits: usize, order: ByteOrder) -> Self {
        Self { bits, format: SampleFormat::Unsigned, order }
    }

    pub fn depth(self) -> Depth {
        match self.bits {
            _ if self.format == SampleFormat::Float => Depth::F32,
            ..=8 => Depth::U8,
            9..=16 => Depth::U16,
            _ => Depth::F32,
        }
    }

    /// Whether the samples are already as the program holds them.
    pub fn is_native(self) -> bool {
        self.is_whole() && (self.bits == 8 || self.order == ByteOrder::NATIVE)
    }

    fn is_whole(self) -> bool {
        matches!((self.format, self.bits), (SampleFormat::Unsigned, 8 | 16) | (SampleFormat::Float, 32))
    }

    /// Stretches an unsigned value of up to 16 bits to the full range of its depth.
    #[inline]
    pub fn stretch(self, value: usize) -> usize {
        let highest = (1 << self.bits) - 1;
        let white = if self.bits <= 8 { 255 } else { 65535 };
        (value * white + highest / 2) / highest
    }

    /// Fills `out` with the samples of `packed`, from number `first` on.
    pub fn unpack(self, packed: &[u8], first: usize, out: &mut [u8]) {
        if self.is_whole() {
            out.copy_from_slice(&packed[first * self.bits / 8..][..out.len()]);
            return reorder(out, self.bits / 8, self.order);
        } else if matches!((self.format, self.bits), (SampleFormat::Unsigned, 1 | 2 | 4)) {
            let highest = (1 << self.bits) - 1;
            let step = 255 / highest;
            for (out, bit) in out.iter_mut().zip((first * self.bits..).step_by(self.bits)) {
                *out = (packed[bit / 8] >> (8 - self.bits - bit % 8) & highest) * step;
            }
            return;
        }
        let sign = usize::from(self.format == SampleFormat::Signed) << (self.bits - 1);
        for (out, index) in out.chunks_exact_mut(self.depth().bytes()).zip(first..) {
            let value = self.stored(packed, index) ^ sign;
            let value = match (self.format, self.bits) {
                (SampleFormat::Float, 16) => small_float(value, 5, 10).to_bits() as usize,
                (SampleFormat::Float, 24) => small_float(value, 7, 16).to_bits() as usize,
                (SampleFormat::Float, _) => (f64::from_bits(value as u64) as f32).to_bits() as usize,
                (_, ..=16) => self.stretch(value),
                (_, bits) => ((value as f64 / (usize::MAX >> (64 - bits)) as f64) as f32).to_bits() as usize,
            };
            ByteOrder::NATIVE.store(value, out);
        }
    }

    /// The same for integers that become floats of their own values.
    pub fn unpack_numbers(self, packed: &[u8], first: usize, out: &mut [f32]) {
        let spare_bits = 64 - self.bits;
        for (out, index) in out.iter_mut().zip(first..) {
            let value = self.stored(packed, index);
            *out = match self.format {
                SampleFormat::Signed => ((value << spare_bits) as i64 >> spare_bits) as f32,
                _ => value as f32,
            };
        }
    }

    /// The same for samples that keep their bits, each in the next of 1, 2, 4 or 8 bytes.
    pub fn unpack_unchanged(self, packed: &[u8], first: usize, out: &mut [u8]) {
        let width = self.bits.div_ceil(8).next_power_of_two();
        if self.bits == 8 * width {
            out.copy_from_slice(&packed[first * width..][..out.len()]);
            return reorder(out, width, self.order);
        }
        for (out, index) in out.chunks_exact_mut(width).zip(first..) {
            ByteOrder::NATIVE.store(self.stored(packed, index), out);
        }
    }

    /// The reverse, for one row. It ends on a byte.
    pub fn pack(self, samples: &[u8], out: &mut Vec<u8>) {
        let (width, mut pending, mut count) = (self.bits.div_ceil(8).next_power_of_two(), 0, 0);
        let start = out.len();
        if self.bits == 8 * width {
            out.extend(samples);
            return reorder(&mut out[start..], width, self.order);
        }
        for sample in samples.chunks_exact(width) {
            pending = pending << self.bits | ByteOrder::NATIVE.number(sample) & ((1 << self.bits) - 1);
            count += self.bits;
            while count >= 8 {
                count -= 8;
                out.push((pending >> count) as u8);
            }
        }
        out.extend((count > 0).then(|| (pending << (8 - count)) as u8));
        if self.bits == 24 && self.order == ByteOrder::Little {
            out[start..].chunks_exact_mut(3).for_each(<[u8]>::reverse);
        }
    }

    #[inline]
    fn stored(self, packed: &[u8], index: usize) -> usize {
        let start = index * self.bits;
        let end = (index + 1) * self.bits;
        let bytes = &packed[start / 8..end.div_ceil(8)];
        if self.bits.is_multiple_of(8) {
            self.order.number(bytes)
        } else {
            ByteOrder::Big.number(bytes) >> (end.next_multiple_of(8) - end) & ((1 << self.bits) - 1)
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
pub fn reorder(bytes: &mut [u8], width: usize, order: ByteOrder) {
    match width {
        _ if order == ByteOrder::NATIVE => {}
        1 => {}
        2 => {
            for each in bytes.as_chunks_mut().0.iter_mut() {
                *each = u16::from_be_bytes(*each).to_le_bytes();
            }
        }
        4 => {
            for each in bytes.as_chunks_mut().0.iter_mut() {
                *each = u32::from_be_bytes(*each).to_le_bytes();
            }
        }
        _ => {
            for each in bytes.chunks_exact_mut(width) {
                each.reverse();
            }
        }
    }
}

/// The bytes of a row that hold `columns`, and the pixels among them that come before the first.
pub fn byte_span(columns: Range<usize>, pixel_bits: usize) -> (Range<usize>, usize) {
    let extra = if pixel_bits.is_multiple_of(8) { 0 } else { columns.start % 8 };
    ((columns.start - extra) * pixel_bits / 8..(columns.end * pixel_bits).div_ceil(8), extra)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check<T: bytemuck::Pod>(bits: usize, format: SampleFormat, packed: &[u8], expected: &[T]) {
        let mut out = vec![0; size_of_val(expected)];
        Encoding { bits, format, order: ByteOrder::Big }.unpack(packed, 0, &mut out);
        assert_eq!(out, bytemuck::cast_slice::<T, u8>(expected), "{bits} bits");
    }

    #[test]
    fn integers_of_any_width_fill_the_range() {
        check(2, SampleFormat::Unsigned, &[0b0001_1011], &[0u8, 85, 170, 255]);
        check(6, SampleFormat::Unsigned, &[0b1111_1100, 0b0001_0000], &[255u8, 4]);
        check(12, SampleFormat::Unsigned, &[0xff, 0xf8, 0x00], &[65535u16, 32776]);
        check(16, SampleFormat::Signed, &[0x80, 0, 0x7f, 0xff], &[0u16, 65535]);
        check(24, SampleFormat::Unsigned, &[0xff; 3], &[1f32]);
    }

    #[test]
    fn short_floats_keep_their_value() {
        check(16, SampleFormat::Float, &[0x3c, 0, 0xc1, 0, 0, 1], &[1f32, -2.5, 2f32.powi(-24)]);
        check(24, SampleFormat::Float, &[0x3e, 0x80, 0], &[0.75f32]);
    }
}
