//! What a feature asks of the others. It queues a request while it is drawn, and the app passes that on.

use std::path::PathBuf;

use super::canvas::tools::tool::Target;
use super::command::Command;
use super::editor::state::{CardId, Owner};
use crate::filters::{Filter, Param, Step};

/// What a path is being asked for.
#[derive(Clone, Copy)]
pub(crate) enum PathPurpose {
    Open,
    LoadRecipe,
    SaveRecipe,
    AddLut,
    /// A step that cannot do without this file.
    AddStep {
        filter: &'static Filter,
        param: &'static Param,
    },
    Export,
    ScratchFolder,
    InputProfile,
    MonitorProfile,
    /// A picture that becomes a shape of the chosen step's mask.
    AddMaskFile,
    Param {
        owner: Owner,
        param: &'static Param,
    },
}

/// What the batch dialog is to open with.
#[derive(Default)]
pub(crate) struct BatchRequest {
    pub sources: Vec<PathBuf>,
    /// A recipe that was dropped along with them.
    pub recipe: Option<PathBuf>,
    /// Whether the sources are known to be pictures, and not folders.
    pub are_files: bool,
    pub with_own_edits: bool,
}

pub(crate) enum Preset {
    BuiltIn { name: &'static str, recipe: &'static str },
    File(PathBuf),
}

pub(crate) enum AppRequest {
    Command(Command),
    /// Opens, applies or batches whatever these paths are.
    OpenPaths(Vec<PathBuf>),
    ApplyPreset(Preset),
    /// Applies a recipe from the clipboard.
    Paste(String),
    /// Adds a step, by way of its tool or its file where it needs one.
    AddStep(&'static Filter),
    RemoveStep(CardId),
    /// Replaces a step with itself as it was measured.
    FixMeasured {
        card: CardId,
        measured: Step,
    },
    /// Takes up the tool that works on this target.
    UseTool(Target),
    PutToolDown,
    /// Sends the keyboard into the chosen step, if there is one.
    TabIntoChosen,
    /// Puts down the tool in hand, or else clears the notices away.
    BackOut,
    RemovePreset(PathBuf),
    ChoosePath(PathPurpose),
    ShowFolder(PathBuf),
    /// Cancels the exports and the batch.
    StopWork,
    /// Gives up the steps that the disk has refused.
    DiscardUnsavedSteps,
}

#[derive(Default)]
pub(crate) struct Requests {
    queued: Vec<AppRequest>,
}

impl Requests {
    pub fn push(&mut self, request: AppRequest) {
        self.queued.push(request);
    }

    pub fn command(&mut self, command: Command) {
        self.push(AppRequest::Command(command));
    }

    pub fn take(&mut self) -> Vec<AppRequest> {
        std::mem::take(&mut self.queued)
    }
}
