//! The window, laid out by feature.

mod kit;

mod messages;

mod storage;

mod devices;

mod editor;

mod canvas;

mod command;

mod steps;

mod open;

mod export;

mod batch;

mod diagnostics;

mod shell;

mod app;
mod bench;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use eframe::NativeOptions;
use egui::ViewportBuilder;

pub(crate) use self::bench::bench;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::system::{self, interrupt};

/// Runs the window until it is closed or interrupted. `paths` are taken as if they were dropped on it.
pub(crate) fn open(paths: Vec<PathBuf>) -> Result<()> {
    system::limit_malloc_retention();
    let viewport = ViewportBuilder::default()
        .with_title(app::frame::NAME)
        .with_app_id("tilewright")
        .with_icon(kit::logo::window_icon())
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([900.0, 600.0])
        .with_drag_and_drop(true);
    let options = NativeOptions {
        viewport,
        event_loop_builder: Some(Box::new(system::choose_window_system)),
        // At 100% the screen must get the export's pixels, with nothing added.
        dithering: false,
        ..NativeOptions::default()
    };
    let signal = Control::new();
    let create = |context: &eframe::CreationContext| {
        kit::use_system_dialogs(&context.egui_ctx, true);
        let display = context.gl.as_deref().map(renderer_name);
        let mut app =
            app::frame::App::new(&context.egui_ctx, storage::folders::Folders::of_user(), display, paths)?;
        app.session.interrupt = signal.clone();
        let ctx = context.egui_ctx.clone();
        interrupt::cancel_and_wake(&signal, move || ctx.request_repaint());
        Ok(Box::new(app) as _)
    };
    eframe::run_native(app::frame::NAME, options, Box::new(create)).map_err(|error| {
        Error::failed(format!("cannot open a window ({error}); `tilewright run` works without a display"))
    })?;
    signal.check()
}

#[expect(unsafe_code, reason = "OpenGL has no safe way to ask")]
fn renderer_name(gl: &eframe::glow::Context) -> String {
    use eframe::glow::{HasContext, RENDERER};
    // SAFETY: eframe calls the app's constructor with this context current on this thread, and
    // every OpenGL version has this string.
    unsafe { gl.get_parameter_string(RENDERER) }
}
