//! Carries out a plan, sweep by sweep.
//!
//! In a sweep, lanes ask its last stage for bands, and each stage pulls rows from those before it
//! through a [`RowCache`]. Every sweep but the last fills a store. Most jobs have only one.

use std::sync::Arc;

use super::context::Engine;
use super::executor::{Executor, Feed, Work};
use super::keep::StoredRegion;
use super::lanes;
use super::row_cache::{Demand, RowCache, Supply};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::graph::Effort;
use crate::plan::{Holding, Origin, Pipeline, Stage, StreamPlan};
use crate::raster::{Buffer, RowsMut, Source};
use crate::system::Workspace;

/// The part of a paste's share of the progress that the making of its patches has.
const PREPARING: f64 = 0.5;

/// How the source gets to the stages that read it.
pub(super) enum SourceSupply<'a> {
    Rows(Supply<'a>),
    Direct(&'a dyn Source),
    Stored(StoredRegion),
}

pub(super) struct Execution<'a> {
    pub engine: &'a Engine,
    pub pipeline: &'a Pipeline,
    pub plan: &'a StreamPlan,
    pub workspace: &'a Workspace,
    /// For the backend's own buffers on the host.
    pub host_memory: usize,
    /// Each stage's share of the job's progress.
    pub shares: Vec<f64>,
}

/// The pictures that are whole, and so can be read in any order.
struct WholePictures<'a> {
    direct_source: Option<&'a dyn Source>,
    stored_source: Option<StoredRegion>,
    stages: Vec<Option<StoredRegion>>,
}

/// A stage with its inputs attached.
pub(super) struct RunningStage<'a> {
    stage: &'a Stage,
    executor: Executor<'a>,
    inputs: Vec<Attached<'a>>,
    /// It is also cancelled when a lane fails.
    pub control: &'a Control,
}

#[derive(Clone)]
enum Attached<'a> {
    Rows(Arc<RowCache<'a>>),
    Whole(&'a dyn Source),
}

impl RunningStage<'_> {
    /// Makes a band. Each is asked for only once.
    pub fn make(&self, output: RowsMut) -> Result<()> {
        let mut leases = Vec::new();
        for (input, needed) in self.inputs.iter().zip(self.stage.needs(output.rect)) {
            if let Attached::Rows(cache) = input {
                leases.push(cache.lease(needed, self.control)?);
            }
        }
        let mut leased = leases.iter();
        let feeds = self.inputs.iter().map(|input| match input {
            Attached::Rows(_) => Feed::Rows(leased.next().expect("each was leased").rows()),
            Attached::Whole(source) => source.resident().map_or(Feed::Source(*source), Feed::Rows),
        });
        self.executor.run(feeds.collect(), output, self.control)
    }

    pub fn make_in<'b>(&self, band: Rect, buffer: &'b mut Buffer) -> Result<&'b mut [u8]> {
        let bytes = buffer.reuse(band.area() * self.stage.output().layout.bytes());
        self.make(RowsMut::over(bytes, band))?;
        Ok(bytes)
    }
}

impl Source for RunningStage<'_> {
    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        self.make(RowsMut::over(out, rect))
    }
}

impl Execution<'_> {
    /// Calls `deliver` for each band of the output, with the stage that can make it and a buffer.
    pub fn execute(
        &self,
        source: SourceSupply,
        deliver: impl Fn(&RunningStage, Rect, &mut Buffer) -> Result<()> + Sync,
    ) -> Result<()> {
        self.prepare_patches()?;
        let stages = self.plan.stages.iter().map(|_| None).collect();
        let mut whole = WholePictures { direct_source: None, stored_source: None, stages };
        let mut source_rows = None;
        match source {
            SourceSupply::Rows(supply) => source_rows = Some(supply),
            SourceSupply::Direct(source) => whole.direct_source = Some(source),
            SourceSupply::Stored(stored) => whole.stored_source = Some(stored),
        }
        let room = Workspace { memory: self.plan.store_memory, ..self.workspace.clone() };
        for (last, plan) in
            self.plan.stages.iter().enumerate().filter(|(_, plan)| plan.holding == Holding::Store)
        {
            let kept = StoredRegion::new(plan.region, self.pipeline.stages[last].output().layout, &room)?;
            let supply = source_rows.take_if(|_| !self.is_read_after(&Origin::Source, last));
            self.sweep(last, &whole, supply, |stage, band, buffer| {
                kept.write(band, stage.make_in(band, buffer)?)
            })?;
            whole.stages[last] = Some(kept);
            whole.stored_source.take_if(|_| !self.is_read_after(&Origin::Source, last));
            for (earlier, store) in whole.stages[..last].iter_mut().enumerate() {
                store.take_if(|_| !self.is_read_after(&Origin::Stage(earlier), last));
            }
        }
        self.sweep(self.plan.stages.len() - 1, &whole, source_rows, deliver)
    }

    /// Those that read the picture by themselves are made ahead of the sweeps, on all threads.
    fn prepare_patches(&self) -> Result<()> {
        for ((stage, plan), &share) in self.pipeline.stages.iter().zip(&self.plan.stages).zip(&self.shares) {
            let Some(paste) = stage.paste() else { continue };
            let Workspace { memory, ref control, .. } = *self.workspace;
            let effort = Effort { threads: self.engine.threads, memory, control, share: share * PREPARING };
            match &paste.patches {
                Some(patches) if paste.halo.is_none() => patches.prepare(plan.region, None, effort)?,
                _ => control.advance(effort.share),
            }
        }
        Ok(())
    }

    /// The share of the job's progress that a stage has while it streams.
    fn streaming_share(&self, index: usize) -> f64 {
        self.shares[index] * if self.pipeline.stages[index].paste().is_some() { 1.0 - PREPARING } else { 1.0 }
    }

    /// Whether a sweep after the one that ends with stage `last` reads this picture.
    fn is_read_after(&self, origin: &Origin, last: usize) -> bool {
        let mut stages = self.pipeline.stages.iter().zip(&self.plan.stages);
        stages.any(|(stage, plan)| {
            plan.sweep > last && stage.inputs.iter().any(|input| input.origin == *origin)
        })
    }

    /// `source_rows` is given if this is the sweep that streams the source.
    fn sweep(
        &self,
        last: usize,
        whole: &WholePictures,
        source_rows: Option<Supply>,
        deliver: impl Fn(&RunningStage, Rect, &mut Buffer) -> Result<()> + Sync,
    ) -> Result<()> {
        let members: Vec<usize> = (0..=last).filter(|&index| self.plan.stages[index].sweep == last).collect();
        let share: f64 = members.iter().map(|&index| self.streaming_share(index)).sum();
        let control = self.workspace.control.branch();
        let running = self.attach(&members, whole, source_rows, &control);
        let plan = &self.plan.stages[last];
        let bands: Vec<Rect> = plan.bands().collect();
        lanes::run(self.plan.lanes, bands.len(), &control, |index, buffer| {
            deliver(&running, bands[index], buffer)?;
            control.advance(share * bands[index].height as f64 / plan.region.height as f64);
            Ok(())
        })
    }

    /// Joins the stages of a sweep to each other and to their inputs, and returns the last.
    fn attach<'s>(
        &'s self,
        members: &[usize],
        whole: &'s WholePictures,
        source_rows: Option<Supply<'s>>,
        control: &'s Control,
    ) -> RunningStage<'s> {
        let mut demands = self.demands(members);
        let cached = |supply, demand, pixel_bytes| {
            Attached::Rows(Arc::new(RowCache::new(
                supply,
                demand,
                pixel_bytes,
                self.plan.lanes,
                self.engine.trace.as_deref(),
            )))
        };
        let stored = |store: &'s Option<StoredRegion>| store.as_ref().map(|store| Attached::Whole(store));
        let source = match source_rows.zip(demands.source) {
            Some((supply, demand)) => Some(cached(supply, demand, self.pipeline.source.layout.bytes())),
            None => whole.direct_source.map(Attached::Whole).or(stored(&whole.stored_source)),
        };
        let mut outputs: Vec<Option<Attached>> = whole.stages.iter().map(stored).collect();
        for &index in members {
            let (stage, plan) = (&self.pipeline.stages[index], &self.plan.stages[index]);
            let inputs = stage.inputs.iter().map(|input| match &input.origin {
                Origin::Source => source.clone().expect("the source is supplied to its readers"),
                Origin::Stage(earlier) => {
                    outputs[*earlier].clone().expect("a stage comes before its readers")
                }
                Origin::Side(picture) => Attached::Whole(&*picture.pixels),
            });
            let work = Work { area: plan.band(), workers: self.plan.workers, host_memory: self.host_memory };
            let executor = Executor::new(self.engine, stage, work, plan.tiles.as_ref());
            let running = RunningStage { stage, executor, inputs: inputs.collect(), control };
            let Some(demand) = demands.stages[index].take() else { return running };
            outputs[index] =
                Some(cached(Supply::Stage(Box::new(running)), demand, stage.output().layout.bytes()));
        }
        unreachable!("no stage of a sweep reads its last")
    }

    /// Works back from the last stage's bands to all that will be asked of each streamed picture.
    fn demands(&self, members: &[usize]) -> Demands {
        let mut demands = Demands { source: self.source_demand(), stages: Vec::new() };
        for (index, plan) in self.plan.stages.iter().enumerate() {
            demands.stages.push(match plan.holding {
                Holding::Rows(rows) if members.contains(&index) => {
                    Some(Demand::new(plan.region, plan.region.y, rows))
                }
                _ => None,
            });
        }
        for &index in members.iter().rev() {
            let stage = &self.pipeline.stages[index];
            let bands = demands.stages[index]
                .as_ref()
                .map_or_else(|| self.plan.stages[index].bands().collect(), Demand::wanted);
            for band in bands {
                for (input, needed) in stage.inputs.iter().zip(stage.needs(band)) {
                    let demand = match input.origin {
                        Origin::Source => demands.source.as_mut(),
                        Origin::Stage(earlier) => demands.stages[earlier].as_mut(),
                        Origin::Side(_) => None,
                    };
                    if let Some(demand) = demand {
                        demand.add(needed);
                    }
                }
            }
        }
        demands
    }

    /// The source's bands break where its blocks do.
    fn source_demand(&self) -> Option<Demand> {
        let Holding::Rows(rows) = self.plan.source else { return None };
        let region = self.plan.source_rows;
        Some(Demand::new(region, region.y / rows * rows, rows))
    }
}

/// One for each picture that a sweep holds as rows.
struct Demands {
    source: Option<Demand>,
    stages: Vec<Option<Demand>>,
}
