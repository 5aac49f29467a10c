//! The progress bar, which is drawn only on a terminal.

use std::io::IsTerminal;
use std::sync::mpsc::{RecvTimeoutError, channel};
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
    let (running, ended) = channel::<()>();
    let start = Instant::now();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                let (done, seconds) = (control.progress(), start.elapsed().as_secs_f64());
                if done > 0.0 {
                    let left = text::duration(seconds * (1.0 - done) / done);
                    bar.set_message(format!(
                        "· {:.0} MP/s · {left} left",
                        done * pixels as f64 / seconds / 1e6
                    ));
                }
                set_fraction(&bar, done);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work()
    })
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
