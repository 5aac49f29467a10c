//! A timeline of what each stage of a job did, all on one clock.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::json;

use super::geometry::Rect;

/// Later spans are dropped, so that a trace's memory does not grow with the picture.
const MOST_SPANS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Decode,
    Upload,
    Kernel,
    Download,
    Encode,
}

impl Phase {
    pub const ALL: [Self; 5] = [Self::Decode, Self::Upload, Self::Kernel, Self::Download, Self::Encode];

    pub fn name(self) -> &'static str {
        match self {
            Self::Decode => "decode",
            Self::Upload => "upload",
            Self::Kernel => "kernel",
            Self::Download => "download",
            Self::Encode => "encode",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub phase: Phase,
    /// Its start and end, counted from when the trace began.
    pub time: Range<Duration>,
    pub rect: Rect,
    /// Tells the host's threads apart. It is 0 on a device's queue.
    pub thread: u64,
}

#[derive(Debug)]
pub(crate) struct Trace {
    began: Instant,
    spans: Mutex<Vec<Span>>,
}

impl Default for Trace {
    fn default() -> Self {
        Self { began: Instant::now(), spans: Mutex::default() }
    }
}

impl Trace {
    /// Runs `work`, and records it if there is a trace.
    pub fn time<T>(trace: Option<&Self>, phase: Phase, rect: Rect, work: impl FnOnce() -> T) -> T {
        let Some(trace) = trace else { return work() };
        let start = Instant::now();
        let result = work();
        let thread = BuildHasherDefault::<DefaultHasher>::default().hash_one(std::thread::current().id());
        trace.push(phase, rect, start..Instant::now(), thread);
        result
    }

    pub fn record_on_device(&self, phase: Phase, rect: Rect, time: Range<Instant>) {
        self.push(phase, rect, time, 0);
    }

    pub fn spans(&self) -> Vec<Span> {
        self.spans.lock().clone()
    }

    /// Chrome's trace format, with a track for each phase on each thread.
    pub fn to_json(&self) -> serde_json::Value {
        let mut tracks = Vec::new();
        let mut events = Vec::new();
        for Span { phase, time, rect, thread } in self.spans() {
            let track = tracks.iter().position(|&known| known == (phase, thread)).unwrap_or(tracks.len());
            let id = 1000 * (phase as usize + 1) + track;
            if track == tracks.len() {
                tracks.push((phase, thread));
                let args = json!({"name": phase.name()});
                events.push(json!({"ph": "M", "name": "thread_name", "pid": 1, "tid": id, "args": args}));
            }
            let micros = |time: Duration| time.as_nanos() as f64 / 1000.0;
            events.push(json!({
                "ph": "X", "name": phase.name(), "cat": phase.name(), "pid": 1, "tid": id,
                "ts": micros(time.start), "dur": micros(time.end.saturating_sub(time.start)),
                "args": {"x": rect.x, "y": rect.y, "width": rect.width, "height": rect.height},
            }));
        }
        json!({"traceEvents": events, "displayTimeUnit": "ms"})
    }

    fn push(&self, phase: Phase, rect: Rect, time: Range<Instant>, thread: u64) {
        let mut spans = self.spans.lock();
        if spans.len() < MOST_SPANS {
            spans.push(Span { phase, time: time.start - self.began..time.end - self.began, rect, thread });
        }
    }
}
