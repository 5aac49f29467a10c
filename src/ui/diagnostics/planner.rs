//! The tile plan that an export of the open picture would follow, kept up to date for the engine panel.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use egui::Context;

use crate::backend::Choice;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::Size;
use crate::codec::Format;
use crate::job::{Job, Resources, StageSummary};
use crate::preview::Document;
use crate::recipe::Recipe;
use crate::ui::devices::state::Devices;
use crate::ui::editor::state::Editor;
use crate::ui::export::form::ExportForm;
use crate::ui::kit::Task;

/// The plan of an export's last stage, which makes the output.
pub(crate) struct ExportPlan {
    pub device: String,
    /// Why that device was chosen.
    pub reason: String,
    pub band_rows: usize,
    pub tile: Size,
    pub tiles: usize,
    pub largest_buffer: usize,
}

#[derive(Default)]
pub(super) struct ExportPlanner {
    latest: Option<Result<ExportPlan>>,
    asked_document: Weak<Document>,
    asked_inputs: Option<PlanInputs>,
    task: Option<Task<ExportPlan>>,
}

/// All that a plan depends on, but for the picture.
#[derive(Clone, PartialEq)]
struct PlanInputs {
    recipe: Result<Recipe>,
    format: Result<&'static Format>,
    choice: Choice,
    scratch: PathBuf,
}

impl ExportPlanner {
    /// The plan, or why there is none.
    pub fn latest(&self) -> Option<&Result<ExportPlan>> {
        self.latest.as_ref()
    }

    pub fn poll(
        &mut self,
        ctx: &Context,
        editor: &Editor,
        form: &ExportForm,
        devices: &Devices,
        scratch: &Path,
    ) {
        if let Some(plan) = Task::finished(&mut self.task) {
            self.latest = Some(plan);
        }
        let inputs = PlanInputs {
            recipe: form.recipe(editor),
            format: form.format(),
            choice: devices.choice(),
            scratch: scratch.to_owned(),
        };
        let is_current = self.asked_document.as_ptr() == Arc::as_ptr(&editor.document)
            && self.asked_inputs.as_ref() == Some(&inputs);
        if !is_current && self.task.is_none() {
            self.asked_document = Arc::downgrade(&editor.document);
            self.asked_inputs = Some(inputs.clone());
            let document = editor.document.clone();
            let resources = devices.resources(scratch);
            self.task = Some(Task::spawn(ctx, move || plan(&document, inputs, &resources)));
        }
    }
}

fn plan(document: &Document, inputs: PlanInputs, resources: &Resources) -> Result<ExportPlan> {
    let job = Job { picture: &document.picture, recipe: &inputs.recipe? };
    let mut plan = job.plan(inputs.format?, resources)?;
    let Some(StageSummary { band_rows, tiles: Some(tiles), .. }) = plan.stages.pop() else {
        return Err(Error::new(Kind::Device, "the device is too small"));
    };
    Ok(ExportPlan {
        device: plan.device,
        reason: plan.reason,
        band_rows,
        tile: tiles.size,
        tiles: tiles.count,
        largest_buffer: tiles.largest_buffer_bytes,
    })
}
