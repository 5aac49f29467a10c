//! What a user may choose about an output's encoding.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Chroma {
    #[serde(rename = "444")]
    Full,
    #[serde(rename = "420")]
    Halved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Compression {
    None,
    Lzw,
    Deflate,
    Zstd,
    Jpeg,
}

/// A format ignores the options that are not its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WriteOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chroma: Option<Chroma>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compression: Option<Compression>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tiled: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pyramid: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bigtiff: bool,
}

impl WriteOptions {
    pub fn quality_or_default(&self) -> u8 {
        self.quality.unwrap_or(90).clamp(1, 100)
    }

    pub fn chroma_or_default(&self) -> Chroma {
        self.chroma.unwrap_or(if self.quality_or_default() >= 90 { Chroma::Full } else { Chroma::Halved })
    }

    pub fn compression_or_default(&self) -> Compression {
        self.compression.unwrap_or(Compression::Deflate)
    }
}
