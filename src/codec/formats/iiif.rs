//! Static IIIF: a folder that any web server can serve as version 3 of the Image API, at level 0.

use std::fs;
use std::path::{Path, PathBuf};

use super::tile_files::{self, Tiling, plain_number};
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::format::{Encoder, Format, FormatWriter, SideFolder, WriteRequest};
use crate::codec::metadata::MetadataPart;
use crate::codec::options::WriteOptions;

const TILE: usize = 512;
const DESCRIPTOR: &str = "info.json";

pub static FORMAT: Format = Format {
    name: "IIIF",
    extensions: &["iiif"],
    reads: "",
    streams: true,
    reader: None,
    writer: Some(FormatWriter {
        keeps: &[MetadataPart::Profile],
        folder: Some(SideFolder {
            path: Path::to_owned,
            descriptor: Some(DESCRIPTOR),
            may_hold,
            depth: 4,
            is_whole,
        }),
        ..FormatWriter::new(tile_files::capabilities, start)
    }),
};

fn tiling(side: usize) -> Tiling {
    Tiling { side, overlap: 0, smallest: side }
}

fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let (size, side) = (request.shape.size, request.options.tile_size.unwrap_or(TILE));
    let levels = tiling(side).levels(size);
    let smallest = levels[levels.len() - 1];
    let base = Some(request.options.base_url.trim_end_matches('/')).filter(|base| !base.is_empty());
    let name = request.path.file_name().unwrap_or_default().to_string_lossy();
    let mut info = serde_json::json!({
        "@context": "http://iiif.io/api/image/3/context.json",
        "id": format!("{}/{}", base.unwrap_or(WriteOptions::LOCAL_URL), percent_encoding::utf8_percent_encode(&name, RESERVED)),
        "type": "ImageService3",
        "protocol": "http://iiif.io/api/image",
        "profile": "level0",
        "width": size.width,
        "height": size.height,
        "sizes": [{"width": smallest.width, "height": smallest.height}],
        "tiles": [{"width": side, "height": side, "scaleFactors": Vec::from_iter((0..levels.len()).map(|level| 1u64 << level))}],
    });
    // Level 0 must serve the size `max`, which this makes no larger than a tile.
    if levels.len() > 1 {
        info["maxWidth"] = side.into();
    }
    request.file.write(0, format!("{info:#}\n").as_bytes())?;
    tile_files::start(
        request,
        tiling(side),
        Box::new(move |level, column, row| names(size, side, level, column, row)),
    )
}

const RESERVED: &percent_encoding::AsciiSet =
    &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The requests by which viewers ask for a tile.
fn names(size: Size, side: usize, level: usize, column: usize, row: usize) -> Vec<PathBuf> {
    let span = side << level;
    let region = Rect::new(column * span, row * span, span, span).intersection(size.rect());
    let Size { width, height } = region.size().at_level(level as u32);
    let request = |region: &str, size: &str| [region, size, "0", "default.jpg"].iter().collect();
    let (place, scaled) = (
        format!("{},{},{},{}", region.x, region.y, region.width, region.height),
        format!("{width},{height}"),
    );
    if region == size.rect() {
        vec![request("full", &scaled), request("full", "max"), request(&place, &scaled)]
    } else {
        vec![request(&place, &scaled)]
    }
}

fn is_whole(folder: &Path, size: Size) -> bool {
    let info = fs::read(folder.join(DESCRIPTOR)).unwrap_or_default();
    let info: serde_json::Value = serde_json::from_slice(&info).unwrap_or_default();
    let Some(side @ 1..) = info["tiles"][0]["width"].as_u64().map(|side| side as usize) else { return false };
    tiling(side).levels(size).into_iter().enumerate().all(|(level, own)| {
        let mut tiles = own.rect().tiles(Size::new(side, side));
        tiles.all(|tile| {
            names(size, side, level, tile.x / side, tile.y / side)
                .iter()
                .all(|name| folder.join(name).is_file())
        })
    })
}

/// An old folder may hold only what an IIIF writer makes.
fn may_hold(path: &Path, is_folder: bool) -> bool {
    let names: Vec<&str> = path.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    let are_numbers = |name: &str, count| {
        name.split(',').count() == count
            && name.split(',').all(|part| part.is_empty() || plain_number(part).is_some())
    };
    let fits = |(depth, name): (usize, &&str)| match depth {
        0 => *name == "full" || are_numbers(name, 4),
        1 => matches!(*name, "max" | "full") || are_numbers(name, 2),
        2 => *name == "0",
        _ => *name == "default.jpg",
    };
    match names.len() {
        1 if !is_folder => matches!(names[0], DESCRIPTOR | "vips-properties.xml"),
        length => length <= 4 && is_folder == (length < 4) && names.iter().enumerate().all(fits),
    }
}
