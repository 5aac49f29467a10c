//! Errors and warnings as the window says them. This is the only place where a [`Hint`] gets words.

use std::path::Path;

use crate::base::error::{Error, Hint};
use crate::base::text::printable;
use crate::base::warning::Warning;

/// What the user can do about a hint here, if anything.
fn advice(hint: Hint) -> Option<&'static str> {
    match hint {
        Hint::Overwrite => Some("choose another name"),
        Hint::ChooseScratchFolder => Some("the File menu chooses another scratch folder"),
        Hint::ChooseDevice => Some("the Engine panel chooses another device"),
        Hint::Reopen => Some("open it again, and its steps come back"),
        // The window has no control for the page or for the memory budget.
        Hint::ChoosePage | Hint::KeepAsStored | Hint::RaiseMemory => None,
    }
}

fn advised(text: &str, hint: Option<Hint>) -> String {
    match hint.and_then(advice) {
        Some(advice) => format!("{text}; {advice}"),
        None => text.to_owned(),
    }
}

fn with_full_stop(mut text: String) -> String {
    if !text.is_empty() && !text.ends_with(['.', '?']) {
        text.push('.');
    }
    text
}

/// The text with a capital and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let text = printable(text);
    let mut letters = text.chars();
    let Some(first) = letters.next() else { return text };
    with_full_stop(format!("{}{}", first.to_uppercase(), letters.as_str()))
}

/// The cause and its advice, for a place that names the file already.
pub(crate) fn cause(error: &Error) -> String {
    sentence(&advised(&error.cause, error.hint))
}

/// The file, if the error has one, then the cause and its advice.
pub(crate) fn file_and_cause(error: &Error) -> String {
    match error.file {
        Some(_) => with_full_stop(advised(&error.to_string(), error.hint)),
        None => cause(error),
    }
}

/// For a place that names `subject`: the error's file is named only if it is another.
pub(crate) fn cause_about(subject: &Path, error: &Error) -> String {
    if error.file.as_deref() == Some(subject) { cause(error) } else { file_and_cause(error) }
}

/// A built-in profile's name, as the window writes it.
pub(crate) fn profile_title(name: &str) -> String {
    match name {
        "srgb" => "sRGB".into(),
        "display-p3" => "Display P3".into(),
        "adobe-rgb" => "Adobe RGB".into(),
        "linear" => "Linear".into(),
        _ => name.into(),
    }
}

/// The warnings and their advice, as one sentence.
pub(crate) fn warnings(warnings: &[Warning]) -> String {
    let clauses: Vec<String> = warnings.iter().map(|warning| advised(&warning.text, warning.hint)).collect();
    sentence(&clauses.join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Kind;
    use crate::base::warning::Topic;

    #[test]
    fn a_hint_is_worded_as_a_control_or_not_at_all() {
        let error = Error::new(Kind::Io, "the disk is full").with_hint(Hint::ChooseScratchFolder);
        assert_eq!(cause(&error), "The disk is full; the File menu chooses another scratch folder.");
        let warning = Warning::new(Topic::PartLeftOut, "only one page is used").with_hint(Hint::ChoosePage);
        assert_eq!(warnings(&[warning]), "Only one page is used.");
    }

    #[test]
    fn a_cause_is_shown_whole() {
        assert_eq!(sentence("no file \"a; --b\"; did you mean c?"), "No file \"a; --b\"; did you mean c?");
    }
}
