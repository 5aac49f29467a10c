//! Messages to the user, which wait in a corner and block nothing.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::wording;
use crate::base::error::{Error, Kind, Result};
use crate::ui::kit::file_name;

const MOST_SHOWN: usize = 4;
const LIFETIME: Duration = Duration::from_secs(7);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Done,
    Info,
    Warning,
    Error,
}

#[derive(Debug)]
pub(crate) struct Notice {
    pub severity: Severity,
    pub title: String,
    pub detail: String,
    /// A folder that the notice offers to show.
    pub folder: Option<PathBuf>,
    /// Warnings and errors stay until they are dismissed.
    expires: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Notices {
    /// The oldest comes first.
    shown: Vec<Notice>,
}

impl Notices {
    pub fn all(&self) -> &[Notice] {
        &self.shown
    }

    pub fn tell(&mut self, severity: Severity, title: impl Into<String>, detail: &str) -> &mut Notice {
        let title = title.into();
        let detail = wording::sentence(detail);
        let expires = matches!(severity, Severity::Done | Severity::Info).then(|| Instant::now() + LIFETIME);
        self.shown.retain(|notice| notice.title != title || notice.detail != detail);
        if self.shown.len() == MOST_SHOWN {
            let passing = self.shown.iter().position(|notice| notice.expires.is_some());
            self.shown.remove(passing.unwrap_or(0));
        }
        self.shown.push_mut(Notice { severity, title, detail, folder: None, expires })
    }

    /// Reports that `action` ("open", "export") failed. A cancel is no failure.
    pub fn failed(&mut self, action: &str, error: &Error) {
        match &error.file {
            Some(file) => self.failed_on(action, file, error),
            None if error.kind == Kind::Cancelled => {}
            None => {
                self.tell(Severity::Error, format!("Could not {action}"), &wording::cause(error));
            }
        }
    }

    /// Reports that `action` on `subject` failed, and names the file at fault if that is another.
    pub fn failed_on(&mut self, action: &str, subject: &Path, error: &Error) {
        if error.kind != Kind::Cancelled {
            let title = format!("Could not {action} {}", file_name(subject));
            self.tell(Severity::Error, title, &wording::cause_about(subject, error));
        }
    }

    /// Gives the value of a success, and reports a failure as that of `action`.
    pub fn check<T>(&mut self, action: &str, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.failed(action, error)).ok()
    }

    pub fn dismiss(&mut self, index: usize) -> Notice {
        self.shown.remove(index)
    }

    pub fn dismiss_all(&mut self) {
        self.shown.clear();
    }

    pub fn dismiss_info(&mut self) {
        self.shown.retain(|notice| notice.severity != Severity::Info);
    }

    /// Drops those whose time is up, and returns how long the next one has left.
    pub fn expire(&mut self, now: Instant) -> Option<Duration> {
        self.shown.retain(|notice| notice.expires.is_none_or(|end| end > now));
        self.shown.iter().filter_map(|notice| notice.expires).min().map(|end| end - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_elsewhere_names_both_files() {
        let mut notices = Notices::default();
        let error = Error::new(Kind::Io, "the disk is full").in_file("/scratch".as_ref());
        notices.failed_on("open", "/scans/a.tif".as_ref(), &error);
        let Notice { title, detail, .. } = &notices.all()[0];
        assert_eq!((&**title, &**detail), ("Could not open a.tif", "/scratch: the disk is full."));
    }

    #[test]
    fn errors_name_file_and_cause_once_and_outlast_good_news() {
        let mut notices = Notices::default();
        let error = Error::new(Kind::Io, "the disk is full").in_file("scans/a.tif".as_ref());
        for error in [&error, &error, &Error::cancelled()] {
            notices.failed("export", error);
        }
        for number in 0..9 {
            notices.tell(Severity::Done, format!("Exported {number}"), "");
        }
        assert_eq!(notices.expire(Instant::now() + LIFETIME), None);
        let left: Vec<_> = notices.all().iter().map(|notice| (&*notice.title, &*notice.detail)).collect();
        assert_eq!(left, [("Could not export a.tif", "The disk is full.")]);
    }
}
