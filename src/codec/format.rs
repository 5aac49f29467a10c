//! What a format declares about itself, and what its reader and writer must provide.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::append::OutputFile;
use super::file::InputFile;
use super::metadata::{Metadata, Part};
use super::options::WriteOptions;
use crate::base::error::{Error, Result};
use crate::base::geometry::{MAX_SIDE, Orientation, Size};
use crate::base::text::{bytes, grouped};
use crate::raster::{Depth, Input, Layout, Shape, Sink, Source};
use crate::system::Workspace;

pub(super) const FIRST_FRAME_ONLY: &str = "only the first frame of the animation is used";

pub(crate) struct Format {
    pub name: &'static str,
    /// In lower case, the usual one first.
    pub extensions: &'static [&'static str],
    /// Which kinds of file are read, for the manual.
    pub reads: &'static str,
    /// Whether memory stays within the budget at any size.
    pub streams: bool,
    pub(super) reader: Option<Reader>,
    pub(super) writer: Option<Writer>,
}

pub(super) struct Reader {
    /// Judges a file by its first bytes.
    pub recognises: fn(&[u8]) -> bool,
    /// Reads the headers of a page, counted from 0.
    pub open: fn(&InputFile, usize) -> Result<Header>,
}

pub(super) struct Writer {
    pub limits: fn(&WriteOptions) -> Limits,
    /// The parts of the metadata that the format has a place for.
    pub keeps: &'static [Part],
    /// The most bytes that EXIF or XMP may take.
    pub metadata_room: usize,
    /// Whether the pixels go in a folder beside the file.
    pub has_folder: bool,
    pub start: fn(Request) -> Result<Box<dyn Encoder>>,
}

impl Writer {
    pub const fn new(
        limits: fn(&WriteOptions) -> Limits,
        start: fn(Request) -> Result<Box<dyn Encoder>>,
    ) -> Self {
        Self { limits, keeps: &[], metadata_room: usize::MAX, has_folder: false, start }
    }
}

/// What a format can store with given options.
pub(super) struct Limits {
    /// From the lowest up.
    pub depths: &'static [Depth],
    pub grey: bool,
    pub alpha: bool,
    pub lossy: bool,
    pub largest: Size,
    /// The most bytes that the pixels may take, unpacked.
    pub max_bytes: usize,
    /// The file's size for each byte of a typical photograph.
    pub ratio: f64,
}

impl Limits {
    pub const PLAIN: Self = Self {
        depths: &[Depth::U8],
        grey: true,
        alpha: true,
        lossy: false,
        largest: Size::new(MAX_SIDE, MAX_SIDE),
        max_bytes: usize::MAX,
        ratio: 1.0,
    };
}

/// What a reader learns without decoding.
pub(super) struct Header {
    pub shape: Shape,
    /// Set where the format has an orientation of its own, which overrules EXIF's.
    pub orientation: Option<Orientation>,
    pub metadata: Metadata,
    pub pages: usize,
    /// Set for the kinds of file that do not stream although their format does.
    pub held_whole: bool,
    pub details: Vec<(&'static str, String)>,
    pub warnings: Vec<String>,
    pub levels: Vec<(Size, Arc<dyn Source>)>,
    pub decode: Decode,
}

pub(super) type Decode = Box<dyn Fn(&Workspace) -> Result<Input> + Send + Sync>;

impl Header {
    pub fn new(shape: Shape, decode: impl Fn(&Workspace) -> Result<Input> + Send + Sync + 'static) -> Self {
        Self {
            shape,
            orientation: None,
            metadata: Metadata::default(),
            pages: 1,
            held_whole: false,
            details: Vec::new(),
            warnings: Vec::new(),
            levels: Vec::new(),
            decode: Box::new(decode),
        }
    }

    /// For a file whose pixels can be read at once, by position.
    pub fn of_source(shape: Shape, source: Arc<dyn Source>) -> Self {
        Self::new(shape, move |_| Ok(Input::Random(source.clone())))
    }
}

/// All that a writer is given. The shape and the metadata are ones that it can store.
pub(super) struct Request<'a> {
    pub file: OutputFile,
    /// The name that the output will take.
    pub path: &'a Path,
    /// An empty folder, for a format that has one.
    pub folder: Option<&'a Path>,
    pub shape: Shape,
    pub metadata: Metadata,
    pub options: &'a WriteOptions,
    pub workspace: &'a Workspace,
}

pub(super) trait Encoder: Sink + Send {
    /// Completes the file, once every band has been written.
    fn finish(self: Box<Self>) -> Result<()>;
}

impl Format {
    pub fn can_read(&self) -> bool {
        self.reader.is_some()
    }

    pub fn can_write(&self) -> bool {
        self.writer.is_some()
    }

    /// Whether `quality` applies with the default options.
    pub fn is_lossy(&self) -> bool {
        self.limits(&WriteOptions::default()).is_ok_and(|limits| limits.lossy)
    }

    /// The depths that it can store, from the lowest up.
    pub fn depths(&self, options: &WriteOptions) -> &'static [Depth] {
        self.limits(options).map_or(&[], |limits| limits.depths)
    }

    /// The layout nearest to the wanted one that it can store, or the limit that the size passes.
    pub fn fit(&self, wanted: Shape, options: &WriteOptions) -> Result<Layout> {
        let limits = self.limits(options)?;
        let enough = limits.depths.iter().find(|&&depth| depth >= wanted.layout.depth);
        let layout = Layout {
            depth: *enough.or(limits.depths.last()).expect("a format has a depth"),
            colours: if limits.grey { wanted.layout.colours } else { 3 },
            alpha: wanted.layout.alpha && limits.alpha,
        };
        let (size, largest) = (wanted.size.within_limits()?, limits.largest);
        let limit = if size.width > largest.width || size.height > largest.height {
            let which = if largest.width == largest.height { "a side" } else { "across" };
            format!("{} pixels {which}", grouped(largest.width))
        } else if (Shape { size, layout }).row_bytes().next_multiple_of(4) * size.height > limits.max_bytes {
            bytes(limits.max_bytes)
        } else {
            return Ok(layout);
        };
        Err(Error::failed(format!(
            "{size} is past the limit of {limit} for this kind of {}; resize it, or save it as a tiled TIFF",
            self.name
        )))
    }

    /// A warning for the parts of the metadata that it has no room for.
    pub fn would_drop(&self, metadata: &Metadata) -> Vec<String> {
        let Some(writer) = &self.writer else { return Vec::new() };
        let mut kept = metadata.clone();
        let mut warnings = kept.keep_only(writer.keeps, writer.metadata_room, self.name);
        if !(writer.limits)(&WriteOptions::default()).grey && kept.drop_unfit_profile(Layout::RGB8).is_some()
        {
            warnings.push(format!("{} is always RGB, so the grey profile is dropped", self.name));
        }
        warnings
    }

    /// Roughly the size of the file, if the picture is a photograph.
    pub fn estimate_bytes(&self, shape: Shape, options: &WriteOptions) -> usize {
        self.limits(options).map_or(0, |limits| (shape.bytes() as f64 * limits.ratio) as usize + 1024)
    }

    pub(super) fn writer(&self) -> Result<&Writer> {
        self.writer
            .as_ref()
            .ok_or_else(|| Error::usage(format!("{} files are read but not written", self.name)))
    }

    pub(super) fn limits(&self, options: &WriteOptions) -> Result<Limits> {
        Ok((self.writer()?.limits)(options))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

#[cfg(not(all(feature = "avif", feature = "heic", feature = "jxl")))]
pub(super) fn left_out(feature: &str) -> Error {
    Error::failed(format!(
        "this build has no decoder for it; build Tilewright with the feature \"{feature}\""
    ))
}

/// Refuses to start on what cannot stream and would not fit in the machine's memory.
pub(super) fn check_room(needed: usize) -> Result<()> {
    // Asking the system takes longer than decoding a small picture.
    if needed < 128 << 20 {
        return Ok(());
    }
    let room = crate::system::total_memory() / 4 * 3;
    if needed <= room {
        return Ok(());
    }
    Err(Error::failed(format!(
        "this kind of file is held whole, which needs about {} of memory, past this machine's limit of {}",
        bytes(needed),
        bytes(room)
    )))
}
