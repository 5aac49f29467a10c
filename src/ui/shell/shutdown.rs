//! How the window ends. Work is never cut short or lost without the user's word, and whatever ends
//! the window, nothing is left half written.

use egui::ViewportCommand;

use crate::ui::app::state::{Modal, Session};
use crate::ui::editor::autosave::Autosave;

impl Session {
    /// Holds a request to close back until all is written, or the user has said that it need not be.
    pub fn guard_closing(&mut self) {
        if self.interrupt.is_cancelled() {
            // A signal may come when nobody is there to ask.
            return self.ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        if self.ctx.input(|input| input.viewport().close_requested()) {
            self.save_edits();
            self.unsaved.write(&self.ctx, &self.storage);
            if self.is_busy() {
                self.modal = Some(Modal::Quit);
            } else if self.unsaved.is_empty() {
                return;
            } else {
                self.is_quitting = true;
            }
            self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        } else if self.is_quitting && !self.is_busy() && !self.unsaved.is_writing() {
            self.is_quitting = false;
            if self.unsaved.is_empty() {
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            } else {
                self.modal = Some(Modal::Unsaved);
            }
        }
    }

    /// Cancels the exports and the batch.
    pub fn stop_work(&mut self) {
        self.exports.cancel_all();
        self.batch.iter().for_each(|batch| batch.cancel());
    }

    pub fn quit_without_saving(&mut self) {
        (self.unsaved, self.is_quitting) = (Autosave::default(), true);
    }
}

/// The storage and the exports then wait for their threads, as they are dropped in turn.
impl Drop for Session {
    fn drop(&mut self) {
        self.stop_work();
        self.save_edits();
        self.unsaved.write(&self.ctx, &self.storage);
    }
}
