//! What the desktop asks of the window other than through winit. Only macOS does.

use std::path::PathBuf;
use std::sync::OnceLock;

use parking_lot::Mutex;

#[cfg_attr(not(target_os = "macos"), expect(dead_code))]
pub(crate) enum DesktopEvent {
    Open(Vec<PathBuf>),
    Quit,
}

/// The files of a launch come before there is a window to wake.
static WAITING: Mutex<Vec<DesktopEvent>> = Mutex::new(Vec::new());
static WAKE: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

#[cfg(target_os = "macos")]
pub(super) fn post(event: DesktopEvent) {
    WAITING.lock().push(event);
    WAKE.get().inspect(|wake| wake());
}

pub(crate) fn wake_for_desktop_events(wake: impl Fn() + Send + Sync + 'static) {
    WAKE.set(Box::new(wake)).ok();
}

pub(crate) fn take_desktop_events() -> Vec<DesktopEvent> {
    std::mem::take(&mut WAITING.lock())
}
