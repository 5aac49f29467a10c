//! Decodes the rarer kinds of JPEG from top to bottom, through libraries.

use std::io::Read;

use libjpeg_turbo_rs::precision::{decompress_12bit, decompress_lossless_arbitrary};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::stream::Stream;
use crate::codec::file::{Cursor, Order, cut_short, damaged};
use crate::codec::format::check_room;
use crate::codec::samples::Encoding;
use crate::error::{Error, Result};
use crate::raster::{RowReader, Workspace};

pub(super) fn rows(stream: &Stream, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    let samples = stream.size.area() * stream.channels();
    if stream.precision != 8 || stream.is_lossless() {
        check_room(samples * 8)?;
        return deep_rows(stream);
    } else if stream.is_held_whole() {
        check_room(samples * 2)?;
    }
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(65535).set_max_height(65535);
    let mut decoder = JpegDecoder::new_with_options(stream.cursor(), options);
    decoder.decode_headers().map_err(failure)?;
    let converted = stream.ycbcr && stream.channels() == 3;
    let space = decoder.input_colorspace().filter(|_| !converted).unwrap_or(ColorSpace::RGB);
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let control = workspace.control.clone();
    decoder.set_cancel(move || control.is_cancelled());
    Ok(Box::new(Rows {
        decoder,
        row_bytes: stream.size.width * stream.channels(),
        workspace: workspace.clone(),
    }))
}

fn failure(error: impl std::fmt::Display) -> Error {
    damaged(format!("JPEG: {}", error.to_string().trim().trim_matches('"')))
}

struct Rows {
    decoder: JpegDecoder<Cursor>,
    row_bytes: usize,
    workspace: Workspace,
}

impl RowReader for Rows {
    fn read_rows(&mut self, mut out: &mut [u8]) -> Result<()> {
        let mut session = self.decoder.scanline_output();
        while !out.is_empty() {
            let status = session.read_scanlines(out, self.row_bytes);
            self.workspace.control.check()?;
            match status.map_err(failure)? {
                ScanlineReadStatus::RowsProcessed { rows: rows @ 1.. } => {
                    out = &mut out[rows * self.row_bytes..]
                }
                _ => return Err(cut_short()),
            }
        }
        Ok(())
    }
}

fn deep_rows(stream: &Stream) -> Result<Box<dyn RowReader>> {
    let mut coded = Vec::new();
    stream.cursor().read_to_end(&mut coded)?;
    let samples: Vec<u16> = if stream.is_lossless() {
        decompress_lossless_arbitrary(&coded).map_err(failure)?.data
    } else {
        decompress_12bit(&coded).map_err(failure)?.data.into_iter().map(i16::cast_unsigned).collect()
    };
    Ok(Box::new(DeepRows {
        samples: samples.into_iter(),
        encoding: Encoding::unsigned(stream.precision, Order::NATIVE),
    }))
}

struct DeepRows {
    samples: std::vec::IntoIter<u16>,
    encoding: Encoding,
}

impl RowReader for DeepRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for out in out.chunks_exact_mut(self.encoding.depth().bytes()) {
            let sample = self.samples.next().ok_or_else(cut_short)?;
            Order::NATIVE.store(self.encoding.stretch(sample.into()), out);
        }
        Ok(())
    }
}
