//! Samples as a file stores them, of kinds that the filters do not take: inks, classes, heights, any bands.
//!
//! In memory each has the next of 1, 2, 4 or 8 bytes, in the machine's order, and keeps its own bits.

use std::sync::Arc;

use super::encoding::{Encoding, SampleFormat};
use super::photometric::{Alpha, ColourModel, Photometric};
use crate::base::error::Hint;
use crate::base::warning::{Topic, Warning};
use crate::codec::io::bytes::ByteOrder;
use crate::raster::{Depth, Layout};

// TIFF's numbers for a sample beyond the colours.
pub const ASSOCIATED_ALPHA: u16 = 1;
pub const STRAIGHT_ALPHA: u16 = 2;

/// What the first samples of a pixel stand for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Meaning {
    Grey,
    /// Zero is white.
    InvertedGrey,
    Rgb,
    /// With RGBA for each index.
    Palette(Vec<[u16; 4]>),
    /// Zero is no ink. With the press's profile, if that is known.
    Cmyk(Option<Arc<[u8]>>),
    /// `a` and `b` are in two's complement if `signed`.
    Lab {
        signed: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SampleModel {
    pub meaning: Meaning,
    pub samples: usize,
    pub bits: usize,
    pub format: SampleFormat,
    /// What the samples after the colours are. Those that it does not reach are plain data.
    pub extras: Vec<u16>,
    /// The value that stands for no data, as GDAL's tag spells it.
    pub nodata: Option<String>,
    /// Whether each pixel has one sample more in memory, which is zero in a hole.
    pub has_mask: bool,
}

impl SampleModel {
    pub fn new(meaning: Meaning, depth: Depth) -> Self {
        let format = if depth == Depth::F32 { SampleFormat::Float } else { SampleFormat::Unsigned };
        let model = Self {
            meaning,
            samples: 0,
            bits: 8 * depth.bytes(),
            format,
            extras: Vec::new(),
            nodata: None,
            has_mask: false,
        };
        Self { samples: model.colours(), ..model }
    }

    pub fn of_layout(layout: Layout) -> Self {
        let plain = Self::new(if layout.colours == 3 { Meaning::Rgb } else { Meaning::Grey }, layout.depth);
        Self {
            samples: layout.channels(),
            extras: Vec::from_iter(layout.alpha.then_some(STRAIGHT_ALPHA)),
            ..plain
        }
    }

    /// Black and white, as fax machines and scanners of text write it.
    pub fn bilevel() -> Self {
        Self { bits: 1, ..Self::new(Meaning::InvertedGrey, Depth::U8) }
    }

    /// The channels that a colour model takes. `None` if no output could say what they mean.
    pub(in crate::codec) fn of(model: &ColourModel) -> Option<Self> {
        let meaning = match &model.colour {
            Photometric::Grey => Meaning::Grey,
            Photometric::InvertedGrey => Meaning::InvertedGrey,
            Photometric::Rgb => Meaning::Rgb,
            Photometric::Palette(palette) => Meaning::Palette(palette.colours()),
            Photometric::Cmyk(inks) => Meaning::Cmyk(inks.profile().cloned()),
            &Photometric::Lab { signed } => Meaning::Lab { signed },
            Photometric::YCbCr(_) => return None,
        };
        let extras = match model.alpha {
            Alpha::None => Vec::new(),
            Alpha::Straight => vec![STRAIGHT_ALPHA],
            Alpha::Associated => vec![ASSOCIATED_ALPHA],
            Alpha::OnWhite | Alpha::Key(_) => return None,
        };
        let plain = Self::new(meaning, model.depth);
        let bits =
            if let Photometric::Palette(palette) = &model.colour { palette.index_bits() } else { plain.bits };
        Some(Self { samples: model.channels(), bits, extras, ..plain })
    }

    pub fn colours(&self) -> usize {
        match self.meaning {
            Meaning::Grey | Meaning::InvertedGrey | Meaning::Palette(_) => 1,
            Meaning::Rgb | Meaning::Lab { .. } => 3,
            Meaning::Cmyk(_) => 4,
        }
    }

    pub fn sample_bytes(&self) -> usize {
        self.bits.div_ceil(8).next_power_of_two()
    }

    /// Of its pixels in memory.
    pub fn layout(&self) -> Layout {
        Layout::opaque((self.samples + usize::from(self.has_mask)) * self.sample_bytes())
    }

    pub(in crate::codec) fn encoding(&self, order: ByteOrder) -> Encoding {
        Encoding { bits: self.bits, format: self.format, order }
    }

    pub fn has_holes(&self) -> bool {
        self.has_mask || self.nodata.is_some()
    }

    /// Whether it is a palette with colours that are not opaque.
    pub fn has_clear_entries(&self) -> bool {
        matches!(&self.meaning, Meaning::Palette(colours) if colours.iter().any(|colour| colour[3] < u16::MAX))
    }

    pub fn is_bilevel(&self) -> bool {
        (self.samples, self.bits) == (1, 1)
    }

    /// Whether they are the very samples that the filters would be given.
    pub fn is_ordinary(&self) -> bool {
        matches!(self.meaning, Meaning::Grey | Meaning::Rgb)
            && matches!(
                (self.format, self.bits),
                (SampleFormat::Unsigned, 8 | 16) | (SampleFormat::Float, 32)
            )
            && self.samples == self.colours() + usize::from(self.extras == [STRAIGHT_ALPHA])
    }

    /// Whether a mean of two values may be nonsense. Nothing in a file tells a band of classes from
    /// one of heights, so any lone band of integers counts.
    pub fn may_be_classes(&self) -> bool {
        self.format != SampleFormat::Float && self.samples == 1 || !self.can_be_mixed()
    }

    pub fn can_be_mixed(&self) -> bool {
        let is_number = match self.format {
            SampleFormat::Unsigned => (2..=32).contains(&self.bits),
            SampleFormat::Signed => matches!(self.bits, 8 | 16 | 32),
            SampleFormat::Float => self.bits >= 32,
        };
        is_number && !matches!(self.meaning, Meaning::Palette(_))
    }

    pub(in crate::codec) fn signed_warning() -> Warning {
        Warning::new(Topic::Converted, "its signed samples are shifted, so that the lowest is black")
            .with_hint(Hint::KeepAsStored)
    }

    pub(in crate::codec) fn extras_warning() -> Warning {
        Warning::new(Topic::PartLeftOut, "its extra channels that are not marked as alpha are dropped")
            .with_hint(Hint::KeepAsStored)
    }
}

/// As `16-bit signed grey with 5 more bands`.
impl std::fmt::Display for SampleModel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let format = match self.format {
            SampleFormat::Unsigned => "",
            SampleFormat::Signed => " signed",
            SampleFormat::Float => " float",
        };
        let meaning = match self.meaning {
            Meaning::Grey | Meaning::InvertedGrey => "grey",
            Meaning::Rgb => "RGB",
            Meaning::Palette(_) => "palette",
            Meaning::Cmyk(_) => "CMYK",
            Meaning::Lab { .. } => "Lab",
        };
        write!(f, "{}-bit{format} {meaning}", self.bits)?;
        match self.samples - self.colours() {
            0 => Ok(()),
            1 => write!(f, " with 1 more band"),
            more => write!(f, " with {more} more bands"),
        }
    }
}
