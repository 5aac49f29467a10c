//! Which backend a job gets: the one asked for, or the one expected to finish first.

use std::collections::HashMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;

use parking_lot::Mutex;

use super::contract::{Backend, Caps};
use super::cpu::Cpu;
use super::estimate::{Estimate, JpegWork, Workload};
use super::opencl::{DeviceInfo, DeviceKind, OpenCl, TransferRates, devices};
use super::speeds::{CpuMeters, Speeds};
use super::warm_up::WarmUp;
use crate::base::error::{Error, Hint, Kind, Result};
use crate::base::text;
use crate::system::{GlContext, cache_folder};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Choice {
    #[default]
    Auto,
    Cpu,
    Gpu,
    OpenCl,
    Index(usize),
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Self> {
        let names = [("auto", Self::Auto), ("cpu", Self::Cpu), ("gpu", Self::Gpu), ("opencl", Self::OpenCl)];
        let named =
            names.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed)).map(|&(_, choice)| choice);
        named
            .or(typed.parse().ok().map(Self::Index))
            .ok_or_else(|| Error::usage(text::unknown("device", typed, names.map(|(name, _)| name))))
    }
}

#[derive(Clone)]
pub(crate) struct Decision {
    pub backend: Arc<dyn Backend>,
    pub reason: String,
}

/// By the device's index.
type Opened = Mutex<HashMap<usize, Arc<OpenCl>>>;

/// Hands out backends, and keeps each device's context, programs and pinned slots between jobs.
#[derive(Default)]
pub(crate) struct Backends {
    caps: Caps,
    opened: Arc<Opened>,
    warm_up: WarmUp,
    cpu_meters: Arc<CpuMeters>,
    speeds: Mutex<Speeds>,
    speeds_file: Option<PathBuf>,
}

impl Backends {
    pub fn new(caps: Caps) -> Self {
        Self { caps, ..Self::default() }
    }

    /// As the user's environment says, and with the speeds that earlier runs measured.
    pub fn for_user(max_alloc: Option<usize>, device_memory: Option<usize>) -> Self {
        let codes_jpeg = match std::env::var("TILEWRIGHT_DEVICE_JPEG").as_deref() {
            Ok("on") => Some(true),
            Ok("off") => Some(false),
            _ => None,
        };
        let (caps, file) = (
            Caps { max_alloc, device_memory, codes_jpeg, ..Caps::default() },
            cache_folder().join("speeds.json"),
        );
        Self { speeds: Speeds::read(&file).into(), speeds_file: Some(file), ..Self::new(caps) }
    }

    /// The backend for `choice` when the work is not known, so that `Auto` means the best GPU, or
    /// the CPU if there is none. It may load OpenCL, but opens no device until a stage is run.
    pub fn get(&self, choice: Choice) -> Result<Arc<dyn Backend>> {
        let (device, lacking) = match choice {
            Choice::Cpu => return Ok(Arc::new(Cpu::new(self.caps, self.cpu_meters.clone()))),
            Choice::Auto => return self.get(best_gpu().map_or(Choice::Cpu, |gpu| Choice::Index(gpu.index))),
            Choice::Gpu => (best_gpu(), "no OpenCL GPU was found".to_owned()),
            Choice::OpenCl => (devices().first(), "no OpenCL device was found".into()),
            Choice::Index(index) => (devices().get(index), format!("there is no OpenCL device {index}")),
        };
        let device = device.ok_or_else(|| Error::new(Kind::Device, lacking).with_hint(Hint::ChooseDevice))?;
        Ok(self.opencl(device))
    }

    /// The backend of a device, which is opened when it is first used.
    pub fn opencl(&self, device: &'static DeviceInfo) -> Arc<OpenCl> {
        backend_of(device, &self.opened, self.caps)
    }

    /// Says that a window is drawn by this device, so that they may share buffers. Call it before the
    /// device is used, and on the window's thread: NVIDIA's driver refuses where OpenGL's context is not current.
    pub fn share_with(&self, device: &'static DeviceInfo, gl: &Arc<GlContext>) {
        self.opencl(device).share_with(gl);
    }

    /// For the end of some work. It learns from the speeds that were measured, and gives back the large
    /// buffers of whole bands, which an idle window should not keep from other programs.
    pub fn rest(&self) {
        self.warm_up.wait();
        let gpu = self.opened.lock().values().filter_map(|device| device.rest()).last();
        let mut speeds = self.speeds.lock();
        // Without a GPU there is no choice to make, and so nothing to keep.
        if speeds.learn([self.cpu_meters.passes.take(), self.cpu_meters.jpeg.take()], gpu)
            && let (Some(file), Some(_)) = (&self.speeds_file, &speeds.gpu)
        {
            // A cache that cannot be written harms no job.
            speeds.write(file).ok();
        }
    }

    /// The best OpenCL device, for a test to make it fail.
    #[cfg(test)]
    pub fn best_device(&self) -> Arc<OpenCl> {
        self.get(Choice::OpenCl).expect("the tests need an OpenCL device");
        self.opened.lock()[&0].clone()
    }

    /// Times plain transfers of this many bytes, if `backend` is one of the devices handed out.
    pub fn transfer_rates(&self, backend: &dyn Backend, bytes: usize) -> Option<Result<TransferRates>> {
        let device = self.opened.lock().get(&backend.device()?)?.clone();
        Some(
            device
                .transfer_rates(bytes)
                .map_err(|fault| Error::new(Kind::Device, fault.describe(&device.name()))),
        )
    }

    /// `Auto` does not so much as load OpenCL unless a GPU could win back its start-up.
    pub fn decide(&self, choice: Choice, mut work: Workload) -> Result<Decision> {
        if choice != Choice::Auto {
            return Ok(Decision { backend: self.get(choice)?, reason: "it was asked for".into() });
        }
        if !self.caps.codes_jpeg(true) {
            work.jpeg = JpegWork::Neither;
        }
        let speeds = self.speeds.lock().clone();
        let estimate = Estimate::new(work, &speeds, !self.opened.lock().is_empty());
        let Estimate { on_cpu, overhead, .. } = estimate;
        if work.copies > 1 && on_cpu > overhead && self.ends_before_the_gpu_starts(work, estimate, &speeds) {
            let reason = "it should be done on the CPU before a GPU has started".into();
            return Ok(Decision { backend: self.get(Choice::Cpu)?, reason });
        }
        let (choice, against) = match (on_cpu > overhead).then(best_gpu) {
            None => (
                Choice::Cpu,
                format!("and a GPU would need {overhead:.2} s for start-up and transfers alone"),
            ),
            Some(None) => (Choice::Cpu, "and there is no OpenCL GPU".into()),
            Some(Some(gpu)) => {
                let on_gpu = estimate.on_gpu(gpu, &speeds);
                let choice = if on_gpu < on_cpu { Choice::Index(gpu.index) } else { Choice::Cpu };
                (choice, format!("and {on_gpu:.2} s on {}", gpu.name))
            }
        };
        let work = if work.jpeg == JpegWork::Neither { "the steps" } else { "the steps and the JPEG coding" };
        let reason = format!("{work} should take {on_cpu:.2} s on the CPU, {against}");
        Ok(Decision { backend: self.get(choice)?, reason })
    }

    /// For one of many jobs, on a thread of its own. It sets the GPU starting, if there is one that they would use.
    fn ends_before_the_gpu_starts(&self, work: Workload, estimate: Estimate, speeds: &Speeds) -> bool {
        let (opened, caps, speeds) = (self.opened.clone(), self.caps, speeds.clone());
        let running_for = self.warm_up.running_for(move || {
            if let Some(gpu) = best_gpu().filter(|gpu| estimate.on_gpu(gpu, &speeds) < estimate.on_cpu) {
                backend_of(gpu, &opened, caps).warm_up();
            }
        });
        // A job that outlasted the start would keep its thread from feeding the GPU.
        let alone = estimate.on_cpu * work.threads as f64 / work.copies as f64;
        running_for.is_some_and(|seconds| seconds + alone < estimate.start_up)
    }
}

fn backend_of(device: &'static DeviceInfo, opened: &Opened, caps: Caps) -> Arc<OpenCl> {
    opened.lock().entry(device.index).or_insert_with(|| Arc::new(OpenCl::new(device, caps))).clone()
}

fn best_gpu() -> Option<&'static DeviceInfo> {
    devices().iter().find(|device| device.kind == DeviceKind::Gpu)
}
