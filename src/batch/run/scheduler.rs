//! Runs a planned batch. Small files share the cores and the memory budget; a huge one has them all.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::Instant;

use parking_lot::{Mutex, RwLock};

use super::output::{self, OpenInput};
use crate::base::error::{InFile, Kind, Result, contain_panic};
use crate::batch::plan::items::{Batch, BatchItem};
use crate::batch::plan::status::Status;
use crate::batch::records::journal::Journal;
use crate::job::Resources;
use crate::system::{self, Workspace};

/// From here up, one file keeps every core busy for long enough that its start and end do not count.
const HUGE_PIXELS: usize = 100_000_000;
/// With less memory than this for each, fewer files are in flight.
const LEAST_MEMORY: usize = 32 << 20;

impl Batch {
    /// Does every planned file, and leaves the outcome of each in its status. It fails only if
    /// cancelled, or if no file could succeed. Call it from a thread that is not rayon's.
    pub fn run(&self, resources: &Resources) -> Result<()> {
        self.run_into(&Journal::new(&self.options.folder), resources)
    }

    pub(super) fn record_departures(&self, journal: &Journal) -> Result<()> {
        if self.departures.is_empty() {
            return Ok(());
        }
        journal.add_durably(&self.departures.iter().collect::<Vec<_>>())
    }

    pub(in crate::batch) fn run_into(&self, journal: &Journal, resources: &Resources) -> Result<()> {
        let folder = &self.options.folder;
        let is_shard = self.options.shard.is_some();
        // Locks may not reach from one machine to the next, so a shard leaves others' journals alone.
        self.cleanup.perform(folder, journal, !is_shard)?;
        self.record_departures(journal)?;
        let planned: Vec<&BatchItem> = self.items.iter().filter(|item| item.is_planned()).collect();
        if planned.is_empty() {
            return Ok(());
        }
        resources.check_device()?;
        std::fs::create_dir_all(folder).in_file(folder)?;
        // A folder that looks empty may hold another shard's output, which has no name yet.
        let new_folders = if is_shard { Vec::new() } else { missing_folders(folder, &planned) };

        FileScheduler::new(self, planned, journal, resources).run();

        for folder in new_folders {
            // This removes only a folder that failures or a cancel have left empty.
            std::fs::remove_dir(folder).ok();
        }
        // A watch or a window may now sit idle for hours.
        system::return_free_memory();
        resources.backends.rest();
        resources.workspace.control.check()
    }
}

/// The subfolders that these files need and that do not exist yet, each before its parent.
fn missing_folders(output_folder: &Path, items: &[&BatchItem]) -> Vec<PathBuf> {
    let needed: BTreeSet<&Path> = items.iter().flat_map(|item| item.name.ancestors().skip(1)).collect();
    let paths = needed.into_iter().rev().map(|name| output_folder.join(name));
    paths.filter(|path| path.symlink_metadata().is_err()).collect()
}

fn work_of(items: &[&BatchItem]) -> f64 {
    items.iter().map(|item| item.work()).sum()
}

/// How many small files run at once.
pub(in crate::batch) fn files_in_flight(threads: usize, memory: usize, files: usize) -> usize {
    // There is one more than the cores, since a file spends its last moments waiting for the disk.
    let wanted = if threads > 1 { threads + 1 } else { 1 };
    wanted.min(memory / LEAST_MEMORY).min(files).max(1)
}

pub(in crate::batch) fn runs_alone(item: &BatchItem, memory_share: usize) -> bool {
    item.cost.pixels >= HUGE_PIXELS || item.cost.held_bytes > memory_share
}

/// Hands the files, in order, to one thread for each file in flight.
struct FileScheduler<'a> {
    batch: &'a Batch,
    journal: &'a Journal,
    resources: &'a Resources,
    files_in_flight: usize,
    queue: Mutex<FileQueue<'a>>,
    /// Each running file holds this: for writing if it runs alone, and otherwise for reading.
    machine: RwLock<()>,
}

/// The files that have not been started.
struct FileQueue<'a> {
    /// For each input, its outputs.
    items: VecDeque<Vec<&'a BatchItem>>,
    /// The sum of their [`BatchItem::work`].
    work: f64,
}

impl<'a> FileScheduler<'a> {
    fn new(
        batch: &'a Batch,
        items: Vec<&'a BatchItem>,
        journal: &'a Journal,
        resources: &'a Resources,
    ) -> Self {
        let work = work_of(&items);
        let is_same_page = |a: &&BatchItem, b: &&BatchItem| {
            (&a.input, a.recipe.whole.input.page) == (&b.input, b.recipe.whole.input.page)
        };
        let items = VecDeque::from_iter(items.chunk_by(is_same_page).map(<[_]>::to_vec));
        Self {
            batch,
            journal,
            resources,
            files_in_flight: files_in_flight(resources.threads, resources.workspace.memory, items.len()),
            queue: Mutex::new(FileQueue { items, work }),
            machine: RwLock::new(()),
        }
    }

    fn run(&self) {
        std::thread::scope(|scope| {
            for _ in 1..self.files_in_flight {
                // If the system has no more threads to give, the others do the work.
                std::thread::Builder::new()
                    .name("batch".into())
                    .spawn_scoped(scope, || self.take_files())
                    .ok();
            }
            self.take_files();
        });
    }

    /// Runs one file after another, until none is left or the batch is cancelled.
    fn take_files(&self) {
        let workspace = &self.resources.workspace;
        while workspace.control.wait_while_paused().is_ok() {
            // The queue stays locked until the file has the machine, so files start in order.
            let mut queue = self.queue.lock();
            let Some(items) = queue.items.pop_front() else { break };
            let is_alone = items.iter().any(|item| runs_alone(item, workspace.memory / self.files_in_flight));
            let _exclusive = is_alone.then(|| self.machine.write());
            let _shared = (!is_alone).then(|| self.machine.read());
            let parts = if is_alone { 1 } else { self.files_in_flight };
            let resources = self.resources_for(&items, parts, &queue);
            queue.work -= work_of(&items);
            drop(queue);
            let input = OnceCell::new();
            for item in &items {
                let workspace =
                    Workspace { control: workspace.control.child(), ..resources.workspace.clone() };
                let open =
                    || input.get_or_init(|| OpenInput::of(item, items.len())).as_ref().map_err(Clone::clone);
                self.run_file(item, open, &Resources { workspace, ..resources.clone() });
            }
        }
    }

    /// One of `parts` equal shares of the machine. The queue's work still includes these items'.
    fn resources_for(&self, items: &[&BatchItem], parts: usize, queue: &FileQueue) -> Resources {
        let whole = self.resources;
        // The last files take over the cores of those that end before them.
        let sharing_cores = parts.min(queue.items.len() + 1);
        Resources {
            threads: (whole.threads / sharing_cores).max(1),
            workspace: whole.workspace.share(parts),
            similar_jobs: (queue.work / work_of(items)).round().max(1.0) as usize,
            ..whole.clone()
        }
    }

    fn run_file<'i>(
        &self,
        item: &BatchItem,
        open: impl FnOnce() -> Result<&'i OpenInput>,
        resources: &Resources,
    ) {
        let start = Instant::now();
        let control = &resources.workspace.control;
        item.state.lock().status = Status::Running(control.clone());
        let outcome = contain_panic(|| {
            control.check()?;
            output::make(self.batch, item, open()?, resources, self.journal)
        });
        let mut state = item.state.lock();
        match outcome.in_file(&item.input) {
            Ok(mut warnings) => {
                // The plan has foreseen most of them.
                warnings.retain(|warning| !state.warnings.contains(warning));
                state.warnings.extend(warnings);
                state.status = Status::Done { seconds: start.elapsed().as_secs_f64() };
            }
            Err(error) => {
                // The plan's warnings were about an output that has not come about.
                state.warnings.clear();
                state.status =
                    if error.kind == Kind::Cancelled { Status::Planned } else { Status::Failed(error) };
            }
        }
    }
}
