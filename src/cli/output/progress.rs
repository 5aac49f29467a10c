//! The progress bar, which is drawn only on a terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::control::Control;
use crate::base::text;

const STEPS: u64 = 1000;

/// Runs `work`, which goes through this many pixels and advances `control` from 0 to 1.
pub(in crate::cli) fn with_bar<T>(
    label: &str,
    pixels: usize,
    control: &Control,
    work: impl FnOnce() -> T,
) -> T {
    if !std::io::stderr().is_terminal() {
        return work();
    }
    let bar = bar(label);
    let start = Instant::now();
    let (running, ended) = channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while wait_for_frame(&ended) {
                draw(&bar, control.progress(), pixels, start.elapsed().as_secs_f64());
            }
            bar.finish_and_clear();
        });
        // The sender is dropped when the work ends, even in a panic, and that stops the drawing.
        let _running = running;
        work()
    })
}

fn draw(bar: &ProgressBar, done: f64, pixels: usize, seconds: f64) {
    if done > 0.0 {
        let speed = done * pixels as f64 / seconds / 1e6;
        let left = text::duration(seconds * (1.0 - done) / done);
        bar.set_message(format!("· {speed:.0} MP/s · {left} left"));
    }
    set_fraction(bar, done);
}

/// Waits until it is time to draw again. Returns false as soon as the sender has been dropped.
pub(in crate::cli) fn wait_for_frame(ended: &Receiver<()>) -> bool {
    ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout)
}

pub(in crate::cli) fn bar(label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {bar:30.yellow/white.dim} {percent:>3}% {wide_msg}");
    let bar = ProgressBar::new(STEPS).with_prefix(label.to_owned());
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─"));
    bar
}

pub(in crate::cli) fn set_fraction(bar: &ProgressBar, done: f64) {
    bar.set_position((done * STEPS as f64) as u64);
}
