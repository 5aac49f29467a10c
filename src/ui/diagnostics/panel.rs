//! The engine panel: the device and its limits, the tile plan, and the last export's timeline.

use std::path::Path;

use egui::{Align, Context, Label, Rect, RichText, Ui, UiBuilder, vec2};

use super::planner::{ExportPlan, ExportPlanner};
use super::timeline_chart;
use crate::base::error::Result;
use crate::base::text::{bytes, grouped, printable};
use crate::preview::Route;
use crate::ui::devices::state::{CPU, Devices};
use crate::ui::editor::state::Editor;
use crate::ui::export::dialog::ExportDialog;
use crate::ui::export::job::FinishedExport;
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{
    file_name, icon_button, icons, labelled_switch, note, right_aligned, row, select, strong, weak,
};
use crate::ui::messages::wording;

const HEADING_HEIGHT: f32 = 24.0;
const FACT_HEIGHT: f32 = 17.0;

#[derive(Default)]
pub(crate) struct EnginePanel {
    is_open: bool,
    shows_tiles: bool,
    planner: ExportPlanner,
}

impl EnginePanel {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    pub fn toggle(&mut self) {
        self.is_open = !self.is_open;
    }

    /// The next export's plan, or why there is none.
    pub fn plan(&self) -> Option<&Result<ExportPlan>> {
        self.planner.latest()
    }

    /// The plan to draw over the picture, if that is switched on.
    pub fn plan_to_overlay(&self) -> Option<&ExportPlan> {
        self.plan()?.as_ref().ok().filter(|_| self.shows_tiles)
    }

    /// Keeps the plan up to date, while it is in sight.
    pub fn poll(
        &mut self,
        ctx: &Context,
        editor: &Editor,
        export: &ExportDialog,
        devices: &Devices,
        scratch: &Path,
    ) {
        if self.is_open || self.shows_tiles {
            self.planner.poll(ctx, editor, &export.form(editor), devices, scratch);
        }
    }

    /// `device_setting` is the name of the device that the user has chosen.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        devices: &Devices,
        device_setting: &mut Option<String>,
        editor: Option<&Editor>,
        last: Option<&FinishedExport>,
    ) {
        let whole = ui.max_rect().shrink2(vec2(0.0, space::M));
        let width = (whole.width() * 0.22).clamp(250.0, 320.0);
        let (left, rest) = whole.split_left_right_at_x(whole.left() + width);
        let (middle, right) = rest.split_left_right_at_x(rest.left() + width);
        for rect in [middle, right] {
            ui.painter().vline(rect.left(), rect.y_range(), (1.0, palette(ui).line));
        }
        let route = editor.and_then(|editor| Some(editor.frame.as_ref()?.route));
        column(ui, "device", left, |ui| device_column(ui, devices, device_setting, route));
        column(ui, "plan", middle, |ui| self.plan_column(ui, editor));
        column(ui, "last export", right, |ui| self.last_export_column(ui, last));
    }

    fn plan_column(&mut self, ui: &mut Ui, editor: Option<&Editor>) {
        row(ui, HEADING_HEIGHT, |ui| ui.label(strong("Tile plan")));
        match (self.planner.latest(), editor) {
            (Some(Ok(plan)), Some(editor)) => {
                plan_facts(ui, plan, editor);
                ui.add_space(2.0);
                labelled_switch(ui, "Show on the picture", &mut self.shows_tiles);
            }
            (Some(Err(problem)), Some(_)) => {
                note(ui, wording::cause(problem), palette(ui).bad);
            }
            _ => {
                note(ui, "Open a picture to see how an export would be cut into tiles.", palette(ui).weak);
            }
        }
    }

    fn last_export_column(&mut self, ui: &mut Ui, last: Option<&FinishedExport>) {
        row(ui, HEADING_HEIGHT, |ui| {
            ui.label(strong("Last export"));
            right_aligned(ui, |ui| {
                if ui.add(icon_button(icons::CLOSE, "Close the engine panel").icon_size(13.0)).clicked() {
                    self.is_open = false;
                    self.shows_tiles = false;
                }
                if let Some(FinishedExport { report, .. }) = last {
                    let name = file_name(&report.output);
                    let text =
                        weak(format!("{name}  ·  {} tiles on {}", grouped(report.tiles), report.device));
                    ui.with_layout(egui::Layout::left_to_right(Align::Center), |ui| {
                        ui.add(Label::new(text).truncate())
                    });
                }
            });
        });
        if let Some(last) = last {
            timeline_chart::show(ui, &last.timeline);
        } else {
            note(
                ui,
                "Export a picture to see its decoding, filtering and encoding overlap.",
                palette(ui).weak,
            );
        }
    }
}

fn column(ui: &mut Ui, name: &str, rect: Rect, contents: impl FnOnce(&mut Ui)) {
    ui.scope_builder(UiBuilder::new().id_salt(name).max_rect(rect.shrink2(vec2(space::L, 0.0))), |ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        contents(ui);
    });
}

fn fact(ui: &mut Ui, name: &str, value: &str) -> egui::Response {
    row(ui, FACT_HEIGHT, |ui| {
        ui.label(weak(name));
        right_aligned(ui, |ui| ui.add(Label::new(RichText::new(printable(value)).small()).truncate()))
    })
}

fn device_column(ui: &mut Ui, devices: &Devices, setting: &mut Option<String>, route: Option<Route>) {
    row(ui, HEADING_HEIGHT, |ui| ui.label(strong("Device")));
    let mut options =
        vec![(None, "Automatic".to_owned()), (Some(CPU.to_owned()), "CPU, without OpenCL".into())];
    for device in devices.all() {
        let name = devices.name_of(device);
        options.push((Some(name.clone()), name));
    }
    let is_offered = options.iter().any(|(option, _)| option == setting);
    let mut chosen = if is_offered { setting.clone() } else { None };
    if select(ui, "Device", &mut chosen, &options) {
        *setting = chosen;
        ui.request_repaint();
    }
    limits(ui, devices, route);
}

fn limits(ui: &mut Ui, devices: &Devices, route: Option<Route>) {
    let Some(device) = devices.preview_device() else {
        fact(ui, "Preview on", "CPU");
        fact(ui, "Threads", &rayon::current_num_threads().to_string());
        fact(
            ui,
            "OpenCL devices",
            &if devices.is_starting() { "Starting…".into() } else { devices.all().len().to_string() },
        );
        return;
    };
    if let Some(trouble) = devices.preview().trouble() {
        note(
            ui,
            wording::sentence(&format!("{trouble}, so the CPU stands in until it works again")),
            palette(ui).bad,
        );
        return;
    }
    fact(ui, "Preview on", &device.name);
    fact(ui, "Memory", &bytes(device.global_memory));
    fact(ui, "Largest allocation", &bytes(device.max_alloc));
    match devices.other_display() {
        Some(display) => note(
            ui,
            "The screen is on another GPU, so the preview crosses over through memory.",
            palette(ui).accent_text,
        )
        .on_hover_text(printable(display)),
        None => route_fact(ui, route),
    };
}

fn route_fact(ui: &mut Ui, route: Option<Route>) -> egui::Response {
    let text = route.map_or("—".into(), |Route { is_direct, copied }| {
        let way = if is_direct { "Direct" } else { "Through memory" };
        let amount = if copied == 0 { "nothing".into() } else { bytes(copied) };
        format!("{way}, {amount} copied")
    });
    fact(ui, "To the screen", &text).on_hover_text(
        "A GPU that shares buffers with OpenGL draws the preview directly. The figure is the pixels that the last change moved through the computer's memory.",
    )
}

fn plan_facts(ui: &mut Ui, plan: &ExportPlan, editor: &Editor) {
    fact(ui, "Export on", &plan.device).on_hover_text(wording::sentence(&plan.reason));
    fact(ui, "Bands", &format!("{} rows", grouped(plan.band_rows)));
    fact(ui, "Tiles", &format!("{}, each {}", grouped(plan.tiles), plan.tile));
    fact(ui, "Largest buffer", &bytes(plan.largest_buffer));
    let pyramid = if editor.document.has_own_pyramid() { "The file's own" } else { "Built on opening" };
    fact(ui, "Preview pyramid", pyramid);
}
