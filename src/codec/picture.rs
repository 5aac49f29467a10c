//! An opened input: what its headers say, and the way to its pixels.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::as_stored::{AsStored, Decode};
use super::camera::Camera;
use super::format::{Eighth, Format, Infrared, OtherPage, PictureHeader, Unconverted};
use super::formats::raw;
use super::io::bytes::Bytes;
use super::io::input_file::InputFile;
use super::metadata::ifd::tag;
use super::metadata::{Holes, Metadata};
use super::registry::recognise;
use super::rendering::Rendering;
use super::samples::model::{Meaning, SampleModel};
use super::sidecars;
use crate::base::error::{Error, Hint, InFile, Kind, Result, contain_panic};
use crate::base::geometry::{Orientation, Rect, Size};
use crate::base::warning::{Topic, Warning};
use crate::raster::coded::CodedSource;
use crate::raster::{AlphaKind, Depth, Input, Layout, RowReader, Shape, Source};
use crate::system::Workspace;

/// EXIF's tag for when a picture was taken.
const DATE_TIME_ORIGINAL: u16 = 36867;

/// An input picture, which holds its file open.
#[derive(Clone)]
pub(crate) struct Picture {
    pub path: PathBuf,
    pub format: &'static Format,
    /// The shape as decoded: palettes expanded and inks converted, but not yet set upright.
    pub shape: Shape,
    /// The turn that sets the picture upright. In `metadata` the orientation is reset already.
    pub orientation: Orientation,
    pub metadata: Metadata,
    pub pages: usize,
    /// Whether decoding stays within the memory budget.
    pub streams: bool,
    /// Whether the file is lossless although its format is written lossy by default.
    pub lossless: bool,
    /// How the file is encoded, as names and values for people to read.
    pub details: Vec<(&'static str, String)>,
    pub warnings: Vec<Warning>,
    /// A raw file's pixels are its camera's own colours, which have yet to be developed into its profile.
    pub camera: Option<Arc<Camera>>,
    /// Whether its profile was inferred from the scanner's software, and is not in the file.
    pub is_linear_scan: bool,
    /// Whether each sample of a smaller level is centred on the first pixel of its square, and not on the middle.
    pub has_wavelet_levels: bool,
    origin: Arc<OpenFile>,
    levels: Vec<(Size, Arc<dyn Source>)>,
    eighth: Option<Eighth>,
    decode: Decode,
    unconverted: Option<Unconverted>,
    as_stored: Option<AsStored>,
    other_page: Option<OtherPage>,
    infrared: Option<Infrared>,
}

/// Reads the headers of a file, or of one of its pages, counted from 1.
pub(crate) fn open(path: &Path, page: Option<usize>) -> Result<Picture> {
    contain_panic(|| read_headers(path, page)).in_file(path)
}

/// Whether a file's content is a picture, be it a camera raw one that cannot be read.
pub(crate) fn is_picture(path: &Path) -> bool {
    open(path, None).err().is_none_or(|error| error.kind == Kind::CameraRaw)
}

fn read_headers(path: &Path, page: Option<usize>) -> Result<Picture> {
    let file = InputFile::open(path)?;
    let head = file.bytes_at(0, file.length().min(64))?;
    if head.is_empty() {
        return Err(Error::new(Kind::Unrecognised, "the file is empty"));
    }
    let Some(mut format) = raw::recognises(&head, path).then_some(&raw::FORMAT).or_else(|| recognise(&head))
    else {
        return Err(Error::new(
            Kind::Unrecognised,
            "this is not a picture in any format that Tilewright reads",
        ));
    };

    let open_as = |format: &Format| {
        (format.reader.as_ref().expect("it was recognised").open)(&file, page.unwrap_or(1).saturating_sub(1))
    };
    let header = match open_as(format) {
        // Only its tags tell a raw file that is named like a TIFF.
        Err(error) if error.kind == Kind::CameraRaw && *format != raw::FORMAT => {
            format = &raw::FORMAT;
            open_as(format)?
        }
        header => header?,
    };
    from_header(header, format, Arc::new(OpenFile { file, path: path.to_owned() }), page)
}

fn from_header(
    mut header: PictureHeader,
    format: &'static Format,
    origin: Arc<OpenFile>,
    page: Option<usize>,
) -> Result<Picture> {
    let path = &origin.path.clone();
    header.shape.size.within_limits()?;
    match (page, header.pages) {
        (Some(page), pages) if page == 0 || page > pages => {
            return Err(Error::new(
                Kind::Unsuitable,
                format!("there is no page {page}; the last one is {pages}"),
            ));
        }
        (None, pages @ 2..) => {
            let text = format!("only the first of {pages} pages is used");
            header.warnings.push(Warning::new(Topic::PartLeftOut, text).with_hint(Hint::ChoosePage));
        }
        _ => {}
    }
    header.warnings.extend(header.metadata.drop_unfit_profile(header.shape.layout));
    header.warnings.extend(sidecars::read(path, &mut header.metadata));
    let noted = header.metadata.take_orientation();
    Ok(Picture {
        path: path.to_owned(),
        format,
        shape: header.shape,
        orientation: header.orientation.unwrap_or(Orientation::from_exif(noted)),
        metadata: header.metadata,
        pages: header.pages,
        streams: format.streams && !header.held_whole,
        lossless: header.lossless,
        details: header.details,
        warnings: header.warnings,
        origin,
        levels: header.levels,
        has_wavelet_levels: header.has_wavelet_levels,
        eighth: header.eighth,
        decode: header.decode,
        unconverted: header.unconverted,
        as_stored: header.as_stored,
        other_page: header.other_page,
        infrared: header.infrared,
        camera: header.camera,
        is_linear_scan: header.is_linear_scan,
    })
}

impl Picture {
    /// Starts a reading of the pixels, independent of any other. Files that cannot be read in order
    /// are decoded here, which takes a while.
    pub fn decode(&self, workspace: &Workspace) -> Result<Input> {
        let origin = self.origin.clone();
        Ok(match origin.guard(|| (self.decode)(workspace))? {
            Input::Random(inner) => Input::Random(Arc::new(Guarded { inner, origin })),
            Input::Sequential(inner) => Input::Sequential(Box::new(Guarded { inner, origin })),
        })
    }

    /// For inks and Lab, the same picture as floats of linear sRGB, which hold the colours that sRGB clips.
    pub fn unclipped(&self, rendering: Rendering) -> Option<Self> {
        let Unconverted { model, decode } = self.unconverted.clone()?;
        let model = Arc::new(model.beyond_srgb(rendering)?);
        Some(Self {
            shape: Shape { layout: self.shape.layout.with_depth(Depth::F32), ..self.shape },
            levels: Vec::new(),
            eighth: None,
            decode: Arc::new(move |workspace| Ok(model.apply_as_floats(decode(workspace)?))),
            ..self.clone()
        })
    }

    /// Another page of the same open file, counted from 1.
    pub fn page(&self, page: usize) -> Result<Self> {
        let Some(open) = &self.other_page else { return Ok(self.clone()) };
        self.origin.guard(|| from_header(open(page - 1)?, self.format, self.origin.clone(), Some(page)))
    }

    /// The same picture with its samples as the file has them, and what those are. `None` if its reader
    /// has no way to give them.
    pub fn as_stored(&self) -> Option<(Self, Arc<SampleModel>)> {
        let AsStored { model, decode, gdal } = self.as_stored.clone()?;
        let mut picture = self.read_another_way(Shape { layout: model.layout(), ..self.shape }, decode);
        picture.warnings.retain(|warning| warning.hint != Some(Hint::KeepAsStored));
        picture.metadata.holes = None;
        if let Meaning::Cmyk(icc) = &model.meaning {
            picture.metadata.icc = icc.as_deref().map(Vec::from);
        }
        if let Some(gdal) = gdal {
            picture.metadata.geo.get_or_insert_default().gdal = gdal;
        }
        Some((picture, model))
    }

    pub fn has_infrared(&self) -> bool {
        self.infrared.is_some()
    }

    /// A scan's infrared, as a grey picture of the same size.
    pub fn infrared(&self) -> Option<Self> {
        let Infrared { depth, decode } = self.infrared.clone()?;
        let shape = Shape { layout: Layout::new(depth, 1), ..self.shape };
        Some(self.read_another_way(shape, decode))
    }

    /// The same picture at each smaller size that the file can give without decoding all, largest first.
    pub fn reduced_copies(&self) -> Vec<Self> {
        let copy = |size, decode| self.read_another_way(Shape { size, ..self.shape }, decode);
        let mut copies = Vec::new();
        for (size, level) in self.levels.clone() {
            copies.push(copy(size, Arc::new(move |_| Ok(Input::Random(level.clone())))));
        }
        let eighth = self.eighth.as_ref().and_then(|eighth| eighth());
        copies.extend(eighth.map(|decode| copy(self.shape.size.at_level(3), decode)));
        copies
    }

    fn read_another_way(&self, shape: Shape, decode: Decode) -> Self {
        Self {
            shape,
            decode,
            levels: Vec::new(),
            eighth: None,
            unconverted: None,
            as_stored: None,
            infrared: None,
            ..self.clone()
        }
    }

    /// The file's own smaller copies of the picture, largest first, in the same layout.
    pub fn reduced_levels(&self) -> Vec<(Size, Arc<dyn Source>)> {
        let guarded = |inner| Arc::new(Guarded { inner, origin: self.origin.clone() }) as Arc<dyn Source>;
        self.levels.iter().map(|(size, level)| (*size, guarded(level.clone()))).collect()
    }

    /// The faults that decoding has read past so far. The headers, and so `warnings`, cannot show them.
    pub fn decoding_warnings(&self) -> Vec<Warning> {
        self.origin.file.damage_warnings()
    }

    pub fn alpha_kind(&self) -> AlphaKind {
        self.metadata.holes.map_or(AlphaKind::Opacity, Holes::alpha_kind)
    }

    pub fn file_bytes(&self) -> usize {
        self.origin.file.length()
    }

    pub fn modified(&self) -> Result<std::time::SystemTime> {
        self.origin.file.modified().in_file(&self.path)
    }

    /// Whether its path still leads to the file that was opened.
    pub fn has_its_name(&self) -> bool {
        self.path.metadata().is_ok_and(|facts| self.origin.file.matches(&facts))
    }

    /// Whether `path` leads to its file, by any spelling or link.
    pub fn is_at(&self, path: &Path) -> bool {
        if !path.metadata().is_ok_and(|facts| facts.is_file() && self.origin.file.matches(&facts)) {
            return false;
        }
        // A FUSE disk that ignores letter case gives each spelling a file number of its own.
        let spelling = |path: &Path| Some(path.canonicalize().ok()?.to_string_lossy().to_lowercase());
        same_file::is_same_file(path, &self.path).unwrap_or(false) || spelling(path) == spelling(&self.path)
    }

    /// When it was taken, as EXIF writes that: `2026:12:25 17:30:00`.
    pub fn capture_time(&self) -> Option<String> {
        let main = self.metadata.exif.as_ref()?.to_directory();
        let time = main.children.get(&tag::EXIF)?.values.get(&DATE_TIME_ORIGINAL)?;
        Some(String::from_utf8_lossy(&time.bytes).trim_end_matches('\0').to_owned())
    }

    /// Fails if the file has been written to since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        self.origin.file.check_unchanged().in_file(&self.path)
    }
}

struct OpenFile {
    file: InputFile,
    path: PathBuf,
}

impl OpenFile {
    /// Contains a decoder's panics, names the file, and does not call it damaged if it only changed.
    fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        contain_panic(work).map_err(|error| {
            let changed = self.file.check_unchanged().err().filter(|_| error.kind != Kind::Cancelled);
            changed.unwrap_or(error).in_file(&self.path)
        })
    }
}

struct Guarded<T> {
    inner: T,
    origin: Arc<OpenFile>,
}

impl Source for Guarded<Arc<dyn Source>> {
    fn block_size(&self) -> Size {
        self.inner.block_size()
    }

    fn is_decoded(&self) -> bool {
        self.inner.is_decoded()
    }

    fn coded(&self) -> Option<Box<dyn CodedSource + '_>> {
        self.inner.coded()
    }

    fn read(&self, rect: Rect, out: &mut [u8]) -> Result<()> {
        if rect.area() == 0 { Ok(()) } else { self.origin.guard(|| self.inner.read(rect, out)) }
    }
}

impl RowReader for Guarded<Box<dyn RowReader>> {
    fn read_rows(&mut self, out: &mut [u8]) -> Result<()> {
        if out.is_empty() { Ok(()) } else { self.origin.guard(|| self.inner.read_rows(out)) }
    }
}
