//! What this machine's CPU and GPU have been measured at, kept from run to run for `auto` to choose by.

use std::io::Write;
use std::path::Path;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::system::atomic_file::AtomicFile;
use crate::system::small_file;

const VERSION: u32 = 1;
/// Less work than this many seconds says little, and older work gives way to newer beyond the second.
const LEAST_SECONDS: f64 = 0.1;
const MOST_SECONDS: f64 = 20.0;

/// Work, in the units of `Pass::cost` or in bytes, and the time that it took a thread or a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Timing {
    pub cost: f64,
    pub seconds: f64,
}

impl Timing {
    /// Cost a second, if there is enough to go by.
    pub fn rate(self) -> Option<f64> {
        (self.seconds >= LEAST_SECONDS && self.cost > 0.0).then(|| self.cost / self.seconds)
    }

    fn followed_by(self, later: Self) -> Self {
        let kept = ((MOST_SECONDS - later.seconds) / self.seconds.max(1e-9)).clamp(0.0, 1.0);
        Self { cost: kept * self.cost + later.cost, seconds: kept * self.seconds + later.seconds }
    }
}

/// Adds up what a backend does.
#[derive(Default)]
pub(super) struct Meter(Mutex<Timing>);

impl Meter {
    pub fn add(&self, cost: f64, seconds: f64) {
        let mut timing = self.0.lock();
        timing.cost += cost;
        timing.seconds += seconds;
    }

    pub fn take(&self) -> Timing {
        std::mem::take(&mut self.0.lock())
    }
}

/// Adds up what the CPU does.
#[derive(Default)]
pub(super) struct CpuMeters {
    pub passes: Meter,
    pub jpeg: Meter,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Speeds {
    version: u32,
    pub cpu: Timing,
    /// The bytes of pixels that a thread encodes.
    #[serde(default)]
    pub jpeg: Timing,
    /// The one that was used last.
    pub gpu: Option<GpuSpeed>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct GpuSpeed {
    pub name: String,
    /// The seconds that loading OpenCL and opening the device take.
    pub start_up: f64,
    pub kernels: Timing,
    /// The bytes of tiles that cross the bus, and that a thread copies to and from pinned memory.
    #[serde(default)]
    pub bus: Timing,
    #[serde(default)]
    pub copies: Timing,
}

impl Speeds {
    /// The file is only a cache, so one that cannot be read counts as none.
    pub fn read(path: &Path) -> Self {
        let stored = small_file::read(path, 1 << 16)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        stored.filter(|speeds| speeds.version == VERSION).unwrap_or_default()
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = serde_json::json!(Self { version: VERSION, ..self.clone() }).to_string();
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        let pending = AtomicFile::new(path, true)?;
        (&*pending.file()).write_all(text.as_bytes())?;
        pending.commit()
    }

    /// Returns whether there was anything to learn.
    pub fn learn(&mut self, [cpu, jpeg]: [Timing; 2], gpu: Option<GpuSpeed>) -> bool {
        let mut is_news = gpu.is_some();
        for (known, new) in [(&mut self.cpu, cpu), (&mut self.jpeg, jpeg)] {
            if new.rate().is_some() {
                *known = known.followed_by(new);
                is_news = true;
            }
        }
        match (&mut self.gpu, gpu) {
            (Some(known), Some(new)) if known.name == new.name => {
                // A driver that has been asleep starts slowly, once. Believing that would keep jobs off it.
                known.start_up = new.start_up.min(1.25 * known.start_up);
                known.kernels = known.kernels.followed_by(new.kernels);
                known.bus = known.bus.followed_by(new.bus);
                known.copies = known.copies.followed_by(new.copies);
            }
            (known, new) => *known = new.or(known.take()),
        }
        is_news
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn card(name: &str, start_up: f64) -> Option<GpuSpeed> {
        Some(GpuSpeed {
            name: name.into(),
            start_up,
            kernels: Timing { cost: 4e12, seconds: 2.0 },
            ..GpuSpeed::default()
        })
    }

    #[test]
    fn new_measures_push_out_old_ones_and_a_slow_start_is_doubted() {
        let mut speeds = Speeds::default();
        assert!(!speeds.learn([Timing { cost: 1.0, seconds: 0.01 }; 2], None));
        speeds.learn([Timing { cost: 15e10, seconds: 15.0 }; 2], card("A", 0.4));
        speeds.learn([Timing { cost: 30e10, seconds: 10.0 }; 2], card("A", 3.0));
        assert!((speeds.cpu.rate().unwrap() / 2e10 - 1.0).abs() < 1e-9);
        assert_eq!(
            speeds.gpu.as_ref().map(|gpu| (gpu.start_up, gpu.kernels.rate())),
            Some((0.5, Some(2e12)))
        );
        speeds.learn(Default::default(), card("B", 3.0));
        assert_eq!(speeds.gpu, card("B", 3.0));
    }

    #[test]
    fn version_1_opens_and_is_written_again_and_anything_else_counts_as_none() {
        let speeds =
            Speeds::read(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/speeds-v1.json")));
        assert_eq!((speeds.cpu.rate(), &speeds.gpu), (Some(2e10), &card("A card", 0.25)));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/speeds.json");
        speeds.write(&path).unwrap();
        assert_eq!(Speeds::read(&path), speeds);
        for text in ["", "{", &std::fs::read_to_string(&path).unwrap().replace(":1,", ":2,")] {
            std::fs::write(&path, text).unwrap();
            assert_eq!(Speeds::read(&path), Speeds::default());
        }
    }
}
