//! An output's life: written without a name, made whole and durable, and only then named.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::format::{Capabilities, Encoder, WriteRequest};
use super::io::output_file::OutputFile;
use super::metadata::Metadata;
use super::options::WriteOptions;
use super::registry::output_format;
use super::sidecars::{self, Sidecars};
use crate::base::error::{Error, InFile, Kind, Result, contain_panic};
use crate::base::geometry::Rect;
use crate::base::text::{bytes, has_extension};
use crate::base::warning::Warning;
use crate::raster::coded::{CodedSink, Cutting, Piece};
use crate::raster::{Shape, Sink};
use crate::system::Workspace;
use crate::system::atomic_file::AtomicFile;

/// A picture file that is being written. Dropping it leaves nothing behind.
pub(crate) struct PictureOutput {
    encoder: Box<dyn Encoder>,
    atomic: AtomicFile,
    sidecars: Sidecars,
    stale_sidecars: Option<Warning>,
    path: PathBuf,
    pixel_bytes: usize,
    missing_bytes: AtomicUsize,
}

/// Starts an output in the format of its extension. `shape` has a layout from [`super::Format::fit_with_holes`].
pub(crate) fn create(
    path: &Path,
    shape: Shape,
    metadata: &Metadata,
    options: &WriteOptions,
    overwrite: bool,
    workspace: &Workspace,
) -> Result<PictureOutput> {
    let start = || {
        let format = output_format(path)?;
        let writer = format.writer()?;
        if format.fit_with_holes(shape, metadata, options)? != shape.layout {
            return Err(Error::new(
                Kind::Unsuitable,
                format!("{} cannot hold {}", format.name, shape.layout),
            ));
        }
        let mut metadata = metadata.clone();
        metadata.drop_unfit_profile(shape.layout);
        metadata.describe(shape.size);
        let mut atomic = AtomicFile::new(path, overwrite)?;
        let sidecars = match &metadata.geo {
            Some(geo) if writer.takes_world_file() => Sidecars::new(path, geo, overwrite)?,
            _ => Sidecars::default(),
        };
        let stale_sidecars = sidecars::stale(path, shape.size, metadata.geo.as_ref(), &sidecars);
        metadata.keep_only(writer.keeps, writer.metadata_room, format.name);
        if let Some(folder) = &writer.folder {
            atomic.add_folder(&(folder.path)(path), folder.may_hold)?;
        }
        let stored = format.stored_shape(shape, &metadata);
        check_space(&atomic, least_bytes(path, stored, &format.capabilities(options)?))?;
        let file = OutputFile { handle: atomic.file() };
        let folder = atomic.folder();
        let folder = folder.as_deref();
        let encoder =
            (writer.start)(WriteRequest { file, path, folder, shape, metadata, options, workspace })?;
        Ok(PictureOutput {
            encoder,
            atomic,
            sidecars,
            stale_sidecars,
            path: path.to_owned(),
            pixel_bytes: shape.layout.bytes(),
            missing_bytes: shape.bytes().into(),
        })
    };
    contain_panic(start).in_file(path)
}

/// A size that the output reaches whatever the picture shows.
fn least_bytes(path: &Path, shape: Shape, capabilities: &Capabilities) -> usize {
    if has_extension(path, &["pbm"]) {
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
    pub fn finish(self) -> Result<Finished> {
        let Self { encoder, atomic, sidecars, stale_sidecars, path, missing_bytes, .. } = self;
        if missing_bytes.into_inner() != 0 {
            return Err(Error::new(Kind::Internal, "an internal fault left rows unwritten").in_file(&path));
        }
        contain_panic(|| encoder.finish()).and_then(|()| atomic.sync()).in_file(&path)?;
        Ok(Finished { atomic, sidecars, stale_sidecars, path })
    }
}

/// A whole file that has no name yet. Dropping it leaves nothing behind.
pub(crate) struct Finished {
    atomic: AtomicFile,
    sidecars: Sidecars,
    stale_sidecars: Option<Warning>,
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
