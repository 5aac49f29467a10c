//! What the session does when it is told to: commands, and the errands that they start.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::ViewportCommand;

use super::command::Command;
use super::editor::{Editor, Tool};
use super::errand::{Arrival, Errand};
use super::exports::{IfTaken, Order};
use super::intake::{Dropped, Look, picture_extensions};
use super::notices::Tone;
use super::session::{BatchRequest, Modal, Session};
use super::storage::write_whole;
use crate::base::control::Control;
use crate::base::error::{Error, InFile, Result, contain_panic};
use crate::codec;
use crate::demo::sample;
use crate::filters::{self, Filter, Kind, Param, Step, Value};
use crate::recipe::Recipe;
use crate::system::{self, Workspace};
use crate::ui::kit::{Chooser, Purpose, Wanted};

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
            Open => self.ask(Errand::Open),
            LoadRecipe => self.ask(Errand::LoadRecipe),
            SaveRecipe => self.ask(Errand::SaveRecipe),
            ChooseScratch => self.ask(Errand::ScratchFolder),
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
                self.notices.tell(Tone::Info, "Steps copied", "paste them onto another picture");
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
                self.ask(Errand::AddTable)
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
        self.notices.tell(Tone::Done, "Fixed for the roll", detail);
    }

    /// Uses the eyedropper at a point of the picture on the canvas.
    pub fn pick(&mut self, point: [f64; 2], zoom: f64) {
        let Some(editor) = &mut self.editor else { return };
        let Some(Tool::Pick { card, param, .. }) = editor.tool.take() else { return };
        let Some((frame, index)) = editor.frame.as_ref().zip(editor.index_of(card)) else { return };
        let (scene, picture) = (frame.scene.clone(), editor.path().to_owned());
        self.spawn("pick the colour", move || {
            let value = Value::Triple(scene.colour_reaching(index, point, zoom)?);
            Ok(Arrival::Value { picture, card, param, value })
        });
    }

    /// Sets a parameter from text, which may name a file to read.
    pub fn set_typed(&mut self, card: u64, param: &'static Param, typed: String) {
        let Some(picture) = self.editor.as_ref().map(|editor| editor.path().to_owned()) else { return };
        self.spawn("use", move || {
            let value = param.parse(&typed, Path::new(""))?;
            Ok(Arrival::Value { picture, card, param: param.name, value })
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
            Ok(Arrival::Look("the copied steps".into(), Look::Recipe(Recipe::parse(&text, Path::new(""))?)))
        });
    }

    /// Opens, applies or batches whatever these paths are.
    pub fn take_in(&mut self, paths: Vec<PathBuf>) {
        if !paths.is_empty() {
            self.queue("open", move || Ok(Arrival::Dropped(Dropped::sort(paths))));
        }
    }

    /// Notes which files are held over the window.
    pub fn hover(&mut self, paths: Vec<PathBuf>) {
        if paths != self.hovering.0 {
            self.hovering = (paths.clone(), None);
            if !paths.is_empty() {
                self.spawn("read", move || Ok(Arrival::Hovered(paths.clone(), Dropped::sort(paths))));
            }
        }
    }

    pub fn ask(&mut self, errand: Errand) {
        let picture =
            self.editor.as_ref().map(Editor::path).or(self.settings.recent.first().map(PathBuf::as_path));
        let export = self.editor.as_ref().and_then(|editor| Some(editor.export_form.as_ref()?.path()));
        let near = export.as_deref().filter(|_| matches!(errand, Errand::ExportPath)).or(picture);
        let named =
            |path: &Path| Purpose::Save(path.file_name().unwrap_or_default().to_string_lossy().into());
        let (title, purpose, extensions) = match errand {
            Errand::Open => ("Open a picture", Purpose::OpenSeveral, picture_extensions()),
            Errand::LoadRecipe => ("Load a recipe", Purpose::Open, vec!["toml", "cube"]),
            Errand::SaveRecipe => (
                "Save the recipe",
                named(&near.unwrap_or(Path::new("")).with_extension("toml")),
                vec!["toml"],
            ),
            Errand::ScratchFolder => ("Choose a scratch folder", Purpose::Folder, Vec::new()),
            Errand::ExportPath => ("Export to", named(near.unwrap_or(Path::new(""))), Vec::new()),
            Errand::Parameter { param: Param { kind: Kind::Profile, .. }, .. } => {
                ("Choose a profile", Purpose::Open, vec!["icc", "icm"])
            }
            Errand::AddTable | Errand::Parameter { .. } => ("Choose a look", Purpose::Open, vec!["cube"]),
        };
        let folder = match errand {
            Errand::ScratchFolder => Some(self.scratch()),
            _ => near.and_then(Path::parent).map(Path::to_owned),
        };
        self.chooser = Some((Chooser::new(&self.ctx, Wanted { title, purpose, folder, extensions }), errand));
    }

    pub fn finish_errand(&mut self, errand: Errand, paths: Vec<PathBuf>) {
        let Some(path) = paths.first().cloned() else { return };
        match errand {
            Errand::Open => self.take_in(paths),
            // The settings can hold only Unicode names.
            Errand::ScratchFolder if path.to_str().is_none() => {
                self.notices.failed("use", &Error::failed("its name is not valid Unicode").in_file(&path));
            }
            Errand::ScratchFolder => self.spawn("use", move || {
                let trial = std::fs::create_dir_all(&path).and_then(|()| tempfile::tempfile_in(&path));
                trial.in_file(&path)?;
                Ok(Arrival::Scratch(path))
            }),
            Errand::LoadRecipe | Errand::AddTable => self.apply_file(path),
            Errand::Parameter { card, param } => self.set_typed(card, param, path.to_string_lossy().into()),
            Errand::ExportPath => {
                if let Some(form) = self.editor.as_mut().and_then(|editor| editor.export_form.as_mut()) {
                    form.set_path(path);
                }
            }
            Errand::SaveRecipe => {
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
            write_whole(&file, &text).map(|()| Arrival::Presets(folders.presets()))
        });
    }

    /// The file is only renamed, so that a slip of the hand loses nothing.
    pub fn remove_preset(&mut self, file: PathBuf) {
        self.store("remove", move |folders| {
            std::fs::rename(&file, file.with_extension("removed")).in_file(&file)?;
            Ok(Arrival::Presets(folders.presets()))
        });
    }

    pub fn show_folder(&mut self, folder: PathBuf) {
        self.spawn("show", move || system::show_folder(&folder).in_file(&folder).map(|()| Arrival::Nothing));
    }

    /// Queues the export that the form describes.
    pub fn export(&mut self, if_taken: IfTaken) {
        let Some(editor) = &self.editor else { return };
        let Some(form) = &editor.export_form else { return };
        let order = form.recipe(editor.steps().cloned()).map(|recipe| Order {
            picture: editor.document.picture.clone(),
            output: form.path(),
            recipe,
            overwrite: if_taken == IfTaken::Replace,
            scratch: self.scratch(),
        });
        self.modal = None;
        match order {
            Ok(order) => self.exports.add(&self.ctx, order, if_taken),
            Err(error) => self.notices.failed("export", &error),
        }
    }

    fn open_sample(&mut self) {
        let control = self.sample.insert(Control::new()).clone();
        let scratch = self.storage.folders.cache.clone();
        self.spawn("make", move || Ok(Arrival::Sample(contain_panic(|| make_sample(scratch, control)))));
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

fn save_recipe(mut path: PathBuf, text: &str) -> Result<Arrival> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
        // The user has agreed to replace only the name that was chosen.
        path.add_extension("toml");
        if path.exists() {
            return Err(Error::failed("the name is taken; choose it in full to replace it").in_file(&path));
        }
    }
    write_whole(&path, text).map(|()| Arrival::Saved(path))
}
