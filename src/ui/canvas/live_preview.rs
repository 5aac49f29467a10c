//! Keeps the preview's threads working on what is in view, and turns their tiles into textures.

use std::sync::Arc;

use egui::{Context, TextureHandle, Ui};

use super::textures::TextureMaker;
use super::tools::toolbox::Toolbox;
use crate::base::error::Result;
use crate::preview::{Frame, Look, Preview, Request, Scene, Show};
use crate::ui::devices::state::Devices;
use crate::ui::editor::local;
use crate::ui::editor::state::Editor;
use crate::ui::messages::notices::Notices;
use crate::ui::monitor::monitor_profile;

pub(crate) struct LivePreview {
    preview: Preview<TextureHandle>,
    textures: TextureMaker,
}

impl LivePreview {
    pub fn start(ctx: &Context) -> Result<Self> {
        let textures = TextureMaker::new(ctx);
        let waker = ctx.clone();
        Ok(Self { preview: Preview::start(textures.clone(), move || waker.request_repaint())?, textures })
    }

    pub fn poll(&self, notices: &mut Notices) {
        if let Some(error) = self.preview.take_failure() {
            notices.failed("show", &error);
        }
    }

    /// Hands the newest frame to the editor, if it is of that picture. Call it before anything is painted.
    pub fn deliver(&self, ui: &Ui, editor: Option<&mut Editor>) {
        if let (Some(frame), Some(editor)) = (self.preview.take_frame(), editor)
            && Arc::ptr_eq(&frame.scene.document, &editor.document)
        {
            keep_subject_in_view(editor, &frame.scene);
            editor.frame = Some(frame);
        }
        self.textures.copy_when_painted(ui);
    }

    /// `None` lets the preview rest.
    pub fn ask_for(&self, request: Option<Request>) {
        self.preview.show(request);
    }
}

/// What the canvas needs of the preview now.
pub(crate) fn preview_request(ctx: &Context, editor: &Editor, tools: &Toolbox, devices: &Devices) -> Request {
    let show = tools.steps_shown(editor);
    Request {
        document: editor.document.clone(),
        look: Look { steps: editor.steps().cloned().collect(), show },
        viewport: editor.viewport,
        compare: editor.split.is_some() && !tools.has_tool(),
        overlays: if show == Show::Result { local::overlays(editor) } else { Vec::new() },
        device: devices.preview().clone(),
        monitor: monitor_profile(ctx),
    }
}

/// A tool may show more of the picture than the crop keeps. What was in the middle stays there.
fn keep_subject_in_view(editor: &mut Editor, scene: &Scene) {
    if let Some(Frame { scene: before, .. }) = editor.frame.as_deref()
        && before.look.show != scene.look.show
        && !editor.viewport.is_fitted()
    {
        let middle = editor
            .viewport
            .place(before.shape.size)
            .to_picture(editor.viewport.screen.map(|side| side / 2.0));
        editor
            .viewport
            .look_at(scene.shape.size, before.to_upright.then(scene.to_upright.inverse()).apply(middle));
    }
}
