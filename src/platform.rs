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
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    system.total_memory().min(container).max(256 << 20) as usize
}

/// Where scratch files go by default. The temporary folder is often in memory, so it comes last.
pub(crate) fn cache_folder() -> PathBuf {
    dirs::cache_dir().unwrap_or_else(std::env::temp_dir).join("tilewright")
}
