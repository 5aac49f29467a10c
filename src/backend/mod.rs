//! The two ways to run a stage over tiles: on the CPU, and through OpenCL.

mod contract;
mod speeds;
mod tint;
mod warm_up;

mod cpu;
mod opencl;

mod estimate;

mod choice;

pub(crate) use choice::{Backends, Choice};
#[cfg(test)]
pub(crate) use contract::Caps;
pub(crate) use contract::{Backend, DeviceJob, DeviceSink, Fault, Runner, Tile, TileQueue};
pub(crate) use cpu::Cpu;
pub(crate) use estimate::{JpegWork, Workload};
pub(crate) use opencl::{
    DeviceInfo, DeviceKind, DevicePicture, OpenCl, ScreenTiles, TransferRates, View, devices,
};
pub(crate) use tint::Tint;
