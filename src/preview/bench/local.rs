//! Times the brush and the heal tool on a picture that has many strokes and spots, and its export.

use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;
use serde::Serialize;

use super::watched::{Watched, median};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::filters::masks::brush;
use crate::filters::{Length, MaskShape, Position, Spot, Step, exposure, heal};
use crate::job::{Job, Resources};
use crate::preview::frame::Request;
use crate::preview::scene::Scene;
use crate::recipe::Recipe;

const STROKES: usize = 200;
const POINTS_IN_A_STROKE: usize = 30;
const SPOTS_IN_VIEW: usize = 500;
const SPOTS_EXPORTED: usize = 1000;
/// The tools' usual radius, as a share of the view's width. It is also the step from point to point.
const RADIUS: f64 = 0.015;
/// The same in pixels for the exported spots, as they would be made at 100%.
const EXPORTED_RADIUS: f64 = 29.0;
const CLICKS: usize = 15;
const EXPORTS: usize = 3;

/// Medians, until the whole view is at full detail. All the earlier strokes or spots are in view.
#[derive(Debug, Serialize)]
pub(crate) struct ToolTimes {
    /// `fit` or `100%`.
    pub view: &'static str,
    pub brush_move_ms: f64,
    /// The search for its source is included.
    pub heal_click_ms: f64,
}

/// Medians of a heal step and an exposure, from the sample's file to a TIFF with the default settings.
#[derive(Debug, Default, Serialize)]
pub(crate) struct ExportTimes {
    pub without_spots_or_strokes_ms: f64,
    /// Each spot has its source, as the window saves it.
    pub with_them_ms: f64,
    /// The export must find the sources too.
    pub with_spots_that_lack_sources_ms: f64,
}

fn anywhere_in(area: Rect, random: &mut Rng) -> [f64; 2] {
    [random.usize(area.columns()) as f64, random.usize(area.rows()) as f64]
}

/// A line that wanders from somewhere in `area`, and turns back at its edges.
fn wandering(area: Rect, random: &mut Rng) -> Vec<Position> {
    let ([mut x, mut y], mut angle) = (anywhere_in(area, random), random.f64() * std::f64::consts::TAU);
    let step = RADIUS * area.width as f64;
    let next = || {
        let is_inside = area.columns().contains(&(x as usize)) && area.rows().contains(&(y as usize));
        angle += if is_inside { random.f64() - 0.5 } else { 1.5 };
        (x, y) = (x + step * angle.cos(), y + step * angle.sin());
        Position::at([x, y])
    };
    std::iter::repeat_with(next).take(POINTS_IN_A_STROKE).collect()
}

fn stroke(points: &[Position], area: Rect) -> MaskShape {
    let mut shape = MaskShape::new(&brush::SHAPE);
    shape.put(&brush::POINTS, points.into());
    shape.put(&brush::RADIUS, Length::Pixels(RADIUS * area.width as f64));
    shape
}

/// An exposure with this many strokes in `area`.
fn painted(count: usize, area: Rect, random: &mut Rng) -> Result<Step> {
    let mut step = Step::new(&exposure::FILTER);
    step.put(&exposure::STOPS, -0.7);
    step.mask_mut()?.extend((0..count).map(|_| stroke(&wandering(area, random), area)));
    Ok(step)
}

fn spot(area: Rect, radius: f64, random: &mut Rng) -> Spot {
    heal::spot(Arc::new([Position::at(anywhere_in(area, random))]), Length::Pixels(radius))
}

/// A heal step with this many spots in `area`.
fn healed(count: usize, area: Rect, radius: f64, random: &mut Rng) -> Step {
    let mut step = Step::new(&heal::FILTER);
    step.spots_mut().extend((0..count).map(|_| spot(area, radius, random)));
    step
}

pub(super) fn time_tools(watched: &Watched, request: &Request, view: &'static str) -> Result<ToolTimes> {
    let (mut request, random) = (request.clone(), &mut Rng::with_seed(1));
    let area = request.viewport.visible(request.document.picture.shape.size);
    let mut show = |step: &Step| {
        request.look.steps = vec![step.clone()];
        watched.show(&request).map(|(_, frame)| frame.scene.clone())
    };

    let (before, path, mut moves) = (painted(STROKES, area, random)?, wandering(area, random), Vec::new());
    show(&before)?;
    for count in 1..=path.len() {
        let (mut step, moved) = (before.clone(), Instant::now());
        step.add_to_mask(stroke(&path[..count], area))?;
        show(&step)?;
        moves.push(moved.elapsed());
    }

    let radius = RADIUS * area.width as f64;
    let (mut step, mut clicks) = (healed(SPOTS_IN_VIEW, area, radius, random), Vec::new());
    let mut scene = show(&step)?;
    for _ in 0..CLICKS {
        let (mut spot, clicked) = (spot(area, radius, random), Instant::now());
        if let Some(source) = scene.source_for(0, &spot)? {
            spot.put(&heal::SOURCE, source);
        }
        step.spots_mut().push(spot);
        scene = show(&step)?;
        clicks.push(clicked.elapsed());
    }
    Ok(ToolTimes { view, brush_move_ms: median(moves), heal_click_ms: median(clicks) })
}

/// The exports take turns, so that all meet the disk in the same state.
pub(super) fn time_exports(scene: &Scene, resources: &Resources) -> Result<ExportTimes> {
    let picture = &*scene.document.picture;
    let (area, random) = (picture.shape.size.rect(), &mut Rng::with_seed(2));
    let output = picture.path.with_file_name("export.tif");
    let searching =
        vec![healed(SPOTS_EXPORTED, area, EXPORTED_RADIUS, random), painted(STROKES, area, random)?];
    let mut as_saved = searching.clone();
    for spot in as_saved[0].spots_mut() {
        if let Some(source) = scene.source_for(0, spot)? {
            spot.put(&heal::SOURCE, source);
        }
    }
    let plain = vec![Step::new(&heal::FILTER), painted(0, area, random)?];
    let recipes = [plain, as_saved, searching].map(|steps| Recipe { steps, ..Recipe::default() });
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..EXPORTS {
        for (times, recipe) in times.iter_mut().zip(&recipes) {
            let started = Instant::now();
            Job { picture, recipe }.save(&output, false, resources)?;
            times.push(started.elapsed());
            std::fs::remove_file(&output)?;
        }
    }
    let [without_spots_or_strokes_ms, with_them_ms, with_spots_that_lack_sources_ms] = times.map(median);
    Ok(ExportTimes { without_spots_or_strokes_ms, with_them_ms, with_spots_that_lack_sources_ms })
}
