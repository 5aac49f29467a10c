//! Everything that differs between Linux, macOS and Windows, or between processors.

mod desktop;
mod files;
mod opengl;
mod process;
mod simd;
pub(crate) mod small_file;

mod hidden;

mod staged_folder;

pub(crate) mod atomic_file;
pub(crate) mod interrupt;
mod workspace;

#[cfg(feature = "window")]
pub(crate) use desktop::choose_window_system;
pub(crate) use desktop::{avoid_full_shader_cache, cache_folder, has_display, show_folder};
pub(crate) use files::{
    change_time, file_number, free_space, is_out_of_use, mark_in_use, read_at, start_write_back, sync_file,
    sync_folder, write_at,
};
pub(crate) use opengl::GlContext;
pub(crate) use process::{
    close_own_console, discard, limit_malloc_retention, return_free_memory, survive_file_size_limit,
    total_memory,
};
pub(crate) use simd::{has_wide_vectors, prefetch, vectorised};
pub(crate) use staged_folder::MayHold;
pub(crate) use workspace::{Workspace, scratch_error, scratch_file};
