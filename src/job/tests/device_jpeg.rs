//! A device that decodes and encodes JPEG gives the files, warnings and errors that the host's codec gives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use libjpeg_turbo_rs::{ColorSpace, Encoder, PixelFormat, Subsampling};
use opencl3::error_codes::{CL_DEVICE_NOT_AVAILABLE, CL_MEM_OBJECT_ALLOCATION_FAILURE};

use super::support::*;
use crate::backend::{Backends, Caps, Choice};
use crate::base::error::Result;
use crate::base::geometry::Size;
use crate::base::warning::Topic;
use crate::codec::{self, Chroma, Compression, WriteOptions};
use crate::job::{Job, Report, Resources};
use crate::raster::{Depth, Layout, Pixels};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::steps::{parse, picture};

/// Saturated waves, with grain at the left and a plain area at the bottom.
fn scene(width: usize, height: usize, channels: usize) -> Arc<Pixels> {
    let mut random = fastrand::Rng::with_seed(3);
    picture(Size::new(width, height), Layout::new(Depth::U8, channels), |x, y, channel| {
        let wave = 0.5 + 0.6 * (x as f64 / 11.0 + 2.0 * channel as f64).sin() * (y as f64 / 7.0).cos();
        let grain = if 3 * x < width { 0.4 * random.f64() } else { 0.0 };
        if 4 * y > 3 * height { 1.0 } else { wave + grain }
    })
}

/// The scene in each of the ways that a device decodes, from another encoder.
fn foreign_jpegs(width: usize, height: usize) -> Vec<Vec<u8>> {
    let (colour, grey) = (scene(width, height, 3), scene(width, height, 1));
    let start = |sampling| Encoder::new(&colour.bytes, width, height, PixelFormat::Rgb).subsampling(sampling);
    let encoders = [
        start(Subsampling::S444).quality(92),
        start(Subsampling::S420).quality(97).optimize_huffman(true),
        start(Subsampling::S422).restart_rows(1),
        start(Subsampling::S440).quality(5),
        start(Subsampling::S420).restart_blocks(7),
        start(Subsampling::S444).colorspace(ColorSpace::Rgb),
        Encoder::new(&grey.bytes, width, height, PixelFormat::Grayscale),
    ];
    encoders.iter().map(|encoder| encoder.encode().unwrap()).collect()
}

/// One device twice over: with its own codec, and with the host's.
struct Rig {
    folder: tempfile::TempDir,
    backends: [Arc<Backends>; 2],
    threads: usize,
}

type Files = BTreeMap<PathBuf, Vec<u8>>;

impl Rig {
    fn new(max_alloc: Option<usize>, threads: usize) -> Self {
        let backends = [true, false]
            .map(|on| Arc::new(Backends::new(Caps { max_alloc, codes_jpeg: Some(on), ..Caps::default() })));
        Self { folder: tempfile::tempdir().unwrap(), backends, threads }
    }

    fn put(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn run(&self, which: usize, input: &Path, recipe: &Recipe, name: &str) -> Result<(Report, Files)> {
        let folder = tempfile::tempdir().unwrap();
        // The least that a file of a batch gets.
        let workspace = Workspace { memory: 32 << 20, ..Workspace::default() };
        let resources = Resources::new(self.backends[which].clone(), Choice::OpenCl, workspace);
        let resources = Resources { threads: self.threads, ..resources };
        let report = Job { picture: &codec::open(input, None)?, recipe }.save(
            &folder.path().join(name),
            true,
            &resources,
        )?;
        assert!((resources.workspace.control.progress() - 1.0).abs() < 1e-6);
        let paths = glob::glob(&format!("{}/**/*.*", folder.path().display())).unwrap().map(Result::unwrap);
        let files =
            paths.map(|path| (path.strip_prefix(&folder).unwrap().into(), std::fs::read(path).unwrap()));
        Ok((report, files.collect()))
    }

    /// Returns the report of the job that used the device's codec, unless both failed.
    fn compare(&self, input: &Path, recipe: &Recipe, name: &str, case: &str) -> Option<Report> {
        match [0, 1].map(|which| self.run(which, input, recipe, name)) {
            [Ok((report, made)), Ok((host, expected))] => {
                assert!(!made.is_empty() && made == expected, "{case}");
                assert_eq!((&report.warnings, host.device_jpeg), (&host.warnings, false), "{case}");
                Some(report)
            }
            // Two lanes share a histogram's pass, and either may be the first to meet its own damage.
            [Err(_), Err(_)] if recipe.steps[0].filter.name == "auto-levels" => None,
            [made, expected] => {
                assert_eq!(made.err(), expected.err(), "{case}");
                None
            }
        }
    }

    /// The same, for a job that the device must do. Returns the number of bands.
    fn check(&self, input: &Path, recipe: &Recipe, name: &str, case: &str) -> usize {
        let report = self.compare(input, recipe, name, case).expect(case);
        assert!(report.device_jpeg, "{case} was left to the host");
        report.tiles
    }
}

fn recipe(steps: &str, write: WriteOptions) -> Recipe {
    let mut recipe = Recipe { steps: parse(steps), ..Recipe::default() };
    recipe.output.write = write;
    recipe
}

/// So fine that a pixel which is decoded wrongly by one level shows.
fn finest() -> WriteOptions {
    WriteOptions { quality: Some(100), ..WriteOptions::default() }
}

fn jpeg_tiff(tiled: bool, pyramid: bool, chroma: Chroma) -> WriteOptions {
    let (compression, chroma) = (Some(Compression::Jpeg), Some(chroma));
    WriteOptions { compression, tiled, pyramid, chroma, ..WriteOptions::default() }
}

#[test]
fn each_kind_of_jpeg_is_decoded_whole_in_part_and_in_bands() {
    let (roomy, cramped) = (Rig::new(None, 2), Rig::new(Some(3 << 20), 3));
    for (index, bytes) in foreign_jpegs(1301, 843).iter().enumerate() {
        let (input, case) = (roomy.put("in.jpg", bytes), format!("kind {index}"));
        assert_eq!(roomy.check(&input, &recipe("invert", finest()), "out.jpg", &case), 1);
        roomy.check(&input, &recipe("crop:x=33,y=161,width=700,height=319", finest()), "out.jpg", &case);
        let bands = cramped.check(&input, &recipe("invert", finest()), "out.jpg", &case);
        assert!(bands > 1 || index == 6, "{case}");
    }
    for (width, height) in [(5, 1), (16, 16), (17, 33)] {
        for (index, bytes) in foreign_jpegs(width, height).iter().enumerate() {
            let case = format!("kind {index} of {width} × {height}");
            roomy.check(
                &roomy.put("in.jpg", bytes),
                &recipe("flip", WriteOptions::default()),
                "out.jpg",
                &case,
            );
        }
    }
}

#[test]
fn each_output_is_encoded_from_jpeg_tiles_and_from_pixels() {
    let rig = Rig::new(Some(5 << 20), 3);
    let inputs = [
        ("halved.tif", 3, jpeg_tiff(true, false, Chroma::Halved)),
        ("grey.tif", 1, jpeg_tiff(true, false, Chroma::Full)),
        ("deflated.tif", 3, WriteOptions::default()),
    ];
    let outputs = [
        ("out.jpg", finest()),
        ("out.jpg", WriteOptions { quality: Some(40), ..WriteOptions::default() }),
        ("out.tif", jpeg_tiff(false, false, Chroma::Full)),
        ("out.tif", jpeg_tiff(true, false, Chroma::Halved)),
        ("out.tif", jpeg_tiff(true, true, Chroma::Full)),
        ("out.dzi", WriteOptions::default()),
    ];
    for (name, channels, options) in inputs {
        let input = saved(rig.folder.path(), name, scene(601, 2115, channels), &options);
        for (output, options) in outputs.clone() {
            let case = format!("{name} to {output} with {options:?}");
            let bands =
                rig.check(&input, &recipe("crop:x=3,y=5,width=591,height=2101", options), output, &case);
            assert!(bands > 1 || channels == 1, "{case}");
        }
    }
}

#[test]
fn steps_of_several_stages_and_side_pictures_stay_on_the_device() {
    let rig = Rig::new(None, 3);
    let jpeg = rig.put("in.jpg", &foreign_jpegs(500, 700)[1]);
    let plain = WriteOptions { compression: Some(Compression::None), ..WriteOptions::default() };
    for input in [jpeg, saved(rig.folder.path(), "in.tif", scene(500, 2100, 3), &plain)] {
        for steps in [
            "resize:scale=0.2|rotate:90|sharpen:1",
            "rotate:2|sharpen:12",
            "grain:0.5|watermark:file=mask.png,position=centre,size=20",
            "blur:2|mask:ellipse,centre=20%/10%,radius=10%|auto-levels",
            "rotate:0.7|negative",
        ] {
            rig.check(
                &input,
                &recipe(steps, WriteOptions::default()),
                "out.jpg",
                &format!("{input:?} {steps}"),
            );
        }
    }
}

#[test]
fn a_plain_picture_is_decoded_although_its_codes_never_fall_into_step() {
    let (rig, white) = (Rig::new(None, 1), vec![255; 3000 * 2000 * 3]);
    let bytes =
        Encoder::new(&white, 3000, 2000, PixelFormat::Rgb).subsampling(Subsampling::S444).encode().unwrap();
    rig.check(&rig.put("in.jpg", &bytes), &recipe("invert", WriteOptions::default()), "out.jpg", "white");
}

#[test]
fn data_larger_than_its_pixels_is_left_to_the_host() {
    let (rig, mut random) = (Rig::new(None, 1), fastrand::Rng::with_seed(2));
    let noise = picture(Size::new(200, 100), Layout::RGB8, |_, _, _| random.bool().into());
    let input = saved(rig.folder.path(), "in.tif", noise, &WriteOptions::default());
    assert!(!rig.compare(&input, &recipe("invert", finest()), "out.jpg", "noise").unwrap().device_jpeg);
}

/// `TILEWRIGHT_MUTANTS` sets how many are tried of each file, for `scripts/fuzz`.
#[test]
fn damaged_data_gives_the_hosts_pixels_or_the_hosts_error() {
    let count = std::env::var("TILEWRIGHT_MUTANTS").map_or(30, |count| count.parse().unwrap());
    let (rig, mut random) = (Rig::new(None, 1), fastrand::Rng::with_seed(9));
    let tiled =
        saved(rig.folder.path(), "in.tif", scene(300, 40, 3), &jpeg_tiff(true, false, Chroma::Halved));
    let mut outcomes = BTreeMap::new();
    for seed in foreign_jpegs(150, 90).into_iter().chain([std::fs::read(tiled).unwrap()]) {
        for attempt in 0..count {
            let mut bytes = seed.clone();
            for _ in 0..random.usize(1..3) {
                let at = random.usize(..bytes.len());
                match random.u8(..8) {
                    0 => bytes.truncate(at.max(1)),
                    1 => drop(bytes.splice(at..at, [0xff, random.u8(0xcf..0xdb)])),
                    2 => bytes.insert(at, random.u8(..)),
                    _ => bytes[at] ^= 1 << random.u8(..8),
                }
            }
            let (input, options) =
                (rig.put("mutant", &bytes), WriteOptions { quality: Some(98), ..WriteOptions::default() });
            if codec::open(&input, None).is_ok_and(|picture| picture.shape.size.area() < 1 << 18) {
                let steps = if attempt % 3 == 0 { "auto-levels" } else { "invert" };
                let report =
                    rig.compare(&input, &recipe(steps, options), "out.jpg", &format!("attempt {attempt}"));
                *outcomes.entry(report.map(|report| report.device_jpeg)).or_insert(0) += 1;
            }
        }
    }
    assert!(outcomes[&None] > count && outcomes[&Some(true)] > count, "{outcomes:?}");
}

#[test]
fn a_fault_at_any_call_costs_nothing_but_time() {
    let (rig, recipe) = (Rig::new(None, 1), recipe("invert", WriteOptions::default()));
    let (input, device) = (rig.put("in.jpg", &foreign_jpegs(60, 40)[1]), rig.backends[0].best_device());
    let (_, expected) = rig.run(1, &input, &recipe, "out.dzi").unwrap();
    for code in [CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_DEVICE_NOT_AVAILABLE] {
        let mut calls = 0;
        loop {
            device.fail_after(calls, code);
            let (report, made) = rig.run(0, &input, &recipe, "out.dzi").unwrap();
            assert!(made == expected, "after failing call {calls}");
            if !device.has_failed() {
                assert!(report.device_jpeg && calls > 60, "{calls}");
                break;
            }
            let is_told = report.warnings.iter().any(|warning| warning.topic == Topic::Device);
            assert_eq!(is_told, code == CL_DEVICE_NOT_AVAILABLE, "after failing call {calls}");
            calls += 1;
        }
    }
}

/// The test command runs this under Oclgrind as well. Each job gets new buffers of just its size.
#[test]
fn every_kernel_runs_on_a_tiny_picture_of_jpeg() {
    let rig = Rig::new(None, 1);
    let mut inputs = foreign_jpegs(43, 21);
    // This has data enough for two work-groups.
    inputs.push(foreign_jpegs(1500, 24).swap_remove(0));
    assert!(inputs[7].len() > 17 << 10);
    for (index, bytes) in inputs.iter().enumerate() {
        rig.backends[0].best_device().free_slots();
        let options = WriteOptions { quality: Some(80 + 15 * (index % 2) as u8), ..WriteOptions::default() };
        let steps = "crop:x=1,y=1,width=41,height=20";
        rig.check(&rig.put("in.jpg", bytes), &recipe(steps, options), "out.dzi", &format!("kind {index}"));
    }
}
