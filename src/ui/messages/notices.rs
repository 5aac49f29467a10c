//! Messages to the user, which wait in a corner and block nothing.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::base::error::{Error, Kind};
use crate::base::text::printable;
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
    pub expires: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Notices(pub Vec<Notice>);

impl Notices {
    pub fn tell(&mut self, severity: Severity, title: impl Into<String>, detail: &str) -> &mut Notice {
        let (title, detail) = (title.into(), sentence(detail));
        let expires = matches!(severity, Severity::Done | Severity::Info).then(|| Instant::now() + LIFETIME);
        self.0.retain(|notice| (&notice.title, &notice.detail) != (&title, &detail));
        if self.0.len() == MOST_SHOWN {
            self.0.remove(self.0.iter().position(|notice| notice.expires.is_some()).unwrap_or(0));
        }
        self.0.push_mut(Notice { severity, title, detail, folder: None, expires })
    }

    /// Reports that `action` ("open", "export") failed. A cancel is no failure.
    pub fn failed(&mut self, action: &str, error: &Error) {
        if error.kind != Kind::Cancelled {
            let name = error.file.as_deref().map(file_name).unwrap_or_default();
            self.tell(Severity::Error, format!("Could not {action} {name}").trim_end(), &error.cause);
        }
    }

    /// Reports that `action` on `subject` failed, and names the file at fault if that is another.
    pub fn failed_on(&mut self, action: &str, subject: &Path, error: &Error) {
        let is_own = error.file.as_deref().is_none_or(|file| file == subject);
        let cause = if is_own { error.cause.clone() } else { error.to_string() };
        self.failed(action, &Error { file: Some(subject.into()), cause, ..error.clone() });
    }

    /// Drops those whose time is up, and returns how long the next one has left.
    pub fn expire(&mut self, now: Instant) -> Option<Duration> {
        self.0.retain(|notice| notice.expires.is_none_or(|end| end > now));
        self.0.iter().filter_map(|notice| notice.expires).min().map(|end| end - now)
    }
}

/// A cause as the other modules word it, with a capital and a full stop, and without their advice
/// on options of the command line.
pub(crate) fn sentence(cause: &str) -> String {
    let cause = printable(cause).replace("--scratch names", "the File menu chooses");
    let clauses = cause.split("; ").filter(|clause| !clause.starts_with("--"));
    let clauses = clauses.map(|clause| clause.split_once(", or pass --").map_or(clause, |(rest, _)| rest));
    let cause = clauses.collect::<Vec<_>>().join("; ");
    let mut letters = cause.trim_end_matches('.').chars();
    let stop = if cause.ends_with('?') { "" } else { "." };
    letters
        .next()
        .map_or_else(String::new, |first| format!("{}{}{stop}", first.to_uppercase(), letters.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_does_not_advise_options() {
        assert_eq!(sentence("only one page is used; --page chooses another"), "Only one page is used.");
        assert_eq!(sentence("taken; choose another, or pass --overwrite to"), "Taken; choose another.");
    }

    #[test]
    fn a_fault_elsewhere_names_both_files() {
        let mut notices = Notices::default();
        let error = Error::failed("the disk is full").in_file("/scratch".as_ref());
        notices.failed_on("open", "/scans/a.tif".as_ref(), &error);
        let Notice { title, detail, .. } = &notices.0[0];
        assert_eq!((&**title, &**detail), ("Could not open a.tif", "/scratch: the disk is full."));
    }

    #[test]
    fn errors_name_file_and_cause_once_and_outlast_good_news() {
        let mut notices = Notices::default();
        let error = Error::failed("the disk is full").in_file("scans/a.tif".as_ref());
        for error in [&error, &error, &Error::cancelled()] {
            notices.failed("export", error);
        }
        for number in 0..9 {
            notices.tell(Severity::Done, format!("Exported {number}"), "");
        }
        assert_eq!(notices.expire(Instant::now() + LIFETIME), None);
        let left: Vec<_> = notices.0.iter().map(|notice| (&*notice.title, &*notice.detail)).collect();
        assert_eq!(left, [("Could not export a.tif", "The disk is full.")]);
    }
}
