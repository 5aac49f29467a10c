//! How one directory stores its pixels, checked against the file before any is read.

use std::ops::Range;
use std::sync::Arc;

use super::block_table::{BlockTable, SWEEP, StatedPlace};
use super::colour::{self, YCBCR};
use super::predictor::Predictor;
use super::scheme::Scheme;
use super::{ndpi, old_jpeg};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::{cut_short, damaged, overstated, unsupported};
use crate::codec::formats::jpeg::{Segment, marker, read_segments};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::ifd::{Ifd, tag};
use crate::codec::samples::encoding::{Encoding, SampleFormat};
use crate::codec::samples::photometric::ColourModel;

/// The bits of a directory's subfile type.
pub const REDUCED: usize = 1;
pub const PAGE: usize = 2;
pub const MASK: usize = 4;

#[derive(Clone)]
pub struct TiffPage {
    pub file: InputFile,
    pub size: Size,
    pub tiled: bool,
    /// The size of a block. The last strip is shorter, but tiles at the edges are padded.
    pub block: Size,
    table: BlockTable,
    /// Where the first block's data is, if old-style JPEG headers come before it.
    first_place: Option<Range<usize>>,
    /// Whether any block is empty.
    pub sparse: bool,
    /// Whether it, or the page that it goes with, has GeoTIFF's or GDAL's tags.
    pub is_map: bool,
    pub samples: usize,
    pub planar: bool,
    /// How samples are stored once decompressed.
    pub encoding: Encoding,
    /// The bits of a sample before that, which are fewer in 12-bit JPEG.
    pub stated_bits: usize,
    pub scheme: Scheme,
    pub predictor: Predictor,
    pub reversed_bits: bool,
    pub ycbcr: bool,
    /// The luma samples, across and down, that share their chroma.
    pub subsampling: Size,
    /// The JPEG segments that all blocks share.
    pub tables: Vec<Segment>,
    pub model: Arc<ColourModel>,
    /// The samples that the model takes.
    pub kept: Vec<usize>,
    /// Set if samples are read with their own bits, and not for the model: one sample of a missing block.
    pub unchanged: Option<Vec<u8>>,
}

/// A strip or tile in the file.
#[derive(Clone)]
pub struct StoredBlock {
    /// Blocks are counted in reading order, plane after plane.
    pub index: usize,
    /// Its bytes in the file. A block that has none is all zero.
    pub place: Range<usize>,
    /// Whether the file states its length, and holds all of that.
    pub is_whole: bool,
}

impl TiffPage {
    /// Takes the profile if the conversion to RGB uses it up.
    pub fn new(ifd: &Ifd<InputFile>, is_map: bool, icc: &mut Option<Vec<u8>>) -> Result<Self> {
        let size = Size::new(ifd.integer(tag::WIDTH, 0)?, ifd.integer(tag::HEIGHT, 0)?).within_limits()?;
        let scheme = Scheme::new(ifd.integer(tag::COMPRESSION, 1)?, ifd.integer(tag::T4_OPTIONS, 0)?)?;
        let samples = ifd.integer(tag::SAMPLES_PER_PIXEL, if scheme == Scheme::OldJpeg { 3 } else { 1 })?;
        let intervals = if scheme == Scheme::Jpeg { ndpi::intervals(ifd, size)? } else { None };
        let tiled = ifd.has(tag::TILE_WIDTH) || intervals.is_some();
        let block = if let Some(intervals) = &intervals {
            intervals.tile
        } else if tiled {
            Size::new(ifd.integer(tag::TILE_WIDTH, 0)?, ifd.integer(tag::TILE_HEIGHT, 0)?)
        } else {
            let rows = ifd.integer(tag::ROWS_PER_STRIP, 0)?;
            Size::new(size.width, if rows == 0 { size.height } else { rows.min(size.height) })
        };
        // A tile's padding is decoded too, so it must not dwarf the picture.
        let is_sane = block.within_limits().is_ok() && block.width <= (2 * size.width).max(1 << 14);
        if !is_sane || !(1..=4096).contains(&samples) {
            return Err(damaged("an impossible tile size or sample count"));
        } else if ifd.integer(tag::IMAGE_DEPTH, 1)? > 1 {
            return Err(unsupported("a TIFF that holds a volume"));
        }
        let encoding = encoding(ifd, scheme, samples)?;
        let (model, kept) = colour::model(ifd, scheme, encoding, samples, icc)?;
        let planar = samples > 1 && ifd.integer(tag::PLANAR_CONFIGURATION, 1)? == 2;
        let ycbcr = colour::photometric(ifd, scheme, samples)? == YCBCR;
        let subsampling = match ifd.integers(tag::YCBCR_SUBSAMPLING)?[..] {
            _ if !ycbcr || (scheme == Scheme::Jpeg || scheme.is_jpeg_2000()) && !planar => Size::new(1, 1),
            [across @ (1 | 2 | 4), down @ (1 | 2 | 4)] => Size::new(across, down),
            _ => Size::new(2, 2),
        };
        let predictor = predictor(ifd, scheme, encoding)?;
        let planes = if planar { samples } else { 1 };
        if block.width * (samples / planes) * encoding.bits > 8 * (256 << 20) {
            return Err(damaged("a row is past the limit of 256 MiB"));
        } else if subsampling.area() > 1 && (planar || samples != 3 || predictor != Predictor::None) {
            return Err(unsupported("subsampled YCbCr in planes, with extra channels or with a predictor"));
        }
        let count = grid(size, block).area() * planes;
        let table = match &intervals {
            Some(intervals) => BlockTable::of_intervals(ifd, count, intervals.place.clone())?,
            None => BlockTable::new(ifd, count, scheme == Scheme::OldJpeg)?,
        };
        let mut page = Self {
            file: ifd.structure.source.clone(),
            size,
            tiled,
            block,
            table,
            first_place: None,
            sparse: false,
            is_map,
            stated_bits: ifd.integer(tag::BITS_PER_SAMPLE, encoding.bits)?,
            samples,
            planar,
            encoding,
            scheme,
            predictor,
            reversed_bits: ifd.integer(tag::FILL_ORDER, 1)? == 2 && !scheme.is_jpeg(),
            ycbcr,
            subsampling,
            tables: Vec::new(),
            model: Arc::new(model),
            kept,
            unchanged: None,
        };
        let empty = page.count_empty_blocks()?;
        // A map, or a mask, may be one great hole.
        if empty == page.table.count && !is_map && kind(ifd) & MASK == 0 {
            return Err(damaged("it holds no pixels"));
        }
        page.sparse = empty > 0;
        if scheme == Scheme::OldJpeg {
            let mut first = page.locate(0..1)?.remove(0).place;
            page.tables = old_jpeg::segments(ifd, &mut first, block, samples, subsampling)?;
            page.first_place = Some(first);
        } else if let Some(intervals) = intervals {
            page.tables = intervals.segments;
        } else if let Some(tables) = ifd.bytes(tag::JPEG_TABLES)?.filter(|_| scheme == Scheme::Jpeg) {
            page.tables = read_segments(&mut &tables[..]).unwrap_or_default();
        }
        // Every block is decoded with a copy of them.
        page.tables.retain(|each| each.marker < marker::APP0);
        if page.tables.iter().map(|each| 64 + each.body.len()).sum::<usize>() > 1 << 16 {
            return Err(damaged("its JPEG tables are past the limit of 64 KiB"));
        }
        Ok(page)
    }

    /// The blocks across and down in one plane.
    pub fn grid(&self) -> Size {
        grid(self.size, self.block)
    }

    /// The samples that a block has for each pixel.
    pub fn block_samples(&self) -> usize {
        if self.planar { 1 } else { self.samples }
    }

    /// Whether each block starts with JPEG headers of its own.
    pub fn has_jpeg_headers(&self) -> bool {
        self.scheme == Scheme::Jpeg && !self.table.has_intervals()
    }

    pub fn is_signed(&self) -> bool {
        self.encoding.format == SampleFormat::Signed
    }

    pub fn pixel_bits(&self) -> usize {
        self.block_samples() * self.encoding.bits
    }

    /// The length of a block's row once decompressed.
    pub fn row_bytes(&self) -> usize {
        (self.block.width * self.pixel_bits()).div_ceil(8)
    }

    /// The rows of a block that lie inside the picture.
    pub fn rows_in(&self, index: usize) -> usize {
        let row = index % self.grid().area() / self.grid().width;
        self.block.height.min(self.size.height - row * self.block.height)
    }

    /// Whether a block's rows, once decompressed, are the samples that its model takes.
    pub fn stores_pixels_as_they_are(&self) -> bool {
        self.encoding.is_native() && self.block_samples() == self.kept.len()
    }

    /// Whether any row of any block can be read from the file as it lies.
    pub fn is_uncompressed(&self) -> bool {
        self.scheme == Scheme::None && !self.reversed_bits && self.subsampling.area() == 1
    }

    /// Reads from the file where these blocks are. Those past the last are left out.
    pub fn locate(&self, indices: Range<usize>) -> Result<Vec<StoredBlock>> {
        let indices = indices.start..indices.end.min(self.table.count);
        let mut blocks = Vec::with_capacity(indices.len());
        for (index, stated) in indices.clone().zip(self.table.read(&self.file, indices)?) {
            let length = stated.length;
            let place = self.true_place(index, stated)?;
            blocks.push(StoredBlock { index, is_whole: length == Some(place.len()), place });
        }
        Ok(blocks)
    }

    fn true_place(&self, index: usize, StatedPlace { offset, length }: StatedPlace) -> Result<Range<usize>> {
        if let (0, Some(place)) = (index, &self.first_place) {
            return Ok(place.clone());
        }
        let rest = self.file.length().saturating_sub(offset);
        let length = match (offset, length) {
            (0, Some(0)) => return Ok(0..0),
            // Slide scanners leave out a tile this way. What lies at its offset is the next one.
            (_, Some(0)) if self.table.has_lengths && self.scheme != Scheme::None => return Ok(0..0),
            (0, _) => return Err(damaged("a strip or tile has no place")),
            _ if rest == 0 => return Err(cut_short()),
            // Like libtiff, allow for lengths that are missing, or wrong for a lone plain strip.
            (_, None | Some(0)) => rest,
            _ if self.table.count == 1 && self.scheme == Scheme::None => rest,
            (_, Some(length)) => length.min(rest),
        };
        let needed = self.rows_in(index) * self.row_bytes() / self.subsampling.area();
        let most = length.saturating_mul(self.scheme.greatest_ratio(self.row_bytes()));
        if needed > most { Err(overstated()) } else { Ok(offset..offset + length) }
    }

    /// Checks every block's place against the file, and counts those that are empty.
    fn count_empty_blocks(&self) -> Result<usize> {
        let mut empty = 0;
        for first in (0..self.table.count).step_by(SWEEP) {
            empty += self.locate(first..first + SWEEP)?.iter().filter(|block| block.place.is_empty()).count();
        }
        Ok(empty)
    }
}

/// A directory's subfile type.
pub fn kind(ifd: &Ifd<InputFile>) -> usize {
    ifd.integer(tag::SUBFILE_TYPE, 0).unwrap_or(0)
}

fn grid(size: Size, block: Size) -> Size {
    Size::new(size.width.div_ceil(block.width), size.height.div_ceil(block.height))
}

fn encoding(ifd: &Ifd<InputFile>, scheme: Scheme, samples: usize) -> Result<Encoding> {
    let bits = ifd.integer(tag::BITS_PER_SAMPLE, if scheme.is_jpeg() { 8 } else { 1 })?;
    if ifd.integers(tag::BITS_PER_SAMPLE)?.iter().take(samples).any(|&each| each != bits) {
        return Err(unsupported("a TIFF whose channels differ in depth"));
    }
    let format = match (ifd.integer(tag::SAMPLE_FORMAT, 1)?, bits) {
        (0 | 1 | 4, 1..=32 | 64) => SampleFormat::Unsigned,
        (2, 1..=32 | 64) => SampleFormat::Signed,
        (3, 16 | 24 | 32 | 64) => SampleFormat::Float,
        (5 | 6, _) => return Err(unsupported("a TIFF of complex numbers")),
        (format, _) => {
            return Err(unsupported(format_args!("a TIFF of {bits}-bit samples in format {format}")));
        }
    };
    match (scheme, bits) {
        // The JPEG decoder stretches what it decodes.
        (Scheme::Jpeg, 9..=16) => Ok(Encoding { bits: 16, format, order: ByteOrder::NATIVE }),
        (Scheme::Jpeg | Scheme::OldJpeg | Scheme::WebP, ..8 | 9..) => {
            Err(damaged("its depth does not suit its compression"))
        }
        (Scheme::Jpeg2000 { .. }, 8 | 16) if format != SampleFormat::Float => {
            Ok(Encoding { bits, format, order: ByteOrder::NATIVE })
        }
        (Scheme::Jpeg2000 { .. }, _) => Err(unsupported(format_args!("a TIFF of {bits}-bit JPEG 2000"))),
        (_, 2..) if scheme.is_fax() => Err(damaged("its depth does not suit its compression")),
        _ => Ok(Encoding { bits, format, order: ifd.structure.order }),
    }
}

fn predictor(ifd: &Ifd<InputFile>, scheme: Scheme, encoding: Encoding) -> Result<Predictor> {
    match (ifd.integer(tag::PREDICTOR, 1)?, encoding.bits) {
        _ if !scheme.takes_predictor() => Ok(Predictor::None),
        (0 | 1, _) => Ok(Predictor::None),
        (2, 8 | 16 | 32 | 64) => Ok(Predictor::Horizontal),
        (3, _) if encoding.format == SampleFormat::Float => Ok(Predictor::Float),
        (number, bits) => {
            Err(unsupported(format_args!("a TIFF with predictor {number} on {bits}-bit samples")))
        }
    }
}
