//! Work that the interface thread must not wait for.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use egui::Context;

use crate::base::control::Control;
use crate::base::error::{Error, Result, contain_panic};

/// Work that has not stopped this long after a cancel is stuck on a disk or a device.
const LONGEST_STOP: Duration = Duration::from_secs(10);

/// A result on its way from another thread. Dropping it abandons the result, not the work.
pub(crate) struct Task<T> {
    receiver: Receiver<Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    /// Runs `work` on a thread of its own, and wakes the window when it ends.
    pub fn spawn(ctx: &Context, work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        let (task, run) = Self::prepare(ctx, work);
        let Err(error) = std::thread::Builder::new().spawn(run) else { return task };
        let (task, refuse) = Self::prepare(ctx, move || Err(Error::from(error).at("cannot start a thread")));
        refuse();
        task
    }

    /// Like [`Self::spawn`], but leaves it to the caller where the work runs.
    pub fn prepare(
        ctx: &Context,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> (Self, impl FnOnce() + Send + 'static) {
        let (sender, receiver) = mpsc::channel();
        let ctx = ctx.clone();
        let run = move || {
            if sender.send(contain_panic(work)).is_ok() {
                ctx.request_repaint();
            }
        };
        (Self { receiver }, run)
    }

    /// The result, once.
    pub fn poll(&self) -> Option<Result<T>> {
        self.receiver.try_recv().ok()
    }

    /// Cancels the work through its `control`, and waits for it to clear up. For the window's end only.
    pub fn stop(&self, control: &Control) {
        control.cancel();
        self.receiver.recv_timeout(LONGEST_STOP).ok();
    }

    /// The result of the task in `slot`, which is emptied when there is one.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        let result = slot.as_ref()?.poll()?;
        *slot = None;
        Some(result)
    }
}

/// Tasks of one kind, which may end in any order.
pub(crate) struct Tasks<T> {
    running: Vec<Task<T>>,
}

impl<T> Default for Tasks<T> {
    fn default() -> Self {
        Self { running: Vec::new() }
    }
}

impl<T: Send + 'static> Tasks<T> {
    pub fn push(&mut self, task: Task<T>) {
        self.running.push(task);
    }

    /// Takes out the results that have come, the oldest task's first.
    pub fn finished(&mut self) -> Vec<Result<T>> {
        let mut results = Vec::new();
        for task in std::mem::take(&mut self.running) {
            match task.poll() {
                Some(result) => results.push(result),
                None => self.running.push(task),
            }
        }
        results
    }
}
