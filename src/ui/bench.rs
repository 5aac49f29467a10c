//! Measures the interface thread's own work for a frame while an export runs.
//!
//! The real window is run without a display, at 1920 × 1080 and 60 frames a second, with the
//! pointer moving over the picture. A frame's time covers polling, layout and tessellation.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Context, Event, RawInput, Rect, pos2};
use serde::Serialize;

use super::app::state::App;
use super::export::job::IfTaken;
use super::messages::notices::Severity;
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::preview::temporary_sample;
use crate::recipe::Recipe;
use crate::storage::folders::Folders;

const FRAME: Duration = Duration::from_micros(16_667);
const RECIPE: &str = include_str!("../../assets/bench-recipe.toml");

#[derive(Debug, Serialize)]
pub(crate) struct FrameTimes {
    pub frames: usize,
    pub median_ms: f64,
    /// All but one frame in twenty were quicker. The clock runs on while the export has the core.
    pub p95_ms: f64,
}

struct Headless {
    ctx: Context,
    app: App,
    started: Instant,
}

impl Headless {
    /// Runs frames until `is_done`, and returns how long each took.
    fn run_until(&mut self, is_done: impl Fn(&App) -> bool) -> Result<Vec<Duration>> {
        let mut times = Vec::new();
        while !is_done(&self.app) {
            if let Some(notice) =
                self.app.notices.all().iter().find(|notice| notice.severity == Severity::Error)
            {
                return Err(Error::new(Kind::Io, &notice.detail).at(&notice.title));
            }
            let input = RawInput {
                screen_rect: Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1920.0, 1080.0))),
                time: Some(self.started.elapsed().as_secs_f64()),
                events: vec![Event::PointerMoved(pos2(400.0 + (times.len() % 800) as f32, 500.0))],
                ..RawInput::default()
            };
            let began = Instant::now();
            let mut output = self.ctx.run_ui(input, |ui| {
                self.app.poll();
                self.app.draw(ui);
            });
            std::hint::black_box(
                self.ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point),
            );
            times.push(began.elapsed());
            output.drop_without_applying_deltas();
            std::thread::sleep(FRAME.saturating_sub(began.elapsed()));
        }
        Ok(times)
    }
}

/// Exports a sample of this size with four steps, in a temporary folder under `scratch`.
pub(crate) fn bench(size: Size, scratch: &Path) -> Result<FrameTimes> {
    let (temporary, picture) = temporary_sample(size, scratch)?;
    let folder = temporary.path();
    let ctx = Context::default();
    let mut app = App::new(&ctx, Folders::within(folder), None, Control::new())?;
    app.opener.open_paths(vec![picture]);
    let mut window = Headless { ctx, app, started: Instant::now() };
    window
        .run_until(|app| app.pictures.editor().is_some_and(|editor| editor.document.outcome().is_some()))?;

    let open = window.app.pictures.current.as_mut().expect("the picture has just loaded");
    for step in Recipe::parse(RECIPE, folder)?.steps {
        open.editor.add(step)?;
    }
    window.app.exports.add(&window.ctx, open.export.job(&open.editor, IfTaken::Ask)?);
    let mut times = window.run_until(|app| app.exports.last().is_some())?;
    times.sort();
    let at = |percent: usize| (times[(times.len() - 1) * percent / 100].as_secs_f64() * 1e5).round() / 100.0;
    Ok(FrameTimes { frames: times.len(), median_ms: at(50), p95_ms: at(95) })
}
