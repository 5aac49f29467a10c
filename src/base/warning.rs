//! Something that the user should know about a job that succeeds.

use std::fmt;

use super::error::Hint;

/// What a warning is about, for code to act on. Only people read its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topic {
    /// Pages, frames or channels of the input are not used.
    PartLeftOut,
    /// The pixels are converted to another colour model or depth.
    Converted,
    /// Transparency is replaced by white.
    Flattened,
    /// The colour profile cannot be used or kept.
    Profile,
    /// Metadata is dropped.
    Metadata,
    /// A file is damaged, but usable.
    Damage,
    /// The input was moved or replaced while it was in use.
    InputChanged,
    /// The work did not run where it was meant to.
    Device,
    /// An output is skipped or gets another name.
    Name,
    /// A step found nothing to work on.
    Step,
    DiskSpace,
    /// An output option has no effect on the output's format.
    UnusedOption,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Warning {
    pub topic: Topic,
    /// Starts in lower case and has no full stop. It names no option and no control.
    pub text: String,
    pub hint: Option<Hint>,
}

impl Warning {
    pub fn new(topic: Topic, text: impl Into<String>) -> Self {
        Self { topic, text: text.into(), hint: None }
    }

    pub fn with_hint(self, hint: Hint) -> Self {
        Self { hint: Some(hint), ..self }
    }
}

/// The text alone. The hint is for a front to add.
impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}
