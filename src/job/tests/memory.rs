//! Whole jobs keep within their budget, by a count of what they really allocate.

use std::process::Command;

use peak_alloc::PeakAlloc;

use super::support::*;
use crate::base::geometry::Size;
use crate::codec::{Compression, WriteOptions};
use crate::raster::{Depth, Layout};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::steps::{parse, picture, random_steps};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Set in the process that runs this test alone, where no other test's allocations are counted.
const ALONE: &str = "TILEWRIGHT_TEST_ALONE";
const JOBS: usize = 30;

#[test]
fn random_jobs_keep_within_their_budget() {
    if std::env::var_os(ALONE).is_none() {
        let name = "job::tests::memory::random_jobs_keep_within_their_budget";
        let mut child = Command::new(std::env::current_exe().unwrap());
        // Enough of rayon's threads for any job's share to be real.
        let output = child
            .args(["--exact", name, "--nocapture"])
            .env(ALONE, "1")
            .env("RAYON_NUM_THREADS", "16")
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && printed.matches("of its budget").count() == JOBS, "{printed}");
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let tiled = WriteOptions { tiled: true, ..WriteOptions::default() };
    // Each is larger than the smallest budget even as it is stored, and several times so as floats.
    let inputs = [
        ("square.png", Size::new(1700, 1500), Layout::new(Depth::U16, 3), WriteOptions::default()),
        ("tall.tif", Size::new(300, 12_000), Layout::new(Depth::U8, 4), WriteOptions::default()),
        ("wide.tif", Size::new(24_000, 270), Layout::new(Depth::U16, 1), tiled),
    ];
    let inputs = inputs.map(|(name, size, layout, options)| {
        saved(
            folder.path(),
            name,
            picture(size, layout, |x, y, c| ((x / 5 + y / 3 + c) % 16) as f64 / 15.0),
            &options,
        )
    });

    let mut random = fastrand::Rng::with_seed(9);
    let known = ["sharpen:100", "rotate:90|resize:width=256", "rotate:0.5", "resize:scale=0.06|blur:300"];
    for job in 0..JOBS {
        let steps = known.get(job / 3).map_or_else(|| random_steps(&mut random, 3), |&steps| steps.into());
        let (input, memory, threads) = (&inputs[job % 3], random.usize(12..32) << 20, random.usize(1..=16));
        let mut recipe = Recipe { steps: parse(&steps), ..Recipe::default() };
        recipe.output.write.compression = Some(Compression::None);
        let mut resources =
            on_cpu(Workspace { memory, scratch: folder.path().into(), ..Workspace::default() });
        resources.threads = threads;

        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        run(input, &recipe, &folder.path().join("out.tif"), &resources);
        let share = (HEAP.peak_usage() - before) as f64 / memory as f64;
        println!("{share:.2} of its budget of {} MiB: {input:?} on {threads} threads, {steps}", memory >> 20);
        assert!(share <= 1.0);
    }
}
