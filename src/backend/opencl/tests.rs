//! The order of the three queues, and hooks with which tests make a device fail.

use std::time::Duration;

use opencl3::event::{CL_COMPLETE, Event, create_user_event, set_user_event_status};

use super::pool::Purpose;
use super::*;
use crate::backend::{Tile, TileQueue};
use crate::base::control::Control;
use crate::base::geometry::Size;
use crate::base::trace::{Phase, Trace};
use crate::plan::Buffers;
use crate::raster::{Layout, Rows, RowsMut, Shape};
use crate::testing::steps::lower_for;

impl OpenCl {
    /// Makes the driver give `code` once, after this many more calls. A lost device is revived.
    pub fn fail_after(&self, calls: usize, code: i32) {
        let mut current = self.session.lock();
        if let Some(session) = current.as_mut().and_then(Arc::get_mut) {
            session.loss.take();
        }
        drop(current);
        self.free_slots();
        *self.session().unwrap().driver.sabotage.lock() = Some((calls, code));
    }

    pub fn free_slots(&self) {
        self.session().unwrap().pool.free_idle();
    }

    pub fn has_failed(&self) -> bool {
        self.session.lock().as_ref().is_some_and(|session| session.driver.sabotage.lock().take().is_none())
    }
}

/// A driver that runs commands at once hides a missing wait, so each queue is stalled in turn.
#[test]
fn later_queues_wait_for_one_that_is_held_back() {
    for always_stages in [true, false] {
        hold_back_each_queue(Caps { always_stages, ..Caps::default() });
    }
}

fn hold_back_each_queue(caps: Caps) {
    let shape = Shape { size: Size::new(64, 2), layout: Layout::RGB8 };
    let stage = &lower_for("invert", shape.size, shape.layout).stages[0];
    let backend = OpenCl::new(&devices()[0], caps);
    let plan = TilePlan::new(stage, Size::new(64, 1), 1, &backend.limits(1, 1 << 20)).unwrap();
    let (runner, session) = (backend.prepare(stage, &plan).unwrap(), backend.session().unwrap());
    let invert_two_tiles = |value: u8, trace: &Trace| {
        let (input, mut output) = (vec![value; shape.bytes()], vec![0; shape.bytes()]);
        let inputs = [Rows::over(&input, shape.size.rect())];
        let tiles = RowsMut::over(&mut output, shape.size.rect()).into_tiles(plan.tile).into_iter();
        let queue = TileQueue::new(tiles.map(|output| Tile { inputs: &inputs, output }));
        runner.run(&queue, &Control::new(), Some(trace)).unwrap();
        assert_eq!(output, vec![255 - value; shape.bytes()]);
    };
    invert_two_tiles(1, &Trace::default());

    for (held, value) in [(Phase::Upload, 2), (Phase::Kernel, 3), (Phase::Download, 4)] {
        let gate = Event::new(create_user_event(session.driver.context.get()).unwrap());
        session.driver.hold_back(held, &gate);
        let trace = Trace::default();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(300));
                set_user_event_status(gate.get(), CL_COMPLETE).unwrap();
            });
            invert_two_tiles(value, &trace);
        });
        let spans = trace.spans();
        assert_eq!(spans.len(), 6);
        if held == Phase::Download {
            assert!(
                spans[3].time.start < spans[2].time.start,
                "the second upload waited for the first download"
            );
        }
    }
}

#[test]
fn a_lost_device_is_opened_afresh_later() {
    let backend = OpenCl::new(&devices()[0], Caps::default());
    let lose = |ago: Duration| {
        let session = backend.session().unwrap();
        session.loss.set((std::time::Instant::now() - ago, Fault::Lost("asleep".into()))).unwrap();
    };
    lose(RETRY_AFTER);
    assert!(backend.session().unwrap().loss.get().is_none());
    lose(Duration::ZERO);
    assert_eq!(backend.session().err(), Some(Fault::Lost("asleep".into())));
}

#[test]
fn a_device_that_stays_out_of_resources_is_opened_afresh_later() {
    let backend = OpenCl::new(&devices()[0], Caps::default());
    let first = backend.session().unwrap();
    first.record_fault(Fault::OutOfMemory);
    assert!(first.out_of_order().is_some() && first.loss.get().is_none());
    *first.starved.lock() = Some(std::time::Instant::now() - RETRY_AFTER);
    assert!(!Arc::ptr_eq(&first, &backend.session().unwrap()));
}

#[test]
fn a_tile_never_waits_for_a_bands_slot() {
    let backend = OpenCl::new(&devices()[0], Caps { device_memory: Some(4000), ..Caps::default() });
    let pool = &backend.session().unwrap().pool;
    let sized = |bytes: usize| Buffers { inputs: Vec::new(), output: bytes / 2, work: Vec::new() };
    let borrow = |purpose, bytes, slots| pool.borrow(purpose, &sized(bytes), slots, false);
    let _bands = [0, 1].map(|_| borrow(Purpose::Band, 1400, 8).unwrap().unwrap());
    assert!(borrow(Purpose::Band, 400, 8).unwrap().is_none(), "bands took more than their share");
    assert!(borrow(Purpose::Tile, 1000, 2).unwrap().is_some());
    assert_eq!(borrow(Purpose::Tile, 1400, 2).err(), Some(Fault::OutOfMemory));
}
