//! The rows of a picture that the bands in flight need.
//!
//! All requests are known at the start. So each band of the picture is made once, by the first lane
//! to want it, and is let go as soon as the last has had it. Bands are started strictly from the top,
//! so the pictures that they are made from are needed in order too, however many lanes there are.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::base::control::Control;
use crate::base::error::{Error, Result, contain_panic};
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::raster::{Buffer, RowReader, Rows, Source};

/// A band of more bytes is read from a file in parts, so that a cancel need not wait for all of it.
const LARGEST_READ: usize = 64 << 20;

/// A region cut into bands, and how many requests touch each.
pub(super) struct Demand {
    region: Rect,
    band_rows: usize,
    /// Where the first band would begin if the region did not cut it.
    top: usize,
    uses: Vec<usize>,
}

impl Demand {
    /// Bands break at multiples of `band_rows` from row `top`.
    pub fn new(region: Rect, top: usize, band_rows: usize) -> Self {
        Self { region, band_rows, top, uses: vec![0; (region.bottom() - top).div_ceil(band_rows)] }
    }

    pub fn add(&mut self, request: Rect) {
        for index in self.touched(request) {
            self.uses[index] += 1;
        }
    }

    /// The bands that some request needs.
    pub fn wanted(&self) -> Vec<Rect> {
        (0..self.uses.len()).filter(|&index| self.uses[index] > 0).map(|index| self.band(index)).collect()
    }

    fn touched(&self, request: Rect) -> Range<usize> {
        (request.y - self.top) / self.band_rows..(request.bottom() - self.top).div_ceil(self.band_rows)
    }

    fn band(&self, index: usize) -> Rect {
        Rect { y: self.top + index * self.band_rows, height: self.band_rows, ..self.region }
            .intersection(self.region)
    }
}

pub(super) enum Supply<'a> {
    /// A file, whose reading counts as decoding.
    File(&'a dyn Source),
    /// For this, the region is full width and starts at the top.
    Sequential(Mutex<Box<dyn RowReader>>),
    /// An earlier stage.
    Stage(Box<dyn Source + 'a>),
}

pub(super) struct RowCache<'a> {
    supply: Supply<'a>,
    demand: Demand,
    pixel_bytes: usize,
    /// How many bands past its own a lane that is kept waiting may make.
    lookahead: usize,
    trace: Option<&'a Trace>,
    state: Mutex<State>,
    band_done: Condvar,
}

#[derive(Default)]
struct State {
    bands: Vec<Band>,
    /// The first band that no lane has started.
    next: usize,
    being_made: usize,
    spare: Vec<Buffer>,
    /// Nothing is read after a failure: a supply serves each band only once.
    failure: Option<Error>,
}

struct Band {
    uses_left: usize,
    pixels: Option<Arc<Buffer>>,
}

/// The bands that cover one request. Dropping it lets go of them.
pub(super) struct Lease<'c> {
    state: &'c Mutex<State>,
    bands: Vec<Arc<Buffer>>,
    first: Rect,
    pixel_bytes: usize,
}

impl Lease<'_> {
    pub fn rows(&self) -> Rows<'_> {
        let row_bytes = self.first.width * self.pixel_bytes;
        let rows: Vec<&[u8]> = self.bands.iter().flat_map(|band| band.chunks_exact(row_bytes)).collect();
        Rows { rect: Rect { height: rows.len(), ..self.first }, rows }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        self.state.lock().spare.extend(self.bands.drain(..).filter_map(Arc::into_inner));
    }
}

impl<'a> RowCache<'a> {
    pub fn new(
        supply: Supply<'a>,
        demand: Demand,
        pixel_bytes: usize,
        lanes: usize,
        trace: Option<&'a Trace>,
    ) -> Self {
        let bands = demand.uses.iter().map(|&uses_left| Band { uses_left, pixels: None }).collect();
        let state = Mutex::new(State { bands, ..State::default() });
        Self { supply, demand, pixel_bytes, lookahead: lanes - 1, trace, state, band_done: Condvar::new() }
    }

    /// The rows for `request`, which is one of those in the demand.
    pub fn lease(&self, request: Rect, control: &Control) -> Result<Lease<'_>> {
        let touched = self.demand.touched(request);
        let last_to_make = (touched.end + self.lookahead).min(self.demand.uses.len());
        let is_sequential = matches!(self.supply, Supply::Sequential(_));
        let mut state = self.state.lock();
        let mut first_missing = touched.start;
        while first_missing < touched.end {
            if let Some(error) = &state.failure {
                return Err(error.clone());
            } else if state.bands[first_missing].pixels.is_some() {
                first_missing += 1;
            } else if state.next < last_to_make && !(is_sequential && state.being_made > 0) {
                self.make_next(&mut state, control);
            } else {
                self.band_done.wait(&mut state);
            }
        }
        let mut bands = Vec::new();
        for band in &mut state.bands[touched.clone()] {
            band.uses_left -= 1;
            bands.extend(if band.uses_left == 0 { band.pixels.take() } else { band.pixels.clone() });
        }
        Ok(Lease {
            state: &self.state,
            bands,
            first: self.demand.band(touched.start),
            pixel_bytes: self.pixel_bytes,
        })
    }

    fn make_next(&self, state: &mut MutexGuard<State>, control: &Control) {
        let index = state.next;
        state.next += 1;
        let is_wanted = self.demand.uses[index] > 0;
        if !is_wanted && !matches!(self.supply, Supply::Sequential(_)) {
            return;
        }
        let (rect, mut pixels) = (self.demand.band(index), state.spare.pop().unwrap_or_default());
        state.being_made += 1;
        let outcome = MutexGuard::unlocked(state, || {
            contain_panic(|| self.read(rect, pixels.reuse(rect.area() * self.pixel_bytes), control))
        });
        state.being_made -= 1;
        match outcome {
            Ok(()) if is_wanted => state.bands[index].pixels = Some(Arc::new(pixels)),
            Ok(()) => state.spare.push(pixels),
            Err(error) => state.failure = state.failure.take().or(Some(error)),
        }
        self.band_done.notify_all();
    }

    fn read(&self, rect: Rect, out: &mut [u8], control: &Control) -> Result<()> {
        control.check()?;
        match &self.supply {
            Supply::File(source) => {
                Trace::time(self.trace, Phase::Decode, rect, || read_in_parts(*source, rect, out, control))
            }
            Supply::Sequential(reader) => {
                Trace::time(self.trace, Phase::Decode, rect, || reader.lock().read_rows(out))
            }
            Supply::Stage(stage) => stage.read(rect, out),
        }
    }
}

/// The parts are columns of whole blocks, since a large band is a single row of them.
fn read_in_parts(source: &dyn Source, rect: Rect, out: &mut [u8], control: &Control) -> Result<()> {
    let pixel = out.len() / rect.area();
    let width = LARGEST_READ.div_ceil(rect.height * pixel).next_multiple_of(source.block_size().width);
    if width >= rect.width {
        return source.read(rect, out);
    }
    let mut buffer = Buffer::default();
    for part in rect.cells(Size::new(width, rect.bottom())) {
        control.check()?;
        let bytes = buffer.reuse(part.area() * pixel);
        source.read(part, bytes)?;
        Rows::over(bytes, part).paste_into(out, rect);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    struct FailsOnce(Mutex<Option<Error>>);

    impl Source for FailsOnce {
        fn read(&self, _: Rect, _: &mut [u8]) -> Result<()> {
            self.0.lock().take().map_or(Ok(()), Err)
        }
    }

    #[test]
    fn a_band_that_failed_is_not_asked_for_again() {
        let (rect, error) = (Rect::new(0, 0, 4, 4), Error::usage("it fails"));
        let supply = Supply::Stage(Box::new(FailsOnce(Mutex::new(Some(error.clone())))));
        let mut demand = Demand::new(rect, 0, 4);
        demand.add(rect);
        demand.add(rect);
        let cache = RowCache::new(supply, demand, 1, 2, None);
        for _ in 0..2 {
            assert_eq!(cache.lease(rect, &Control::new()).err(), Some(error.clone()));
        }
    }
}
