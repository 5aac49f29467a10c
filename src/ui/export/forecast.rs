//! What only the disk and a trial can tell about an export: whether its name will do, and its size.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use egui::Context;

use super::job::ExportJob;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::codec;
use crate::job::Job;
use crate::recipe::Recipe;
use crate::system::Workspace;
use crate::ui::kit::Task;

/// A trial waits this long for a slider to come to rest.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Lookahead {
    path: PathBuf,
    /// Why the name would be refused.
    pub refusal: Option<Error>,
    pub is_taken: bool,
    checking: Option<Task<bool>>,

    tried: Option<(Recipe, Option<std::ffi::OsString>)>,
    /// By coding patches of the result.
    pub bytes: Option<usize>,
    trial: Option<Task<Option<usize>>>,
    control: Option<Arc<Control>>,
}

impl Lookahead {
    /// Starts whatever this job makes stale, and takes in what has ended.
    pub fn follow(&mut self, ctx: &Context, job: &ExportJob, scratch: &Path) {
        if self.path != job.output {
            (self.path, self.refusal, self.is_taken) = (job.output.clone(), None, false);
            let job = job.clone();
            self.checking = Some(Task::spawn(ctx, move || {
                job.check_name().map(|()| job.output.symlink_metadata().is_ok())
            }));
        }
        if let Some(checked) = Task::finished(&mut self.checking) {
            (self.is_taken, self.refusal) = (checked == Ok(true), checked.err());
        }
        let wanted = Some((job.recipe.clone(), job.output.extension().map(Into::into)));
        if self.tried != wanted {
            let (job, workspace) = (
                job.clone(),
                Workspace { memory: 128 << 20, scratch: scratch.into(), control: Control::new() },
            );
            self.control.replace(workspace.control.clone()).inspect(|earlier| earlier.cancel());
            (self.tried, self.bytes) = (wanted, None);
            self.trial = Some(Task::spawn(ctx, move || try_out(&job, &workspace)));
        }
        if let Some(bytes) = Task::finished(&mut self.trial) {
            // Whatever made it fail, the export will say.
            self.bytes = bytes.ok().flatten();
        }
    }
}

impl Drop for Lookahead {
    fn drop(&mut self) {
        self.control.as_ref().inspect(|control| control.cancel());
    }
}

fn try_out(job: &ExportJob, workspace: &Workspace) -> Result<Option<usize>> {
    std::thread::sleep(PAUSE);
    workspace.control.check()?;
    Job { picture: &job.picture, recipe: &job.recipe }
        .bytes_by_trial(codec::output_format(&job.output)?, workspace)
}
