//! The last pass of a job: as JPEG data from the device where that can be, and otherwise as pixels.

use super::outline::Outline;
use crate::backend::{DeviceSink, JpegWork};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::codec::{Format, PictureOutput};
use crate::engine::{Engine, OnDevice};
use crate::plan::Pipeline;
use crate::raster::{Input, Sink};
use crate::system::Workspace;

/// Fills `file`, or if the device gives up on that, a new one from `create`.
pub(super) fn deliver(
    engine: &Engine,
    (pipeline, input): (&Pipeline, Input),
    mut file: PictureOutput,
    create: impl FnOnce() -> Result<PictureOutput>,
    (workspace, mut share): (&Workspace, f64),
) -> Result<PictureOutput> {
    let attempt = file
        .coded()
        .map(|sink| engine.stream_on_device(pipeline, &input, DeviceSink::Coded(sink), workspace, share));
    match attempt.unwrap_or(Ok(OnDevice::Unsuited))? {
        OnDevice::Done => return Ok(file),
        OnDevice::Unsuited => {}
        OnDevice::Abandoned { spent } => {
            drop(file);
            file = create()?;
            share -= spent;
        }
    }
    engine.stream(pipeline, input, &file, workspace, share)?;
    Ok(file)
}

/// The picture's input, if that can be had without decoding anything.
pub(super) fn idle_input(outline: &Outline, workspace: &Workspace) -> Option<Input> {
    // Cancelled from the start, so that a file that must be decoded to be opened is not.
    let idle = Workspace { control: Control::new(), ..workspace.share(2) };
    idle.control.cancel();
    outline.source.streams.then(|| outline.source.decode(&idle).ok())?
}

/// Foresees what a device would be given, for the choice of one.
pub(super) fn jpeg_work(
    outline: &Outline,
    pipeline: &Pipeline,
    format: &Format,
    workspace: &Workspace,
) -> JpegWork {
    if !format.writes_baseline_jpeg(&outline.options)
        || pipeline.stages.iter().any(|stage| stage.paste().is_some())
    {
        return JpegWork::Neither;
    }
    match idle_input(outline, workspace) {
        Some(Input::Random(source)) if source.coded().is_some() => JpegWork::Both,
        // Steps that measure leave a decoded copy, which can be read in any order.
        Some(Input::Sequential(_)) if outline.queries == 0 => JpegWork::Neither,
        _ => JpegWork::Output,
    }
}
