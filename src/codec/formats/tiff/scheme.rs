//! The compression schemes that are read.

use crate::base::error::Result;
use crate::codec::errors::unsupported;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    None,
    /// Fax rows that each start on a byte, with no end-of-line codes.
    FaxRuns,
    Fax3 {
        two_dimensional: bool,
    },
    Fax4,
    Lzw,
    OldJpeg,
    Jpeg,
    Jpeg2000 {
        /// Aperio's two numbers say whether it is YCbCr, whatever the other tags do.
        is_ycbcr: Option<bool>,
    },
    Deflate,
    PackBits,
    Lzma,
    Zstd,
    WebP,
}

impl Scheme {
    pub fn new(code: usize, fax_options: usize) -> Result<Self> {
        let foreign = match code {
            0 | 1 => return Ok(Self::None),
            2 => return Ok(Self::FaxRuns),
            3 => return Ok(Self::Fax3 { two_dimensional: fax_options & 1 != 0 }),
            4 => return Ok(Self::Fax4),
            5 => return Ok(Self::Lzw),
            6 => return Ok(Self::OldJpeg),
            7 => return Ok(Self::Jpeg),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            33003 | 33005 => return Ok(Self::Jpeg2000 { is_ycbcr: Some(code == 33003) }),
            33004 | 34712 => return Ok(Self::Jpeg2000 { is_ycbcr: None }),
            34925 => return Ok(Self::Lzma),
            34926 | 50000 => return Ok(Self::Zstd),
            34927 | 50001 => return Ok(Self::WebP),
            9 | 10 | 34661 => "JBIG",
            22610 | 34934 => "JPEG XR",
            32766 => "NeXT",
            32809 => "ThunderScan",
            32909 => "PixarLog",
            34676 | 34677 => "SGI LogLuv",
            34887 => "LERC",
            50002 | 52546 => "JPEG XL",
            _ => "unknown",
        };
        Err(unsupported(format_args!("a TIFF with {foreign} compression (number {code})")))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::FaxRuns | Self::Fax3 { .. } => "fax group 3",
            Self::Fax4 => "fax group 4",
            Self::Lzw => "LZW",
            Self::OldJpeg => "old-style JPEG",
            Self::Jpeg => "JPEG",
            Self::Jpeg2000 { .. } => "JPEG 2000",
            Self::Deflate => "deflate",
            Self::PackBits => "PackBits",
            Self::Lzma => "LZMA",
            Self::Zstd => "zstd",
            Self::WebP => "WebP",
        }
    }

    pub fn is_fax(self) -> bool {
        matches!(self, Self::FaxRuns | Self::Fax3 { .. } | Self::Fax4)
    }

    pub fn is_jpeg(self) -> bool {
        matches!(self, Self::Jpeg | Self::OldJpeg)
    }

    pub fn is_jpeg_2000(self) -> bool {
        matches!(self, Self::Jpeg2000 { .. })
    }

    /// Other schemes ignore the predictor tag, which converters often leave behind.
    pub fn takes_predictor(self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Lzma | Self::Zstd)
    }

    /// The most bytes that one stored byte can stand for.
    pub fn greatest_ratio(self, row_bytes: usize) -> usize {
        match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => 1032,
            Self::Lzw | Self::Lzma => 8192,
            Self::Zstd | Self::Jpeg | Self::OldJpeg => 1 << 16,
            Self::WebP | Self::Jpeg2000 { .. } => 1 << 26,
            Self::FaxRuns | Self::Fax3 { .. } | Self::Fax4 => 8 * row_bytes,
        }
    }
}
