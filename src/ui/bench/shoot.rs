//! Measures going through a folder of 10,000 JPEGs of 24 megapixels.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{Event, Modifiers, MouseWheelUnit, TouchPhase, pos2, vec2};
use serde::Serialize;

use super::headless::{Headless, percentile_ms};
use crate::base::error::{InFile, Result};
use crate::base::geometry::Size;
use crate::codec;
use crate::job::{Job, Resources};
use crate::preview::temporary_sample;
use crate::recipe::Recipe;
use crate::ui::app::state::App;
use crate::ui::command::Command;
use crate::ui::request::AppRequest;

const PICTURES: usize = 10_000;
const KEY_PRESSES: usize = 9;
const SCROLLED_FRAMES: usize = 600;

#[derive(Debug, Serialize)]
pub(crate) struct ShootTimes {
    /// From asking for the folder's first picture, with nothing cached.
    first_thumbnail_ms: f64,
    /// The median, from the key to a sharp frame, after a pause on each picture.
    next_picture_ms: f64,
    /// The interface thread's work for all but one frame in twenty.
    scrolling_p95_ms: f64,
    /// Resident memory after that, beyond what the same picture took alone in its folder.
    added_mib: f64,
}

pub(crate) fn bench_shoot(resources: &Resources) -> Result<ShootTimes> {
    let (temporary, sample) = temporary_sample(Size::new(6000, 4000), &resources.workspace.scratch)?;
    let [alone, many] = ["alone", "many"].map(|name| temporary.path().join(name));
    let name = |number: usize| many.join(format!("{number}.jpg"));
    for folder in [&alone, &many] {
        std::fs::create_dir(folder).in_file(folder)?;
    }
    let first = alone.join("a.jpg");
    Job { picture: &codec::open(&sample, None)?, recipe: &Recipe::default() }
        .save(&first, false, resources)?;
    for number in 0..PICTURES {
        std::fs::hard_link(&first, name(number)).in_file(&many)?;
    }

    let mut window = Headless::new(temporary.path())?;
    window.app.opener.open_paths(vec![first.clone()]);
    window.run_until(|app| is_sharp(app, &first))?;
    let memory_alone = resident_mib()?;
    window.app.dispatch(AppRequest::Command(Command::ClosePicture));

    let asked = Instant::now();
    window.app.opener.open_paths(vec![name(0)]);
    window.run_until(|app| app.strip.thumbnails.get(&name(0)).is_some())?;
    let first_thumbnail = asked.elapsed();

    let mut waits = Vec::new();
    for number in 1..=KEY_PRESSES {
        window.run_until(|app| app.opener.is_ahead_loaded())?;
        let pressed = Instant::now();
        window.app.dispatch(AppRequest::Command(Command::Next));
        window.run_until(|app| is_sharp(app, &name(number)))?;
        waits.push(pressed.elapsed());
    }

    // Slowly at first, so that thumbnails are made, and then right through the folder.
    let scroll = |frame: usize| {
        let delta = vec2(if frame < SCROLLED_FRAMES / 2 { -10.0 } else { -3600.0 }, 0.0);
        let wheel = Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta,
            modifiers: Modifiers::NONE,
            phase: TouchPhase::Move,
            source: egui::MouseWheelSource::Trackpad,
        };
        window.frame(vec![Event::PointerMoved(pos2(600.0, 1000.0)), wheel])
    };
    let frames: Vec<Duration> = (0..SCROLLED_FRAMES).map(scroll).collect::<Result<_>>()?;
    Ok(ShootTimes {
        first_thumbnail_ms: percentile_ms(vec![first_thumbnail], 50),
        next_picture_ms: percentile_ms(waits, 50),
        scrolling_p95_ms: percentile_ms(frames, 95),
        added_mib: (resident_mib()? - memory_alone).round(),
    })
}

fn is_sharp(app: &App, path: &Path) -> bool {
    let editor = app.pictures.editor().filter(|editor| editor.path() == path && editor.outcome().is_some());
    editor.and_then(|editor| editor.frame.as_ref()).is_some_and(|frame| frame.is_final())
}

fn resident_mib() -> Result<f64> {
    crate::system::return_free_memory();
    let mut system = sysinfo::System::new().map_err(|error| std::io::Error::other(error.to_string()))?;
    let pid = sysinfo::Pid::from_u32(std::process::id());
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[pid]), false);
    let process =
        system.process(pid).ok_or_else(|| std::io::Error::other("its memory cannot be measured"))?;
    Ok(process.memory() as f64 / f64::from(1 << 20))
}
