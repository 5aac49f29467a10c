//! Progress: a bar, which is drawn only on a terminal, or lines of JSON.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use clap::builder::TypedValueParser;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::base::control::Control;
use crate::base::text;

const STEPS: u64 = 1000;

/// How much a command says while it works.
#[derive(Clone, Copy, Default, clap::Args)]
pub(in crate::cli) struct Progress {
    /// Show no progress and no summary; warnings and errors are still printed
    #[arg(long)]
    pub quiet: bool,
    /// Print progress on standard error as one JSON line at a time
    #[arg(long = "progress", value_name = "json", hide_possible_values = true, conflicts_with = "quiet")]
    #[arg(value_parser = clap::builder::PossibleValuesParser::new(["json"]).map(|_| Lines))]
    lines: Option<Lines>,
}

#[derive(Clone, Copy)]
struct Lines;

impl Progress {
    pub fn is_json(self) -> bool {
        self.lines.is_some()
    }

    pub fn is_shown(self) -> bool {
        self.is_json() || !self.quiet && std::io::stderr().is_terminal()
    }

    /// Runs `work`, which goes through this many pixels and advances `control` from 0 to 1.
    pub fn during<T>(self, label: &str, pixels: usize, control: &Control, work: impl FnOnce() -> T) -> T {
        if !self.is_shown() {
            return work();
        }
        let start = Instant::now();
        let seconds = move || start.elapsed().as_secs_f64();
        let (running, ended) = channel();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                if self.is_json() {
                    return print_lines(
                        &ended,
                        || json!({"progress": rounded(control.progress()), "output": label}),
                    );
                }
                let bar = bar(label);
                while wait_for_frame(&ended) {
                    draw(&bar, control.progress(), pixels, seconds());
                }
                bar.finish_and_clear();
            });
            // The sender is dropped when the work ends, even in a panic, and that stops the drawing.
            let _running = running;
            work()
        })
    }
}

/// Prints `state` at the start, at the end, and whenever it has changed between.
pub(in crate::cli) fn print_lines(ended: &Receiver<()>, state: impl Fn() -> Value) {
    let (mut last, mut is_running) = (Value::Null, true);
    loop {
        let now = state();
        if now != last {
            writeln!(std::io::stderr(), "{now}").ok();
            last = now;
        }
        if !is_running {
            return;
        }
        is_running = wait_for_frame(ended);
    }
}

pub(in crate::cli) fn rounded(progress: f64) -> f64 {
    (progress.min(1.0) * STEPS as f64).round() / STEPS as f64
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
