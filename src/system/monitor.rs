//! The colour profile that the system has for a monitor.

use winit::window::Window;

/// What tells one monitor from another. It is cheap enough to ask for in every frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MonitorId(native::Id);

impl MonitorId {
    /// The monitor that shows most of the window. `None` on Wayland, where colour is the compositor's work.
    pub fn of(window: &Window) -> Option<Self> {
        native::id(window).map(Self)
    }

    /// Its ICC profile, if it has one. This may read the disk.
    pub fn profile(&self) -> Option<Vec<u8>> {
        native::profile(&self.0)
    }
}

/// By the "ICC Profiles in X" convention, which colord, `xcalib` and `dispwin` follow.
#[cfg(all(unix, not(target_os = "macos")))]
mod native {
    use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
    use x11rb::connection::Connection;
    use x11rb::protocol::randr::ConnectionExt as _;
    use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _};

    /// The monitor's top left corner on the desktop.
    pub type Id = (i32, i32);

    pub fn id(window: &super::Window) -> Option<Id> {
        let is_x11 = matches!(window.window_handle().ok()?.as_raw(), RawWindowHandle::Xlib(_));
        Some(window.current_monitor().filter(|_| is_x11)?.position().into())
    }

    pub fn profile(&corner: &Id) -> Option<Vec<u8>> {
        const MOST_WORDS: u32 = 16 << 20;
        let (server, screen) = x11rb::connect(None).ok()?;
        let root = server.setup().roots.get(screen)?.root;
        // They come in Xinerama's order, by which the properties are numbered.
        let monitors = server.randr_get_monitors(root, true).ok().and_then(|asked| asked.reply().ok());
        let index = monitors.and_then(|reply| {
            reply.monitors.iter().position(|monitor| (monitor.x.into(), monitor.y.into()) == corner)
        });
        let name = match index {
            None | Some(0) => "_ICC_PROFILE".into(),
            Some(index) => format!("_ICC_PROFILE_{index}"),
        };
        let atom = server.intern_atom(true, name.as_bytes()).ok()?.reply().ok()?.atom;
        let property =
            server.get_property(false, root, atom, AtomEnum::ANY, 0, MOST_WORDS).ok()?.reply().ok()?;
        Some(property.value).filter(|icc| !icc.is_empty())
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no such calls")]
mod native {
    use std::ffi::OsString;
    use std::os::windows::ffi::OsStringExt;
    use std::ptr::null;

    use windows_sys::Win32::Graphics::Gdi::{CreateDCW, DeleteDC};
    use windows_sys::Win32::UI::ColorSystem::GetICMProfileW;
    use winit::platform::windows::MonitorHandleExtWindows;

    /// Such as `\\.\DISPLAY1`.
    pub type Id = String;

    pub fn id(window: &super::Window) -> Option<Id> {
        Some(window.current_monitor()?.native_id())
    }

    pub fn profile(device: &Id) -> Option<Vec<u8>> {
        let device = Vec::from_iter(device.encode_utf16().chain([0]));
        let mut path = [0; 1024];
        let mut room = path.len() as u32;
        // SAFETY: the name ends in a zero, the path has the room that the call is told of, and the context
        // is not used after it is deleted. A null one only makes the calls fail.
        let is_found = unsafe {
            let context = CreateDCW(device.as_ptr(), device.as_ptr(), null(), null());
            let is_found = GetICMProfileW(context, &mut room, path.as_mut_ptr()) != 0;
            DeleteDC(context);
            is_found
        };
        let path = path.split(|&unit| unit == 0).next().filter(|_| is_found)?;
        std::fs::read(OsString::from_wide(path)).ok()
    }
}

/// macOS takes an OpenGL window's pixels to be in the monitor's own space already.
#[cfg(target_os = "macos")]
mod native {
    use objc2_core_graphics::{CGColorSpace, CGDisplayCopyColorSpace};
    use winit::platform::macos::MonitorHandleExtMacOS;

    pub type Id = u32;

    pub fn id(window: &super::Window) -> Option<Id> {
        Some(window.current_monitor()?.native_id())
    }

    pub fn profile(&display: &Id) -> Option<Vec<u8>> {
        Some(CGColorSpace::icc_data(Some(&CGDisplayCopyColorSpace(display)))?.to_vec())
    }
}
