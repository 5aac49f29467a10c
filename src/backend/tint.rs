//! How the 8-bit pixels of a pipeline become those of a texture. It is the twin of `screen.cl`.

/// Premultiplied red, green, blue and alpha.
type Rgba = [u8; 4];

const MASK: Rgba = [128, 16, 22, 140];
const MARKS: Rgba = [255, 60, 200, 255];
/// No press prints a colour like it.
const GAMUT: Rgba = [0, 255, 255, 255];
const HIGHLIGHTS: Rgba = [255, 40, 40, 255];
const SHADOWS: Rgba = [40, 110, 255, 255];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tint {
    /// The picture as it is.
    None,
    /// Grey says how much of a colour there is.
    Mask,
    Marks,
    Gamut,
    /// All is clear but the pixels that have a channel at either end.
    Clipping,
}

impl Tint {
    /// The kernel's number for it, and its two colours.
    pub(super) fn for_a_device(self) -> (usize, [Rgba; 2]) {
        match self {
            Self::None => (0, [[0; 4]; 2]),
            Self::Mask => (1, [MASK; 2]),
            Self::Marks => (1, [MARKS; 2]),
            Self::Gamut => (1, [GAMUT; 2]),
            Self::Clipping => (2, [HIGHLIGHTS, SHADOWS]),
        }
    }

    pub fn apply(self, row: &[u8], channels: usize, out: &mut [u32]) {
        match (self, channels) {
            (Self::None, 1) => convert(row, out, |[v]| [v, v, v, 255]),
            (Self::None, 2) => convert(row, out, |[v, a]| [times(v, a), times(v, a), times(v, a), a]),
            (Self::None, 3) => convert(row, out, |[r, g, b]| [r, g, b, 255]),
            (Self::None, _) => convert(row, out, |[r, g, b, a]| [times(r, a), times(g, a), times(b, a), a]),
            (Self::Mask, _) => convert(row, out, |[v]| MASK.map(|part| times(part, v))),
            (Self::Marks, _) => convert(row, out, |[v]| MARKS.map(|part| times(part, v))),
            (Self::Gamut, _) => convert(row, out, |[v]| GAMUT.map(|part| times(part, v))),
            (Self::Clipping, 1) => convert(row, out, |[v]| clipped([v; 3], 255)),
            (Self::Clipping, 2) => convert(row, out, |[v, a]| clipped([v; 3], a)),
            (Self::Clipping, 3) => convert(row, out, |colour| clipped(colour, 255)),
            (Self::Clipping, _) => convert(row, out, |[r, g, b, a]| clipped([r, g, b], a)),
        }
    }
}

fn convert<const N: usize>(row: &[u8], out: &mut [u32], rgba: impl Fn([u8; N]) -> Rgba) {
    for (out, pixel) in out.iter_mut().zip(row.as_chunks().0) {
        *out = u32::from_ne_bytes(rgba(*pixel));
    }
}

fn times(value: u8, alpha: u8) -> u8 {
    ((u16::from(value) * u16::from(alpha) + 127) / 255) as u8
}

fn clipped(colour: [u8; 3], alpha: u8) -> Rgba {
    match alpha {
        1.. if colour.contains(&255) => HIGHLIGHTS,
        1.. if colour.contains(&0) => SHADOWS,
        _ => [0; 4],
    }
}
