//! A pyramid whose tiles are JPEG files, for the formats that are folders of them.

use std::fs;
use std::path::PathBuf;

use super::jpeg;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::format::{Capabilities, Encoder, WriteRequest};
use crate::codec::io::tiler::{TileBlock, Tiler};
use crate::codec::metadata::profile;
use crate::codec::options::WriteOptions;
use crate::raster::Sink;
use crate::raster::coded::{CodedSink, Cutting, Piece};

/// Where the tile of a level, column and row goes, below the folder. Level 0 is the full size.
type Names = Box<dyn Fn(usize, usize, usize) -> Vec<PathBuf> + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Tiling {
    pub side: usize,
    pub overlap: usize,
    /// Levels are added until one is at most this long.
    pub smallest: usize,
}

impl Tiling {
    /// From the full size down.
    pub fn levels(self, size: Size) -> Vec<Size> {
        let halve = |size: &Size| (size.longer_side() > self.smallest).then(|| size.at_level(1));
        std::iter::successors(Some(size), halve).collect()
    }
}

pub fn capabilities(options: &WriteOptions) -> Capabilities {
    let tiles = jpeg::capabilities(options);
    Capabilities { largest: Capabilities::PLAIN.largest, ratio: tiles.ratio * 1.4, ..tiles }
}

/// A number as a program writes it, with no sign and no zeros in front.
pub fn plain_number(text: &str) -> Option<usize> {
    text.parse().ok().filter(|_| text == "0" || !text.starts_with(['0', '+']))
}

struct TileFiles {
    tiler: Tiler,
    tiling: Tiling,
    folder: PathBuf,
    names: Names,
    /// What each tile's file starts with.
    head: Vec<u8>,
    compressor: jpeg::Compressor,
}

pub fn start(request: WriteRequest, tiling: Tiling, names: Names) -> Result<Box<dyn Encoder>> {
    let tiler = Tiler::new(request.shape, tiling.side, tiling.overlap, tiling.smallest, request.workspace);
    // Browsers assume sRGB, so that profile is not worth its bytes in every tile.
    let mut metadata = request.metadata;
    metadata.icc.take_if(|icc| profile::is_srgb(icc));
    let compressor = jpeg::Compressor::new(request.shape.layout, request.options);
    let mut head = jpeg::head(metadata, request.shape.size, false)?;
    compressor.write_tables(&mut head);
    let folder = request.folder.expect("the format asks for a folder").to_owned();
    Ok(Box::new(TileFiles { tiler, tiling, folder, names, head, compressor }))
}

impl TileFiles {
    fn write_tile(&self, tile: TileBlock) -> Result<()> {
        let mut bytes = self.head.clone();
        self.compressor.write_picture(tile.shape.size, tile.pixels, &mut bytes);
        self.save(tile.level, tile.column, tile.row, &bytes)
    }

    fn save(&self, level: usize, column: usize, row: usize, bytes: &[u8]) -> Result<()> {
        for name in (self.names)(level, column, row) {
            let path = self.folder.join(name);
            // Most of DeepZoom's tiles find their folder there already.
            if fs::write(&path, bytes).is_err() {
                fs::create_dir_all(path.parent().unwrap_or(&self.folder))?;
                fs::write(&path, bytes)?;
            }
        }
        Ok(())
    }
}

impl Sink for TileFiles {
    fn row_multiple(&self) -> usize {
        self.tiler.row_multiple()
    }

    fn coded(&self) -> Option<&dyn CodedSink> {
        Some(self)
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        self.tiler.write(top, band, &|tile| self.write_tile(tile))
    }
}

impl CodedSink for TileFiles {
    fn cutting(&self) -> Cutting {
        let Tiling { side, overlap, .. } = self.tiling;
        Cutting {
            overlap,
            levels: self.tiler.levels().len(),
            ..self.compressor.cutting(Size::new(side, side))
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

impl Encoder for TileFiles {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
