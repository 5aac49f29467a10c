//! Everything that differs between Linux, macOS and Windows, or between processors.

mod desktop;
#[cfg(feature = "window")]
mod desktop_events;
mod files;
#[cfg(all(feature = "window", target_os = "macos"))]
pub(crate) mod finder;
mod hidden;
#[cfg(feature = "window")]
mod monitor;
mod opengl;
mod process;
mod simd;
pub(crate) mod small_file;

mod staged_folder;

pub(crate) mod atomic_file;
pub(crate) mod interrupt;
mod workspace;

pub(crate) use desktop::{avoid_full_shader_cache, cache_folder, has_display, show_folder};
#[cfg(feature = "window")]
pub(crate) use desktop::{choose_window_system, is_on_wayland};
#[cfg(feature = "window")]
pub(crate) use desktop_events::{DesktopEvent, take_desktop_events, wake_for_desktop_events};
pub(crate) use files::{
    change_time, file_number, free_space, is_out_of_use, mark_in_use, read_at, start_write_back, sync_file,
    sync_folder, write_at,
};
#[cfg(feature = "window")]
pub(crate) use monitor::MonitorId;
pub(crate) use opengl::GlContext;
pub(crate) use process::{
    close_own_console, discard, limit_malloc_retention, return_free_memory, survive_file_size_limit,
    total_memory,
};
pub(crate) use simd::{has_wide_vectors, prefetch, vectorised};
pub(crate) use staged_folder::MayHold;
pub(crate) use workspace::{Workspace, scratch_error, scratch_file};
