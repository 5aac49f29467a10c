//! A folder to run the program in, and pictures in the simplest format that it reads.

use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Folder {
    root: tempfile::TempDir,
}

pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self { root: tempfile::tempdir().unwrap() };
        std::fs::create_dir(folder.path("")).unwrap();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join("work").join(name)
    }

    /// The program with these space-separated arguments, no display, and settings of its own.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilewright"));
        command.args(arguments.split(' ')).current_dir(self.path("")).stdin(Stdio::null());
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "RUST_BACKTRACE"] {
            command.env_remove(name);
        }
        command.envs(["XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, self.root.path())));
        command
    }

    pub fn run(&self, arguments: &str, status: i32) -> Outcome {
        finish(&mut self.command(arguments), status)
    }

    /// The warnings of a `run` that succeeds, on a line each.
    pub fn warnings(&self, arguments: &str) -> String {
        let report = self.run(&format!("run {arguments} --json --overwrite"), 0).json();
        report["warnings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|text| format!("{}\n", text.as_str().unwrap()))
            .collect()
    }

    /// Runs another program in the folder, and returns what it printed.
    pub fn tool(&self, line: &str) -> String {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        finish(command.args(words).current_dir(self.path("")), 0).stdout.trim_end().to_owned()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Writes a PPM of noise, and returns its samples.
    pub fn noise(&self, name: &str, width: usize, height: usize) -> Vec<u8> {
        let mut samples = vec![0; width * height * 3];
        fastrand::Rng::with_seed(5).fill(&mut samples);
        self.write(name, [format!("P6\n{width} {height}\n255\n").as_bytes(), &samples].concat());
        samples
    }

    /// Writes a PPM of smooth waves, which lossy formats keep well, and returns its samples.
    pub fn waves(&self, name: &str, width: usize, height: usize) -> Vec<u8> {
        let sample = |index: usize| {
            let (x, y, channel) =
                ((index / 3 % width) as f32, (index / 3 / width) as f32, (index % 3) as f32);
            (128.0 + 100.0 * (x / (31.0 + 9.0 * channel) + y / (47.0 - 8.0 * channel)).sin()) as u8
        };
        let samples = Vec::from_iter((0..width * height * 3).map(sample));
        self.write(name, [format!("P6\n{width} {height}\n255\n").as_bytes(), &samples].concat());
        samples
    }

    /// What the program makes of an input and steps, as 8-bit RGB.
    pub fn pixels(&self, arguments: &str) -> Vec<u8> {
        let (input, steps) = arguments.split_once(' ').unwrap_or((arguments, "--quiet"));
        let report =
            self.run(&format!("run {input} seen.ppm {steps} --depth 8 --overwrite --json"), 0).json();
        let [width, height] = ["width", "height"].map(|side| report[side].as_u64().unwrap() as usize);
        self.last_bytes("seen.ppm", width * height * 3)
    }

    /// All the samples of a file as GDAL reads them, with the bands interleaved.
    pub fn by_gdal(&self, name: &str) -> Vec<u8> {
        self.tool(&format!(
            "gdal_translate -q -of ENVI -co INTERLEAVE=BIP --config GDAL_PAM_ENABLED NO {name} gdal.raw"
        ));
        self.read("gdal.raw")
    }

    /// The samples of a file that ends with them.
    pub fn last_bytes(&self, name: &str, count: usize) -> Vec<u8> {
        let mut bytes = self.read(name);
        bytes.split_off(bytes.len() - count)
    }

    /// Hidden files too.
    pub fn names(&self) -> Vec<String> {
        let entries = self.path("").read_dir().unwrap();
        let mut names: Vec<String> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }
}

/// Runs to the end, and requires this exit status.
pub fn finish(command: &mut Command, status: i32) -> Outcome {
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert_eq!(output.status.code(), Some(status), "{command:?}: {stderr}");
    Outcome { stdout, stderr }
}

pub fn inverted(samples: &[u8]) -> Vec<u8> {
    samples.iter().map(|sample| 255 - sample).collect()
}

pub fn mean_error(a: &[u8], b: &[u8]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

/// A rectangle, as its left, top, width and height, of a picture whose rows have `row_bytes`.
pub fn cut(samples: &[u8], row_bytes: usize, pixel: usize, [x, y, width, height]: [usize; 4]) -> Vec<u8> {
    samples
        .chunks(row_bytes)
        .skip(y)
        .take(height)
        .flat_map(|row| &row[x * pixel..][..width * pixel])
        .copied()
        .collect()
}
