//! The output options that a format's writer reads. Their names and help are in `recipe::output`.

use std::sync::Arc;

use super::samples::model::SampleModel;
use super::samples::separation::Separation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Chroma {
    /// 4:4:4.
    Full,
    /// 4:2:0.
    Halved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Compression {
    None,
    Lzw,
    Deflate,
    Zstd,
    Jpeg,
    Group4,
}

/// A format ignores the options that are not its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct WriteOptions {
    pub quality: Option<u8>,
    pub chroma: Option<Chroma>,
    pub compression: Option<Compression>,
    pub progressive: bool,
    pub tiled: bool,
    pub pyramid: bool,
    pub bigtiff: bool,
    pub cog: bool,
    pub tile_size: Option<usize>,
    /// One bit for each pixel, which is white from half way up.
    pub bilevel: bool,
    /// Where a folder of tiles will be on the web. It is empty if that is not known.
    pub base_url: String,
    /// A job sets this if the pixels that it writes are samples of this kind, and not grey or RGB.
    pub samples: Option<Arc<SampleModel>>,
    /// A job sets this if the pixels that it writes are Lab, for the output to turn into inks.
    pub separation: Option<Separation>,
}

impl WriteOptions {
    /// What stands in for a missing base URL: where `python3 -m http.server` serves a folder.
    pub const LOCAL_URL: &str = "http://localhost:8000";

    pub fn is_bilevel(&self) -> bool {
        self.bilevel || self.compression == Some(Compression::Group4)
    }

    pub fn has_pyramid(&self) -> bool {
        self.pyramid || self.cog
    }

    pub fn is_tiled(&self) -> bool {
        self.tiled || self.has_pyramid() || self.tile_size.is_some()
    }

    /// The kind of samples that go into the file, unless they are grey or RGB.
    pub fn special_samples(&self) -> Option<Arc<SampleModel>> {
        self.separation.as_ref().map(|inks| Arc::new(inks.model())).or_else(|| self.samples.clone())
    }

    pub fn quality_or_default(&self) -> u8 {
        self.quality.unwrap_or(90).clamp(1, 100)
    }

    pub fn chroma_or_default(&self) -> Chroma {
        self.chroma.unwrap_or(if self.quality_or_default() >= 90 { Chroma::Full } else { Chroma::Halved })
    }

    pub fn compression_or_default(&self) -> Compression {
        let is_bilevel = self.samples.as_ref().map_or(self.bilevel, |samples| samples.is_bilevel());
        self.compression.unwrap_or(if is_bilevel { Compression::Group4 } else { Compression::Deflate })
    }
}
