//! Devices that fail, or are too small.

use std::sync::Arc;

use opencl3::error_codes::{CL_DEVICE_NOT_AVAILABLE, CL_MEM_OBJECT_ALLOCATION_FAILURE};

use crate::backend::{Backend, Caps, Choice, OpenCl, devices};
use crate::engine::Engine;
use crate::raster::Depth;
use crate::testing::steps::*;

const STEPS: &str = "invert|blur:0.5";

/// Fails each allocation, enqueue and wait of a job in turn, and returns how many there were.
fn fail_each_call(code: i32, device: &Arc<OpenCl>, check: impl Fn(Option<String>)) -> usize {
    let source = noise(30, 24, Depth::U8, 3);
    let (pipeline, expected) = (lower(STEPS, &source), apply(cpu(), STEPS, &source));
    for calls in 0.. {
        device.fail_after(calls, code);
        let (result, tally) = stream(&engine(device.clone(), 1), &pipeline, &source, 1 << 30);
        assert!(*result.bytes == *expected.bytes, "after failing call {calls}");
        if !device.has_failed() {
            return calls;
        }
        check(tally.fallback);
    }
    unreachable!()
}

/// With staging buffers, and without them if the device can do so.
fn small_devices() -> [Arc<OpenCl>; 2] {
    [true, false].map(|always_stages| {
        Arc::new(OpenCl::new(&devices()[0], Caps { max_alloc: Some(4000), always_stages, ..Caps::default() }))
    })
}

#[test]
fn an_allocation_failure_at_any_call_shrinks_the_plan_and_carries_on() {
    for device in small_devices() {
        let calls =
            fail_each_call(CL_MEM_OBJECT_ALLOCATION_FAILURE, &device, |fallback| assert_eq!(fallback, None));
        assert!(calls > 40, "{calls}");
        assert!(device.usage().largest_buffer <= 4000);
    }
}

#[test]
fn a_device_lost_at_any_call_hands_the_rest_to_the_cpu() {
    for device in small_devices() {
        let calls = fail_each_call(CL_DEVICE_NOT_AVAILABLE, &device, |fallback| {
            assert!(fallback.unwrap().contains("CL_DEVICE_NOT_AVAILABLE"));
        });
        assert!(calls > 40, "{calls}");
    }
}

#[test]
fn a_device_too_small_for_the_halo_leaves_the_job_to_the_cpu() {
    let source = noise(60, 40, Depth::U8, 3);
    let engine = Engine::new(capped(Choice::OpenCl, 1024));
    let (result, tally) = stream(&engine, &lower("blur:5", &source), &source, 1 << 30);
    assert!(*result.bytes == *apply(cpu(), "blur:5", &source).bytes);
    assert!(tally.fallback.unwrap().contains("too little memory"));
}
