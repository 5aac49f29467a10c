//! DeepZoom: a small XML file, and beside it a folder of JPEG tiles at every size down to one pixel.

use std::fs;
use std::path::{Path, PathBuf};

use super::jpeg;
use crate::base::error::Result;
use crate::base::geometry::{MAX_SIDE, Rect, Size};
use crate::codec::format::{Capabilities, Encoder, Format, FormatWriter, SideFolder, WriteRequest};
use crate::codec::io::tiler::{TileBlock, Tiler};
use crate::codec::metadata::{MetadataPart, profile};
use crate::codec::options::WriteOptions;
use crate::raster::Sink;
use crate::raster::coded::{CodedSink, Cutting, Piece};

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
        folder: Some(SideFolder { path: tiles_folder, may_hold }),
        ..FormatWriter::new(capabilities, start)
    }),
};

fn capabilities(options: &WriteOptions) -> Capabilities {
    let tiles = jpeg::capabilities(options);
    Capabilities { largest: Capabilities::PLAIN.largest, ratio: tiles.ratio * 1.4, ..tiles }
}

struct DeepZoom {
    tiler: Tiler,
    /// The folder of each level, from the full size down.
    folders: Vec<PathBuf>,
    /// What each tile's file starts with.
    head: Vec<u8>,
    compressor: jpeg::Compressor,
}

fn start(request: WriteRequest) -> Result<Box<dyn Encoder>> {
    let Size { width, height } = request.shape.size;
    let description = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <Image xmlns=\"http://schemas.microsoft.com/deepzoom/2008\" \
         Format=\"jpeg\" Overlap=\"{OVERLAP}\" TileSize=\"{TILE}\">\n  \
         <Size Width=\"{width}\" Height=\"{height}\"/>\n\
         </Image>\n"
    );
    request.file.write(0, description.as_bytes())?;
    let tiler = Tiler::new(request.shape, TILE, OVERLAP, 1, request.workspace);
    let root = request.folder.expect("the format asks for a folder");
    let folders: Vec<_> =
        (0..tiler.levels().len()).rev().map(|number| root.join(number.to_string())).collect();
    for folder in &folders {
        fs::create_dir(folder)?;
    }
    // Browsers assume sRGB, so that profile is not worth its bytes in every tile.
    let mut metadata = request.metadata;
    metadata.icc.take_if(|icc| profile::is_srgb(icc));
    let compressor = jpeg::Compressor::new(request.shape.layout, request.options);
    let mut head = jpeg::head(metadata, request.shape.size)?;
    compressor.write_tables(&mut head);
    Ok(Box::new(DeepZoom { tiler, folders, head, compressor }))
}

impl DeepZoom {
    fn write_tile(&self, tile: TileBlock) -> Result<()> {
        let mut bytes = self.head.clone();
        self.compressor.write_picture(tile.shape.size, tile.pixels, &mut bytes);
        self.save(tile.level, tile.column, tile.row, &bytes)
    }

    fn save(&self, level: usize, column: usize, row: usize, bytes: &[u8]) -> Result<()> {
        Ok(fs::write(self.folders[level].join(format!("{column}_{row}.jpeg")), bytes)?)
    }
}

impl Sink for DeepZoom {
    fn coded(&self) -> Option<&dyn CodedSink> {
        Some(self)
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        self.tiler.write(top, band, &|tile| self.write_tile(tile))
    }
}

impl CodedSink for DeepZoom {
    fn cutting(&self) -> Cutting {
        Cutting {
            overlap: OVERLAP,
            levels: self.folders.len(),
            ..self.compressor.cutting(Size::new(TILE, TILE))
        }
    }

    fn write_coded(&self, piece: &Piece, data: &[u8]) -> Result<()> {
        let mut bytes = self.head.clone();
        self.compressor.write_coded_picture(piece.size, data, &mut bytes);
        self.save(piece.level, piece.column, piece.row, &bytes)
    }

    fn write_level(&self, level: usize, rect: Rect, pixels: &[u8]) -> Result<()> {
        self.tiler.add(level, rect, pixels, &|tile| self.write_tile(tile))
    }
}

impl Encoder for DeepZoom {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// `a_files` for the DeepZoom file `a.dzi`.
pub(crate) fn tiles_folder(file: &Path) -> PathBuf {
    let mut name = file.file_stem().unwrap_or_default().to_owned();
    name.push(FOLDER_SUFFIX);
    file.with_file_name(name)
}

/// `a.dzi` for the tile `a_files/9/0_0.jpeg`.
pub(crate) fn owner_of_tiles(tile: &Path) -> Option<PathBuf> {
    let stem = tile.ancestors().nth(2)?.to_str()?.strip_suffix(FOLDER_SUFFIX)?;
    is_named_like_tile(tile).then(|| format!("{stem}.dzi").into())
}

/// Whether a file's path ends like `9/0_0.jpeg`.
pub(crate) fn is_named_like_tile(file: &Path) -> bool {
    let below = file.ancestors().nth(2).and_then(|folder| file.strip_prefix(folder).ok());
    below.is_some_and(|below| may_hold(below, false))
}

/// Whether the folder beside `file` has every tile of a picture of this size.
pub(crate) fn has_all_tiles(file: &Path, mut size: Size) -> bool {
    let folder = tiles_folder(file);
    let top_level = size.width.max(size.height).next_power_of_two().ilog2();
    for level in (0..=top_level).rev() {
        let columns = size.width.div_ceil(TILE);
        let rows = size.height.div_ceil(TILE);
        let mut found = 0;
        for entry in fs::read_dir(folder.join(level.to_string())).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let place = name.to_str().and_then(|name| place_of_tile(name.strip_suffix(".jpeg")?));
            if place.is_some_and(|(column, row)| column < columns && row < rows) {
                found += 1;
            }
        }
        if found < columns * rows {
            return false;
        }
        size = Size::new(size.width.div_ceil(2), size.height.div_ceil(2));
    }
    true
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

/// A number as a program writes it, with no sign and no zeros in front.
fn plain_number(text: &str) -> Option<usize> {
    text.parse().ok().filter(|_| text == "0" || !text.starts_with(['0', '+']))
}
