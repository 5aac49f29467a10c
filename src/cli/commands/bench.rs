//! `tilewright bench`: what this machine's devices can do.

use serde_json::json;

use super::window;
use crate::backend::{Choice, DeviceKind, TransferRates, devices};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::text::printable;
use crate::cli::options::machine::Machine;
use crate::cli::options::values::parse_dimensions;
use crate::cli::output::print::Json;
use crate::demo::filter_bench::{Bench, Timing};
use crate::demo::sample;
use crate::job::Resources;
use crate::recipe;
use crate::system::interrupt;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct BenchArguments {
    /// Time each of these steps, instead of every filter
    #[arg(value_name = "STEP")]
    steps: Vec<String>,
    /// Time the window instead: its preview, and its frames during an export
    #[arg(long, conflicts_with = "steps")]
    window: bool,
    /// Time the window's preview as it opens this picture instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["steps", "window", "size"])]
    open: Option<std::path::PathBuf>,
    /// Time the window in a folder of 10,000 pictures instead
    #[arg(long, conflicts_with_all = ["steps", "window", "open", "size"])]
    shoot: bool,
    /// The size of the 8-bit RGB picture [default: 8165x4915]
    #[arg(long, value_name = "WxH", value_parser = parse_dimensions)]
    size: Option<Size>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    machine: Machine,
}

pub(in crate::cli) fn run(arguments: &BenchArguments) -> Result<()> {
    let BenchArguments { steps, window: times_window, open, shoot, size, json, machine } = arguments;
    let resources = machine.start()?;
    interrupt::cancel(&resources.workspace.control);
    let size = size.unwrap_or(sample::DEFAULT_SIZE);
    if let Some(picture) = open {
        return window::time_opening(picture, &resources, *json);
    }
    if *shoot {
        return window::bench_shoot(&resources, *json);
    }
    if *times_window {
        return window::bench(size, &resources, *json);
    }
    let choices = match machine.device {
        Some(choice) => vec![choice],
        None => worth_measuring(),
    };
    time_steps(steps, size, &choices, &resources, *json)
}

/// Prints each figure as soon as it is known, since the whole takes minutes.
fn time_steps(
    steps: &[String],
    size: Size,
    choices: &[Choice],
    resources: &Resources,
    json: Json,
) -> Result<()> {
    let Resources { backends, workspace, threads, .. } = resources;
    let cases = if steps.is_empty() {
        Bench::standard_cases()
    } else {
        steps.chunk_by(|_, next| recipe::is_mask(next)).map(<[String]>::to_vec).collect()
    };
    let mut bench = Bench::new(size, workspace)?;
    let mut reports = Vec::new();
    for &choice in choices {
        let backend = backends.get(choice)?;
        let device = backend.name();
        json.print_if_off(&format!("{device}, {threads} threads, {size} 8-bit RGB, memory to memory"))?;
        let transfers = backends.transfer_rates(&*backend, 3 * size.area()).transpose()?;
        for (label, rate) in transfers.iter().flat_map(transfer_rows) {
            json.print_if_off(&format!("  {rate:>27.1} GB/s  {label}"))?;
        }
        let mut timings = Vec::new();
        for case in &cases {
            let timing = bench.time(&backend, case, &workspace.control)?;
            json.print_if_off(&timing_row(&timing))?;
            timings.push(timing);
        }
        reports.push(json!({"device": device, "transfers": transfers, "steps": timings}));
    }
    json.print_if_on(&json!({"width": size.width, "height": size.height, "devices": reports}))
}

fn timing_row(timing: &Timing) -> String {
    let Timing { steps, milliseconds, megapixels_a_second: pixels, gigabytes_a_second: bytes } = timing;
    format!("  {milliseconds:7.1} ms {pixels:5.0} MP/s {bytes:5.1} GB/s  {}", printable(steps))
}

/// OpenCL on the processor is always slower than the built-in path, and takes minutes to measure.
fn worth_measuring() -> Vec<Choice> {
    let others = devices().iter().filter(|device| device.kind != DeviceKind::Cpu);
    [Choice::Cpu].into_iter().chain(others.map(|device| Choice::Index(device.index))).collect()
}

fn transfer_rows(rates: &TransferRates) -> [(&'static str, f64); 8] {
    [
        ("upload, pageable", rates.pageable_up),
        ("download, pageable", rates.pageable_down),
        ("upload, pinned", rates.pinned_up),
        ("download, pinned", rates.pinned_down),
        ("each way with both busy, pinned", rates.pinned_both_ways),
        ("invert, serial, pageable", rates.invert_serial_pageable),
        ("invert, serial, pinned", rates.invert_serial_pinned),
        ("invert, streamed, pinned", rates.invert_streamed_pinned),
    ]
}
