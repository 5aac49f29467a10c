//! One JPEG picture in a file: what its headers say, and where its coded data lies.

use std::ops::Range;

use super::metadata::JFIF;
use super::segment::{Segment, bodies, marker};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::{damaged, overstated, unsupported};
use crate::codec::io::bytes::ByteOrder;
use crate::codec::io::input_file::InputFile;

#[derive(Clone, Copy)]
pub(super) struct Component {
    pub id: u8,
    /// Its blocks across and down in each MCU.
    pub sampling: Size,
    pub quantiser: usize,
}

#[derive(Clone)]
pub struct Stream {
    pub(super) file: InputFile,
    /// The tables, the frame header and, last, the header of the first scan.
    pub(super) segments: Vec<Segment>,
    pub(super) data: Range<usize>,
    /// The frame header's marker.
    process: u8,
    jfif: bool,
    pub precision: usize,
    pub size: Size,
    pub(super) components: Vec<Component>,
    /// Whether the first three components are YCbCr. If there are no more, they are decoded to RGB.
    pub ycbcr: bool,
}

impl Stream {
    pub fn new(file: &InputFile, segments: &[Segment], data: Range<usize>) -> Result<Self> {
        let scanned = segments.last().is_some_and(|last| last.marker == marker::SOS && last.body.len() >= 6);
        let frame = segments.iter().find(|each| each.is_frame()).filter(|_| scanned);
        let frame = frame.ok_or_else(|| damaged("its JPEG data has no picture"))?;
        let bad_frame = || damaged("a bad JPEG frame header");
        let (fixed, list) = frame.body.split_at_checked(6).ok_or_else(bad_frame)?;
        let component = |&[id, sampling, quantiser]: &[u8; 3]| Component {
            id,
            sampling: Size::new((sampling >> 4).into(), (sampling & 15).into()),
            quantiser: quantiser.into(),
        };
        let components: Vec<_> = list.as_chunks().0.iter().map(component).collect();
        let sound = |each: &Component| {
            [each.sampling.width, each.sampling.height].iter().all(|n| (1..=4).contains(n))
        };
        if components.len() != usize::from(fixed[5]) || components.is_empty() || !components.iter().all(sound)
        {
            return Err(bad_frame());
        }
        let ids: Vec<u8> = components.iter().map(|each| each.id).collect();
        let adobe = bodies(segments, marker::APP14, b"Adobe").find_map(|body| body.get(6));
        let jfif = bodies(segments, marker::APP0, JFIF).next().is_some();
        let wanted = |each: &&Segment| each.marker < marker::APP0 || each.body.starts_with(b"AVI1");
        let stream = Self {
            file: file.clone(),
            segments: segments.iter().filter(wanted).cloned().collect(),
            data,
            process: frame.marker,
            jfif,
            precision: fixed[0].into(),
            size: Size::new(ByteOrder::Big.number(&fixed[3..5]), ByteOrder::Big.number(&fixed[1..3])),
            components,
            ycbcr: match (ids.len(), adobe) {
                (3, _) if frame.marker & 3 == 3 => false,
                (3, _) if jfif => true,
                (3 | 4, Some(&transform)) => transform != 0,
                (3, None) => ids != b"RGB",
                _ => false,
            },
        };
        stream.check().map(|()| stream)
    }

    fn check(&self) -> Result<()> {
        if self.process & 4 != 0 {
            Err(unsupported("hierarchical JPEG"))
        } else if self.size.height == 0 {
            Err(unsupported("a JPEG that gives its height at the end (DNL)"))
        } else if self.channels() > 4 {
            Err(unsupported(format_args!("a JPEG of {} components", self.channels())))
        } else if !(matches!(self.precision, 8 | 12)
            || self.is_lossless() && matches!(self.precision, 2..=16))
        {
            Err(unsupported(format_args!("{}-bit JPEG", self.precision)))
        } else if !self.is_arithmetic() && self.size.area() / 512 > self.data.len() {
            // Each block of 64 pixels takes at least one bit.
            Err(overstated())
        } else {
            self.size.within_limits()?;
            Ok(())
        }
    }

    pub fn channels(&self) -> usize {
        self.components.len()
    }

    /// Whether its own headers leave no doubt that it is YCbCr, whatever the file around it says.
    pub fn insists_on_ycbcr(&self) -> bool {
        matches!(&self.components[..], [luma, chroma, _] if self.ycbcr && (self.jfif || luma.sampling != chroma.sampling))
    }

    pub(super) fn is_progressive(&self) -> bool {
        self.process & 3 == 2
    }

    pub(super) fn is_lossless(&self) -> bool {
        self.process & 3 == 3
    }

    pub(super) fn is_arithmetic(&self) -> bool {
        self.process & 8 != 0
    }

    pub(super) fn largest_sampling(&self) -> Size {
        let samplings = self.components.iter().map(|each| each.sampling);
        samplings.fold(Size::new(1, 1), |a, b| Size::new(a.width.max(b.width), a.height.max(b.height)))
    }

    /// The header of the first scan.
    pub(super) fn scan(&self) -> &[u8] {
        &self.segments[self.segments.len() - 1].body
    }

    /// Whether a library knows no row until it has read the whole stream.
    pub(super) fn is_held_whole(&self) -> bool {
        let interleaved = usize::from(self.scan()[0]) == self.channels();
        self.is_progressive() || self.is_lossless() || self.precision != 8 || !interleaved
    }

    /// The headers as a decoding library wants them: complete, and free of what might mislead it.
    pub(super) fn head(&self) -> Vec<u8> {
        let mut head = vec![0xff, marker::SOI];
        if self.channels() == 3 {
            Segment::new(marker::APP14, &[b"Adobe\0\x64\0\0\0\0", &[self.ycbcr.into()]]).write(&mut head);
        }
        for segment in &self.segments {
            segment.write(&mut head);
        }
        head
    }
}

/// The MCUs between the restart markers of the scan that follows these segments, or 0 if it has none.
pub(super) fn restart_interval(segments: &[Segment]) -> usize {
    bodies(segments, marker::DRI, &[]).last().map_or(0, |body| ByteOrder::Big.number(body))
}
