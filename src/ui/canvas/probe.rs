//! Reads the pixel under the pointer.

use std::sync::{Arc, Weak};

use egui::{Response, Ui};

use super::transform::CanvasTransform;
use crate::preview::Scene;
use crate::ui::editor::state::Editor;
use crate::ui::kit::Task;

#[derive(Default)]
pub(crate) struct PixelProbe {
    /// The pixel under the pointer.
    pixel: Option<[usize; 2]>,
    /// Its samples, or those of the last pixel until they arrive.
    samples: Vec<f32>,
    task: Option<Task<Option<Vec<f32>>>>,
    asked_pixel: [usize; 2],
    /// A weak reference keeps the address from being reused by another scene.
    asked_scene: Weak<Scene>,
}

impl PixelProbe {
    pub fn pixel(&self) -> Option<[usize; 2]> {
        self.pixel
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// Keeps one question in flight at a time, and always comes to the latest.
    pub(super) fn follow(
        &mut self,
        ui: &Ui,
        response: &Response,
        editor: &Editor,
        transform: &CanvasTransform,
    ) {
        let pixel = response.hover_pos().and_then(|position| transform.pixel_at(position));
        if let Some(samples) = Task::finished(&mut self.task) {
            self.samples = samples.ok().flatten().unwrap_or_default();
            ui.request_repaint();
        }
        if self.pixel != pixel {
            self.pixel = pixel;
            ui.request_repaint();
        }
        let (Some(pixel), Some(frame)) = (pixel, &editor.frame) else { return };
        let is_known = self.asked_pixel == pixel && self.asked_scene.as_ptr() == Arc::as_ptr(&frame.scene);
        if !is_known && self.task.is_none() && !response.dragged() {
            self.asked_pixel = pixel;
            self.asked_scene = Arc::downgrade(&frame.scene);
            let scene = frame.scene.clone();
            self.task = Some(Task::spawn(ui, move || scene.pixel_at(pixel)));
        }
    }
}
