//! How a step sees more of the picture than a tile's halo.
//!
//! It asks a query about the picture as it reaches the step. The answer is worked out once, on the
//! host, and becomes part of the graph. So a wide effect needs no wide halo. A step that retouches
//! asks for a [`Retoucher`] instead, which reads that picture wherever it needs to.

use std::sync::Arc;

use super::chain::Chain;
use super::guide::Guide;
use super::picture_file::{Levels, PictureFile};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::graph::SidePicture;
use crate::measure::noise::Noise;
use crate::raster::{Depth, Histogram, Layout, Pixels, Shape};
use crate::retouch::{Retoucher, Spot};

/// It does not depend on the level of a preview, so the preview and the export share the answer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Query {
    Histogram,
    /// A copy that is no longer than this on either side.
    Guide {
        longest_side: usize,
    },
    Noise,
}

#[derive(Clone)]
pub(crate) enum Answer {
    Histogram(Arc<Histogram>),
    Guide(Arc<Guide>),
    Noise(Arc<Noise>),
}

/// What a step that retouches must be able to read.
#[derive(Clone, Copy)]
pub(crate) enum Needs<'a> {
    Picture,
    PictureAndInfrared,
    /// What these spots read. If that lies near them, they can be healed as the picture streams past.
    Spots(&'a [Spot]),
}

/// Whoever has the pixels: a job, or the preview.
pub(crate) trait Analyst {
    /// `input` is the picture as it reaches the recipe's step of this index.
    fn answer(&self, step: usize, query: &Query, input: &Chain) -> Result<Answer>;

    fn read(&self, file: &PictureFile) -> Result<Levels>;

    /// One that works on the picture of `input`, or `None` while that cannot be read.
    fn retoucher(&self, input: &Chain, needs: Needs) -> Result<Option<Arc<Retoucher>>>;
}

/// Gives blank answers, for lowering a recipe before any pixel is read.
pub(crate) struct StandIn;

impl Analyst for StandIn {
    fn answer(&self, _: usize, query: &Query, input: &Chain) -> Result<Answer> {
        let blank = |size| Pixels::zeroed(Shape { size, layout: input.layout().with_depth(Depth::F32) });
        Ok(match query {
            Query::Histogram => {
                Answer::Histogram(Arc::new(Histogram::new(input.layout().with_depth(Depth::U8))))
            }
            Query::Guide { .. } => {
                let mut guide = Guide::of(input.clone(), 1, |small| Ok(blank(small.working_size())))?;
                guide.is_blank = true;
                Answer::Guide(Arc::new(guide))
            }
            Query::Noise => Answer::Noise(Arc::new(Noise::of(&[]))),
        })
    }

    fn retoucher(&self, _: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        Ok(None)
    }

    fn read(&self, _: &PictureFile) -> Result<Levels> {
        let shape = Shape { size: Size::new(1, 1), layout: Layout::new(Depth::U8, 1) };
        Ok(Arc::new([SidePicture { pixels: Arc::new(Pixels::zeroed(shape)), shape }]))
    }
}

/// What a filter asks through.
pub(crate) struct Queries<'a> {
    pub(super) analyst: &'a dyn Analyst,
    pub(super) step: usize,
    pub(super) input: Chain,
}

impl Queries<'_> {
    pub fn histogram(&self) -> Result<Arc<Histogram>> {
        let Answer::Histogram(histogram) = self.ask(Query::Histogram)? else { unreachable!("{MISMATCH}") };
        Ok(histogram)
    }

    pub fn noise(&self) -> Result<Arc<Noise>> {
        let Answer::Noise(noise) = self.ask(Query::Noise)? else { unreachable!("{MISMATCH}") };
        Ok(noise)
    }

    pub fn read(&self, file: &PictureFile) -> Result<Levels> {
        self.analyst.read(file)
    }

    pub fn guide(&self, longest_side: usize) -> Result<Arc<Guide>> {
        let Answer::Guide(guide) = self.ask(Query::Guide { longest_side })? else {
            unreachable!("{MISMATCH}")
        };
        Ok(guide)
    }

    /// See [`Analyst::retoucher`].
    pub fn retoucher(&self, needs: Needs) -> Result<Option<Arc<Retoucher>>> {
        self.analyst.retoucher(&self.input, needs)
    }

    fn ask(&self, query: Query) -> Result<Answer> {
        self.analyst.answer(self.step, &query, &self.input)
    }
}

const MISMATCH: &str = "an answer is of its query's kind";
