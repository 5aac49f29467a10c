//! DeepZoom: a small XML file, and beside it a folder of JPEG tiles at every size down to one pixel.

use std::fs;
use std::path::{Path, PathBuf};

use super::jpeg;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::format::{Capabilities, Encoder, Format, FormatWriter, SideFolder, WriteRequest};
use crate::codec::io::tiler::Tiler;
use crate::codec::metadata::{MetadataPart, profile};
use crate::codec::options::WriteOptions;
use crate::raster::Sink;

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
        folder: Some(SideFolder { path: tiles_folder, may_hold: belongs_among_levels }),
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

impl Sink for DeepZoom {
    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        self.tiler.write(top, band, &|tile| {
            let path = self.folders[tile.level].join(format!("{}_{}.jpeg", tile.column, tile.row));
            let mut bytes = self.head.clone();
            self.compressor.write_picture(tile.shape.size, tile.pixels, &mut bytes);
            Ok(fs::write(path, bytes)?)
        })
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
    Some(format!("{stem}.dzi").into())
}

/// Browsers also name folders `NAME_files`, so ours is told by holding nothing but numbered levels.
fn belongs_among_levels(name: &str) -> bool {
    name.parse::<u8>().is_ok() || matches!(name, "vips-properties.xml" | ".DS_Store" | "Thumbs.db")
}
