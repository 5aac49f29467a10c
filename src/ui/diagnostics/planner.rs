//! The tile plan that an export of the open picture would follow, kept up to date for the engine panel.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use egui::Context;

use crate::backend::{Backends, Choice};
use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::codec::Format;
use crate::job::{Job, Resources};
use crate::preview::Document;
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::ui::devices::Devices;
use crate::ui::editor::state::Editor;
use crate::ui::export::queue::EXPORT_MEMORY;
use crate::ui::kit::Task;

/// Of the last stage, which makes the output.
pub(crate) struct ExportPlan {
    pub device: String,
    /// Why that device.
    pub reason: String,
    pub band_rows: usize,
    pub tile: Size,
    pub tiles: usize,
    pub largest_buffer: usize,
}

#[derive(Default)]
pub(crate) struct ExportPlanner {
    pub plan: Option<ExportPlan>,
    /// Why there is none.
    pub problem: Option<Error>,
    asked: Option<(Weak<Document>, PlanInputs)>,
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
    pub(crate) fn poll(&mut self, ctx: &Context, editor: &Editor, devices: &Devices, scratch: PathBuf) {
        if let Some(plan) = Task::finished(&mut self.task) {
            (self.problem, self.plan) = (plan.as_ref().err().cloned(), plan.ok());
        }
        let (document, form) = (editor.document.clone(), editor.next_export());
        let recipe = form.recipe(editor.steps().cloned());
        let inputs = PlanInputs { recipe, format: form.format(), choice: devices.choice, scratch };
        let is_current = self
            .asked
            .as_ref()
            .is_some_and(|(of, asked)| of.ptr_eq(&Arc::downgrade(&document)) && *asked == inputs);
        if !is_current && self.task.is_none() {
            self.asked = Some((Arc::downgrade(&document), inputs.clone()));
            let backends = devices.backends.clone();
            self.task = Some(Task::spawn(ctx, move || plan(&document, inputs, &backends)));
        }
    }
}

fn plan(document: &Document, inputs: PlanInputs, backends: &Arc<Backends>) -> Result<ExportPlan> {
    let PlanInputs { recipe, format, choice, scratch } = inputs;
    let recipe = recipe?;
    let job = Job { picture: &document.picture, recipe: &recipe };
    let workspace = Workspace { memory: EXPORT_MEMORY, scratch, ..Workspace::default() };
    let mut plan = job.plan(format?, &Resources::new(backends.clone(), choice, workspace))?;
    let planned = plan.stages.pop().and_then(|stage| Some((stage.band_rows, stage.tiles?)));
    let (band_rows, tiles) = planned.ok_or_else(|| Error::failed("the device is too small"))?;
    Ok(ExportPlan {
        device: plan.device,
        reason: plan.reason,
        band_rows,
        tile: tiles.size,
        tiles: tiles.count,
        largest_buffer: tiles.largest_buffer_bytes,
    })
}
