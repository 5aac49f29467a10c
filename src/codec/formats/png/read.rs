//! Opens a PNG file and streams its rows. The `png` crate inflates and unfilters them.

use std::sync::Arc;

use super::chunk::{self, Chunks, SIGNATURE};
use super::interlace::Deinterlaced;
use super::metadata;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::errors::{cut_short, damaged, overstated};
use crate::codec::format::{PictureHeader, first_frame_only};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::codec::metadata::profile;
use crate::codec::samples::encoding::Encoding;
use crate::codec::samples::palette::ColourMap;
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Input, Layout, RowReader, Sample, Shape, with_sample};
use crate::system::Workspace;

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let chunks = Chunks::read(file)?;
    let Some(fields @ &[.., bits, kind, 0, 0, interlace @ (0 | 1)]) =
        chunks.get(b"IHDR").filter(|body| body.len() == 13)
    else {
        return Err(damaged("a bad PNG header"));
    };
    let size = Size::new(ByteOrder::Big.number(&fields[..4]), ByteOrder::Big.number(&fields[4..8]))
        .within_limits()?;
    let encoding = Encoding::unsigned(bits.into(), ByteOrder::Big);
    let (metadata, mut warnings) = metadata::read(&chunks, if kind & 2 == 0 { 1 } else { 3 });
    let rgb_profile = metadata.icc.as_deref().and_then(profile::colours) == Some(3);
    let model = Arc::new(model(&chunks, kind, encoding, rgb_profile)?);
    // Deflate shrinks by 1,032 times at most.
    if size.area() * model.channels() * encoding.bits / 8 / 1032 > file.length() {
        return Err(overstated());
    }

    if chunks.get(b"acTL").is_some() {
        warnings.push(first_frame_only());
    }
    let mut details = vec![("stored as", format!("{bits}-bit {}", model.colour.name()))];
    details.extend((interlace == 1).then(|| ("layout", "interlaced".into())));

    // The decoder is shown only what it needs, so that no metadata can make it fail.
    let mut head = SIGNATURE.to_vec();
    chunk::write(b"IHDR", &[fields], &mut head);
    if let (3, Some(palette)) = (kind, chunks.get(b"PLTE")) {
        chunk::write(b"PLTE", &[palette], &mut head);
    }
    // It also needs the start of the next chunk, to see that the pixels have ended.
    let file = file.clone();
    let pixels = chunks.pixels.start..chunks.pixels.end + 8;
    let stored = Shape { size, layout: Layout::new(model.depth, model.channels()) };
    let decode = move |workspace: &Workspace| {
        let rows = Box::new(PngRows::new(file.cursor(pixels.clone()).after(head.clone()), stored, encoding)?);
        Ok(Input::Sequential(match interlace {
            0 => rows,
            _ => Box::new(Deinterlaced::new(stored, rows, workspace)?),
        }))
    };
    Ok(PictureHeader {
        metadata,
        details,
        warnings,
        ..PictureHeader::stretching(model, encoding.bits, size, decode)
    })
}

fn model(chunks: &Chunks, kind: u8, encoding: Encoding, rgb_profile: bool) -> Result<ColourModel> {
    let depth = encoding.depth();
    let transparency = chunks.get(b"tRNS").unwrap_or_default();
    let colour = match (kind, encoding.bits) {
        (0, 1 | 2 | 4) | (0 | 4, 8 | 16) => Photometric::Grey,
        (2 | 6, 8 | 16) => Photometric::Rgb,
        (3, 1 | 2 | 4 | 8) => {
            let colours = chunks.get(b"PLTE").ok_or_else(|| damaged("its palette is missing"))?.as_chunks().0;
            let alphas = transparency.iter().chain(std::iter::repeat(&255));
            let entries =
                colours.iter().zip(alphas).map(|(&[red, green, blue], &alpha)| [red, green, blue, alpha]);
            Photometric::Palette(ColourMap::from_bytes(encoding, entries).in_rgb(rgb_profile))
        }
        _ => return Err(damaged("a bad PNG colour type or depth")),
    };
    let alpha = match kind {
        4 | 6 => Alpha::Straight,
        0 | 2 if transparency.len() == 2 * colour.channels() => Alpha::Key(std::array::from_fn(|channel| {
            let value =
                transparency.number_at(2 * channel, 2, ByteOrder::Big).unwrap_or(0) % (1 << encoding.bits);
            with_sample!(depth, S => (encoding.stretch(value) as S).to_unit())
        })),
        _ => Alpha::None,
    };
    Ok(ColourModel { colour, alpha, depth })
}

/// The rows in the order of the file. In an interlaced one, their widths differ from pass to pass,
/// and they must be asked for one by one.
struct PngRows {
    reader: png::Reader<FileCursor>,
    encoding: Encoding,
    row_bytes: usize,
    bytes_left: usize,
}

impl PngRows {
    fn new(input: FileCursor, shape: Shape, encoding: Encoding) -> Result<Self> {
        let mut decoder = png::Decoder::new_with_limits(input, png::Limits { bytes: 256 << 20 });
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let reader = decoder.read_info().map_err(failure)?;
        Ok(Self { reader, encoding, row_bytes: shape.row_bytes(), bytes_left: shape.bytes() })
    }
}

impl RowReader for PngRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for out in out.chunks_mut(self.row_bytes) {
            if self.encoding.is_native() && out.len() == self.row_bytes {
                self.reader.read_row(out).map_err(failure)?.ok_or_else(cut_short)?;
            } else {
                self.encoding.unpack(
                    self.reader.next_row().map_err(failure)?.ok_or_else(cut_short)?.data(),
                    0,
                    out,
                );
            }
        }
        self.bytes_left -= out.len();
        // Reading on checks the last chunk's sum, and then meets the end of what the decoder was shown.
        if self.bytes_left == 0
            && let Err(error) = self.reader.finish().map_err(failure)
            && error.kind != Kind::Truncated
        {
            return Err(error);
        }
        Ok(())
    }
}

fn failure(error: png::DecodingError) -> Error {
    match error {
        png::DecodingError::IoError(error) => error.into(),
        other => damaged(format!("PNG: {}", other.to_string().trim_end_matches('.'))),
    }
}
