//! Reading, writing, naming and locking files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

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

/// A file in `folder` that has no name until [`name_file`] gives it one, where the system has such.
pub(super) fn unnamed_file(folder: &Path) -> Option<File> {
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
pub(super) fn name_file(file: &File, name: &Path) -> io::Result<()> {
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
pub(super) fn inherit_access(file: &File, old: &std::fs::Metadata) {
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
pub(crate) fn change_time(metadata: &std::fs::Metadata) -> i64 {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        metadata.ctime().wrapping_mul(1_000_000_000).wrapping_add(metadata.ctime_nsec())
    }
    #[cfg(not(unix))]
    {
        let _ = metadata;
        0
    }
}

/// Shows other processes that this one has the file open. On SMB it also keeps them from reading it.
pub(crate) fn mark_in_use(file: &File) {
    // On Windows, the sharing mode tells who has a file open.
    if cfg!(unix) {
        file.try_lock().ok();
    }
}

/// Whether it is certain that no process has locked the file, or marked it with [`mark_in_use`].
pub(crate) fn is_out_of_use(path: &Path) -> bool {
    let mut options = File::options();
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 0);
    // The lock is a shared one, as NFS gives an exclusive one only to those who may write.
    options.read(true).open(path).is_ok_and(|file| file.try_lock_shared().is_ok())
}

/// Swaps the names of two files or folders in one step, where the system and the disk can.
pub(super) fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
    }
    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    {
        let _ = (first, second);
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// Makes a symbolic link, on the systems where any user may.
pub(super) fn symlink(leads_to: &Path, name: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(leads_to, name);
    #[cfg(not(unix))]
    {
        let _ = (leads_to, name);
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The bytes that are free on a folder's disk. Some network and FUSE disks do not say.
pub(crate) fn free_space(folder: &Path) -> Option<usize> {
    let disk = fs4::statvfs(folder).ok().filter(|disk| disk.total_space() > 0)?;
    Some(disk.available_space() as usize)
}

/// Makes a file durable, as far as its disk can.
pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // On macOS that call also empties the drive's own cache, which a share refuses to do.
        Err(error) if is_unsupported(&error) => flush(file),
        outcome => outcome,
    }
}

/// Hands a file's contents to the drive or the server.
fn flush(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    let outcome = rustix::fs::fsync(file).map_err(io::Error::from);
    #[cfg(not(unix))]
    let outcome = file.sync_all();
    match outcome {
        Err(error) if is_unsupported(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Whether the disk lacks the call, which says nothing against the data.
fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL)) {
        return true;
    }
    error.kind() == io::ErrorKind::Unsupported
}

/// Makes the names in a folder durable. Windows, and some file systems, have no such call.
pub(crate) fn sync_folder(folder: &Path) {
    File::open(folder).and_then(|folder| sync_file(&folder)).ok();
}

/// Hands everything under a folder to the drive. One [`sync_file`] afterwards makes it all durable.
pub(super) fn flush_tree(folder: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    match rustix::fs::syncfs(File::open(folder)?).map_err(io::Error::from) {
        Err(error) if is_unsupported(&error) => {}
        outcome => return outcome,
    }
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            flush_tree(&path)?;
        } else {
            flush(&File::options().write(true).open(path)?)?;
        }
    }
    Ok(())
}

/// What a file keeps when it is renamed, and a copy does not get: its inode, or else its time of creation.
pub(crate) fn file_number(metadata: &std::fs::Metadata) -> Option<u64> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::ino(metadata));
    #[cfg(not(unix))]
    Some(metadata.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos() as u64)
}

/// The same folder, named so that no call minds the length. `tempfile` hands paths to Windows as they are.
pub(super) fn of_any_length(folder: &Path) -> PathBuf {
    let verbatim = if cfg!(windows) { folder.canonicalize().ok() } else { None };
    verbatim.unwrap_or_else(|| folder.to_owned())
}

/// Keeps NTFS from filling with zeros all that a write jumps over. Other systems never do.
#[cfg_attr(not(windows), expect(unused_variables))]
pub(super) fn make_sparse(file: &File) {
    #[cfg(windows)]
    #[expect(unsafe_code, reason = "the standard library has no such call")]
    // SAFETY: the handle is open, and the call is given no buffers.
    unsafe {
        use std::os::windows::io::AsRawHandle;
        use std::ptr::{null, null_mut};

        use windows_sys::Win32::System::{IO::DeviceIoControl, Ioctl::FSCTL_SET_SPARSE};
        DeviceIoControl(file.as_raw_handle(), FSCTL_SET_SPARSE, null(), 0, null_mut(), 0, &mut 0, null_mut());
    }
}
