//! The CPU backend: a twin of each kernel in `shaders`, run on tiles small enough for the cache.
//!
//! Each loop is written once, for the compiler to vectorise, and is compiled for several
//! instruction sets. None uses fused multiply-add, so all processors give the same numbers.

mod channels;
mod level_run;
mod network;
mod pad;
mod padded;
mod remap;
mod shrinkage;
mod slice;
mod sum;

mod neighbourhood;
mod planes;

mod direct_tables;
mod sketch;

mod draw;

mod combine;
mod point;
mod taps;
mod warp;

mod bilateral;
mod median;

mod runner;

use std::sync::Arc;

use self::runner::{CpuRunner, IdleScratch};
use super::contract::{Backend, Caps, Fault, Runner};
use super::speeds::CpuMeters;
use crate::plan::{Limits, Stage, TilePlan};

#[derive(Default)]
pub(crate) struct Cpu {
    caps: Caps,
    scratch: Arc<IdleScratch>,
    meters: Arc<CpuMeters>,
}

impl Cpu {
    /// Roughly what one core does, in the units of `Pass::cost`.
    pub const COST_A_SECOND: f64 = 2.5e10;

    /// A cap on allocations makes the tiles smaller, where it can; it never stops the CPU.
    pub(super) fn new(caps: Caps, meters: Arc<CpuMeters>) -> Self {
        Self { caps, scratch: Arc::default(), meters }
    }
}

impl Backend for Cpu {
    fn device(&self) -> Option<usize> {
        None
    }

    fn name(&self) -> String {
        "CPU".into()
    }

    fn limits(&self, threads: usize, host_memory: usize) -> Limits {
        // A thread has about four buffers, and none is worth making smaller than the nearest cache.
        let affordable = (host_memory / threads / 4).max(64 << 10);
        let capped = |bytes: usize| bytes.min(affordable).min(self.caps.max_alloc.unwrap_or(bytes)).max(64);
        Limits {
            max_alloc: usize::MAX,
            device_memory: usize::MAX,
            pinned_memory: usize::MAX,
            thread_memory: host_memory,
            kernel_cost: Self::COST_A_SECOND / 30.0,
            queue_cost: f64::INFINITY,
            slots: threads,
            best_transfer: capped(1 << 20),
            least_transfer: 0,
            best_work: capped(384 << 10),
        }
    }

    fn prepare<'a>(&self, stage: &'a Stage, plan: &TilePlan) -> Result<Box<dyn Runner + 'a>, Fault> {
        Ok(Box::new(CpuRunner::new(stage, plan.tile, self.scratch.clone(), self.meters.clone())))
    }

    fn note_jpeg_speed(&self, bytes: usize, seconds: f64) {
        self.meters.jpeg.add(bytes as f64, seconds);
    }
}
