//! What the export dialog asks, and the recipe and path that its answers make.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::geometry::Size;
use crate::codec::{self, Format, Picture};
use crate::filters;
use crate::recipe::{OutputSettings, Recipe};
use crate::ui::editor::state::Editor;
use crate::ui::kit::typed_path;

#[derive(Clone)]
pub(crate) struct ExportForm {
    /// The path as it is typed. A bare name goes beside the source.
    pub typed_path: String,
    /// What `typed_path` was made from, which may not be Unicode.
    exact_path: PathBuf,
    source: PathBuf,
    pub output: OutputSettings,
    /// The picture is shrunk to this many pixels on its longer side.
    pub long_side: Option<f64>,
    pub to_srgb: bool,
}

impl ExportForm {
    /// `STEM-edited.EXT` beside the source, or a TIFF if the source's format is only read.
    pub fn new(picture: &Picture, output: OutputSettings) -> Self {
        let source = picture.path.clone();
        let usual = if picture.format.can_write() { picture.format.extensions[0] } else { "tif" };
        let is_true = codec::output_format(&source).is_ok_and(|named| named == picture.format);
        let mut name = source.file_stem().unwrap_or_default().to_owned();
        name.push("-edited.");
        name.push(source.extension().filter(|_| is_true).unwrap_or(usual.as_ref()));
        let path = source.with_file_name(name);
        let mut form = Self {
            typed_path: String::new(),
            exact_path: PathBuf::new(),
            source,
            output,
            long_side: None,
            to_srgb: false,
        };
        form.set_path(path);
        form
    }

    pub fn set_path(&mut self, path: PathBuf) {
        let beside = path.file_name().filter(|_| path.parent() == self.source.parent());
        self.typed_path = beside.unwrap_or(path.as_os_str()).to_string_lossy().into();
        self.exact_path = path;
    }

    pub fn path(&self) -> PathBuf {
        let path = typed_path(self.source.parent().unwrap_or(Path::new("")), &self.typed_path);
        if path.to_string_lossy() == self.exact_path.to_string_lossy() {
            self.exact_path.clone()
        } else {
            path
        }
    }

    pub fn format(&self) -> Result<&'static Format> {
        if self.typed_path.trim().is_empty() {
            return Err(Error::usage("type a name for the file"));
        }
        codec::output_format(&self.path())
    }

    pub fn set_format(&mut self, format: &Format) {
        let path = if self.typed_path.trim().is_empty() { self.exact_path.clone() } else { self.path() };
        self.set_path(path.with_extension(format.extensions[0]));
    }

    /// The picture's steps, then those that the form adds.
    pub fn recipe(&self, editor: &Editor) -> Result<Recipe> {
        let mut recipe =
            Recipe { input: editor.document.input.clone(), output: self.output.clone(), ..editor.recipe() };
        let depths = self.format()?.depths(&self.output.write);
        recipe.output.depth.take_if(|depth| !depths.contains(depth));
        if let Some(side) = self.long_side {
            let side = side.round() as usize;
            recipe.push(filters::resize::fitting(Size::new(side, side), false)?)?;
        }
        if self.to_srgb {
            recipe.push(filters::profile::to_srgb())?;
        }
        Ok(recipe)
    }
}
