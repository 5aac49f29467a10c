//! Which backend a job gets: the one asked for, or the one expected to finish first.

use std::collections::HashMap;
use std::str::FromStr;
use std::sync::Arc;

use parking_lot::Mutex;

use super::contract::{Backend, Caps};
use super::cpu::Cpu;
use super::opencl::{DeviceInfo, DeviceKind, OpenCl, TransferRates, devices};
use crate::base::error::{Error, Hint, Kind, Result};
use crate::base::text;
use crate::plan::Pipeline;

/// Loading OpenCL, making a context and fetching programs from the driver's cache, in seconds.
const GPU_START_UP: f64 = 0.5;
/// Bytes a second through pinned slots, for each thread that copies, and at most.
const COPY_RATE: f64 = 4e9;
const BUS_RATE: f64 = 12e9;

/// Bytes of pixels a second that one thread decodes from JPEG, and encodes.
const DECODING_RATE: f64 = 0.7e9;
const ENCODING_RATE: f64 = 1e9;
/// What a device spends on either for each byte, in the units of `Pass::cost`.
const JPEG_COST: f64 = 40.0;
/// A photograph's JPEG data is about this share of its pixels.
const JPEG_SHARE: f64 = 0.1;

/// The ends of a job that a device could decode or encode as JPEG.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum JpegWork {
    #[default]
    Neither,
    Output,
    Both,
}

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

/// Hands out backends, and keeps each device's context, programs and pinned slots between jobs.
#[derive(Default)]
pub(crate) struct Backends {
    caps: Caps,
    opened: Mutex<HashMap<usize, Arc<OpenCl>>>,
}

impl Backends {
    pub fn new(caps: Caps) -> Self {
        Self { caps, opened: Mutex::default() }
    }

    /// The backend for `choice` when the work is not known, so that `Auto` means the best GPU, or
    /// the CPU if there is none. It may load OpenCL, but opens no device until a stage is run.
    pub fn get(&self, choice: Choice) -> Result<Arc<dyn Backend>> {
        let (device, lacking) = match choice {
            Choice::Cpu => return Ok(Arc::new(Cpu::new(self.caps))),
            Choice::Auto => return self.get(best_gpu().map_or(Choice::Cpu, |gpu| Choice::Index(gpu.index))),
            Choice::Gpu => (best_gpu(), "no OpenCL GPU was found".to_owned()),
            Choice::OpenCl => (devices().first(), "no OpenCL device was found".into()),
            Choice::Index(index) => (devices().get(index), format!("there is no OpenCL device {index}")),
        };
        let device = device.ok_or_else(|| Error::new(Kind::Device, lacking).with_hint(Hint::ChooseDevice))?;
        let mut opened = self.opened.lock();
        Ok(opened.entry(device.index).or_insert_with(|| Arc::new(OpenCl::new(device, self.caps))).clone())
    }

    /// Gives back the large buffers of whole bands, which an idle window should not keep from other programs.
    pub fn rest(&self) {
        for device in self.opened.lock().values() {
            device.free_band_slots();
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

    /// The backend for `copies` jobs like `pipeline`, on this many threads. `Auto` does not so much
    /// as load OpenCL unless a GPU could win back its start-up.
    pub fn decide(
        &self,
        choice: Choice,
        (pipeline, jpeg): (&Pipeline, JpegWork),
        copies: usize,
        threads: usize,
    ) -> Result<Decision> {
        if choice != Choice::Auto {
            return Ok(Decision { backend: self.get(choice)?, reason: "it was asked for".into() });
        }
        let (copies, threads) = (copies as f64, threads as f64);
        let source = (pipeline.regions(pipeline.output().size.rect()).source.area()
            * pipeline.source.layout.bytes()) as f64;
        let output = pipeline.output().bytes() as f64;
        let (decoded, encoded, moved) = match jpeg {
            JpegWork::Output if self.caps.codes_jpeg(true) => (0.0, output, source + JPEG_SHARE * output),
            JpegWork::Both if self.caps.codes_jpeg(true) => (source, output, JPEG_SHARE * (source + output)),
            _ => (0.0, 0.0, pipeline.transfer_bytes() as f64),
        };
        let coding = decoded / DECODING_RATE + encoded / ENCODING_RATE;
        let on_cpu = copies * (pipeline.backend_cost() / Cpu::COST_A_SECOND + coding) / threads;
        let start_up = if self.opened.lock().is_empty() { GPU_START_UP } else { 0.0 };
        let overhead = start_up + copies * moved / BUS_RATE.min(COPY_RATE * threads);
        let cost = copies * (pipeline.backend_cost() + JPEG_COST * (decoded + encoded));
        let on_gpu = |gpu: &DeviceInfo| overhead + cost / gpu.cost_a_second();
        let (choice, against) = match (on_cpu > overhead).then(best_gpu) {
            None => (
                Choice::Cpu,
                format!("and a GPU would need {overhead:.2} s for start-up and transfers alone"),
            ),
            Some(None) => (Choice::Cpu, "and there is no OpenCL GPU".into()),
            Some(Some(gpu)) => (
                if on_gpu(gpu) < on_cpu { Choice::Index(gpu.index) } else { Choice::Cpu },
                format!("and {:.2} s on {}", on_gpu(gpu), gpu.name),
            ),
        };
        let work = if coding > 0.0 { "the steps and the JPEG coding" } else { "the steps" };
        let reason = format!("{work} should take {on_cpu:.2} s on the CPU, {against}");
        Ok(Decision { backend: self.get(choice)?, reason })
    }
}

fn best_gpu() -> Option<&'static DeviceInfo> {
    devices().iter().find(|device| device.kind == DeviceKind::Gpu)
}
