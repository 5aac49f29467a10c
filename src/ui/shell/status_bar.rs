//! The bottom line: the pixel under the pointer, the work in progress, and the device.

use egui::{Align, Label, Layout, Ui, UiBuilder, vec2};

use crate::base::text::grouped;
use crate::raster::Depth;
use crate::ui::canvas::probe::PixelProbe;
use crate::ui::command::Command;
use crate::ui::devices::state::Devices;
use crate::ui::editor::state::Editor;
use crate::ui::export::progress;
use crate::ui::export::queue::ExportQueue;
use crate::ui::kit::theme::{font, palette, space};
use crate::ui::kit::{Button, PROGRESS_TICK, dot, elided, file_name, titled_progress, weak};
use crate::ui::request::Requests;

const READOUT_WIDTH: f32 = 330.0;
/// Progress takes the read-out's place if it would have less than this.
const PROGRESS_WIDTH: f32 = 620.0;

pub(crate) struct StatusBar<'a> {
    pub editor: Option<&'a Editor>,
    pub probe: &'a PixelProbe,
    /// What to do with the tool in hand.
    pub hint: &'a str,
    pub sample_progress: Option<f64>,
    pub exports: &'a mut ExportQueue,
    pub devices: &'a Devices,
    pub is_engine_open: bool,
    pub requests: &'a mut Requests,
}

/// What is being read or painted, and how far it has got.
struct Loading {
    title: String,
    progress: f64,
}

impl StatusBar<'_> {
    pub fn show(&mut self, ui: &mut Ui) {
        let whole = ui.max_rect().shrink2(vec2(14.0, 0.0));
        let from_right = UiBuilder::new().max_rect(whole).layout(Layout::right_to_left(Align::Center));
        let from_left = |rect| UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center));
        let right = ui.scope_builder(from_right, |ui| self.device(ui)).inner;
        let mut middle = whole.with_max_x(right - space::L);
        let loading = self.loading();
        let is_working = self.exports.is_busy() || loading.is_some();
        if !is_working || middle.width() > READOUT_WIDTH + PROGRESS_WIDTH {
            ui.scope_builder(from_left(middle), |ui| self.readout(ui));
            middle.min.x = (middle.left() + READOUT_WIDTH).max(whole.center().x - PROGRESS_WIDTH / 2.0);
        }
        if is_working {
            ui.scope_builder(from_left(middle).id_salt("progress"), |ui| self.work_in_progress(ui, loading));
            ui.request_repaint_after(PROGRESS_TICK);
        } else if !self.hint.is_empty() {
            ui.scope_builder(from_left(middle).id_salt("hint"), |ui| {
                ui.add(Label::new(weak(self.hint)).truncate())
            });
        }
    }

    fn readout(&self, ui: &mut Ui) {
        let frame = self.editor.and_then(|editor| editor.frame.as_ref());
        let (Some([x, y]), Some(frame)) = (self.probe.pixel(), frame) else { return };
        let layout = frame.scene.shape.layout;
        let names = if layout.colours == 3 { &["R", "G", "B", "A"][..] } else { &["Grey", "A"] };
        let mut samples = Vec::new();
        for (name, value) in names.iter().zip(self.probe.samples()) {
            samples.push(match layout.depth {
                Depth::F32 => format!("{name} {value:.3}"),
                _ => format!("{name} {}", grouped(value.round() as usize)),
            });
        }
        ui.label(weak(format!("x {}   y {}      {}", grouped(x), grouped(y), samples.join("   "))));
    }

    /// With no picture open, the middle of the window shows this instead.
    fn loading(&self) -> Option<Loading> {
        let editor = self.editor?;
        if let Some(progress) = self.sample_progress {
            return Some(Loading { title: "Painting the sample".into(), progress });
        }
        if editor.document.outcome().is_some() {
            return None;
        }
        Some(Loading {
            title: format!("Loading {}", file_name(editor.path())),
            progress: editor.document.progress(),
        })
    }

    fn work_in_progress(&mut self, ui: &mut Ui, loading: Option<Loading>) {
        if self.exports.is_running() {
            progress::show(ui, self.exports);
        } else if let Some(loading) = loading {
            let percent = titled_progress(ui, &loading.title, loading.progress);
            ui.label(weak(percent));
        }
    }

    /// Returns its left edge.
    fn device(&mut self, ui: &mut Ui) -> f32 {
        let name = self.devices.preview_device().map_or("CPU", |device| &device.name);
        let (name, light) = match self.devices.preview().trouble() {
            Some(_) => ("CPU, as the device failed", palette(ui).bad),
            None if self.devices.is_starting() => (name, palette(ui).weak),
            None => (name, palette(ui).good),
        };
        ui.spacing_mut().item_spacing.x = space::XS;
        ui.add_space(-6.0);
        if ui.add(Button::new("Engine").link().selected(self.is_engine_open)).clicked() {
            self.requests.command(Command::ShowEngine);
        }
        ui.add(Label::new(elided(ui, name, font::small(), palette(ui).weak, 150.0)));
        ui.add_space(2.0);
        dot(ui, light);
        ui.min_rect().left()
    }
}
