//! What one input's headers say about its job: the output's extension and size, and the cost.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use super::items::Cost;
use super::scan::SourceFile;
use crate::base::error::{InFile, Result, contain_panic};
use crate::base::geometry::Size;
use crate::base::warning::Warning;
use crate::batch::records::file_fingerprint::FileStat;
use crate::batch::request::options::BatchOptions;
use crate::codec::{self, Format, Picture};

/// A format that does not stream holds the picture about this many times while it is coded.
const HELD_COPIES: usize = 3;

pub(super) struct Inspection {
    /// The state of the file that was inspected.
    stat: Option<FileStat>,
    /// Upright. `None` if the headers cannot be read.
    pub input_size: Option<Size>,
    /// When it was taken, or empty if it does not say. `None` if the headers cannot be read.
    pub captured: Option<String>,
    pub output_extension: OsString,
    /// An error if the job is sure to fail.
    pub estimate: Result<Estimate>,
    /// The output's bytes by a trial, once one has been made. `None` if that gave no answer.
    pub trial: OnceLock<Option<usize>>,
}

pub(super) struct Estimate {
    pub output_size: Size,
    pub cost: Cost,
    pub warnings: Vec<Warning>,
}

impl Inspection {
    pub fn of(source: &SourceFile, options: &BatchOptions) -> Self {
        let picture = source.stat.clone().and_then(|_| codec::open(&source.path, options.recipe.input.page));
        let opened = picture.as_ref().ok();
        let output_extension = output_extension(options, &source.path, opened.map(|picture| picture.format));
        let input_size = opened.map(|picture| picture.orientation.apply(picture.shape.size));
        let captured = opened.map(|picture| picture.capture_time().unwrap_or_default());
        let estimate = contain_panic(|| {
            let picture = picture?;
            Estimate::of(&picture, codec::writable_format(&output_extension)?, options)
        });
        let stat = source.stat.clone().ok();
        Self {
            stat,
            input_size,
            captured,
            output_extension,
            estimate: estimate.in_file(&source.path),
            trial: OnceLock::new(),
        }
    }

    /// Whether inspecting `source` again would find the same. An unreadable file is always tried again.
    pub fn is_current(&self, source: &SourceFile) -> bool {
        self.input_size.is_some() && self.stat.as_ref() == source.stat.as_ref().ok()
    }

    /// What `{width}` and `{height}` stand for: the output's size, or the nearest that is known.
    pub fn size_for_name(&self) -> Size {
        match &self.estimate {
            Ok(estimate) => estimate.output_size,
            Err(_) => self.input_size.unwrap_or_default(),
        }
    }
}

impl Estimate {
    fn of(picture: &Picture, format: &Format, options: &BatchOptions) -> Result<Self> {
        let description = options.job(picture).describe(format)?;
        let input = picture.shape;
        let output = description.shape;
        let held_input = if picture.streams { 0 } else { input.bytes() };
        let held_output = if format.streams { 0 } else { output.bytes() };
        let cost = Cost {
            pixels: input.size.area().max(output.size.area()),
            held_bytes: HELD_COPIES * (held_input + held_output),
            output_bytes: description.bytes,
        };
        Ok(Self { output_size: output.size, cost, warnings: description.warnings })
    }
}

/// `content` is the format that the input was found to have. Without it, the input's name is believed.
pub(super) fn output_extension(options: &BatchOptions, input: &Path, content: Option<&Format>) -> OsString {
    if let Some(chosen) = &options.format {
        return chosen.into();
    }
    let named = codec::output_format(input).ok();
    match content.or(named) {
        // The input's own spelling stays: `.JPEG` does not become `.jpg`.
        Some(format) if named == Some(format) => input.extension().unwrap_or_default().into(),
        Some(format) if format.can_write() => format.extensions[0].into(),
        _ => "tif".into(),
    }
}
