//! The progress bar, which is drawn only on a terminal, and Ctrl-C.

use std::io::IsTerminal;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use crate::control::Control;
use crate::{platform, text};

const STEPS: u64 = 1000;

/// The first Ctrl-C, SIGTERM or hang-up cancels, which cleans up. A second one ends the process at once.
pub(super) fn cancel_on_interrupt(control: &Arc<Control>) {
    let control = control.clone();
    let handler = move || {
        if control.is_cancelled() {
            std::process::exit(130);
        }
        control.cancel();
    };
    // If this fails, a signal ends the process as a kill would, which loses nothing either.
    platform::honour_nohup(|| drop(ctrlc::set_handler(handler)));
}

/// Once there is nothing left to clean up, the first signal is as good as the second.
pub(super) fn exit_on_interrupt(control: &Control) {
    control.cancel();
}

/// Runs `work`, which goes through this many pixels and advances `control` from 0 to 1.
pub(super) fn with_bar<T>(label: &str, pixels: usize, control: &Control, work: impl FnOnce() -> T) -> T {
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

pub(super) fn bar(label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {bar:30.yellow/white.dim} {percent:>3}% {wide_msg}");
    let bar = ProgressBar::new(STEPS).with_prefix(label.to_owned());
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("━╸─"));
    bar
}

pub(super) fn set_fraction(bar: &ProgressBar, done: f64) {
    bar.set_position((done * STEPS as f64) as u64);
}
