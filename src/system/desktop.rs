//! The display, the user's cache folder and the file manager.

use std::io;
use std::path::{Path, PathBuf};

pub(crate) fn has_display() -> bool {
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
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

/// Whether the window goes on Wayland itself. winit has no file drop there, so X11 (XWayland) is used
/// wherever it answers.
#[cfg(feature = "window")]
pub(crate) fn is_on_wayland() -> bool {
    #[cfg(all(unix, not(target_os = "macos")))]
    {
        static IS: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| is_set("WAYLAND_DISPLAY") && x11rb::connect(None).is_err());
        *IS
    }
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    false
}

#[cfg(feature = "window")]
pub(crate) fn choose_window_system<T>(builder: &mut winit::event_loop::EventLoopBuilder<T>) {
    #[cfg(all(unix, not(target_os = "macos")))]
    if is_set("DISPLAY") && !is_on_wayland() {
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
