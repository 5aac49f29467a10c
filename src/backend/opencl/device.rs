//! Finds the OpenCL devices of all platforms, and ranks them.

use std::sync::OnceLock;
use std::time::Instant;

use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::error_codes::ClError;
use opencl3::platform::{Platform, get_platforms};
use serde::Serialize;

use crate::base::error::contain_panic;

/// From the best kind down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DeviceKind {
    Gpu,
    Accelerator,
    Cpu,
}

#[derive(Debug, Serialize)]
pub(crate) struct DeviceInfo {
    pub index: usize,
    pub name: String,
    pub platform: String,
    #[serde(rename = "type")]
    pub kind: DeviceKind,
    #[serde(rename = "max_alloc_bytes")]
    pub max_alloc: usize,
    #[serde(rename = "global_memory_bytes")]
    pub global_memory: usize,
    #[serde(skip)]
    pub compute_units: u32,
    #[serde(skip)]
    megahertz: u32,
    /// It shares the host's memory.
    #[serde(skip)]
    pub(super) integrated: bool,
    /// The most that a work-group may measure across and down.
    #[serde(skip)]
    pub(super) largest_group: [usize; 2],
    /// How long it took to load OpenCL and find it, in seconds.
    #[serde(skip)]
    pub(super) found_in: f64,
    #[serde(skip)]
    pub(super) handle: Device,
}

impl DeviceInfo {
    /// For decoding or encoding a byte of pixels as JPEG, in the units of `Pass::cost`.
    pub const JPEG_COST: f64 = 40.0;

    /// A cautious guess at its speed, in the units of `Pass::cost`.
    pub fn cost_a_second(&self) -> f64 {
        // What makers call a compute unit is many times wider on a card than in a processor. Apple's GPUs
        // share the host's memory, but their units are as wide as a card's.
        let each_cycle = match (self.kind, self.integrated && !self.name.starts_with("Apple")) {
            (DeviceKind::Cpu, _) => 0.5,
            (_, true) => 2.0,
            (_, false) => 12.0,
        };
        f64::from(self.compute_units.max(1)) * f64::from(self.megahertz.max(500)) * 1e6 * each_cycle
    }
}

/// The usable devices, best first. Having no OpenCL at all is normal, and gives an empty list.
pub(crate) fn devices() -> &'static [DeviceInfo] {
    // Once only: PoCL's first enumeration is not thread-safe.
    static DEVICES: OnceLock<Vec<DeviceInfo>> = OnceLock::new();
    DEVICES.get_or_init(|| {
        let began = Instant::now();
        let platforms = contain_panic(|| Ok(get_platforms().unwrap_or_default())).unwrap_or_default();
        let mut found = Vec::new();
        for platform in platforms {
            let handles = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
            found.extend(
                handles.into_iter().filter_map(|id| describe(platform, Device::new(id)).ok().flatten()),
            );
        }
        found.sort_by(|a, b| a.kind.cmp(&b.kind).then(b.cost_a_second().total_cmp(&a.cost_a_second())));
        let found_in = began.elapsed().as_secs_f64();
        found
            .into_iter()
            .enumerate()
            .map(|(index, device)| DeviceInfo { index, found_in, ..device })
            .collect()
    })
}

fn describe(platform: Platform, handle: Device) -> Result<Option<DeviceInfo>, ClError> {
    if !handle.available()?
        || !handle.compiler_available()?
        || handle.endian_little()? != cfg!(target_endian = "little")
    {
        return Ok(None);
    }
    let kind = match handle.dev_type()? {
        bits if bits & CL_DEVICE_TYPE_CPU != 0 => DeviceKind::Cpu,
        bits if bits & CL_DEVICE_TYPE_GPU != 0 => DeviceKind::Gpu,
        _ => DeviceKind::Accelerator,
    };
    let sides = handle.max_work_item_sizes()?;
    Ok(Some(DeviceInfo {
        index: 0,
        found_in: 0.0,
        name: crate::base::text::printable(handle.name()?.trim()),
        platform: crate::base::text::printable(platform.name()?.trim()),
        kind,
        max_alloc: handle.max_mem_alloc_size()? as usize,
        global_memory: handle.global_mem_size()? as usize,
        compute_units: handle.max_compute_units()?,
        megahertz: handle.max_clock_frequency()?,
        integrated: handle.host_unified_memory().unwrap_or(false),
        largest_group: [0, 1].map(|axis| sides.get(axis).copied().unwrap_or(1)),
        handle,
    }))
}
