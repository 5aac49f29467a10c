//! What a format declares about itself, and what its reader and writer must provide.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::as_stored::{AsStored, Decode};
use super::camera::Camera;
use super::io::input_file::InputFile;
use super::io::output_file::OutputFile;
use super::metadata::{Metadata, MetadataPart};
use super::options::WriteOptions;
use super::samples::model::SampleModel;
use super::samples::photometric::ColourModel;
use crate::base::error::{Error, Kind, Result};
use crate::base::geometry::{MAX_SIDE, Orientation, Size};
use crate::base::text::{bytes, grouped};
use crate::base::warning::{Topic, Warning};
use crate::raster::{Depth, Input, Layout, Shape, Sink, Source};
use crate::system::{MayHold, Workspace};

pub(super) fn first_frame_only() -> Warning {
    Warning::new(Topic::PartLeftOut, "only the first frame of the animation is used")
}

pub(crate) struct Format {
    pub name: &'static str,
    /// The extensions are in lower case, and the usual one is first.
    pub extensions: &'static [&'static str],
    /// Which kinds of file are read, for the manual.
    pub reads: &'static str,
    /// Whether memory stays within the budget at any size.
    pub streams: bool,
    pub(super) reader: Option<FormatReader>,
    pub(super) writer: Option<FormatWriter>,
}

pub(super) struct FormatReader {
    /// Judges a file by its first bytes.
    pub recognises: fn(&[u8]) -> bool,
    /// Reads the headers of a page, counted from 0.
    pub open: fn(&InputFile, usize) -> Result<PictureHeader>,
}

pub(super) struct FormatWriter {
    /// How many of the format's extensions, from the first, name what it writes. The rest are only read.
    pub written_extensions: usize,
    pub capabilities: fn(&WriteOptions) -> Capabilities,
    /// Whether it can store samples of this kind as they are.
    pub holds: fn(&SampleModel, &WriteOptions) -> bool,
    /// Whether it has GDAL's marks for holes and its notes on bands.
    pub suits_maps: bool,
    /// The parts of the metadata that the format has a place for.
    pub keeps: &'static [MetadataPart],
    /// The most bytes that EXIF or XMP may take.
    pub metadata_room: usize,
    pub folder: Option<SideFolder>,
    pub start: fn(WriteRequest) -> Result<Box<dyn Encoder>>,
}

impl FormatWriter {
    pub const fn new(
        capabilities: fn(&WriteOptions) -> Capabilities,
        start: fn(WriteRequest) -> Result<Box<dyn Encoder>>,
    ) -> Self {
        Self {
            written_extensions: usize::MAX,
            capabilities,
            holds: |_, _| false,
            suits_maps: false,
            keeps: &[],
            metadata_room: usize::MAX,
            folder: None,
            start,
        }
    }

    /// Whether a map's position goes into a file beside the output.
    pub fn takes_world_file(&self) -> bool {
        !self.keeps.contains(&MetadataPart::Geo) && self.folder.is_none()
    }
}

/// The folder in which a format keeps its pixels, as tiles.
pub(super) struct SideFolder {
    /// Where it is, given the output's path.
    pub path: fn(&Path) -> PathBuf,
    /// Set if the folder is the output itself: the name in it of the file that describes it.
    pub descriptor: Option<&'static str>,
    /// An old folder is replaced only if this accepts all that it holds.
    pub may_hold: MayHold,
    /// How many folders up from a tile it is.
    pub depth: usize,
    /// Whether the output at this path has every tile of a picture of this size.
    pub is_whole: fn(&Path, Size) -> bool,
}

/// What a format can store with given options.
pub(super) struct Capabilities {
    /// The depths are listed from the lowest up.
    pub depths: &'static [Depth],
    pub grey: bool,
    pub colour: bool,
    pub alpha: bool,
    /// Whether its samples are always linear light.
    pub is_linear: bool,
    pub lossy: bool,
    pub default_quality: u8,
    pub is_jpeg: bool,
    /// The quality at which a lossy format loses nothing, if it has one.
    pub lossless_quality: Option<u8>,
    pub largest: Size,
    /// The most bytes that the pixels may take, unpacked.
    pub max_bytes: usize,
    /// The file's size for each byte of a typical photograph. From 1 up, nothing is compressed.
    pub ratio: f64,
}

impl Capabilities {
    pub const PLAIN: Self = Self {
        depths: &[Depth::U8],
        grey: true,
        colour: true,
        alpha: true,
        is_linear: false,
        lossy: false,
        default_quality: 90,
        is_jpeg: false,
        lossless_quality: None,
        largest: Size::new(MAX_SIDE, MAX_SIDE),
        max_bytes: usize::MAX,
        ratio: 1.0,
    };
}

/// What a reader learns without decoding.
pub(super) struct PictureHeader {
    pub shape: Shape,
    /// Set where the format has an orientation of its own, which overrules EXIF's.
    pub orientation: Option<Orientation>,
    pub metadata: Metadata,
    pub pages: usize,
    pub other_page: Option<OtherPage>,
    /// Set for the kinds of file that do not stream although their format does.
    pub held_whole: bool,
    /// Set for a file that is lossless although its format is written lossy by default.
    pub lossless: bool,
    pub details: Vec<(&'static str, String)>,
    pub warnings: Vec<Warning>,
    pub levels: Vec<(Size, Arc<dyn Source>)>,
    pub has_wavelet_levels: bool,
    pub eighth: Option<Eighth>,
    pub decode: Decode,
    /// Set where `decode` is nothing but a model applied to stored samples.
    pub unconverted: Option<Unconverted>,
    pub as_stored: Option<AsStored>,
    pub infrared: Option<Infrared>,
    pub camera: Option<Arc<Camera>>,
    pub is_linear_scan: bool,
}

/// Reads the headers of another page of the same file, counted from 0.
pub(super) type OtherPage = Arc<dyn Fn(usize) -> Result<PictureHeader> + Send + Sync>;

/// Gives a way to decode the picture at an eighth of its size, if this file has one.
pub(super) type Eighth = Arc<dyn Fn() -> Option<Decode> + Send + Sync>;

/// A scan's infrared: a grey plane of the picture's size.
#[derive(Clone)]
pub(super) struct Infrared {
    pub depth: Depth,
    pub decode: Decode,
}

/// The channels before they are converted to grey or RGB, and what they mean.
#[derive(Clone)]
pub(super) struct Unconverted {
    pub model: Arc<ColourModel>,
    pub decode: Decode,
}

impl PictureHeader {
    pub fn new(shape: Shape, decode: impl Fn(&Workspace) -> Result<Input> + Send + Sync + 'static) -> Self {
        Self {
            shape,
            orientation: None,
            metadata: Metadata::default(),
            pages: 1,
            other_page: None,
            held_whole: false,
            lossless: false,
            details: Vec::new(),
            warnings: Vec::new(),
            levels: Vec::new(),
            has_wavelet_levels: false,
            eighth: None,
            decode: Arc::new(decode),
            unconverted: None,
            as_stored: None,
            infrared: None,
            camera: None,
            is_linear_scan: false,
        }
    }

    /// The header for a decoder that gives the channels that `model` takes.
    pub fn converting(
        model: Arc<ColourModel>,
        size: Size,
        decode: impl Fn(&Workspace) -> Result<Input> + Send + Sync + 'static,
    ) -> Self {
        Self::stretching(model, usize::MAX, size, decode)
    }

    /// The same, for samples that the decoder has stretched from `bits`.
    pub fn stretching(
        model: Arc<ColourModel>,
        bits: usize,
        size: Size,
        decode: impl Fn(&Workspace) -> Result<Input> + Send + Sync + 'static,
    ) -> Self {
        let (shape, decode) = (Shape { size, layout: model.layout() }, Arc::new(decode));
        let unconverted = Some(Unconverted { model: model.clone(), decode: decode.clone() });
        let as_stored = AsStored::behind(&model, bits, decode.clone());
        Self {
            unconverted,
            as_stored,
            ..Self::new(shape, move |workspace| Ok(model.apply(decode(workspace)?)))
        }
    }

    /// The header of a file whose pixels can be read at once, by position.
    pub fn of_source(shape: Shape, source: Arc<dyn Source>) -> Self {
        Self::new(shape, move |_| Ok(Input::Random(source.clone())))
    }
}

/// All that a writer is given. The shape and the metadata are ones that it can store.
pub(super) struct WriteRequest<'a> {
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

    pub fn written_extensions(&self) -> &'static [&'static str] {
        let count = self.writer.as_ref().map_or(0, |writer| writer.written_extensions);
        &self.extensions[..count.min(self.extensions.len())]
    }

    /// Whether it can store samples of this kind as they are.
    pub fn holds(&self, samples: &SampleModel, options: &WriteOptions) -> bool {
        self.writer.as_ref().is_some_and(|writer| (writer.holds)(samples, options))
    }

    pub fn is_linear(&self) -> bool {
        self.capabilities(&WriteOptions::default()).is_ok_and(|capabilities| capabilities.is_linear)
    }

    /// Whether it then has one bit for each pixel.
    pub fn is_bilevel(&self, options: &WriteOptions) -> bool {
        self.capabilities(options).is_ok_and(|capabilities| !capabilities.colour)
    }

    pub fn default_quality(&self) -> Option<u8> {
        Some(self.capabilities(&WriteOptions::default()).ok()?.default_quality)
    }

    /// Whether its data is then JPEG that is coded piece by piece, as a device can do.
    pub fn writes_baseline_jpeg(&self, options: &WriteOptions) -> bool {
        !options.progressive
            && options.special_samples().is_none()
            && self.capabilities(options).is_ok_and(|capabilities| capabilities.is_jpeg)
    }

    /// Whether `quality` applies with the default options.
    pub fn is_lossy(&self) -> bool {
        self.capabilities(&WriteOptions::default()).is_ok_and(|capabilities| capabilities.lossy)
    }

    /// The quality at which a lossy format loses nothing, if it has one.
    pub fn lossless_quality(&self) -> Option<u8> {
        self.capabilities(&WriteOptions::default()).ok()?.lossless_quality
    }

    /// The folder of the output `path` in which this format keeps its pixels, if it has one.
    pub fn side_folder(&self, path: &Path) -> Option<PathBuf> {
        Some((self.writer.as_ref()?.folder.as_ref()?.path)(path))
    }

    /// The depths that it can store, from the lowest up.
    pub fn depths(&self, options: &WriteOptions) -> &'static [Depth] {
        self.capabilities(options).map_or(&[], |capabilities| capabilities.depths)
    }

    /// The layout nearest to the wanted one that it can store, or the limit that the size passes.
    pub(super) fn fit(&self, wanted: Shape, options: &WriteOptions) -> Result<Layout> {
        let capabilities = self.capabilities(options)?;
        let enough = capabilities.depths.iter().find(|&&depth| depth >= wanted.layout.depth);
        let layout = Layout {
            depth: *enough.or(capabilities.depths.last()).expect("a format has a depth"),
            colours: wanted
                .layout
                .colours
                .clamp(if capabilities.grey { 1 } else { 3 }, if capabilities.colour { 3 } else { 1 }),
            alpha: wanted.layout.alpha && capabilities.alpha,
        };
        self.check_size(Shape { layout, ..wanted }, options).map(|()| layout)
    }

    pub fn check_size(&self, Shape { size, layout }: Shape, options: &WriteOptions) -> Result<()> {
        let (size, capabilities) = (size.within_limits()?, self.capabilities(options)?);
        let largest = capabilities.largest;
        let limit = if size.width > largest.width || size.height > largest.height {
            let which = if largest.width == largest.height { "a side" } else { "across" };
            format!("{} pixels {which}", grouped(largest.width))
        } else if (Shape { size, layout }).row_bytes().next_multiple_of(4) * size.height
            > capabilities.max_bytes
        {
            bytes(capabilities.max_bytes)
        } else {
            return Ok(());
        };
        Err(Error::new(
            Kind::TooLarge,
            format!(
                "{size} is past the limit of {limit} for this kind of {}; resize it, or save it as a tiled TIFF",
                self.name
            ),
        ))
    }

    /// The same, but alpha that only marks holes stays wherever the format has marks for them.
    pub fn fit_with_holes(
        &self,
        wanted: Shape,
        metadata: &Metadata,
        options: &WriteOptions,
    ) -> Result<Layout> {
        let stored = if self.is_bilevel(options) { wanted } else { self.stored_shape(wanted, metadata) };
        let layout = self.fit(stored, options)?;
        Ok(Layout { alpha: layout.alpha || stored != wanted, ..layout })
    }

    /// The shape in the file, which is without alpha if the format marks the holes in another way.
    pub fn stored_shape(&self, shape: Shape, metadata: &Metadata) -> Shape {
        let holds_maps = self.writer.as_ref().is_some_and(|writer| writer.suits_maps);
        let is_marked = holds_maps && metadata.holes.is_some_and(|holes| !holes.beside_alpha);
        Shape { layout: Layout { alpha: shape.layout.alpha && !is_marked, ..shape.layout }, ..shape }
    }

    /// A warning for the parts of the metadata that it has no room for.
    pub fn would_drop(&self, metadata: &Metadata) -> Vec<Warning> {
        let Some(writer) = &self.writer else { return Vec::new() };
        let mut kept = metadata.clone();
        let placed = kept.geo.take_if(|geo| writer.takes_world_file() && geo.to_ground().is_some());
        let mut warnings = kept.keep_only(writer.keeps, writer.metadata_room, self.name);
        if let Some(lost) = placed.map(|geo| geo.beyond_world_file()).filter(|lost| !lost.is_empty()) {
            let text = format!("{} gets a world file, which has no place for {}", self.name, lost.join("; "));
            warnings.push(Warning::new(Topic::Metadata, text));
        }
        if !writer.suits_maps && kept.geo.as_ref().is_some_and(|geo| !geo.gdal.is_empty()) {
            let text = format!("{} has no place for the bands' scales and GDAL's other metadata", self.name);
            warnings.push(Warning::new(Topic::Metadata, text));
        }
        if !(writer.capabilities)(&WriteOptions::default()).grey
            && kept.drop_unfit_profile(Layout::RGB8).is_some()
        {
            let text = format!("{} is always RGB, so the grey profile is dropped", self.name);
            warnings.push(Warning::new(Topic::Profile, text));
        }
        warnings
    }

    /// A warning for what it needs to be told, and has not been.
    pub fn warning(&self, options: &WriteOptions) -> Option<Warning> {
        let names_itself = self.writer.as_ref()?.folder.as_ref()?.descriptor.is_some();
        let text =
            format!("it has no base URL, so viewers will look for its tiles at {}", WriteOptions::LOCAL_URL);
        (names_itself && options.base_url.is_empty()).then(|| Warning::new(Topic::Metadata, text))
    }

    /// The file's size for each byte of a typical photograph. From 1 up, nothing is compressed.
    pub fn ratio(&self, options: &WriteOptions) -> Result<f64> {
        Ok(self.capabilities(options)?.ratio)
    }

    /// Roughly the size of the file, if the picture is a photograph.
    pub fn estimate_bytes(&self, shape: Shape, options: &WriteOptions) -> usize {
        self.ratio(options).map_or(0, |ratio| (shape.bytes() as f64 * ratio) as usize + 1024)
    }

    pub(super) fn writer(&self) -> Result<&FormatWriter> {
        self.writer
            .as_ref()
            .ok_or_else(|| Error::usage(format!("{} files are read but not written", self.name)))
    }

    pub(super) fn capabilities(&self, options: &WriteOptions) -> Result<Capabilities> {
        Ok((self.writer()?.capabilities)(options))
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
