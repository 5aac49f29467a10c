//! What the outputs of one picture share, so that it is decoded once and their common steps run once.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use super::analyse::FileAnalyst;
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::filters::{Analyst, Answer, Chain, Levels, Needs, PictureFile, Query};
use crate::plan::Pipeline;
use crate::raster::{Depth, Input, Source};
use crate::retouch::Retoucher;

/// It serves jobs on one picture, one after another, whose recipes begin alike.
#[derive(Default)]
pub(crate) struct Shared {
    /// How many steps they have in common.
    pub(super) steps: usize,
    /// `None` inside if each job must read the file.
    decoded: OnceCell<Option<Arc<dyn Source>>>,
    /// Each with the index of its step.
    answers: RefCell<Vec<(usize, Query, Answer)>>,
    retouchers: RefCell<Vec<(usize, Option<Arc<Retoucher>>)>>,
    /// The costly part of the common steps, and what it made.
    trunk: OnceCell<(Pipeline, Arc<dyn Source>)>,
}

impl Shared {
    pub fn new(steps: usize) -> Self {
        Self { steps, ..Self::default() }
    }
}

/// One job's analyst, which asks only what no earlier job has.
pub(super) struct SharingAnalyst<'a> {
    pub own: &'a FileAnalyst<'a>,
    pub shared: &'a Shared,
    /// The part of the file that the common steps read.
    pub region: Rect,
}

impl SharingAnalyst<'_> {
    /// Has the job read the pixels that all share, and decodes them if it is the first to need them.
    fn share_decoded(&self) -> Result<()> {
        if self.shared.decoded.get().is_none() {
            let decoded = self.own.keep_for_others(self.region)?;
            self.shared.decoded.get_or_init(|| decoded);
        }
        self.own.read_from(self.shared.decoded.get().cloned().flatten());
        Ok(())
    }

    /// What is left for this job to do, and its input. Tone steps alone are quicker to run again than
    /// to store as floats, so a chain is only cut after costlier work.
    pub fn remainder(&self, chain: &mut Chain, depth: Depth) -> Result<(Pipeline, Input)> {
        if let Some((trunk, branch)) = chain.schedule_around(depth, self.shared.steps) {
            if self.shared.trunk.get().is_none()
                && let Some(made) = self.own.store(&trunk)?
            {
                self.shared.trunk.get_or_init(|| (trunk.clone(), made));
            }
            // An output's own steps can change how the common ones are best run.
            if let Some((_, made)) = self.shared.trunk.get().filter(|(first, _)| *first == trunk) {
                return Ok((branch, Input::Random(made.clone())));
            }
        }
        self.share_decoded()?;
        Ok((chain.schedule(depth), self.own.source()?))
    }
}

impl Analyst for SharingAnalyst<'_> {
    fn answer(&self, step: usize, query: &Query, input: &Chain) -> Result<Answer> {
        let answers = &self.shared.answers;
        if let Some((.., answer)) = answers.borrow().iter().find(|known| (known.0, &known.1) == (step, query))
        {
            return Ok(answer.clone());
        }
        self.share_decoded()?;
        let answer = self.own.answer(step, query, input)?;
        if step < self.shared.steps {
            answers.borrow_mut().push((step, query.clone(), answer.clone()));
        }
        Ok(answer)
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        self.own.read(file)
    }

    fn retoucher(&self, input: &Chain, needs: Needs) -> Result<Option<Arc<Retoucher>>> {
        let (step, retouchers) = (input.graph.step - 1, &self.shared.retouchers);
        if let Some((_, retoucher)) = retouchers.borrow().iter().find(|known| known.0 == step) {
            return Ok(retoucher.clone());
        }
        self.share_decoded()?;
        let retoucher = self.own.retoucher(input, needs)?;
        if step < self.shared.steps {
            retouchers.borrow_mut().push((step, retoucher.clone()));
        }
        Ok(retoucher)
    }
}
