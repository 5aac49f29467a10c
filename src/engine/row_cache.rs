//! The rows of a stage's input that the bands in flight need, held as slabs.
//!
//! All requests are known at the start. So each slab is read once, by the first lane to want it,
//! and is let go as soon as the last has had it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::base::control::Control;
use crate::base::error::{Error, Result, contain_panic};
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::raster::{Buffer, RowReader, Rows, Source};

/// A slab of more bytes is read from a file in parts, so that a cancel need not wait for all of it.
const LARGEST_READ: usize = 64 << 20;

/// A region cut at multiples of `rows`, and how many requests touch each slab.
pub(super) struct Slabs {
    region: Rect,
    rows: usize,
    uses: Vec<usize>,
}

impl Slabs {
    pub fn new(region: Rect, rows: usize, requests: impl Iterator<Item = Rect>) -> Self {
        let mut slabs = Self { region, rows, uses: vec![0; region.bottom().div_ceil(rows)] };
        requests.for_each(|request| slabs.touched(request).for_each(|index| slabs.uses[index] += 1));
        slabs
    }

    /// The rectangles that will be read, each once.
    pub fn wanted(&self) -> Vec<Rect> {
        (0..self.uses.len()).filter(|&index| self.uses[index] > 0).map(|index| self.rect(index)).collect()
    }

    fn touched(&self, request: Rect) -> Range<usize> {
        request.y / self.rows..request.bottom().div_ceil(self.rows)
    }

    fn rect(&self, index: usize) -> Rect {
        Rect { y: index * self.rows, height: self.rows, ..self.region }.intersection(self.region)
    }
}

pub(super) enum Supply<'a> {
    /// A file, whose reading counts as decoding.
    File(Arc<dyn Source>),
    /// The stage before.
    Stage(Box<dyn Source + 'a>),
    /// For this, the region is full width and starts at the top.
    Sequential(Mutex<Reader>),
}

pub(super) struct Reader {
    rows: Result<Box<dyn RowReader>, Error>,
    next: usize,
}

impl Supply<'_> {
    pub fn sequential(rows: Box<dyn RowReader>) -> Self {
        Self::Sequential(Mutex::new(Reader { rows: Ok(rows), next: 0 }))
    }
}

pub(super) struct RowCache<'a> {
    supply: Supply<'a>,
    slabs: Slabs,
    pixel_bytes: usize,
    /// How many slabs a lane that is kept waiting may read ahead.
    lookahead: usize,
    trace: Option<&'a Trace>,
    held: Vec<Mutex<Held>>,
    /// Slabs that a sequential reader passed on its way to a later one.
    passed: Mutex<HashMap<usize, Buffer>>,
    spare: Mutex<Vec<Buffer>>,
    /// Nothing is read after a failure: the stage before serves each request only once.
    failure: OnceLock<Error>,
}

struct Held {
    uses_left: usize,
    pixels: Option<Arc<Buffer>>,
}

impl<'a> RowCache<'a> {
    pub fn new(
        supply: Supply<'a>,
        slabs: Slabs,
        pixel_bytes: usize,
        lanes: usize,
        trace: Option<&'a Trace>,
    ) -> Self {
        let held = slabs.uses.iter().map(|&uses_left| Mutex::new(Held { uses_left, pixels: None })).collect();
        let lookahead = if matches!(supply, Supply::Sequential(_)) { 0 } else { lanes - 1 };
        Self {
            supply,
            slabs,
            pixel_bytes,
            lookahead,
            trace,
            held,
            passed: Mutex::default(),
            spare: Mutex::default(),
            failure: OnceLock::new(),
        }
    }

    /// Calls `work` with rows that cover `request`, which is one of those given at the start.
    pub fn with_rows(
        &self,
        request: Rect,
        control: &Control,
        work: impl FnOnce(&Rows) -> Result<()>,
    ) -> Result<()> {
        let touched = self.slabs.touched(request);
        // First load whatever no other lane is loading; only then wait for the rest.
        let ahead = touched.end..self.held.len().min(touched.end + self.lookahead);
        for index in touched.clone().chain(ahead) {
            if index >= touched.end && !touched.clone().any(|own| self.held[own].is_locked()) {
                break;
            }
            if let Some(mut held) = self.held[index].try_lock() {
                self.load(index, &mut held, control)?;
            }
        }
        let mut slabs = Vec::new();
        for index in touched.clone() {
            let mut held = self.held[index].lock();
            self.load(index, &mut held, control)?;
            held.uses_left -= 1;
            slabs.extend(if held.uses_left == 0 { held.pixels.take() } else { held.pixels.clone() });
        }
        let top = self.slabs.rect(touched.start);
        let rows: Vec<&[u8]> =
            slabs.iter().flat_map(|slab| slab.chunks_exact(top.width * self.pixel_bytes)).collect();
        work(&Rows { rect: Rect { height: rows.len(), ..top }, rows })?;
        self.spare.lock().extend(slabs.into_iter().filter_map(Arc::into_inner));
        Ok(())
    }

    fn load(&self, index: usize, held: &mut Held, control: &Control) -> Result<()> {
        if held.pixels.is_some() || held.uses_left == 0 {
            return Ok(());
        }
        control.check()?;
        if let Some(error) = self.failure.get() {
            return Err(error.clone());
        }
        let read = match &self.supply {
            Supply::File(source) => {
                self.fill(index, self.trace, |rect, bytes| read_in_parts(&**source, rect, bytes, control))
            }
            Supply::Stage(source) => self.fill(index, None, |rect, bytes| source.read(rect, bytes)),
            Supply::Sequential(reader) => self.read_up_to(index, reader, control),
        };
        held.pixels = Some(Arc::new(read.map_err(|error| self.failure.get_or_init(|| error).clone())?));
        Ok(())
    }

    fn read_up_to(&self, index: usize, reader: &Mutex<Reader>, control: &Control) -> Result<Buffer> {
        loop {
            if let Some(pixels) = self.passed.lock().remove(&index) {
                return Ok(pixels);
            }
            let mut reader = reader.lock();
            let next = reader.next;
            if next > index {
                continue;
            }
            control.check()?;
            let rows = reader.rows.as_mut().map_err(|error| error.clone())?;
            let read = self.fill(next, self.trace, |_, bytes| contain_panic(|| rows.read_rows(bytes)));
            // A reader that failed must not be asked again.
            let pixels = read.inspect_err(|error| reader.rows = Err(error.clone()))?;
            if self.slabs.uses[next] > 0 {
                self.passed.lock().insert(next, pixels);
            } else {
                self.spare.lock().push(pixels);
            }
            reader.next += 1;
        }
    }

    fn fill(
        &self,
        index: usize,
        trace: Option<&Trace>,
        read: impl FnOnce(Rect, &mut [u8]) -> Result<()>,
    ) -> Result<Buffer> {
        let rect = self.slabs.rect(index);
        let mut pixels = self.spare.lock().pop().unwrap_or_default();
        Trace::time(trace, Phase::Decode, rect, || read(rect, pixels.reuse(rect.area() * self.pixel_bytes)))?;
        Ok(pixels)
    }
}

/// The parts are columns of whole blocks, since a large slab is a single row of them.
fn read_in_parts(source: &dyn Source, rect: Rect, out: &mut [u8], control: &Control) -> Result<()> {
    let pixel = out.len() / rect.area();
    let width = LARGEST_READ.div_ceil(rect.height * pixel).next_multiple_of(source.block_size().width);
    if width >= rect.width {
        return source.read(rect, out);
    }
    let (mut buffer, cell) = (Buffer::default(), Size::new(width, rect.bottom()));
    for part in rect.aligned_to(cell).tiles(cell).map(|part| part.intersection(rect)) {
        control.check()?;
        let bytes = buffer.reuse(part.area() * pixel);
        source.read(part, bytes)?;
        for (row, out) in bytes.chunks(part.width * pixel).zip(out.chunks_mut(rect.width * pixel)) {
            out[(part.x - rect.x) * pixel..][..row.len()].copy_from_slice(row);
        }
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
    fn a_slab_that_failed_is_not_asked_for_again() {
        let (rect, error) = (Rect::new(0, 0, 4, 4), Error::failed("cut short"));
        let supply = Supply::Stage(Box::new(FailsOnce(Mutex::new(Some(error.clone())))));
        let window = RowCache::new(supply, Slabs::new(rect, 4, [rect; 2].into_iter()), 1, 2, None);
        for _ in 0..2 {
            assert_eq!(window.with_rows(rect, &Control::new(), |_| Ok(())), Err(error.clone()));
        }
    }
}
