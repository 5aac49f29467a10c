//! What the dialog asks, and the batch options that its answers make.

use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::batch::{BatchOptions, Conflict, Glob};
use crate::recipe::Recipe;
use crate::storage::folders::Folders;
use crate::ui::editor::state::Editor;
use crate::ui::export::presets::ExportPreset;
use crate::ui::kit::{FileMode, FileQuery, typed_path};
use crate::ui::request::BatchRequest;
use crate::ui::steps::step_file::{LoadedSteps, STEP_FILE_EXTENSIONS};
use crate::ui::storage::export_style::ExportStyle;

#[derive(Clone, Default, PartialEq)]
pub(super) struct BatchForm {
    pub from: Paths,
    pub recursive: bool,
    pub watch: bool,
    /// The globs that a name must match, with commas between.
    pub only: String,
    pub steps: StepSource,
    /// The open picture's recipe, if it has any steps.
    pub editor_recipe: Option<Recipe>,
    pub to: Paths,
    /// Its settings overrule the recipe's.
    pub style: ExportStyle,
    /// Further outputs of each picture.
    pub more: Vec<ExportPreset>,
    /// Where saved edits are looked for.
    pub folders: Option<Folders>,
    /// Whether the sources are pictures that were picked one by one.
    are_files: bool,
    pub on_conflict: Conflict,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum StepSource {
    #[default]
    None,
    Editor,
    /// Each picture's saved edit. A folder's rejected pictures are left out.
    Own,
    /// A preset, a recipe or a table.
    File(PathBuf),
}

/// The field that a chosen path goes into.
#[derive(Clone, Copy)]
pub(super) enum PathField {
    From,
    To,
    Recipe,
}

/// A field that can be typed in, or set to paths that could not be typed.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Paths {
    pub typed: String,
    /// The text that stands for `exact` for as long as it is left alone.
    label: String,
    exact: Vec<PathBuf>,
}

impl Paths {
    fn of(exact: Vec<PathBuf>) -> Self {
        let label = match &exact[..] {
            [] => String::new(),
            [path] => path.to_string_lossy().into(),
            several => format!("{} items", grouped(several.len())),
        };
        Self { typed: label.clone(), label, exact }
    }

    /// A relative path starts at `base`.
    fn get(&self, base: &Path) -> Vec<PathBuf> {
        match self.typed.trim() {
            _ if self.typed == self.label => self.exact.clone(),
            "" => Vec::new(),
            typed => vec![typed_path(base, typed)],
        }
    }
}

impl BatchForm {
    /// Readies the form for a new opening. Without sources, it turns to the open picture's folder, so
    /// that one roll's steps do not reach another's outputs. The settings stay as they were left, but
    /// for overwriting, which is agreed to for one set of files.
    pub fn prepare(&mut self, request: BatchRequest, editor: Option<&Editor>) {
        let recipe =
            editor.map(Editor::recipe_to_share).filter(|recipe| recipe.steps.iter().any(|step| step.enabled));
        self.steps = match (request.recipe, &recipe, std::mem::take(&mut self.steps)) {
            _ if request.with_own_edits => StepSource::Own,
            (Some(file), ..) => StepSource::File(file),
            (None, Some(_), _) if recipe != self.editor_recipe => StepSource::Editor,
            (None, None, StepSource::Editor) => StepSource::None,
            (None, _, steps) => steps,
        };
        self.editor_recipe = recipe;
        let mut sources = request.sources;
        if sources.is_empty()
            && let Some(folder) = editor.and_then(|editor| editor.path().parent())
            && self.sources() != [folder]
        {
            sources.push(folder.to_owned());
        }
        if !sources.is_empty() {
            (self.from, self.are_files) = (Paths::of(sources), request.are_files);
            self.to = Paths::of(self.suggested_folder().into_iter().collect());
            // What the filmstrip does not show has not been chosen.
            (self.recursive, self.watch) =
                (self.recursive && !request.with_own_edits, self.watch && !request.with_own_edits);
            self.only.clear();
            if self.on_conflict == Conflict::Overwrite {
                self.on_conflict = Conflict::Fail;
            }
        }
    }

    fn sources(&self) -> Vec<PathBuf> {
        self.from.get(&std::path::absolute(".").unwrap_or_default())
    }

    /// `FOLDER-edited` beside the source, or beside the folder that several sources are in.
    fn suggested_folder(&self) -> Option<PathBuf> {
        let sources = self.sources();
        let folder = if let ([folder], false) = (&sources[..], self.are_files) {
            folder
        } else {
            sources.first()?.parent()?
        };
        let mut name = folder.file_name().unwrap_or("pictures".as_ref()).to_owned();
        name.push("-edited");
        Some(folder.with_file_name(name))
    }

    /// Changes the source, and the output folder with it unless the user has set that.
    pub fn change_source<R>(&mut self, change: impl FnOnce(&mut Paths) -> R) -> R {
        let before = self.from.typed.clone();
        let follows = self.output_folder() == self.suggested_folder();
        let result = change(&mut self.from);
        self.are_files &= self.from.typed == before;
        if follows && self.from.typed != before {
            self.to = Paths::of(self.suggested_folder().into_iter().collect());
        }
        result
    }

    /// A bare name goes beside the source.
    fn output_folder(&self) -> Option<PathBuf> {
        let suggested = self.suggested_folder().unwrap_or_default();
        self.to.get(suggested.parent().unwrap_or(&suggested)).pop()
    }

    pub fn query(&self, field: PathField) -> FileQuery {
        let folder = self.suggested_folder().and_then(|suggested| Some(suggested.parent()?.to_owned()));
        let (title, mode, extensions) = match field {
            PathField::From => ("Choose the folder to process", FileMode::Folder, Vec::new()),
            PathField::To => ("Choose the folder for the results", FileMode::Folder, Vec::new()),
            PathField::Recipe => ("Choose a recipe", FileMode::Open, STEP_FILE_EXTENSIONS.into()),
        };
        FileQuery { title, mode, folder, extensions }
    }

    pub fn set_path(&mut self, field: PathField, path: PathBuf) {
        match field {
            PathField::From => self.change_source(|from| *from = Paths::of(vec![path])),
            PathField::To => self.to = Paths::of(vec![path]),
            PathField::Recipe => self.steps = StepSource::File(path),
        }
    }

    /// After a preset has been chosen.
    pub fn follow_style(&mut self) {
        if let Some(folder) = self.style.folder.clone() {
            self.to = Paths::of(vec![folder]);
        }
    }

    pub fn is_blank(&self) -> bool {
        self.from.typed.trim().is_empty()
    }

    /// The batch that the answers describe. It reads the disk, for the recipe.
    pub fn options(&self) -> Result<BatchOptions> {
        let mut recipe = match &self.steps {
            StepSource::None | StepSource::Own => Recipe::default(),
            StepSource::Editor => self.editor_recipe.clone().unwrap_or_default(),
            StepSource::File(path)
                if self.folders.as_ref().is_some_and(|folders| folders.presets().contains(path)) =>
            {
                Recipe::load_saved(path)?
            }
            StepSource::File(path) => match LoadedSteps::load(path)? {
                LoadedSteps::Recipe(recipe) => recipe,
                LoadedSteps::Lut(step) => Recipe { steps: vec![step], ..Recipe::default() },
            },
        };
        recipe.move_press_last(recipe.steps.len());
        // A recipe that lists outputs is complete in itself.
        let styles = [&self.style].into_iter().chain(self.more.iter().map(|preset| &preset.style));
        let (base, is_listed) = (std::mem::take(&mut recipe.output), !recipe.deliveries.is_empty());
        for style in styles.filter(|_| !is_listed) {
            let mut delivery = style.delivery(style.chosen_format())?;
            let own = std::mem::replace(&mut delivery.own.output, base.clone());
            delivery.own.output.overlay(&own);
            recipe.deliveries.push(delivery);
        }
        let is_own = self.steps == StepSource::Own;
        let globs = self.only.split([',', ';']).map(str::trim).filter(|glob| !glob.is_empty());
        Ok(BatchOptions {
            sources: self.sources(),
            recursive: self.recursive,
            include: globs
                .map(|glob| glob.parse::<Glob>().map_err(|error| error.at(glob)))
                .collect::<Result<_>>()?,
            recipe,
            folder: self.output_folder().ok_or_else(|| Error::usage("choose a folder for the results"))?,
            saved_edits: self.folders.clone().filter(|_| is_own),
            without_rejected: is_own && !self.are_files,
            on_conflict: self.on_conflict,
            ..BatchOptions::default()
        })
    }
}
