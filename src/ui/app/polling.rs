//! The polling of every feature's background work.

use std::time::Instant;

use egui::ViewportCommand;

use super::state::{App, NAME};
use crate::system::{DesktopEvent, take_desktop_events};
use crate::ui::command::Command;
use crate::ui::editor::state::Editor;
use crate::ui::export::queue::ExportEvent;
use crate::ui::kit::file_name;
use crate::ui::open::opener::OpenEvent;
use crate::ui::request::AppRequest;
use crate::ui::shell::shutdown::is_close_requested;

impl App {
    /// Takes in what the other threads have finished. It also runs while the window is hidden.
    pub fn poll(&mut self) {
        for event in take_desktop_events() {
            self.dispatch(match event {
                DesktopEvent::Open(paths) => AppRequest::OpenPaths(paths),
                DesktopEvent::Quit => AppRequest::Command(Command::Quit),
            });
        }
        self.poll_opener();
        self.pictures.poll(&self.ctx, &self.storage, &mut self.settings.current, &mut self.notices);
        self.settings.poll(&mut self.notices);
        self.presets.poll(&mut self.notices);
        self.export_presets.poll(&self.storage, &mut self.notices);
        self.recipe_saver.poll(&mut self.notices);
        self.drop_overlay.poll(&mut self.notices);
        self.file_manager.poll(&mut self.notices);
        self.preview.poll(&mut self.notices);
        self.devices.poll(&self.ctx, self.settings.current.device.as_deref());
        if let Some(picture) = &self.pictures.current {
            self.engine.poll(
                &self.ctx,
                &picture.editor,
                &picture.export,
                &self.devices,
                self.settings.scratch(),
            );
        }
        self.poll_selection();
        // The open picture comes first.
        let editor = self.pictures.editor();
        if editor.is_none_or(|editor| {
            editor.outcome().is_some() && editor.frame.as_ref().is_some_and(|frame| frame.is_final())
        }) {
            self.opener.load_ahead(editor.map(Editor::path), || self.strip.hidden(), self.settings.scratch());
        }
        self.poll_jobs();
        self.poll_shutdown();
        if let Some(left) = self.notices.expire(Instant::now()) {
            self.ctx.request_repaint_after(left);
        }
        self.update_title();
    }

    fn poll_opener(&mut self) {
        loop {
            let current = self.pictures.editor().map(Editor::path);
            match self.opener.poll(current, self.settings.scratch(), &self.storage, &mut self.notices) {
                None => return,
                Some(OpenEvent::Picture(opened)) => {
                    self.paste = None;
                    self.pictures.open(*opened, &self.storage, &mut self.notices);
                    // The selection ends before any steps that were asked for since can reach it.
                    self.strip.poll(&self.ctx, self.pictures.editor().map(Editor::path));
                }
                Some(OpenEvent::Steps(steps)) => self.apply_steps(steps),
                Some(OpenEvent::Pasted(steps)) => self.paste_steps(steps),
                Some(OpenEvent::Batch(request)) => self.open_batch(request),
            }
        }
    }

    fn poll_jobs(&mut self) {
        let scratch = self.settings.scratch();
        let export_event = self.exports.poll(&self.ctx, &self.devices, scratch, &mut self.notices);
        let is_quitting = self.shutdown.is_quitting();
        let has_batch_failed =
            self.batch.poll(&self.ctx, &self.devices, scratch, is_quitting, &mut self.notices);
        if is_quitting && (has_batch_failed || export_event.is_some()) {
            self.shutdown.call_off();
        }
        if export_event == Some(ExportEvent::NameTaken) {
            self.make_room_for_dialog();
            if let Some(picture) = &mut self.pictures.current {
                picture.export.ask_about_name();
            }
        }
    }

    fn poll_shutdown(&mut self) {
        if is_close_requested(&self.ctx) {
            self.pictures.save_all_steps(&self.storage);
        }
        self.shutdown.poll(&self.ctx, self.active_jobs(), &self.pictures.autosave);
        if self.shutdown.is_asking() {
            self.close_feature_dialogs();
        }
    }

    fn update_title(&mut self) {
        let title = match self.pictures.editor() {
            Some(editor) => format!("{} — {NAME}", file_name(editor.path())),
            None => NAME.into(),
        };
        if title != self.title {
            self.title.clone_from(&title);
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title));
        }
    }
}
