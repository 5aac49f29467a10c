//! The handles by which OpenCL can share the window's OpenGL context.
#![allow(unsafe_code, reason = "they come from the window system's own library")]

use parking_lot::RwLock;

/// This and the other properties are those of `cl_khr_gl_sharing`.
#[cfg(not(target_os = "macos"))]
const GL_CONTEXT: isize = 0x2008;

/// The window's context, for as long as it lives.
pub(crate) struct GlContext {
    properties: [isize; 4],
    is_alive: RwLock<bool>,
}

impl GlContext {
    /// The one that is current on this thread, where the system has a way to share it.
    ///
    /// # Safety
    /// [`Self::retire`] must be called before that context is destroyed.
    pub unsafe fn current() -> Option<Self> {
        Some(Self { properties: current_properties()?, is_alive: RwLock::new(true) })
    }

    /// Runs `work` with the properties for `clCreateContext`, and keeps the context alive meanwhile.
    /// `None` once it has been retired.
    pub fn while_alive<T>(&self, work: impl FnOnce([isize; 4]) -> T) -> Option<T> {
        let is_alive = self.is_alive.read();
        is_alive.then(|| work(self.properties))
    }

    /// Waits for any thread that is using it.
    pub fn retire(&self) {
        *self.is_alive.write() = false;
    }
}

#[cfg(all(unix, not(target_os = "macos")))]
fn current_properties() -> Option<[isize; 4]> {
    const EGL_DISPLAY: isize = 0x2009;
    const GLX_DISPLAY: isize = 0x200a;
    // Only a library that the window has loaded can have a context.
    let ask = |library: &std::ffi::CStr, function: &std::ffi::CStr| {
        // SAFETY: the names end in a zero, and each of the four functions takes nothing and returns a handle.
        let handle = unsafe {
            let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            let address = if library.is_null() { library } else { libc::dlsym(library, function.as_ptr()) };
            std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn() -> isize>>(address)?()
        };
        (handle != 0).then_some(handle)
    };
    if let Some(context) = ask(c"libGL.so.1", c"glXGetCurrentContext") {
        return Some([GL_CONTEXT, context, GLX_DISPLAY, ask(c"libGL.so.1", c"glXGetCurrentDisplay")?]);
    }
    let context = ask(c"libEGL.so.1", c"eglGetCurrentContext")?;
    Some([GL_CONTEXT, context, EGL_DISPLAY, ask(c"libEGL.so.1", c"eglGetCurrentDisplay")?])
}

#[cfg(windows)]
fn current_properties() -> Option<[isize; 4]> {
    use windows_sys::Win32::Graphics::OpenGL::{wglGetCurrentContext, wglGetCurrentDC};
    const WGL_DEVICE_CONTEXT: isize = 0x200b;
    // SAFETY: any thread may ask, and gets null if it has none.
    let (context, device) = unsafe { (wglGetCurrentContext() as isize, wglGetCurrentDC() as isize) };
    (context != 0).then_some([GL_CONTEXT, context, WGL_DEVICE_CONTEXT, device])
}

/// Apple shares through an extension of its own, which is not used.
#[cfg(target_os = "macos")]
fn current_properties() -> Option<[isize; 4]> {
    None
}
