//! An opened picture: its facts at once, and its pyramid as fast as the file can be read.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::retouchers::Retouchers;
use super::sources::{Halved, Padded};
use crate::backend::Cpu;
use crate::base::control::Control;
use crate::base::error::{Error, Hint, InFile, Result, contain_panic};
use crate::base::geometry::Size;
use crate::base::warning::Warning;
use crate::codec::{self, Picture};
use crate::colour::ColourSpace;
use crate::engine::Engine;
use crate::filters::{Analyst, Chain, StandIn, Step};
use crate::job;
use crate::plan::Pipeline;
use crate::raster::pyramid::{Pyramid, top_level};
use crate::raster::{BlockCache, Cached, Input, Layout, Shape, Source};
use crate::recipe::InputSettings;
use crate::retouch::Retoucher;
use crate::system::{self, Workspace};

/// What a picture of any size may hold in memory: in its pyramid, as decoded blocks of its file,
/// and on its way through the engine.
const PYRAMID_MEMORY: usize = 256 << 20;
const BLOCK_MEMORY: usize = 128 << 20;
const STREAM_MEMORY: usize = 128 << 20;
/// What the pyramid of a scan's infrared may hold in memory.
const INFRARED_MEMORY: usize = 64 << 20;
/// A file whose blocks are no larger than this is quick to read a screenful from.
const LARGEST_BLOCK: Size = Size::new(2048, 2048);
/// A file's own pyramid must have a level of at most this many pixels.
const LARGEST_SMALLEST_LEVEL: usize = 16 << 20;

pub(crate) struct Document {
    pub picture: Arc<Picture>,
    /// How its file is read.
    pub input: InputSettings,
    pub colour: ColourSpace,
    pub warnings: Vec<Warning>,
    pub(super) workspace: Workspace,
    retouchers: Retouchers,
    /// Documents that differ only in their profile or development share it.
    loader: Arc<Loader>,
}

/// Dropping it stops the loading.
struct Loader {
    control: Arc<Control>,
    state: Arc<LoadState>,
}

#[derive(Default)]
struct LoadState {
    levels: OnceLock<LevelSources>,
    /// It follows the picture. Only a step that wants it fails if it is damaged.
    infrared: OnceLock<Result<(Layout, Pyramid)>>,
    outcome: OnceLock<Result<()>>,
}

struct LevelSources {
    sources: Vec<Arc<dyn Source>>,
    /// Level 0 without a cache, for reading all of it once.
    whole: Arc<dyn Source>,
    /// Holds the levels that the file cannot serve itself.
    pyramid: Option<Arc<Pyramid>>,
    /// Whether any level is read from the file as it is needed.
    reads_file: bool,
}

impl Document {
    /// Reads the headers, and leaves the pixels to a thread of its own.
    pub fn open(path: &Path, input: InputSettings, scratch: &Path) -> Result<Arc<Self>> {
        let picture = Arc::new(codec::open(path, input.page)?);
        let workspace = Workspace { memory: STREAM_MEMORY, scratch: scratch.into(), control: Control::new() };
        let state = Arc::<LoadState>::default();
        std::thread::Builder::new().spawn({
            let (picture, workspace, state) = (picture.clone(), workspace.clone(), state.clone());
            move || {
                let outcome = contain_panic(|| load(&picture, &workspace, &state));
                if let (Ok(()), Some(plane)) = (&outcome, picture.infrared()) {
                    state.infrared.get_or_init(|| contain_panic(|| load_infrared(&plane, &workspace)));
                }
                state.outcome.get_or_init(|| outcome.in_file(&picture.path));
            }
        })?;
        let loader = Arc::new(Loader { control: workspace.control.clone(), state });
        Ok(Self::new(picture, input, workspace, loader))
    }

    /// The same file, read in another way. Only another page has to be loaded anew.
    pub fn read_as(&self, input: InputSettings) -> Result<Arc<Self>> {
        if input.page.unwrap_or(1) != self.input.page.unwrap_or(1) {
            return Self::open(&self.picture.path, input, &self.workspace.scratch);
        }
        Ok(Self::new(self.picture.clone(), input, self.workspace.clone(), self.loader.clone()))
    }

    fn new(
        picture: Arc<Picture>,
        input: InputSettings,
        workspace: Workspace,
        loader: Arc<Loader>,
    ) -> Arc<Self> {
        let (colour, unusable_profile) = job::colour_space_of(&picture, input.profile.as_ref());
        let warnings = picture.warnings.iter().cloned().chain(unusable_profile).collect();
        Arc::new(Self {
            picture,
            input,
            colour,
            warnings,
            retouchers: Retouchers::new(&workspace),
            workspace,
            loader,
        })
    }

    /// How the loading ended, once it has.
    pub fn outcome(&self) -> Option<&Result<()>> {
        self.loader.state.outcome.get()
    }

    /// The share of the picture that has been read.
    pub fn progress(&self) -> f64 {
        self.rows_ready(1.min(self.top_level())) as f64 / self.picture.shape.size.height as f64
    }

    /// Whether the file's own reduced copies are shown, so that it never had to be read whole.
    pub fn has_own_pyramid(&self) -> bool {
        self.loader.state.levels.get().is_some_and(|levels| levels.pyramid.is_none())
    }

    /// `None` until it has loaded, and once its file has changed.
    pub fn small_picture(&self) -> Option<job::SmallPicture> {
        self.outcome().filter(|outcome| outcome.is_ok() && self.picture.has_its_name())?;
        job::SmallPicture::from_pyramid(&self.picture, |level| {
            (level <= self.top_level()).then(|| self.source(level)).flatten()
        })
    }

    pub fn pause_loading(&self, paused: bool) {
        self.workspace.control.set_paused(paused);
    }

    /// The size of the picture after these steps. It is quick enough for the interface thread.
    pub fn size_after<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Size {
        self.size_by(steps, &StandIn)
    }

    pub(super) fn size_by<'a>(
        &self,
        steps: impl IntoIterator<Item = &'a Step>,
        analyst: &dyn Analyst,
    ) -> Size {
        let mut chain = self.chain(self.top_level().max(1));
        let moving = steps.into_iter().enumerate().filter(|(_, step)| step.filter.effect.moves_pixels());
        // A step that fails is left out of the preview too.
        job::lower_each(&mut chain, moving, analyst, |_, _| Ok(())).ok();
        chain.size()
    }

    /// The start of every chain: a level of the pyramid, set upright.
    pub(super) fn chain(&self, level: u32) -> Chain {
        job::start_chain(
            &self.picture,
            self.picture.shape.size,
            self.colour.clone(),
            self.input.development,
            level,
        )
    }

    pub(super) fn top_level(&self) -> u32 {
        top_level(self.picture.shape.size)
    }

    pub(super) fn source(&self, level: u32) -> Option<&dyn Source> {
        Some(&*self.loader.state.levels.get()?.sources[level as usize])
    }

    /// One for the picture of `input`, once all has loaded: patches that were made before would be wrong.
    pub(super) fn retoucher(&self, input: &Chain, with_infrared: bool) -> Result<Option<Arc<Retoucher>>> {
        let (state, level) = (&self.loader.state, input.source_level());
        let (Some(Ok(())), Some(levels)) = (self.outcome(), state.levels.get()) else { return Ok(None) };
        let infrared = match state.infrared.get().filter(|_| with_infrared) {
            Some(Ok((layout, pyramid))) => pyramid.level(level).map(|plane| (*layout, plane)),
            Some(Err(error)) => return Err(error.clone()),
            None => None,
        };
        Ok(Some(self.retouchers.get(input, levels.sources[level as usize].clone(), infrared)))
    }

    /// Fails if what is read from now on would not belong with what was read before.
    pub(super) fn check_readable(&self) -> Result<()> {
        let reads_file = self.loader.state.levels.get().is_some_and(|levels| levels.reads_file);
        // While it loads, a change is the loading's to report.
        if reads_file && self.whole().is_some() { check_current(&self.picture) } else { Ok(()) }
    }

    /// The whole picture at full size, once it has loaded.
    pub(super) fn whole(&self) -> Option<Arc<dyn Source>> {
        self.outcome()?.as_ref().ok()?;
        Some(self.loader.state.levels.get()?.whole.clone())
    }

    /// How many full-size rows, from the top of the picture as stored, a level can show so far.
    pub(super) fn rows_ready(&self, level: u32) -> usize {
        let height = self.picture.shape.size.height;
        let Some(levels) = self.loader.state.levels.get() else { return 0 };
        match levels.pyramid.as_ref().filter(|pyramid| pyramid.level(level).is_some()) {
            Some(pyramid) if pyramid.rows_filled() < height => pyramid.rows_filled() >> level << level,
            _ => height,
        }
    }
}

impl Drop for Loader {
    fn drop(&mut self) {
        self.control.cancel();
        // Closing a scratch file of many gigabytes waits for the disk.
        let loading = std::mem::take(&mut self.state);
        let free = move || {
            drop(loading);
            system::return_free_memory();
        };
        std::thread::Builder::new().spawn(free).ok();
    }
}

/// Fails if an open picture's file has been written to. Only opening it again can help.
pub(crate) fn check_current(picture: &Picture) -> Result<()> {
    let cause = "the file has changed since it was opened";
    picture.check_unchanged().map_err(|error| Error { cause: cause.into(), ..error }.with_hint(Hint::Reopen))
}

fn load(picture: &Picture, workspace: &Workspace, loading: &LoadState) -> Result<()> {
    let shape = picture.shape;
    let input = picture.decode(workspace)?;
    let cache = BlockCache::new(BLOCK_MEMORY);
    let direct = match &input {
        Input::Random(source) if is_quick(&**source) => Some(source.clone()),
        _ => None,
    };
    if let Input::Random(whole) = &input
        && is_quick_level(&**whole)
        && let whole = whole.clone()
        && let Some(sources) = own_levels(shape, whole.clone(), &picture.reduced_levels(), &cache)
    {
        loading.levels.get_or_init(|| LevelSources { sources, whole, pyramid: None, reads_file: true });
        return Ok(());
    }

    // A small picture is quickest when it is all in memory.
    let direct = direct.filter(|_| shape.bytes() > BLOCK_MEMORY);
    let room = Workspace { memory: PYRAMID_MEMORY, ..workspace.clone() };
    let pyramid = Arc::new(Pyramid::new(shape, u32::from(direct.is_some()), &room)?);
    let cached = direct.clone().map(|source| Cached::new(source, shape, &cache) as _);
    let stored = (0..=top_level(shape.size)).filter_map(|level| pyramid.level(level));
    let sources: Vec<Arc<dyn Source>> = cached.into_iter().chain(stored).collect();
    let reads_file = direct.is_some();
    let whole = direct.unwrap_or_else(|| sources[0].clone());
    loading.levels.get_or_init(|| LevelSources {
        sources,
        whole,
        pyramid: Some(pyramid.clone()),
        reads_file,
    });

    Engine::new(Arc::new(Cpu::default())).stream(&Pipeline::copy(shape), input, &*pyramid, workspace, 1.0)?;
    picture.check_unchanged()
}

fn load_infrared(plane: &Picture, workspace: &Workspace) -> Result<(Layout, Pyramid)> {
    let pyramid = Pyramid::new(plane.shape, 0, &Workspace { memory: INFRARED_MEMORY, ..workspace.clone() })?;
    let (engine, input) = (Engine::new(Arc::new(Cpu::default())), plane.decode(workspace)?);
    engine.stream(&Pipeline::copy(plane.shape), input, &pyramid, workspace, 0.0)?;
    Ok((plane.shape.layout, pyramid))
}

fn is_quick(source: &dyn Source) -> bool {
    let block = source.block_size();
    block.width <= LARGEST_BLOCK.width && block.height <= LARGEST_BLOCK.height
}

/// Some slides have tiles that are very wide, but only one MCU high.
fn is_quick_level(source: &dyn Source) -> bool {
    let block = source.block_size();
    is_quick(source) || block.width <= 4 * LARGEST_BLOCK.width && block.height <= 16
}

/// Every level, from the file's own reduced copies, if they leave only small gaps to fill.
fn own_levels(
    shape: Shape,
    whole: Arc<dyn Source>,
    reduced: &[(Size, Arc<dyn Source>)],
    cache: &Arc<BlockCache>,
) -> Option<Vec<Arc<dyn Source>>> {
    let at = |level| Shape { size: shape.size.at_level(level), ..shape };
    let cached = |source, level| Cached::new(source, at(level), cache);
    let mut sources: Vec<Arc<dyn Source>> = vec![cached(whole, 0)];
    let mut last_own = 0;
    for level in 1..=top_level(shape.size) {
        let wanted = at(level).size;
        let fits =
            |size: Size| size.width.abs_diff(wanted.width).max(size.height.abs_diff(wanted.height)) <= 1;
        let source: Arc<dyn Source> = match reduced
            .iter()
            .find(|(size, copy)| fits(*size) && is_quick_level(&**copy))
        {
            Some((size, copy)) => {
                last_own = level;
                Arc::new(Padded { source: copy.clone(), shape: Shape { size: *size, ..shape } })
            }
            None if level - last_own > 1 && at(last_own).size.area() > LARGEST_SMALLEST_LEVEL => return None,
            None => Arc::new(Halved { finer: sources.last()?.clone(), finer_shape: at(level - 1) }),
        };
        sources.push(cached(source, level));
    }
    (last_own > 0).then_some(sources)
}
