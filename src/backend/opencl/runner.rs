//! Streams tiles through one stage's kernels. Each thread keeps two tiles in flight: it fills one
//! slot while the device works on the other.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::driver::{Argument, DeviceBuffer, Done};
use super::kernels::{self, PATCH_GROUP, SharedKernel};
use super::launch::{self, Grain, Launch};
use super::pool::{Loan, Slot};
use super::session::Session;
use crate::backend::contract::{Fault, Runner, Tile, TileQueue};
use crate::base::control::Control;
use crate::base::geometry::Rect;
use crate::base::trace::{Phase, Trace};
use crate::graph::{Operation, Pass, Stage};
use crate::plan::TilePlan;

const IN_FLIGHT_FOR_A_THREAD: usize = 2;

pub(super) struct DeviceRunner<'a> {
    session: Arc<Session>,
    stage: &'a Stage,
    plan: TilePlan,
    work_buffers: Vec<usize>,
    passes: Vec<ReadyPass>,
    table_bytes: usize,
}

struct ReadyPass {
    kernel: SharedKernel,
    grain: Grain,
    group: [usize; 2],
    table: Option<DeviceBuffer>,
    arguments: Vec<Argument<'static>>,
}

/// A tile's commands, enqueued and not yet waited for.
struct Flight<'s> {
    loan: Loan<'s>,
    kernels: Vec<Done>,
    /// When its upload was enqueued, which ties the device's clock to the host's.
    began: Instant,
}

impl<'a> DeviceRunner<'a> {
    pub fn new(session: Arc<Session>, stage: &'a Stage, plan: TilePlan) -> Result<Self, Fault> {
        let mut runner = Self {
            session,
            stage,
            plan,
            work_buffers: stage.work_buffers(),
            passes: Vec::new(),
            table_bytes: 0,
        };
        for pass in &stage.passes {
            let ready = runner.ready(pass).map_err(|fault| runner.session.suffer(fault))?;
            runner.passes.push(ready);
        }
        Ok(runner)
    }

    fn ready(&mut self, pass: &Pass) -> Result<ReadyPass, Fault> {
        let Session { device, driver, kernels, pool, .. } = &*self.session;
        let Launch { shader, grain, table, arguments } = Launch::of(pass);
        let kernel = kernels.get(driver, &device.handle, shader)?;
        let group =
            kernels::group(&kernel, device, if grain == Grain::PatchPixel { PATCH_GROUP } else { [64, 4] })?;
        let table = match bytemuck::cast_slice::<f32, u8>(&table) {
            [] => None,
            bytes => {
                pool.reserve(bytes.len())?;
                self.table_bytes += bytes.len();
                let mut buffer = driver.allocate(bytes.len())?;
                driver.write(&mut buffer, bytes)?;
                Some(buffer)
            }
        };
        Ok(ReadyPass { kernel, grain, group, table, arguments })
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
                && let Some(loan) = self.session.pool.borrow(&self.plan, flights.is_empty())?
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

    fn send<'s>(&self, tile: &Tile, mut loan: Loan<'s>) -> Result<Flight<'s>, Fault> {
        let slot = &mut loan.slot;
        let length = tile.input.copy_to(slot.outbound.bytes()?);
        let rects = self.stage.rects(tile.output.rect);
        let _turn = self.session.turn.lock();
        let began = Instant::now();
        slot.outbound.upload(&mut slot.input, length)?;
        let kernels: Vec<Done> =
            (0..self.passes.len()).map(|index| self.launch(index, slot, &rects)).collect::<Result<_, _>>()?;
        let length = tile.output.rect.area() * self.stage.output().layout.bytes();
        slot.inbound.download(&slot.output, length, kernels.last())?;
        Ok(Flight { loan, kernels, began })
    }

    fn launch(&self, index: usize, slot: &Slot, rects: &[Rect]) -> Result<Done, Fault> {
        let (pass, ready, output) = (&self.stage.passes[index], &self.passes[index], rects[index + 1]);
        let input_of = |pass: usize| {
            Argument::Buffer(match pass.checked_sub(1) {
                None => &slot.input,
                Some(before) => {
                    self.work_buffers.get(before).map_or(&slot.output, |&buffer| &slot.work[buffer])
                }
            })
        };
        let channels = pass.input.layout.channels();
        let mut arguments = vec![
            input_of(index),
            input_of(index + 1),
            launch::rect(rects[index]),
            launch::rect(output),
            launch::int(channels),
        ];
        arguments.extend(ready.table.as_ref().map(Argument::Buffer));
        if let Operation::Mix(mix) = pass.operation {
            arguments.extend([input_of(index - mix.back), launch::rect(rects[index - mix.back])]);
        }
        arguments.extend(ready.arguments.iter().cloned());
        let items = [output.width * if ready.grain == Grain::Sample { channels } else { 1 }, output.height];
        let after = slot.outbound.transfer().filter(|_| index == 0);
        self.session.driver.launch(&mut ready.kernel.lock(), &arguments, items, ready.group, after)
    }

    fn receive(&self, mut flight: Flight, tile: &mut Tile, trace: Option<&Trace>) -> Result<(), Fault> {
        let slot = &mut flight.loan.slot;
        slot.inbound.bytes()?;
        // These are over by now, but a driver may finish the download although one of them failed.
        slot.outbound.bytes()?;
        for done in &flight.kernels {
            self.session.driver.wait(done)?;
        }
        tile.output.copy_from(slot.inbound.bytes()?);
        if let Some(trace) = trace {
            record(&flight, tile.output.rect, trace);
        }
        flight.loan.give_back();
        *self.session.starved.lock() = None;
        Ok(())
    }
}

/// Records nothing where the driver has no times to give.
fn record(flight: &Flight, rect: Rect, trace: &Trace) -> Option<()> {
    let (upload, download) = (flight.loan.slot.outbound.transfer()?, flight.loan.slot.inbound.transfer()?);
    let queued = upload.profiling_command_queued().ok()?;
    let on_host = |nanoseconds: u64| flight.began + Duration::from_nanos(nanoseconds.saturating_sub(queued));
    let kernels = (flight.kernels.first()?, flight.kernels.last()?);
    for (phase, (first, last)) in
        [(Phase::Upload, (upload, upload)), (Phase::Kernel, kernels), (Phase::Download, (download, download))]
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
            started.into_iter().rev().for_each(|tile| tiles.put_back(tile));
            self.session.suffer(fault)
        })
    }
}

impl Drop for DeviceRunner<'_> {
    fn drop(&mut self) {
        self.session.pool.release(self.table_bytes);
    }
}
