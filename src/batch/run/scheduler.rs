//! Runs a planned batch. Small files share the cores and the memory budget; a huge one has them all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use parking_lot::{Mutex, RwLock};

use super::output::make;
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

/// The files that have not been started.
struct Backlog<'a> {
    items: std::vec::IntoIter<&'a BatchItem>,
    work: f64,
}

/// How many small files are in flight at once.
pub(in crate::batch) fn slots(threads: usize, memory: usize, files: usize) -> usize {
    // One more than the cores, since a file spends its last moments waiting for the disk.
    let wanted = if threads > 1 { threads + 1 } else { 1 };
    wanted.min(memory / LEAST_MEMORY).min(files).max(1)
}

pub(in crate::batch) fn runs_alone(item: &BatchItem, memory_share: usize) -> bool {
    item.cost.pixels >= HUGE_PIXELS || item.cost.held_bytes > memory_share
}

/// The subfolders that these files need and that do not exist yet, each before its parent.
fn missing_folders(folder: &Path, items: &[&BatchItem]) -> Vec<PathBuf> {
    let needed: BTreeSet<&Path> = items.iter().flat_map(|item| item.name.ancestors().skip(1)).collect();
    needed
        .into_iter()
        .rev()
        .map(|name| folder.join(name))
        .filter(|path| path.symlink_metadata().is_err())
        .collect()
}

impl Batch {
    /// Does every planned file, and leaves the outcome of each in its status. It fails only if
    /// cancelled, or if no file could succeed. Call it from a thread that is not rayon's.
    pub fn run(&self, resources: &Resources) -> Result<()> {
        self.run_into(&Journal::new(&self.options.folder), resources)
    }

    pub(in crate::batch) fn run_into(&self, journal: &Journal, resources: &Resources) -> Result<()> {
        let (folder, control) = (&self.options.folder, &resources.workspace.control);
        // Locks may not reach from one machine to the next, so a shard leaves others' journals alone.
        self.cleanup.perform(folder, journal, self.options.shard.is_none())?;
        let planned: Vec<&BatchItem> =
            self.items.iter().filter(|item| matches!(item.status(), Status::Planned)).collect();
        if planned.is_empty() {
            return Ok(());
        }
        resources.check_device()?;
        std::fs::create_dir_all(folder).in_file(folder)?;
        // A folder that looks empty may hold another shard's output, which has no name yet.
        let new_folders =
            if self.options.shard.is_none() { missing_folders(folder, &planned) } else { Vec::new() };

        let slots = slots(resources.threads, resources.workspace.memory, planned.len());
        let work = planned.iter().map(|item| item.work()).sum();
        let (queue, machine) = (Mutex::new(Backlog { items: planned.into_iter(), work }), RwLock::new(()));
        let worker = || {
            while control.wait_while_paused().is_ok() {
                // The queue stays locked until the file has its place, so files start in order.
                let mut queue = queue.lock();
                let Some(item) = queue.items.next() else { break };
                let is_alone = runs_alone(item, resources.workspace.memory / slots);
                let _place =
                    if is_alone { (Some(machine.write()), None) } else { (None, Some(machine.read())) };
                let parts = if is_alone { 1 } else { slots };
                let share = Resources {
                    // The last files take over the cores of those that end before them.
                    threads: (resources.threads / parts.min(queue.items.len() + 1)).max(1),
                    workspace: Workspace { control: control.child(), ..resources.workspace.share(parts) },
                    similar_jobs: (queue.work / item.work()).round().max(1.0) as usize,
                    ..resources.clone()
                };
                queue.work -= item.work();
                drop(queue);
                self.run_one(item, &share, journal);
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..slots {
                // If the system has no more threads to give, the others do the work.
                let _ = std::thread::Builder::new().name("batch".into()).spawn_scoped(scope, worker);
            }
            worker();
        });
        // This removes only those that failures or a cancel have left empty.
        new_folders.iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
        // A watch or a window may now sit idle for hours.
        system::return_free_memory();
        control.check()
    }

    fn run_one(&self, item: &BatchItem, share: &Resources, journal: &Journal) {
        let (start, control) = (Instant::now(), &share.workspace.control);
        item.state.lock().status = Status::Running(control.clone());
        let outcome = contain_panic(|| control.check().and_then(|()| make(self, item, share, journal)));
        let mut state = item.state.lock();
        state.status = match outcome.in_file(&item.input) {
            Ok(mut warnings) => {
                warnings.retain(|warning| !state.warnings.contains(warning));
                state.warnings.extend(warnings);
                Status::Done { seconds: start.elapsed().as_secs_f64() }
            }
            Err(error) => {
                // They told of an output that has not come about.
                state.warnings.clear();
                if error.kind == Kind::Cancelled { Status::Planned } else { Status::Failed(error) }
            }
        };
    }
}
