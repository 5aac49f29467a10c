//! The values of the output options, as a job reads them.

use crate::codec::WriteOptions;
use crate::raster::Depth;

/// A field that is `None` or `false` has not been set.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct OutputSettings {
    pub depth: Option<Depth>,
    pub dpi: Option<f64>,
    /// Drop EXIF, XMP and IPTC.
    pub strip: bool,
    /// The options that a format's writer reads.
    pub write: WriteOptions,
}
