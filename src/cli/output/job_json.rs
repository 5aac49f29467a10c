//! What `--json` prints about one finished job.

use std::borrow::Cow;

use serde::Serialize;

use super::advice;
use crate::job::Report;

#[derive(Serialize)]
pub(in crate::cli) struct JobJson<'a> {
    input: Cow<'a, str>,
    output: Cow<'a, str>,
    width: usize,
    height: usize,
    backend: &'a str,
    device: &'a str,
    tiles: usize,
    largest_buffer_bytes: usize,
    device_bytes: usize,
    device_jpeg: bool,
    seconds: f64,
    warnings: Vec<String>,
}

impl<'a> JobJson<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self {
            input: report.input.to_string_lossy(),
            output: report.output.to_string_lossy(),
            width: report.width,
            height: report.height,
            backend: report.backend,
            device: &report.device,
            tiles: report.tiles,
            largest_buffer_bytes: report.largest_buffer_bytes,
            device_bytes: report.device_bytes,
            device_jpeg: report.device_jpeg,
            seconds: report.seconds,
            warnings: advice::warning_texts(&report.warnings),
        }
    }
}
