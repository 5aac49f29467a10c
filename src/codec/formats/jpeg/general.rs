//! Decodes the rarer kinds of JPEG from top to bottom, through libraries.

use libjpeg_turbo_rs::precision::{decompress_12bit, decompress_lossless_arbitrary};
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, ScanlineReadStatus};

use super::segment::marker;
use super::stream::Stream;
use super::survey::ScanSurvey;
use crate::base::error::{Error, Result};
use crate::codec::errors::{check_room, cut_short, damaged};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::FileCursor;
use crate::codec::samples::encoding::Encoding;
use crate::raster::RowReader;
use crate::system::Workspace;

pub(super) fn rows(stream: &Stream, workspace: &Workspace) -> Result<Box<dyn RowReader>> {
    let samples = stream.size.area() * stream.channels();
    if stream.precision != 8 || stream.is_lossless() {
        return deep_rows(stream, &whole(stream, samples * 8)?);
    }
    let input = if stream.is_held_whole() {
        stream.file.cursor(0..0).after(whole(stream, samples * 2)?)
    } else {
        stream.file.cursor(stream.data.clone()).after(stream.head())
    };
    let options = DecoderOptions::default().set_strict_mode(true).set_max_width(65535).set_max_height(65535);
    let mut decoder = JpegDecoder::new_with_options(input, options);
    decoder.decode_headers().map_err(failure)?;
    let converted = stream.ycbcr && stream.channels() == 3;
    let space = decoder.input_colorspace().filter(|_| !converted).unwrap_or(ColorSpace::RGB);
    decoder.set_options(options.jpeg_set_out_colorspace(space));
    let control = workspace.control.clone();
    decoder.set_cancel(move || control.is_cancelled());
    Ok(Box::new(ZuneRows {
        decoder,
        row_bytes: stream.size.width * stream.channels(),
        workspace: workspace.clone(),
    }))
}

/// All of a stream whose decoding takes `memory` bytes more.
fn whole(stream: &Stream, memory: usize) -> Result<Vec<u8>> {
    check_room(memory)?;
    let mut coded = stream.head();
    let length = ScanSurvey::new(stream)?.length;
    check_room(memory + length)?;
    // The libraries make up zeros for a scan that stops at a marker. No Huffman code is all ones,
    // so a scan that was cut short fails on these, and one that is whole never uses them.
    let ones = if stream.is_arithmetic() { Vec::new() } else { [0xff, 0].repeat(64) };
    let start = coded.len();
    coded.reserve_exact(length + ones.len() + 2);
    coded.resize(start + length, 0);
    stream.file.read_at(stream.data.start, &mut coded[start..])?;
    coded.extend(ones.into_iter().chain([0xff, marker::EOI]));
    Ok(coded)
}

fn failure(error: impl std::fmt::Display) -> Error {
    damaged(format!("JPEG: {}", error.to_string().trim().trim_matches('"')))
}

struct ZuneRows {
    decoder: JpegDecoder<FileCursor>,
    row_bytes: usize,
    workspace: Workspace,
}

impl RowReader for ZuneRows {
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

fn deep_rows(stream: &Stream, coded: &[u8]) -> Result<Box<dyn RowReader>> {
    let samples: Vec<u16> = if stream.is_lossless() {
        decompress_lossless_arbitrary(coded).map_err(failure)?.data
    } else {
        decompress_12bit(coded).map_err(failure)?.data.into_iter().map(i16::cast_unsigned).collect()
    };
    Ok(Box::new(DeepRows {
        samples: samples.into_iter(),
        encoding: Encoding::unsigned(stream.precision, ByteOrder::NATIVE),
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
            ByteOrder::NATIVE.store(self.encoding.stretch(sample.into()), out);
        }
        Ok(())
    }
}
