//! What a directory says its samples mean.

use super::scheme::Scheme;
use crate::base::error::Result;
use crate::codec::errors::{damaged, unsupported};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};
use crate::codec::metadata::profile;
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::encoding::{Encoding, SampleFormat};
use crate::codec::samples::model::STRAIGHT_ALPHA;
use crate::codec::samples::palette::ColourMap;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::codec::samples::ycbcr::YCbCr;

pub const GREY: usize = 1;
pub const RGB: usize = 2;
pub const YCBCR: usize = 6;

/// The photometric interpretation, or the likeliest one where the tag is missing.
pub fn photometric(ifd: &Ifd<InputFile>, scheme: Scheme, samples: usize) -> Result<usize> {
    let likeliest = if scheme.is_fax() {
        0
    } else if samples >= 3 {
        RGB
    } else {
        GREY
    };
    Ok(match (ifd.integer(tag::PHOTOMETRIC, likeliest)?, samples) {
        // Writers of old-style JPEG often say RGB, and never mean it.
        (RGB, 3) if scheme == Scheme::OldJpeg => YCBCR,
        (RGB, 3..) if scheme == (Scheme::Jpeg2000 { is_ycbcr: Some(true) }) => YCBCR,
        (YCBCR, 3..) if scheme == (Scheme::Jpeg2000 { is_ycbcr: Some(false) }) => RGB,
        (RGB | YCBCR | 8 | 9, 1) => GREY,
        (stated, _) => stated,
    })
}

/// The model, and which of the stored samples it takes, in order.
pub fn model(
    ifd: &Ifd<InputFile>,
    scheme: Scheme,
    encoding: Encoding,
    samples: usize,
    icc: &mut Option<Vec<u8>>,
) -> Result<(ColourModel, Vec<usize>)> {
    let planar = ifd.integer(tag::PLANAR_CONFIGURATION, 1)? == 2;
    let colour = match photometric(ifd, scheme, samples)? {
        0 => Photometric::InvertedGrey,
        GREY | 4 => Photometric::Grey,
        RGB => Photometric::Rgb,
        3 => palette(ifd, encoding, icc.as_deref().and_then(profile::colours) == Some(3))?,
        5 if samples >= 4 && ifd.integer(tag::INK_SET, 1)? == 1 => {
            Photometric::Cmyk(Inks::new(InkCoding::Plain, icc))
        }
        5 => return Err(unsupported("a TIFF with inks other than CMYK")),
        YCBCR if scheme == Scheme::Jpeg && samples == 3 && !planar => Photometric::Rgb,
        YCBCR => Photometric::YCbCr(ycbcr(ifd, encoding)?),
        kind @ (8 | 9) => {
            *icc = None;
            Photometric::Lab { signed: kind == 8 && encoding.format != SampleFormat::Signed }
        }
        other => return Err(unsupported(format_args!("a TIFF with photometric interpretation {other}"))),
    };
    let mut kept: Vec<usize> = (0..colour.channels()).collect();
    if samples < kept.len() {
        return Err(damaged(format!("{samples} samples are too few for {}", colour.name())));
    }
    let mut extras = ifd.integers(tag::EXTRA_SAMPLES)?;
    if samples == 4 && matches!(colour, Photometric::Rgb) && extras.is_empty() && !is_from_scanner(ifd) {
        extras.push(STRAIGHT_ALPHA.into());
    }
    extras.truncate(samples - kept.len());
    // Corel Draw writes 999 for straight alpha.
    let marked = extras.iter().position(|kind| matches!(kind, 1 | 2 | 999));
    let alpha =
        marked.map_or(Alpha::None, |at| if extras[at] == 1 { Alpha::Associated } else { Alpha::Straight });
    kept.extend(marked.map(|at| samples - extras.len() + at));
    Ok((ColourModel { colour, alpha, depth: encoding.depth() }, kept))
}

/// Stitchers leave their alpha unmarked, and scanners their infrared. Only the names tell which it is.
pub fn is_from_scanner(ifd: &Ifd<InputFile>) -> bool {
    const SIGNS: &[&str] =
        &["scan", "silverfast", "sane", "epson", "plustek", "reflecta", "pacific image", "microtek"];
    [tag::SOFTWARE, tag::MAKE, tag::MODEL].into_iter().any(|tag| {
        let name = ifd.text(tag).unwrap_or_default().to_lowercase();
        // Nikon's scanners are called LS-5000 and the like.
        SIGNS.iter().any(|sign| name.contains(sign)) || name.split(' ').any(|word| word.starts_with("ls-"))
    })
}

fn palette(ifd: &Ifd<InputFile>, encoding: Encoding, in_rgb: bool) -> Result<Photometric> {
    let map = ifd.integers(tag::COLOUR_MAP)?;
    if map.len() < 3 || encoding.bits > 16 || encoding.format != SampleFormat::Unsigned {
        return Err(damaged("its palette is missing or does not suit its samples"));
    }
    // Some old writers store 8-bit values.
    let scale = if map.iter().all(|&value| value < 256) { 257 } else { 1 };
    let count = map.len() / 3;
    let entries = (0..count).map(|index| {
        let [red, green, blue] = [0, 1, 2].map(|channel| (map[channel * count + index] as u16) * scale);
        [red, green, blue, u16::MAX]
    });
    Ok(Photometric::Palette(ColourMap::new(encoding, entries).in_rgb(in_rgb)))
}

fn ycbcr(ifd: &Ifd<InputFile>, encoding: Encoding) -> Result<YCbCr> {
    if encoding.bits != 8 {
        return Err(unsupported(format_args!("{}-bit YCbCr", encoding.bits)));
    }
    let mut ycbcr = YCbCr::JPEG;
    if let [red, green @ (0.001..), blue] = ifd.reals(tag::YCBCR_COEFFICIENTS)?[..] {
        ycbcr.weights = [red, green, blue].map(|weight| weight as f32);
    }
    for (range, stated) in
        ycbcr.reference.iter_mut().zip(ifd.reals(tag::REFERENCE_BLACK_WHITE)?.as_chunks().0)
    {
        if let &[zero, full] = stated
            && full > zero
        {
            *range = [zero as f32, full as f32];
        }
    }
    Ok(ycbcr)
}
