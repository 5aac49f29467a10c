//! An output's life: written without a name, made whole and durable, and only then named.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::format::{Capabilities, Encoder, Format, SideFolder, WriteRequest};
use super::io::output_file::OutputFile;
use super::metadata::Metadata;
use super::options::WriteOptions;
use super::registry::output_format;
use super::separating::Separating;
use super::sidecars::{self, Sidecars};
use crate::base::error::{Error, InFile, Kind, Result, contain_panic};
use crate::base::geometry::Rect;
use crate::base::text::{bytes, has_extension};
use crate::base::warning::Warning;
use crate::raster::coded::{CodedSink, Cutting, Piece};
use crate::raster::{Shape, Sink};
use crate::system::Workspace;
use crate::system::atomic_file::AtomicFile;

/// A picture file that is being written, or one page of a book. Dropping it leaves nothing behind.
pub(crate) struct PictureOutput {
    encoder: Box<dyn Encoder>,
    /// A page has none of its own.
    file: Option<Finished>,
    path: PathBuf,
    pixel_bytes: usize,
    missing_bytes: AtomicUsize,
}

/// Starts an output in the format of its extension. `shape` has a layout from [`Format::fit_with_holes`],
/// or else the one that the options' samples or separation have.
pub(crate) fn create(
    path: &Path,
    shape: Shape,
    metadata: &Metadata,
    options: &WriteOptions,
    overwrite: bool,
    workspace: &Workspace,
) -> Result<PictureOutput> {
    let start = || {
        let writer = output_format(path)?.writer()?;
        let mut file = Finished::new(path, writer.folder.as_ref(), overwrite)?;
        if let Some(geo) = metadata.geo.as_ref().filter(|_| writer.takes_world_file()) {
            file.sidecars = Sidecars::new(path, geo, overwrite)?;
        }
        file.stale_sidecars = sidecars::stale(path, shape.size, metadata.geo.as_ref(), &file.sidecars);
        let output = file.start(shape, metadata, options, workspace, &writer.start)?;
        Ok(PictureOutput { file: Some(file), ..output })
    };
    contain_panic(start).in_file(path)
}

impl Finished {
    /// With nothing in it yet.
    pub(super) fn new(path: &Path, folder: Option<&SideFolder>, overwrite: bool) -> Result<Self> {
        let atomic = match folder {
            None => AtomicFile::new(path, overwrite)?,
            Some(&SideFolder { descriptor: Some(name), may_hold, .. }) => {
                AtomicFile::inside_folder(path, name, overwrite, may_hold)?
            }
            Some(folder) => {
                let mut atomic = AtomicFile::new(path, overwrite)?;
                atomic.add_folder(&(folder.path)(path), folder.may_hold)?;
                atomic
            }
        };
        Ok(Self { atomic, sidecars: Sidecars::default(), stale_sidecars: None, path: path.to_owned() })
    }

    /// Has `encoder` begin on a picture that goes into this file.
    pub(super) fn start(
        &self,
        shape: Shape,
        metadata: &Metadata,
        options: &WriteOptions,
        workspace: &Workspace,
        encoder: &dyn Fn(WriteRequest) -> Result<Box<dyn Encoder>>,
    ) -> Result<PictureOutput> {
        let (path, format) = (&self.path, output_format(&self.path)?);
        let (writer, mut metadata) = (format.writer()?, metadata.clone());
        let own_options = &WriteOptions { samples: options.special_samples(), ..options.clone() };
        let own_shape =
            Shape { layout: own_options.samples.as_ref().map_or(shape.layout, |own| own.layout()), ..shape };
        check_fit(format, own_shape, &metadata, own_options)?;
        if own_options.samples.is_none() {
            metadata.drop_unfit_profile(shape.layout);
        }
        metadata.describe(shape.size);
        metadata.keep_only(writer.keeps, writer.metadata_room, format.name);
        let stored = format.stored_shape(own_shape, &metadata);
        check_space(
            &self.atomic,
            least_bytes(path, stored, own_options, &format.capabilities(own_options)?),
        )?;
        let (file, folder) = (OutputFile::new(self.file()), self.atomic.folder());
        let folder = folder.as_deref();
        let mut encoder = encoder(WriteRequest {
            file,
            path,
            folder,
            shape: own_shape,
            metadata,
            options: own_options,
            workspace,
        })?;
        if let Some(separation) = &options.separation {
            encoder = Box::new(Separating::new(encoder, separation)?);
        }
        let (pixel_bytes, missing_bytes) = (shape.layout.bytes(), shape.bytes().into());
        Ok(PictureOutput { encoder, file: None, path: path.clone(), pixel_bytes, missing_bytes })
    }

    /// Waits until it is on the disk.
    pub(super) fn synced(self) -> Result<Self> {
        self.atomic.sync().in_file(&self.path)?;
        Ok(self)
    }
}

fn check_fit(format: &Format, shape: Shape, metadata: &Metadata, options: &WriteOptions) -> Result<()> {
    let unfit = match &options.samples {
        Some(samples) if format.holds(samples, options) => return format.check_size(shape, options),
        Some(samples) => samples.to_string(),
        None if format.fit_with_holes(shape, metadata, options)? == shape.layout => return Ok(()),
        None => shape.layout.to_string(),
    };
    Err(Error::new(Kind::Unsuitable, format!("{} cannot hold {unfit}", format.name)))
}

/// A size that the output reaches whatever the picture shows.
fn least_bytes(path: &Path, shape: Shape, options: &WriteOptions, capabilities: &Capabilities) -> usize {
    if !capabilities.colour || options.samples.as_ref().is_some_and(|samples| samples.bits % 8 != 0) {
        // Group 4 needs only one bit for a white row.
        0
    } else if has_extension(path, &["pbm"]) {
        shape.size.area() / 8
    } else if capabilities.ratio >= 1.0 {
        shape.bytes()
    } else if capabilities.is_jpeg {
        // JPEG spends at least two bits on each block of 64 pixels.
        shape.size.area() / 256
    } else {
        // Zstandard packs a flat picture the tightest, at 4 bytes for 128 KiB.
        shape.bytes() >> 15
    }
}

/// Refuses an output that is sure to fill the disk. An old file keeps its space until the new one is whole.
fn check_space(atomic: &AtomicFile, needed: usize) -> Result<()> {
    // A small file finds out as soon by trying.
    if needed >= 1 << 20
        && let Some(free) = atomic.free_space()
        && free < needed
    {
        let cause = format!(
            "this needs at least {}, and the disk has {} free; free some space or choose another disk",
            bytes(needed),
            bytes(free)
        );
        return Err(Error::new(Kind::Io, cause));
    }
    Ok(())
}

impl Sink for PictureOutput {
    fn row_multiple(&self) -> usize {
        self.encoder.row_multiple()
    }

    fn coded(&self) -> Option<&dyn CodedSink> {
        self.encoder.coded().map(|_| self as &dyn CodedSink)
    }

    fn write(&self, top: usize, band: &mut [u8]) -> Result<()> {
        contain_panic(|| self.encoder.write(top, band)).in_file(&self.path)?;
        self.missing_bytes.fetch_sub(band.len(), Relaxed);
        Ok(())
    }
}

impl CodedSink for PictureOutput {
    fn cutting(&self) -> Cutting {
        self.coded_encoder().cutting()
    }

    fn write_coded(&self, piece: &Piece, data: &[u8]) -> Result<()> {
        contain_panic(|| self.coded_encoder().write_coded(piece, data)).in_file(&self.path)?;
        if piece.level == 0 {
            self.missing_bytes.fetch_sub(piece.own.area() * self.pixel_bytes, Relaxed);
        }
        Ok(())
    }

    fn write_level(&self, level: usize, rect: Rect, pixels: &[u8]) -> Result<()> {
        contain_panic(|| self.coded_encoder().write_level(level, rect, pixels)).in_file(&self.path)
    }
}

impl PictureOutput {
    fn coded_encoder(&self) -> &dyn CodedSink {
        self.encoder.coded().expect("it takes JPEG data")
    }

    /// Completes the file and waits until it is on the disk, still without its name.
    pub fn finish(mut self) -> Result<Finished> {
        let file = self.file.take().expect("a page is finished with its book");
        self.finish_page()?;
        file.synced()
    }

    /// Completes the picture alone.
    pub fn finish_page(self) -> Result<()> {
        let Self { encoder, path, missing_bytes, .. } = self;
        if missing_bytes.into_inner() != 0 {
            return Err(Error::new(Kind::Internal, "an internal fault left rows unwritten").in_file(&path));
        }
        contain_panic(|| encoder.finish()).in_file(&path)
    }
}

/// A whole file that has no name yet. Dropping it leaves nothing behind.
pub(crate) struct Finished {
    atomic: AtomicFile,
    sidecars: Sidecars,
    pub(super) stale_sidecars: Option<Warning>,
    path: PathBuf,
}

impl Finished {
    /// The file as it will be under its name, to be read or measured.
    pub fn file(&self) -> std::sync::Arc<std::fs::File> {
        self.atomic.file()
    }

    pub fn has_sidecars(&self) -> bool {
        !self.sidecars.is_empty()
    }

    /// Names the files beside it that are not its own, but that other programs will take to be.
    pub fn warning(&self) -> Option<Warning> {
        self.stale_sidecars.clone()
    }

    /// Gives the file its name, in one step. A world file gets its own first, so that a picture that
    /// a batch finds done has one.
    pub fn commit(self) -> Result<()> {
        self.sidecars.commit()?;
        self.atomic.commit().in_file(&self.path)
    }
}
