//! How long some jobs should take on the CPU and on a GPU. Measured speeds replace the guesses here.

use super::cpu::Cpu;
use super::opencl::DeviceInfo;
use super::speeds::Speeds;
use crate::plan::Pipeline;

/// Loading OpenCL and making a context, in seconds.
const GPU_START_UP: f64 = 0.3;
/// Fetching programs from the driver's cache, and closing the device, add about half as much again.
const WITH_CLOSING: f64 = 1.5;
/// Bytes a second through pinned slots, for each thread that copies, and at most.
const COPY_RATE: f64 = 4e9;
const BUS_RATE: f64 = 12e9;
/// Bytes of pixels a second that one thread encodes as JPEG, and how many times as long decoding them takes.
const ENCODING_RATE: f64 = 1e9;
const DECODING_TIME: f64 = 1.4;
/// A photograph's JPEG data is about this share of its pixels.
const JPEG_SHARE: f64 = 0.1;
/// A query runs the steps before its own once more, which are taken to be this share of all.
const QUERY_SHARE: f64 = 0.5;

/// The ends of a job that a device could decode or encode as JPEG.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JpegWork {
    Neither,
    Output,
    Both,
}

#[derive(Clone, Copy)]
pub(crate) struct Workload<'a> {
    pub pipeline: &'a Pipeline,
    pub jpeg: JpegWork,
    pub queries: usize,
    /// How many such jobs there are, and the threads for them all.
    pub copies: usize,
    pub threads: usize,
}

/// In seconds, for the part of the work that a GPU could take over.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub on_cpu: f64,
    /// What any GPU needs for its start-up and for transfers.
    pub overhead: f64,
    /// The part of that which passes before the GPU can start.
    pub start_up: f64,
    gpu_cost: f64,
}

impl Estimate {
    pub fn new(work: Workload, speeds: &Speeds, is_gpu_open: bool) -> Self {
        let (pipeline, queries) = (work.pipeline, work.queries as f64);
        let (copies, threads) = (work.copies as f64, work.threads as f64);
        let read = pipeline.regions(pipeline.output().size.rect()).source;
        let [source, output] = [read.area() * pipeline.source.layout.bytes(), pipeline.output().bytes()]
            .map(|bytes| bytes as f64);
        let (decoded, encoded, moved) = match work.jpeg {
            JpegWork::Neither => (0.0, 0.0, pipeline.transfer_bytes() as f64 + queries * source),
            JpegWork::Output => (0.0, output, (1.0 + queries) * source + JPEG_SHARE * output),
            JpegWork::Both => (source, output, JPEG_SHARE * ((1.0 + queries) * source + output)),
        };
        let cost = pipeline.backend_cost() * (1.0 + QUERY_SHARE * queries);
        let coding = (DECODING_TIME * decoded + encoded) / speeds.jpeg.rate().unwrap_or(ENCODING_RATE);
        let gpu = speeds.gpu.as_ref();
        let bus_rate = gpu.and_then(|gpu| gpu.bus.rate()).unwrap_or(BUS_RATE);
        let copy_rate = gpu.and_then(|gpu| gpu.copies.rate()).unwrap_or(COPY_RATE);
        let start_up = gpu.map_or(GPU_START_UP, |gpu| gpu.start_up);
        Self {
            on_cpu: copies * (cost / speeds.cpu.rate().unwrap_or(Cpu::COST_A_SECOND) + coding) / threads,
            overhead: if is_gpu_open { 0.0 } else { start_up * WITH_CLOSING }
                + copies * moved / bus_rate.min(copy_rate * threads),
            start_up,
            gpu_cost: copies * (cost + DeviceInfo::JPEG_COST * (decoded + encoded)),
        }
    }

    pub fn on_gpu(&self, gpu: &DeviceInfo, speeds: &Speeds) -> f64 {
        let measured =
            speeds.gpu.as_ref().filter(|known| known.name == gpu.name).and_then(|known| known.kernels.rate());
        self.overhead + self.gpu_cost / measured.unwrap_or(gpu.cost_a_second())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::devices;
    use crate::backend::speeds::{GpuSpeed, Timing};
    use crate::base::geometry::Size;
    use crate::raster::Layout;
    use crate::testing::steps::lower_for;

    #[test]
    fn measured_speeds_replace_the_guesses() {
        let (pipeline, device) = (&lower_for("blur:3", Size::new(4000, 3000), Layout::RGB8), &devices()[0]);
        let work = Workload { pipeline, jpeg: JpegWork::Neither, queries: 0, copies: 1, threads: 2 };
        let timing = |seconds| Timing { cost: pipeline.backend_cost(), seconds };
        let mut speeds = Speeds::default();
        speeds.learn(
            [timing(8.0), Timing::default()],
            Some(GpuSpeed {
                name: device.name.clone(),
                start_up: 2.0,
                kernels: timing(1.0),
                ..GpuSpeed::default()
            }),
        );
        let (cold, warm) = (Estimate::new(work, &speeds, false), Estimate::new(work, &speeds, true));
        let found =
            [cold.on_cpu, cold.overhead - warm.overhead, cold.on_gpu(device, &speeds) - cold.overhead];
        assert_eq!(found.map(|seconds| (seconds * 1e3).round()), [4000.0, 3000.0, 1000.0]);
    }

    #[test]
    fn measured_rates_of_jpeg_and_of_the_bus_count() {
        let pipeline = &lower_for("invert", Size::new(5000, 2000), Layout::RGB8);
        let work = |jpeg| Workload { pipeline, jpeg, queries: 0, copies: 1, threads: 2 };
        let (rate, mut speeds) = (|cost| Timing { cost, seconds: 1.0 }, Speeds::default());
        speeds.learn(
            [rate(1e18), rate(3e6)],
            Some(GpuSpeed { bus: rate(6e6), copies: rate(1e9), ..GpuSpeed::default() }),
        );
        assert_eq!(Estimate::new(work(JpegWork::Output), &speeds, true).on_cpu.round(), 5.0);
        assert_eq!(Estimate::new(work(JpegWork::Neither), &speeds, true).overhead.round(), 10.0);
    }

    #[test]
    fn a_folder_of_jpegs_is_worth_a_gpu_and_one_of_them_is_not() {
        let pipeline = &lower_for("invert", Size::new(6000, 4000), Layout::RGB8);
        let is_worth = |jpeg, copies| {
            let estimate = Estimate::new(
                Workload { pipeline, jpeg, queries: 0, copies, threads: 4 },
                &Speeds::default(),
                false,
            );
            estimate.on_cpu > estimate.overhead
        };
        assert!(
            is_worth(JpegWork::Both, 100)
                && !is_worth(JpegWork::Both, 1)
                && !is_worth(JpegWork::Neither, 100)
        );
    }
}
