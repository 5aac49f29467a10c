//! A picture's planes, its grid of MCUs, and its scans.

use super::colour::is_interpolated;
use super::scan::Scan;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::damaged;
use crate::codec::formats::jpeg::segment::{Segment, bodies, marker};
use crate::codec::formats::jpeg::stream::Stream;
use crate::codec::formats::jpeg::survey::ScanSurvey;
use crate::codec::formats::jpeg::tables::BATCH_BLOCKS;
use crate::codec::io::bytes::ByteOrder;

/// The size at which a picture is decoded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    Whole,
    /// One sample for each block: its mean, which needs no transform.
    Eighth,
}

impl Scale {
    pub fn of(self, size: Size) -> Size {
        if self == Self::Whole { size } else { size.at_level(3) }
    }

    pub(super) fn block_side(self) -> usize {
        if self == Self::Whole { 8 } else { 1 }
    }
}

pub struct Plane {
    /// Its blocks in each MCU.
    pub sampling: Size,
    /// The pixels that each of its samples covers.
    pub ratio: Size,
    pub size: Size,
    pub quantiser: [i32; 64],
    /// Of the batches that a group of MCUs fills, the first that is this plane's.
    pub first_batch: usize,
}

/// A *group* is [`BATCH_BLOCKS`] MCUs side by side. It fills a batch for each block of an MCU: for each
/// plane, in reading order.
pub struct Frame {
    pub(super) size: Size,
    pub(super) ycbcr: bool,
    pub(super) is_progressive: bool,
    pub(super) planes: Vec<Plane>,
    /// The size of an MCU in blocks, and how many MCUs there are.
    pub(super) mcu: Size,
    pub(super) grid: Size,
    pub(super) batches_in_a_group: usize,
    pub(super) scans: Vec<Scan>,
}

impl Frame {
    /// `None` for a stream of another kind, or a progressive one without its survey.
    pub(in crate::codec::formats::jpeg) fn new(
        stream: &Stream,
        survey: Option<&ScanSurvey>,
    ) -> Result<Option<Self>> {
        // A lone component's sampling factors mean nothing.
        let samplings: Vec<Size> = stream
            .components
            .iter()
            .map(|each| if stream.channels() == 1 { Size::new(1, 1) } else { each.sampling })
            .collect();
        let mcu = if stream.channels() == 1 { samplings[0] } else { stream.largest_sampling() };
        let divides =
            |each: &Size| mcu.width.is_multiple_of(each.width) && mcu.height.is_multiple_of(each.height);
        let modest = samplings.iter().map(|each| each.area()).sum::<usize>() <= 10;
        let later = match survey.and_then(|survey| survey.later.as_deref()) {
            Some(later) if stream.is_progressive() && stream.precision == 8 => later,
            _ if stream.is_held_whole() => return Ok(None),
            _ => &[],
        };
        if stream.is_arithmetic() || !(modest && samplings.iter().all(divides)) {
            return Ok(None);
        }

        let mut segments = stream.segments.clone();
        let mut scans = vec![Scan::new(stream, &segments, stream.data.start)?];
        for (segment, end) in later {
            segments.push(segment.clone());
            if segment.marker == marker::SOS {
                scans.push(Scan::new(stream, &segments, *end)?);
            }
        }
        let Some(scans) = scans.into_iter().collect() else { return Ok(None) };

        let (mut planes, mut first_batch) = (Vec::new(), 0);
        for (&sampling, component) in samplings.iter().zip(&stream.components) {
            let ratio = Size::new(mcu.width / sampling.width, mcu.height / sampling.height);
            let size =
                Size::new(stream.size.width.div_ceil(ratio.width), stream.size.height.div_ceil(ratio.height));
            // The table that counts is the one in force at the component's first scan.
            let carries = |segment: &Segment| {
                segment.marker == marker::SOS
                    && segment.body[1..segment.body.len() - 3].iter().step_by(2).any(|&id| id == component.id)
            };
            let before = &segments[..segments.iter().position(carries).unwrap_or(segments.len())];
            let quantiser =
                quantiser(before, component.quantiser).ok_or_else(|| damaged("a JPEG table is missing"))?;
            planes.push(Plane { sampling, ratio, size, quantiser, first_batch });
            first_batch += sampling.area();
        }
        let Stream { size, ycbcr, .. } = *stream;
        Ok(Some(Self {
            size,
            ycbcr,
            is_progressive: stream.is_progressive(),
            planes,
            mcu,
            grid: Size::new(size.width.div_ceil(8 * mcu.width), size.height.div_ceil(8 * mcu.height)),
            batches_in_a_group: first_batch,
            scans,
        }))
    }

    /// `None` for a stream that has several scans, or needs a library.
    pub fn sequential(stream: &Stream) -> Result<Option<Self>> {
        Self::new(stream, None)
    }

    pub(super) fn groups_in_a_row(&self) -> usize {
        self.grid.width.div_ceil(BATCH_BLOCKS)
    }

    /// How many rows above and below its own a row of pixels depends on.
    pub(super) fn reach(&self, scale: Scale) -> usize {
        self.planes
            .iter()
            .any(|plane| plane.ratio.height == 2 && is_interpolated(plane.ratio, scale.of(plane.size).width))
            .into()
    }
}

/// The last definition of a quantiser.
fn quantiser(segments: &[Segment], table_id: usize) -> Option<[i32; 64]> {
    let mut found = None;
    for mut body in bodies(segments, marker::DQT, &[]) {
        while let Some(&head) = body.split_off_first() {
            let width = if head < 16 { 1 } else { 2 };
            let Some(values) = body.split_off(..64 * width) else { break };
            if usize::from(head & 15) == table_id {
                found = Some(std::array::from_fn(|index| {
                    ByteOrder::Big.number(&values[index * width..][..width]) as i32
                }));
            }
        }
    }
    found
}
