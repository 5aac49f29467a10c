//! Opens a JPEG file: its colour model, its metadata, and the best decoder for it.

use std::sync::Arc;

use super::baseline::{BaselineRows, IndexedScan, Scan};
use super::general;
use super::segment::{EXIF, ICC, JFIF, PHOTOSHOP, Segment, XMP, bodies, marker, read_segments};
use super::stream::Stream;
use super::survey::ScanSurvey;
use crate::base::error::Result;
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::unsupported;
use crate::codec::format::PictureHeader;
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::{Metadata, photoshop};
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::encoding::Encoding;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Input, RowReader, Shape};
use crate::system::Workspace;

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let mut cursor = file.cursor_from(0);
    let segments = read_segments(&mut cursor)?;
    let stream = Stream::new(file, &segments, cursor.position()..file.length())?;
    let mut metadata = metadata(&segments);
    let colour = match stream.channels() {
        1 => Photometric::Grey,
        3 => {
            metadata.imply_profile();
            Photometric::Rgb
        }
        4 => {
            let coding = if stream.ycbcr { InkCoding::Ycck } else { InkCoding::Inverted };
            Photometric::Cmyk(Inks::new(coding, &mut metadata.icc))
        }
        _ => return Err(unsupported("a JPEG of two components")),
    };
    let mut warnings = Vec::from_iter(colour.warning());
    if bodies(&segments, marker::APP1, b"http://ns.adobe.com/xmp/extension/").next().is_some() {
        warnings.push(Warning::new(
            Topic::Metadata,
            "its extended XMP, such as a depth map or a history of edits, is dropped",
        ));
    }
    if has_gain_map(&segments) {
        warnings.push(Warning::new(Topic::PartLeftOut, "its HDR gain map is dropped"));
    }
    if stream.is_progressive() && ScanSurvey::new(&stream).is_ok_and(|survey| !survey.is_complete()) {
        warnings.push(Warning::new(
            Topic::Damage,
            "its finest scans are missing, so it lacks detail; it may have been cut short",
        ));
    }
    let details = details(&stream, &colour);
    let depth = Encoding::unsigned(stream.precision, ByteOrder::NATIVE).depth();
    let model = Arc::new(ColourModel { colour, alpha: Alpha::None, depth });
    let shape = Shape { size: stream.size, layout: model.layout() };
    let held_whole = stream.is_held_whole();
    let lossless = stream.is_lossless();
    let decode = move |workspace: &Workspace| {
        Ok(model.apply(match Scan::new(&stream)? {
            Some(scan) => Input::Random(Arc::new(IndexedScan::new(scan, workspace.control.clone()))),
            None => Input::Sequential(general::rows(&stream, workspace)?),
        }))
    };
    Ok(PictureHeader {
        metadata,
        held_whole,
        lossless,
        details,
        warnings,
        ..PictureHeader::new(shape, decode)
    })
}

/// A stream's rows, with each sample stretched to 8 or 16 bits.
pub fn rows(stream: &Stream, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    match Scan::new(stream)? {
        Some(scan) => Ok(Box::new(BaselineRows::from_top(scan))),
        None => general::rows(stream, workspace),
    }
}

/// The signs of Apple's, Adobe's and ISO's gain maps.
fn has_gain_map(segments: &[Segment]) -> bool {
    let is_sign = |Segment { marker, body }: &Segment| match *marker {
        marker::APP0 => body.ends_with(b"AMPF"),
        marker::APP1 => body.starts_with(XMP) && memchr::memmem::find(body, b"/hdr-gain-map/").is_some(),
        _ => body.starts_with(b"urn:iso:std:iso:ts:21496:-1"),
    };
    segments.iter().any(is_sign)
}

fn details(stream: &Stream, colour: &Photometric) -> Vec<(&'static str, String)> {
    let process = match (stream.is_progressive(), stream.is_lossless()) {
        (true, _) => "progressive",
        (_, true) => "lossless",
        _ => "sequential",
    };
    let coding = if stream.is_arithmetic() { "arithmetic" } else { "Huffman" };
    let sampling = match &stream.components[..] {
        [luma, chroma, _] if stream.ycbcr => {
            match (luma.sampling.width / chroma.sampling.width, luma.sampling.height / chroma.sampling.height)
            {
                (1, 1) => "YCbCr 4:4:4",
                (2, 1) => "YCbCr 4:2:2",
                (2, 2) => "YCbCr 4:2:0",
                _ => "subsampled YCbCr",
            }
        }
        _ => colour.name(),
    };
    vec![
        ("compression", format!("{process}, {coding}")),
        ("stored as", format!("{}-bit {sampling}", stream.precision)),
    ]
}

fn metadata(segments: &[Segment]) -> Metadata {
    let mut metadata = Metadata::default();
    if let Some(block) = bodies(segments, marker::APP1, &EXIF[..5]).find_map(|body| body.get(1..)) {
        metadata.set_exif(block);
    }
    if let Some(&[_, _, unit @ (1 | 2), a, b, c, d, ..]) = bodies(segments, marker::APP0, JFIF).next() {
        let dpi = [[a, b], [c, d]]
            .map(|each| f64::from(u16::from_be_bytes(each)) * if unit == 2 { 2.54 } else { 1.0 });
        // Where the two differ, EXIF is more exact, unless JFIF says something else and is no default.
        let telling =
            |exif: [f64; 2]| (exif[0] - dpi[0]).abs() >= 1.0 && ![1.0, 72.0, 96.0].contains(&dpi[0]);
        if metadata.dpi.is_none_or(telling) {
            metadata.set_dpi(dpi);
        }
    }
    if let Some(packet) = bodies(segments, marker::APP1, XMP).next() {
        metadata.set_xmp(packet);
    }
    let mut parts: Vec<_> =
        bodies(segments, marker::APP2, ICC).filter_map(|body| body.split_at_checked(2)).collect();
    parts.sort_by_key(|(numbers, _)| numbers[0]);
    parts.dedup_by_key(|(numbers, _)| numbers[0]);
    metadata.icc =
        (!parts.is_empty()).then(|| parts.into_iter().flat_map(|(_, part)| part).copied().collect());
    metadata.iptc = photoshop::iptc(&bodies(segments, marker::APP13, PHOTOSHOP).collect::<Vec<_>>().concat());
    metadata
}
