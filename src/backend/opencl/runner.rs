//! Streams tiles through one stage's kernels. Each thread keeps two tiles in flight: it fills one
//! slot while the device works on the other.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::driver::{Argument, DeviceBuffer, Done};
use super::kernels::{self, PATCH_GROUP, SharedKernel};
use super::launch::{self, Launch, WorkItem};
use super::pool::{Slot, SlotLoan};
use super::session::Session;
use crate::backend::contract::{Fault, Runner, Tile, TileQueue};
use crate::base::control::Control;
use crate::base::geometry::Rect;
use crate::base::trace::{Phase, Trace};
use crate::plan::{Pass, Stage, TilePlan};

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
    work_item: WorkItem,
    group: [usize; 2],
    table: Option<DeviceBuffer>,
    further_inputs: usize,
    arguments: Vec<Argument<'static>>,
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
        let mut runner = Self {
            session,
            stage,
            plan,
            work_buffers: stage.work_buffers(),
            passes: Vec::new(),
            table_bytes: 0,
        };
        for pass in &stage.passes {
            let ready = runner.ready(pass).map_err(|fault| runner.session.record_fault(fault))?;
            runner.passes.push(ready);
        }
        Ok(runner)
    }

    fn ready(&mut self, pass: &Pass) -> Result<ReadyPass, Fault> {
        let Session { device, driver, kernels, pool, .. } = &*self.session;
        let Launch { shader, work_item, table, further_inputs, arguments } = Launch::of(pass);
        let kernel = kernels.get(driver, &device.handle, shader)?;
        let group = kernels::group(
            &kernel,
            device,
            if work_item == WorkItem::PatchPixel { PATCH_GROUP } else { [64, 4] },
        )?;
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
        Ok(ReadyPass { kernel, work_item, group, table, further_inputs, arguments })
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
        for &(input, length) in &uploads {
            slot.outbound[input].upload(&mut slot.inputs[input], length)?;
        }
        let uploads: Vec<usize> = uploads.into_iter().map(|(input, _)| input).collect();
        // Each queue keeps its order, so only the first kernel has to wait, and only for the last upload.
        let mut after = uploads.last().and_then(|&input| slot.outbound[input].transfer());
        let mut kernels = Vec::new();
        for (value, _) in self.stage.numbered_passes().filter(|&(value, _)| rects[value].is_some()) {
            kernels.push(self.launch(value, slot, &rects, after.take())?);
        }
        let length = tile.output.rect.area() * self.stage.output().layout.bytes();
        slot.inbound.download(&slot.output, length, kernels.last())?;
        Ok(Flight { loan, uploads, kernels, began })
    }

    /// Enqueues the pass that makes `value`.
    fn launch(
        &self,
        value: usize,
        slot: &Slot,
        rects: &[Option<Rect>],
        after: Option<&Done>,
    ) -> Result<Done, Fault> {
        let index = value - self.stage.inputs.len();
        let (pass, ready) = (&self.stage.passes[index], &self.passes[index]);
        let rect_of = |value: usize| rects[value].expect("a value that is used has a rectangle");
        let (output, channels) = (rect_of(value), pass.input.layout.channels());
        let operands = pass.operands_for(output);
        let mut arguments = vec![
            self.buffer(operands[0], rect_of(operands[0]), slot),
            self.buffer(value, output, slot),
            launch::rect(rect_of(operands[0])),
            launch::rect(output),
            launch::int(channels),
        ];
        arguments.extend(ready.table.as_ref().map(Argument::Buffer));
        for further in 1..=ready.further_inputs {
            arguments.extend(match operands.get(further) {
                Some(&operand) => {
                    [self.buffer(operand, rect_of(operand), slot), launch::rect(rect_of(operand))]
                }
                None => [arguments[0].clone(), launch::rect(Rect::default())],
            });
        }
        arguments.extend(ready.arguments.iter().cloned());
        let items = ready.work_item.covering(output, channels);
        self.session.driver.launch(&mut ready.kernel.lock(), &arguments, items, ready.group, after)
    }

    /// The buffer that holds `rect` of a value.
    fn buffer<'s>(&self, value: usize, rect: Rect, slot: &'s Slot) -> Argument<'s> {
        let (buffer, size) =
            match value.checked_sub(self.stage.inputs.len()).map(|pass| self.work_buffers.get(pass)) {
                None => (&slot.inputs[value], slot.sizes.inputs[value]),
                Some(Some(&work)) => (&slot.work[work], slot.sizes.work[work]),
                Some(None) => (&slot.output, slot.sizes.output),
            };
        // A kernel that ran past its buffer would damage the picture in silence.
        assert!(
            rect.area() * self.stage.shape_of(value).layout.bytes() <= size,
            "a planned buffer is too small"
        );
        Argument::Buffer(buffer)
    }

    fn receive(&self, mut flight: Flight, tile: &mut Tile, trace: Option<&Trace>) -> Result<(), Fault> {
        let slot = &mut flight.loan.slot;
        slot.inbound.bytes()?;
        // These are over by now, but a driver may finish the download although one of them failed.
        for &input in &flight.uploads {
            slot.outbound[input].bytes()?;
        }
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

impl Drop for DeviceRunner<'_> {
    fn drop(&mut self) {
        self.session.pool.release(self.table_bytes);
    }
}
