//! The output options that a format's writer reads. Their names and help are in `recipe::output`.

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
