//! Shows folders in the desktop's file manager.

use std::path::PathBuf;

use egui::Context;

use crate::base::error::InFile;
use crate::system;
use crate::ui::kit::{Task, Tasks};
use crate::ui::messages::notices::Notices;

#[derive(Default)]
pub(crate) struct FileManager {
    launches: Tasks<()>,
}

impl FileManager {
    pub fn show_folder(&mut self, ctx: &Context, folder: PathBuf) {
        self.launches.push(Task::spawn(ctx, move || system::show_folder(&folder).in_file(&folder)));
    }

    pub fn poll(&mut self, notices: &mut Notices) {
        for launched in self.launches.finished() {
            notices.check("show", launched);
        }
    }
}
