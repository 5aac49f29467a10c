//! `tilewright bench`: what this machine's devices can do.

use serde_json::json;

use crate::backend::{Choice, DeviceKind, TransferRates, devices};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::cli::options::machine::Machine;
use crate::cli::options::values::parse_dimensions;
use crate::cli::output::print::{self, Json};
use crate::demo::filter_bench::{Bench, Timing};
use crate::demo::sample;
use crate::job::Resources;
use crate::system::interrupt;
use crate::{preview, ui};

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    /// Time each of these steps, instead of every filter
    #[arg(value_name = "STEP")]
    steps: Vec<String>,
    /// Time the window instead: its preview, and its frames during an export
    #[arg(long, conflicts_with = "steps")]
    window: bool,
    /// The size of the 8-bit RGB picture [default: 8165x4915]
    #[arg(long, value_name = "WxH", value_parser = parse_dimensions)]
    size: Option<Size>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    machine: Machine,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { steps, window, size, json, machine } = arguments;
    let Resources { backends, workspace, .. } = machine.start()?;
    interrupt::cancel(&workspace.control);
    let say = |text: String| if json.json { Ok(()) } else { print::line(&text) };
    let size = size.unwrap_or(sample::DEFAULT_SIZE);
    if *window {
        let backend = backends.get(machine.device.unwrap_or_default())?;
        let (device, preview) = (backend.name(), preview::bench(size, backend, &workspace.scratch)?);
        let document =
            json!({"device": device, "preview": preview, "frames": ui::bench(size, &workspace.scratch)?});
        return json.print(&document, || toml::to_string(&document).unwrap_or_default());
    }
    let cases = if steps.is_empty() {
        Bench::standard_cases()
    } else {
        steps.iter().map(|step| vec![step.clone()]).collect()
    };
    let mut bench = Bench::new(size, &workspace)?;

    let mut reports = Vec::new();
    for choice in machine.device.map_or_else(worth_measuring, |choice| vec![choice]) {
        let backend = backends.get(choice)?;
        say(format!(
            "{}, {} threads, {size} 8-bit RGB, memory to memory",
            backend.name(),
            rayon::current_num_threads()
        ))?;
        let transfers = backends.transfer_rates(&*backend, 3 * size.area()).transpose()?;
        transfers
            .iter()
            .flat_map(transfer_rows)
            .try_for_each(|(label, rate)| say(format!("  {rate:>27.1} GB/s  {label}")))?;
        let mut timings = Vec::new();
        for case in &cases {
            let timing = bench.time(&backend, case, &workspace.control)?;
            let Timing { steps, milliseconds, megapixels_a_second: pixels, gigabytes_a_second: bytes } =
                &timing;
            say(format!(
                "  {milliseconds:7.1} ms {pixels:5.0} MP/s {bytes:5.1} GB/s  {}",
                crate::base::text::printable(steps)
            ))?;
            timings.push(timing);
        }
        reports.push(json!({"device": backend.name(), "transfers": transfers, "steps": timings}));
    }
    if json.json {
        json.print(&json!({"width": size.width, "height": size.height, "devices": reports}), String::new)
    } else {
        Ok(())
    }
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
