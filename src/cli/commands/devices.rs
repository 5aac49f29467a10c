//! `tilewright devices`.

use crate::backend::{DeviceInfo, DeviceKind, devices};
use crate::base::error::Result;
use crate::base::text::bytes;
use crate::cli::output::print::{self, Json};

pub(in crate::cli) fn run(json: Json) -> Result<()> {
    json.print(&devices(), listing)
}

fn listing() -> String {
    let mut text: String = devices().iter().map(describe).collect();
    text += &format!("cpu: the built-in path, on {} threads\n\n", rayon::current_num_threads());
    match devices().first() {
        None => text + "No OpenCL device was found, so everything runs on the CPU.",
        Some(best) if best.kind == DeviceKind::Gpu => {
            format!("{text}The default is {} or the CPU, whichever will finish the job first.", best.name)
        }
        Some(_) => text + "There is no OpenCL GPU, so the default is the CPU.",
    }
}

fn describe(device: &DeviceInfo) -> String {
    let kind = match device.kind {
        DeviceKind::Gpu => "GPU",
        DeviceKind::Accelerator => "accelerator",
        DeviceKind::Cpu => "CPU",
    };
    let details = print::table([
        ("Platform", device.platform.clone()),
        ("Type", format!("{kind}, {} compute units", device.compute_units)),
        (
            "Memory",
            format!("{}, at most {} in one allocation", bytes(device.global_memory), bytes(device.max_alloc)),
        ),
    ]);
    let best = if device.index == 0 { " (what --device opencl picks)" } else { "" };
    format!("{}: {}{best}\n{details}\n", device.index, device.name)
}
