//! The metadata that was met and is not carried over, so that none is dropped in silence.
//!
//! A reader notes all that it does not know to be mere storage or a stale thumbnail. Pages, frames,
//! channels and layers are more than metadata, and get a warning of their own, with `Topic::PartLeftOut`.

use crate::base::text::printable;
use crate::base::warning::{Topic, Warning};

/// A damaged file could have millions of things to name.
const MOST_NAMES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeftOut {
    names: Vec<String>,
    has_more: bool,
}

impl LeftOut {
    /// `name` suits a list, as "guides" and "tag 65000" do. Each is kept once.
    pub fn note(&mut self, name: impl AsRef<str>) {
        let name = printable(name.as_ref());
        if self.names.contains(&name) {
            return;
        }
        if self.names.len() < MOST_NAMES {
            self.names.push(name);
        } else {
            self.has_more = true;
        }
    }

    /// One warning for all of it, if there is any.
    pub fn warning(&self) -> Option<Warning> {
        let more = if self.has_more { ", and more" } else { "" };
        let text = format!("this metadata is not carried over: {}{more}", self.names.join(", "));
        (!self.names.is_empty()).then(|| Warning::new(Topic::Metadata, text))
    }
}
