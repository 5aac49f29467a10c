//! A TIFF of several pages, which are written one after another.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::format::{Format, WriteRequest};
use super::formats::tiff::{self, Binding};
use super::io::output_file::OutputFile;
use super::metadata::Metadata;
use super::options::WriteOptions;
use super::output::{Finished, PictureOutput};
use super::sidecars::{Sidecars, stale};
use crate::base::error::{InFile, Result, contain_panic};
use crate::base::warning::Warning;
use crate::raster::Shape;
use crate::system::Workspace;

/// Dropping it leaves nothing behind.
pub(crate) struct Book {
    file: Finished,
    path: PathBuf,
    binding: Arc<Binding>,
    /// The first page decides.
    stale_sidecars: OnceLock<Option<Warning>>,
}

impl Book {
    pub fn suits(format: &Format, options: &WriteOptions) -> bool {
        *format == tiff::FORMAT && !options.cog
    }

    pub fn create(path: &Path, overwrite: bool) -> Result<Self> {
        let file = Finished::new(path, None, overwrite).in_file(path)?;
        Ok(Self { file, path: path.to_owned(), binding: Arc::default(), stale_sidecars: OnceLock::new() })
    }

    /// Starts the page after the last that was finished. One that is dropped leaves no trace.
    pub fn page(
        &self,
        shape: Shape,
        metadata: &Metadata,
        options: &WriteOptions,
        workspace: &Workspace,
    ) -> Result<PictureOutput> {
        self.stale_sidecars
            .get_or_init(|| stale(&self.path, shape.size, metadata.geo.as_ref(), &Sidecars::default()));
        let encoder = |request: WriteRequest| tiff::start_page(request, Some(self.binding.clone()));
        contain_panic(|| self.file.start(shape, metadata, options, workspace, &encoder)).in_file(&self.path)
    }

    /// Completes the file and waits until it is on the disk, still without its name.
    pub fn finish(mut self) -> Result<Finished> {
        self.binding.finish(&OutputFile::new(self.file.file())).in_file(&self.path)?;
        self.file.stale_sidecars = self.stale_sidecars.take().flatten();
        self.file.synced()
    }
}
