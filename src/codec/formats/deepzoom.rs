//! DeepZoom: a small XML file, and beside it a folder of JPEG tiles at every size down to one pixel.

use std::fs;
use std::path::{Path, PathBuf};

use super::tile_files::{self, Tiling, plain_number};
use crate::base::error::Result;
use crate::base::geometry::{MAX_SIDE, Size};
use crate::codec::format::{Encoder, Format, FormatWriter, SideFolder, WriteRequest};
use crate::codec::metadata::MetadataPart;

const TILE: usize = 254;
const OVERLAP: usize = 1;
const FOLDER_SUFFIX: &str = "_files";

pub static FORMAT: Format = Format {
    name: "DeepZoom",
    extensions: &["dzi"],
    reads: "",
    streams: true,
    reader: None,
    writer: Some(FormatWriter {
        keeps: &[MetadataPart::Profile],
        folder: Some(SideFolder { path: tiles_folder, descriptor: None, may_hold, depth: 2, is_whole }),
        ..FormatWriter::new(tile_files::capabilities, start)
    }),
};

fn tiling(side: usize) -> Tiling {
    Tiling { side, overlap: OVERLAP, smallest: 1 }
}

fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let (size @ Size { width, height }, side) =
        (request.shape.size, request.options.tile_size.unwrap_or(TILE));
    let description = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <Image xmlns=\"http://schemas.microsoft.com/deepzoom/2008\" \
         Format=\"jpeg\" Overlap=\"{OVERLAP}\" TileSize=\"{side}\">\n  \
         <Size Width=\"{width}\" Height=\"{height}\"/>\n\
         </Image>\n"
    );
    request.file.write(0, description.as_bytes())?;
    // DeepZoom counts its levels from the smallest.
    let last = tiling(side).levels(size).len() - 1;
    let names = move |level, column, row| vec![format!("{}/{column}_{row}.jpeg", last - level).into()];
    tile_files::start(request, tiling(side), Box::new(names))
}

/// `a_files` for the DeepZoom file `a.dzi`.
fn tiles_folder(file: &Path) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(FOLDER_SUFFIX);
    file.with_file_name(name)
}

/// The reverse.
pub fn owner_of(folder: &Path) -> Option<PathBuf> {
    Some(format!("{}.dzi", folder.to_str()?.strip_suffix(FOLDER_SUFFIX)?).into())
}

fn is_whole(file: &Path, size: Size) -> bool {
    let description = fs::read_to_string(file).unwrap_or_default();
    let side = description.split("TileSize=\"").nth(1).and_then(|rest| plain_number(rest.split('"').next()?));
    let Some(side @ 1..) = side else { return false };
    let folder = tiles_folder(file);
    tiling(side).levels(size).into_iter().rev().enumerate().all(|(level, size)| {
        let (columns, rows) = (size.width.div_ceil(side), size.height.div_ceil(side));
        let entries = fs::read_dir(folder.join(level.to_string())).into_iter().flatten().flatten();
        let places =
            entries.filter_map(|entry| place_of_tile(entry.file_name().to_str()?.strip_suffix(".jpeg")?));
        places.filter(|&(column, row)| column < columns && row < rows).count() >= columns * rows
    })
}

/// Browsers also name folders `NAME_files`, and people keep things in ours. So an old one may hold only
/// what a DeepZoom writer makes: numbered levels of tiles, and libvips's note.
fn may_hold(path: &Path, is_folder: bool) -> bool {
    let names: Vec<&str> = path.iter().map(|name| name.to_str().unwrap_or_default()).collect();
    let is_level = |name| plain_number(name).is_some_and(|level| level <= 32);
    match names[..] {
        [level] if is_folder => is_level(level),
        [name] => name == "vips-properties.xml",
        [level, name] if is_level(level) && !is_folder => {
            name.split_once('.').is_some_and(|(stem, extension)| {
                place_of_tile(stem).is_some() && matches!(extension, "jpeg" | "jpg" | "png" | "webp")
            })
        }
        _ => false,
    }
}

/// The column and row in a name such as `3_12`.
fn place_of_tile(stem: &str) -> Option<(usize, usize)> {
    let (column, row) = stem.split_once('_')?;
    let place = (plain_number(column)?, plain_number(row)?);
    // A phone names a photograph `20261225_173000`, which is far past the last tile of any picture.
    (place.0.max(place.1) <= MAX_SIDE / 64).then_some(place)
}
