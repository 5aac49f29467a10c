//! Everything that differs between Linux, macOS and Windows.

use std::fs::File;
use std::io;
use std::path::PathBuf;

/// Fills `buffer` from `offset`. Threads may share the file.
pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset);
    #[cfg(windows)]
    return transfer_all(buffer.len(), io::ErrorKind::UnexpectedEof, |done| {
        std::os::windows::fs::FileExt::seek_read(file, &mut buffer[done..], offset + done as u64)
    });
}

/// Writes all of `bytes` at `offset`. Threads may share the file.
pub(crate) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::write_all_at(file, bytes, offset);
    #[cfg(windows)]
    return transfer_all(bytes.len(), io::ErrorKind::WriteZero, |done| {
        std::os::windows::fs::FileExt::seek_write(file, &bytes[done..], offset + done as u64)
    });
}

#[cfg(windows)]
fn transfer_all(
    length: usize,
    stalled: io::ErrorKind,
    mut step: impl FnMut(usize) -> io::Result<usize>,
) -> io::Result<()> {
    let mut done = 0;
    while done < length {
        match step(done)? {
            0 => return Err(stalled.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// The memory that this process may use: the machine's, or its container's if that is less.
pub(crate) fn total_memory() -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return 4 << 30 };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    system.total_memory().min(container).max(256 << 20) as usize
}

/// Keeps a process that runs for days near the size of what it holds. Left to itself, glibc comes to
/// keep up to 64 MiB of freed memory for each thread.
pub(crate) fn hoard_little_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    {
        use std::ffi::c_int;
        const M_TRIM_THRESHOLD: c_int = -1;
        const M_MMAP_THRESHOLD: c_int = -3;
        // SAFETY: this is glibc's signature, and these two settings take any size at any time.
        unsafe extern "C" {
            safe fn mallopt(setting: c_int, value: c_int) -> c_int;
        }
        mallopt(M_TRIM_THRESHOLD, 4 << 20);
        mallopt(M_MMAP_THRESHOLD, 4 << 20);
    }
}

/// Hands freed memory back to the system. glibc would keep it for the thread that allocated it.
pub(crate) fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    {
        // SAFETY: this is glibc's signature, and any thread may call it with any number.
        unsafe extern "C" {
            safe fn malloc_trim(keep: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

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
pub(crate) fn choose_window_system<T>(builder: &mut winit::event_loop::EventLoopBuilder<T>) {
    #[cfg(all(unix, not(target_os = "macos")))]
    if std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(builder);
    }
    #[cfg(not(all(unix, not(target_os = "macos"))))]
    let _ = builder;
}

/// Windows gives a console to a command-line program that is started from the desktop. This closes
/// such a one, and leaves one that a shell shares.
pub(crate) fn close_own_console() {
    #[cfg(windows)]
    #[expect(unsafe_code, reason = "the standard library has no console calls")]
    // SAFETY: the list has room for the two ids that the call is told of. Without a console, the
    // standard streams discard what is written to them.
    unsafe {
        use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
        if GetConsoleProcessList([0; 2].as_mut_ptr(), 2) == 1 {
            FreeConsole();
        }
    }
}

/// Runs `set_handlers`, but leaves a hang-up ignored if it was before, as it is under `nohup`.
#[cfg_attr(unix, expect(unsafe_code, reason = "the standard library has no signal calls"))]
pub(crate) fn honour_nohup(set_handlers: impl FnOnce()) {
    #[cfg(unix)]
    {
        const SIGHUP: std::ffi::c_int = 1;
        const SIG_IGN: usize = 1;
        unsafe extern "C" {
            fn signal(number: std::ffi::c_int, action: usize) -> usize;
        }
        let ignore = || {
            // SAFETY: both numbers are the same on every Unix, and an ignored signal runs no code.
            unsafe { signal(SIGHUP, SIG_IGN) }
        };
        let before = ignore();
        set_handlers();
        if before == SIG_IGN {
            ignore();
        }
    }
    #[cfg(not(unix))]
    set_handlers();
}

/// Opens a folder in the desktop's file manager. It may wait for that program to end.
pub(crate) fn show_folder(folder: &std::path::Path) -> io::Result<()> {
    let program = match std::env::consts::OS {
        "windows" => "explorer",
        "macos" => "open",
        _ => "xdg-open",
    };
    // An absolute path cannot be taken for an option.
    let status = std::process::Command::new(program).arg(std::path::absolute(folder)?).status();
    // Explorer reports failure even when it has worked.
    match status.is_ok_and(|status| status.success() || cfg!(windows)) {
        true => Ok(()),
        false => Err(io::Error::other(format!("{program} could not start a file manager"))),
    }
}

/// A file in `folder` that has no name until [`name_file`] gives it one, where the system has such.
pub(crate) fn unnamed_file(folder: &std::path::Path) -> Option<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?);
        descriptor_path(&file).exists().then_some(file)
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = folder;
        None
    }
}

/// Names a file from [`unnamed_file`]. It fails if the name is taken.
pub(crate) fn name_file(file: &File, name: &std::path::Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        Ok(linkat(CWD, descriptor_path(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (file, name);
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(target_os = "linux")]
fn descriptor_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

/// Gives a file the owner and permissions of the one that it will replace, as far as is allowed.
pub(crate) fn inherit_access(file: &File, old: &std::fs::Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid()))).ok();
    }
    file.set_permissions(old.permissions()).ok();
}

/// Asks the system to start writing part of a file to the disk, and does not wait.
pub(crate) fn start_write_back(file: &File, range: std::ops::Range<u64>) {
    // This advice starts the write-back of dirty pages, and drops only those that are clean.
    #[cfg(target_os = "linux")]
    {
        let length = std::num::NonZero::new(range.end - range.start);
        rustix::fs::fadvise(file, range.start, length, rustix::fs::Advice::DontNeed).ok();
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (file, range);
}

/// When a file or its attributes last changed, in nanoseconds from 1970. Windows does not say.
pub(crate) fn change_time(facts: &std::fs::Metadata) -> i64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        facts.ctime().wrapping_mul(1_000_000_000).wrapping_add(facts.ctime_nsec())
    }
    #[cfg(not(unix))]
    {
        let _ = facts;
        0
    }
}

/// Shows other processes that this one has the file open, and leaves them free to read it.
pub(crate) fn mark_in_use(file: &File) {
    // A lock on Windows would keep readers out, but there the sharing mode tells who has a file open.
    if cfg!(unix) {
        file.try_lock().ok();
    }
}

/// Whether it is certain that no process has marked the file with [`mark_in_use`].
pub(crate) fn is_out_of_use(path: &std::path::Path) -> bool {
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
    options.read(true).write(true).open(path).is_ok_and(|file| file.try_lock().is_ok())
}

/// Makes the names in a folder durable. Windows, and some file systems, have no such call.
pub(crate) fn sync_folder(folder: &std::path::Path) {
    File::open(folder).and_then(|folder| folder.sync_all()).ok();
}

/// Makes everything under a folder durable.
pub(crate) fn sync_tree(folder: &std::path::Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    return Ok(rustix::fs::syncfs(File::open(folder)?)?);
    #[cfg(not(target_os = "linux"))]
    std::fs::read_dir(folder)?.try_for_each(|entry| match entry?.path() {
        path if path.is_dir() => sync_tree(&path),
        path => File::options().write(true).open(path)?.sync_all(),
    })
}

/// Compiles a function for each instruction set, and picks one when it is first called. What it
/// calls must be inlined to share that choice.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vbmi+bmi1+bmi2+lzcnt+movbe",
            "x86_64+avx2+bmi1+bmi2+lzcnt+movbe"
        ))]
        $function
    };
}
pub(crate) use vectorised;
