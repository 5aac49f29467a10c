//! Opens a bitmap. Uncompressed ones are read by position, so bottom-up rows cost nothing extra.

use std::sync::Arc;

use super::layout::{
    BGRA, BIT_FIELDS, EMBEDDED_PROFILE, FILE_HEADER, INFO_HEADER, V5_HEADER, swap_red_and_blue,
};
use super::runs;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::{damaged, overstated, unsupported};
use crate::codec::format::PictureHeader;
use crate::codec::formats::uncompressed::{RowLayout, RowSource};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::InputFile;
use crate::codec::metadata::Metadata;
use crate::codec::samples::encoding::Encoding;
use crate::codec::samples::palette::ColourMap;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Depth, Input, Layout, Shape, Source};
use crate::system::Workspace;

const CORE_HEADER: usize = 12;
const ALPHA_BIT_FIELDS: usize = 6;

/// The bitmap header. Fields that its version lacks read as zero.
struct BitmapHeader {
    /// Its place in the file.
    start: usize,
    bytes: Vec<u8>,
}

impl BitmapHeader {
    fn get(&self, offset: usize, width: usize) -> usize {
        self.bytes.number_at(offset, width, ByteOrder::Little).unwrap_or(0)
    }

    fn end(&self) -> usize {
        self.start + self.bytes.len()
    }

    fn palette_entry_bytes(&self) -> usize {
        if self.bytes.len() == CORE_HEADER { 3 } else { 4 }
    }

    /// Where the pixels are if no file header says: after the masks and the palette, and after a
    /// profile that comes next.
    fn packed_pixels_offset(&self, bits: usize) -> usize {
        let masks = match (self.bytes.len(), self.get(16, 4)) {
            (INFO_HEADER, BIT_FIELDS) => 12,
            (INFO_HEADER, ALPHA_BIT_FIELDS) => 16,
            _ => 0,
        };
        let colours = match self.get(32, 4) {
            0 if bits <= 8 => 1 << bits,
            stated => stated,
        };
        let offset = self.end() + masks + colours * self.palette_entry_bytes();
        if self.start + self.get(112, 4) == offset { offset + self.get(116, 4) } else { offset }
    }
}

pub(super) fn recognises(head: &[u8]) -> bool {
    if head.starts_with(b"BM") {
        return head.get(15..18).is_none_or(|high| high == [0; 3]);
    }
    // A bitmap from the clipboard has no signature. It starts with its header's length, and has one plane.
    let fields = BitmapHeader { start: 0, bytes: head.to_vec() };
    let planes_at = match fields.get(0, 4) {
        CORE_HEADER => 8,
        INFO_HEADER | 52 | 56 | 64 | 108 | V5_HEADER => 12,
        _ => return false,
    };
    fields.get(planes_at, 2) == 1 && matches!(fields.get(planes_at + 2, 2), 1 | 2 | 4 | 8 | 16 | 24 | 32)
}

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let has_file_header = file.array_at(0)? == *b"BM";
    let start = if has_file_header { FILE_HEADER } else { 0 };
    let fields =
        BitmapHeader { start, bytes: file.bytes_at(start, file.number_at(start, 4, ByteOrder::Little)?)? };
    let (width, height, bits) = match fields.bytes.len() {
        CORE_HEADER => (fields.get(4, 2), fields.get(6, 2) as i32, fields.get(10, 2)),
        16.. => (fields.get(4, 4), fields.get(8, 4) as i32, fields.get(14, 2)),
        _ => return Err(damaged("a bad BMP header")),
    };
    let size = Size::new(width, height.unsigned_abs() as usize).within_limits()?;
    let offset = if has_file_header {
        file.number_at(10, 4, ByteOrder::Little)?
    } else {
        fields.packed_pixels_offset(bits)
    };
    if offset < fields.end() {
        return Err(damaged("its pixels start inside its header"));
    }
    let rows = RowLayout { size, offset, pixel_bits: bits, alignment: 4, bottom_up: height > 0 };

    let mut metadata = Metadata::default();
    metadata.set_per_metre([fields.get(24, 4), fields.get(28, 4)]);
    if fields.bytes.len() >= V5_HEADER && fields.get(56, 4) == EMBEDDED_PROFILE {
        metadata.icc = Some(file.bytes_at(start + fields.get(112, 4), fields.get(116, 4).min(64 << 20))?);
    }
    let header = match (fields.get(16, 4), bits) {
        (0, 1 | 2 | 4 | 8) | (1, 8) | (2, 4) => indexed(file, &fields, rows, metadata.icc.is_some())?,
        (0, 16) => direct(file, rows, [0x7c00, 0x3e0, 0x1f, 0])?,
        (0, 24 | 32) => direct(file, rows, [BGRA[0], BGRA[1], BGRA[2], 0])?,
        (method @ (BIT_FIELDS | ALPHA_BIT_FIELDS), 16 | 32) => {
            let mask = |index: usize| file.number_at(start + INFO_HEADER + 4 * index, 4, ByteOrder::Little);
            let has_alpha = method == ALPHA_BIT_FIELDS || fields.bytes.len() >= 56;
            let alpha = if has_alpha { mask(3)? } else { 0 };
            direct(file, rows, [mask(0)?, mask(1)?, mask(2)?, alpha])?
        }
        (4 | 5, 0) => return Err(unsupported("a BMP that wraps a JPEG or PNG")),
        (method, _) => {
            return Err(unsupported(format_args!("a BMP of {bits} bits with compression {method}")));
        }
    };
    let details = vec![("stored as", format!("{bits} bits a pixel"))];
    Ok(PictureHeader { metadata, details, ..header })
}

fn indexed(
    file: &InputFile,
    fields: &BitmapHeader,
    rows: RowLayout,
    has_profile: bool,
) -> Result<PictureHeader> {
    let start = fields.end();
    let width = fields.palette_entry_bytes();
    let stated = Some(fields.get(32, 4)).filter(|&count| count > 0).unwrap_or(256);
    let table =
        file.bytes_at(start, stated.min(1 << rows.pixel_bits).min((rows.offset - start) / width) * width)?;
    if table.is_empty() {
        return Err(damaged("its palette is missing"));
    }
    let encoding = Encoding::unsigned(rows.pixel_bits, ByteOrder::Little);
    let palette =
        ColourMap::from_bytes(encoding, table.chunks(width).map(|bgr| [bgr[2], bgr[1], bgr[0], 255]));
    let colour = Photometric::Palette(palette.in_rgb(has_profile));
    let model = Arc::new(ColourModel { colour, alpha: Alpha::None, depth: Depth::U8 });
    let shape = Shape { size: rows.size, layout: model.layout() };
    if fields.get(16, 4) == 0 {
        let indices =
            RowSource::new(file, rows, move |stored, extra, out| encoding.unpack(stored, extra, out))?;
        return Ok(PictureHeader::of_source(shape, model.apply_to_source(Arc::new(indices))));
    }
    // Two bytes make 255 pixels at most. Skipped pixels take less, so small pictures are let through.
    if shape.size.area() > (file.length() * 256).max(64 << 20) {
        return Err(overstated());
    }
    let file = file.clone();
    Ok(PictureHeader::new(shape, move |workspace: &Workspace| {
        Ok(model.apply(Input::Random(Arc::new(runs::decode(&file, rows, workspace)?))))
    }))
}

/// Pixels that hold red, green, blue and perhaps alpha under `masks`.
fn direct(file: &InputFile, rows: RowLayout, masks: [usize; 4]) -> Result<PictureHeader> {
    // An alpha mask that lies outside a 16-bit pixel would make everything transparent.
    let masks = masks.map(|mask| mask & ((1 << rows.pixel_bits) - 1));
    let channels = if masks[3] == 0 { 3 } else { 4 };
    let depth = if masks.iter().any(|mask| mask.count_ones() > 8) { Depth::U16 } else { Depth::U8 };
    let pixel = rows.pixel_bits / 8;
    let unpack = move |stored: &[u8], _, out: &mut [u8]| match (pixel, channels) {
        (3, 3) => swap_red_and_blue::<3, 3>(stored, out),
        (4, 3) if masks[..3] == BGRA[..3] => swap_red_and_blue::<4, 3>(stored, out),
        (4, 4) if masks == BGRA => swap_red_and_blue::<4, 4>(stored, out),
        _ => {
            for (stored, out) in
                stored.chunks_exact(pixel).zip(out.chunks_exact_mut(channels * depth.bytes()))
            {
                let value = ByteOrder::Little.number(stored);
                for (out, mask) in out.chunks_exact_mut(depth.bytes()).zip(masks) {
                    ByteOrder::NATIVE
                        .store(((value & mask) * depth.white() as usize + mask / 2) / mask.max(1), out);
                }
            }
        }
    };
    let source: Arc<dyn Source> = Arc::new(RowSource::new(file, rows, unpack)?);
    Ok(PictureHeader::of_source(Shape { size: rows.size, layout: Layout::new(depth, channels) }, source))
}
