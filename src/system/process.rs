//! This process's memory, console and signals.

/// The memory that this process may use: the machine's, or its container's if that is less.
pub(crate) fn total_memory() -> usize {
    let Ok(mut system) = sysinfo::System::new() else { return 4 << 30 };
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    system.total_memory().min(container).max(256 << 20) as usize
}

/// Keeps a process that runs for days near the size of what it holds. Left to itself, glibc comes to
/// keep up to 64 MiB of freed memory for each thread.
pub(crate) fn limit_malloc_retention() {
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
pub(super) fn honour_nohup(set_handlers: impl FnOnce()) {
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
