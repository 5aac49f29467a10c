//! What the engine asks of a backend.

use std::collections::VecDeque;

use parking_lot::Mutex;

use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::trace::Trace;
use crate::plan::{Limits, Pipeline, Stage, TilePlan};
use crate::raster::coded::CodedSink;
use crate::raster::{Rows, RowsMut, Sink, Source};

pub(crate) trait Backend: Send + Sync {
    /// The OpenCL device's index in [`super::devices`], or `None` for the CPU.
    fn device(&self) -> Option<usize>;

    fn name(&self) -> String;

    /// With this many threads feeding it, and this much host memory for its own buffers.
    fn limits(&self, threads: usize, host_memory: usize) -> Limits;

    /// Builds what a stage needs, once for all its tiles.
    fn prepare<'a>(&self, stage: &'a Stage, plan: &TilePlan) -> Result<Box<dyn Runner + 'a>, Fault>;

    /// Whether it takes whole jobs, and decodes and encodes their JPEG data.
    fn codes_jpeg(&self) -> bool {
        false
    }

    /// Prepares to keep each band on the device through all the stages. `None` if it cannot be done so.
    fn prepare_job<'a>(&self, _job: DeviceJob<'a>) -> Option<Box<dyn BandRunner + 'a>> {
        None
    }

    /// Hears how long a thread of the host took to encode so many bytes of pixels as JPEG.
    fn note_jpeg_speed(&self, _bytes: usize, _seconds: f64) {}

    /// The most that has been allocated on the device so far.
    fn usage(&self) -> Usage {
        Usage::default()
    }
}

pub(crate) trait Runner: Send + Sync {
    /// Takes tiles from the queue until it is empty or the job is cancelled. Several threads may do
    /// so at once. After a fault, the tiles that were taken but not finished are back in the queue.
    fn run(&self, tiles: &TileQueue, control: &Control, trace: Option<&Trace>) -> Result<(), Fault>;
}

/// A job that has little to bring back from a device.
pub(crate) struct DeviceJob<'a> {
    pub pipeline: &'a Pipeline,
    pub source: &'a dyn Source,
    pub sink: DeviceSink<'a>,
    pub threads: usize,
    /// The budget on the host.
    pub memory: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum DeviceSink<'a> {
    Coded(&'a dyn CodedSink),
    /// Its bands may start at any row.
    Pixels(&'a dyn Sink),
}

/// Takes each band of a [`DeviceJob`] from the source to the sink.
pub(crate) trait BandRunner: Sync {
    fn bands(&self) -> usize;

    /// How many may be run at once.
    fn lanes(&self) -> usize;

    /// An error of `Kind::Device` means that the output must be begun again, from pixels.
    fn run(&self, band: usize, control: &Control, trace: Option<&Trace>) -> Result<()>;
}

pub(crate) struct Tile<'a> {
    /// For each of the stage's inputs, rows that cover what it needs for `output`.
    pub inputs: &'a [Rows<'a>],
    pub output: RowsMut<'a>,
}

pub(crate) struct TileQueue<'a>(Mutex<VecDeque<Tile<'a>>>);

impl<'a> TileQueue<'a> {
    pub fn new(tiles: impl IntoIterator<Item = Tile<'a>>) -> Self {
        Self(Mutex::new(tiles.into_iter().collect()))
    }

    pub fn take(&self, control: &Control) -> Option<Tile<'a>> {
        control.check().ok().and_then(|()| self.0.lock().pop_front())
    }

    pub fn put_back(&self, tile: Tile<'a>) {
        self.0.lock().push_front(tile);
    }

    pub fn into_remaining(self) -> Vec<Tile<'a>> {
        self.0.into_inner().into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    /// A smaller plan may work.
    OutOfMemory,
    /// The device is of no more use to this job, for this reason.
    Lost(String),
}

impl Fault {
    pub fn describe(&self, device: &str) -> String {
        match self {
            Self::OutOfMemory => format!("{device} ran out of memory"),
            Self::Lost(cause) => format!("{device} failed ({cause})"),
        }
    }
}

/// The user's own limits on a device. Sizes are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Caps {
    pub max_alloc: Option<usize>,
    pub device_memory: Option<usize>,
    /// Whether it decodes and encodes JPEG. By default only a GPU does.
    pub codes_jpeg: Option<bool>,
    /// Whether tiles are copied to buffers of its own even if it shares the host's memory.
    pub always_stages: bool,
}

impl Caps {
    pub(super) fn codes_jpeg(self, is_gpu: bool) -> bool {
        self.codes_jpeg.unwrap_or(is_gpu)
    }
}

/// Counted where the allocations are made, pinned ones included. A slot counts as if it had staging buffers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Usage {
    pub largest_buffer: usize,
    pub peak_total: usize,
}
