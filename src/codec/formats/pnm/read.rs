//! Opens any file of the Netpbm family.

use std::io::BufRead;
use std::sync::Arc;

use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::warning::{Topic, Warning};
use crate::codec::errors::{damaged, overstated, unsupported};
use crate::codec::format::PictureHeader;
use crate::codec::formats::uncompressed::{RowLayout, RowSource};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::io::input_file::{FileCursor, InputFile};
use crate::codec::metadata::Metadata;
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::encoding::{Encoding, SampleFormat};
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::raster::{Depth, Input, RowReader};

const ONLY_THE_FIRST: &str = "only the first of its pictures is used";

pub(super) fn open(file: &InputFile, _page: usize) -> Result<PictureHeader> {
    let mut words = Words { input: file.cursor_from(0) };
    let kind = words.next()?.as_bytes()[1];
    let HeaderFields { size, channels, tuple_type, last } =
        if kind == b'7' { pam_fields(&mut words)? } else { pnm_fields(&mut words, kind)? };
    let size = size.within_limits()?;
    let highest = last.parse().unwrap_or(0);
    let encoding = match (kind, highest) {
        (b'F' | b'f', _) => Encoding {
            bits: 32,
            format: SampleFormat::Float,
            order: if last.starts_with('-') { ByteOrder::Little } else { ByteOrder::Big },
        },
        (b'4', _) => Encoding::unsigned(1, ByteOrder::Big),
        (_, 1..=255) => Encoding::unsigned(8, ByteOrder::Big),
        (_, 256..=65535) => Encoding::unsigned(16, ByteOrder::Big),
        _ => return Err(damaged("its highest value is not from 1 to 65535")),
    };
    let colour = match channels {
        1 if matches!(kind, b'1' | b'4') => Photometric::InvertedGrey,
        1 | 2 => Photometric::Grey,
        4 | 5 if tuple_type.starts_with("CMYK") => Photometric::Cmyk(Inks::new(InkCoding::Plain, &mut None)),
        3 | 4 => Photometric::Rgb,
        _ => return Err(unsupported(format_args!("a PAM of {channels} channels"))),
    };
    let alpha = if channels > colour.channels() { Alpha::Straight } else { Alpha::None };
    let depth = encoding.depth();
    let mut warnings = Vec::from_iter(colour.warning());
    let model = Arc::new(ColourModel { colour, alpha, depth });
    let offset = words.input.position();
    let mut metadata = Metadata::default();
    for line in file.bytes_at(0, offset.min(1 << 20))?.split(|byte| matches!(byte, b'\n' | b'\r')) {
        metadata.add_comment(line.splitn(2, |&byte| byte == b'#').nth(1).unwrap_or_default().trim_ascii());
    }

    // Samples are stretched to fill their depth, unless they are wanted as stored.
    let white = depth.white() as usize;
    if kind <= b'3' {
        if !file.holds(offset, size.area() * channels) {
            return Err(overstated());
        }
        let (is_bitmap, count) = (kind == b'1', size.area() * channels);
        let header = |full_scale: usize| {
            let file = file.clone();
            PictureHeader::stretching(
                model.clone(),
                if is_bitmap { 1 } else { encoding.bits },
                size,
                move |_| {
                    let words = Words { input: file.cursor_from(offset) };
                    let rows = DecimalRows {
                        file: file.clone(),
                        words,
                        depth,
                        highest,
                        full_scale,
                        is_bitmap,
                        left: count,
                    };
                    Ok(Input::Sequential(Box::new(rows)))
                },
            )
        };
        let as_stored = header(if is_bitmap { highest } else { white }).as_stored;
        return Ok(PictureHeader { metadata, as_stored, ..header(highest) });
    }
    let bottom_up = depth == Depth::F32;
    let mut rows = RowLayout { size, offset, pixel_bits: channels * encoding.bits, alignment: 1, bottom_up };
    // A header written as Windows text ends in two bytes, and leaves exactly one over.
    if file.array_at(offset - 1) == Ok(*b"\r\n") && file.length() == offset + 1 + rows.bytes() {
        rows.offset += 1;
    }
    if matches!(file.array_at(rows.offset + rows.bytes()), Ok([b'P', b'1'..=b'7'])) {
        warnings.push(Warning::new(Topic::PartLeftOut, ONLY_THE_FIRST));
    }
    let header = |needs_stretch: bool| -> Result<PictureHeader> {
        let source = Arc::new(RowSource::new(file, rows, move |stored, extra, out| {
            encoding.unpack(stored, extra, out);
            if needs_stretch {
                for out in out.chunks_exact_mut(depth.bytes()) {
                    stretch(ByteOrder::NATIVE.number(out), highest, out);
                }
            }
        })?);
        Ok(PictureHeader::stretching(model.clone(), encoding.bits, size, move |_| {
            Ok(Input::Random(source.clone()))
        }))
    };
    let as_stored = header(false)?.as_stored;
    Ok(PictureHeader {
        metadata,
        warnings,
        as_stored,
        ..header(matches!(encoding.bits, 8 | 16) && highest != white)?
    })
}

#[derive(Default)]
struct HeaderFields {
    size: Size,
    channels: usize,
    tuple_type: String,
    /// The highest value, or for floats a scale whose sign gives the byte order.
    last: String,
}

fn pnm_fields(words: &mut Words, kind: u8) -> Result<HeaderFields> {
    let size = Size::new(words.number()?, words.number()?);
    let last = if matches!(kind, b'1' | b'4') { "1".into() } else { words.next()? };
    let channels = if matches!(kind, b'3' | b'6' | b'F') { 3 } else { 1 };
    Ok(HeaderFields { size, channels, tuple_type: String::new(), last })
}

fn pam_fields(words: &mut Words) -> Result<HeaderFields> {
    let mut fields = HeaderFields::default();
    for _ in 0..64 {
        match words.next()?.as_str() {
            "WIDTH" => fields.size.width = words.number()?,
            "HEIGHT" => fields.size.height = words.number()?,
            "DEPTH" => fields.channels = words.number()?,
            "MAXVAL" => fields.last = words.next()?,
            "ENDHDR" => return Ok(fields),
            "TUPLTYPE" => {}
            other => fields.tuple_type.push_str(other),
        }
    }
    Err(damaged("a bad PAM header"))
}

fn stretch(value: usize, highest: usize, out: &mut [u8]) {
    let white = (1 << (8 * out.len())) - 1;
    ByteOrder::NATIVE.store((value.min(highest) * white + highest / 2) / highest, out);
}

/// Text as words between white space and comments.
struct Words {
    input: FileCursor,
}

impl Words {
    /// The next byte, with a comment read as the line end that closes it.
    fn byte(&mut self) -> Result<u8> {
        let mut byte = self.input.byte()?;
        if byte == b'#' {
            while !matches!(byte, b'\n' | b'\r') {
                byte = self.input.byte()?;
            }
        }
        Ok(byte)
    }

    fn first_byte(&mut self) -> Result<u8> {
        loop {
            match self.byte()? {
                byte if byte.is_ascii_whitespace() => {}
                byte => return Ok(byte),
            }
        }
    }

    /// Also consumes the one byte of white space after the word.
    fn next(&mut self) -> Result<String> {
        let mut word = String::from(char::from(self.first_byte()?));
        while !self.input.fill_buf()?.is_empty() {
            match self.byte()? {
                byte if byte.is_ascii_whitespace() => break,
                byte if word.len() < 64 => word.push(byte.into()),
                _ => return Err(damaged("a word never ends")),
            }
        }
        Ok(word)
    }

    fn number(&mut self) -> Result<usize> {
        self.next()?.parse().map_err(|_| damaged("a number is missing"))
    }
}

/// Samples written out as decimal numbers.
struct DecimalRows {
    file: InputFile,
    words: Words,
    depth: Depth,
    highest: usize,
    /// The value that becomes the depth's white.
    full_scale: usize,
    /// Its digits need no space between them.
    is_bitmap: bool,
    /// The samples still to come.
    left: usize,
}

impl RowReader for DecimalRows {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        for out in out.chunks_exact_mut(self.depth.bytes()) {
            let value = if self.is_bitmap {
                self.words.first_byte()?.wrapping_sub(b'0').into()
            } else {
                self.words.number()?
            };
            if value > self.highest {
                return Err(damaged("a sample is out of range"));
            }
            stretch(value, self.full_scale, out);
            self.left -= 1;
        }
        if self.left == 0 && self.words.first_byte() == Ok(b'P') {
            self.file.note_damage(ONLY_THE_FIRST);
        }
        Ok(())
    }
}
