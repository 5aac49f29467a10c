//! Opens a JPEG 2000 file, or a codestream inside a TIFF.

use std::ops::Range;
use std::sync::Arc;

use super::boxes::Boxes;
use super::channels::{Channel, Colours, depth_of};
use super::codestream::Codestream;
use super::metadata;
use super::source::{LARGE_TILE_BYTES, LevelSource, OpenStream};
use crate::base::error::{Hint, Result};
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::codec::as_stored::AsStored;
use crate::codec::errors::{check_room, damaged};
use crate::codec::format::PictureHeader;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::samples::encoding::SampleFormat;
use crate::codec::samples::model::SampleModel;
use crate::raster::{Buffer, Input};
use crate::system::Workspace;

/// Smaller levels are of no use.
const SMALLEST_LEVEL: usize = 16;

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let boxes = Boxes::read(file, 0..file.length())?;
    let stream = OpenStream::new(Codestream::read(file, boxes.codestreams[0].clone())?);
    let codestream = &stream.codestream;
    let colours = Colours::read(&boxes, &codestream.canvas.components)?;
    let mut metadata = metadata::read(&boxes);
    metadata.icc = colours.icc.clone();
    let (warnings, details) =
        (warnings(&boxes, &colours, metadata.geo.is_some()), details(codestream, &colours));
    let as_stored = as_stored(&stream, &colours);
    let (model, channels) = (Arc::new(colours.model), Arc::<[Channel]>::from(colours.channels));

    let (size, mut levels) = (codestream.canvas.picture.size(), Vec::new());
    // A mean of a palette's indices is nonsense, and one of a few bits is coarse.
    let has_levels = boxes.get(b"pclr").is_none() && channels[0].kind.bits >= 8;
    let coding = &codestream.coding;
    for level in (1..=coding.levels()).filter(|_| has_levels) {
        let own = match coding.styles[0].is_reversible {
            true => {
                channels.iter().map(|channel| channel.without_drift(level, coding.mixes_colours)).collect()
            }
            false => channels.clone(),
        };
        let source = LevelSource::new(&stream, &own, level, &Workspace::unlimited());
        let size = source.picture().size();
        if size.area() == 0 || size.longer_side() < SMALLEST_LEVEL {
            break;
        }
        levels.push((size, model.apply_to_source(Arc::new(source))));
    }
    let first_tile: usize = codestream.tiles[0].iter().map(|part| part.place.len()).sum();
    let records = codestream.coding.least_memory(&codestream.canvas, codestream.canvas.tile(0), 0);
    let header = PictureHeader::converting(model, size, move |workspace| {
        Ok(Input::Random(Arc::new(LevelSource::new(&stream, &channels, 0, workspace))))
    });
    let held_whole = first_tile.saturating_add(records) > 4 * LARGE_TILE_BYTES;
    Ok(PictureHeader {
        metadata,
        details,
        warnings,
        levels,
        has_wavelet_levels: true,
        held_whole,
        as_stored,
        ..header
    })
}

/// `None` if its channels differ in kind, or are luma and chroma.
fn as_stored(stream: &Arc<OpenStream>, colours: &Colours) -> Option<AsStored> {
    let (stream, channels) = (stream.clone(), Arc::<[Channel]>::from(&colours.stored[..]));
    let first = channels[0].kind;
    let model = SampleModel {
        samples: channels.len(),
        bits: first.bits,
        format: if first.is_signed { SampleFormat::Signed } else { SampleFormat::Unsigned },
        ..SampleModel::of(&colours.model)?
    };
    channels.iter().all(|channel| channel.kind == first).then_some(())?;
    Some(AsStored::new(model, move |workspace| {
        Ok(Input::Random(Arc::new(LevelSource::new(&stream, &channels, 0, workspace))))
    }))
}

fn warnings(boxes: &Boxes, colours: &Colours, is_map: bool) -> Vec<Warning> {
    let mut warnings = Vec::from_iter(colours.model.colour.warning());
    let bits = colours.channels[0].kind.bits;
    if colours.channels.iter().any(|channel| channel.kind.is_signed) {
        warnings.push(SampleModel::signed_warning());
    } else if is_map && bits != 8 && bits != 16 {
        let text = format!("its {bits}-bit samples are stretched to {}", colours.model.depth);
        warnings.push(Warning::new(Topic::Converted, text).with_hint(Hint::KeepAsStored));
    }
    if colours.stored.len() > colours.channels.len() {
        warnings.push(SampleModel::extras_warning());
    }
    if boxes.codestreams.len() > 1 {
        warnings.push(Warning::new(Topic::PartLeftOut, "only the first of its pictures is used"));
    }
    if boxes.is_cut {
        warnings.push(Warning::new(Topic::Damage, "the file is cut short or damaged after its picture"));
    }
    warnings
}

fn details(Codestream { canvas, coding, .. }: &Codestream, colours: &Colours) -> Vec<(&'static str, String)> {
    let style = &coding.styles[0];
    let wavelet = if style.is_reversible { "reversible 5/3 wavelet" } else { "lossy 9/7 wavelet" };
    let layout = match canvas.grid().area() {
        1 => "one tile".into(),
        _ => format!("tiles of {}", canvas.first_tile.size()),
    };
    vec![
        ("compression", format!("{}{wavelet}", if coding.is_high_throughput() { "HTJ2K, " } else { "" })),
        ("stored as", format!("{}-bit {}", colours.channels[0].kind.bits, colours.model.colour.name())),
        ("layout", layout),
        ("smaller levels", coding.levels().to_string()),
    ]
}

/// The samples of a TIFF's block, in the machine's byte order, and their size. The block is to be about
/// `size`, with pixels of `channels` samples of `bits`.
pub fn decode_block(
    file: &InputFile,
    place: Range<usize>,
    size: Size,
    (channels, bits): (usize, usize),
) -> Result<(Buffer, Size)> {
    let boxes = Boxes::read(file, place)?;
    let stream = OpenStream::new(Codestream::read(file, boxes.codestreams[0].clone())?);
    let canvas = &stream.codestream.canvas;
    let (own, found) = (Channel::of_each(&canvas.components), canvas.picture.size());
    if own.len() != channels || 8 * depth_of(&own).bytes() != bits || found.area() > 4 * size.area() {
        return Err(damaged("a JPEG 2000 block has the wrong size, channels or depth"));
    }
    check_room(found.area() * channels * bits / 8)?;
    let mut pixels = Buffer::zeroed(found.area() * channels * bits / 8);
    LevelSource::new(&stream, &own.into(), 0, &Workspace::unlimited()).read_in_turn(&mut pixels)?;
    Ok((pixels, found))
}
