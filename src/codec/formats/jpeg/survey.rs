//! A walk over the markers of all of a stream's scans, which finds them, and shows what the decoding
//! libraries keep quiet about: that a stream ends properly, but too early.

use std::io::{BufRead, Read};

use super::segment::{Segment, marker};
use super::stream::{Stream, restart_interval};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::codec::errors::damaged;
use crate::codec::io::bytes::ByteOrder;

/// Encoders write about ten scans, with a table each.
const MOST_LATER_SEGMENTS: usize = 128;

pub struct ScanSurvey {
    /// The tables and scan headers that follow the first scan, each with where it ends in the file.
    /// `None` if there are too many.
    pub later: Option<Vec<(Segment, usize)>>,
    /// The bytes of the stream's data that come before its end marker.
    pub length: usize,
    /// For each component, a bit for each coefficient that has been sent down to its last bit.
    finished: [u64; 4],
    started: [bool; 4],
    /// The MCUs between restart markers, and the markers that the latest scan still owes.
    interval: usize,
    restarts_due: usize,
}

impl ScanSurvey {
    /// Fails if the end marker is missing, or a whole component, or the last intervals of the last scan.
    pub fn new(stream: &Stream) -> Result<Self> {
        let absent = |index| index >= stream.channels();
        let mut survey = Self {
            later: Some(Vec::new()),
            length: 0,
            finished: std::array::from_fn(|index| if absent(index) { u64::MAX } else { 0 }),
            started: std::array::from_fn(absent),
            interval: restart_interval(&stream.segments),
            restarts_due: 0,
        };
        survey.note(stream, stream.scan());
        let mut input = stream.file.cursor(stream.data.clone());
        loop {
            input.skip_until(0xff)?;
            let after = input.position();
            let mut code = 0xff;
            while code == 0xff {
                code = input.byte()?;
            }
            match code {
                0 | 1 | marker::SOI => {}
                marker::RST0..marker::SOI => survey.restarts_due = survey.restarts_due.saturating_sub(1),
                marker::EOI if survey.restarts_due > 0 => return Err(damaged("its last scan ends early")),
                marker::EOI if survey.started == [true; 4] => {
                    return Ok(Self { length: after - 1, ..survey });
                }
                marker::EOI => return Err(damaged("its JPEG data ends before all its colours have come")),
                _ => {
                    let mut body =
                        vec![0; ByteOrder::Big.number(&[input.byte()?, input.byte()?]).saturating_sub(2)];
                    input.read_exact(&mut body)?;
                    match code {
                        marker::SOS => survey.note(stream, &body),
                        marker::DRI => survey.interval = ByteOrder::Big.number(&body),
                        _ => {}
                    }
                    survey.later.take_if(|later| later.len() == MOST_LATER_SEGMENTS);
                    if let Some(later) = survey.later.as_mut().filter(|_| code < marker::APP0) {
                        later.push((Segment { marker: code, body }, stream.data.start + input.position()));
                    }
                }
            }
        }
    }

    /// A progressive stream may leave out its finer scans and still be sound.
    pub fn is_complete(&self) -> bool {
        self.finished == [u64::MAX; 4]
    }

    fn note(&mut self, stream: &Stream, header: &[u8]) {
        let [_, selectors @ .., first, last, bits] = header else { return };
        let band = match (stream.is_progressive(), bits & 15) {
            (false, _) => u64::MAX,
            (true, 0) => (*first..=(*last).min(63)).map(|coefficient| 1u64 << coefficient).sum(),
            (true, _) => 0,
        };
        let mut samplings = Vec::new();
        for (index, component) in stream.components.iter().enumerate() {
            if selectors.iter().step_by(2).any(|id| *id == component.id) {
                self.started[index] = true;
                self.finished[index] |= band;
                samplings.push(component.sampling);
            }
        }
        self.restarts_due = match self.interval {
            0 => 0,
            interval => (mcus(stream, &samplings) - 1) / interval,
        };
    }
}

/// The MCUs in a scan of components with these samplings. That of a lone component is one block.
fn mcus(stream: &Stream, samplings: &[Size]) -> usize {
    let side = if stream.is_lossless() { 1 } else { 8 };
    let most = stream.largest_sampling();
    let own = if let [only] = samplings { *only } else { Size::new(1, 1) };
    (stream.size.width * own.width).div_ceil(side * most.width)
        * (stream.size.height * own.height).div_ceil(side * most.height)
}
