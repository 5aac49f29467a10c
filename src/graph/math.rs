//! Logarithms and powers that the compiler can vectorise, good to a few parts in ten million.

/// Adding this rounds a small number to an integer, which lands in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// Takes NaN as `low`, and compiles to two instructions.
#[inline(always)]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    let floored = if value > low { value } else { low };
    if floored < high { floored } else { high }
}

/// 3t² - 2t³, with `t` held within 0 to 1.
#[inline(always)]
pub(crate) fn smoothstep(t: f32) -> f32 {
    let t = clamp(t, 0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The same, for making tables.
pub(crate) fn eased(t: f64) -> f64 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The value that is `share` of the way from `before` to `after`. At 0 and at 1 it is exactly the
/// one or the other, so it makes no difference whether a tile that lies there skips the sum.
#[inline(always)]
pub(crate) fn blend(before: f32, after: f32, share: f32) -> f32 {
    // In the other order, a loop that blends in place compiles to masked stores, which are slow.
    let mixed = if share > 0.0 { before + share * (after - before) } else { before };
    if share >= 1.0 { after } else { mixed }
}

/// Splits `position`, from 0 to `last`, into the index of a table's cell and the way across it.
#[inline(always)]
pub(crate) fn cell(position: f32, last: f32) -> (u32, f32) {
    let whole = clamp(position.floor(), 0.0, last - 1.0);
    ((whole + ROUNDER).to_bits() & 0x3f_ffff, position - whole)
}

/// 2 to the power `x`, which is held within the range of normal numbers.
#[inline(always)]
pub(crate) fn exp2(x: f32) -> f32 {
    let x = clamp(x, -125.0, 127.0);
    let shifted = x + ROUNDER;
    let t = (x - (shifted - ROUNDER)) * std::f32::consts::LN_2;
    let series = 1.0
        + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0 + t * (1.0 / 720.0))))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// 2 to the power `x`, for `x` up to 0, to a part in ten thousand: enough for a weight. It stops at
/// 2 ^ -60, since smaller weights would make subnormal products, which are slow.
#[inline(always)]
pub(crate) fn rough_exp2(x: f32) -> f32 {
    let x = if x > -60.0 { x } else { -60.0 };
    let shifted = x + ROUNDER;
    let t = x - (shifted - ROUNDER);
    let fitted = 0.999_928 + t * (0.693_261 + t * (0.242_611 + t * 0.055_172));
    f32::from_bits(fitted.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// Of `x`, which is first raised to the least normal number.
#[inline(always)]
pub(crate) fn cube_root(x: f32) -> f32 {
    let x = clamp(x, f32::MIN_POSITIVE, f32::MAX);
    // A third of the exponent gives the root's reciprocal to 3%, which Newton's method mends without dividing.
    let mut reciprocal = f32::from_bits(0x54a2_1d2a - x.to_bits() / 3);
    for _ in 0..3 {
        reciprocal *= 4.0 / 3.0 - x * reciprocal * reciprocal * reciprocal * (1.0 / 3.0);
    }
    x * reciprocal * reciprocal
}

/// The base 2 logarithm of `x`, which is first raised to the least normal number.
#[inline(always)]
pub(crate) fn log2(x: f32) -> f32 {
    let bits = clamp(x, f32::MIN_POSITIVE, f32::MAX).to_bits() as i32;
    // A mantissa between √½ and √2 keeps the series for atanh short.
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)) as u32);
    let t = (mantissa - 1.0) / (mantissa + 1.0);
    let square = t * t;
    let atanh = t * (1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0))));
    exponent as f32 + atanh * (2.0 * std::f32::consts::LOG2_E)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_standard_library() {
        for step in -4000..4000 {
            let x = step as f32 / 197.0;
            assert!((exp2(x) / x.exp2() - 1.0).abs() < 5e-7, "exp2({x})");
            assert!((rough_exp2(-x.abs()) / (-x.abs()).exp2() - 1.0).abs() < 1e-4, "rough_exp2({x})");
            assert!((log2(x.exp2()) - x).abs() < 5e-7 * x.abs().max(1.0), "log2(2^{x})");
            assert!((cube_root(x.exp2()) / x.exp2().cbrt() - 1.0).abs() < 5e-7, "cube_root(2^{x})");
        }
        assert_eq!((exp2(0.0), log2(1.0)), (1.0, 0.0));
    }
}
