//! The one thread that reads and writes the user's folders. It works in order, so a read sees every
//! write before it.

use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use egui::Context;

use crate::base::error::Result;
use crate::storage::folders::Folders;
use crate::ui::kit::Task;

type StorageJob = Box<dyn FnOnce() + Send>;

/// Dropping it waits for the writes that are still due.
pub(crate) struct Storage {
    pub folders: Folders,
    ctx: Context,
    jobs: Option<Sender<StorageJob>>,
    thread: Option<JoinHandle<()>>,
}

impl Storage {
    pub fn start(ctx: &Context, folders: Folders) -> Self {
        let (sender, receiver) = mpsc::channel::<StorageJob>();
        let thread = std::thread::spawn(move || {
            for job in receiver {
                job();
            }
        });
        Self { folders, ctx: ctx.clone(), jobs: Some(sender), thread: Some(thread) }
    }

    pub fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Folders) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let folders = self.folders.clone();
        let (task, job) = Task::prepare(&self.ctx, move || work(&folders));
        if let Some(jobs) = &self.jobs {
            jobs.send(Box::new(job)).ok();
        }
        task
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // The thread ends once the channel is closed and empty.
        self.jobs = None;
        if let Some(thread) = self.thread.take() {
            thread.join().ok();
        }
    }
}
