//! Progress on a terminal: a bar for the batch, and one for each file in flight.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar};

use crate::base::text::{duration, grouped};
use crate::batch::{Batch, BatchItem, Status};
use crate::cli::output::{print, progress};

const MOST_FILES: usize = 8;

/// Drawn until it is dropped.
pub(super) struct Bars(Option<(Sender<()>, JoinHandle<()>)>);

impl Bars {
    pub fn show(batch: &Arc<Batch>) -> Option<Self> {
        std::io::stderr().is_terminal().then(|| {
            let (batch, (running, ended)) = (batch.clone(), channel());
            let painter = std::thread::spawn(move || {
                let (screen, start) = (MultiProgress::new(), Instant::now());
                let (whole, mut files) = (screen.add(progress::bar("")), Vec::new());
                while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                    draw_whole(&whole, &batch, start.elapsed().as_secs_f64());
                    draw_files(&screen, &mut files, &batch);
                }
                files.iter().chain([&whole]).for_each(ProgressBar::finish_and_clear);
            });
            Self(Some((running, painter)))
        })
    }
}

impl Drop for Bars {
    fn drop(&mut self) {
        if let Some((running, painter)) = self.0.take() {
            drop(running);
            painter.join().ok();
        }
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
