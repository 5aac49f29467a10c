//! Opens an OpenEXR file: which of its channels are the picture, and where its windows and levels lie.

use std::sync::Arc;

use exr::math::Vec2;
use exr::meta::attribute::{IntegerBounds, LevelMode, SampleType};
use exr::meta::header::Header;
use exr::meta::{BlockDescription, MetaData, mip_map_levels};

use super::attributes;
use super::source::{BlockSource, Level, Part, failure};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::base::text::printable;
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::{check_room, overstated, unsupported};
use crate::codec::format::PictureHeader;
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::profile;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::codec::samples::primaries::Primaries;
use crate::raster::{Depth, Input};
use crate::system::Workspace;

/// No scheme packs tighter than this. DWA comes nearest, on a flat picture.
const GREATEST_RATIO: usize = 1 << 18;

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let mut cursor = file.cursor_from(0);
    let meta = MetaData::read_from_buffered(&mut cursor, false).map_err(failure)?;
    let header = check(&meta, file, cursor.position())?;
    let (channels, has_alpha) = choose_channels(header);
    let is_colour = channels.len() >= 3;
    let mut metadata = attributes::read(header);
    let (primaries, mut to_rgb) = (attributes::primaries(header), None);
    if is_colour && primaries.is_near(Primaries::XYZ) {
        // XYZ's own white says nothing about the light, which is D65 by custom.
        let stated = header.own_attributes.adopted_neutral.map(|Vec2(x, y)| [x, y].map(f64::from));
        let white = stated.filter(|white| white.iter().all(|each| (0.1..0.5).contains(each)));
        to_rgb = Some(Primaries::xyz_to_rec_709(white.unwrap_or(Primaries::REC_709.0[3])));
    } else if is_colour {
        metadata.icc = profile::from_primaries(primaries, &mut metadata.left_out);
    }
    let model = Arc::new(ColourModel {
        colour: if is_colour { Photometric::Rgb } else { Photometric::Grey },
        alpha: if has_alpha { Alpha::Associated } else { Alpha::None },
        depth: Depth::F32,
    });
    let (full, smaller) = levels(header, cursor.position());
    let (warnings, details) = (warnings(&meta, &channels, full), details(header, &channels));
    let part = Arc::new(Part { file: file.clone(), meta, channels, to_rgb });
    if part.header().max_block_byte_size() / GREATEST_RATIO > file.length() {
        return Err(overstated());
    }
    check_room(part.block_memory())?;
    let source =
        |level| model.apply_to_source(Arc::new(BlockSource::new(&part, level, &Workspace::unlimited())));
    let levels = smaller.into_iter().map(|level: Level| (level.display.size(), source(level))).collect();
    let header = PictureHeader::converting(model, full.display.size(), move |workspace| {
        Ok(Input::Random(Arc::new(BlockSource::new(&part, full, workspace))))
    });
    Ok(PictureHeader { metadata, warnings, details, levels, as_stored: None, ..header })
}

/// The first part's header, if it is of a kind that is read and its table fits the file.
fn check<'a>(meta: &'a MetaData, file: &InputFile, table: usize) -> Result<&'a Header> {
    let header = meta.headers.first().ok_or_else(overstated)?;
    if header.deep {
        return Err(unsupported("a deep OpenEXR"));
    } else if header.channels.list.iter().any(|channel| channel.sampling != Vec2(1, 1)) {
        return Err(unsupported("an OpenEXR with subsampled channels, as of luminance and chroma"));
    }
    MetaData::validate(&meta.headers[..1], false).map_err(failure)?;
    for Vec2(width, height) in [header.layer_size, header.shared_attributes.display_window.size] {
        Size::new(width, height).within_limits()?;
    }
    if file.holds(table, header.chunk_count.saturating_mul(8)) { Ok(header) } else { Err(overstated()) }
}

/// The places in the header's list of the colours and then any alpha, and whether there is that.
fn choose_channels(header: &Header) -> (Vec<usize>, bool) {
    let names =
        Vec::from_iter(header.channels.list.iter().map(|channel| channel.name.to_string().to_lowercase()));
    let find = |layer: &str, spellings: [&str; 2]| {
        names.iter().position(|name| name.strip_prefix(layer).is_some_and(|own| spellings.contains(&own)))
    };
    // Renderers put a layer's name and a dot before its channels'. The layer without a name comes first,
    // and then one that is named as the finished picture.
    let mut layers =
        Vec::from_iter(names.iter().map(|name| &name[..name.rfind('.').map_or(0, |dot| dot + 1)]));
    let is_finished = |layer: &str| ["combined", "beauty", "rgba"].iter().any(|word| layer.contains(word));
    layers.dedup();
    layers.sort_by_key(|layer| (!layer.is_empty(), !is_finished(layer)));
    let colour = |layer| {
        [["r", "red"], ["g", "green"], ["b", "blue"]].into_iter().map(|each| find(layer, each)).collect()
    };
    let grey = |layer| find(layer, ["y", "luminance"]).map(|channel| vec![channel]);
    let found = [&colour as &dyn Fn(_) -> Option<Vec<usize>>, &grey].into_iter().find_map(|kind| {
        layers.iter().take(256).find_map(|&layer| Some((kind(layer)?, find(layer, ["a", "alpha"]))))
    });
    let (mut channels, alpha) = found.unwrap_or((vec![0], None));
    channels.extend(alpha);
    (channels, alpha.is_some())
}

/// The full size, and a mipmap's smaller levels. `table` is where the list of all blocks starts.
fn levels(header: &Header, mut table: usize) -> (Level, Vec<Level>) {
    let (display, data) = (header.shared_attributes.display_window, header.data_window());
    let moved = |IntegerBounds { position: Vec2(x, y), size }: IntegerBounds| {
        let left = x.abs_diff(display.position.x().min(data.position.x()));
        let top = y.abs_diff(display.position.y().min(data.position.y()));
        Rect::new(left as usize, top as usize, size.width(), size.height())
    };
    let (full, mut smaller) =
        (Level { number: 0, display: moved(display), data: moved(data), table }, Vec::new());
    if let BlockDescription::Tiles(tiles) = header.blocks
        && tiles.level_mode == LevelMode::MipMap
        && display == data
    {
        for (number, Vec2(width, height)) in mip_map_levels(tiles.rounding_mode, header.layer_size) {
            let rect = Size::new(width, height).rect();
            smaller.extend((number > 0).then_some(Level { number, display: rect, data: rect, table }));
            table += 8 * width.div_ceil(tiles.tile_size.width()) * height.div_ceil(tiles.tile_size.height());
        }
    }
    (full, smaller)
}

fn warnings(meta: &MetaData, used: &[usize], Level { display, data, .. }: Level) -> Vec<Warning> {
    let losses = [
        (meta.headers.len() > 1, "only the first of its parts is used"),
        (meta.headers[0].channels.list.len() > used.len(), "its further layers and channels are dropped"),
        (data.intersection(display) != data, "its pixels outside the display window are dropped"),
    ];
    let has_integers =
        used.iter().any(|&channel| meta.headers[0].channels.list[channel].sample_type == SampleType::U32);
    let text = "its 32-bit integers become floats of the same value, which are exact up to 16,777,216";
    losses
        .into_iter()
        .filter(|(has, _)| *has)
        .map(|(_, text)| Warning::new(Topic::PartLeftOut, text))
        .chain(has_integers.then(|| Warning::new(Topic::Converted, text)))
        .collect()
}

fn details(header: &Header, channels: &[usize]) -> Vec<(&'static str, String)> {
    let kind = match header.channels.list[channels[0]].sample_type {
        SampleType::F16 => "16-bit floats",
        SampleType::F32 => "32-bit floats",
        SampleType::U32 => "32-bit integers",
    };
    let names =
        Vec::from_iter(channels.iter().map(|&channel| header.channels.list[channel].name.to_string()));
    let Vec2(width, height) = header.max_block_pixel_size();
    let layout = if header.blocks.has_tiles() {
        format!("tiles of {}", Size::new(width, height))
    } else {
        "rows".into()
    };
    vec![
        ("compression", header.compression.to_string().trim_end_matches(" compression").into()),
        ("stored as", format!("{kind}: {}", printable(&names.join(", ")))),
        ("layout", layout),
    ]
}
