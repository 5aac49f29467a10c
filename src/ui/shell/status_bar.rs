//! The bottom line: the pixel under the pointer, the work in progress, and the device.

use std::time::Duration;

use egui::{Align, Label, Layout, Popup, Rect, RectAlign, Ui, UiBuilder};

use crate::base::text::{duration, grouped};
use crate::raster::Depth;
use crate::ui::app::state::Session;
use crate::ui::canvas::view::Canvas;
use crate::ui::command::Command;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Button, dot, elided, file_name, menu, progress_bar, weak};

/// How often progress is redrawn.
pub(crate) const TICK: Duration = Duration::from_millis(200);
const READOUT_WIDTH: f32 = 330.0;
/// Progress takes the read-out's place if it would have less than this.
const PROGRESS_WIDTH: f32 = 620.0;

pub(crate) fn show(ui: &mut Ui, session: &mut Session, canvas: &Canvas) {
    let whole = ui.max_rect().shrink2(egui::vec2(14.0, 0.0));
    let part = |rect: Rect, layout| UiBuilder::new().max_rect(rect).layout(layout);
    let right =
        ui.scope_builder(part(whole, Layout::right_to_left(Align::Center)), |ui| device(ui, session)).inner;
    let mut middle = whole.with_max_x(right - space::L);
    let is_working = session.exports.is_busy() || loading(session).is_some();
    if !is_working || middle.width() > READOUT_WIDTH + PROGRESS_WIDTH {
        ui.scope_builder(part(middle, Layout::left_to_right(Align::Center)), |ui| {
            readout(ui, session, canvas)
        });
        middle.min.x = (middle.left() + READOUT_WIDTH).max(whole.center().x - PROGRESS_WIDTH / 2.0);
    }
    if is_working {
        let layout = Layout::left_to_right(Align::Center);
        ui.scope_builder(part(middle, layout).id_salt("progress"), |ui| progress(ui, session));
        ui.request_repaint_after(TICK);
    }
}

fn readout(ui: &mut Ui, session: &Session, canvas: &Canvas) {
    let frame = session.editor.as_ref().and_then(|editor| editor.frame.as_ref());
    let Some(([x, y], frame)) = canvas.pointer.zip(frame) else { return };
    let layout = frame.scene.shape.layout;
    let names = if layout.colours == 3 { &["R", "G", "B", "A"][..] } else { &["Grey", "A"] };
    let sample = |(name, value): (&&str, &f32)| match layout.depth {
        Depth::F32 => format!("{name} {value:.3}"),
        _ => format!("{name} {}", grouped(value.round() as usize)),
    };
    let samples: Vec<String> = names.iter().zip(canvas.samples.iter().flatten()).map(sample).collect();
    ui.label(weak(format!("x {}   y {}      {}", grouped(x), grouped(y), samples.join("   "))));
}

/// What is being read or painted, and how far it has got.
fn loading(session: &Session) -> Option<(String, f64)> {
    let editor = session.editor.as_ref()?;
    let sample = session.sample.as_ref().map(|control| ("Painting the sample".into(), control.progress()));
    let document = editor.document.outcome().is_none().then_some(&editor.document);
    sample.or_else(|| Some((format!("Loading {}", file_name(editor.path())), document?.progress())))
}

fn progress(ui: &mut Ui, session: &mut Session) {
    let bar = |ui: &mut Ui, title: &str, done: f64| {
        let title_width = (ui.available_width() - 420.0).clamp(120.0, 260.0);
        ui.add(Label::new(elided(ui, title, font::small(), palette(ui).text, title_width)));
        ui.add_space(space::XS);
        progress_bar(ui, title, done, 160.0);
        format!("{:.0}%", (done * 100.0).floor())
    };
    let Some(running) = &session.exports.running else {
        if let Some((title, done)) = loading(session) {
            let percent = bar(ui, &title, done);
            ui.label(weak(percent));
        }
        return;
    };
    let percent = bar(ui, &format!("Exporting {}", file_name(&running.output)), running.control.progress());
    let figures = match running.pace() {
        _ if running.control.is_cancelled() => "Stopping…".into(),
        Some((speed, left)) => {
            format!(
                "{percent}  ·  {speed:.*} MP/s  ·  about {} left",
                usize::from(speed < 10.0),
                duration(left)
            )
        }
        None => percent,
    };
    // A fixed width keeps Cancel still under the pointer.
    ui.allocate_ui(egui::vec2(216.0, ui.available_height()), |ui| {
        ui.set_min_width(216.0);
        ui.label(weak(figures));
    });
    ui.spacing_mut().item_spacing.x = 0.0;
    if ui.add(Button::new("Cancel").link()).accessible_name("Cancel the export").clicked() {
        running.control.cancel();
    }
    queue(ui, session);
}

fn queue(ui: &mut Ui, session: &mut Session) {
    let waiting = &mut session.exports.waiting;
    if waiting.is_empty() {
        return;
    }
    let button =
        ui.add(Button::new(&format!("+{}", waiting.len())).link()).accessible_name("Waiting exports");
    menu::show(Popup::menu(&button.on_hover_text("Waiting exports")).align(RectAlign::TOP), 280.0, |ui| {
        menu::heading(ui, "Waiting");
        waiting
            .retain(|order| !ui.add(menu::Item::new(&file_name(&order.output)).detail("Cancel")).clicked());
    });
}

/// Returns its left edge.
fn device(ui: &mut Ui, session: &mut Session) -> f32 {
    let trouble = session.devices.preview.trouble();
    let name = session.devices.preview_device().map_or("CPU", |device| &device.name);
    let (name, light) = match trouble {
        Some(_) => ("CPU, as the device failed", palette(ui).bad),
        None if session.devices.is_starting() => (name, palette(ui).weak),
        None => (name, palette(ui).good),
    };
    ui.spacing_mut().item_spacing.x = space::XS;
    ui.add_space(-6.0);
    if ui.add(Button::new("Engine").link().selected(session.shows_engine)).clicked() {
        session.run(Command::ShowEngine);
    }
    ui.add(Label::new(elided(ui, name, font::small(), palette(ui).weak, 150.0)));
    ui.add_space(2.0);
    dot(ui, light);
    ui.min_rect().left()
}
