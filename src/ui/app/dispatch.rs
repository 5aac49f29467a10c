//! Passes each request and command to the feature that carries it out.

use std::path::{Path, PathBuf};

use egui::{FocusDirection, ViewportCommand};

use super::pictures::OpenPicture;
use super::state::App;
use crate::base::error::Error;
use crate::filters::{self, Files, Filter, ParamKind, Step};
use crate::recipe::{Rating, Recipe};
use crate::ui::canvas::tools::tool::Target;
use crate::ui::canvas::tools::toolbox::tool_for;
use crate::ui::command::Command;
use crate::ui::editor::local;
use crate::ui::messages::notices::Severity;
use crate::ui::request::{AppRequest, BatchRequest, PathPurpose};
use crate::ui::shell::file_prompt::file_query;
use crate::ui::shell::help::HelpPage;

impl App {
    pub(super) fn dispatch_queued(&mut self) {
        for request in self.requests.take() {
            self.dispatch(request);
        }
    }

    pub fn dispatch(&mut self, request: AppRequest) {
        match request {
            AppRequest::Command(command) => self.run(command),
            AppRequest::OpenPaths(paths) => self.opener.open_paths(paths),
            AppRequest::ApplyPreset(preset) => self.opener.load_preset(preset),
            AppRequest::Paste(text) => {
                if self.pictures.current.is_some() {
                    self.opener.paste_steps(text);
                }
            }
            AppRequest::AddStep(filter) => self.add_step(filter),
            AppRequest::RemoveStep(card) => {
                if let Some(picture) = &mut self.pictures.current {
                    picture.editor_without_tool().remove(card);
                }
            }
            AppRequest::FixMeasured { card, measured } => self.fix_measured(card, measured),
            AppRequest::UseTool(target) => {
                if let (Some(picture), Some(kind)) = (&mut self.pictures.current, tool_for(target)) {
                    picture.use_tool(kind, target, &mut self.notices);
                }
            }
            AppRequest::PutToolDown => self.put_tool_down(),
            AppRequest::TabIntoChosen => self.tab_into_chosen(),
            AppRequest::BackOut => match &mut self.pictures.current {
                Some(picture) if picture.tools.has_tool() => picture.tools.put_down(&mut picture.editor),
                _ => {
                    self.notices.dismiss_all();
                    self.strip.select_none();
                }
            },
            AppRequest::RemovePreset(file) => self.presets.remove(&self.storage, file),
            AppRequest::ChoosePath(purpose) => self.choose_path(purpose),
            AppRequest::ShowFolder(folder) => self.file_manager.show_folder(&self.ctx, folder),
            AppRequest::StopWork => self.stop_work(),
            AppRequest::DiscardUnsavedSteps => self.pictures.autosave.discard_drafts(),
        }
        self.ctx.request_repaint();
    }

    fn run(&mut self, command: Command) {
        if !self.availability().allows(command) {
            return;
        }
        let is_tool_in_hand = match (command, &self.pictures.current) {
            (Command::Tool(kind), Some(picture)) => picture.tools.holds(kind),
            _ => false,
        };
        let is_one_edit = self.pictures.current.as_ref().is_some_and(|picture| picture.tools.is_one_edit());
        if !command.keeps_tool(is_one_edit) {
            self.put_tool_down();
        }
        match command {
            Command::Tool(_) if is_tool_in_hand => {}
            Command::Open => self.choose_path(PathPurpose::Open),
            Command::LoadRecipe => self.choose_path(PathPurpose::LoadRecipe),
            Command::SaveRecipe => self.choose_path(PathPurpose::SaveRecipe),
            Command::ChooseScratch => self.choose_path(PathPurpose::ScratchFolder),
            Command::OpenSample => self.opener.open_sample(self.storage.folders.cache.clone()),
            Command::Previous => self.opener.walk(-1, self.strip.hidden()),
            Command::Next => self.opener.walk(1, self.strip.hidden()),
            Command::Undo | Command::Redo => self.undo_or_redo(command == Command::Undo),
            Command::ExportAll => self.export_all(),
            Command::ExportSeveral => self.export_with_edits(
                Vec::from_iter(self.pictures.editor().map(|editor| editor.path().into())),
                true,
            ),
            Command::Stars(count) => self.rate(Rating::Stars(count)),
            Command::Reject => {
                let is_rejected =
                    self.pictures.editor().is_some_and(|editor| editor.rating == Rating::Rejected);
                self.rate(if is_rejected { Rating::default() } else { Rating::Rejected });
            }
            Command::SelectAll => {
                // A selection that cannot be seen would be edited unawares.
                self.settings.current.hides_filmstrip = false;
                self.strip.select_to(None);
            }
            Command::ShowFilmstrip => {
                self.settings.current.hides_filmstrip ^= true;
                self.strip.select_none();
            }
            Command::Batch => self.open_batch(BatchRequest::default()),
            Command::ClosePicture => self.pictures.close(&self.storage),
            Command::Quit => self.ctx.send_viewport_cmd(ViewportCommand::Close),
            Command::PasteSteps => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Invert => self.add_step(&filters::invert::FILTER),
            Command::SavePreset => self.presets.open_dialog(),
            Command::ShowEngine => self.engine.toggle(),
            Command::ShowShortcuts => self.help.open(HelpPage::Shortcuts),
            Command::ShowAbout => self.help.open(HelpPage::About),
            _ => self.run_on_picture(command),
        }
    }

    fn run_on_picture(&mut self, command: Command) {
        let Some(picture) = &mut self.pictures.current else { return };
        let editor = &mut picture.editor;
        match command {
            Command::Export => picture.export.open(editor, &self.settings.current.export),
            Command::AddStep => picture.add_menu.open(),
            Command::CopySteps => {
                self.ctx.copy_text(editor.recipe_to_share().to_toml());
                self.notices.tell(Severity::Info, "Steps copied", "select other pictures, and paste");
            }
            Command::RemoveSteps => editor.remove_all(),
            Command::Fit => editor.viewport.fit(),
            Command::ActualSize => editor.zoom_to_actual_size(),
            Command::ZoomIn => editor.zoom_in(),
            Command::ZoomOut => editor.zoom_out(),
            Command::Compare => editor.split = editor.split.xor(Some(0.5)),
            Command::ShowMask => editor.overlays.mask ^= true,
            Command::ShowDust => editor.overlays.dust ^= true,
            Command::ShowClipping => editor.overlays.clipping ^= true,
            Command::ShowGamut => editor.overlays.gamut ^= true,
            Command::PreviousPage => editor.turn_to_page(editor.page() - 1),
            Command::NextPage => editor.turn_to_page(editor.page() + 1),
            Command::NextScreenful | Command::PreviousScreenful => {
                editor.viewport.turn_page(editor.shown_size(), command == Command::NextScreenful)
            }
            Command::SmallerBrush | Command::LargerBrush => {
                picture.tools.resize_tip(editor, command == Command::LargerBrush)
            }
            Command::Tool(kind) => picture.use_tool(kind, Target::Picture, &mut self.notices),
            _ => {}
        }
    }

    /// egui would start from the first menu. The card takes the key up again when it is drawn.
    fn tab_into_chosen(&mut self) {
        if let Some(OpenPicture { editor, tools, .. }) = &mut self.pictures.current
            && editor.chosen.and_then(|card| editor.index_of(card)).is_some()
            && !tools.has_panel()
        {
            editor.tabs_into_chosen = true;
            self.ctx.memory_mut(|memory| memory.move_focus(FocusDirection::None));
        }
    }

    fn put_tool_down(&mut self) {
        if let Some(picture) = &mut self.pictures.current {
            picture.tools.put_down(&mut picture.editor);
        }
    }

    fn add_step(&mut self, filter: &'static Filter) {
        let Some(picture) = &mut self.pictures.current else { return };
        let target = Target::NewStep(filter);
        if let Some(kind) = tool_for(target) {
            picture.use_tool(kind, target, &mut self.notices);
        } else if filter.params.iter().any(|param| matches!(param.kind, ParamKind::Lut)) {
            self.choose_path(PathPurpose::AddLut);
        } else if let Some(param) = filter.params.iter().find(|param| param.required && param.start.is_none())
        {
            self.choose_path(PathPurpose::AddStep { filter, param });
        } else {
            self.notices.check("add the step", picture.editor_without_tool().add(Step::new(filter)));
        }
    }

    fn choose_path(&mut self, purpose: PathPurpose) {
        let near = match (purpose, &self.pictures.current) {
            (PathPurpose::ScratchFolder, _) => Some(self.settings.scratch().to_owned()),
            (PathPurpose::Export, Some(picture)) => Some(picture.export.form(&picture.editor).path()),
            (_, Some(picture)) => Some(picture.editor.path().to_owned()),
            (_, None) => self.settings.current.recent.first().cloned(),
        };
        self.prompt.ask(&self.ctx, file_query(purpose, near.as_deref()), purpose);
    }

    /// Hands the answer of the file prompt to the feature that wanted it.
    pub fn use_paths(&mut self, purpose: PathPurpose, paths: Vec<PathBuf>) {
        let Some(path) = paths.first().cloned() else { return };
        match (purpose, &mut self.pictures.current) {
            (PathPurpose::Open, _) => self.opener.open_paths(paths),
            (PathPurpose::LoadRecipe | PathPurpose::AddLut, _) => self.opener.load_steps(path),
            (PathPurpose::ScratchFolder, _) => self.settings.choose_scratch(&self.ctx, path),
            (PathPurpose::MonitorProfile, _) => {
                self.settings.current.monitor = Some(path.to_string_lossy().into())
            }
            (PathPurpose::Export, Some(picture)) => picture.export.set_path(path),
            (PathPurpose::Param { owner, param }, Some(picture)) => {
                picture.editor.set_typed(&self.ctx, owner, param, path.to_string_lossy().into());
            }
            (PathPurpose::AddStep { filter, param }, Some(picture)) => {
                let typed = [(param.name.to_owned(), path.to_string_lossy().into_owned())];
                let open = move || Step::from_text(filter, &typed, Path::new(""), Files::Needed);
                picture
                    .editor
                    .edit_later(&self.ctx, "use", open, |editor, step| editor.add(step).map(|_| ()));
            }
            (PathPurpose::InputProfile, Some(picture)) => {
                picture.editor.assume_profile(&self.ctx, path.to_string_lossy().into())
            }
            (PathPurpose::AddMaskFile, Some(picture)) => {
                local::add_mask_file(&self.ctx, &mut picture.editor, path)
            }
            (PathPurpose::SaveRecipe, Some(picture)) => self.recipe_saver.save(
                &self.storage,
                path,
                &Recipe { rating: Rating::default(), ..picture.editor.recipe() },
            ),
            // The system's dialog leaves the menus free, so the picture may have been closed.
            (PathPurpose::SaveRecipe, None) => {
                self.notices.failed_on("save", &path, &Error::usage("no picture is open"))
            }
            (_, None) => {}
        }
        self.ctx.request_repaint();
    }
}
