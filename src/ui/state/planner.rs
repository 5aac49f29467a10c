//! The tile plan that an export of the open picture would follow, kept up to date for the engine panel.

use std::sync::{Arc, Weak};

use egui::Context;

use super::devices::Devices;
use super::editor::Editor;
use super::exports::EXPORT_MEMORY;
use crate::backend::{Backends, Choice};
use crate::codec::FORMATS;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::job::Job;
use crate::preview::Document;
use crate::raster::Workspace;
use crate::recipe::Recipe;
use crate::ui::kit::Task;

/// Of the last stage, which makes the output.
pub(crate) struct Plan {
    pub device: String,
    /// Why that device.
    pub reason: String,
    pub band_rows: usize,
    pub tile: Size,
    pub tiles: usize,
    pub largest_buffer: usize,
}

#[derive(Default)]
pub(crate) struct Planner {
    pub plan: Option<Plan>,
    asked: Option<(Weak<Document>, Recipe, Choice)>,
    task: Option<Task<Plan>>,
}

impl Planner {
    pub(super) fn poll(&mut self, ctx: &Context, editor: &Editor, devices: &Devices) {
        if let Some(plan) = Task::finished(&mut self.task) {
            self.plan = plan.ok();
        }
        let (document, recipe, choice) = (editor.document.clone(), editor.recipe(), devices.choice);
        let is_current = self.asked.as_ref().is_some_and(|(of, steps, on)| {
            of.ptr_eq(&Arc::downgrade(&document)) && (steps, *on) == (&recipe, choice)
        });
        if !is_current && self.task.is_none() {
            self.asked = Some((Arc::downgrade(&document), recipe.clone(), choice));
            let backends = devices.backends.clone();
            self.task = Some(Task::spawn(ctx, move || plan(&document, &recipe, &backends, choice)));
        }
    }
}

fn plan(document: &Document, recipe: &Recipe, backends: &Backends, choice: Choice) -> Result<Plan> {
    let job = Job { picture: &document.picture, recipe, assume_profile: None };
    let pipeline = job.outline(FORMATS[0])?.pipeline;
    let decision = backends.decide(choice, &pipeline, 1, rayon::current_num_threads())?;
    let device = decision.backend.name();
    let workspace = Workspace { memory: EXPORT_MEMORY, ..Workspace::default() };
    let last = job.plan(&pipeline, &Engine::new(decision.backend), &workspace).pop();
    let planned = last.and_then(|stage| Some((stage.bands.rows, stage.tiles?)));
    let (band_rows, tiles) = planned.ok_or_else(|| Error::failed("the device is too small"))?;
    let Size { width, height } = pipeline.output().size;
    let down = height / band_rows * band_rows.div_ceil(tiles.tile.height)
        + (height % band_rows).div_ceil(tiles.tile.height);
    Ok(Plan {
        device,
        reason: decision.reason,
        band_rows,
        tile: tiles.tile,
        tiles: width.div_ceil(tiles.tile.width) * down,
        largest_buffer: tiles.buffers.largest(),
    })
}
