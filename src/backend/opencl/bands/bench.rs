//! A slot in use for one band: its buffers by number, and the commands of its own queue.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::backend::contract::Fault;
use crate::backend::opencl::driver::{Argument, DeviceBuffer, Done, Driver, seconds_of};
use crate::backend::opencl::kernels;
use crate::backend::opencl::launch::int;
use crate::backend::opencl::pool::Slot;
use crate::backend::opencl::session::Session;
use crate::base::error::Error;
use crate::base::geometry::Rect;
use crate::base::trace::{Phase, Trace};

/// As in `shaders/sums.cl`.
pub(super) const GROUP: usize = 128;

const SOURCE: &str = concat!(
    include_str!("../../../../shaders/sums.cl"),
    include_str!("../../../../shaders/jpeg.cl"),
    include_str!("../../../../shaders/jpeg_decode.cl"),
    include_str!("../../../../shaders/jpeg_encode.cl"),
);

// The first buffers are scratch for decoding and encoding, and work buffers for the passes in between.
pub(super) const BLOCKS: usize = 0;
pub(super) const DATA: usize = 1;
pub(super) const SAMPLES: usize = 2;
pub(super) const SUMS: usize = 3;
pub(super) const STATES: usize = 4;
/// Intervals, or pieces.
pub(super) const LIST: usize = 5;
pub(super) const TABLES: usize = 6;
/// What the host reads back to decide how to go on.
pub(super) const ANSWER: usize = 7;
pub(super) type ScratchSizes = [usize; 8];

/// Why a band was not finished.
pub(super) enum Stop {
    /// Its data is for the host's codec.
    Declined,
    Fault(Fault),
    /// A cancel, or an error in reading pixels or in writing.
    Error(Error),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(super) struct Bench<'a> {
    session: &'a Session,
    pub driver: Arc<Driver>,
    slot: &'a mut Slot,
    trace: Option<(&'a Trace, Rect)>,
    /// Which of the two outbound buffers is filled next, and when each was sent, until it is seen to have arrived.
    turn: usize,
    sent: [Option<Instant>; 2],
    /// The kernels that have not been seen to end well, each with when it was enqueued.
    running: RefCell<Vec<(Instant, Done)>>,
    /// The time that the others ran for.
    pub seconds: f64,
}

impl<'a> Bench<'a> {
    pub fn new(
        session: &'a Session,
        slot: &'a mut Slot,
        trace: Option<(&'a Trace, Rect)>,
    ) -> Result<Self, Fault> {
        let driver = slot.own_driver.clone().map_or_else(|| session.driver.with_own_queue(), Ok)?;
        slot.own_driver = Some(driver.clone());
        Ok(Self {
            session,
            driver,
            slot,
            trace,
            turn: 0,
            sent: [None; 2],
            running: RefCell::default(),
            seconds: 0.0,
        })
    }

    /// A buffer and its size.
    pub fn sized(&self, number: usize) -> (&DeviceBuffer, usize) {
        (&self.slot.work[number], self.slot.sizes.work[number])
    }

    pub fn buffer(&self, number: usize) -> Argument<'_> {
        Argument::Buffer(&self.slot.work[number])
    }

    /// Whether the scratch buffers are at least this large.
    pub fn has_room(&self, sizes: ScratchSizes) -> bool {
        sizes.iter().zip(&self.slot.sizes.work).all(|(needed, size)| needed <= size)
    }

    /// The pinned memory that [`Self::send`] will upload.
    pub fn outbound(&mut self) -> Result<&mut [u8], Fault> {
        self.await_upload(self.turn)?;
        self.slot.outbound[self.turn].bytes()
    }

    pub fn send(&mut self, buffer: usize, place: Range<usize>) -> Result<(), Fault> {
        self.sent[self.turn] = Some(Instant::now());
        self.slot.outbound[self.turn].upload(&self.driver, &mut self.slot.work[buffer], place)?;
        self.turn = 1 - self.turn;
        Ok(())
    }

    pub fn upload(&mut self, buffer: usize, words: &[u32]) -> Result<(), Fault> {
        let (bytes, mut start) = (bytemuck::cast_slice::<u32, u8>(words), 0);
        while start < bytes.len() {
            let room = self.outbound()?;
            let place = start..bytes.len().min(start + room.len());
            room[..place.len()].copy_from_slice(&bytes[place.clone()]);
            start = place.end;
            self.send(buffer, place)?;
        }
        Ok(())
    }

    /// The most that one download can fetch.
    pub fn inbound_bytes(&self) -> usize {
        self.slot.sizes.output
    }

    /// Waits for all that has been enqueued, and fetches these bytes.
    pub fn download(&mut self, buffer: usize, place: Range<usize>) -> Result<&mut [u8], Fault> {
        let (length, began) = (place.len(), Instant::now());
        self.slot.inbound.download(&self.driver, &self.slot.work[buffer], place, None)?;
        self.slot.inbound.bytes()?;
        // These are over by now, but a driver may finish the download although one of them failed.
        self.await_upload(0)?;
        self.await_upload(1)?;
        for (began, done) in self.running.take() {
            self.driver.wait(&done)?;
            self.seconds += seconds_of(&done);
            self.record(Phase::Kernel, began, Some(&done));
        }
        self.record(Phase::Download, began, self.slot.inbound.transfer());
        Ok(&mut self.slot.inbound.bytes()?[..length])
    }

    pub fn download_words(&mut self, buffer: usize, count: usize) -> Result<Vec<u32>, Fault> {
        let bytes = self.download(buffer, 0..4 * count)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }

    /// Enqueues one of the kernels of JPEG.
    pub fn run(&self, name: &'static str, items: [usize; 2], arguments: &[Argument]) -> Result<(), Stop> {
        let Session { device, kernels, .. } = self.session;
        let kernel = kernels.get(&self.driver, &device.handle, (name, SOURCE))?;
        if kernels::group(&kernel, device, [GROUP, 1])? != [GROUP, 1] {
            return Err(Stop::Declined);
        }
        let began = Instant::now();
        let done = self.driver.launch(&mut kernel.lock(), arguments, items, [GROUP, 1], None)?;
        self.watch(began, [done]);
        Ok(())
    }

    /// Has the next download check these kernels.
    pub fn watch(&self, began: Instant, kernels: impl IntoIterator<Item = Done>) {
        self.running.borrow_mut().extend(kernels.into_iter().map(|done| (began, done)));
    }

    /// Turns the first so many values in [`SUMS`] into running sums.
    pub fn sum(&self, mut count: usize) -> Result<(), Stop> {
        let mut start = 0;
        loop {
            self.run("sum_groups", [count, 1], &[self.buffer(SUMS), int(start), int(count)])?;
            if count <= GROUP {
                return Ok(());
            }
            start += count;
            count = count.div_ceil(GROUP);
        }
    }

    fn await_upload(&mut self, turn: usize) -> Result<(), Fault> {
        if let Some(began) = self.sent[turn].take() {
            self.slot.outbound[turn].settle()?;
            self.record(Phase::Upload, began, self.slot.outbound[turn].transfer());
        }
        Ok(())
    }

    /// Records nothing where the driver has no times to give.
    fn record(&self, phase: Phase, began: Instant, done: Option<&Done>) -> Option<()> {
        let ((trace, rect), done) = self.trace.zip(done)?;
        let queued = done.profiling_command_queued().ok()?;
        let on_host = |nanoseconds: u64| began + Duration::from_nanos(nanoseconds.saturating_sub(queued));
        let time = on_host(done.profiling_command_start().ok()?)..on_host(done.profiling_command_end().ok()?);
        trace.record_on_device(phase, rect, time);
        Some(())
    }
}

/// The room that the running sums of so many values take, with all their levels.
pub(super) fn sums_bytes(count: usize) -> usize {
    16 * (count + count / (GROUP - 1) + 8)
}
