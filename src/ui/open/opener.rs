//! Turns paths into open pictures and loaded steps, on other threads.
//!
//! What is asked for takes effect in the order of asking, so a recipe that is dropped just after a
//! picture goes on that picture. A drop is sorted, its picture is opened, and the picture's saved
//! steps are read: each of these is a task, which starts the next.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Context;
use parking_lot::Mutex;

use super::ahead::{Ahead, Walk};
use super::dropped_paths::DroppedPaths;
use super::sample::SamplePainter;
use crate::base::error::{InFile, Result};
use crate::preview::Document;
use crate::recipe::{InputSettings, Recipe};
use crate::storage::edits::{load_edits, settled_edits_file};
use crate::storage::own_file::Recovered;
use crate::ui::kit::Task;
use crate::ui::messages::notices::Notices;
use crate::ui::request::BatchRequest;
use crate::ui::request::Preset;
use crate::ui::steps::step_file::NamedSteps;
use crate::ui::storage::worker::Storage;

/// What is ready for the app.
pub(crate) enum OpenEvent {
    Picture(Box<OpenedPicture>),
    Steps(NamedSteps),
    /// The user is to be asked which of them.
    Pasted(NamedSteps),
    Batch(BatchRequest),
}

pub(crate) struct OpenedPicture {
    pub document: Arc<Document>,
    /// Where its steps are kept, and what was read from there.
    pub edits_file: PathBuf,
    pub edits: Recovered<Recipe>,
    /// The files that were dropped with it. They travel with it, so that no other picture can get them.
    pub dropped_steps: Vec<Result<NamedSteps>>,
}

/// How far a task has brought an opening.
#[expect(clippy::large_enum_variant, reason = "few are ever held")]
enum Progress {
    Sorted(DroppedPaths),
    FoundNeighbour(Option<PathBuf>),
    Opened { document: Arc<Document>, dropped_steps: Vec<Result<NamedSteps>> },
    Ready(OpenEvent),
}

struct Queued {
    /// What a failure is reported as: "open", "apply".
    action: &'static str,
    task: Task<Progress>,
}

pub(crate) struct Opener {
    ctx: Context,
    queue: VecDeque<Queued>,
    sample: Option<SamplePainter>,
    /// The arrow keys go on from the last picture that was tried, which gets them past a damaged one.
    last_tried: PathBuf,
    /// How far the arrow keys have asked to go. Presses add up, so that a held key skips ahead.
    places_to_go: isize,
    /// The pictures that they pass over, and the way that they last went.
    hidden: Arc<HashSet<PathBuf>>,
    direction: isize,
    /// The picture whose neighbour is loaded ahead, and that neighbour.
    ahead_of: PathBuf,
    ahead: Arc<Mutex<Option<Ahead>>>,
}

impl Opener {
    pub fn new(ctx: &Context) -> Self {
        Self {
            ctx: ctx.clone(),
            queue: VecDeque::new(),
            sample: None,
            last_tried: PathBuf::new(),
            places_to_go: 0,
            hidden: Arc::default(),
            direction: 1,
            ahead_of: PathBuf::new(),
            ahead: Arc::default(),
        }
    }

    /// Whether a picture or some steps are on their way in.
    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// How far the sample has got, while it is being painted.
    pub fn sample_progress(&self) -> Option<f64> {
        self.sample.as_ref().map(SamplePainter::progress)
    }

    /// Opens, applies or batches whatever these paths are.
    pub fn open_paths(&mut self, paths: Vec<PathBuf>) {
        if !paths.is_empty() {
            self.enqueue("open", move || Ok(Progress::Sorted(DroppedPaths::sort(paths))));
        }
    }

    pub fn load_steps(&mut self, path: PathBuf) {
        self.enqueue("apply", move || NamedSteps::load(&path).map(steps_ready));
    }

    pub fn load_preset(&mut self, preset: Preset) {
        self.enqueue("apply", move || NamedSteps::of_preset(&preset).map(steps_ready));
    }

    pub fn paste_steps(&mut self, text: String) {
        self.enqueue("paste the steps", move || {
            NamedSteps::from_clipboard(&text).map(|steps| Progress::Ready(OpenEvent::Pasted(steps)))
        });
    }

    pub fn open_sample(&mut self, cache: PathBuf) {
        self.sample = Some(SamplePainter::start(&self.ctx, cache));
    }

    /// Goes this many pictures on in the open picture's folder, or back if it is negative.
    pub fn walk(&mut self, places: isize, hidden: HashSet<PathBuf>) {
        self.places_to_go += places;
        (self.hidden, self.direction) = (Arc::new(hidden), places.signum());
    }

    /// Starts to load the picture that an arrow key would open after this one, unless that has been done.
    /// With `None`, it lets that go.
    pub fn load_ahead(
        &mut self,
        of: Option<&Path>,
        hidden: impl FnOnce() -> HashSet<PathBuf>,
        scratch: &Path,
    ) {
        let of = of.unwrap_or(Path::new(""));
        if self.ahead_of == of || self.is_busy() {
            return;
        }
        (self.ahead_of, self.ahead) = (of.into(), Arc::default());
        if of == "" {
            return;
        }
        let walk = Walk { from: of.into(), places: self.direction, hidden: Arc::new(hidden()) };
        let (slot, scratch) = (self.ahead.clone(), scratch.to_owned());
        // Whatever goes wrong will be met again, and reported, if the picture is asked for.
        Task::spawn(&self.ctx, move || Ahead::load(walk, &scratch).map(|ahead| *slot.lock() = ahead));
    }

    pub fn is_ahead_loaded(&self) -> bool {
        self.ahead.lock().as_ref().is_some_and(|ahead| ahead.document.outcome().is_some())
    }

    /// Call it until it gives nothing. `current` is the picture that is open.
    pub fn poll(
        &mut self,
        current: Option<&Path>,
        scratch: &Path,
        storage: &Storage,
        notices: &mut Notices,
    ) -> Option<OpenEvent> {
        if let Some(painted) = self.sample.as_ref().and_then(SamplePainter::poll) {
            self.sample = None;
            self.open_paths(Vec::from_iter(notices.check("make", painted)));
        }
        while let Some(queued) = self.queue.front()
            && let Some(result) = queued.task.poll()
        {
            let progress = notices.check(queued.action, result);
            self.queue.pop_front();
            match progress {
                None | Some(Progress::FoundNeighbour(None)) => {}
                Some(Progress::Sorted(dropped)) if dropped.is_batch() => {
                    let recipe = dropped.step_files.into_iter().next();
                    return Some(OpenEvent::Batch(BatchRequest {
                        sources: dropped.sources,
                        recipe,
                        ..BatchRequest::default()
                    }));
                }
                Some(Progress::Sorted(dropped)) => self.take_drop(dropped, scratch, notices),
                Some(Progress::FoundNeighbour(Some(path))) => self.open_picture(path, Vec::new(), scratch),
                Some(Progress::Opened { document, dropped_steps }) => {
                    self.last_tried.clone_from(&document.picture.path);
                    self.read_edits(document, dropped_steps, storage)
                }
                Some(Progress::Ready(event)) => return Some(event),
            }
        }
        self.follow_arrow_keys(current);
        None
    }

    fn enqueue(&mut self, action: &'static str, work: impl FnOnce() -> Result<Progress> + Send + 'static) {
        self.queue.push_back(Queued { action, task: Task::spawn(&self.ctx, work) });
    }

    /// Puts the next task of an opening ahead of whatever has been asked for since.
    fn continue_with(&mut self, action: &'static str, task: Task<Progress>) {
        self.queue.push_front(Queued { action, task });
    }

    /// Takes a drop that has at most one picture.
    fn take_drop(&mut self, mut dropped: DroppedPaths, scratch: &Path, notices: &mut Notices) {
        for error in dropped.refused.iter().take(3) {
            notices.failed("open", error);
        }
        if let Some(picture) = dropped.sources.pop() {
            self.open_picture(picture, dropped.step_files, scratch);
        } else if dropped.refused.is_empty() {
            for path in dropped.step_files.into_iter().rev() {
                let task = Task::spawn(&self.ctx, move || NamedSteps::load(&path).map(steps_ready));
                self.continue_with("apply", task);
            }
        }
    }

    fn open_picture(&mut self, path: PathBuf, step_files: Vec<PathBuf>, scratch: &Path) {
        self.last_tried.clone_from(&path);
        let (scratch, ahead) = (scratch.to_owned(), std::mem::take(&mut self.ahead).lock().take());
        self.ahead_of.clear();
        let task = Task::spawn(&self.ctx, move || {
            let document = match ahead.filter(|ahead| ahead.is(&path)) {
                Some(ahead) => ahead.document,
                None => Document::open(&path, InputSettings::default(), &scratch).in_file(&path)?,
            };
            let dropped_steps = step_files.iter().map(|file| NamedSteps::load(file)).collect();
            Ok(Progress::Opened { document, dropped_steps })
        });
        self.continue_with("open", task);
    }

    fn read_edits(
        &mut self,
        document: Arc<Document>,
        dropped_steps: Vec<Result<NamedSteps>>,
        storage: &Storage,
    ) {
        let task = storage.run(move |folders| {
            let edits_file = settled_edits_file(folders, &document.picture.path);
            let edits = load_edits(folders, &edits_file, &document.picture.path);
            let opened = OpenedPicture { document, edits_file, edits, dropped_steps };
            Ok(Progress::Ready(OpenEvent::Picture(Box::new(opened))))
        });
        self.continue_with("open", task);
    }

    fn follow_arrow_keys(&mut self, current: Option<&Path>) {
        if self.places_to_go == 0 || self.is_busy() {
            return;
        }
        let places = std::mem::take(&mut self.places_to_go);
        let Some(current) = current else { return };
        let is_nearby = self.last_tried.parent() == current.parent();
        let from = if is_nearby { self.last_tried.clone() } else { current.to_owned() };
        let (walk, slot) = (Walk { from, places, hidden: self.hidden.clone() }, self.ahead.clone());
        self.enqueue("list", move || {
            let ahead = slot.lock().take();
            match ahead {
                Some(ahead) if ahead.ends(&walk) => {
                    Ok(Progress::Opened { document: ahead.document, dropped_steps: Vec::new() })
                }
                other => {
                    *slot.lock() = other;
                    walk.end().map(Progress::FoundNeighbour)
                }
            }
        });
    }
}

fn steps_ready(steps: NamedSteps) -> Progress {
    Progress::Ready(OpenEvent::Steps(steps))
}
