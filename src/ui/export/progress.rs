//! The running export and those that wait, in the status bar.

use std::collections::VecDeque;

use egui::{Popup, RectAlign, Ui, vec2};

use super::job::ExportJob;
use super::queue::{ExportQueue, Pace};
use crate::base::text::duration;
use crate::ui::kit::{Button, file_name, menu, titled_progress, weak};

pub(crate) fn show(ui: &mut Ui, exports: &mut ExportQueue) {
    let Some(running) = &exports.running else { return };
    let title = format!("Exporting {}", file_name(&running.output));
    let percent = titled_progress(ui, &title, running.control.progress());
    let figures = match running.pace() {
        _ if running.control.is_cancelled() => "Stopping…".into(),
        Some(Pace { megapixels_per_second: speed, seconds_left }) => {
            let decimals = usize::from(speed < 10.0);
            format!("{percent}  ·  {speed:.decimals$} MP/s  ·  about {} left", duration(seconds_left))
        }
        None => percent,
    };
    // A fixed width keeps Cancel still under the pointer.
    ui.allocate_ui(vec2(216.0, ui.available_height()), |ui| {
        ui.set_min_width(216.0);
        ui.label(weak(figures));
    });
    ui.spacing_mut().item_spacing.x = 0.0;
    if ui.add(Button::new("Cancel").link()).accessible_name("Cancel the export").clicked() {
        running.control.cancel();
    }
    if !exports.waiting.is_empty() {
        waiting_menu(ui, &mut exports.waiting);
    }
}

fn waiting_menu(ui: &mut Ui, waiting: &mut VecDeque<ExportJob>) {
    let button =
        ui.add(Button::new(&format!("+{}", waiting.len())).link()).accessible_name("Waiting exports");
    menu::show(Popup::menu(&button.on_hover_text("Waiting exports")).align(RectAlign::TOP), 280.0, |ui| {
        menu::heading(ui, "Waiting");
        waiting.retain(|job| !ui.add(menu::Item::new(&file_name(&job.output)).detail("Cancel")).clicked());
    });
}
