//! Opens a JPEG file: its colour model, its metadata, and the best decoder for it.

use std::sync::{Arc, LazyLock};

use super::decode::{Frame, FrameRows, FrameSource, RowIndex, Scale};
use super::segment::read_segments;
use super::stream::Stream;
use super::survey::ScanSurvey;
use super::{general, metadata};
use crate::base::error::Result;
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::unsupported;
use crate::codec::format::{Eighth, PictureHeader};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::encoding::Encoding;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Input, RowReader};
use crate::system::Workspace;

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let mut cursor = file.cursor_from(0);
    let segments = read_segments(&mut cursor)?;
    let stream = Stream::new(file, &segments, cursor.position()..file.length())?;
    let mut metadata = metadata::read(&segments);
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
    warnings.extend(metadata::parts_left_out(&segments));
    // Whatever is wrong with the scans is said when they are decoded.
    let survey = stream.is_progressive().then(|| ScanSurvey::new(&stream).ok()).flatten();
    if survey.as_ref().is_some_and(|survey| !survey.is_complete()) {
        warnings.push(Warning::new(
            Topic::Damage,
            "its finest scans are missing, so it lacks detail; it may have been cut short",
        ));
    }
    let details = details(&stream, &colour);
    let depth = Encoding::unsigned(stream.precision, ByteOrder::NATIVE).depth();
    let model = Arc::new(ColourModel { colour, alpha: Alpha::None, depth });
    let (size, lossless, stream) = (stream.size, stream.is_lossless(), Arc::new(stream));
    // Many callers want only the headers, and need no tables.
    let index = Arc::new(LazyLock::new({
        let stream = stream.clone();
        move || index_of(&stream, survey.as_ref())
    }));
    let held_whole = stream.is_held_whole() && !matches!(**index, Ok(Some(_)));
    let eighth: Eighth = Arc::new({
        let (index, model) = (index.clone(), model.clone());
        move || {
            let (index, model) = ((**index).clone().ok()??, model.clone());
            Some(Arc::new(move |_| {
                Ok(model
                    .apply(Input::Sequential(Box::new(FrameRows::from_top(index.clone(), Scale::Eighth)))))
            }))
        }
    });
    let decode = move |workspace: &Workspace| {
        Ok(match (**index).clone()? {
            Some(index) => Input::Random(Arc::new(FrameSource { index, control: workspace.control.clone() })),
            None => Input::Sequential(general::rows(&stream, workspace)?),
        })
    };
    Ok(PictureHeader {
        metadata,
        held_whole,
        eighth: Some(eighth),
        lossless,
        details,
        warnings,
        ..PictureHeader::converting(model, size, decode)
    })
}

/// A stream's rows, with each sample stretched to 8 or 16 bits.
pub fn rows(stream: &Stream, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    match index_of(stream, None)? {
        Some(index) => Ok(Box::new(FrameRows::from_top(index, Scale::Whole))),
        None => general::rows(stream, workspace),
    }
}

/// `None` for a stream that needs a library.
fn index_of(stream: &Stream, survey: Option<&ScanSurvey>) -> Result<Option<Arc<RowIndex>>> {
    Ok(Frame::new(stream, survey)?.map(|frame| Arc::new(RowIndex::new(frame))))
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
