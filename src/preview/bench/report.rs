//! Opens a sample, and times its sliders and its local edits.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;
use tempfile::TempDir;

use super::local::{self, ExportTimes, ToolTimes};
use super::watched::{Watched, median, milliseconds};
use crate::base::error::{Error, InFile, Kind, Result};
use crate::base::geometry::Size;
use crate::demo::sample;
use crate::job::Resources;
use crate::preview::device::Device;
use crate::preview::document::Document;
use crate::preview::frame::{Frame, Request, TilePixels};
use crate::preview::scene::{Look, Show};
use crate::preview::viewport::Viewport;
use crate::recipe::Recipe;
use crate::system::Workspace;

const SCREEN: [f64; 2] = [1920.0, 1080.0];
const MOVES: usize = 15;

/// A step whose number is moved.
#[derive(Clone, Copy)]
struct SliderCase {
    name: &'static str,
    /// The steps as they are typed, with `#` for the number.
    steps: &'static str,
    start: f64,
    change: f64,
}

/// An amount that is moved up from a fifth.
const fn amount(name: &'static str, steps: &'static str) -> SliderCase {
    SliderCase { name, steps, start: 0.2, change: 0.03 }
}

const SLIDERS: &[SliderCase] = &[
    SliderCase { name: "exposure", steps: "exposure:#", start: 0.1, change: 0.05 },
    SliderCase { name: "saturation", steps: "saturation:#", start: 1.1, change: 0.03 },
    SliderCase { name: "sharpen", steps: "sharpen:sigma=1.2,amount=#", start: 0.5, change: 0.1 },
    SliderCase { name: "blur", steps: "blur:#", start: 3.0, change: 0.25 },
    SliderCase {
        name: "masked exposure",
        steps: "exposure:# mask:gradient,from=0/0,to=100%/100%",
        start: 0.1,
        change: 0.05,
    },
    SliderCase { name: "exposure after denoise", steps: "denoise exposure:#", start: 0.1, change: 0.05 },
    SliderCase { name: "saturation after denoise", steps: "denoise saturation:#", start: 1.1, change: 0.03 },
    amount("shadows-highlights", "shadows-highlights:#,highlights=-0.4"),
    amount("clarity", "clarity:#,texture=0.3"),
    amount("dehaze", "dehaze:#"),
    amount("vibrance", "vibrance:#"),
    amount("colour-mixer", "colour-mixer:blue=#"),
    amount("colour-grade", "colour-grade:shadows=0.4/0.5/0.6,balance=#"),
    amount("black-white", "black-white:#"),
    amount("vignette", "vignette:-#"),
    amount("grain", "grain:#"),
    amount("reduce-noise", "reduce-noise:#"),
    amount("negative", "negative:exposure=#"),
    amount("lens", "lens:#,red=0.3,vignetting=0.3"),
    amount("perspective", "perspective:#"),
    amount("pad", "pad:#%"),
    amount("watermark", "watermark:Sample,opacity=#"),
];

#[derive(Debug, Serialize)]
pub(crate) struct PreviewTimes {
    pub device: String,
    pub width: usize,
    pub height: usize,
    #[serde(flatten)]
    pub opening: OpeningTimes,
    pub sliders: Vec<SliderReport>,
    pub tools: Vec<ToolTimes>,
    pub local_export: ExportTimes,
}

/// From opening the file.
#[derive(Debug, Serialize)]
pub(crate) struct OpeningTimes {
    pub first_pixels_ms: f64,
    pub loaded_ms: f64,
}

/// Medians over the moves.
#[derive(Debug, Serialize)]
pub(crate) struct SliderReport {
    pub step: &'static str,
    /// `fit` or `100%`.
    pub view: &'static str,
    /// Until the whole view shows the change, perhaps as a draft.
    pub shown_ms: f64,
    /// Until it is at full detail.
    pub sharp_ms: f64,
}

/// Paints the sample into a folder under `scratch`, which goes when it is dropped.
pub(crate) fn temporary_sample(size: Size, scratch: &Path) -> Result<(TempDir, PathBuf)> {
    let folder =
        std::fs::create_dir_all(scratch).and_then(|()| tempfile::tempdir_in(scratch)).in_file(scratch)?;
    let path = folder.path().join("sample.tif");
    sample::write(&path, size, false, &Workspace { scratch: scratch.into(), ..Workspace::default() })?;
    Ok((folder, path))
}

/// Shows a picture whole, with no steps.
fn open(
    picture: &Path,
    watched: &Watched,
    device: Arc<Device>,
    scratch: &Path,
) -> Result<(Request, Arc<Frame<TilePixels>>, OpeningTimes)> {
    let opened = Instant::now();
    let request = Request {
        monitor: None,
        document: Document::open(picture, Default::default(), scratch)?,
        look: Look { steps: Vec::new(), show: Show::Result },
        viewport: Viewport::fitted(SCREEN),
        compare: false,
        overlays: Vec::new(),
        device,
    };
    let (first, frame) = watched.show(&request)?;
    let times = OpeningTimes {
        first_pixels_ms: milliseconds(first - opened),
        loaded_ms: milliseconds(opened.elapsed()),
    };
    Ok((request, frame, times))
}

pub(crate) fn time_opening(picture: &Path, resources: &Resources) -> Result<OpeningTimes> {
    let device = Device::open(&resources.backends, resources.device)?;
    Ok(open(picture, &Watched::start()?, device, &resources.workspace.scratch)?.2)
}

/// Opens a sample of this size, and edits it.
pub(crate) fn bench(size: Size, resources: &Resources) -> Result<PreviewTimes> {
    let scratch = &resources.workspace.scratch;
    let (_folder, picture) = temporary_sample(size, scratch)?;

    let watched = Watched::start()?;
    // A window opens its device as it starts, and previews on the CPU until that is done.
    let device = Device::open(&resources.backends, resources.device)?;
    let (mut request, frame, opening) = open(&picture, &watched, device, scratch)?;
    let size = frame.scene.shape.size;
    let mut report = PreviewTimes {
        device: request.device.backend.name(),
        width: size.width,
        height: size.height,
        opening,
        sliders: Vec::new(),
        tools: Vec::new(),
        local_export: ExportTimes::default(),
    };
    for view in ["fit", "100%"] {
        if view == "100%" {
            request.viewport.set_zoom(size, 1.0);
        }
        for SliderCase { name, steps, start, change } in SLIDERS.iter().copied() {
            let (mut shown, mut sharp) = (Vec::new(), Vec::new());
            for count in 0..MOVES {
                let mut recipe = Recipe::default();
                for typed in steps.replace('#', &(start + change * count as f64).to_string()).split(' ') {
                    recipe.push_typed(typed, Path::new(""))?;
                }
                request.look.steps = recipe.steps;
                let moved = Instant::now();
                shown.push(watched.show(&request)?.0 - moved);
                sharp.push(moved.elapsed());
            }
            let [shown_ms, sharp_ms] = [shown, sharp].map(median);
            report.sliders.push(SliderReport { step: name, view, shown_ms, sharp_ms });
        }
        report.tools.push(local::time_tools(&watched, &request, view)?);
    }
    report.local_export = local::time_exports(&frame.scene, resources)?;
    request.device.trouble().map_or(Ok(report), |trouble| Err(Error::new(Kind::Device, trouble)))
}
