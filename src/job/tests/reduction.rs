//! A strong shrink starts from a reduced copy, but only where that does not show.

use std::path::Path;
use std::sync::Arc;

use super::support::*;
use crate::base::geometry::Size;
use crate::base::trace::{Phase, Trace};
use crate::codec::{Compression, WriteOptions};
use crate::raster::{Layout, Pixels};
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::testing::files::read;
use crate::testing::steps::{parse, picture, values};

const SIZE: Size = Size::new(2603, 1905);

fn hills() -> Arc<Pixels> {
    picture(SIZE, Layout::RGB8, |x, y, c| {
        0.5 + 0.4 * (x as f64 / 29.0 + c as f64).sin() * (y as f64 / 37.0).cos()
    })
}

/// Its period is a little more than a block, so that means of 8 pixels, or of 4, beat with it.
fn screen() -> Arc<Pixels> {
    picture(SIZE, Layout::RGB8, |x, _, _| f64::from((x as f64 / 8.2).fract() < 0.25))
}

/// The result, and the share of the picture's area that the job's last pass read.
fn shrunk(input: &Path, steps: &str, exact: bool) -> (Vec<f64>, f64) {
    let mut recipe = Recipe { steps: parse(steps), ..Recipe::default() };
    recipe.output.exact = exact;
    let (output, trace) = (input.with_file_name("out.png"), Arc::new(Trace::default()));
    let mut resources = on_cpu(Workspace::default());
    resources.trace = Some(trace.clone());
    run(input, &recipe, &output, &resources);
    assert!((resources.workspace.control.progress() - 1.0).abs() < 1e-6);
    let decoded: usize =
        trace.spans().iter().filter(|span| span.phase == Phase::Decode).map(|span| span.rect.area()).sum();
    (values(&read(&output)), decoded as f64 / SIZE.area() as f64)
}

fn inputs(folder: &Path, pixels: fn() -> Arc<Pixels>) -> [std::path::PathBuf; 2] {
    let pyramid = WriteOptions { pyramid: true, compression: Some(Compression::None), ..Default::default() };
    [saved(folder, "in.jpg", pixels(), &Default::default()), saved(folder, "in.tif", pixels(), &pyramid)]
}

#[test]
fn a_shrink_after_crops_and_turns_reads_little_and_stays_close() {
    let folder = tempfile::tempdir().unwrap();
    for input in inputs(folder.path(), hills) {
        for steps in [
            "resize:width=150",
            "crop:x=13,y=21,width=2500,height=1801|rotate:90|resize:width=99|sharpen:0.6",
        ] {
            let ((quick, share), (exact, whole)) =
                (shrunk(&input, steps, false), shrunk(&input, steps, true));
            assert!(share < 0.1 && whole > 0.85, "{input:?} {steps}: {share} {whole}");
            let mean = quick.iter().zip(&exact).map(|(a, b)| (a - b).abs()).sum::<f64>() / exact.len() as f64;
            assert!(mean < 0.5 / 255.0, "{input:?} {steps}: {}", mean * 255.0);
        }
    }
}

#[test]
fn a_fine_screen_gets_no_moire() {
    let folder = tempfile::tempdir().unwrap();
    for input in inputs(folder.path(), screen) {
        let [(quick, _), (exact, _)] = [false, true].map(|exact| shrunk(&input, "resize:width=150", exact));
        let mean = quick.iter().zip(&exact).map(|(a, b)| (a - b).abs()).sum::<f64>() / exact.len() as f64;
        assert!(mean < 1.5 / 255.0, "{input:?}: {}", mean * 255.0);
    }
}

#[test]
fn other_recipes_read_every_pixel() {
    let folder = tempfile::tempdir().unwrap();
    let [_, input] = inputs(folder.path(), hills);
    for steps in [
        "exposure:1|resize:width=150",
        "resize:width=150,light=linear",
        "resize:width=150|auto-levels",
        "resize:width=1100",
    ] {
        assert!(shrunk(&input, steps, false).1 > 0.99, "{steps}");
    }
}
