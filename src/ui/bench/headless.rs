//! The window at 1920 × 1080 and 60 frames a second. A frame's time covers polling, layout and tessellation.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Context, Event, RawInput, Rect, pos2};

use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::storage::folders::Folders;
use crate::ui::app::state::App;
use crate::ui::messages::notices::Severity;

const FRAME: Duration = Duration::from_micros(16_667);

pub(super) struct Headless {
    pub app: App,
    started: Instant,
    last_frame: Instant,
}

impl Headless {
    /// It keeps its settings and edits within `folder`.
    pub fn new(folder: &Path) -> Result<Self> {
        let app = App::new(&Context::default(), Folders::within(folder), None, Control::new())?;
        Ok(Self { app, started: Instant::now(), last_frame: Instant::now() })
    }

    /// Runs frames, with the pointer moving over the picture, until `is_done`. Returns how long each took.
    pub fn run_until(&mut self, is_done: impl Fn(&App) -> bool) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        while !is_done(&self.app) {
            times.push(
                self.frame(vec![Event::PointerMoved(pos2(400.0 + (times.len() % 800) as f32, 500.0))])?,
            );
        }
        Ok(times)
    }

    pub fn frame(&mut self, events: Vec<Event>) -> Result<Duration> {
        if let Some(notice) = self.app.notices.all().iter().find(|notice| notice.severity == Severity::Error)
        {
            return Err(Error::new(Kind::Io, &notice.detail).at(&notice.title));
        }
        std::thread::sleep(FRAME.saturating_sub(self.last_frame.elapsed()));
        let input = RawInput {
            screen_rect: Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1920.0, 1080.0))),
            time: Some(self.started.elapsed().as_secs_f64()),
            events,
            ..RawInput::default()
        };
        self.last_frame = Instant::now();
        let ctx = self.app.ctx.clone();
        let mut output = ctx.run_ui(input, |ui| {
            self.app.poll();
            self.app.draw(ui);
        });
        std::hint::black_box(ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point));
        let time = self.last_frame.elapsed();
        output.drop_without_applying_deltas();
        Ok(time)
    }
}

pub(super) fn percentile_ms(mut times: Vec<Duration>, percent: usize) -> f64 {
    times.sort();
    (times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e5).round() / 100.0
}
