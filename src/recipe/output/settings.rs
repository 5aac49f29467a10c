//! The values of the output options, as a job reads them.

use crate::codec::{MetadataLevel, WriteOptions};
use crate::raster::Depth;

/// A field that is `None` or `false` has not been set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OutputSettings {
    pub depth: Option<Depth>,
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
    pub fn metadata_level(&self) -> MetadataLevel {
        if self.strip { MetadataLevel::None } else { self.metadata.unwrap_or(MetadataLevel::All) }
    }
}
