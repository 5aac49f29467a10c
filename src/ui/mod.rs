//! The window. `kit` has the look and the widgets, `state` what is known and what can be done, and
//! `panels` draws the one with the other.

mod kit;
mod state;

mod batch;
mod panels;

mod app;
mod bench;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;

use eframe::NativeOptions;
use egui::ViewportBuilder;

pub(crate) use self::bench::bench;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::platform;

/// Runs the window until it is closed or interrupted. `paths` are taken as if they were dropped on it.
pub(crate) fn open(paths: Vec<PathBuf>) -> Result<()> {
    let viewport = ViewportBuilder::default()
        .with_title(app::NAME)
        .with_app_id("tilewright")
        .with_icon(kit::logo::window_icon())
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([900.0, 600.0])
        .with_drag_and_drop(true);
    let options = NativeOptions {
        viewport,
        event_loop_builder: Some(Box::new(platform::choose_window_system)),
        // At 100% the screen must get the export's pixels, with nothing added.
        dithering: false,
        ..NativeOptions::default()
    };
    let interrupt = Control::new();
    let create = |context: &eframe::CreationContext| {
        kit::use_system_dialogs(&context.egui_ctx, true);
        let display = context.gl.as_deref().map(renderer_name);
        let mut app = app::App::new(&context.egui_ctx, state::Folders::of_user(), display, paths)?;
        app.session.interrupt = interrupt.clone();
        close_on_signal(context.egui_ctx.clone(), interrupt.clone());
        Ok(Box::new(app) as _)
    };
    eframe::run_native(app::NAME, options, Box::new(create)).map_err(|error| {
        Error::failed(format!("cannot open a window ({error}); `tilewright run` works without a display"))
    })?;
    interrupt.check()
}

/// The first Ctrl-C or SIGTERM closes the window, which clears up. A second one ends the process at once.
fn close_on_signal(ctx: egui::Context, interrupt: Arc<Control>) {
    // Signals that are ignored or handled already, as under `nohup`, are left so.
    let _ = ctrlc::try_set_handler(move || {
        if interrupt.is_cancelled() {
            std::process::exit(130);
        }
        interrupt.cancel();
        ctx.request_repaint();
    });
}

#[expect(unsafe_code, reason = "OpenGL has no safe way to ask")]
fn renderer_name(gl: &eframe::glow::Context) -> String {
    use eframe::glow::{HasContext, RENDERER};
    // SAFETY: eframe calls the app's constructor with this context current on this thread, and
    // every OpenGL version has this string.
    unsafe { gl.get_parameter_string(RENDERER) }
}
