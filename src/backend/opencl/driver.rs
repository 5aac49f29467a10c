//! The calls into the driver that Rust cannot check.
#![allow(unsafe_code, reason = "OpenCL takes raw pointers and works after its calls return")]

use std::ops::{Deref, DerefMut};
use std::ptr;
use std::sync::Arc;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device};
use opencl3::error_codes::{
    CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES, ClError,
};
use opencl3::event::{CL_COMPLETE, Event};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_event};
use parking_lot::{Mutex, MutexGuard};

use crate::backend::contract::Fault;
use crate::base::error::contain_panic;
use crate::base::trace::Phase;

impl From<ClError> for Fault {
    fn from(error: ClError) -> Self {
        match error.0 {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_RESOURCES | CL_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            _ => Self::Lost(error.to_string()),
        }
    }
}

/// An OpenCL object. opencl3 panics if releasing one fails, which a lost device can make it do.
pub(super) struct Held<T>(Option<T>);

impl<T> From<T> for Held<T> {
    fn from(object: T) -> Self {
        Self(Some(object))
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("held until dropped")
    }
}

impl<T> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("held until dropped")
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        let _ = contain_panic(|| {
            self.0 = None;
            Ok(())
        });
    }
}

pub(super) type DeviceBuffer = Held<Buffer<u8>>;
pub(super) type Done = Held<Event>;
type SharedQueue = Arc<Held<CommandQueue>>;

/// A kernel's argument.
#[derive(Clone)]
pub(super) enum Argument<'a> {
    Buffer(&'a DeviceBuffer),
    /// A number, or a vector of them.
    Value(Vec<u8>),
    /// This many bytes of local memory.
    Local(usize),
}

/// A context, and an in-order queue for each of upload, kernels and download.
pub(super) struct Driver {
    /// Three, or one that serves for all.
    queues: Vec<SharedQueue>,
    /// Whether it is the processor, whose queues take turns to run kernels.
    takes_turns: bool,
    pub context: Arc<Held<Context>>,
    /// How many more calls succeed, and the error code that the next one then gives.
    #[cfg(test)]
    pub sabotage: Arc<Mutex<Option<(usize, i32)>>>,
}

impl Driver {
    pub fn open(device: &Device, context: Arc<Held<Context>>) -> Result<Arc<Self>, Fault> {
        Ok(Arc::new(Self {
            queues: vec![new_queue(&context)?, new_queue(&context)?, new_queue(&context)?],
            takes_turns: device.dev_type()? & CL_DEVICE_TYPE_CPU != 0,
            context,
            #[cfg(test)]
            sabotage: Arc::default(),
        }))
    }

    /// The same context with a single queue, whose commands wait for each other and for no one else's.
    pub fn with_own_queue(&self) -> Result<Arc<Self>, Fault> {
        Ok(Arc::new(Self {
            queues: vec![self.call(|| new_queue(&self.context))?],
            takes_turns: self.takes_turns,
            context: self.context.clone(),
            #[cfg(test)]
            sabotage: self.sabotage.clone(),
        }))
    }

    pub fn queue(&self, phase: Phase) -> &SharedQueue {
        &self.queues[(phase as usize - Phase::Upload as usize) % self.queues.len()]
    }

    pub fn allocate(&self, bytes: usize) -> Result<DeviceBuffer, Fault> {
        self.buffer(CL_MEM_READ_WRITE, bytes)
    }

    /// Writes from any memory, and waits.
    pub fn write(&self, target: &mut DeviceBuffer, bytes: &[u8]) -> Result<(), Fault> {
        // SAFETY: the call blocks until `bytes` has been copied.
        let done = self.enqueue(Phase::Upload, |queue| unsafe {
            queue.enqueue_write_buffer(target, CL_BLOCKING, 0, bytes, &[])
        })?;
        // The copy may not have reached the device yet, and can still fail.
        self.wait(&done)
    }

    /// Reads into any memory, and waits.
    pub fn read(&self, source: &DeviceBuffer, bytes: &mut [u8]) -> Result<(), Fault> {
        // SAFETY: the call blocks, so `bytes` outlives the transfer.
        self.enqueue(Phase::Download, |queue| unsafe {
            queue.enqueue_read_buffer(source, CL_BLOCKING, 0, bytes, &[])
        })
        .map(drop)
    }

    /// Starts a kernel over at least `items`, in whole groups, once `after` is done.
    pub fn launch(
        &self,
        kernel: &mut Kernel,
        arguments: &[Argument],
        items: [usize; 2],
        group: [usize; 2],
        after: Option<&Done>,
    ) -> Result<Done, Fault> {
        let _turn = self.takes_turns.then(|| self.take_turn());
        self.enqueue(Phase::Kernel, |queue| {
            for (index, argument) in (0..).zip(arguments) {
                // SAFETY: each pointer is to a live value of the size given with it, which the driver
                // checks against the kernel's signature. `&mut` keeps other threads off the kernel.
                unsafe {
                    match argument {
                        Argument::Buffer(buffer) => kernel.set_arg(index, &buffer.get())?,
                        Argument::Local(bytes) => kernel.set_arg_local_buffer(index, *bytes)?,
                        Argument::Value(bytes) => {
                            opencl3::kernel::set_kernel_arg(
                                kernel.get(),
                                index,
                                bytes.len(),
                                bytes.as_ptr().cast(),
                            )?;
                        }
                    }
                }
            }
            let items = [0, 1].map(|axis| items[axis].next_multiple_of(group[axis]));
            // SAFETY: both arrays have the two dimensions given. Kernels stay inside the rectangles
            // passed to them, for which the plan sized the buffers.
            unsafe {
                queue.enqueue_nd_range_kernel(
                    kernel.get(),
                    2,
                    ptr::null(),
                    items.as_ptr(),
                    group.as_ptr(),
                    &waits(after),
                )
            }
        })
    }

    /// Waits for a command. Allocation is lazy, so its failure may only show here.
    pub fn wait(&self, done: &Done) -> Result<(), Fault> {
        let status = || done.command_execution_status().map(|status| status.0);
        self.call(|| {
            if status()? == CL_COMPLETE {
                return Ok(());
            }
            // A failed command's status says more than the wait does, which may even succeed.
            let waited = done.wait();
            status().ok().filter(|&code| code < 0).map_or(waited, |code| Err(ClError(code)))
        })
    }

    /// Stalls a queue until `gate` is complete.
    #[cfg(test)]
    pub fn hold_back(&self, phase: Phase, gate: &Event) {
        // SAFETY: the wait list holds one live event.
        self.enqueue(phase, |queue| unsafe { queue.enqueue_barrier_with_wait_list(&[gate.get()]) }).unwrap();
    }

    /// Waits for the kernels of any other queue in the process. PoCL 3.1 aborts if one kernel runs on two
    /// queues at once with grids of different sizes, and a processor gains nothing from that anyway.
    fn take_turn(&self) -> MutexGuard<'static, Option<SharedQueue>> {
        static LAST: Mutex<Option<SharedQueue>> = Mutex::new(None);
        let (mut last, own) = (LAST.lock(), self.queue(Phase::Kernel));
        if let Some(other) = last.replace(own.clone()).filter(|other| !Arc::ptr_eq(other, own)) {
            // Its owner hears of any fault.
            let _ = other.finish();
        }
        last
    }

    pub fn buffer(&self, flags: u64, bytes: usize) -> Result<DeviceBuffer, Fault> {
        // SAFETY: no host pointer is given, and the flags ask for none.
        self.call(|| unsafe { Buffer::create(&self.context, flags, bytes, ptr::null_mut()) }).map(Held::from)
    }

    /// Flushes too: some drivers hang if a queue waits for a command that was never sent.
    pub fn enqueue(
        &self,
        phase: Phase,
        command: impl FnOnce(&CommandQueue) -> Result<Event, ClError>,
    ) -> Result<Done, Fault> {
        let done = Held::from(self.call(|| command(self.queue(phase)))?);
        if let Err(error) = self.queue(phase).flush() {
            // The command may still run, and nobody else knows of it.
            let _ = done.wait();
            return Err(error.into());
        }
        Ok(done)
    }

    fn call<T>(&self, call: impl FnOnce() -> Result<T, ClError>) -> Result<T, Fault> {
        #[cfg(test)]
        {
            let mut sabotage = self.sabotage.lock();
            match sabotage.take() {
                Some((0, code)) => return Err(ClError(code).into()),
                later => *sabotage = later.map(|(calls, code)| (calls - 1, code)),
            }
        }
        Ok(call()?)
    }
}

/// The time that a finished command ran for, or 0 where the driver has no times to give.
pub(super) fn seconds_of(done: &Done) -> f64 {
    let times = done.profiling_command_start().ok().zip(done.profiling_command_end().ok());
    times.map_or(0.0, |(start, end)| end.saturating_sub(start) as f64 / 1e9)
}

fn new_queue(context: &Context) -> Result<SharedQueue, ClError> {
    CommandQueue::create_default(context, CL_QUEUE_PROFILING_ENABLE).map(|queue| Arc::new(queue.into()))
}

pub(super) fn waits(after: Option<&Done>) -> Vec<cl_event> {
    after.iter().map(|done| done.get()).collect()
}
