//! The backend that the preview runs on, and the CPU in its place for a while after it fails.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::{Backend, Backends, Choice, Cpu, OpenCl, View, devices};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::engine::Engine;
use crate::filters::{Chain, StandIn, sharpen};
use crate::job;
use crate::raster::{Depth, Layout, Pixels, Shape};
use crate::system::Workspace;

/// Trying a lost device at every slider move would make each one slow.
const RETRY_AFTER: Duration = Duration::from_secs(30);

pub(crate) struct Device {
    pub backend: Arc<dyn Backend>,
    /// The same, if it can keep pictures.
    opencl: Option<Arc<OpenCl>>,
    failure: Mutex<Option<(String, Instant)>>,
    copied: AtomicUsize,
}

impl Device {
    pub(super) fn new(backend: Arc<dyn Backend>, opencl: Option<Arc<OpenCl>>) -> Arc<Self> {
        Arc::new(Self { backend, opencl, failure: Mutex::default(), copied: AtomicUsize::new(0) })
    }

    pub fn cpu() -> Arc<Self> {
        Self::new(Arc::new(Cpu::default()), None)
    }

    /// Waits while the driver starts and builds the commonest kernels, so that no slider has to.
    pub fn open(backends: &Backends, choice: Choice) -> Result<Arc<Self>> {
        let backend = backends.get(choice)?;
        let opencl = backend.device().map(|index| backends.opencl(&devices()[index]));
        let blank = Pixels::zeroed(Shape { size: Size::new(64, 64), layout: Layout::RGB8 });
        let mut chain = Chain::plain(blank.shape);
        job::lower(&mut chain, &[sharpen::by_default()], &StandIn)?;
        let (device, pipeline) = (Self::new(backend, opencl), chain.schedule(Depth::U8));
        let workspace = Workspace { control: Control::urgent(), ..Workspace::default() };
        device.run(|engine| engine.render(&pipeline, &blank, blank.shape.size.rect(), &workspace))?;
        device.view();
        Ok(device)
    }

    /// Why the CPU is standing in, if it is.
    pub fn trouble(&self) -> Option<String> {
        self.failure.lock().as_ref().map(|(reason, _)| reason.clone())
    }

    /// `None` for the CPU, and until a device that has failed has run a tile again.
    pub(super) fn view(&self) -> Option<View> {
        self.opencl.as_ref().filter(|_| self.trouble().is_none())?.view()
    }

    /// Notes bytes of pixels that went to or from the device, or to the display.
    pub(super) fn count_copy(&self, bytes: usize) {
        self.copied.fetch_add(bytes, Relaxed);
    }

    pub(super) fn take_copied(&self) -> usize {
        self.copied.swap(0, Relaxed)
    }

    pub(super) fn run<T>(&self, work: impl FnOnce(&Engine) -> T) -> T {
        if self.failure.lock().as_ref().is_some_and(|(_, when)| when.elapsed() < RETRY_AFTER) {
            return work(&Engine::new(Arc::new(Cpu::default())));
        }
        let engine = Engine::new(self.backend.clone());
        let result = work(&engine);
        *self.failure.lock() = engine.tally().fallback.map(|reason| (reason, Instant::now()));
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Fault, Runner};

    use crate::plan::{Limits, Pipeline, Stage, TilePlan};
    use crate::testing::files::grainy;

    #[derive(Default)]
    struct Lost(AtomicUsize);

    impl Backend for Lost {
        fn device(&self) -> Option<usize> {
            Some(0)
        }

        fn name(&self) -> String {
            "The card".into()
        }

        fn limits(&self, threads: usize, host_memory: usize) -> Limits {
            Cpu::default().limits(threads, host_memory)
        }

        fn prepare<'a>(&self, _: &'a Stage, _: &TilePlan) -> Result<Box<dyn Runner + 'a>, Fault> {
            self.0.fetch_add(1, Relaxed);
            Err(Fault::Lost("asleep".into()))
        }
    }

    #[test]
    fn a_lost_device_is_reported_and_left_alone_while_the_cpu_carries_on() {
        let (lost, picture) = (Arc::new(Lost::default()), grainy(Size::new(30, 20)));
        let device = Device::new(lost.clone(), None);
        let copy = Pipeline::copy(picture.shape);
        for _ in 0..3 {
            let made = device.run(|engine| {
                engine.render(&copy, &picture, picture.shape.size.rect(), &Workspace::default())
            });
            assert!(*made.unwrap().bytes == *picture.bytes);
        }
        assert_eq!(
            (device.trouble().unwrap().as_str(), lost.0.load(Relaxed)),
            ("The card failed (asleep)", 1)
        );
    }
}
