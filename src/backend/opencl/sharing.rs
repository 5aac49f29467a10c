//! Buffers of OpenGL's that kernels write to, on a GPU that drives the display.
//!
//! The context and the buffers are never released: OpenGL's own may be gone by then, which no driver has
//! to survive.
#![allow(unsafe_code, reason = "OpenCL cannot check OpenGL's handles")]

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY, ClMem};
use parking_lot::Mutex;

use super::driver::{DeviceBuffer, Done, Driver, Held};
use crate::backend::contract::Fault;
use crate::base::trace::Phase;
use crate::system::GlContext;

const CL_CONTEXT_PLATFORM: isize = 0x1084;

pub(super) struct Sharing {
    pub context: Arc<Held<Context>>,
    gl: Arc<GlContext>,
    /// By OpenGL's name.
    buffers: Mutex<HashMap<u32, &'static DeviceBuffer>>,
}

impl Sharing {
    /// `None` if the driver refuses. Its list of extensions is not asked, as some share without saying so.
    pub fn open(device: &Device, gl: &Arc<GlContext>) -> Option<Self> {
        let platform = [CL_CONTEXT_PLATFORM, device.platform().ok()? as isize, 0];
        let context = gl.while_alive(|shared| {
            Context::from_devices(&[device.id()], &[&shared[..], &platform].concat(), None, ptr::null_mut())
        });
        let context = Arc::new(Held::from(context?.ok()?));
        std::mem::forget(context.clone());
        Some(Self { context, gl: gl.clone(), buffers: Mutex::default() })
    }

    /// Has `fill` enqueue a kernel that writes to the buffer of this name, which OpenGL must have finished
    /// with. When this returns, OpenGL may read it.
    pub fn write_to(
        &self,
        driver: &Driver,
        name: u32,
        fill: impl FnOnce(&DeviceBuffer) -> Result<Done, Fault>,
    ) -> Result<(), Fault> {
        let written = self.gl.while_alive(|_| {
            let buffer = self.buffer(driver, name)?;
            let objects = [buffer.get().cast_const()];
            // SAFETY: the one object was made from OpenGL's, in this queue's context.
            let acquired = driver
                .enqueue(Phase::Kernel, |queue| unsafe { queue.enqueue_acquire_gl_objects(&objects, &[]) })?;
            let filled = fill(buffer);
            // SAFETY: as above, and it has been acquired.
            let released = driver
                .enqueue(Phase::Kernel, |queue| unsafe { queue.enqueue_release_gl_objects(&objects, &[]) })?;
            driver.wait(&released)?;
            driver.wait(&acquired)?;
            driver.wait(&filled?)
        });
        written.unwrap_or_else(|| Err(Fault::Lost("the window has closed".into())))
    }

    fn buffer(&self, driver: &Driver, name: u32) -> Result<&'static DeviceBuffer, Fault> {
        let mut buffers = self.buffers.lock();
        if let Some(buffer) = buffers.get(&name) {
            return Ok(buffer);
        }
        // SAFETY: the context shares OpenGL's, which is alive. A name that is no buffer's gives an error.
        let buffer = unsafe { Buffer::create_from_gl_buffer(&driver.context, CL_MEM_WRITE_ONLY, name) }?;
        Ok(buffers.entry(name).or_insert(Box::leak(Box::new(buffer.into()))))
    }
}
