//! The engine panel: the device and its limits, the tile plan, and the last export's timeline.

use egui::{Label, RichText, Ui, UiBuilder, vec2};

use super::timeline_chart;
use crate::base::text::{bytes, grouped, printable};
use crate::ui::app::state::Session;
use crate::ui::devices::{CPU, Devices};
use crate::ui::kit::theme::{palette, space};
use crate::ui::kit::{
    file_name, icon_button, icons, labelled_switch, note, right_aligned, row, select, strong, weak,
};
use crate::ui::messages::notices::sentence;

const HEADING_HEIGHT: f32 = 24.0;
const FACT_HEIGHT: f32 = 17.0;

pub(crate) fn show(ui: &mut Ui, session: &mut Session) {
    let mut rest = ui.max_rect().shrink2(vec2(0.0, space::M));
    let width = (rest.width() * 0.22).clamp(250.0, 320.0);
    let columns: [fn(&mut Ui, &mut Session); 3] = [device, plan, last_export];
    for (index, column) in columns.into_iter().enumerate() {
        let rect = if index < 2 { rest.with_max_x(rest.left() + width) } else { rest };
        rest.min.x = rect.right();
        if index > 0 {
            ui.painter().vline(rect.left(), rect.y_range(), (1.0, palette(ui).line));
        }
        ui.scope_builder(UiBuilder::new().id_salt(index).max_rect(rect.shrink2(vec2(space::L, 0.0))), |ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            column(ui, session);
        });
    }
}

fn fact(ui: &mut Ui, name: &str, value: &str) -> egui::Response {
    row(ui, FACT_HEIGHT, |ui| {
        ui.label(weak(name));
        right_aligned(ui, |ui| ui.add(Label::new(RichText::new(printable(value)).small()).truncate()))
    })
}

fn device(ui: &mut Ui, session: &mut Session) {
    row(ui, HEADING_HEIGHT, |ui| ui.label(strong("Device")));
    let devices = &session.devices;
    let mut options =
        vec![(None, "Automatic".to_owned()), (Some(CPU.to_owned()), "CPU, without OpenCL".into())];
    options.extend(
        devices.all.iter().map(|device| devices.name_of(device)).map(|name| (Some(name.clone()), name)),
    );
    let mut chosen = session
        .settings
        .device
        .clone()
        .filter(|name| options.iter().any(|(option, _)| option.as_ref() == Some(name)));
    if select(ui, "Device", &mut chosen, &options) {
        session.settings.device = chosen;
        ui.request_repaint();
    }
    limits(ui, devices);
}

fn limits(ui: &mut Ui, devices: &Devices) {
    let Some(device) = devices.preview_device() else {
        fact(ui, "Preview on", "CPU");
        fact(ui, "Threads", &rayon::current_num_threads().to_string());
        fact(
            ui,
            "OpenCL devices",
            &if devices.is_starting() { "Starting…".into() } else { devices.all.len().to_string() },
        );
        return;
    };
    if let Some(trouble) = devices.preview.trouble() {
        note(ui, sentence(&format!("{trouble}, so the CPU stands in until it works again")), palette(ui).bad);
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
        None => fact(ui, "Compute units", &device.compute_units.to_string()),
    };
}

fn plan(ui: &mut Ui, session: &mut Session) {
    row(ui, HEADING_HEIGHT, |ui| ui.label(strong("Tile plan")));
    let Some(plan) = session.planner.plan.as_ref().filter(|_| session.editor.is_some()) else {
        match session.planner.problem.as_ref().filter(|_| session.editor.is_some()) {
            Some(problem) => note(ui, sentence(&problem.cause), palette(ui).bad),
            None => {
                note(ui, "Open a picture to see how an export would be cut into tiles.", palette(ui).weak)
            }
        };
        return;
    };
    fact(ui, "Export on", &plan.device).on_hover_text(sentence(&plan.reason));
    fact(ui, "Bands", &format!("{} rows", grouped(plan.band_rows)));
    fact(ui, "Tiles", &format!("{}, each {}", grouped(plan.tiles), plan.tile));
    fact(ui, "Largest buffer", &bytes(plan.largest_buffer));
    let has_own = session.editor.as_ref().is_some_and(|editor| editor.document.has_own_pyramid());
    fact(ui, "Preview pyramid", if has_own { "The file's own" } else { "Built on opening" });
    ui.add_space(2.0);
    labelled_switch(ui, "Show on the picture", &mut session.shows_tiles);
}

fn last_export(ui: &mut Ui, session: &mut Session) {
    row(ui, HEADING_HEIGHT, |ui| {
        ui.label(strong("Last export"));
        right_aligned(ui, |ui| {
            if ui.add(icon_button(icons::CLOSE, "Close the engine panel").icon_size(13.0)).clicked() {
                (session.shows_engine, session.shows_tiles) = (false, false);
            }
            if let Some((report, _)) = &session.exports.last {
                let text = format!(
                    "{}  ·  {} tiles on {}",
                    file_name(&report.output),
                    grouped(report.tiles),
                    report.device
                );
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(Label::new(weak(text)).truncate())
                });
            }
        });
    });
    match &session.exports.last {
        Some((_, last)) => timeline_chart::show(ui, last),
        None => drop(note(
            ui,
            "Export a picture to see its decoding, filtering and encoding overlap.",
            palette(ui).weak,
        )),
    }
}
