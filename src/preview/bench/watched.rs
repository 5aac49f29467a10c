//! Waits for a preview's frames, and times them.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::base::error::{Error, Kind, Result};
use crate::preview::frame::{Frame, Request, Textures, TilePixels};
use crate::preview::worker::Preview;

/// Leaves tiles as they are.
struct InMemory;

impl Textures<TilePixels> for InMemory {
    fn upload(&self, tile: TilePixels) -> TilePixels {
        tile
    }
}

/// A preview whose frames are waited for, as a window never does.
pub(in crate::preview) struct Watched {
    preview: Preview<TilePixels>,
    woken: mpsc::Receiver<()>,
}

impl Watched {
    pub fn start() -> Result<Self> {
        let (wake, woken) = mpsc::channel();
        Ok(Self { preview: Preview::start(InMemory, move || wake.send(()).unwrap_or_default())?, woken })
    }

    /// Asks for a view. Returns when its first pixels came, and its final frame.
    pub fn show(&self, request: &Request) -> Result<(Instant, Arc<Frame<TilePixels>>)> {
        self.preview.show(Some(request.clone()));
        let mut first = None;
        loop {
            let silence = |_| Error::new(Kind::Internal, "the preview did not answer");
            self.woken.recv_timeout(Duration::from_secs(600)).map_err(silence)?;
            let failed_load = request.document.outcome().cloned().and_then(Result::err);
            if let Some(error) = self.preview.take_failure().or(failed_load) {
                return Err(error);
            }
            let Some(frame) = self.preview.take_frame().filter(|frame| *frame.request == *request) else {
                continue;
            };
            if !frame.after.detail.is_empty() {
                let first = *first.get_or_insert_with(Instant::now);
                if frame.is_final() {
                    return Ok((first, frame));
                }
            }
        }
    }
}

pub(super) fn milliseconds(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e4).round() / 10.0
}

/// In milliseconds.
pub(super) fn median(mut times: Vec<Duration>) -> f64 {
    let middle = times.len() / 2;
    milliseconds(*times.select_nth_unstable(middle).1)
}
