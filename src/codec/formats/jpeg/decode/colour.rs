//! From rows of components to rows of pixels, with libjpeg's filters and rounding.

use crate::base::geometry::Size;
use crate::system::vectorised;

/// Whether a component of this width, enlarged by `ratio`, is interpolated rather than repeated.
pub fn is_interpolated(ratio: Size, width: usize) -> bool {
    matches!((ratio.width, ratio.height, width), (1, 2, _) | (2, 1 | 2, 3..))
}

vectorised!(
    /// Enlarges a component's row. `far` is the second nearest row, which lies below if `lower`.
    pub fn enlarge(ratio: Size, [near, far]: [&[u8]; 2], lower: bool, sums: &mut Vec<u16>, out: &mut [u8]) {
        if !is_interpolated(ratio, near.len()) {
            for (out, &value) in out.chunks_mut(ratio.width).zip(near) {
                out.fill(value);
            }
            return;
        }
        sums.resize(near.len() + 2, 0);
        for ((sum, &near), &far) in sums[1..].iter_mut().zip(near).zip(far) {
            *sum = 3 * u16::from(near) + u16::from(far);
        }
        if ratio.width == 1 {
            for (out, sum) in out.iter_mut().zip(&sums[1..]) {
                *out = ((sum + 1 + u16::from(lower)) >> 2) as u8;
            }
            return;
        }
        sums[0] = sums[1];
        sums[near.len() + 1] = sums[near.len()];
        // The rounding alternates, so that it has no bias.
        let bias = if ratio.height == 2 { [8, 7] } else { [4, 8] };
        for (((out, left), own), right) in
            out.as_chunks_mut().0.iter_mut().zip(&*sums).zip(&sums[1..]).zip(&sums[2..])
        {
            *out =
                (((3 * own + left + bias[0]) >> 4) | ((3 * own + right + bias[1]) >> 4 << 8)).to_le_bytes();
        }
    }
);

vectorised!(
    pub fn ycbcr_to_rgb(luma: &[u8], blue: &[u8], red: &[u8], out: &mut [u8]) {
        // Each factor is split into a whole part and a 16-bit fraction, to stay in 16 bits.
        for (((out, &luma), &blue), &red) in out.as_chunks_mut().0.iter_mut().zip(luma).zip(blue).zip(red) {
            let luma = i16::from(luma);
            let blue = i16::from(blue) - 128;
            let red = i16::from(red) - 128;
            let share = |value: i16, factor: i16| {
                (((i32::from(2 * value) * i32::from(factor)) >> 16) as i16 + 1) >> 1
            };
            let green = ((-22554 * i32::from(blue) + 18734 * i32::from(red) + 32768) >> 16) as i16;
            let byte = |value: i16| value.clamp(0, 255) as u8;
            *out = [
                byte(luma + red + share(red, 26345)),
                byte(luma - red + green),
                byte(luma + 2 * blue + share(blue, -14942)),
            ];
        }
    }
);

vectorised!(
    /// For the JPEGs that hold RGB as it is, as slides do.
    pub fn interleave(red: &[u8], green: &[u8], blue: &[u8], out: &mut [u8]) {
        for (((out, &red), &green), &blue) in out.as_chunks_mut().0.iter_mut().zip(red).zip(green).zip(blue) {
            *out = [red, green, blue];
        }
    }
);
