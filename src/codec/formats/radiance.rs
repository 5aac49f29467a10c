//! Radiance's pictures: three mantissas and one exponent for each pixel, mostly in runs.

use std::io::{BufRead, Read};

use crate::base::error::{Error, Result};
use crate::base::geometry::{Orientation, Size};
use crate::base::matrix::{self, Matrix};
use crate::codec::errors::{cut_short, damaged, overstated, unsupported};
use crate::codec::format::{Format, FormatReader, PictureHeader};
use crate::codec::io::bytes::Bytes;
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::codec::metadata::{Metadata, profile};
use crate::codec::samples::primaries::Primaries;
use crate::raster::{Depth, Input, Layout, RowReader, Shape};

pub static FORMAT: Format = Format {
    name: "Radiance",
    extensions: &["hdr", "rgbe", "xyze"],
    reads: "RGBE and XYZE, with their primaries, in any orientation",
    streams: true,
    reader: Some(FormatReader { recognises: |head| matches!(head, [b'#', b'?', b'A'..=b'Z', ..]), open }),
    writer: None,
};

const MOST_HEADER_BYTES: u64 = 1 << 20;

fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let mut header = file.cursor_from(0).take(MOST_HEADER_BYTES);
    let mut next_line = || -> Result<String> {
        let mut line = Vec::new();
        header.read_until(b'\n', &mut line)?;
        line.ends_with(b"\n").then(|| String::from_utf8_lossy(&line).trim().to_owned()).ok_or_else(cut_short)
    };
    let (mut metadata, mut primaries, mut is_xyz) = (Metadata::default(), Primaries::REC_709, false);
    next_line()?;
    loop {
        let line = next_line()?;
        match line.split_once('=').map(|(name, value)| (name, value.trim())) {
            None if line.is_empty() => break,
            Some(("FORMAT", "32-bit_rle_rgbe")) => {}
            Some(("FORMAT", "32-bit_rle_xyze")) => is_xyz = true,
            Some(("FORMAT", _)) => return Err(unsupported("a Radiance file that is neither RGBE nor XYZE")),
            Some(("PRIMARIES", numbers)) => primaries = parse_primaries(numbers).unwrap_or(primaries),
            // These say what has been done to the values, which are shown as they now are.
            Some(("EXPOSURE" | "GAMMA" | "PIXASPECT", value)) if value.parse() == Ok(1.0) => {}
            _ => metadata.add_comment(line.trim_start_matches(['#', ' ']).as_bytes()),
        }
    }
    let (size, orientation) = parse_size(&next_line()?).ok_or_else(|| damaged("a bad Radiance size"))?;
    let (size, start) = (size.within_limits()?, header.into_inner().position());
    if !file.holds(start, 4 * size.height) {
        return Err(overstated());
    }
    if !is_xyz {
        metadata.icc = profile::from_primaries(primaries, &mut metadata.left_out);
    }
    let (file, to_rgb) = (file.clone(), is_xyz.then(|| Primaries::xyz_to_rec_709(Primaries::XYZ.0[3])));
    let header = PictureHeader::new(Shape { size, layout: Layout::new(Depth::F32, 3) }, move |_| {
        let rows = RadianceRows { input: file.cursor_from(start), row: vec![[0; 4]; size.width], to_rgb };
        Ok(Input::Sequential(Box::new(rows)))
    });
    let details = vec![("stored as", if is_xyz { "XYZE" } else { "RGBE" }.into())];
    Ok(PictureHeader { metadata, details, orientation: Some(orientation), ..header })
}

/// Some programs write zeros for primaries that they do not know.
fn parse_primaries(text: &str) -> Option<Primaries> {
    let numbers: Vec<f64> = text.split_whitespace().map_while(|word| word.parse().ok()).collect();
    Some(Primaries(*numbers.as_chunks().0.first_chunk()?)).filter(|primaries| primaries.0[3][1] > 0.0)
}

/// From a line such as `-Y 600 +X 800`, in which Y counts upwards.
fn parse_size(line: &str) -> Option<(Size, Orientation)> {
    let [slow, rows, fast, columns] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    let exif = match (slow, fast) {
        ("-Y", "+X") => 1,
        ("-Y", "-X") => 2,
        ("+Y", "-X") => 3,
        ("+Y", "+X") => 4,
        ("+X", "-Y") => 5,
        ("-X", "-Y") => 6,
        ("-X", "+Y") => 7,
        ("+X", "+Y") => 8,
        _ => return None,
    };
    Some((Size::new(columns.parse().ok()?, rows.parse().ok()?), Orientation::from_exif(exif)))
}

struct RadianceRows {
    input: FileCursor,
    row: Vec<[u8; 4]>,
    to_rgb: Option<Matrix>,
}

impl RadianceRows {
    fn next_pixel(&mut self) -> Result<[u8; 4]> {
        let mut pixel = [0; 4];
        self.input.read_exact(&mut pixel)?;
        Ok(pixel)
    }

    fn read_row(&mut self) -> Result<()> {
        match self.next_pixel()? {
            [2, 2, high @ ..128, low] if (8..1 << 15).contains(&self.row.len()) => {
                if usize::from(u16::from_be_bytes([high, low])) != self.row.len() {
                    return Err(damaged("a row has the wrong length"));
                }
                (0..4).try_for_each(|channel| self.read_channel(channel))
            }
            first => self.read_pixels(first),
        }
    }

    /// The usual coding: each channel by itself, as runs and as plain stretches.
    fn read_channel(&mut self, channel: usize) -> Result<()> {
        let mut rest = &mut self.row[..];
        while !rest.is_empty() {
            let code = usize::from(self.input.byte()?);
            let repeated = if code > 128 { Some(self.input.byte()?) } else { None };
            let run = rest.split_off_mut(..if code > 128 { code - 128 } else { code });
            for pixel in run.filter(|run| !run.is_empty()).ok_or_else(bad_run)? {
                pixel[channel] = repeated.map_or_else(|| self.input.byte(), Ok)?;
            }
        }
        Ok(())
    }

    /// The older one: whole pixels, among which three ones repeat the pixel before.
    fn read_pixels(&mut self, first: [u8; 4]) -> Result<()> {
        let (mut filled, mut shift) = (1, 0);
        self.row[0] = first;
        while filled < self.row.len() {
            let (pixel, count) = match self.next_pixel()? {
                [1, 1, 1, count] if shift < 32 => {
                    shift += 8;
                    (self.row[filled - 1], usize::from(count) << (shift - 8))
                }
                pixel => {
                    shift = 0;
                    (pixel, 1)
                }
            };
            self.row.get_mut(filled..filled + count).ok_or_else(bad_run)?.fill(pixel);
            filled += count;
        }
        Ok(())
    }
}

fn bad_run() -> Error {
    damaged("a run passes the end of its row")
}

impl RowReader for RadianceRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for out in bytemuck::cast_slice_mut::<u8, [f32; 3]>(out).chunks_exact_mut(self.row.len()) {
            self.read_row()?;
            for (out, &[red, green, blue, exponent]) in out.iter_mut().zip(&self.row) {
                // A mantissa stands for the middle of its step.
                let step = if exponent == 0 {
                    0.0
                } else {
                    f64::from_bits((u64::from(exponent) + 1023 - 136) << 52)
                };
                let colour = [red, green, blue].map(|mantissa| (f64::from(mantissa) + 0.5) * step);
                let colour = self.to_rgb.map_or(colour, |to_rgb| matrix::apply(to_rgb, colour));
                *out = colour.map(|value| (value as f32).clamp(f32::MIN, f32::MAX));
            }
        }
        Ok(())
    }
}
