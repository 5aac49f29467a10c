//! Opens the native window, and runs the app in it.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::NativeOptions;
use egui::ViewportBuilder;

use super::app::state::{App, NAME};
use super::devices::state::Display;
use super::kit::{logo, use_system_dialogs};
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::storage::folders::Folders;
use crate::system::{self, GlContext, interrupt};

/// Runs the window until it is closed or interrupted. `paths` are taken as if they were dropped on it.
pub(crate) fn run(paths: Vec<PathBuf>) -> Result<()> {
    system::limit_malloc_retention();
    // Other systems pass files as arguments, and quit by closing the window.
    #[cfg(target_os = "macos")]
    system::finder::listen();
    let viewport = ViewportBuilder::default()
        .with_title(NAME)
        .with_app_id("tilewright")
        .with_icon(logo::window_icon())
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
        use_system_dialogs(&context.egui_ctx, true);
        let display = context.gl.as_deref().map(display_of);
        let mut app = App::new(&context.egui_ctx, Folders::of_user(), display, signal.clone())?;
        app.opener.open_paths(paths);
        let ctx = context.egui_ctx.clone();
        interrupt::cancel_and_wake(&signal, move || ctx.request_repaint());
        let ctx = context.egui_ctx.clone();
        system::wake_for_desktop_events(move || ctx.request_repaint());
        #[cfg(target_os = "macos")]
        system::finder::take_over_quit();
        Ok(Box::new(app) as _)
    };
    eframe::run_native(NAME, options, Box::new(create)).map_err(|error| {
        // What comes before the cause is a place in winit's source.
        let error = error.to_string();
        let cause = error.rsplit(": ").next().unwrap_or_default();
        Error::new(
            Kind::Device,
            format!("cannot open a window ({cause}); `tilewright run` works without a display"),
        )
    })?;
    signal.check()
}

#[expect(unsafe_code, reason = "OpenGL has no safe way to ask")]
fn display_of(gl: &eframe::glow::Context) -> Display {
    use eframe::glow::{HasContext, RENDERER};
    // SAFETY: eframe calls the app's constructor with this context current on this thread, and
    // every OpenGL version has this string.
    let renderer = unsafe { gl.get_parameter_string(RENDERER) };
    let may_share = std::env::var_os("TILEWRIGHT_GL_SHARING").is_none_or(|value| value != "off");
    // SAFETY: the app retires it when the window closes, and when it is dropped.
    let context = unsafe { GlContext::current() }.filter(|_| may_share).map(Arc::new);
    Display { renderer, context }
}
