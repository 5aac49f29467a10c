//! The profile through which pictures are shown: the one chosen in the settings, or else the system's.

use std::path::Path;

use egui::{Context, Id};

use super::kit::Task;
use super::messages::notices::{Notices, Severity};
use crate::base::error::{InFile, Result};
use crate::colour::{Profile, check_monitor};
use crate::system::MonitorId;

fn in_use() -> Id {
    Id::unique("monitor profile")
}

/// `None` is sRGB.
pub(crate) fn monitor_profile(ctx: &Context) -> Option<Profile> {
    ctx.data(|data| data.get_temp(in_use())).flatten()
}

#[derive(Clone, Default, PartialEq)]
enum Origin {
    #[default]
    None,
    System(MonitorId),
    /// A built-in profile or a file.
    Named(String),
}

#[derive(Default)]
pub(crate) struct Monitor {
    origin: Origin,
    was_focused: bool,
    reading: Option<Task<Option<Profile>>>,
    /// It is told once, though the profile is read again and again.
    trouble: Option<String>,
    /// The name of the profile that was read.
    pub description: Option<String>,
}

impl Monitor {
    /// Reads the profile when the choice or the monitor changes, and when the user comes back, perhaps from
    /// a calibration.
    pub fn poll(
        &mut self,
        ctx: &Context,
        chosen: Option<&str>,
        id: Option<MonitorId>,
        notices: &mut Notices,
    ) {
        let origin = match chosen {
            Some(name) => Origin::Named(name.into()),
            None => id.map_or(Origin::None, Origin::System),
        };
        let is_focused = ctx.input(|input| input.focused);
        let is_back = !std::mem::replace(&mut self.was_focused, is_focused) && is_focused;
        if origin != self.origin || is_back && origin != Origin::None {
            self.origin = origin.clone();
            self.reading = Some(Task::spawn(ctx, move || read(origin)));
        }
        let Some(outcome) = Task::finished(&mut self.reading) else { return };
        let trouble = outcome.as_ref().err().map(ToString::to_string);
        if let Some(trouble) = trouble.as_ref().filter(|_| trouble != self.trouble) {
            notices.tell(Severity::Warning, "Pictures are shown as sRGB", trouble);
        }
        self.trouble = trouble;
        let profile = outcome.ok().flatten();
        self.description = profile.as_ref().map(Profile::description);
        // Most systems name some maker's sRGB, and converting to that would only cost time and levels.
        ctx.data_mut(|data| data.insert_temp(in_use(), profile.filter(|profile| !profile.is_like_srgb())));
    }
}

fn read(origin: Origin) -> Result<Option<Profile>> {
    match origin {
        Origin::None => Ok(None),
        Origin::System(id) => {
            let profile = id.profile().map(|icc| Profile::parse(icc).and_then(check_monitor));
            profile.transpose().map_err(|error| error.at("the system's profile for this monitor"))
        }
        Origin::Named(name) => {
            Profile::named(&name, Path::new("")).and_then(check_monitor).in_file(Path::new(&name)).map(Some)
        }
    }
}
