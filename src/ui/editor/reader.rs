//! Opens a picture's file again when the way to read it changes.

use std::sync::Arc;

use egui::Context;

use crate::base::error::{InFile, Result};
use crate::preview::Document;
use crate::recipe::InputSettings;
use crate::ui::kit::Task;

#[derive(Default)]
pub(super) struct Reader {
    task: Option<Task<Arc<Document>>>,
    /// What to go back to if the new page turns out to be damaged.
    fallback: Option<Arc<Document>>,
}

impl Reader {
    pub fn has_fallback(&self) -> bool {
        self.fallback.is_some()
    }

    /// Brings `document` into line with `wanted`. After a failure, it is one that can be read.
    pub fn follow(
        &mut self,
        ctx: &Context,
        document: &mut Arc<Document>,
        wanted: &InputSettings,
    ) -> Result<()> {
        if let Some(opened) = Task::finished(&mut self.task) {
            let earlier = std::mem::replace(document, opened?);
            self.fallback.get_or_insert(earlier);
        }
        if let Some(outcome) = document.outcome().cloned()
            && let Some(fallback) = self.fallback.take()
            && outcome.is_err()
        {
            *document = fallback;
            return outcome;
        }
        if self.task.is_none() && document.input != *wanted {
            let (document, wanted) = (document.clone(), wanted.clone());
            self.task =
                Some(Task::spawn(ctx, move || document.read_as(wanted).in_file(&document.picture.path)));
        }
        Ok(())
    }
}
