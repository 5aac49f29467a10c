//! The display, the user's cache folder and the file manager.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) fn has_display() -> bool {
    let named = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || named("DISPLAY") || named("WAYLAND_DISPLAY")
}

/// Where scratch files go by default. The temporary folder is often in memory, so it comes last.
pub(crate) fn cache_folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("tilewright")
}

/// Mesa maps a file in the cache folder, and dies of a bus error if the disk has no room for it.
/// Call this before any thread is started.
pub(crate) fn avoid_full_shader_cache() {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "Mesa takes this setting only from the environment")]
    if dirs::cache_dir().is_some_and(|cache| fs4::available_space(cache).is_ok_and(|free| free < 16 << 20)) {
        // SAFETY: no other thread exists to read the environment.
        unsafe { std::env::set_var("MESA_SHADER_CACHE_DISABLE", "true") };
    }
}

/// winit has no file drop on Wayland, so X11 (XWayland) is asked for wherever it is running.
#[cfg(feature = "window")]
pub(crate) fn choose_window_system<T>(builder: &mut winit::event_loop::EventLoopBuilder<T>) {
    #[cfg(all(unix, not(target_os = "macos")))]
    if std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(builder);
    }
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    let _ = builder;
}

/// Opens a folder in the desktop's file manager. It may wait for that program to end.
pub(crate) fn show_folder(folder: &Path) -> io::Result<()> {
    let program = match std::env::consts::OS {
        "windows" => "explorer",
        "macos" => "open",
        _ => "xdg-open",
    };
    // An absolute path cannot be taken for an option.
    let status = std::process::Command::new(program).arg(std::path::absolute(folder)?).status();
    // Explorer reports failure even when it has worked.
    if status.is_ok_and(|status| status.success() || cfg!(windows)) {
        Ok(())
    } else {
        Err(io::Error::other(format!("{program} could not start a file manager")))
    }
}
