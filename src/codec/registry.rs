//! The one table of formats, which drives detection, file dialogs, help and the manual.

use std::ffi::OsStr;
use std::path::Path;

use super::format::Format;
use super::formats::{
    bmp, deepzoom, exr, gif, heif, iiif, jpeg, jpeg2000, jxl, png, pnm, psd, qoi, radiance, raw, tga, tiff,
    webp,
};
use crate::base::error::{Error, InFile, Result};

/// Detection tries them in this order. TGA, which has no signature, comes last.
pub(crate) static FORMATS: &[&Format] = &[
    &tiff::FORMAT,
    &jpeg::FORMAT,
    &png::FORMAT,
    &psd::FORMAT,
    &webp::FORMAT,
    &jpeg2000::FORMAT,
    &exr::FORMAT,
    &radiance::FORMAT,
    &deepzoom::FORMAT,
    &iiif::FORMAT,
    &bmp::FORMAT,
    &pnm::PNM,
    &pnm::PAM,
    &pnm::PFM,
    &heif::AVIF,
    &heif::HEIC,
    &jxl::FORMAT,
    &raw::FORMAT,
    &gif::FORMAT,
    &qoi::FORMAT,
    &tga::FORMAT,
];

/// The format of a file that starts with these bytes.
pub(crate) fn recognise(head: &[u8]) -> Option<&'static Format> {
    FORMATS
        .iter()
        .copied()
        .find(|format| format.reader.as_ref().is_some_and(|reader| (reader.recognises)(head)))
}

/// The format that an output's extension asks for.
pub(crate) fn output_format(path: &Path) -> Result<&'static Format> {
    writable_format(path.extension().unwrap_or_default()).in_file(path)
}

/// The format that has this extension, in any letter case.
pub(crate) fn writable_format(extension: impl AsRef<OsStr>) -> Result<&'static Format> {
    let extension = extension.as_ref().to_string_lossy().to_lowercase();
    let problem = match FORMATS.iter().find(|format| format.extensions.contains(&extension.as_str())) {
        Some(format) if format.written_extensions().contains(&extension.as_str()) => return Ok(format),
        Some(format) => format!("{} (.{extension}) is read but not written", format.name),
        None if extension.is_empty() => "the name has no extension to choose a format by".into(),
        None => format!("no format has the extension \".{extension}\""),
    };
    let choices: Vec<_> =
        FORMATS.iter().filter(|each| each.can_write()).map(|each| each.extensions[0]).collect();
    Err(Error::usage(format!("{problem}; choose from {}", choices.join(", "))))
}

/// The format in which an output's pixels are coded: its own, unless it is a folder of tiles.
pub(crate) fn format_of_tiles(format: &Format) -> &Format {
    if format.side_folder(Path::new("")).is_some() { &jpeg::FORMAT } else { format }
}

/// The extension for an output that keeps its input's format, or TIFF's if that is only read. `content` is
/// the format that the input was found to have. Without it, the input's name is believed.
pub(crate) fn kept_extension(input: &Path, content: Option<&Format>) -> std::ffi::OsString {
    let named = output_format(input).ok();
    match content.or(named) {
        // The input's own spelling stays: `.JPEG` does not become `.jpg`.
        Some(format) if named == Some(format) => input.extension().unwrap_or_default().into(),
        Some(format) if format.can_write() => format.extensions[0].into(),
        _ => "tif".into(),
    }
}
