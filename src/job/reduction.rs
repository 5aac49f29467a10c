//! Starts a strong shrink from a smaller copy that the file can give, if that makes no visible difference.
//!
//! A pyramid's levels may be lossy, stale or badly filtered, and a JPEG's block means turn a fine screen
//! into moiré. So patches of the output are made both ways first, and compared.

use std::sync::Arc;

use rayon::prelude::*;

use crate::base::error::{Kind, Result};
use crate::base::geometry::{Rect, Size};
use crate::codec::Picture;
use crate::engine::Engine;
use crate::filters::Chain;
use crate::plan::{Pipeline, Reduction};
use crate::raster::{Input, Pixels, Sample, Source, with_sample};
use crate::system::Workspace;

/// The most that the patches may differ, on average. The whole is to stay under 1.5 of 255.
const TOLERANCE: f64 = 1.0 / 255.0;
/// Fewer pixels are read in full sooner than they are tried.
const LEAST_AREA: usize = 4_000_000;
const PATCHES: usize = 12;
const PATCH: Size = Size::new(16, 3);
/// The samples that a copy must have to each shrunk pixel, to be worth trying. That is more for one that
/// takes a pass over the file, which a failure wastes.
const LEVEL_MARGIN: f64 = 1.25;
const PASS_MARGIN: f64 = 2.0;
/// The share of the job's progress that such a pass has.
const PASS_SHARE: f64 = 0.4;

pub(super) struct ReducedStart {
    pub pipeline: Pipeline,
    pub source: Arc<dyn Source>,
}

/// Looks for the smallest copy of a picture that will do.
pub(super) struct ReductionSearch<'a> {
    pub picture: &'a Picture,
    /// The pipeline that reads the whole picture.
    pub exact: &'a Pipeline,
    pub threads: usize,
    pub workspace: &'a Workspace,
    /// The share of the job's progress that has gone on it.
    pub spent: f64,
}

impl ReductionSearch<'_> {
    /// `chain` is the one that `exact` was scheduled from.
    pub fn find(&mut self, chain: &mut Chain) -> Result<Option<ReducedStart>> {
        match self.try_copies(chain) {
            // The whole picture may yet be sound. If it is not, reading it will say so.
            Err(error) if error.kind != Kind::Cancelled => Ok(None),
            outcome => outcome,
        }
    }

    fn try_copies(&mut self, chain: &mut Chain) -> Result<Option<ReducedStart>> {
        let Some(patches) = self.patches() else { return Ok(None) };
        let (depth, mut expected) = (self.exact.output().layout.depth, None);
        for copy in self.picture.reduced_copies().iter().rev() {
            let Some(reduction) = Reduction::new(self.picture.shape.size, copy.shape.size) else { continue };
            let reduction = Reduction { is_wavelet: copy.has_wavelet_levels, ..reduction };
            let input = copy.decode(self.workspace)?;
            let margin = if matches!(input, Input::Random(_)) { LEVEL_MARGIN } else { PASS_MARGIN };
            let Some(pipeline) = chain.schedule_reduced(depth, reduction, margin) else { continue };
            let source = self.in_any_order(input, &pipeline)?;
            if expected.is_none() {
                let Input::Random(whole) = self.picture.decode(self.workspace)? else { return Ok(None) };
                expected = Some(self.render(self.exact, &whole, &patches)?);
            }
            let made = self.render(&pipeline, &source, &patches)?;
            let differences = made.iter().zip(expected.iter().flatten()).map(|(a, b)| mean_difference(a, b));
            if differences.sum::<f64>() <= TOLERANCE * patches.len() as f64 {
                return Ok(Some(ReducedStart { pipeline, source }));
            }
        }
        Ok(None)
    }

    /// Spread evenly over the output. `None` if making them would be much of the whole job.
    fn patches(&self) -> Option<Vec<Rect>> {
        let output = self.exact.output().size;
        let needs = |rect: Rect| self.exact.regions(rect).source;
        let whole = needs(output.rect()).area();
        if whole < LEAST_AREA {
            return None;
        }
        // They lie along the file's rows, since reading any of a JPEG's row means passing over all of it.
        let shapes = [PATCH, PATCH.transposed()].map(|shape| shape.rect().intersection(output.rect()));
        let shape = shapes.into_iter().min_by_key(|&shape| needs(shape).height)?;
        let mut patches = Vec::new();
        for index in 0..PATCHES {
            // Five has no factor in common with their number, so each has a column and a row to itself.
            let place = |slot: usize, room: usize| (2 * slot + 1) * room / (2 * PATCHES);
            let x = place(index * 5 % PATCHES, output.width - shape.width);
            patches.push(Rect { x, y: place(index, output.height - shape.height), ..shape });
        }
        (2 * patches.iter().map(|&patch| needs(patch).area()).sum::<usize>() <= whole).then_some(patches)
    }

    fn in_any_order(&mut self, input: Input, pipeline: &Pipeline) -> Result<Arc<dyn Source>> {
        if let Input::Random(source) = input {
            return Ok(source);
        }
        self.spent += PASS_SHARE;
        let region = pipeline.regions(pipeline.output().size.rect()).source;
        Ok(Arc::new(Engine::on_one_thread().keep(
            input,
            pipeline.source,
            region,
            &self.workspace.share(2),
            PASS_SHARE,
        )?))
    }

    fn render(&self, pipeline: &Pipeline, source: &Arc<dyn Source>, patches: &[Rect]) -> Result<Vec<Pixels>> {
        let room = self.workspace.share(4 * self.threads.min(PATCHES));
        let render = |&patch: &Rect| {
            // Each tile reads for itself, and would decode the file's blocks again.
            let (engine, region) = (Engine::on_one_thread(), pipeline.regions(patch).source);
            let kept = engine.keep(Input::Random(source.clone()), pipeline.source, region, &room, 0.0)?;
            engine.render(pipeline, &kept, patch, &room)
        };
        patches.par_iter().with_min_len(PATCHES.div_ceil(self.threads)).map(render).collect()
    }
}

fn mean_difference(a: &Pixels, b: &Pixels) -> f64 {
    with_sample!(a.shape.layout.depth, S => {
        let [a, b] = [a, b].map(|pixels| bytemuck::cast_slice::<u8, S>(&pixels.bytes));
        a.iter().zip(b).map(|(a, b)| f64::from((a.to_unit() - b.to_unit()).abs())).sum::<f64>() / a.len() as f64
    })
}
