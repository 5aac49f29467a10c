//! The marker segments that say how a codestream is laid out.

use std::ops::Range;

use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::{cut_short, damaged, unsupported};
use crate::codec::io::bytes::{ByteOrder, Bytes};

/// The second byte of each.
pub mod marker {
    pub const SOC: u8 = 0x4f;
    pub const SIZ: u8 = 0x51;
    pub const COD: u8 = 0x52;
    pub const COC: u8 = 0x53;
    pub const TLM: u8 = 0x55;
    pub const PLM: u8 = 0x57;
    pub const PLT: u8 = 0x58;
    pub const POC: u8 = 0x5f;
    pub const PPM: u8 = 0x60;
    pub const PPT: u8 = 0x61;
    pub const COM: u8 = 0x64;
    pub const SOT: u8 = 0x90;
    pub const EPH: u8 = 0x92;
    pub const SOD: u8 = 0x93;
    pub const EOC: u8 = 0xd9;
}

pub const MOST_TILES: usize = 65_535;
const MOST_COMPONENTS: usize = 256;
const MOST_SEGMENTS: usize = 1 << 16;
const MOST_HEADER_BYTES: usize = 256 << 20;
/// About what OpenJPEG allocates for each precinct and code block, before it decodes any.
const RECORD_BYTES: usize = 400;

#[derive(Clone)]
pub struct Segment {
    pub marker: u8,
    pub body: Vec<u8>,
}

impl Segment {
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend([0xff, self.marker]);
        out.extend((self.body.len() as u16 + 2).to_be_bytes());
        out.extend(&self.body);
    }
}

/// The segments at the start of `place`, and the offset of the marker `stop` that ends them.
pub fn read_segments<B: Bytes + ?Sized>(
    source: &B,
    place: Range<usize>,
    stop: u8,
) -> Result<(Vec<Segment>, usize)> {
    let (mut segments, mut at) = (Vec::new(), place.start);
    while segments.len() < MOST_SEGMENTS && at - place.start < MOST_HEADER_BYTES {
        if at + 2 > place.end {
            return Err(cut_short());
        }
        match source.array_at(at)? {
            [0xff, marker] if marker == stop => return Ok((segments, at)),
            // These have no body.
            [0xff, 0x30..=0x3f] => at += 2,
            [0xff, marker @ 0x50..0x90] => {
                let length = source.number_at(at + 2, 2, ByteOrder::Big)?.saturating_sub(2);
                segments.push(Segment { marker, body: source.bytes_at(at + 4, length)? });
                at += 4 + length;
            }
            _ => break,
        }
    }
    Err(damaged("a bad JPEG 2000 marker"))
}

#[derive(Clone, Copy, PartialEq)]
pub struct Component {
    pub bits: usize,
    pub is_signed: bool,
    /// The pixels that each of its samples covers.
    pub step: Size,
}

impl Component {
    /// From the byte that gives a depth, here and in a palette.
    pub fn of_depth(code: u8) -> Self {
        Self { bits: usize::from(code & 0x7f) + 1, is_signed: code >= 0x80, step: Size::new(1, 1) }
    }
}

/// Where the picture and its tiles lie on the reference grid. They need not start at its corner.
#[derive(Clone)]
pub struct Canvas {
    pub capabilities: [u8; 2],
    pub picture: Rect,
    pub first_tile: Rect,
    pub components: Vec<Component>,
}

impl Canvas {
    pub fn read(segment: &Segment) -> Result<Self> {
        let bad = || damaged("a bad JPEG 2000 size");
        let (fixed, list) = segment.body.split_at_checked(36).ok_or_else(bad)?;
        let [right, bottom, x, y, width, height, tile_x, tile_y] =
            std::array::from_fn(|index| ByteOrder::Big.number(&fixed[2 + 4 * index..][..4]));
        let component = |&[depth, across, down]: &[u8; 3]| Component {
            step: Size::new(across.into(), down.into()),
            ..Component::of_depth(depth)
        };
        let components: Vec<Component> = list.as_chunks().0.iter().map(component).collect();
        let is_sound = segment.marker == marker::SIZ
            && (x < right && (tile_x..tile_x + width).contains(&x))
            && (y < bottom && (tile_y..tile_y + height).contains(&y))
            && components.len() == ByteOrder::Big.number(&fixed[34..]).max(1)
            && components.iter().all(|each| each.step.area() > 0);
        if !is_sound {
            return Err(bad());
        } else if right.max(bottom) > i32::MAX as usize {
            return Err(unsupported("a JPEG 2000 that lies more than 2 billion pixels from its origin"));
        } else if components.len() > MOST_COMPONENTS {
            return Err(unsupported(format_args!("a JPEG 2000 of {} components", components.len())));
        } else if let Some(deep) = components.iter().find(|each| each.bits > 16) {
            return Err(unsupported(format_args!("a JPEG 2000 of {}-bit samples", deep.bits)));
        }
        let canvas = Self {
            capabilities: [fixed[0], fixed[1]],
            picture: Rect::spanning(x..right, y..bottom),
            first_tile: Rect::new(tile_x, tile_y, width.min(right - tile_x), height.min(bottom - tile_y)),
            components,
        };
        canvas.picture.size().within_limits()?;
        if canvas.grid().area() > MOST_TILES { Err(bad()) } else { Ok(canvas) }
    }

    pub fn to_segment(&self) -> Segment {
        let (picture, tile) = (self.picture, self.first_tile);
        let mut body = self.capabilities.to_vec();
        for number in
            [picture.right(), picture.bottom(), picture.x, picture.y, tile.width, tile.height, tile.x, tile.y]
        {
            body.extend((number as u32).to_be_bytes());
        }
        body.extend((self.components.len() as u16).to_be_bytes());
        for Component { bits, is_signed, step } in &self.components {
            body.extend([(*bits as u8 - 1) | u8::from(*is_signed) << 7, step.width as u8, step.height as u8]);
        }
        Segment { marker: marker::SIZ, body }
    }

    /// The tiles across and down.
    pub fn grid(&self) -> Size {
        let (picture, tile) = (self.picture, self.first_tile);
        Size::new(
            (picture.right() - tile.x).div_ceil(tile.width),
            (picture.bottom() - tile.y).div_ceil(tile.height),
        )
    }

    pub fn tile(&self, number: usize) -> Rect {
        let (first, across) = (self.first_tile, self.grid().width);
        Rect {
            x: first.x + number % across * first.width,
            y: first.y + number / across * first.height,
            ..first
        }
        .intersection(self.picture)
    }
}

/// What is left of a rectangle of the reference grid when only every so many samples are kept.
pub fn reduced(rect: Rect, step: Size) -> Rect {
    Rect::spanning(
        rect.x.div_ceil(step.width)..rect.right().div_ceil(step.width),
        rect.y.div_ceil(step.height)..rect.bottom().div_ceil(step.height),
    )
}

pub fn at_level(rect: Rect, level: usize) -> Rect {
    reduced(rect, Size::new(1 << level, 1 << level))
}

/// How one component is divided.
#[derive(Clone, Default)]
pub struct Style {
    pub code_block: Size,
    is_high_throughput: bool,
    pub is_reversible: bool,
    /// For each resolution, from the smallest up.
    precincts: Vec<Size>,
}

impl Style {
    fn read(has_precincts: bool, fields: &[u8]) -> Option<Self> {
        let (&[levels @ ..=32, across @ ..=8, down @ ..=8, modes, wavelet], sizes) =
            fields.split_first_chunk()?
        else {
            return None;
        };
        let count = usize::from(levels) + 1;
        let sizes = if has_precincts { sizes.get(..count)? } else { &[0xff; 33][..count] };
        Some(Self {
            code_block: Size::new(4 << across, 4 << down),
            is_high_throughput: modes & 0x40 != 0,
            is_reversible: wavelet == 1,
            precincts: sizes.iter().map(|size| Size::new(1 << (size & 15), 1 << (size >> 4))).collect(),
        })
    }
}

/// How tiles are divided into packets, and in what order those come.
#[derive(Clone, Default)]
pub struct Coding {
    layers: usize,
    /// Whether all packets of each resolution come before those of the next.
    pub is_by_resolution: bool,
    pub marks_header_ends: bool,
    /// Whether the first three components are coded as luma and chroma.
    pub mixes_colours: bool,
    pub styles: Vec<Style>,
}

impl Coding {
    /// Takes what the main header says, or what a tile's header overrules.
    pub fn with(mut self, segments: &[Segment], components: usize) -> Result<Self> {
        let bad = || damaged("a bad JPEG 2000 coding style");
        let bodies =
            |marker| segments.iter().filter(move |each| each.marker == marker).map(|each| &each.body[..]);
        for (index, body) in bodies(marker::COD).enumerate() {
            let (0, [flags, order, high, low, mixes, fields @ ..]) = (index, body) else { return Err(bad()) };
            self.layers = ByteOrder::Big.number(&[*high, *low]);
            self.is_by_resolution = matches!((order, self.layers), (1 | 2, _) | (0, 1));
            self.mixes_colours = *mixes != 0;
            self.marks_header_ends = flags & 4 != 0;
            self.styles = vec![Style::read(flags & 1 != 0, fields).ok_or_else(bad)?; components];
        }
        for body in bodies(marker::COC) {
            let [component, flags, fields @ ..] = body else { return Err(bad()) };
            let style = self.styles.get_mut(usize::from(*component)).ok_or_else(bad)?;
            *style = Style::read(flags & 1 != 0, fields).ok_or_else(bad)?;
        }
        self.is_by_resolution &= bodies(marker::POC).next().is_none();
        if self.styles.is_empty() || self.layers == 0 { Err(bad()) } else { Ok(self) }
    }

    /// How many times every component can be halved.
    pub fn levels(&self) -> usize {
        self.styles.iter().map(|style| style.precincts.len() - 1).min().unwrap_or(0)
    }

    pub fn is_high_throughput(&self) -> bool {
        self.styles.iter().any(|style| style.is_high_throughput)
    }

    /// Those of a tile, up to the last resolution that any component needs at `level`.
    pub fn packets(&self, canvas: &Canvas, tile: Rect, level: usize) -> usize {
        let resolutions = self.styles.iter().map(|style| style.precincts.len()).max().unwrap_or(0);
        let mut count = 0usize;
        for (style, component) in self.styles.iter().zip(&canvas.components) {
            let wanted = style.precincts.iter().enumerate().take(resolutions.saturating_sub(level));
            for (resolution, &precinct) in wanted {
                let rect = at_level(reduced(tile, component.step), style.precincts.len() - 1 - resolution);
                if rect.area() > 0 {
                    count = count.saturating_add(rect.aligned_to(precinct).area() / precinct.area());
                }
            }
        }
        count.saturating_mul(self.layers)
    }

    /// The memory that OpenJPEG takes for a tile at `level`, however little of it is wanted, besides its
    /// coded data.
    pub fn least_memory(&self, canvas: &Canvas, tile: Rect, level: usize) -> usize {
        // A precinct has three bands, each with at least one code block.
        let mut records = (self.packets(canvas, tile, 0) / self.layers).saturating_mul(6);
        for (style, component) in self.styles.iter().zip(&canvas.components) {
            records = records.saturating_add(reduced(tile, component.step).area() / style.code_block.area());
        }
        let samples =
            if self.is_high_throughput() { at_level(tile, level).area() * self.styles.len() } else { 0 };
        records.saturating_mul(RECORD_BYTES).saturating_add(5 * samples)
    }
}
