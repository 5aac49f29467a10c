//! Progress on a terminal: a bar for the batch, and one for each file in flight.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::Instant;

use indicatif::{MultiProgress, ProgressBar};

use crate::base::text::{duration, grouped};
use crate::batch::{Batch, BatchItem, Status};
use crate::cli::output::print;
use crate::cli::output::progress::{self, Progress};

const MOST_FILES: usize = 8;

/// The bars are drawn until this is dropped.
pub(super) struct Bars {
    /// Dropping the sender stops the painter.
    running: Option<Sender<()>>,
    painter: Option<JoinHandle<()>>,
}

impl Bars {
    /// `None` if no progress is shown.
    pub fn show(batch: &Arc<Batch>, progress: Progress) -> Option<Self> {
        if !progress.is_shown() {
            return None;
        }
        let batch = batch.clone();
        let (running, ended) = channel();
        let painter = std::thread::spawn(move || {
            if progress.is_json() {
                progress::print_lines(&ended, || state(&batch))
            } else {
                paint(&batch, &ended)
            }
        });
        Some(Self { running: Some(running), painter: Some(painter) })
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        self.running = None;
        if let Some(painter) = self.painter.take() {
            painter.join().ok();
        }
    }
}

fn state(batch: &Batch) -> serde_json::Value {
    let totals = batch.totals();
    let progress = progress::rounded(totals.progress());
    serde_json::json!({"progress": progress, "settled": totals.settled(), "failed": totals.failed, "total": batch.items.len()})
}

fn paint(batch: &Batch, ended: &Receiver<()>) {
    let start = Instant::now();
    let screen = MultiProgress::new();
    let whole = screen.add(progress::bar(""));
    let mut files = Vec::new();
    while progress::wait_for_frame(ended) {
        draw_whole(&whole, batch, start.elapsed().as_secs_f64());
        draw_files(&screen, &mut files, batch);
    }
    for bar in files.iter().chain([&whole]) {
        bar.finish_and_clear();
    }
}

fn draw_whole(bar: &ProgressBar, batch: &Batch, seconds: f64) {
    let totals = batch.totals();
    let mut message = format!("· {} of {}", grouped(totals.settled()), grouped(batch.items.len()));
    if totals.failed > 0 {
        message += &format!(" · {} failed", grouped(totals.failed));
    }
    if let Some(left) = totals.seconds_left(seconds) {
        message += &format!(" · {:.0} MP/s · {} left", totals.work_done / seconds / 1e6, duration(left));
    }
    bar.set_message(message);
    progress::set_fraction(bar, totals.progress());
}

fn draw_files(screen: &MultiProgress, bars: &mut Vec<ProgressBar>, batch: &Batch) {
    let running = |item: &BatchItem| match item.status() {
        Status::Running(control) => Some((print::path(&item.label), control.progress())),
        _ => None,
    };
    let files: Vec<_> = batch.items.iter().filter_map(running).take(MOST_FILES).collect();
    for spare in bars.drain(files.len().min(bars.len())..) {
        spare.finish_and_clear();
        screen.remove(&spare);
    }
    bars.resize_with(files.len(), || screen.add(progress::bar("")));
    for (bar, (name, fraction)) in bars.iter().zip(files) {
        bar.set_message(format!("  {name}"));
        progress::set_fraction(bar, fraction);
    }
}
