//! Streams tiles through one stage's kernels. Each thread keeps two tiles in flight: it fills one
//! slot while the device works on the other.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::driver::{Done, seconds_of};
use super::passes::{Holder, ReadyStage};
use super::pool::{Purpose, SlotLoan};
use super::session::Session;
use crate::backend::contract::{Fault, Runner, Tile, TileQueue};
use crate::base::control::Control;
use crate::base::geometry::Rect;
use crate::base::trace::{Phase, Trace};
use crate::plan::{Stage, TilePlan};

const IN_FLIGHT_FOR_A_THREAD: usize = 2;

pub(super) struct DeviceRunner<'a> {
    session: Arc<Session>,
    stage: &'a Stage,
    plan: TilePlan,
    passes: ReadyStage<'a>,
}

/// A tile's commands, enqueued and not yet waited for.
struct Flight<'s> {
    loan: SlotLoan<'s>,
    /// The inputs that were sent. A mask may leave some unused.
    uploads: Vec<usize>,
    kernels: Vec<Done>,
    /// When its upload was enqueued, which ties the device's clock to the host's.
    began: Instant,
}

impl<'a> DeviceRunner<'a> {
    pub fn new(session: Arc<Session>, stage: &'a Stage, plan: TilePlan) -> Result<Self, Fault> {
        Ok(Self { passes: ReadyStage::new(session.clone(), stage)?, session, stage, plan })
    }

    /// `started` holds the tiles of `flights`, and last of all one that is being sent.
    fn stream<'t>(
        &self,
        tiles: &TileQueue<'t>,
        started: &mut VecDeque<Tile<'t>>,
        control: &Control,
        trace: Option<&Trace>,
    ) -> Result<(), Fault> {
        let mut flights = VecDeque::new();
        loop {
            if started.len() == flights.len() && flights.len() < IN_FLIGHT_FOR_A_THREAD {
                started.extend(tiles.take(control));
            }
            // A thread that holds a slot never waits for another, so threads cannot block each other.
            if let Some(unsent) = started.get(flights.len())
                && let Some(loan) = self.session.pool.borrow(
                    Purpose::Tile,
                    &self.plan.buffers,
                    self.plan.slots,
                    flights.is_empty(),
                )?
            {
                // Many threads may have been waiting for a slot when the job was cancelled.
                if control.is_cancelled() {
                    loan.give_back();
                    started.pop_back();
                } else {
                    flights.push_back(self.send(unsent, loan)?);
                }
            } else if let Some(oldest) = flights.pop_front() {
                self.receive(oldest, &mut started[0], trace)?;
                started.pop_front();
            } else {
                return Ok(());
            }
        }
    }

    fn send<'s>(&self, tile: &Tile, mut loan: SlotLoan<'s>) -> Result<Flight<'s>, Fault> {
        let slot = &mut loan.slot;
        let rects = self.stage.rects(tile.output.rect);
        let mut uploads = Vec::new();
        for (input, (rows, rect)) in tile.inputs.iter().zip(&rects).enumerate() {
            if let Some(rect) = *rect {
                uploads.push((input, rows.cut(rect).copy_to(slot.outbound[input].bytes()?)));
            }
        }
        let _turn = self.session.turn.lock();
        let began = Instant::now();
        let driver = &self.session.driver;
        if slot.staging.is_none() {
            slot.inbound.unmap()?;
        }
        for &(input, length) in &uploads {
            match &mut slot.staging {
                Some(staging) => {
                    slot.outbound[input].upload(driver, &mut staging.inputs[input], 0..length)?
                }
                None => slot.outbound[input].unmap()?,
            }
        }
        let uploads: Vec<usize> = uploads.into_iter().map(|(input, _)| input).collect();
        // Each queue keeps its order, so the kernels wait only for the last upload.
        let after = uploads.last().and_then(|&input| slot.outbound[input].transfer());
        let buffer_of = |holder| match (holder, &slot.staging) {
            (Holder::Input(input), Some(staging)) => (&staging.inputs[input], slot.sizes.inputs[input]),
            (Holder::Input(input), None) => (slot.outbound[input].unmapped(), slot.sizes.inputs[input]),
            (Holder::Work(work), _) => (&slot.work[work], slot.sizes.work[work]),
            (Holder::Output, Some(staging)) => (&staging.output, slot.sizes.output),
            (Holder::Output, None) => (slot.inbound.unmapped(), slot.sizes.output),
        };
        let kernels = self.passes.launch(driver, &rects, buffer_of, after)?;
        let length = tile.output.rect.area() * self.stage.output().layout.bytes();
        match &slot.staging {
            Some(staging) => slot.inbound.download(driver, &staging.output, 0..length, kernels.last())?,
            None => slot.inbound.map(Phase::Download, kernels.last())?,
        }
        Ok(Flight { loan, uploads, kernels, began })
    }

    fn receive(&self, mut flight: Flight, tile: &mut Tile, trace: Option<&Trace>) -> Result<(), Fault> {
        let slot = &mut flight.loan.slot;
        slot.inbound.bytes()?;
        // These are over by now, but a driver may finish the download although one of them failed.
        for &input in &flight.uploads {
            slot.outbound[input].settle()?;
        }
        for done in &flight.kernels {
            self.session.driver.wait(done)?;
        }
        let (bytes, began) =
            ((tile.output.rect.area() * self.stage.output().layout.bytes()) as f64, Instant::now());
        tile.output.copy_from(slot.inbound.bytes()?);
        self.session.copies.add(bytes, began.elapsed().as_secs_f64());
        self.session.bus.add(bytes, slot.inbound.transfer().map_or(0.0, seconds_of));
        if let Some(trace) = trace {
            record(&flight, tile.output.rect, trace);
        }
        self.session
            .meter
            .add(self.stage.cost(tile.output.rect.size()), flight.kernels.iter().map(seconds_of).sum());
        flight.loan.give_back();
        *self.session.starved.lock() = None;
        Ok(())
    }
}

/// Records nothing where the driver has no times to give.
fn record(flight: &Flight, rect: Rect, trace: &Trace) -> Option<()> {
    let slot = &flight.loan.slot;
    let uploads = (
        slot.outbound[*flight.uploads.first()?].transfer()?,
        slot.outbound[*flight.uploads.last()?].transfer()?,
    );
    let download = slot.inbound.transfer()?;
    let queued = uploads.0.profiling_command_queued().ok()?;
    let on_host = |nanoseconds: u64| flight.began + Duration::from_nanos(nanoseconds.saturating_sub(queued));
    let kernels = (flight.kernels.first()?, flight.kernels.last()?);
    for (phase, (first, last)) in
        [(Phase::Upload, uploads), (Phase::Kernel, kernels), (Phase::Download, (download, download))]
    {
        let time =
            on_host(first.profiling_command_start().ok()?)..on_host(last.profiling_command_end().ok()?);
        trace.record_on_device(phase, rect, time);
    }
    Some(())
}

impl Runner for DeviceRunner<'_> {
    fn run(&self, tiles: &TileQueue, control: &Control, trace: Option<&Trace>) -> Result<(), Fault> {
        // Only before any slot is held, since the urgent work may want that slot.
        let _ = control.give_way();
        let mut started = VecDeque::new();
        self.stream(tiles, &mut started, control, trace).map_err(|fault| {
            for tile in started.into_iter().rev() {
                tiles.put_back(tile);
            }
            self.session.record_fault(fault)
        })
    }
}
