//! This process's memory, console and signals.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory that this process may use: the machine's, or less in a container, a Slurm job or a
/// systemd unit.
pub(crate) fn total_memory() -> usize {
    static TOTAL: LazyLock<usize> = LazyLock::new(|| {
        let Ok(mut system) = System::new() else { return 4 << 30 };
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let allowed = control_group_memory(&mut system).unwrap_or(u64::MAX);
        system.total_memory().min(allowed).max(256 << 20) as usize
    });
    *TOTAL
}

/// The lowest limit of this process's own control group and those above it.
fn control_group_memory(system: &mut System) -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let pid = Pid::from_u32(std::process::id());
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, nothing);
    let own = system.process(pid).and_then(|process| process.cgroup_limits());
    // A container may show its own group as the root, and hide the path to it.
    Some(own.or_else(|| system.cgroup_limits())?.total_memory)
}

/// Makes a write past `ulimit -f` fail like any other. By default its signal ends the process.
pub(crate) fn survive_file_size_limit() {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library has no signal calls")]
    // SAFETY: an ignored signal runs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// Keeps a process that runs for days near the size of what it holds. Left to itself, glibc comes to
/// keep up to 64 MiB of freed memory for each thread.
pub(crate) fn limit_malloc_retention() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: these two settings take any size at any time.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
    }
}

/// Hands freed memory back to the system. glibc would keep it for the thread that allocated it.
pub(crate) fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: any thread may make this call, with any number.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Lets the system take back the pages that lie wholly in `bytes`, whose values no longer matter.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(crate) fn discard(bytes: &mut [u8]) {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: the range lies in the slice, which nothing else is using, and reads as zeros afterwards.
    unsafe {
        let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        if let Some(pages) = bytes.get_mut(bytes.as_ptr().align_offset(page)..) {
            libc::madvise(pages.as_mut_ptr().cast(), pages.len() / page * page, libc::MADV_DONTNEED);
        }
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
        // SAFETY: an ignored signal runs no code.
        let before = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        set_handlers();
        if before == libc::SIG_IGN {
            // SAFETY: an ignored signal runs no code.
            unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
        }
    }
    #[cfg(not(unix))]
    set_handlers();
}
