//! The values of the output options, as a job reads them.

use crate::base::error::{Error, Result};
use crate::codec::{Compression, Format, MetadataLevel, WriteOptions};
use crate::raster::Depth;

/// A field that is `None` or `false` has not been set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OutputSettings {
    pub depth: Option<Depth>,
    /// The samples stay as the input has them.
    pub as_stored: bool,
    pub dpi: Option<f64>,
    pub metadata: Option<MetadataLevel>,
    /// Another way to ask for [`MetadataLevel::None`]. Setting either option clears the other.
    pub strip: bool,
    /// Empty text leaves the input's as it is.
    pub copyright: String,
    pub creator: String,
    pub keep_dates: bool,
    pub dither: bool,
    /// A shrink may not start from a reduced copy of the input.
    pub exact: bool,
    /// Another way to ask for a format's lossless quality, which wins over any other.
    pub lossless: bool,
    /// The options that a format's writer reads.
    pub write: WriteOptions,
}

impl OutputSettings {
    /// Refuses options that contradict each other, or whose values are of no use to `format`.
    pub fn check(&self, format: Option<&Format>) -> Result<()> {
        let (write, is_tiff) = (&self.write, format.is_some_and(|format| format.extensions[0] == "tif"));
        let is_web_address =
            |url: &str| url.split_once("://").is_some_and(|(scheme, _)| matches!(scheme, "http" | "https"));
        let fault = if self.as_stored && (self.depth.is_some() || self.dither) {
            "samples that stay as stored can have no other depth, and no dither"
        } else if is_tiff && write.bilevel && write.compression == Some(Compression::Jpeg) {
            "JPEG compression has no depth 1; g4 is the one for black and white"
        } else if is_tiff && self.depth.is_some() && write.compression == Some(Compression::Group4) {
            "g4 compression is only for depth 1"
        } else if is_tiff && write.tile_size.is_some_and(|side| side % 16 != 0) {
            "the side of a TIFF's tiles must be a multiple of 16"
        } else if write.tile_size.is_some_and(|side| side % 2 != 0) {
            "the side of tiles must be even"
        } else if !write.base_url.is_empty()
            && (!is_web_address(&write.base_url) || write.base_url.contains([' ', '?', '#']))
        {
            "the base URL must be like https://example.org/iiif"
        } else {
            return Ok(());
        };
        Err(Error::usage(fault))
    }

    pub fn metadata_level(&self) -> MetadataLevel {
        if self.strip { MetadataLevel::None } else { self.metadata.unwrap_or(MetadataLevel::All) }
    }
}
