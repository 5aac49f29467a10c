//! Answers the steps' queries exactly, and sees to it that a costly file is decoded only once.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use super::retouching::RetouchRoom;
use super::side_picture::read_side_picture;
use crate::base::error::{Hint, Result};
use crate::base::geometry::{Rect, Size};
use crate::codec::Picture;
use crate::engine::Engine;
use crate::filters::{
    Analyst, Answer, Chain, Guide, Levels, Needs, PictureFile, Query, StandIn, measure_noise,
};
use crate::plan::Pipeline;
use crate::raster::{Cached, Depth, Input, Source, Store};
use crate::retouch::{Retoucher, halo_of};
use crate::system::Workspace;

/// A decoded picture keeps at most this in memory, so that memory does not grow with the picture.
/// The rest goes to a scratch file, which is still several times quicker than decoding.
const MOST_RESIDENT: usize = 32 << 20;
/// Spots are healed as the picture streams past if the rows that they read take no more than this.
const LARGEST_HALO: usize = 256 << 20;
/// Retouching decodes again what it reads of a file whose blocks are no larger than this.
const SMALL_BLOCK: Size = Size::new(1024, 1024);

/// Answers a query about the picture of `input`, and advances the progress by `share`.
pub(crate) fn answer(
    query: &Query,
    mut input: Chain,
    source: Input,
    engine: &Engine,
    workspace: &Workspace,
    share: f64,
) -> Result<Answer> {
    Ok(match *query {
        Query::Histogram => {
            // Samples that no step has changed are counted as the file has them.
            let depth = input.layout().depth;
            Answer::Histogram(Arc::new(engine.count(&input.schedule(depth), source, workspace, share)?))
        }
        Query::Guide { longest_side } => Answer::Guide(Arc::new(Guide::of(input, longest_side, |small| {
            engine.collect(&small.schedule(Depth::F32), source, workspace, share)
        })?)),
        Query::Noise => {
            let pipeline = input.clone().schedule(Depth::F32);
            let source = match source {
                Input::Random(source) => source,
                in_order => {
                    Arc::new(engine.keep(in_order, pipeline.source, region_of(&input), workspace, 0.0)?)
                }
            };
            let noise = measure_noise(&input, |rect| engine.render(&pipeline, &*source, rect, workspace))?;
            workspace.control.advance(share);
            Answer::Noise(Arc::new(noise))
        }
    })
}

/// Gives blank answers, and counts the queries.
#[derive(Default)]
pub(super) struct QueryCounter {
    pub queries: Cell<usize>,
    pub files: Cell<usize>,
    pub retouches: Cell<bool>,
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

    fn retoucher(&self, _: &Chain, _: Needs) -> Result<Option<Arc<Retoucher>>> {
        self.retouches.set(true);
        Ok(None)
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
    /// The share of the progress that has gone on answers so far.
    pub spent: Cell<f64>,
    room: RetouchRoom,
}

impl<'a> FileAnalyst<'a> {
    pub fn new(
        picture: &'a Picture,
        engine: &'a Engine,
        workspace: &'a Workspace,
        share: f64,
        files: usize,
    ) -> Self {
        let room = RetouchRoom::new((workspace.memory / 2).min(2 * MOST_RESIDENT), workspace.clone());
        Self { picture, engine, workspace, share, files, kept: OnceCell::new(), spent: Cell::new(0.0), room }
    }

    pub fn source(&self) -> Result<Input> {
        match self.kept.get() {
            Some(Some(kept)) => Ok(Input::Random(kept.clone())),
            _ => self.picture.decode(self.workspace),
        }
    }

    /// Decodes `region` for other jobs too, if that pays.
    pub fn keep_for_others(&self, region: Rect) -> Result<Option<Arc<dyn Source>>> {
        self.keep(region, &self.shared_room(), false, self.spend())
    }

    /// Has all passes read this, unless they have begun to read something else.
    pub fn read_from(&self, kept: Option<Arc<dyn Source>>) {
        self.kept.get_or_init(|| kept);
    }

    /// The output of a pipeline, in a store. `None` if the scratch disk has too little room.
    pub fn store(&self, pipeline: &Pipeline) -> Result<Option<Arc<dyn Source>>> {
        let room = self.shared_room();
        if pipeline.output().bytes().saturating_sub(room.memory) > free_space(self.workspace) / 2 {
            return Ok(None);
        }
        let stored = Store::new(pipeline.output(), &room).and_then(|store| {
            self.engine.stream(pipeline, self.source()?, &store, self.workspace, self.spend())?;
            Ok(Arc::new(store) as Arc<dyn Source>)
        });
        match stored {
            Err(error) if error.hint == Some(Hint::ChooseScratchFolder) => Ok(None),
            stored => stored.map(Some),
        }
    }

    /// Takes a share of the progress for a pass that no query accounts for, from that of the last pass.
    fn spend(&self) -> f64 {
        self.spent.update(|spent| spent + self.share / 3.0);
        self.share / 3.0
    }

    /// A source from which `region` can be read in any order.
    pub fn random_source(&self, region: Rect) -> Result<Arc<dyn Source>> {
        match self.source()? {
            Input::Random(source) => Ok(source),
            Input::Sequential(_) => {
                Ok(self.keep(region, &self.resident_room(), true, 0.0)?.expect("it must be kept"))
            }
        }
    }

    /// A source from which small pieces of `region` are quick to read.
    fn piecewise_source(&self, region: Rect) -> Result<Arc<dyn Source>> {
        let input = self.source()?;
        if let Input::Random(source) = &input {
            let (source, block) = (source.clone(), source.block_size());
            if source.is_decoded() || !self.picture.streams {
                // Such a file has just been decoded whole, which the last pass need not do again.
                self.kept.get_or_init(|| Some(source.clone()));
                return Ok(source);
            } else if block.area() == 1 {
                return Ok(source);
            } else if block.width <= SMALL_BLOCK.width && block.height <= SMALL_BLOCK.height {
                return Ok(Cached::new(source, self.picture.shape, &self.room.blocks));
            }
        }
        let share = if self.kept.get().is_none() { self.share / 2.0 } else { 0.0 };
        let kept: Arc<dyn Source> =
            Arc::new(self.engine.keep(input, self.picture.shape, region, &self.resident_room(), share)?);
        self.spent.update(|spent| spent + share);
        self.kept.get_or_init(|| Some(kept.clone()));
        Ok(kept)
    }

    /// Decoding again is then quicker than any copy.
    fn is_decoded_on_device(&self) -> Result<bool> {
        Ok(self.engine.takes_whole_jobs()
            && self.picture.streams
            && matches!(self.source()?, Input::Random(source) if source.coded().is_some()))
    }

    /// What several outputs read is worth more memory: enough for most photographs.
    fn shared_room(&self) -> Workspace {
        Workspace { memory: (self.workspace.memory / 2).min(10 * MOST_RESIDENT), ..self.workspace.clone() }
    }

    fn resident_room(&self) -> Workspace {
        Workspace { memory: (self.workspace.memory / 2).min(MOST_RESIDENT), ..self.workspace.clone() }
    }

    /// Decodes `region` for all passes to share. Without room on the scratch disk, they decode it
    /// again instead, unless `must` rules that out.
    fn keep(
        &self,
        region: Rect,
        room: &Workspace,
        must: bool,
        share: f64,
    ) -> Result<Option<Arc<dyn Source>>> {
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
        let spilled = (region.area() * shape.layout.bytes()).saturating_sub(room.memory);
        if must || spilled <= free_space(self.workspace) / 2 {
            match self.engine.keep(input, shape, region, room, share) {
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
        let mut share = self.share;
        self.spent.update(|spent| spent + share);
        if self.kept.get().is_none() && (matches!(query, Query::Noise) || !self.is_decoded_on_device()?) {
            share /= 2.0;
            let kept = self.keep(region_of(input), &self.resident_room(), false, share)?;
            self.kept.get_or_init(|| kept);
        }
        answer(query, input.clone(), self.source()?, self.engine, self.workspace, share)
    }

    fn retoucher(&self, input: &Chain, needs: Needs) -> Result<Option<Arc<Retoucher>>> {
        if let Needs::Spots(spots) = needs
            && self.kept.get().is_none()
        {
            let shape = RetouchRoom::pipeline_of(input).output();
            if 2 * halo_of(spots, shape.size).height * shape.row_bytes()
                <= (self.workspace.memory / 4).min(LARGEST_HALO)
            {
                return Ok(Some(self.room.streaming_retoucher(input)));
            }
        }
        let source = self.piecewise_source(region_of(input))?;
        let mut infrared = None;
        if let Some(plane) = self.picture.infrared().filter(|_| matches!(needs, Needs::PictureAndInfrared)) {
            let layout = plane.shape.layout;
            let region = input.schedule_plane(layout).regions(input.size().rect()).source;
            let analyst = FileAnalyst::new(&plane, self.engine, self.workspace, 0.0, 0);
            infrared = Some((layout, analyst.piecewise_source(region)?));
        }
        Ok(Some(self.room.retoucher(input, source, infrared)))
    }

    fn read(&self, file: &PictureFile) -> Result<Levels> {
        let resident = (self.workspace.memory / 4).min(MOST_RESIDENT) / self.files;
        file.levels(|path| read_side_picture(path, resident, self.workspace))
    }
}

/// The part of the file that the picture of `input` needs. No later step needs more.
pub(super) fn region_of(input: &Chain) -> Rect {
    input.clone().schedule(Depth::F32).regions(input.size().rect()).source
}

fn free_space(workspace: &Workspace) -> usize {
    let existing = workspace.scratch.ancestors().find(|folder| folder.exists());
    existing.and_then(|folder| fs4::available_space(folder).ok()).map_or(0, |bytes| bytes as usize)
}
