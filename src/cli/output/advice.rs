//! Words each [`Hint`] as an option of the command line, for standard error and for JSON alike.

use crate::base::error::{Error, Hint};
use crate::base::warning::Warning;

/// The error's file and cause, and what to do about it.
pub(in crate::cli) fn error_text(error: &Error) -> String {
    with_advice(error.to_string(), error.hint)
}

pub(in crate::cli) fn warning_text(warning: &Warning) -> String {
    with_advice(warning.text.clone(), warning.hint)
}

pub(in crate::cli) fn warning_texts(warnings: &[Warning]) -> Vec<String> {
    warnings.iter().map(warning_text).collect()
}

fn with_advice(text: String, hint: Option<Hint>) -> String {
    let advice = match hint {
        Some(Hint::Overwrite) => "choose another, or pass --overwrite to replace it",
        Some(Hint::ChoosePage) => "--page chooses another, or all",
        Some(Hint::KeepAsStored) => "--as-stored keeps the samples as they are",
        Some(Hint::ChooseScratchFolder) => "--scratch names another folder",
        Some(Hint::ChooseDevice) => "\"tilewright devices\" lists what there is, and --device cpu needs none",
        Some(Hint::RaiseMemory) => "--memory raises the budget",
        // Every command opens its input afresh, so there is no option to name.
        Some(Hint::Reopen) | None => return text,
    };
    format!("{text}; {advice}")
}
