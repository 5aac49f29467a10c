//! The kinds of metadata, of which formats and users keep some.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MetadataPart {
    Profile,
    Resolution,
    Exif,
    Xmp,
    Iptc,
    Paths,
    Comments,
    NamedText,
    Geo,
}

impl MetadataPart {
    pub const ALL: &[Self] = &[
        Self::Profile,
        Self::Resolution,
        Self::Exif,
        Self::Xmp,
        Self::Iptc,
        Self::Paths,
        Self::Comments,
        Self::NamedText,
        Self::Geo,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "ICC profile",
            Self::Resolution => "resolution",
            Self::Exif => "EXIF",
            Self::Xmp => "XMP",
            Self::Iptc => "IPTC",
            Self::Paths => "paths",
            Self::Comments => "comments",
            Self::NamedText => "named text",
            Self::Geo => "GeoTIFF",
        }
    }
}

/// How much of what describes the picture an output keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MetadataLevel {
    All,
    NoLocation,
    /// Only the author and the rights.
    Copyright,
    None,
}
