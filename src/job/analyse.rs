//! Answers the steps' queries exactly, and sees to it that a costly file is decoded only once.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use super::side_picture::read_side_picture;
use crate::base::error::{Hint, Result};
use crate::base::geometry::Rect;
use crate::codec::Picture;
use crate::engine::Engine;
use crate::filters::{Analyst, Answer, Chain, Guide, Levels, PictureFile, Query, StandIn};
use crate::raster::{Depth, Input, Source};
use crate::system::Workspace;

/// A decoded picture keeps at most this in memory, so that memory does not grow with the picture.
/// The rest goes to a scratch file, which is still several times quicker than decoding.
const MOST_RESIDENT: usize = 32 << 20;

/// Answers a query about the picture of `input`, and advances the progress by `share`. For patches,
/// `source` must be random.
pub(crate) fn answer(
    query: &Query,
    mut input: Chain,
    source: Input,
    engine: &Engine,
    workspace: &Workspace,
    share: f64,
) -> Result<Answer> {
    Ok(match (query, source) {
        (Query::Histogram, source) => {
            // Samples that no step has changed are counted as the file has them.
            let depth = input.layout().depth;
            Answer::Histogram(Arc::new(engine.count(&input.schedule(depth), source, workspace, share)?))
        }
        (&Query::Guide { longest_side }, source) => Answer::Guide(Guide::of(input, longest_side, |small| {
            engine.collect(&small.schedule(Depth::F32), source, workspace, share)
        })?),
        (Query::Patches(rects), Input::Random(source)) => {
            let pipeline = input.schedule(Depth::F32);
            let patches = rects.iter().map(|&rect| engine.render(&pipeline, &*source, rect, workspace));
            let patches = patches.collect::<Result<_>>()?;
            workspace.control.advance(share);
            Answer::Patches(patches)
        }
        (Query::Patches(_), Input::Sequential(_)) => unreachable!("a sequential file is kept for patches"),
    })
}

/// Gives blank answers, and counts the queries.
#[derive(Default)]
pub(super) struct QueryCounter {
    pub queries: Cell<usize>,
    pub files: Cell<usize>,
}

impl Analyst for QueryCounter {
    fn answer(&self, step: usize, query: &Query, input: &Chain) -> Result<Answer> {
        self.queries.update(|count| count + 1);
        StandIn.answer(step, query, input)
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        self.files.update(|count| count + 1);
        StandIn.read(file)
    }
}

/// The analyst of one job, which also supplies the source for its last pass.
pub(super) struct FileAnalyst<'a> {
    picture: &'a Picture,
    engine: &'a Engine,
    workspace: &'a Workspace,
    /// The share of the job's progress for each query.
    share: f64,
    /// How many files the steps name.
    files: usize,
    /// What later passes read. It is set by the first query, to `None` if each must decode the file.
    kept: OnceCell<Option<Arc<dyn Source>>>,
}

impl<'a> FileAnalyst<'a> {
    pub fn new(
        picture: &'a Picture,
        engine: &'a Engine,
        workspace: &'a Workspace,
        share: f64,
        files: usize,
    ) -> Self {
        Self { picture, engine, workspace, share, files, kept: OnceCell::new() }
    }

    pub fn source(&self) -> Result<Input> {
        match self.kept.get() {
            Some(Some(kept)) => Ok(Input::Random(kept.clone())),
            _ => self.picture.decode(self.workspace),
        }
    }

    /// A source from which `region` can be read in any order.
    pub fn random_source(&self, region: Rect) -> Result<Arc<dyn Source>> {
        match self.source()? {
            Input::Random(source) => Ok(source),
            Input::Sequential(_) => Ok(self.keep(region, true, 0.0)?.expect("it must be kept")),
        }
    }

    /// Decodes `region` for all passes to share. Without room on the scratch disk, they decode it
    /// again instead, unless `must` rules that out.
    fn keep(&self, region: Rect, must: bool, share: f64) -> Result<Option<Arc<dyn Source>>> {
        let shape = self.picture.shape;
        let input = match self.picture.decode(self.workspace)? {
            // A file as large as its pixels is not compressed, and reading it is as quick as a store.
            Input::Random(source)
                if source.is_decoded()
                    || !self.picture.streams
                    || self.picture.file_bytes() >= shape.bytes() =>
            {
                self.workspace.control.advance(share);
                return Ok(Some(source));
            }
            input => input,
        };
        let room =
            Workspace { memory: (self.workspace.memory / 2).min(MOST_RESIDENT), ..self.workspace.clone() };
        let spilled = (region.area() * shape.layout.bytes()).saturating_sub(room.memory);
        if must || spilled <= free_space(self.workspace) / 2 {
            match self.engine.keep(input, shape, region, &room, share) {
                Err(error) if !must && error.hint == Some(Hint::ChooseScratchFolder) => {}
                outcome => return Ok(Some(Arc::new(outcome?))),
            }
        }
        self.workspace.control.advance(share);
        Ok(None)
    }
}

impl Analyst for FileAnalyst<'_> {
    fn answer(&self, _: usize, query: &Query, input: &Chain) -> Result<Answer> {
        let (mut input, mut share) = (input.clone(), self.share);
        // No later step needs more of the file than the picture at this one does.
        let region = |input: &mut Chain| input.schedule(Depth::F32).regions(input.size().rect()).source;
        let needs_random = matches!(query, Query::Patches(_));
        if self.kept.get().is_none() {
            share /= 2.0;
            let kept = self.keep(region(&mut input), needs_random, share)?;
            self.kept.get_or_init(|| kept);
        }
        let source = if needs_random {
            Input::Random(self.random_source(region(&mut input))?)
        } else {
            self.source()?
        };
        answer(query, input, source, self.engine, self.workspace, share)
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        let resident = (self.workspace.memory / 4).min(MOST_RESIDENT) / self.files;
        file.levels(|path| read_side_picture(path, resident, self.workspace))
    }
}

fn free_space(workspace: &Workspace) -> usize {
    let existing = workspace.scratch.ancestors().find(|folder| folder.exists());
    existing.and_then(|folder| fs4::available_space(folder).ok()).map_or(0, |bytes| bytes as usize)
}
