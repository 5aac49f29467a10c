//! What a file's components mean, and how they become the channels of a pixel.

use super::boxes::Boxes;
use super::header::Component;
use super::openjpeg::Plane;
use crate::base::error::Result;
use crate::base::geometry::{Rect, Size};
use crate::codec::errors::{damaged, unsupported};
use crate::codec::io::bytes::{ByteOrder, Bytes};
use crate::codec::samples::cmyk::{InkCoding, Inks};
use crate::codec::samples::photometric::{Alpha, ColourModel, Photometric};
use crate::codec::samples::ycbcr::YCbCr;
use crate::raster::{Depth, Sample};

// The numbers of colour spaces.
const CMYK: usize = 12;
pub const SRGB: usize = 16;
pub const GREY: usize = 17;
const SYCC: usize = 18;

/// One channel of the pixels that are read.
#[derive(Clone)]
pub struct Channel {
    component: usize,
    /// Of its values, which a palette may make deeper than the component's.
    pub kind: Component,
    /// What is added to a sample to give its place in `values`.
    offset: i32,
    /// A signed value is in two's complement.
    values: Vec<u16>,
    /// What rounding has added to the samples of a level, where there is detail.
    pub drift: i32,
}

impl Channel {
    /// The channel that has a component's own values.
    fn of(component: usize, kind: Component) -> Self {
        let offset = i32::from(kind.is_signed) << (kind.bits - 1);
        let values = (0..1 << kind.bits).map(|place| (place - offset) as u16).collect();
        Self { component, kind, offset, values, drift: 0 }
    }

    pub fn of_each(components: &[Component]) -> Vec<Self> {
        components.iter().enumerate().map(|(index, &kind)| Self::of(index, kind)).collect()
    }

    /// The same for a level of the reversible wavelet, whose rounding adds about half a step at each halving.
    /// That would show as a brighter, more magenta picture. Flat areas have nothing to round.
    pub fn without_drift(&self, level: usize, mixes_colours: bool) -> Self {
        let share =
            if mixes_colours { [1.5, 0.5, 1.5].get(self.component).copied().unwrap_or(1.0) } else { 1.0 };
        Self { drift: (share * (0.5 * level as f64 - 0.2)).round() as i32, ..self.clone() }
    }

    /// With the lowest value as black, and the highest as the white of `depth`.
    fn stretched(&self, depth: Depth) -> Self {
        let (highest, white) = ((1u64 << self.kind.bits) - 1, depth.white() as u64);
        let lowest = u16::from(self.kind.is_signed) << (self.kind.bits - 1);
        let stretch = |value: &u16| {
            (((u64::from(value.wrapping_add(lowest)) & highest) * white + highest / 2) / highest) as u16
        };
        Self { values: self.values.iter().map(stretch).collect(), ..self.clone() }
    }
}

/// The least depth that holds them all.
pub fn depth_of(channels: &[Channel]) -> Depth {
    if channels.iter().all(|channel| channel.kind.bits <= 8) { Depth::U8 } else { Depth::U16 }
}

pub struct Colours {
    pub model: ColourModel,
    /// What the model takes.
    pub channels: Vec<Channel>,
    /// Every channel with its own values: first those of the model, and then the rest.
    pub stored: Vec<Channel>,
    pub icc: Option<Vec<u8>>,
}

impl Colours {
    pub fn read(boxes: &Boxes, components: &[Component]) -> Result<Self> {
        let all = through_palette(boxes, components)?;
        let profile = boxes.all(b"colr").find(|body| matches!(body, [2 | 3, _, _, _, ..]));
        let mut icc = profile.map(|body| body[3..].to_vec());
        let named = boxes.all(b"colr").find(|body| body.first() == Some(&1));
        let is_subsampled = matches!(components, [luma, chroma, _, ..] if luma.step != chroma.step);
        let space = match (icc.as_ref().and_then(|icc| icc.get(16..20)), named) {
            (Some(b"CMYK"), _) => CMYK,
            (Some(b"GRAY"), _) => GREY,
            (None, Some(named)) => named.number_at(3, 4, ByteOrder::Big)?,
            _ if is_subsampled => SYCC,
            _ => SRGB,
        };
        let colour = match (space, all.len()) {
            // Black and white, with 1 as black.
            (0, _) => Photometric::InvertedGrey,
            (15 | GREY, _) | (SRGB | SYCC, ..3) => Photometric::Grey,
            // Some writers call any picture sRGB.
            (SRGB, _) if !is_subsampled => Photometric::Rgb,
            (SRGB | SYCC, _) => Photometric::YCbCr(YCbCr::JPEG),
            (CMYK, 4..) => Photometric::Cmyk(Inks::new(InkCoding::Plain, &mut icc)),
            (14, _) => return Err(unsupported("a JPEG 2000 in Lab")),
            _ => return Err(unsupported(format_args!("a JPEG 2000 in the colour space numbered {space}"))),
        };

        let (mut order, alpha) = definitions(boxes, colour.channels(), all.len())?;
        let depth = depth_of(&Vec::from_iter(order.iter().map(|&index| all[index].clone())));
        let channels = order.iter().map(|&index| all[index].stretched(depth)).collect();
        let others = Vec::from_iter((0..all.len()).filter(|index| !order.contains(index)));
        order.extend(others);
        let stored = order.into_iter().map(|index| all[index].clone()).collect();
        Ok(Self { model: ColourModel { colour, alpha, depth }, channels, stored, icc })
    }
}

/// The channels that a palette makes of the components, or without one, the components themselves.
fn through_palette(boxes: &Boxes, components: &[Component]) -> Result<Vec<Channel>> {
    let direct = Channel::of_each(components);
    let (Some(palette), Some(mapping)) = (boxes.get(b"pclr"), boxes.get(b"cmap")) else { return Ok(direct) };
    let bad = || damaged("a bad JPEG 2000 palette");
    let depths = palette.bytes_at(3, palette.number_at(2, 1, ByteOrder::Big)?)?;
    let mut columns = Vec::from_iter(depths.iter().map(|&code| (Component::of_depth(code), Vec::new())));
    let mut at = 3 + depths.len();
    for _ in 0..palette.number_at(0, 2, ByteOrder::Big)? {
        for (kind, values) in &mut columns {
            let width = Some(kind.bits.div_ceil(8)).filter(|&width| width <= 2).ok_or_else(bad)?;
            values.push(palette.number_at(at, width, ByteOrder::Big)? as u16);
            at += width;
        }
    }
    let channel = |&[high, low, is_looked_up, column]: &[u8; 4]| {
        let own = direct.get(ByteOrder::Big.number(&[high, low]))?.clone();
        if is_looked_up == 0 {
            return Some(own);
        }
        let (kind, values) = columns.get(usize::from(column)).filter(|(_, values)| !values.is_empty())?;
        Some(Channel { kind: Component { step: own.kind.step, ..*kind }, values: values.clone(), ..own })
    };
    let channels: Option<Vec<Channel>> = mapping.as_chunks().0.iter().take(256).map(channel).collect();
    channels.filter(|channels| !channels.is_empty()).ok_or_else(bad)
}

/// Which of `count` channels are the colours, in order, followed by the alpha if there is any.
fn definitions(boxes: &Boxes, colours: usize, count: usize) -> Result<(Vec<usize>, Alpha)> {
    let (mut order, mut alpha) = (Vec::from_iter(0..colours), None);
    // A bare codestream has no way to mark its alpha.
    if boxes.get(b"ihdr").is_none() && count == colours + 1 {
        alpha = Some((colours, Alpha::Straight));
    }
    let entries = boxes.get(b"cdef").and_then(|body| body.get(2..)).unwrap_or_default();
    for entry in entries.chunks_exact(6) {
        let [channel, kind, colour] = [0, 2, 4].map(|at| ByteOrder::Big.number(&entry[at..at + 2]));
        match kind {
            0 if (1..=colours).contains(&colour) => order[colour - 1] = channel,
            1 => alpha = alpha.or(Some((channel, Alpha::Straight))),
            2 => alpha = alpha.or(Some((channel, Alpha::Associated))),
            _ => {}
        }
    }
    order.extend(alpha.map(|(channel, _)| channel));
    if order.iter().any(|&channel| channel >= count) {
        return Err(damaged("it defines a channel that it does not have"));
    }
    Ok((order, alpha.map_or(Alpha::None, |(_, alpha)| alpha)))
}

/// Fills `out` with the pixels of `rect`, which is on the reference grid at the planes' level.
pub fn interleave<S: Sample>(
    channels: &[Channel],
    planes: &[Plane],
    rect: Rect,
    out: &mut [S],
    narrow: fn(u16) -> S,
) {
    let has_drift = channels.iter().any(|channel| channel.drift > 0);
    let flat = if has_drift { flat_pixels(channels, planes, rect) } else { Vec::new() };
    for (index, channel) in channels.iter().enumerate() {
        let (plane, Size { width: across, height: down }) = (&planes[channel.component], channel.kind.step);
        let last = channel.values.len() as i32 - 1;
        let value = |sample: i32| {
            narrow(channel.values[sample.saturating_add(channel.offset).clamp(0, last) as usize])
        };
        for (y, out) in rect.rows().zip(out.chunks_exact_mut(rect.width * channels.len())) {
            let pixels = out.chunks_exact_mut(channels.len());
            // A sliver of a tile can lie between two samples of a subsampled component.
            if plane.samples.is_empty() {
                pixels.for_each(|pixel| pixel[index] = value(last / 2 - channel.offset));
                continue;
            }
            let row = (y / down).saturating_sub(plane.rect.y).min(plane.rect.height - 1);
            let row = &plane.samples[row * plane.rect.width..][..plane.rect.width];
            if !has_drift && across == 1 && plane.rect.x <= rect.x && rect.right() <= plane.rect.right() {
                for (pixel, &sample) in pixels.zip(&row[rect.x - plane.rect.x..]) {
                    pixel[index] = value(sample);
                }
            } else {
                for (pixel, x) in pixels.zip(rect.columns()) {
                    let sample = row[(x / across).saturating_sub(plane.rect.x).min(row.len() - 1)];
                    let is_exact = !has_drift
                        || flat[(y - rect.y) * rect.width + x - rect.x]
                        || sample.saturating_add(channel.offset) >= last;
                    pixel[index] =
                        value(if is_exact { sample } else { sample.saturating_sub(channel.drift) });
                }
            }
        }
    }
}

/// For each pixel of `rect`, whether it equals those to its left and right in the planes.
fn flat_pixels(channels: &[Channel], planes: &[Plane], rect: Rect) -> Vec<bool> {
    let mut flat = vec![true; rect.area()];
    for channel in channels {
        let plane = &planes[channel.component];
        if channel.kind.step.area() > 1 || plane.rect.intersection(rect) != rect {
            continue;
        }
        for (y, flat) in rect.rows().zip(flat.chunks_exact_mut(rect.width)) {
            let row = &plane.samples[(y - plane.rect.y) * plane.rect.width..][..plane.rect.width];
            for (is_flat, x) in flat.iter_mut().zip(rect.x - plane.rect.x..) {
                *is_flat &= row[x] == row[x.saturating_sub(1)] && row[x] == row[(x + 1).min(row.len() - 1)];
            }
        }
    }
    flat
}
