//! Host memory that a device can reach.
#![allow(unsafe_code, reason = "the driver maps it, and transfers go on after their calls return")]

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_NON_BLOCKING;

use super::driver::{DeviceBuffer, Done, Driver, Held, waits};
use crate::backend::contract::Fault;
use crate::base::trace::Phase;

/// Page-locked host memory, which the bus reads and writes at full speed. A device that shares the host's
/// memory works in it directly, while it is unmapped. Using or dropping it waits for its last transfer.
pub(super) struct Pinned {
    driver: Arc<Driver>,
    buffer: DeviceBuffer,
    /// Null while it is unmapped.
    start: *mut u8,
    length: usize,
    transfer: Option<Done>,
    /// The transfer has not yet been seen to end well.
    busy: bool,
}

// SAFETY: the mapping belongs to this value alone, and is valid on any thread.
unsafe impl Send for Pinned {}

impl Pinned {
    pub fn new(driver: &Arc<Driver>, length: usize) -> Result<Self, Fault> {
        let buffer = driver.buffer(CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, length)?;
        let mut pinned = Self {
            driver: driver.clone(),
            buffer,
            start: ptr::null_mut(),
            length,
            transfer: None,
            busy: false,
        };
        pinned.bytes()?;
        Ok(pinned)
    }

    /// Waits for the latest transfer.
    pub fn settle(&mut self) -> Result<(), Fault> {
        if let Some(transfer) = self.transfer.as_ref().filter(|_| self.busy) {
            self.driver.wait(transfer)?;
            self.busy = false;
        }
        Ok(())
    }

    /// Any kernel that was given the buffer must be over.
    pub fn bytes(&mut self) -> Result<&mut [u8], Fault> {
        if self.start.is_null() {
            self.map(Phase::Upload, None)?;
        }
        self.settle()?;
        // SAFETY: the mapping has this length and lives as long as `self`. No transfer is using it,
        // and none can start while the slice borrows `self`.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.start, self.length) })
    }

    /// Gives the memory to the device, in place of an upload.
    pub fn unmap(&mut self) -> Result<(), Fault> {
        let start = self.bytes()?.as_mut_ptr();
        // A failure leaves its state unknown, so the pointer is given up either way.
        self.start = ptr::null_mut();
        // SAFETY: `start` is this buffer's mapping, and `&mut` shows that nothing uses it.
        let started = self.driver.enqueue(Phase::Upload, |queue| unsafe {
            queue.enqueue_unmap_mem_object(self.buffer.get(), start.cast(), &[])
        });
        started.map(|done| (self.transfer, self.busy) = (Some(done), true))
    }

    /// For a kernel.
    pub fn unmapped(&self) -> &DeviceBuffer {
        assert!(self.start.is_null(), "a kernel must not use a buffer that is mapped");
        &self.buffer
    }

    /// Starts taking the memory back once `after` is done, in place of a download.
    pub fn map(&mut self, phase: Phase, after: Option<&Done>) -> Result<(), Fault> {
        let (flags, mut start) = (CL_MAP_READ | CL_MAP_WRITE, ptr::null_mut());
        // SAFETY: the range is the whole buffer, and `bytes` waits for the command before it uses `start`.
        let done = self.driver.enqueue(phase, |queue| unsafe {
            queue.enqueue_map_buffer(
                &self.buffer,
                CL_NON_BLOCKING,
                flags,
                0,
                self.length,
                &mut start,
                &waits(after),
            )
        })?;
        (self.start, self.transfer, self.busy) = (start.cast(), Some(done), true);
        Ok(())
    }

    /// The latest upload or download.
    pub fn transfer(&self) -> Option<&Done> {
        self.transfer.as_ref()
    }

    /// Starts sending its first bytes to `place` in `target`, on a queue of `driver`.
    pub fn upload(
        &mut self,
        driver: &Driver,
        target: &mut DeviceBuffer,
        place: Range<usize>,
    ) -> Result<(), Fault> {
        let bytes = &self.bytes()?[..place.len()];
        // SAFETY: the memory outlives the transfer, as `bytes` and `drop` wait for it.
        let started = driver.enqueue(Phase::Upload, |queue| unsafe {
            queue.enqueue_write_buffer(target, CL_NON_BLOCKING, place.start, bytes, &[])
        });
        started.map(|done| (self.transfer, self.busy) = (Some(done), true))
    }

    /// Starts fetching `place` of `source` once `after` is done.
    pub fn download(
        &mut self,
        driver: &Driver,
        source: &DeviceBuffer,
        place: Range<usize>,
        after: Option<&Done>,
    ) -> Result<(), Fault> {
        let bytes = &mut self.bytes()?[..place.len()];
        // SAFETY: the memory outlives the transfer, as `bytes` and `drop` wait for it.
        let started = driver.enqueue(Phase::Download, |queue| unsafe {
            queue.enqueue_read_buffer(source, CL_NON_BLOCKING, place.start, bytes, &waits(after))
        });
        started.map(|done| (self.transfer, self.busy) = (Some(done), true))
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let _ = self.transfer.as_ref().map(|transfer| transfer.wait());
        if self.start.is_null() {
            return;
        }
        let queue = self.driver.queue(Phase::Upload);
        // SAFETY: `start` is this buffer's mapping, and nothing uses it any more.
        let unmapped = unsafe { queue.enqueue_unmap_mem_object(self.buffer.get(), self.start.cast(), &[]) };
        let _ = unmapped.map(|done| Held::from(done).wait());
    }
}
