//! The two ways to run a stage over tiles: on the CPU, and through OpenCL.

mod contract;

mod cpu;
mod opencl;

mod choice;

pub(crate) use choice::{Backends, Choice, JpegWork};
pub(crate) use contract::{Backend, Caps, DeviceJob, DeviceSink, Fault, Runner, Tile, TileQueue};
pub(crate) use cpu::Cpu;
#[cfg(test)]
pub(crate) use opencl::OpenCl;
pub(crate) use opencl::{DeviceInfo, DeviceKind, TransferRates, devices};
