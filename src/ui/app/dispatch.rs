//! What the session does when it is told to: commands, and the errands that they start.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::ViewportCommand;

use super::state::{BatchRequest, Modal, Session};
use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result, contain_panic};
use crate::codec;
use crate::demo::sample;
use crate::filters::{self, Filter, Kind, Param, Step, Value};
use crate::recipe::Recipe;
use crate::system::{self, Workspace};
use crate::ui::command::Command;
use crate::ui::editor::state::{Editor, Tool};
use crate::ui::export::queue::{ExportJob, IfTaken};
use crate::ui::kit::{Chooser, FileMode, FileQuery};
use crate::ui::messages::notices::Severity;
use crate::ui::open::dropped_paths::{DroppedPaths, LoadedSteps, picture_extensions};
use crate::ui::shell::file_prompt::{PathPurpose, TaskResult};
use crate::ui::storage::folders::write_whole;

impl Session {
    pub fn can(&self, command: Command) -> bool {
        use Command::*;
        let editor = self.editor.as_ref();
        match command {
            Open | Batch | ChooseScratch | Quit | ShowEngine | ShowShortcuts | ShowAbout => true,
            OpenSample => self.sample.is_none(),
            Undo => editor.is_some_and(|editor| editor.history.can_undo()),
            Redo => editor.is_some_and(|editor| editor.history.can_redo()),
            SaveRecipe | SavePreset | CopySteps | RemoveSteps => {
                editor.is_some_and(|editor| !editor.cards().is_empty())
            }
            _ => editor.is_some(),
        }
    }

    pub fn run(&mut self, command: Command) {
        use Command::*;
        if !self.can(command) {
            return;
        }
        let was_cropping = self.editor.as_ref().is_some_and(|editor| editor.crop_tool().is_some());
        if let Some(editor) = &mut self.editor
            && !matches!(command, Fit | ActualSize | ZoomIn | ZoomOut | ShowEngine | ShowShortcuts)
        {
            editor.put_tool_away();
        }
        match command {
            Open => self.ask(PathPurpose::Open),
            LoadRecipe => self.ask(PathPurpose::LoadRecipe),
            SaveRecipe => self.ask(PathPurpose::SaveRecipe),
            ChooseScratch => self.ask(PathPurpose::ScratchFolder),
            OpenSample => self.open_sample(),
            Previous => self.walk.1 -= 1,
            Next => self.walk.1 += 1,
            Batch => self.batch_request = Some(BatchRequest { sources: Vec::new(), recipe: None }),
            ClosePicture => self.close_picture(),
            Quit => self.ctx.send_viewport_cmd(ViewportCommand::Close),
            PasteSteps => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Invert => self.add(&filters::invert::FILTER),
            Crop if was_cropping => {}
            Crop => self.start_crop(None),
            ShowEngine => self.shows_engine = !self.shows_engine,
            AddStep => self.modal = Some(Modal::AddStep { typed: String::new(), selected: 0 }),
            SavePreset => self.modal = Some(Modal::SavePreset { name: String::new() }),
            ShowShortcuts => self.modal = Some(Modal::Shortcuts),
            ShowAbout => self.modal = Some(Modal::About),
            _ => self.run_on_picture(command),
        }
        self.ctx.request_repaint();
    }

    fn run_on_picture(&mut self, command: Command) {
        let Some(editor) = &mut self.editor else { return };
        let size = editor.shown_size();
        match command {
            Command::Export => {
                editor.export_form = Some(editor.next_export());
                self.modal = Some(Modal::Export);
            }
            Command::CopySteps => {
                self.ctx.copy_text(editor.recipe().to_toml());
                self.notices.tell(Severity::Info, "Steps copied", "paste them onto another picture");
            }
            Command::Undo => editor.history.undo(),
            Command::Redo => editor.history.redo(),
            Command::RemoveSteps => editor.remove_all(),
            Command::Fit => editor.viewport.fit(),
            Command::ActualSize => editor.viewport.set_zoom(size, 1.0),
            Command::ZoomIn | Command::ZoomOut => editor.viewport.step_zoom(size, command == Command::ZoomIn),
            Command::Compare => editor.split = editor.split.xor(Some(0.5)),
            _ => {}
        }
    }

    /// Backs out of the tool in hand, or else clears the messages away.
    pub fn escape(&mut self) {
        match self.editor.as_mut().filter(|editor| editor.tool.is_some()) {
            Some(editor) => editor.cancel_tool(),
            None => self.notices.0.clear(),
        }
    }

    /// Runs an edit, and reports it if it is refused.
    pub fn edit(&mut self, action: &str, edit: impl FnOnce(&mut Editor) -> Result<()>) {
        if let Some(Err(error)) = self.editor.as_mut().map(edit) {
            self.notices.failed(action, &error);
        }
    }

    /// Adds a step, by way of its tool or its file where it needs one.
    pub fn add(&mut self, filter: &'static Filter) {
        match filter.presentation.tool {
            Some(filters::Tool::CropFrame) => self.start_crop(None),
            _ if filter.params.iter().any(|param| matches!(param.kind, filters::Kind::Lut)) => {
                self.ask(PathPurpose::AddTable)
            }
            _ => self.edit("add the step", |editor| editor.add(Step::new(filter))),
        }
    }

    pub fn start_crop(&mut self, card: Option<u64>) {
        self.edit("crop", |editor| editor.start_crop(card));
    }

    /// Replaces a step with itself as it was measured.
    pub fn use_for_the_roll(&mut self, card: u64, measured: Step) {
        self.edit("fix the values", |editor| {
            editor.update(card, |step| {
                *step = measured;
                Ok(())
            })
        });
        let detail = "copy the steps to the next frame, save them as a preset, or run a batch";
        self.notices.tell(Severity::Done, "Fixed for the roll", detail);
    }

    /// Uses the eyedropper at a point of the picture on the canvas.
    pub fn pick(&mut self, point: [f64; 2], zoom: f64) {
        let Some(editor) = &mut self.editor else { return };
        let Some(Tool::Pick { card, param, .. }) = editor.tool.take() else { return };
        let Some((frame, index)) = editor.frame.as_ref().zip(editor.index_of(card)) else { return };
        let (scene, picture) = (frame.scene.clone(), editor.path().to_owned());
        self.spawn("pick the colour", move || {
            let value = Value::Triple(scene.colour_reaching(index, point, zoom)?);
            Ok(TaskResult::Value { picture, card, param, value })
        });
    }

    /// Sets a parameter from text, which may name a file to read.
    pub fn set_typed(&mut self, card: u64, param: &'static Param, typed: String) {
        let Some(picture) = self.editor.as_ref().map(|editor| editor.path().to_owned()) else { return };
        self.spawn("use", move || {
            let value = param.parse(&typed, Path::new(""))?;
            Ok(TaskResult::Value { picture, card, param: param.name, value })
        });
    }

    /// Applies a recipe from the clipboard.
    pub fn paste(&mut self, text: String) {
        self.queue("paste the steps", move || {
            if !text.contains("[[step]]") {
                return Err(Error::failed(
                    "the clipboard holds no steps; copy them from another picture first",
                ));
            }
            Ok(TaskResult::Look(
                "the copied steps".into(),
                LoadedSteps::Recipe(Recipe::parse(&text, Path::new(""))?),
            ))
        });
    }

    /// Opens, applies or batches whatever these paths are.
    pub fn open_paths(&mut self, paths: Vec<PathBuf>) {
        if !paths.is_empty() {
            self.queue("open", move || Ok(TaskResult::Dropped(DroppedPaths::sort(paths))));
        }
    }

    /// Notes which files are held over the window.
    pub fn hover(&mut self, paths: Vec<PathBuf>) {
        if paths != self.hovering.0 {
            self.hovering = (paths.clone(), None);
            if !paths.is_empty() {
                self.spawn("read", move || Ok(TaskResult::Hovered(paths.clone(), DroppedPaths::sort(paths))));
            }
        }
    }

    pub fn ask(&mut self, errand: PathPurpose) {
        let picture =
            self.editor.as_ref().map(Editor::path).or(self.settings.recent.first().map(PathBuf::as_path));
        let export = self.editor.as_ref().and_then(|editor| Some(editor.export_form.as_ref()?.path()));
        let near = export.as_deref().filter(|_| matches!(errand, PathPurpose::ExportPath)).or(picture);
        let named =
            |path: &Path| FileMode::Save(path.file_name().unwrap_or_default().to_string_lossy().into());
        let (title, mode, extensions) = match errand {
            PathPurpose::Open => ("Open a picture", FileMode::OpenSeveral, picture_extensions()),
            PathPurpose::LoadRecipe => ("Load a recipe", FileMode::Open, vec!["toml", "cube"]),
            PathPurpose::SaveRecipe => (
                "Save the recipe",
                named(&near.unwrap_or(Path::new("")).with_extension("toml")),
                vec!["toml"],
            ),
            PathPurpose::ScratchFolder => ("Choose a scratch folder", FileMode::Folder, Vec::new()),
            PathPurpose::ExportPath => ("Export to", named(near.unwrap_or(Path::new(""))), Vec::new()),
            PathPurpose::Parameter { param: Param { kind: Kind::Profile, .. }, .. } => {
                ("Choose a profile", FileMode::Open, vec!["icc", "icm"])
            }
            PathPurpose::AddTable | PathPurpose::Parameter { .. } => {
                ("Choose a look", FileMode::Open, vec!["cube"])
            }
        };
        let folder = match errand {
            PathPurpose::ScratchFolder => Some(self.scratch()),
            _ => near.and_then(Path::parent).map(Path::to_owned),
        };
        self.chooser = Some((Chooser::new(&self.ctx, FileQuery { title, mode, folder, extensions }), errand));
    }

    pub fn finish_errand(&mut self, errand: PathPurpose, paths: Vec<PathBuf>) {
        let Some(path) = paths.first().cloned() else { return };
        match errand {
            PathPurpose::Open => self.open_paths(paths),
            // The settings can hold only Unicode names.
            PathPurpose::ScratchFolder if path.to_str().is_none() => {
                self.notices.failed("use", &Error::failed("its name is not valid Unicode").in_file(&path));
            }
            PathPurpose::ScratchFolder => self.spawn("use", move || {
                let trial = std::fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path));
                trial.in_file(&path)?;
                Ok(TaskResult::Scratch(path))
            }),
            PathPurpose::LoadRecipe | PathPurpose::AddTable => self.apply_file(path),
            PathPurpose::Parameter { card, param } => {
                self.set_typed(card, param, path.to_string_lossy().into())
            }
            PathPurpose::ExportPath => {
                if let Some(form) = self.editor.as_mut().and_then(|editor| editor.export_form.as_mut()) {
                    form.set_path(path);
                }
            }
            PathPurpose::SaveRecipe => {
                // The system's dialog leaves the menus free, so the picture may have been closed.
                let Some(text) = self.editor.as_ref().map(|editor| editor.recipe().to_toml()) else {
                    return self.notices.failed("save", &Error::failed("no picture is open").in_file(&path));
                };
                self.store("save", move |_| save_recipe(path, &text));
            }
        }
    }

    /// In any letter case, since most disks on Windows and macOS make no difference.
    pub fn preset_named(&self, name: &str) -> Option<&PathBuf> {
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let wanted = folded(&self.storage.folders.preset_file(name));
        self.presets.iter().find(|preset| folded(preset) == wanted)
    }

    pub fn save_preset(&mut self, name: &str) {
        let Some(text) = self.editor.as_ref().map(|editor| editor.recipe().to_toml()) else { return };
        let file = self.preset_named(name).cloned().unwrap_or_else(|| self.storage.folders.preset_file(name));
        self.store("save", move |folders| {
            write_whole(&file, &text).map(|()| TaskResult::Presets(folders.presets()))
        });
    }

    /// The file is only renamed, so that a slip of the hand loses nothing.
    pub fn remove_preset(&mut self, file: PathBuf) {
        self.store("remove", move |folders| {
            std::fs::rename(&file, file.with_extension("removed")).in_file(&file)?;
            Ok(TaskResult::Presets(folders.presets()))
        });
    }

    pub fn show_folder(&mut self, folder: PathBuf) {
        self.spawn("show", move || {
            system::show_folder(&folder).in_file(&folder).map(|()| TaskResult::Nothing)
        });
    }

    /// Queues the export that the form describes.
    pub fn export(&mut self, if_taken: IfTaken) {
        let Some(editor) = &self.editor else { return };
        let Some(form) = &editor.export_form else { return };
        let job = form.recipe(editor.steps().cloned()).map(|recipe| ExportJob {
            picture: editor.document.picture.clone(),
            output: form.path(),
            recipe,
            overwrite: if_taken == IfTaken::Replace,
            scratch: self.scratch(),
        });
        self.modal = None;
        match job {
            Ok(job) => self.exports.add(&self.ctx, job, if_taken),
            Err(error) => self.notices.failed("export", &error),
        }
    }

    fn open_sample(&mut self) {
        let control = self.sample.insert(Control::new()).clone();
        let scratch = self.storage.folders.cache.clone();
        self.spawn("make", move || Ok(TaskResult::Sample(contain_panic(|| make_sample(scratch, control)))));
    }
}

/// It is painted once, and kept in the cache.
fn make_sample(cache: PathBuf, control: Arc<Control>) -> Result<PathBuf> {
    let path = cache.join("sample.tif");
    if codec::open(&path, None).is_err() {
        std::fs::create_dir_all(&cache).in_file(&cache)?;
        sample::write(
            &path,
            sample::DEFAULT_SIZE,
            true,
            &Workspace { scratch: cache, control, ..Workspace::default() },
        )?;
    }
    Ok(path)
}

fn save_recipe(mut path: PathBuf, text: &str) -> Result<TaskResult> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        // The user has agreed to replace only the name that was chosen.
        path.add_extension("toml");
        if path.exists() {
            return Err(Error::failed("the name is taken; choose it in full to replace it").in_file(&path));
        }
    }
    write_whole(&path, text).map(|()| TaskResult::Saved(path))
}
