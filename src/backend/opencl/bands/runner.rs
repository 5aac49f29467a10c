//! Takes a band from the source, through all the stages, to the sink.

use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::bench::{Bench, Stop};
use super::decode::decode;
use super::encode::encode;
use super::plan::{BandLevel, BandPlan, Planner};
use crate::backend::contract::{BandRunner, DeviceJob, DeviceSink};
use crate::backend::opencl::device::DeviceInfo;
use crate::backend::opencl::launch::{self, int};
use crate::backend::opencl::passes::{Holder, ReadyStage};
use crate::backend::opencl::pool::Purpose;
use crate::backend::opencl::session::Session;
use crate::base::control::Control;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::base::trace::{Phase, Trace};
use crate::plan::{Limits, Origin};
use crate::raster::Source;
use crate::raster::coded::{CodedSink, CodedSource, Cutting, Piece};

pub(in crate::backend::opencl) struct JobRunner<'a> {
    session: Arc<Session>,
    job: DeviceJob<'a>,
    /// `None` if the source is sent as pixels.
    coded: Option<Box<dyn CodedSource + 'a>>,
    /// `None` if the output comes back as pixels.
    cutting: Option<Cutting>,
    plan: BandPlan,
    stages: Vec<ReadyStage<'a>>,
}

impl<'a> JobRunner<'a> {
    pub fn new(session: Arc<Session>, job: DeviceJob<'a>, limits: &Limits) -> Option<Self> {
        // Patches are laid on by the host.
        if job.pipeline.stages.iter().any(|stage| stage.paste().is_some()) {
            return None;
        }
        let coded = job.source.coded();
        let cutting = if let DeviceSink::Coded(sink) = job.sink { Some(sink.cutting()) } else { None };
        let frames = coded.as_ref().map(|coded| coded.frames());
        let plan = Planner { job: &job, frames, cutting: cutting.as_ref() }.plan(limits)?;
        let stages = job.pipeline.stages.iter().map(|stage| ReadyStage::new(session.clone(), stage).ok());
        let stages = stages.collect::<Option<_>>()?;
        Some(Self { session, job, coded, cutting, plan, stages })
    }

    fn make(&self, index: usize, control: &Control, trace: Option<&Trace>) -> Result<(), Stop> {
        let BandPlan { rows, levels, slots, ref buffers, .. } = self.plan;
        let band = Planner { job: &self.job, frames: None, cutting: self.cutting.as_ref() }.band(
            index * rows,
            rows,
            levels,
        );
        // Only before the slot is held, since the urgent work may want that slot.
        control.give_way()?;
        let mut loan =
            self.session.pool.borrow(Purpose::Band, buffers, slots, true)?.expect("it waits for one");
        let mut bench = Bench::new(&self.session, &mut loan.slot, trace.zip(Some(band[0].made)))?;
        self.edit(&mut bench, &band, control, trace)?;
        self.deliver(&mut bench, &band, control, trace)?;
        self.session.meter.add(self.cost(band[0].made), bench.seconds);
        // After a stop its kernels may still be running, so the slot is then freed instead.
        loan.give_back();
        *self.session.starved.lock() = None;
        Ok(())
    }

    fn cost(&self, band: Rect) -> f64 {
        let pipeline = self.job.pipeline;
        let decoded = self
            .coded
            .as_ref()
            .map_or(0, |_| pipeline.regions(band).source.area() * pipeline.source.layout.bytes());
        let encoded = self.cutting.as_ref().map_or(0, |_| band.area() * pipeline.output().layout.bytes());
        pipeline.cost_of(band) + DeviceInfo::JPEG_COST * (decoded + encoded) as f64
    }

    /// Leaves each stage's output in its buffer.
    fn edit(
        &self,
        bench: &mut Bench,
        band: &[BandLevel],
        control: &Control,
        trace: Option<&Trace>,
    ) -> Result<(), Stop> {
        let (pipeline, source) = (self.job.pipeline, self.plan.first_picture);
        let regions = pipeline.regions(band[0].made);
        control.check()?;
        Trace::time(trace, Phase::Decode, regions.source, || match &self.coded {
            Some(coded) => decode(bench, &**coded, regions.source, source),
            None => upload(
                bench,
                self.job.source,
                (source, regions.source),
                pipeline.source.layout.bytes(),
                control,
            ),
        })?;
        let mut next_side = source + self.stages.len() + band.len();
        for (index, (ready, &region)) in self.stages.iter().zip(&regions.stages).enumerate() {
            let (mut rects, mut inputs) = (ready.stage.rects(region), Vec::new());
            for (input, rect) in ready.stage.inputs.iter().zip(&mut rects) {
                let buffer;
                (buffer, *rect) = match &input.origin {
                    Origin::Source => (source, Some(regions.source)),
                    &Origin::Stage(earlier) => (source + 1 + earlier, Some(regions.stages[earlier])),
                    Origin::Side(side) => {
                        if let Some(rect) = *rect {
                            upload(
                                bench,
                                &*side.pixels,
                                (next_side, rect),
                                input.shape.layout.bytes(),
                                control,
                            )?;
                        }
                        next_side += 1;
                        (next_side - 1, *rect)
                    }
                };
                inputs.push(buffer);
            }
            let (bench, began) = (&*bench, Instant::now());
            let buffer_of = |holder| match holder {
                Holder::Input(input) => bench.sized(inputs[input]),
                Holder::Work(work) => bench.sized(work),
                Holder::Output => bench.sized(source + 1 + index),
            };
            bench.watch(began, ready.launch(&bench.driver, &rects, buffer_of, None)?);
        }
        Ok(())
    }

    /// Codes each level's pieces. A level that has none goes to the sink as pixels.
    fn deliver(
        &self,
        bench: &mut Bench,
        band: &[BandLevel],
        control: &Control,
        trace: Option<&Trace>,
    ) -> Result<(), Stop> {
        let pixel = self.job.pipeline.output().layout.bytes();
        for (level, BandLevel { made, own, pieces }) in band.iter().enumerate() {
            let picture = self.plan.first_picture + self.stages.len() + level;
            if level > 0 {
                let ([larger, smaller], from) =
                    ([picture - 1, picture].map(|number| bench.buffer(number)), band[level - 1].made);
                let arguments = [larger, smaller, launch::rect(from), launch::rect(*made), int(pixel)];
                bench.run("halve", [made.width * pixel, made.height], &arguments)?;
            }
            if let (DeviceSink::Coded(sink), Some(cutting), true) =
                (self.job.sink, &self.cutting, level < self.plan.levels)
            {
                encode(bench, &cutting.coding, (picture, *made), pieces, |coded| {
                    Trace::time(trace, Phase::Encode, band[0].made, || self.write(sink, coded, control))
                })?;
                continue;
            }
            let row_bytes = made.width * pixel;
            for part in Rect::spanning(0..made.width, own.clone())
                .tiles(Size::new(made.width, bench.inbound_bytes() / row_bytes))
            {
                let pixels = bench
                    .download(picture, (part.y - made.y) * row_bytes..(part.bottom() - made.y) * row_bytes)?;
                Trace::time(trace, Phase::Encode, band[0].made, || match self.job.sink {
                    DeviceSink::Coded(sink) => sink.write_level(level, part, pixels),
                    DeviceSink::Pixels(sink) => sink.write(part.y, pixels),
                })?;
            }
        }
        Ok(())
    }

    fn write(&self, sink: &dyn CodedSink, coded: Vec<(&Piece, &[u8])>, control: &Control) -> Result<()> {
        let write = |(piece, data)| control.check().and_then(|()| sink.write_coded(piece, data));
        if self.plan.lanes < self.job.threads {
            coded.into_par_iter().try_for_each(write)
        } else {
            coded.into_iter().try_for_each(write)
        }
    }
}

/// Reads pixels straight into pinned memory, in whole rows of the source's blocks, and sends them to `buffer`.
fn upload(
    bench: &mut Bench,
    source: &dyn Source,
    (buffer, rect): (usize, Rect),
    pixel_bytes: usize,
    control: &Control,
) -> Result<(), Stop> {
    let (row_bytes, block_rows) = (rect.width * pixel_bytes, source.block_size().height);
    let mut top = rect.y;
    while top < rect.bottom() {
        control.check()?;
        let room = bench.outbound()?;
        let bottom = ((top + room.len() / row_bytes) / block_rows * block_rows).min(rect.bottom());
        let place = (top - rect.y) * row_bytes..(bottom - rect.y) * row_bytes;
        source.read(Rect::spanning(rect.columns(), top..bottom), &mut room[..place.len()])?;
        bench.send(buffer, place)?;
        top = bottom;
    }
    Ok(())
}

impl BandRunner for JobRunner<'_> {
    fn bands(&self) -> usize {
        self.job.pipeline.output().size.height.div_ceil(self.plan.rows)
    }

    fn lanes(&self) -> usize {
        self.plan.lanes
    }

    fn run(&self, band: usize, control: &Control, trace: Option<&Trace>) -> Result<()> {
        let name = &self.session.device.name;
        self.make(band, control, trace).map_err(|stop| match stop {
            Stop::Declined => Error::new(Kind::Device, format!("{name} declined the JPEG data")),
            Stop::Fault(fault) => Error::new(Kind::Device, self.session.record_fault(fault).describe(name)),
            Stop::Error(error) => error,
        })
    }
}
