//! What the export dialog asks, and the recipe and path that its answers make.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::codec::{self, Book, Format};
use crate::recipe::template::NameFields;
use crate::recipe::{Recipe, Template};
use crate::ui::editor::state::Editor;
use crate::ui::kit::typed_path;
use crate::ui::storage::export_style::ExportStyle;

#[derive(Clone)]
pub(crate) struct ExportForm {
    /// The path as it is typed. A bare name goes beside the source.
    pub typed_path: String,
    /// What `typed_path` was made from, which may not be Unicode.
    exact_path: PathBuf,
    /// The folder that the style leads to, which is made if need be.
    styled_folder: PathBuf,
    source: PathBuf,
    pub style: ExportStyle,
    /// These two suit only some pictures, so they are not remembered with the style.
    pub all_pages: bool,
    pub as_stored: bool,
}

impl ExportForm {
    /// The output settings of the picture's own recipe win over those that were remembered.
    pub fn new(editor: &Editor, mut style: ExportStyle) -> Self {
        style.output.overlay(editor.output());
        let mut form = Self {
            all_pages: editor.input().all_pages,
            as_stored: std::mem::take(&mut style.output.as_stored),
            typed_path: String::new(),
            exact_path: PathBuf::new(),
            styled_folder: PathBuf::new(),
            source: editor.path().into(),
            style,
        };
        form.name_by_style(editor);
        form
    }

    /// By default `STEM-edited.EXT` beside the source, or a TIFF if the source's format is only read.
    pub fn name_by_style(&mut self, editor: &Editor) {
        let (picture, beside) = (&editor.document.picture, self.source.parent().unwrap_or(Path::new("")));
        let steps = self.style.delivery(None).map(|delivery| delivery.own.steps).unwrap_or_default();
        let fields = NameFields {
            stem: self.source.file_stem().unwrap_or_default(),
            extension: self.source.extension().unwrap_or_default(),
            folder: beside.file_name().unwrap_or_default(),
            number: 1,
            size: editor.size_after(editor.steps().chain(&steps)),
            captured: &picture.capture_time().unwrap_or_default(),
            page: editor.input().page.unwrap_or(1),
        };
        let names = self
            .style
            .template()
            .ok()
            .flatten()
            .or("{stem}-edited".parse::<Template>().ok())
            .unwrap_or_default();
        let extension = self
            .style
            .format
            .clone()
            .map_or_else(|| codec::kept_extension(&self.source, Some(picture.format)), Into::into);
        let path = self
            .style
            .folder
            .as_deref()
            .unwrap_or(beside)
            .join(names.fill(&fields))
            .with_added_extension(extension);
        self.styled_folder = path.parent().unwrap_or(beside).into();
        self.set_path(path);
    }

    pub fn set_path(&mut self, path: PathBuf) {
        let below = self.source.parent().and_then(|beside| path.strip_prefix(beside).ok());
        self.typed_path = below.unwrap_or(&path).to_string_lossy().into();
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

    pub fn makes_folder(&self) -> bool {
        self.path().parent() == Some(&self.styled_folder)
    }

    pub fn format(&self) -> Result<&'static Format> {
        if self.typed_path.trim().is_empty() {
            return Err(Error::usage("type a name for the file"));
        }
        codec::output_format(&self.path())
    }

    pub fn set_format(&mut self, format: &Format) {
        let path = if self.typed_path.trim().is_empty() { self.exact_path.clone() } else { self.path() };
        self.style.format = Some(format.extensions[0].into());
        self.set_path(path.with_extension(format.extensions[0]));
    }

    /// The style to start the next picture with. It takes a format or a folder that was typed.
    pub fn style_to_remember(&self, editor: &Editor) -> ExportStyle {
        let (mut style, path) = (self.style.clone(), self.path());
        let styled =
            style.chosen_format().or(Some(editor.document.picture.format).filter(|own| own.can_write()));
        if let Some(typed) = self.format().ok().filter(|typed| {
            *typed != styled.unwrap_or(typed) || styled.is_none() && typed.extensions[0] != "tif"
        }) {
            style.format = Some(typed.extensions[0].into());
        }
        if !self.makes_folder() {
            // The settings hold only Unicode.
            style.folder = path
                .parent()
                .filter(|folder| Some(*folder) != self.source.parent() && folder.to_str().is_some())
                .map(Into::into);
            style.names = style.names.rsplit('/').next().unwrap_or_default().into();
        }
        style
    }

    /// The picture's steps, then those that the form adds.
    pub fn recipe(&self, editor: &Editor) -> Result<Recipe> {
        let own =
            Recipe { input: editor.document.input.clone(), output: Default::default(), ..editor.recipe() };
        let mut recipe = own.for_delivery(&self.style.delivery(Some(self.format()?))?)?;
        recipe.move_press_last(recipe.steps.len());
        recipe.output.as_stored = self.as_stored;
        recipe.input.all_pages = self.all_pages && self.can_have_all_pages(editor);
        Ok(recipe)
    }

    pub fn can_have_all_pages(&self, editor: &Editor) -> bool {
        editor.document.picture.pages > 1
            && self.format().is_ok_and(|format| Book::suits(format, &self.style.output.write))
    }
}
