//! How the window ends. Work is never cut short or lost without the user's word.

use std::sync::Arc;

use egui::{Context, ViewportCommand};

use crate::base::control::Control;
use crate::ui::command::Command;
use crate::ui::editor::autosave::Autosave;
use crate::ui::kit::{dialog, file_name};
use crate::ui::messages::wording;
use crate::ui::request::{AppRequest, Requests};

/// The jobs that are writing files.
#[derive(Clone, Copy)]
pub(crate) struct ActiveJobs {
    pub export: bool,
    pub batch: bool,
}

impl ActiveJobs {
    fn any(self) -> bool {
        self.export || self.batch
    }
}

#[derive(Clone, Copy, PartialEq)]
enum ClosingState {
    /// The window is not closing.
    Open,
    AskingAboutJobs,
    /// The window closes as soon as nothing is left to write.
    Waiting,
    /// The window was to close, but some steps could not be saved.
    AskingAboutSteps,
}

#[derive(Clone, Copy)]
enum QuitAnswer {
    Quit,
    /// Quit, and give up what stands in the way.
    Force,
    KeepWorking,
}

pub(crate) struct Shutdown {
    /// Once this is cancelled, the window closes without asking.
    interrupt: Arc<Control>,
    state: ClosingState,
}

impl Shutdown {
    pub fn new(interrupt: Arc<Control>) -> Self {
        Self { interrupt, state: ClosingState::Open }
    }

    pub fn is_quitting(&self) -> bool {
        self.state == ClosingState::Waiting
    }

    pub fn is_asking(&self) -> bool {
        matches!(self.state, ClosingState::AskingAboutJobs | ClosingState::AskingAboutSteps)
    }

    /// Keeps the window open, so that a failure or a question does not go unseen.
    pub fn call_off(&mut self) {
        self.state = ClosingState::Open;
    }

    /// Holds a request to close back until all is written, or the user has said that it need not be.
    pub fn poll(&mut self, ctx: &Context, jobs: ActiveJobs, autosave: &Autosave) {
        if self.interrupt.is_cancelled() {
            // A signal may come when nobody is there to ask.
            return ctx.send_viewport_cmd(ViewportCommand::Close);
        }
        if is_close_requested(ctx) {
            if jobs.any() || !autosave.is_all_saved() {
                self.state = if jobs.any() { ClosingState::AskingAboutJobs } else { ClosingState::Waiting };
                ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            }
            return;
        }
        match self.state {
            ClosingState::AskingAboutJobs if !jobs.any() => self.call_off(),
            ClosingState::AskingAboutSteps if autosave.is_all_saved() => self.call_off(),
            ClosingState::Waiting if jobs.any() || autosave.is_writing() => {}
            ClosingState::Waiting if autosave.is_all_saved() => {
                self.state = ClosingState::Open;
                ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            ClosingState::Waiting => self.state = ClosingState::AskingAboutSteps,
            _ => {}
        }
    }

    pub fn show(&mut self, ctx: &Context, jobs: ActiveJobs, autosave: &Autosave, requests: &mut Requests) {
        let choice = match self.state {
            ClosingState::AskingAboutJobs => ask_about_jobs(ctx, jobs),
            ClosingState::AskingAboutSteps => ask_about_steps(ctx, autosave),
            ClosingState::Open | ClosingState::Waiting => None,
        };
        let Some(choice) = choice else { return };
        let is_about_jobs = self.state == ClosingState::AskingAboutJobs;
        self.state = ClosingState::Waiting;
        match choice {
            QuitAnswer::Quit if is_about_jobs => {}
            // A new request to close tries the writes again.
            QuitAnswer::Quit => {
                self.call_off();
                requests.command(Command::Quit);
            }
            QuitAnswer::Force if is_about_jobs => requests.push(AppRequest::StopWork),
            QuitAnswer::Force => requests.push(AppRequest::DiscardUnsavedSteps),
            QuitAnswer::KeepWorking => self.call_off(),
        }
        ctx.request_repaint();
    }
}

pub(crate) fn is_close_requested(ctx: &Context) -> bool {
    ctx.input(|input| input.viewport().close_requested())
}

fn ask_about_jobs(ctx: &Context, jobs: ActiveJobs) -> Option<QuitAnswer> {
    let question = if jobs.batch {
        "A batch is still running. If you stop it, starting it again does only what is left."
    } else {
        "An export is still running. If you stop it, no file is written. Your steps are saved either way."
    };
    let answers = [
        (QuitAnswer::Quit, "Quit when done"),
        (QuitAnswer::Force, "Stop and quit"),
        (QuitAnswer::KeepWorking, "Keep working"),
    ];
    dialog::ask(ctx, "Quit now?", question, &answers)
}

fn ask_about_steps(ctx: &Context, autosave: &Autosave) -> Option<QuitAnswer> {
    let (picture, error) = autosave.refused().next()?;
    let whose = match autosave.refused().count() {
        1 => file_name(picture),
        count => format!("{count} pictures"),
    };
    let question = format!("The steps of {whose} are not saved. {}", wording::cause(error));
    let answers = [
        (QuitAnswer::Quit, "Try again"),
        (QuitAnswer::Force, "Quit without them"),
        (QuitAnswer::KeepWorking, "Keep working"),
    ];
    dialog::ask(ctx, "Lose these steps?", &question, &answers)
}
