//! Measures the interface thread's own work for a frame while an export runs.

use std::path::Path;

use serde::Serialize;

use super::headless::{Headless, percentile_ms};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::preview::temporary_sample;
use crate::recipe::Recipe;
use crate::ui::export::job::IfTaken;

const RECIPE: &str = include_str!("../../../assets/bench-recipe.toml");

#[derive(Debug, Serialize)]
pub(crate) struct FrameTimes {
    pub frames: usize,
    pub median_ms: f64,
    /// All but one frame in twenty were quicker. The clock runs on while the export has the core.
    pub p95_ms: f64,
}

/// Exports a sample of this size with four steps, in a temporary folder under `scratch`.
pub(crate) fn bench(size: Size, scratch: &Path) -> Result<FrameTimes> {
    let (temporary, picture) = temporary_sample(size, scratch)?;
    let mut window = Headless::new(temporary.path())?;
    window.app.opener.open_paths(vec![picture]);
    window
        .run_until(|app| app.pictures.editor().is_some_and(|editor| editor.document.outcome().is_some()))?;

    let open = window.app.pictures.current.as_mut().expect("the picture has just loaded");
    for step in Recipe::parse(RECIPE, temporary.path())?.steps {
        open.editor.add(step)?;
    }
    window.app.exports.add(&window.app.ctx, open.export.job(&open.editor, IfTaken::Ask)?);
    let times = window.run_until(|app| app.exports.last().is_some())?;
    Ok(FrameTimes {
        frames: times.len(),
        median_ms: percentile_ms(times.clone(), 50),
        p95_ms: percentile_ms(times, 95),
    })
}
