//! Decompresses one block, all at once or row by row. The predictor is not yet undone.

use std::io::{self, BufRead, BufReader, Read};

use weezl::{BitOrder, LzwStatus};

use super::fax::Fax;
use super::page::{StoredBlock, TiffPage};
use super::scheme::Scheme;
use super::subsampled::Subsampled;
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::codec::compress::inflate::Inflater;
use crate::codec::compress::packbits::PackBits;
use crate::codec::errors::{check_room, damaged};
use crate::codec::formats::jpeg::{self, marker};
use crate::codec::formats::{jpeg2000, webp};
use crate::codec::io::bytes::Bytes;
use crate::codec::samples::photometric::Photometric;
use crate::raster::{Buffer, RowReader};
use crate::system::Workspace;

#[derive(Default)]
pub struct Decompressor {
    packed: Buffer,
    deflate: libdeflater::Decompressor,
}

impl Decompressor {
    /// The rows of a block that lie inside the picture, in `buffer`.
    pub fn whole<'a>(
        &mut self,
        page: &TiffPage,
        block: &StoredBlock,
        buffer: &'a mut Buffer,
        workspace: &Workspace,
    ) -> Result<&'a mut [u8]> {
        let place = block.place.clone();
        let needed = page.rows_in(block.index) * page.row_bytes();
        let full = page.block.height * page.row_bytes();
        let out = buffer.reuse(full);
        // This is faster than streaming, but unforgiving: the stream below judges what it refuses.
        if page.scheme == Scheme::Deflate && page.subsampling.area() == 1 && place.len() <= 2 * full + 1024 {
            let packed = self.packed.reuse(place.len());
            page.file.read_at(place.start, packed)?;
            if self.deflate.zlib_decompress(packed, out).is_ok_and(|length| length >= needed) {
                return Ok(&mut out[..needed]);
            }
        }
        rows(page, block, workspace)?.read_rows(&mut out[..needed])?;
        Ok(&mut out[..needed])
    }
}

/// The rows of a block, one after another. `workspace` has the memory for this block alone.
pub fn rows(page: &TiffPage, block: &StoredBlock, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    let place = block.place.clone();
    let size = Size::new(page.block.width, page.rows_in(block.index));
    let bytes = size.height * page.row_bytes();
    if place.is_empty() {
        return Ok(Box::new(Decompressed { input: Box::new(io::repeat(0)), left: bytes, checked: false }));
    } else if page.scheme.is_jpeg() {
        return jpeg_rows(page, block, size, workspace);
    }
    let cursor = page.file.cursor(place).within(workspace.memory);
    let mut input: Box<dyn BufRead + Send> =
        if page.reversed_bits { Box::new(BufReader::new(ReversedBits(cursor))) } else { Box::new(cursor) };
    let input: Box<dyn Read + Send> = match page.scheme {
        Scheme::PackBits => Box::new(PackBits::new(input)),
        Scheme::Deflate => Box::new(Inflater::new(input)),
        Scheme::Lzw => Box::new(Lzw::new(input)?),
        Scheme::Zstd => Box::new(zstd::Decoder::with_buffer(input)?.single_frame()),
        Scheme::Lzma => Box::new(lzma_rust2::XzReader::new_mem_limit(input, false, 256 << 10)),
        Scheme::WebP => return webp_rows(page, block, size),
        Scheme::Jpeg2000 { .. } => return jpeg_2000_rows(page, block, size),
        scheme if scheme.is_fax() => {
            let mut coded = Vec::new();
            input.read_to_end(&mut coded)?;

            return Ok(Box::new(Fax::new(&page.file, coded, block.is_whole, scheme, size)));
        }
        _ => input,
    };
    let checked = matches!(page.scheme, Scheme::Deflate | Scheme::Zstd | Scheme::Lzma);
    Ok(if page.subsampling.area() == 1 {
        Box::new(Decompressed { input, left: bytes, checked })
    } else {
        let stored = Decompressed { input, left: Subsampled::stored_bytes(size, page.subsampling), checked };
        Box::new(Subsampled::new(Box::new(stored), size.width, page.subsampling))
    })
}

struct Decompressed {
    input: Box<dyn Read + Send>,
    left: usize,
    /// Whether the stream may end with a checksum.
    checked: bool,
}

impl RowReader for Decompressed {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let failure = |error: io::Error| match error.downcast::<Error>() {
            Ok(ours) => ours,
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => error.into(),
            Err(error) => damaged(error),
        };
        self.input.read_exact(out).map_err(failure)?;
        self.left -= out.len();
        if self.left == 0 && self.checked {
            // Reading on through a tile's padding reaches the checksum.
            io::copy(&mut self.input.by_ref().take(16 << 20), &mut io::sink()).map_err(failure)?;
        }
        Ok(())
    }
}

struct ReversedBits<R>(R);

impl<R: Read> Read for ReversedBits<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(out)?;
        for byte in &mut out[..count] {
            *byte = byte.reverse_bits();
        }
        Ok(count)
    }
}

struct Lzw<R> {
    input: R,
    decoder: weezl::decode::Decoder,
}

impl<R: BufRead> Lzw<R> {
    fn new(mut input: R) -> Result<Self> {
        use weezl::decode::Configuration;
        // Before TIFF 6.0 the codes were packed from the low bit, which shows in the opening clear code.
        let configuration = match input.fill_buf()? {
            [0, second, ..] if second & 1 == 1 => Configuration::new(BitOrder::Lsb, 8),
            _ => Configuration::with_tiff_size_switch(BitOrder::Msb, 8),
        };
        Ok(Self { input, decoder: configuration.with_yield_on_full_buffer(true).build() })
    }
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.decode_bytes(self.input.fill_buf()?, out);
            self.input.consume(step.consumed_in);
            match step.status {
                // What follows the last row does not matter: some writers leave out the end code.
                _ if step.consumed_out == out.len() => return Ok(step.consumed_out),
                Err(_) => return Err(io::Error::other("a bad LZW code")),
                Ok(LzwStatus::Ok) if step.consumed_out == 0 => {}
                Ok(LzwStatus::NoProgress) if step.consumed_out == 0 && step.consumed_in > 0 => {}
                Ok(_) => return Ok(step.consumed_out),
            }
        }
    }
}

fn jpeg_rows(
    page: &TiffPage,
    block: &StoredBlock,
    size: Size,
    workspace: &Workspace,
) -> Result<Box<dyn RowReader>> {
    let (stream, _) = jpeg_stream(page, block)?;
    let rows = jpeg::rows(&stream, workspace)?;
    Refitted::boxed(page, block, size, rows, stream.size, stream.channels() * stream.precision.div_ceil(8))
}

/// A block's JPEG stream, and the length of the headers that the block starts with.
pub fn jpeg_stream(page: &TiffPage, block: &StoredBlock) -> Result<(jpeg::Stream, usize)> {
    let mut data = block.place.clone();
    let mut segments = page.tables.clone();
    if page.has_jpeg_headers() || page.file.array_at(data.start) == Ok([0xff, marker::SOI]) {
        let mut cursor = page.file.cursor(data.clone());
        segments.retain(|each| matches!(each.marker, marker::DQT | marker::DHT));
        segments.extend(jpeg::read_segments(&mut cursor)?);
        data.start += cursor.position();
    }
    let header_bytes = data.start - block.place.start;
    let mut stream = jpeg::Stream::new(&page.file, &segments, data)?;
    // Old-style files may have ranges of their own, so the model converts their colours. Some
    // writers paste in ordinary JPEG files, and call them RGB.
    let mislabelled = matches!(page.model.colour, Photometric::Rgb) && stream.insists_on_ycbcr();
    stream.ycbcr = (page.ycbcr || mislabelled) && page.scheme == Scheme::Jpeg;
    let sample_bytes = stream.precision.div_ceil(8);
    if stream.channels() != page.block_samples() || 8 * sample_bytes != page.encoding.bits {
        return Err(damaged("a JPEG block has the wrong channels or depth"));
    }
    Ok((stream, header_bytes))
}

fn webp_rows(page: &TiffPage, block: &StoredBlock, size: Size) -> Result<Box<dyn RowReader>> {
    let mut decoder =
        image_webp::WebPDecoder::new(page.file.cursor(block.place.clone())).map_err(webp::failure)?;
    let found = Size::new(decoder.dimensions().0 as usize, decoder.dimensions().1 as usize);
    if found.area() > 4 * page.block.area() || !matches!(page.block_samples(), 3 | 4) {
        return Err(damaged("a WebP block has the wrong size or channels"));
    }
    check_room(found.area() * 8)?;
    let pixel = 3 + usize::from(decoder.has_alpha());
    let mut pixels = vec![0; found.area() * pixel];
    decoder.read_image(&mut pixels).map_err(webp::failure)?;
    let rows = Decompressed { left: pixels.len(), input: Box::new(io::Cursor::new(pixels)), checked: false };
    Refitted::boxed(page, block, size, Box::new(rows), found, pixel)
}

fn jpeg_2000_rows(page: &TiffPage, block: &StoredBlock, size: Size) -> Result<Box<dyn RowReader>> {
    let samples = (page.block_samples(), page.encoding.bits);
    let (pixels, found) = jpeg2000::decode_block(&page.file, block.place.clone(), page.block, samples)?;
    let rows = Decompressed {
        left: pixels.len(),
        input: Box::new(io::Cursor::new(pixels.to_vec())),
        checked: false,
    };
    Refitted::boxed(page, block, size, Box::new(rows), found, page.pixel_bits() / 8)
}

/// JPEG, JPEG 2000 and WebP blocks state a size of their own, which may be more or less than the block's, and
/// WebP leaves out alpha where all is opaque.
struct Refitted {
    rows: Box<dyn RowReader>,
    row: Vec<u8>,
    found_pixel: usize,
    wanted_pixel: usize,
    wanted_row: usize,
}

impl Refitted {
    fn boxed(
        page: &TiffPage,
        block: &StoredBlock,
        wanted: Size,
        rows: Box<dyn RowReader>,
        found: Size,
        found_pixel: usize,
    ) -> Result<Box<dyn RowReader>> {
        let inside = wanted.width.min(page.size.width - block.index % page.grid().width * wanted.width);
        let wanted_pixel = page.pixel_bits() / 8;
        if found.width < inside || found.height < wanted.height {
            return Err(damaged("a strip or tile is smaller than its place"));
        } else if (found.width, found_pixel) == (wanted.width, wanted_pixel) {
            return Ok(rows);
        }
        let row = vec![0; found.width * found_pixel];
        Ok(Box::new(Self { rows, row, found_pixel, wanted_pixel, wanted_row: page.row_bytes() }))
    }
}

impl RowReader for Refitted {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        let shared = self.found_pixel.min(self.wanted_pixel);
        for out in out.chunks_exact_mut(self.wanted_row) {
            self.rows.read_rows(&mut self.row)?;
            out.fill(u8::MAX);
            for (out, found) in
                out.chunks_exact_mut(self.wanted_pixel).zip(self.row.chunks_exact(self.found_pixel))
            {
                out[..shared].copy_from_slice(&found[..shared]);
            }
        }
        Ok(())
    }
}
