//! Keeps the preview's threads working on what is in view, and turns their tiles into textures.

use std::sync::Arc;

use egui::{Color32, ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};

use super::tools::toolbox::Toolbox;
use crate::base::error::Result;
use crate::preview::{Look, Preview, Request, TilePixels};
use crate::ui::devices::state::Devices;
use crate::ui::editor::state::Editor;
use crate::ui::messages::notices::Notices;

pub(crate) struct LivePreview {
    preview: Preview<TextureHandle>,
}

impl LivePreview {
    pub fn start(ctx: &Context) -> Result<Self> {
        let uploader = ctx.clone();
        let waker = ctx.clone();
        Ok(Self {
            preview: Preview::start(move |tile| upload(&uploader, tile), move || waker.request_repaint())?,
        })
    }

    pub fn poll(&self, notices: &mut Notices) {
        if let Some(error) = self.preview.take_failure() {
            notices.failed("show", &error);
        }
    }

    /// Hands the newest frame to the editor, if it is of that picture.
    pub fn deliver(&self, editor: Option<&mut Editor>) {
        if let (Some(frame), Some(editor)) = (self.preview.take_frame(), editor)
            && Arc::ptr_eq(&frame.scene.document, &editor.document)
        {
            editor.frame = Some(frame);
        }
    }

    /// `None` lets the preview rest.
    pub fn ask_for(&self, request: Option<Request>) {
        self.preview.show(request);
    }
}

/// What the canvas needs of the preview now.
pub(crate) fn preview_request(editor: &Editor, tools: &Toolbox, devices: &Devices) -> Request {
    Request {
        document: editor.document.clone(),
        look: Look { steps: editor.steps().cloned().collect(), show: tools.steps_shown(editor) },
        viewport: editor.viewport,
        compare: editor.split.is_some() && !tools.has_tool(),
        overlays: Vec::new(),
        device: devices.preview().clone(),
    }
}

fn upload(ctx: &Context, tile: TilePixels) -> TextureHandle {
    // This reuses the allocation, and compiles to nothing.
    let pixels = tile.pixels.into_iter().map(bytemuck::cast::<u32, Color32>).collect();
    let magnification = if tile.sharp { TextureFilter::Nearest } else { TextureFilter::Linear };
    let image = ColorImage::new([tile.size.width, tile.size.height], pixels);
    ctx.load_texture("tile", image, TextureOptions { magnification, ..TextureOptions::LINEAR })
}
